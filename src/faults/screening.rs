//! From every suspect to the few that deserve an experiment.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::evidence::Exhibit;
use super::suspect::Suspect;
use super::theory::{Choice, Theory, perfect_score};
use crate::core::Output;

/// Every suspect is tried on a sample of this many failures and passes, and the best on all cases.
const SAMPLE: (usize, usize) = (12, 24);
const SHORTLIST: usize = 12;
const FINALISTS: usize = 5;
/// A case of more steps than this is in the sample only where there are not [`FEW`] others.
const BRIEF: usize = 32;
const FEW: usize = 3;

/// A theory, with its suspect's place in the order of preference.
pub(super) type Candidate = (usize, Theory);

pub(super) struct Screening<'a> {
    pub so_far: &'a Theory,
    /// The failures that it does not explain, and all cases. In both, the shortest come first.
    pub open: &'a [&'a Exhibit<'a>],
    pub exhibits: &'a [&'a Exhibit<'a>],
    /// Whether to stop fitting numbers once a suspect gives every answer.
    pub may_settle: bool,
}

impl Screening<'_> {
    /// The best additions to the theory, and whether the search stopped early.
    pub fn finalists(&self) -> (Vec<Candidate>, bool) {
        let (shortlist, is_settled) = self.shortlist();
        let refitted = shortlist.into_iter().map(|(place, theory)| (place, theory.refitted(self.exhibits)));
        let mut scored: Vec<_> = refitted.collect();
        scored.sort_by_key(|(place, (score, _))| (Reverse(*score), *place));
        let top = scored.first().map_or(0, |(_, (score, _))| *score);
        let is_perfect = top == perfect_score(self.exhibits);
        scored.retain(|(_, (score, _))| !is_perfect || score * 10 >= top * 9);
        let polished = |theory: Theory| if is_perfect { theory } else { theory.with_best_choices(self.exhibits).1 };
        (scored.into_iter().take(FINALISTS).map(|(place, (_, theory))| (place, polished(theory))).collect(), is_settled)
    }

    fn shortlist(&self) -> (Vec<Candidate>, bool) {
        let passes: Vec<_> = self.exhibits.iter().copied().filter(|exhibit| exhibit.failure.is_none()).collect();
        let failures = spread(self.open, SAMPLE.0);
        let sample = [failures.clone(), spread(&passes, SAMPLE.1)].concat();
        let outputs: BTreeSet<Output> =
            self.open.iter().filter_map(|exhibit| Some(exhibit.mismatch()?.output)).collect();
        let (mut scored, mut settled) = (Vec::new(), None::<String>);
        for (place, suspect) in Suspect::all().enumerate() {
            if let Suspect::Distortion(distortion) = suspect {
                // What is left to find is the number of the fault that fits.
                let is_needless = settled.as_ref().is_some_and(|id| !distortion.may_be(id));
                let can_show =
                    distortion.quantity.shows_in.map_or(!outputs.is_empty(), |output| outputs.contains(&output));
                if is_needless || !can_show {
                    continue;
                }
            }
            let Some((score, theory)) = self.tried(suspect, &failures, &sample) else { continue };
            if self.may_settle
                && settled.is_none()
                && score == perfect_score(&sample)
                && theory.score(self.exhibits) == perfect_score(self.exhibits)
            {
                settled = Some(theory.newest().finding().id);
            }
            scored.push((score, place, theory));
        }
        scored.sort_by_key(|&(score, place, _)| (Reverse(score), place));
        let top = scored.first().map_or(0, |(best, ..)| *best);
        // Where few cases fail, many suspects fit the sample alike, and only all the passes can tell them apart.
        let length = scored.iter().filter(|(score, ..)| *score == top).count().clamp(SHORTLIST, 4 * SHORTLIST);
        let kept = scored.into_iter().take(length).filter(|(score, ..)| *score >= top - top.abs() / 2);
        (kept.map(|(_, place, theory)| (place, theory)).collect(), settled.is_some())
    }

    /// The suspect at its best on the sample, if it explains some of the failures.
    fn tried(&self, suspect: Suspect, failures: &[&Exhibit<'_>], sample: &[&Exhibit<'_>]) -> Option<(i64, Theory)> {
        let plain = self.so_far.and(suspect);
        let traits = plain.model().traits;
        if matches!(suspect, Suspect::Design(_)) && traits == self.so_far.model().traits {
            return None;
        }
        let explains = |theory: &Theory, one_in: usize| {
            let model = theory.model();
            failures.iter().filter(|exhibit| exhibit.explanation(&model).is_some()).count() * one_in >= failures.len()
        };
        let is_cosmetic = matches!(suspect, Suspect::Distortion(distortion) if distortion.quantity.shows_in.is_some());
        let choices = [Choice::DenialsStoreNothing, Choice::TicksAfreshWhenFull, Choice::TicksFrom1970];
        let others = choices.into_iter().filter(|choice| choice.is_open_to(&traits) && !is_cosmetic);
        let variants = others.map(|choice| plain.switching(choice)).chain([plain.clone()]);
        let promising = variants.filter_map(|variant| variant.fitted(sample)).filter(|variant| explains(variant, 4));
        let (score, best) =
            promising.map(|variant| (variant.score(sample), variant)).max_by_key(|(score, _)| *score)?;
        Some(if !is_cosmetic && explains(&best, 2) { best.with_best_choices(sample) } else { (score, best) })
    }
}

/// Up to `count` of the brief ones, evenly spaced. Traces are preferred, since they show what is stored.
fn spread<'a>(exhibits: &[&'a Exhibit<'a>], count: usize) -> Vec<&'a Exhibit<'a>> {
    let brief = &exhibits[..exhibits.partition_point(|exhibit| exhibit.steps() <= BRIEF).max(FEW).min(exhibits.len())];
    let traces: Vec<_> = brief.iter().copied().filter(|exhibit| exhibit.case.trace().is_some()).collect();
    let from = if traces.len() >= count { &traces[..] } else { brief };
    let count = count.min(from.len());
    (0..count).map(|index| from[index * from.len() / count]).collect()
}
