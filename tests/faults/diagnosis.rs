//! A diagnosis names the right fault, or nothing; and what it measures is true.

use std::time::Duration;

use bucketproof::internals::core::{Action, Quota};
use bucketproof::internals::corpus::{Case, Corpus, Reply, outside_traits};
use bucketproof::internals::drivers::{Driver, DriverError, Hello, InProcess};
use bucketproof::internals::faults::{self, Finding};
use bucketproof::internals::grade::Strictness::Tolerant;
use bucketproof::internals::run::{Checked, Plan, Setting, check, check_part, fuzz_in};
use bucketproof::{Answer, Limiter, Positive, Setup, Starts, Suite, Traits};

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

/// A bucket in doubles that gives verdicts alone, and has one of the quirks below.
struct Plain<const QUIRK: u8> {
    capacity: f64,
    rate: f64,
    tokens: f64,
    updated: Duration,
    calls: u64,
}

const NONE: u8 = 0;
const MILLISECONDS: u8 = 1;
const LENDS: u8 = 2;
const OWN_CLOCK: u8 = 3;
const OWN_QUOTA: u8 = 4;
const SWEPT: u8 = 5;

impl<const QUIRK: u8> Limiter for Plain<QUIRK> {
    fn new(setup: Setup) -> Result<Self, String> {
        let (capacity, rate) =
            if QUIRK == OWN_QUOTA { (20.0, 100.0 / 60.0) } else { (setup.capacity, setup.refill_rate) };
        Ok(Self { capacity, rate, tokens: capacity, updated: Duration::ZERO, calls: 0 })
    }

    fn take(&mut self, now: Duration, cost: f64) -> Answer {
        self.calls += 1;
        let now = match QUIRK {
            MILLISECONDS => Duration::from_millis(now.as_millis() as u64),
            OWN_CLOCK => self.updated + Duration::from_micros(3 + self.calls * 7 % 11),
            _ => now,
        };
        if QUIRK == SWEPT && now.as_secs() / 120 > self.updated.as_secs() / 120 {
            self.tokens = self.capacity;
        }
        self.tokens = self.capacity.min(self.tokens + (now - self.updated).as_secs_f64() * self.rate);
        self.updated = now;
        let allowed = self.tokens >= if QUIRK == LENDS { 0.0 } else { cost };
        self.tokens -= if allowed { cost } else { 0.0 };
        allowed.into()
    }
}

/// Its one finding on the corpus, and its one finding at a user's quota.
fn sole_findings<const QUIRK: u8>(traits: Traits) -> [Finding; 2] {
    let quota = Quota { capacity: Positive::new(20.0).unwrap(), refill_rate: "100/60".parse().unwrap() };
    let own = Corpus::default().at_quotas(&[quota]).unwrap();
    [cases(), own.select(&[]).unwrap()].map(|cases| sole_finding::<QUIRK>(traits, &cases))
}

fn sole_finding<const QUIRK: u8>(traits: Traits, cases: &[&Case]) -> Finding {
    let limiter = InProcess::new::<Plain<QUIRK>>("limiter").unwrap();
    let mut findings = checked(&mut Declared(Hello { traits, ..limiter.hello().clone() }, limiter), cases).findings;
    assert_eq!(findings.len(), 1, "{:?}", findings.iter().map(Finding::to_string).collect::<Vec<_>>());
    findings.remove(0)
}

#[test]
fn a_millisecond_clock_is_advised_that_trait_and_no_looser_one() {
    let traits = Traits { clock_resolution_ns: Some(1_000_000), ..Traits::default() };
    for finding in sole_findings::<MILLISECONDS>(Traits::default()) {
        assert_eq!((finding.id.as_str(), advised(&finding)), ("clock_resolution_ns", Some(traits)));
    }
}

#[test]
fn a_limiter_that_lends_is_offered_the_trait() {
    let traits = Traits { lends: true, ..Traits::default() };
    for finding in sole_findings::<LENDS>(Traits::default()) {
        assert_eq!((finding.id.as_str(), advised(&finding)), ("lends-tokens", Some(traits)));
    }
}

#[test]
fn no_number_is_fitted_to_a_limiter_on_its_own_clock() {
    assert_eq!(ids(sole_findings::<OWN_CLOCK>(Traits::default()).into()), ["never-refills"; 2]);
}

#[test]
fn a_limiter_that_keeps_its_own_quota_is_told_so() {
    for unit_cost in [false, true] {
        let finding = sole_finding::<OWN_QUOTA>(Traits { unit_cost, ..Traits::default() }, &cases());
        assert!(finding.cause.contains("one quota, with a burst of 20,"), "{finding}");
        assert!(finding.fix.contains("--capacity and --rate"), "{finding}");
    }
}

#[test]
fn a_declared_trait_that_is_untrue_is_to_be_dropped() {
    let none = Traits::default();
    for (name, traits) in
        [("starts", Traits { starts: Starts::Empty, ..none }), ("lends", Traits { lends: true, ..none })]
    {
        for finding in sole_findings::<NONE>(traits) {
            assert!(finding.fix.starts_with(&format!("drop the trait {name}")), "{finding}");
            assert_eq!(advised(&finding), Some(none));
        }
    }
}

#[test]
fn the_fix_for_a_table_that_is_cleared_names_the_sweep() {
    let findings = diagnosed::<Plain<SWEPT>>();
    assert!(findings[0].fix.contains("sweep"), "{findings:?}");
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
