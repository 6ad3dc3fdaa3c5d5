//! From a run's failures to their symptoms and likely causes. `docs/faults.md` explains the method.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::by_suite;
use super::cure::{advice, cure, is_cured};
use super::evidence::{Agreement, Exhibit};
use super::finding::Finding;
use super::harm::Harm;
use super::lab::Lab;
use super::measuring::measure;
use super::model::Model;
use super::numbers::duration;
use super::search::{best_theory, is_sliver};
use super::suspect::{DESIGNS, Suspect};
use super::symptom::{Symptom, by_harm, symptoms};
use super::theory::Theory;
use super::unwired::{ignored_clock, ignored_quota};
use crate::core::Traits;
use crate::corpus::{Graded, Suite, outside_traits};
use crate::drivers::{Driver, Hello, Measured, MeasuredCause};

/// The log of a store is read for no more failures than this, since each is played again.
const LOGS_READ: usize = 12;

/// Faults that are a design or a limit once they are declared. For any other, traits would only hide the bug.
#[rustfmt::skip]
const MAY_BE_MEANT: &[&str] = &[
    "starts-empty", "lends-tokens", "debt-in-float-timestamp", "cost-ignored", "cost-rounded", "balance-rounded-down",
    "tokens-wrap-32-bits", "key-table-wiped", "token-period-truncated", "clock-in-whole-seconds", "clock-rounded",
    "wait-rounded", "sleep-rounded", "zero-rate-admits-all", "zero-rate-denies-all",
    "zero-rate-replaced", "zero-rate-spends-capacity", "frozen-bucket-expires", "waiter-starved",
];

#[derive(Clone, Debug, Default)]
pub struct Diagnosis {
    /// What was measured, the worst harm first. Every failure is in one.
    pub symptoms: Vec<Symptom>,
    /// The likely causes, the worst harm first. Empty when nothing fits: a wrong cause is worse than none.
    pub findings: Vec<Finding>,
}

impl Diagnosis {
    /// For a run on the real clock, whose driver has done its own measuring.
    pub fn of_measured(measured: &Measured, results: &[Graded<'_>]) -> Self {
        let failures = results.iter().filter(|graded| graded.failure().is_some()).count();
        let finding = |MeasuredCause { id, cause, fix, cases }| Finding { id, cause, fix, cases, failures };
        let symptom =
            |(kind, failures): (Harm, Vec<_>)| Symptom::new(kind, vec![format!("Measured: {measured}.")], &failures);
        let symptoms = by_harm(results).into_iter().map(symptom).collect();
        Self { symptoms, findings: measured.causes.iter().cloned().map(finding).collect() }
    }

    /// What it says of these failures alone.
    pub fn of_only(mut self, failed: &HashSet<&str>) -> Self {
        let narrow = |cases: &mut Vec<String>| {
            cases.retain(|id| failed.contains(id.as_str()));
            !cases.is_empty()
        };
        self.symptoms.retain_mut(|symptom| narrow(&mut symptom.cases));
        self.findings.retain_mut(|finding| narrow(&mut finding.cases));
        self.findings.iter_mut().for_each(|finding| finding.failures = failed.len());
        self
    }
}

/// Diagnoses the failures among `results`, with experiments on the driver that gave them.
pub fn examine(driver: &mut dyn Driver, results: &[Graded<'_>]) -> Diagnosis {
    let hello = driver.hello().clone();
    diagnose_with(Some(driver), &hello, results)
}

/// The likely causes, from these answers alone.
#[cfg(feature = "internals")]
pub fn diagnose(hello: &Hello, results: &[Graded<'_>]) -> Vec<Finding> {
    diagnose_with(None, hello, results).findings
}

fn diagnose_with(driver: Option<&mut dyn Driver>, hello: &Hello, results: &[Graded<'_>]) -> Diagnosis {
    let seen: Vec<_> = results.iter().filter_map(|graded| Exhibit::of(graded, &hello.traits)).collect();
    let mut lab = Lab::new(driver.map(|driver| driver as &mut dyn Driver), hello, &seen);
    let symptoms = symptoms(results, &measure(&seen, &mut lab));
    // Errors alone, with no answer to set them against, say nothing of a cause.
    let any_answered = seen.iter().any(|exhibit| exhibit.failure.is_none() || !exhibit.reply.answers().is_empty());
    let failures = results.iter().filter(|graded| graded.failure().is_some()).count();
    let fails_on_exactness = seen.iter().filter(|exhibit| exhibit.failure.is_some()).count() < failures;
    let mut findings = if any_answered { causes(&seen, &mut lab, !fails_on_exactness) } else { Vec::new() };
    let ranks: HashMap<_, _> = symptoms.iter().flat_map(|it| it.cases.iter().map(|id| (id, it.kind.rank()))).collect();
    findings.iter_mut().for_each(|finding| finding.failures = failures);
    findings.sort_by_key(|finding| Reverse((finding.cases.iter().map(|id| ranks.get(id)).max(), finding.cases.len())));
    Diagnosis { symptoms, findings }
}

fn causes(seen: &[Exhibit<'_>], lab: &mut Lab<'_>, may_advise: bool) -> Vec<Finding> {
    let declared = lab.traits();
    let mut open: Vec<_> = seen.iter().filter(|exhibit| exhibit.failure.is_some()).collect();
    let bad_input: Vec<_> = open.iter().copied().filter(|exhibit| exhibit.case.suite == Suite::Validation).collect();
    let alone = |finding| [vec![finding], by_suite::findings(seen, &bad_input)].concat();
    if let Some(finding) = ignored_quota(seen, lab) {
        return alone(finding);
    }
    let cure_from = |named: &Traits| may_advise.then(|| cure(seen, declared, named)).flatten();
    let cure = cure_from(declared);
    let theory = best_theory(first_guess(seen, declared, cure), seen, lab).unwrap_or(Theory::of_no_fault(*declared));
    if let Some(finding) = ignored_clock(seen, &theory) {
        return alone(finding);
    }
    let mut findings = Vec::new();
    for (index, suspect) in theory.suspects.iter().enumerate() {
        let model = theory.model_of(theory.suspects[..=index].iter().copied());
        let explained = open
            .extract_if(.., |exhibit| exhibit.case.suite != Suite::Validation && exhibit.explanation(&model).is_some());
        findings
            .push(Finding { cases: explained.map(|exhibit| exhibit.case.id.clone()).collect(), ..suspect.finding() });
    }
    let most = findings.iter().map(|finding| finding.cases.len()).max().unwrap_or(0);
    findings.retain(|finding| !is_sliver(finding.cases.len(), most));
    let model = theory.model();
    // A failure that the theory predicts, though not to the letter, is no ground for another cause.
    open.retain(|it| {
        theory.suspects.is_empty() || theory.excuses(it) || it.fit(&model, declared) != Agreement::Different
    });
    findings.extend(by_suite::findings(seen, &open));
    findings.extend(theory.suspects.is_empty().then(|| early_expiry(&open, lab)).flatten());
    findings.retain(|finding| !finding.cases.is_empty());
    let is_design = |finding: &Finding| finding.fix.is_empty();
    let may_be_meant = findings.iter().all(|finding| is_design(finding) || MAY_BE_MEANT.contains(&finding.id.as_str()));
    let cure = may_be_meant.then(|| if model.traits == *declared { cure } else { cure_from(&model.traits) }).flatten();
    if let Some(traits) = &cure {
        open.retain(|exhibit| findings.iter().all(|finding| !finding.cases.contains(&exhibit.case.id)));
        for more in from_traits(open, declared, traits, &findings) {
            match findings.iter_mut().find(|finding| finding.id == more.id) {
                Some(finding) => finding.cases.extend(more.cases),
                None => findings.push(more),
            }
        }
    }
    for finding in &mut findings {
        let is_dropped =
            declared.declared().contains_key(&finding.id) && !model.traits.declared().contains_key(&finding.id);
        finding.fix = match (&cure, is_design(finding)) {
            (Some(traits), true) if is_dropped => format!("drop the trait {}: {}", finding.id, advice(traits)),
            (None, true) if is_dropped => format!("drop the trait {}", finding.id),
            (Some(traits), true) => format!("if that is meant, {}", advice(traits)),
            (Some(traits), false) => format!("{}. If it is meant, {}", finding.fix, advice(traits)),
            (None, true) => {
                "mend the other failures first. If this one is meant, a rerun then gives the traits to declare"
                    .to_owned()
            }
            (None, false) => continue,
        };
    }
    findings
}

/// Balances that are only reported whole look much like tokens that are earned whole. But if no verdict needs excusing
/// for its timing, the report is all that is rounded.
fn first_guess(seen: &[Exhibit<'_>], declared: &Traits, cure: Option<Traits>) -> Theory {
    let timing = |traits: &Traits| (traits.clock_resolution_ns, traits.refill, traits.max_idle_s, traits.unit_cost);
    let mut balances = seen.iter().flat_map(|it| it.reply.answers()).filter_map(|answer| answer.tokens_remaining);
    let is_floored = cure.is_some_and(|cure| cure.remaining != declared.remaining && timing(&cure) == timing(declared))
        && balances.all(|balance| balance.fract() == 0.0);
    let floor = DESIGNS.iter().filter(|design| is_floored && design.id == "remaining");
    floor.fold(Theory::of_no_fault(*declared), |theory, design| theory.and(Suspect::Design(design)))
}

/// The key's own log, where no model knows how its lifetime is worked out.
fn early_expiry(open: &[&Exhibit<'_>], lab: &mut Lab<'_>) -> Option<Finding> {
    let driver = lab.driver()?;
    let mut admissions: Vec<_> =
        open.iter().filter(|it| it.failure.as_ref().map(Harm::of) == Some(Harm::AllowsTooMuch)).collect();
    admissions.sort_by_key(|exhibit| exhibit.steps());
    admissions.truncate(LOGS_READ);
    let expired = admissions
        .iter()
        .filter_map(|it| Some((it.case.id.clone(), driver.early_expiry(&it.case, it.mismatch()?.step)?)));
    let (cases, lifetimes): (Vec<_>, Vec<_>) = expired.unzip();
    let lifetime = lifetimes.first().filter(|_| cases.len() * 2 > admissions.len())?;
    let same = lifetimes.len() > 1 && lifetimes.iter().all(|other| other == lifetime);
    let number = if same { format!(": its TTL is {}", duration(lifetime.0 as f64 / 1e9)) } else { String::new() };
    let cause = format!(
        "the store's log shows that the key expires before the bucket has refilled, and comes back full{number}"
    );
    let fix = "on every write, set a lifetime of at least capacity / rate seconds";
    Some(Finding { cases, ..Finding::new("lifetime-too-short", cause, fix) })
}

/// A finding for each trait that the open failures need, where that says something true of the limiter.
fn from_traits(mut open: Vec<&Exhibit<'_>>, declared: &Traits, cure: &Traits, found: &[Finding]) -> Vec<Finding> {
    let (all, before, model) = (cure.declared(), declared.declared(), Model::correct(*cure));
    let mut findings = Vec::new();
    for (name, value) in all.iter().filter(|&(name, value)| before.get(name) != Some(value)) {
        let mut others = all.clone();
        others.remove(name);
        others.extend(before.get(name).map(|value| (name.clone(), value.clone())));
        let Ok(without) = serde_json::from_value::<Traits>(others.into()) else { continue };
        let needing: Vec<_> = open.extract_if(.., |exhibit| !is_cured(exhibit, &without)).collect();
        let Some(first) = needing.first() else { continue };
        let design = DESIGNS
            .iter()
            .find(|design| design.id == name && Suspect::Design(design).added_to(model.clone()).traits == *cure);
        // A loose trait can cover a bug of another kind, so its model must give many of the answers.
        let modelled = || needing.iter().filter(|exhibit| exhibit.explanation(&model).is_some()).count();
        let is_borne_out = || found.iter().any(|finding| finding.id == *name) || modelled() * 2 >= needing.len();
        let mut finding = match (outside_traits(&first.case, cure), design) {
            (Some(_), _) if name == "unit_cost" && first.mismatch().is_some() => continue,
            (Some(reason), _) => Finding::new(name, format!("it goes wrong with {reason}"), ""),
            (None, Some(design)) if is_borne_out() => Finding::new(name, design.cause, ""),
            (None, None) if name == "float_timestamp" => {
                let fault =
                    super::all().find(|fault| fault.id == "debt-in-float-timestamp").expect("it is in the catalogue");
                Suspect::Fault(fault, &[]).finding()
            }
            (None, None) if is_borne_out() => {
                Finding::new(name, format!("it acts as a limiter with the trait {name} = {value}"), "")
            }
            (None, _) => continue,
        };
        finding.cases = needing.iter().map(|exhibit| exhibit.case.id.clone()).collect();
        findings.push(finding);
    }
    findings
}
