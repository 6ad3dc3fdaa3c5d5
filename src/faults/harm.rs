//! The ways in which a case can fail. A known failure covers only those that were accepted.

use std::collections::BTreeMap;
use std::fmt;

use crate::core::{Output, Traits};
use crate::corpus::{Failure, Graded, Reply, bounds};
use crate::grade::{Mismatch, Severity, Strictness};

/// One way to fail. Its text is stored in baselines, so it never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Harm {
    ReportsTooLow(Output),
    ReportsTooHigh(Output),
    RefusesWrongly,
    AcceptsBadInput,
    ServesTooLate,
    DeniesTooMuch,
    ServesTooEarly,
    AllowsTooMuch,
    /// An error, a crash, a hang, a malformed reply, or a case that was not run. It is never accepted.
    Breaks,
}

/// Each harm in a case, with the number of steps that show it.
pub type Harms = BTreeMap<Harm, usize>;

impl Harm {
    /// The worst harm of a case.
    pub fn of(failure: &Failure) -> Self {
        match failure {
            Failure::Wrong(mismatch) => Self::of_mismatch(mismatch),
            Failure::Accepted(_) => Self::AcceptsBadInput,
            Failure::Refused(_) => Self::RefusesWrongly,
            Failure::Broken(..) => Self::Breaks,
        }
    }

    /// Its place in a report, where the highest comes first, and what a heading says that the limiter does.
    fn standing(self) -> (u8, &'static str) {
        use Output::{CanSatisfy, ResetSeconds, WaitSeconds};
        match self {
            Self::AllowsTooMuch | Self::ServesTooEarly => (6, "lets too much through"),
            Self::DeniesTooMuch => (5, "denies wrongly"),
            Self::ServesTooLate => (5, "serves too late"),
            Self::Breaks => (4, "fails to answer"),
            Self::AcceptsBadInput => (3, "accepts bad input"),
            Self::RefusesWrongly => (3, "refuses input wrongly"),
            Self::ReportsTooLow(output) | Self::ReportsTooHigh(output) => match output {
                WaitSeconds | ResetSeconds | CanSatisfy => (2, "gives wrong advice"),
                _ => (1, "reports a wrong number"),
            },
        }
    }

    pub fn rank(self) -> u8 {
        self.standing().0
    }

    pub fn headline(self) -> &'static str {
        self.standing().1
    }

    fn of_mismatch(mismatch: &Mismatch) -> Self {
        match (mismatch.output, mismatch.got > mismatch.accepted.high) {
            (Output::Allowed | Output::Admitted, true) => Self::AllowsTooMuch,
            (Output::Allowed | Output::Admitted, false) => Self::DeniesTooMuch,
            (Output::GrantedNs, true) => Self::ServesTooLate,
            (Output::GrantedNs, false) => Self::ServesTooEarly,
            (output, true) => Self::ReportsTooHigh(output),
            (output, false) => Self::ReportsTooLow(output),
        }
    }

    /// One bug often spoils both a balance and a wait, so all wrong reports count alike.
    pub fn severity(self) -> Severity {
        match self {
            Self::ReportsTooLow(_) | Self::ReportsTooHigh(_) => Severity::Advice,
            Self::RefusesWrongly | Self::ServesTooLate | Self::DeniesTooMuch => Severity::Denial,
            Self::AcceptsBadInput | Self::ServesTooEarly | Self::AllowsTooMuch | Self::Breaks => Severity::Admission,
        }
    }
}

impl fmt::Display for Harm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ReportsTooLow(Output::CanSatisfy) => f.write_str("reports can_satisfy as false"),
            Self::ReportsTooHigh(Output::CanSatisfy) => f.write_str("reports can_satisfy as true"),
            Self::ReportsTooLow(output) => write!(f, "reports {output} too low"),
            Self::ReportsTooHigh(output) => write!(f, "reports {output} too high"),
            Self::RefusesWrongly => f.write_str("refuses input wrongly"),
            Self::AcceptsBadInput => f.write_str("accepts bad input"),
            Self::DeniesTooMuch => f.write_str("denies too much"),
            Self::AllowsTooMuch => f.write_str("allows too much"),
            Self::ServesTooLate => f.write_str("serves too late"),
            Self::ServesTooEarly => f.write_str("serves too early"),
            Self::Breaks => f.write_str("breaks"),
        }
    }
}

/// All that is wrong in a case. Empty if it did not fail.
pub fn harms(graded: &Graded<'_>, traits: &Traits, strictness: Strictness) -> Harms {
    let mut harms = Harms::new();
    harms_in_order(graded, traits, strictness).into_iter().for_each(|harm| *harms.entry(harm).or_default() += 1);
    harms
}

/// The harm of each wrong output, step by step.
pub fn harms_in_order(graded: &Graded<'_>, traits: &Traits, strictness: Strictness) -> Vec<Harm> {
    match graded.failure() {
        None => Vec::new(),
        Some(Failure::Wrong(_)) if !matches!(graded.reply, Reply::Recorded(_)) => {
            let (answers, mut harms) = (graded.reply.answers(), Vec::new());
            for (step, (bounds, answer)) in bounds(graded.case, answers, traits, strictness).zip(answers).enumerate() {
                // Only one wrong output is named, so each is taken out in turn.
                let (mut answer, mut kept) = (*answer, Output::OPTIONAL.to_vec());
                while let Err(mismatch) = bounds.judge(step, &answer) {
                    harms.push(Harm::of_mismatch(&mismatch));
                    let Some(index) = kept.iter().position(|&output| output == mismatch.output) else { break };
                    kept.remove(index);
                    answer = answer.only(&kept);
                }
            }
            harms
        }
        Some(other) => vec![Harm::of(other)],
    }
}
