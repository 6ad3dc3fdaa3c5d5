//! A scenario as its file holds it.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::corpus::case::check_id_and_why;
use crate::corpus::file::{known_format, parse_json};
use crate::corpus::{CorpusError, Suite};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with \"format\", \"suite\" and \"scenarios\"")]
struct ScenarioFile {
    #[serde(rename = "format", deserialize_with = "known_format")]
    _format: u32,
    suite: Suite,
    scenarios: Vec<Written>,
}

#[derive(Clone, Debug)]
pub struct Scenario {
    pub file: PathBuf,
    pub(super) suite: Suite,
    pub(super) written: Written,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a scenario")]
pub(super) struct Written {
    pub id: String,
    pub why: String,
    #[serde(default)]
    pub tags: Vec<String>,
    /// Whether it starts on a new bucket. Otherwise the bucket is first used once and left to fill, so that one that
    /// starts empty is put to the same test.
    #[serde(default)]
    pub new: bool,
    pub epoch_s: Option<u64>,
    pub grid: Option<Grid>,
    pub steps: Vec<Move>,
}

/// What every time is rounded up to, so that a coarse limiter has no excuse.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Grid {
    Second,
    Period,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a step")]
pub(super) struct Move {
    /// The time since the step before.
    #[serde(default)]
    pub after: RelativeTime,
    /// The cost of each request; 1 if left out.
    pub take: Option<Amount>,
    pub repeat: Option<Amount>,
    #[serde(default)]
    pub every: RelativeTime,
    /// Asks for this many tokens at one instant, one at a time or, if they are many, in halves.
    pub drain: Option<Amount>,
    /// Asks ever closer to the moment at which the request is next due, and just after it.
    #[serde(default)]
    pub close_in: bool,
    pub key: Option<String>,
    pub callers: Option<NonZeroU32>,
    pub cancel_after: Option<RelativeTime>,
}

/// A sum of so many of each: the time to fill the bucket, to earn a token, of the rate's period, and seconds.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct RelativeTime {
    pub fill: f64,
    pub token: f64,
    pub period: f64,
    pub s: f64,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "an amount is a number, or such as {\"capacity\": 1, \"plus\": 2}")]
pub(super) enum Amount {
    Fixed(f64),
    Relative {
        capacity: f64,
        #[serde(default)]
        plus: f64,
    },
}

impl Scenario {
    /// The scenarios in the text of the file at `path`.
    pub fn parse(path: &Path, text: &str) -> Result<Vec<Self>, CorpusError> {
        let ScenarioFile { suite, scenarios, .. } = parse_json(path, text)?;
        let checked = |written: Written| match written.check(suite) {
            Ok(()) => Ok(Self { file: path.to_owned(), suite, written }),
            Err(problem) => Err(CorpusError::File {
                file: path.to_owned(),
                problem: format!("scenario {:?} {problem}", written.id),
            }),
        };
        scenarios.into_iter().map(checked).collect()
    }
}

impl Written {
    /// A mistake must show here, since a scenario that does not fit a quota is only left out.
    fn check(&self, suite: Suite) -> Result<(), String> {
        check_id_and_why(&self.id, &self.why)?;
        let any = |has: fn(&Move) -> bool| self.steps.iter().any(has);
        let kinds = |step: &Move| {
            [
                step.repeat.is_some(),
                step.drain.is_some(),
                step.close_in,
                step.callers.is_some(),
                step.cancel_after.is_some(),
            ]
        };
        let problems = [
            (
                matches!(suite, Suite::Step | Suite::Validation | Suite::Rewind | Suite::Retune),
                "must be of the trace, keys, race, acquire or queue suite",
            ),
            (!(1..=1000).contains(&self.steps.len()), "must have 1 to 1000 steps"),
            (
                self.steps.iter().any(|step| step.key.is_some() != (suite == Suite::Keys)),
                "needs a \"key\" on every step in the keys suite, and on none elsewhere",
            ),
            (
                suite != Suite::Race && any(|step| step.callers.is_some()),
                "has callers, which only the race suite may have",
            ),
            (
                suite != Suite::Queue && any(|step| step.cancel_after.is_some()),
                "cancels, which only the queue suite may do",
            ),
            (any(|step| step.drain.is_some() && step.take.is_some()), "has a step with both \"drain\" and \"take\""),
            (any(|step| matches!(step.take, Some(Amount::Fixed(..=0.0)))), "must take more than 0"),
            (
                self.steps.iter().any(|step| kinds(step).into_iter().filter(|&has| has).count() > 1),
                "has a step with two of \"repeat\", \"drain\", \"close_in\", \"callers\" and \"cancel_after\"",
            ),
        ];
        problems.into_iter().find(|(wrong, _)| *wrong).map_or(Ok(()), |(_, problem)| Err(problem.to_owned()))
    }
}
