//! Some suspects together, as one model.

use std::collections::BTreeMap;

use super::catalogue::parts::DENIALS_STORE_NOTHING;
use super::cure::is_cured;
use super::evidence::{Agreement, Exhibit};
use super::fitting::Fitting;
use super::model::Model;
use super::state::{SECOND, Stage, Tweak, ceil_to};
use super::suspect::Suspect;
use crate::core::{Output, Refill, Traits};

/// Choices that change nothing in a correct limiter, and change how a fault shows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Choice {
    DenialsStoreNothing,
    MadeAtFirstUse,
    WaitsFromTheGivenRate,
    WaitsFromWhatIsStored,
    ReportsWhatIsStored,
    ExpiresOnceFull,
    ExpiresOnceFullAndASecond,
    ExpiresAfterTwoFills,
    TicksAfreshWhenFull,
    TicksFrom1970,
}

impl Choice {
    pub const ALL: [Self; 10] = [
        Self::DenialsStoreNothing,
        Self::MadeAtFirstUse,
        Self::WaitsFromTheGivenRate,
        Self::WaitsFromWhatIsStored,
        Self::ReportsWhatIsStored,
        Self::ExpiresOnceFull,
        Self::ExpiresOnceFullAndASecond,
        Self::ExpiresAfterTwoFills,
        Self::TicksAfreshWhenFull,
        Self::TicksFrom1970,
    ];

    pub fn is_open_to(self, traits: &Traits) -> bool {
        traits.refill != Refill::Continuous || !matches!(self, Self::TicksAfreshWhenFull | Self::TicksFrom1970)
    }

    #[rustfmt::skip]
    fn tweak(self) -> Tweak {
        match self {
            Self::DenialsStoreNothing => DENIALS_STORE_NOTHING,
            Self::MadeAtFirstUse => (Stage::Request, |b| if b.written.is_none() { b.stamp = b.now }),
            Self::WaitsFromTheGivenRate => (Stage::Report, |b| if b.batch > 0.0 { b.wait *= b.rate * b.period / b.batch }),
            Self::WaitsFromWhatIsStored => (Stage::Report, |b| if b.wait > 0.0 { b.wait += (b.available - b.left) / b.rate }),
            Self::ReportsWhatIsStored => (Stage::Report, |b| if b.writes { b.remaining = b.left }),
            Self::ExpiresOnceFull => (Stage::Report, |b| b.live_for(ceil_to(b.time_to_full(), b.period))),
            Self::ExpiresOnceFullAndASecond => (Stage::Report, |b| b.live_for(b.time_to_full() + 1.0)),
            Self::ExpiresAfterTwoFills => (Stage::Report, |b| b.live_for(ceil_to(2.0 * b.fill_time(), 1.0))),
            Self::TicksAfreshWhenFull => (Stage::Cap, |b| if b.available >= b.capacity { b.next_stamp = b.next_stamp.max(b.now) }),
            Self::TicksFrom1970 => (Stage::Setup, |b| b.stamp = -((b.epoch / SECOND).round() % b.period) * SECOND),
        }
    }
}

#[derive(Clone)]
pub(super) struct Theory {
    pub declared: Traits,
    pub suspects: Vec<Suspect>,
    pub choices: Vec<Choice>,
}

impl Theory {
    pub fn of_no_fault(declared: Traits) -> Self {
        Self { declared, suspects: Vec::new(), choices: Vec::new() }
    }

    pub fn and(&self, suspect: Suspect) -> Self {
        Self { suspects: [&self.suspects[..], &[suspect]].concat(), ..self.clone() }
    }

    /// With the choice made the other way.
    pub fn switching(&self, choice: Choice) -> Self {
        let mut other = self.clone();
        other.choices.retain(|&made| made != choice);
        other.choices.extend((other.choices.len() == self.choices.len()).then_some(choice));
        other
    }

    pub fn newest(&self) -> Suspect {
        *self.suspects.last().expect("a candidate has a suspect")
    }

    pub fn model(&self) -> Model {
        self.model_of(self.suspects.iter().copied())
    }

    pub fn model_of(&self, suspects: impl Iterator<Item = Suspect>) -> Model {
        let faulty = suspects.fold(Model::correct(self.declared), |model, suspect| suspect.added_to(model));
        self.choices.iter().fold(faulty, |model, choice| model.with(&[choice.tweak()]))
    }

    /// With the best number for its newest suspect, if that takes one. `None` if no number suits.
    pub fn fitted(mut self, exhibits: &[&Exhibit<'_>]) -> Option<Self> {
        let Suspect::Distortion(distortion) = self.newest() else { return Some(self) };
        self.suspects.pop();
        let with = |number| Suspect::Distortion(distortion.with(number));
        let model = |number| self.model_of(self.suspects.iter().copied().chain([with(number)]));
        let number = Fitting { model: &model, exhibits, declared: &self.declared }.best(&distortion.search())?;
        Some(self.and(with(number)))
    }

    /// With each choice made in the way that fits best, and its score.
    pub fn with_best_choices(self, exhibits: &[&Exhibit<'_>]) -> (i64, Self) {
        let (traits, perfect) = (self.model().traits, perfect_score(exhibits));
        let open = Choice::ALL.into_iter().filter(|choice| choice.is_open_to(&traits));
        open.fold((self.score(exhibits), self), |(score, theory), choice| {
            let other = (score < perfect).then(|| theory.switching(choice)).map(|other| (other.score(exhibits), other));
            other.filter(|(better, _)| *better > score).unwrap_or((score, theory))
        })
    }

    /// With a better number if these cases give one, and its score.
    pub fn refitted(self, exhibits: &[&Exhibit<'_>]) -> (i64, Self) {
        let score = self.score(exhibits);
        let may_improve = score < perfect_score(exhibits) && matches!(self.newest(), Suspect::Distortion(_));
        let other =
            may_improve.then(|| self.clone().fitted(exhibits)).flatten().map(|other| (other.score(exhibits), other));
        other.filter(|(better, _)| *better > score).unwrap_or((score, self))
    }

    /// With another suspect in place of its newest.
    pub fn instead(&self, suspect: Suspect) -> Self {
        let mut other = self.clone();
        other.suspects.pop();
        other.and(suspect)
    }

    /// Whether this failure would pass if the designs among its suspects were declared.
    pub fn excuses(&self, exhibit: &Exhibit<'_>) -> bool {
        let has_design = self.suspects.iter().any(|suspect| matches!(suspect, Suspect::Design(_)));
        has_design && exhibit.failure.is_some() && is_cured(exhibit, &self.model().traits)
    }

    pub fn fits(&self, exhibits: &[&Exhibit<'_>]) -> Vec<Agreement> {
        let model = self.model();
        exhibits.iter().map(|exhibit| exhibit.fit(&model, &self.declared)).collect()
    }

    pub fn score(&self, exhibits: &[&Exhibit<'_>]) -> i64 {
        self.fits(exhibits).into_iter().map(Agreement::weight).sum()
    }
}

pub(super) fn perfect_score(exhibits: &[&Exhibit<'_>]) -> i64 {
    Agreement::Whole.weight() * exhibits.iter().filter(|exhibit| exhibit.failure.is_some()).count() as i64
}

/// Whether a theory that fits like this may be told. It is judged on the outputs of which it explains most failures,
/// since a limiter may work out its wait, say, in a way that no model knows.
pub(super) fn convinces(exhibits: &[&Exhibit<'_>], fits: &[Agreement]) -> bool {
    let mut by_output: BTreeMap<_, Vec<Agreement>> = BTreeMap::new();
    for (exhibit, &fit) in exhibits.iter().zip(fits).filter(|(exhibit, _)| exhibit.failure.is_some()) {
        by_output.entry(exhibit.mismatch().map(|mismatch| mismatch.output)).or_default().push(fit);
    }
    let count = |fits: &[Agreement], which: Agreement| fits.iter().filter(|&&fit| fit == which).count();
    let explained = |fits: &[Agreement]| count(fits, Agreement::Whole) + count(fits, Agreement::UpToFailure);
    // Wrong verdicts that the model gets wrong in another way always count against it.
    let is_claimed = |(output, fits): &(&Option<Output>, &Vec<Agreement>)| {
        explained(fits) * 2 >= fits.len()
            || (**output == Some(Output::Allowed) && count(fits, Agreement::Different) > 0)
    };
    let claimed: Vec<_> = by_output.iter().filter(is_claimed).flat_map(|(_, fits)| fits).copied().collect();
    let explained = explained(&claimed);
    let explains_most = explained > 0 && explained * 5 >= claimed.len() * 4;
    let is_seldom_refuted = count(fits, Agreement::Refuted) * 10 <= explained;
    let is_seldom_different = count(&claimed, Agreement::Different) * 6 <= explained;
    let mostly_holds_to_the_end = count(&claimed, Agreement::UpToFailure) * 2 <= explained;
    explains_most && is_seldom_refuted && is_seldom_different && mostly_holds_to_the_end
}
