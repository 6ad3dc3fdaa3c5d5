//! Failures that a team has chosen to live with.

use std::collections::{BTreeMap, HashMap};

use super::check::Checked;
use crate::corpus::{Case, Grade, Graded, IdPattern, Suite};
use crate::faults;
use crate::faults::{Harm, Harms, harms, harms_in_order};
use crate::grade::Severity;

/// How a case failed when it was accepted: the text of each [`Harm`], with the number of steps that showed it.
pub type Accepted = BTreeMap<String, usize>;

/// One line of an implementation's `known_failures`.
#[derive(Clone, Debug)]
pub struct KnownFailure {
    pub key: String,
    pub pattern: IdPattern,
    pub reason: String,
    /// How any case that it matches may fail, unless that case has a record of its own.
    pub accepted: Option<Accepted>,
}

#[derive(Clone, Debug, Default)]
pub struct KnownFailures {
    pub entries: Vec<KnownFailure>,
    /// How each case failed when it was accepted, by id.
    pub by_case: BTreeMap<String, Accepted>,
}

/// How a list of known failures fits one run.
#[derive(Debug, Default)]
pub struct KnownMatch<'a> {
    /// The entry that lists each failure, by case id.
    pub listed: HashMap<&'a str, &'a KnownFailure>,
    /// The listed failures that are not what was accepted, each with why.
    pub uncovered: HashMap<&'a str, String>,
    /// The entries that are stale, each with why.
    pub stale: Vec<(&'a KnownFailure, String)>,
}

impl<'a> KnownMatch<'a> {
    /// An entry is called stale only on full evidence, so a run of a few of `all` leaves the other entries alone.
    pub fn of(known: &'a KnownFailures, checked: &Checked<'a>, all: &[&Case]) -> Self {
        let mut fit = Self::default();
        if known.entries.is_empty() {
            return fit;
        }
        fit.list(&known.entries, checked, all);
        let mut worst_by_reason = HashMap::new();
        for graded in checked.failures() {
            let id = graded.case.id.as_str();
            let Some(entry) = fit.listed.get(id) else { continue };
            let harms = checked.harms(graded);
            let excess = match known.by_case.get(id).or(entry.accepted.as_ref()) {
                _ if harms.contains_key(&Harm::Breaks) => Some(NEVER_ACCEPTED.to_owned()),
                Some(accepted) => excess(&harms, accepted, graded.case.suite),
                None => {
                    let worst =
                        worst_by_reason.entry(&entry.reason).or_insert_with(|| worst_of(&entry.reason, checked));
                    let harms_in_order = harms_in_order(graded, &checked.hello.traits, checked.strictness);
                    worse_than_reason(&harms_in_order, &entry.reason, *worst)
                }
            };
            let why = excess.map(|excess| format!("The known failure `{}` does not cover this: {excess}.", entry.key));
            fit.uncovered.extend(why.map(|why| (id, why)));
        }
        fit
    }

    /// The entry that excuses this failure, if one does.
    pub fn cover(&self, graded: &Graded<'_>) -> Option<&'a KnownFailure> {
        let id = graded.case.id.as_str();
        self.listed.get(id).copied().filter(|_| !self.uncovered.contains_key(id))
    }

    fn list(&mut self, entries: &'a [KnownFailure], checked: &Checked<'a>, all: &[&Case]) {
        let verdicts: HashMap<_, _> = checked.results.iter().map(|graded| (graded.case.id.as_str(), graded)).collect();
        // The cases that each id stands for: itself, and its other forms. This spares a scan for each entry.
        let mut forms: HashMap<&str, Vec<&str>> = HashMap::new();
        for case in all {
            forms.entry(&case.id).or_default().push(&case.id);
            if let Some((original, _)) = case.id.split_once('@') {
                forms.entry(original).or_default().push(&case.id);
            }
        }
        let mut fallbacks = Vec::new();
        for entry in entries {
            let id = entry.pattern.to_string();
            let scan = || all.iter().map(|case| &*case.id).filter(|id| entry.pattern.matches(id)).collect();
            let matched: Vec<_> = forms.get(id.as_str()).cloned().unwrap_or_else(scan);
            let mut ran: Vec<_> = matched.iter().filter_map(|id| verdicts.get(id).copied()).collect();
            // On a real clock a case may be skipped by chance, which is no evidence.
            ran.retain(|graded| checked.measured.is_none() || !matches!(graded.grade, Grade::Skip(_)));
            let named = verdicts.get(id.as_str()).map(|graded| &graded.grade);
            let stale = staleness(matched.len(), &ran, named);
            for graded in ran.into_iter().filter(|graded| graded.failure().is_some()) {
                if graded.case.id == id {
                    self.listed.insert(&graded.case.id, entry);
                } else {
                    fallbacks.push((stale.is_some(), graded.case.id.as_str(), entry));
                }
            }
            self.stale.extend(stale.map(|why| (entry, why)));
        }
        // A case's own entry gives the reason; failing that, one that is not stale.
        fallbacks.sort_by_key(|&(stale, ..)| stale);
        for (_, id, entry) in fallbacks {
            self.listed.entry(id).or_insert(entry);
        }
    }
}

pub const NEVER_ACCEPTED: &str = "an error, a broken reply or a case that did not run is never accepted. For a quota \
    that the limiter refuses, answer `unsupported` or declare a trait";

/// The worst of `harms` that goes beyond what was accepted.
fn excess(harms: &Harms, accepted: &Accepted, suite: Suite) -> Option<String> {
    harms.iter().rev().find_map(|(harm, steps)| match accepted.get(&harm.to_string()) {
        None => Some(format!("it {harm}, which was not accepted")),
        // How often a race is lost is a matter of luck.
        Some(most) if steps > most && suite != Suite::Race => {
            Some(format!("it {harm} at {steps} steps, up from {most}"))
        }
        Some(_) => None,
    })
}

/// With no record, the reason may tell: release 0.1.0 stored a fault's description, or else the first wrong output.
fn worse_than_reason(harms: &[Harm], reason: &str, of_fault: Option<Severity>) -> Option<String> {
    let first_wrong = reason.strip_prefix("step ").and_then(|rest| rest.split_once(": ")).map(|(_, wrong)| wrong);
    let (harm, worst) = match first_wrong {
        Some("denied, and must be allowed") => (*harms.first()?, Severity::Denial),
        Some(wrong) if ["tokens_", "deficit ", "can_satisfy ", "wait_"].iter().any(|name| wrong.starts_with(name)) => {
            (*harms.first()?, Severity::Advice)
        }
        _ => (*harms.iter().max()?, of_fault?),
    };
    (harm.severity() > worst).then(|| format!("it {harm}, which is worse than the reason given"))
}

/// The worst that the fault described by `reason` does in these cases.
fn worst_of(reason: &str, checked: &Checked<'_>) -> Option<Severity> {
    if ["waits are rounded up to whole", "balances are reported as whole"].iter().any(|start| reason.starts_with(start))
    {
        return Some(Severity::Advice);
    }
    let (fault, traits) = (faults::all().find(|fault| fault.description == reason)?, checked.hello.traits);
    let models: Vec<_> = fault.models(traits).collect();
    let cases = checked.failures().map(|graded| graded.case).filter(|case| !case.is_exact_only());
    let modelled = cases.flat_map(|case| {
        models.iter().map(move |model| Graded::new(case, model.reply(case), &traits, Default::default()))
    });
    modelled.flat_map(|graded| harms(&graded, &traits, Default::default()).into_keys()).map(Harm::severity).max()
}

/// `named` is the verdict of the case whose very id the entry is.
fn staleness(matched: usize, ran: &[&Graded<'_>], named: Option<&Grade>) -> Option<String> {
    if matched == 0 {
        return Some("matches no case".to_owned());
    }
    if named == Some(&Grade::Pass) {
        return Some("passes now".to_owned());
    }
    if ran.len() < matched || ran.iter().any(|graded| graded.failure().is_some()) {
        return None;
    }
    Some(match &ran[ran.len() - 1].grade {
        Grade::Skip(reason) if ran.iter().all(|graded| graded.grade != Grade::Pass) => {
            format!("is skipped now ({reason})")
        }
        _ => "matches no case that fails".to_owned(),
    })
}
