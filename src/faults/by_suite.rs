//! Causes that follow from where a limiter fails. Keys, races and bad input each add one thing to plain requests, so
//! if plain requests are right, that thing is the cause.

use super::evidence::Exhibit;
use super::finding::Finding;
use super::harm::Harm;
use crate::core::Output;
use crate::corpus::Suite;

struct Rule {
    suite: Suite,
    /// The harms that point to it.
    harms: &'static [Harm],
    id: &'static str,
    cause: &'static str,
    fix: &'static str,
}

const TOO_MANY: &[Harm] = &[
    Harm::AllowsTooMuch,
    Harm::ReportsTooHigh(Output::TokensRemaining),
    Harm::ReportsTooHigh(Output::TokensAvailable),
];
const TOO_FEW: &[Harm] =
    &[Harm::DeniesTooMuch, Harm::ReportsTooLow(Output::TokensRemaining), Harm::ReportsTooLow(Output::TokensAvailable)];

const RULES: &[Rule] = &[
    Rule {
        suite: Suite::Race,
        harms: TOO_MANY,
        id: "lost-update",
        cause: "the balance is read and written in separate steps, so simultaneous callers spend the same tokens",
        fix: "hold a lock from read to write, or use one atomic script or compare-and-swap",
    },
    Rule {
        suite: Suite::Race,
        harms: &[Harm::DeniesTooMuch],
        id: "gives-up-under-contention",
        cause: "a caller that loses to simultaneous ones gives up, as after a few failed swaps or a busy lock, and is denied though tokens are left",
        fix: "retry until the swap succeeds or the tokens are gone, or wait for the lock",
    },
    Rule {
        suite: Suite::Keys,
        harms: TOO_FEW,
        id: "keys-share-state",
        cause: "separate keys drain one bucket",
        fix: "put every part of the key into the name that the state is stored under",
    },
    Rule {
        suite: Suite::Keys,
        harms: TOO_MANY,
        id: "key-table-wiped",
        cause: "keys are dropped from the table before they have refilled, so drained keys come back full",
        fix: "drop only buckets that are full again",
    },
    Rule {
        suite: Suite::Validation,
        harms: &[Harm::AcceptsBadInput],
        id: "invalid-input-accepted",
        cause: "a bad number is accepted, to corrupt the state or fail later",
        fix: "check that each input is a finite number in range before using any",
    },
];

/// `open` are the failures that nothing explains yet.
pub(super) fn findings(seen: &[Exhibit<'_>], open: &[&Exhibit<'_>]) -> Vec<Finding> {
    let is_plain = |exhibit: &Exhibit<'_>| exhibit.case.suite == Suite::Trace;
    let plain_are_right = seen.iter().any(|exhibit| is_plain(exhibit) && exhibit.failure.is_none())
        && !open.iter().any(|exhibit| is_plain(exhibit) && exhibit.mismatch().is_some());
    let finding = |rule: &Rule| {
        let in_suite = || open.iter().filter(|exhibit| exhibit.case.suite == rule.suite);
        let points_to_it =
            |exhibit: &&&Exhibit<'_>| exhibit.failure.as_ref().is_some_and(|it| rule.harms.contains(&Harm::of(it)));
        let cases: Vec<_> = in_suite().filter(points_to_it).map(|exhibit| exhibit.case.id.clone()).collect();
        let holds = rule.suite == Suite::Validation || (plain_are_right && cases.len() * 2 > in_suite().count());
        (holds && !cases.is_empty()).then(|| Finding { cases, ..Finding::new(rule.id, rule.cause, rule.fix) })
    };
    RULES.iter().filter_map(finding).collect()
}
