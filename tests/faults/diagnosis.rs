//! A diagnosis names the right fault, or nothing; and what it measures is true.

use std::time::Duration;

use bucketproof::internals::core::{Action, Quota};
use bucketproof::internals::corpus::{Case, Corpus, Reply, outside_traits};
use bucketproof::internals::drivers::{Driver, DriverError, Hello, InProcess};
use bucketproof::internals::faults::{self, Finding};
use bucketproof::internals::grade::Strictness::Tolerant;
use bucketproof::internals::run::{Checked, Plan, Setting, check, check_part, fuzz_in};
use bucketproof::{Answer, Limiter, Positive, Setup, Suite, Traits};

use crate::correct::limiters::{Batches, Doubles, FROM_START, Gcra};
use crate::profile::{BlackBox, Profile, cases, profiles};

fn checked<'a>(driver: &mut dyn Driver, cases: &[&'a Case]) -> Checked<'a> {
    check(driver, cases, Tolerant, &|_| ()).unwrap()
}

fn ids(findings: Vec<Finding>) -> Vec<String> {
    let mut ids: Vec<_> = findings.into_iter().map(|finding| finding.id).collect();
    ids.sort();
    ids
}

/// The first form of a fault, which gives verdicts alone.
fn faulty(id: &str, suites: &[Suite]) -> BlackBox {
    profiles()[1].forms(faults::all().find(|fault| fault.id == id).unwrap(), suites).remove(0).1
}

/// Every `stride`th fault, in its first form, or with `ALL_FORMS` set every form of every fault.
fn names_each_fault(profile: Profile, stride: usize) {
    let (stride, forms) = if std::env::var_os("ALL_FORMS").is_some() { (1, usize::MAX) } else { (stride, 1) };
    let (mut amiss, cases) = (Vec::new(), cases());
    for fault in faults::all().step_by(stride) {
        // These two are right once they are declared, so the trait is the better answer.
        let expected = match fault.id {
            "clock-in-whole-seconds" => "clock_resolution_ns",
            "zero-rate-throws" => "zero_rate",
            id => id,
        };
        // The case of 12,000 keys takes longer than all the others together.
        let suites: Vec<_> =
            Suite::ALL.into_iter().filter(|&suite| suite != Suite::Keys || fault.id.starts_with("key")).collect();
        for (name, mut driver) in profile.forms(fault, &suites).into_iter().take(forms) {
            let checked = checked(&mut driver, &cases);
            let in_symptoms: usize = checked.symptoms.iter().map(|symptom| symptom.cases.len()).sum();
            assert_eq!(in_symptoms, checked.failures().count(), "{name}");
            let ids = ids(checked.findings);
            if in_symptoms > 0 && ids != [expected] {
                amiss.push((name, ids));
            }
        }
    }
    assert_eq!(amiss, []);
}

#[test]
fn names_each_fault_from_every_output() {
    names_each_fault(profiles()[0], 1);
}

#[test]
fn names_faults_from_verdicts_alone_on_a_one_second_clock() {
    names_each_fault(profiles()[6], 4);
}

#[test]
fn measures_the_burst_the_rate_and_the_lifetime() {
    let said = |id| {
        let symptom = checked(&mut faulty(id, &[Suite::Trace]), &cases()).symptoms.remove(0);
        format!("{id} {}\n  {}\n", symptom.harm, symptom.sentences().join("\n  "))
    };
    let faults = [
        "cap-too-high",
        "units-too-slow",
        "lifetime-fixed",
        "zero-rate-denies-all",
        "epsilon-too-wide",
        "tokens-wrap-32-bits",
    ];
    insta::assert_snapshot!(faults.map(said).concat());
}

#[test]
fn a_rerun_of_one_case_and_a_fuzz_name_the_cause_that_the_whole_run_does() {
    let (mut driver, all) = (faulty("part-tokens-dropped", &[Suite::Trace]), cases());
    let whole = checked(&mut driver, &all);
    let [finding] = &whole.findings[..] else { panic!("{:?}", whole.findings) };
    assert_eq!(finding.cases.len(), whole.failures().count());
    for graded in whole.failures().step_by(15) {
        let rerun = check_part(&mut driver, &[graded.case], &all, Tolerant, &|_| ()).unwrap();
        assert_eq!(rerun.findings, [Finding { cases: vec![graded.case.id.clone()], failures: 1, ..finding.clone() }]);
        assert_eq!(rerun.results.len(), 1);
    }
    let plan = Plan { seed: 1, suites: &Suite::ALL, cases: 512, time: None, strictness: Tolerant };
    let fuzzed = fuzz_in(Setting { cases: &all, ..Setting::default() }, &mut driver, plan, &|_| ()).unwrap();
    assert_eq!(ids(fuzzed.counterexample.unwrap().diagnosis.findings), [finding.id.as_str()]);
}

/// Another driver, whose replies are looked at or changed.
struct Tapped<D>(D, fn(&Hello, &Case, &mut Reply));

impl<D: Driver> Driver for Tapped<D> {
    fn hello(&self) -> &Hello {
        self.0.hello()
    }

    fn run(&mut self, cases: &[&Case], answered: &dyn Fn(usize)) -> Result<Vec<Reply>, DriverError> {
        let mut replies = self.0.run(cases, answered)?;
        cases.iter().zip(&mut replies).for_each(|(case, reply)| self.1(self.0.hello(), case, reply));
        Ok(replies)
    }
}

#[test]
fn experiments_keep_to_the_traits_and_to_the_users_quota() {
    fn quota() -> Quota {
        Quota { capacity: Positive::new(20.0).unwrap(), refill_rate: "100/60".parse().unwrap() }
    }
    let fault = faults::all().find(|fault| fault.id == "lifetime-too-short").unwrap();
    let traits = Traits { unit_cost: true, max_idle_s: Positive::new(3600.0), ..Traits::default() };
    let driver = Profile { traits, ..profiles()[1] }.forms(fault, &[Suite::Trace]).remove(0).1;
    let mut driver = Tapped(driver, |hello, case, _| {
        assert_eq!((case.trace().unwrap().quota, outside_traits(case, &hello.traits)), (quota(), None));
    });
    let corpus = Corpus::default().at_quotas(&[quota()]).unwrap();
    let checked = checked(&mut driver, &corpus.select(&[]).unwrap());
    assert!(
        checked.symptoms[0].measured[0].contains("about 6 s idle, which should take 12 s"),
        "{:?}",
        checked.symptoms
    );
    assert!(checked.findings[0].id.starts_with("lifetime-"), "{:?}", checked.findings);
}

#[test]
fn names_callers_that_give_up_after_a_few_lost_swaps() {
    let mut driver = Tapped(InProcess::core(), |_, case, reply| {
        let (Reply::Answers(answers), Some(trace)) = (reply, case.trace()) else { return };
        if let (Some(Action::Race { .. }), Some(last)) =
            (trace.steps().last().map(|step| step.action), answers.last_mut())
        {
            *last = Answer { admitted: last.admitted.map(|admitted| admitted.min(3)), ..Answer::default() };
        }
    });
    let checked = checked(&mut driver, &cases());
    assert_eq!(checked.symptoms[0].conditions[0], "with simultaneous callers");
    assert_eq!(ids(checked.findings), ["gives-up-under-contention"]);
}

/// `L` with its traits left unsaid.
struct Undeclared<L>(L);

impl<L: Limiter> Limiter for Undeclared<L> {
    fn new(setup: Setup) -> Result<Self, String> {
        let traits = L::traits();
        let fits = setup.refill_rate > 0.0 || traits.zero_rate;
        if fits { L::new(setup).map(Self) } else { std::panic::resume_unwind(Box::new("a rate of 0")) }
    }

    fn take(&mut self, now: Duration, cost: f64) -> Answer {
        self.0.take(now, cost)
    }
}

fn diagnosed<L: Limiter>() -> Vec<Finding> {
    let checked = checked(&mut InProcess::new::<L>("limiter").unwrap(), &cases());
    assert!(!checked.symptoms.is_empty(), "it passes");
    checked.findings
}

/// The traits in a fix, as they would be pasted.
fn advised(finding: &Finding) -> Option<Traits> {
    let (_, json) = finding.fix.split_once("\"traits\":")?;
    serde_json::Deserializer::from_str(json).into_iter().next()?.ok()
}

/// Gives the ids of the findings, once it has seen that each advises the same traits, and that all passes with them.
fn passes_as_advised<L: Limiter>() -> Vec<String> {
    let findings = diagnosed::<Undeclared<L>>();
    let traits = advised(&findings[0]).unwrap_or_else(|| panic!("{findings:?}"));
    assert!(findings.iter().all(|finding| advised(finding) == Some(traits)), "{findings:?}");
    let limiter = InProcess::new::<Undeclared<L>>("limiter").unwrap();
    let mut declared = Declared(Hello { traits, ..limiter.hello().clone() }, limiter);
    assert!(checked(&mut declared, &cases()).conforms(), "{traits:?}");
    ids(findings)
}

struct Declared(Hello, InProcess);

impl Driver for Declared {
    fn hello(&self) -> &Hello {
        &self.0
    }

    fn run(&mut self, cases: &[&Case], answered: &dyn Fn(usize)) -> Result<Vec<Reply>, DriverError> {
        self.1.run(cases, answered)
    }
}

#[test]
fn gives_all_the_traits_to_declare_at_once() {
    assert_eq!(passes_as_advised::<Doubles<false, 1_000_000>>(), ["clock_resolution_ns", "wait_resolution_ns"]);
    assert!(passes_as_advised::<Gcra<false>>().contains(&"remaining".to_owned()));
    assert!(passes_as_advised::<Batches<FROM_START, false>>().contains(&"refill".to_owned()));
}

#[test]
fn advises_no_trait_that_would_only_hide_a_bug() {
    for id in ["part-tokens-dropped", "elapsed-cut-to-milliseconds", "elapsed-wraps-32-bits"] {
        let findings = checked(&mut faulty(id, &[Suite::Trace]), &cases()).findings;
        assert_eq!((findings[0].id.as_str(), findings.iter().find_map(advised)), (id, None));
    }
}

/// A correct bucket whose every `EVERY`th verdict is reversed: no fault in the catalogue does that.
struct Contrary<const EVERY: u32>(Doubles<false, 0>, u32);

impl<const EVERY: u32> Limiter for Contrary<EVERY> {
    fn new(setup: Setup) -> Result<Self, String> {
        Ok(Self(Doubles::new(setup)?, 0))
    }

    fn take(&mut self, now: Duration, cost: f64) -> Answer {
        self.1 += 1;
        (self.0.take(now, cost).allowed == Some(!self.1.is_multiple_of(EVERY))).into()
    }
}

struct AlwaysPanics;

impl Limiter for AlwaysPanics {
    fn new(_: Setup) -> Result<Self, String> {
        Ok(Self)
    }

    fn take(&mut self, _: Duration, _: f64) -> Answer {
        std::panic::resume_unwind(Box::new("out of cheese"))
    }
}

#[test]
fn says_nothing_when_nothing_fits() {
    assert_eq!(diagnosed::<AlwaysPanics>(), []);
    for findings in [diagnosed::<Contrary<2>>(), diagnosed::<Contrary<5>>(), diagnosed::<Contrary<50>>()] {
        assert_eq!(ids(findings), [""; 0]);
    }
}
