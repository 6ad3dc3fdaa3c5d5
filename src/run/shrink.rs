//! Making a failing case as simple as it can be while it still fails.

use std::mem::discriminant;

use super::check::run_and_grade;
use crate::corpus::{Case, Content, Failure, Graded, complexity, neighbours};
use crate::drivers::{Driver, DriverError};
use crate::faults::Harm;
use crate::grade::Strictness;

/// The simplest case reached from `case` that fails in the same kind of way, and is not `ruled_out`.
/// Stops early once `go_on` says no.
pub(super) fn shrink(
    driver: &mut dyn Driver,
    mut case: Case,
    failure: &Failure,
    strictness: Strictness,
    ruled_out: &dyn Fn(&Graded<'_>) -> bool,
    go_on: &dyn Fn() -> bool,
) -> Result<Case, DriverError> {
    // Each crash or hang costs a restart, so those are tried one at a time.
    let batch = if matches!(failure, Failure::Broken(..)) { 1 } else { 32 };
    let does_as_much_harm = |other: &Failure| {
        discriminant(other) == discriminant(failure) && Harm::of(other).rank() >= Harm::of(failure).rank()
    };
    'simpler: loop {
        let current = complexity(&case.content);
        let is_valid =
            |content: &Content| !matches!(content, Content::Trace(trace) if trace.check(case.suite).is_err());
        let ranked =
            neighbours(&case.content).into_iter().filter(is_valid).map(|content| (complexity(&content), content));
        let mut ranked: Vec<_> = ranked.filter(|(complexity, _)| *complexity < current).collect();
        ranked.sort_by_key(|(complexity, _)| *complexity);
        ranked.dedup();
        let candidates: Vec<_> =
            ranked.into_iter().map(|(_, content)| Case::new(&case.id, case.suite, &case.why, content)).collect();
        for candidates in candidates.chunks(batch).take_while(|_| go_on()) {
            let results = run_and_grade(driver, &candidates.iter().collect::<Vec<_>>(), strictness, &|_| ())?;
            if let Some(failed) =
                results.iter().find(|graded| graded.failure().is_some_and(does_as_much_harm) && !ruled_out(graded))
            {
                case = failed.case.clone();
                continue 'simpler;
            }
        }
        return Ok(case);
    }
}
