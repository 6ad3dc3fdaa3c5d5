//! The working of a case, as lines and cells that the page can wrap. Nothing in it is cut short.

use serde::Serialize;

use crate::core::{Action, Exact, Input, Nanos, Number, Verdict, decide};
use crate::corpus::coverage::Caller;
use crate::corpus::{Case, Content, Played, Suite, Trace};
use crate::text::printable;

/// A long stretch of repeats shows this many steps at each end.
const ENDS: usize = 4;

#[derive(Default, Serialize)]
pub(super) struct Working {
    note: String,
    lines: Vec<String>,
    /// The first row is the headings. A row of one cell stands for steps that are left out.
    rows: Vec<Vec<String>>,
}

pub(super) fn working(case: &Case) -> Working {
    match &case.content {
        Content::Step(input, _) => Working { lines: decide(*input).working(), ..Working::default() },
        Content::Validation(input, _) => {
            let refusal = Input::from_json(&input.body).err().map(|error| serde_json::json!(error).to_string());
            let lines =
                vec![format!("sent: {}", printable(&input.body)), format!("refused: {}", refusal.unwrap_or_default())];
            Working { lines, ..Working::default() }
        }
        Content::Trace(trace) if case.suite.waits() => of_callers(trace, case.suite),
        Content::Trace(trace) => of_requests(trace),
    }
}

fn of_requests(trace: &Trace) -> Working {
    let steps: Vec<_> = trace.play().collect();
    let passes = |index: usize| steps[index].left < steps[index].balance;
    let rows = rows(trace, ["time", "take", "expected", "working"], passes, |index| {
        let played = &steps[index];
        let take = match played.step.action {
            Action::Take(cost) | Action::Acquire { cost, .. } => cost.to_string(),
            Action::Race { cost, callers } => format!("{cost} each, by {callers} callers"),
            Action::Retune(quota) => format!("retune to {quota}"),
        };
        let key = played.step.key.map(|key| format!("key {key:?}: ")).unwrap_or_default();
        let verdict = Verdict::of(&played.answer, Some(played.step.action)).map(|verdict| verdict.to_string());
        let after = match (played.answer.allowed, played.answer.can_satisfy) {
            (_, Some(false)) => "no wait will do".to_owned(),
            (Some(false), _) => shortfall(played, "so wait"),
            _ => format!("leaves {}", played.left),
        };
        [
            Nanos(played.step.at_ns).to_string(),
            take,
            verdict.unwrap_or_default(),
            format!("{key}{}; {after}", played.sum()),
        ]
    });
    Working { note: clock(trace), rows, ..Working::default() }
}

fn of_callers(trace: &Trace, suite: Suite) -> Working {
    let callers = Caller::all_of(trace);
    let passes = |index: usize| callers[index].is_served;
    let rows = rows(trace, ["arrives", "take", "served", "working"], passes, |index| {
        let Caller { played, cost, cancel_at, arrives, turn, leaves, is_served } = &callers[index];
        let served = if *is_served { leaves.to_string() } else { "no".to_owned() };
        let has_turn = turn <= leaves;
        let parts = [
            (turn > arrives && has_turn).then(|| format!("its turn comes at {turn}")),
            has_turn.then(|| played.sum()),
            (has_turn && played.balance < *cost).then(|| shortfall(played, "which takes")),
            cancel_at.filter(|_| *is_served).map(|at| format!("cancelling at {at} changes nothing")),
            (!is_served).then(|| format!("cancelled at {leaves}, and pays nothing")),
        ];
        [arrives.to_string(), cost.to_string(), served, Vec::from_iter(parts.into_iter().flatten()).join("; ")]
    });
    let order = match suite {
        Suite::Queue => {
            "Callers are served here in the order of their arrival. Other orders pass too, if none is starved."
        }
        _ => "There is one caller, so a step begins only when the one before it has been served.",
    };
    Working {
        note: format!("{order} A sleep ends on a whole nanosecond. {}", clock(trace)),
        rows,
        ..Working::default()
    }
}

/// How far the balance is short of the cost, `joined` to how long that takes to earn. The rate is above 0.
fn shortfall(Played { step, quota, balance, .. }: &Played<'_>, joined: &str) -> String {
    let short = step.action.cost().map_or(Exact::ZERO, Exact::from).saturating_sub(balance);
    let time = &short / &quota.refill_rate.exact();
    let time = if time.down() == f64::MAX { format!("at least {}", Number(f64::MAX)) } else { time.to_string() };
    format!("{short} short, {joined} {time} s")
}

fn clock(trace: &Trace) -> String {
    let start = jiff::Timestamp::from_second(trace.epoch_s as i64).expect("a trace ends by the year 2262");
    format!("Times count from epoch_s {}, which is {}.", trace.epoch_s, start.strftime("%F %T UTC"))
}

/// The headings and a numbered row for each step, less the middle of a long stretch of repeats.
fn rows(
    trace: &Trace,
    headings: [&str; 4],
    passes: impl Fn(usize) -> bool,
    cells: impl Fn(usize) -> [String; 4],
) -> Vec<Vec<String>> {
    let row = |index: usize| [(index + 1).to_string()].into_iter().chain(cells(index)).collect();
    let mut rows = vec![["step"].into_iter().chain(headings).map(str::to_owned).collect()];
    let mut start = 0;
    for run in &trace.runs {
        let end = start + run.repeat as usize;
        if end - start > 3 * ENDS {
            rows.extend((start..start + ENDS).map(row));
            let left_out = start + ENDS..end - ENDS;
            let passing = left_out.clone().filter(|&index| passes(index)).count();
            rows.push(vec![format!("{} more steps, of which {passing} get their tokens", left_out.len())]);
            start = end - ENDS;
        }
        rows.extend((start..end).map(row));
        start = end;
    }
    rows
}
