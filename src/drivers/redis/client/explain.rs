//! What a client did at one step, for people.

use std::collections::BTreeSet;

use redis::Value;

use super::relay::Served;
use crate::corpus::Trace;
use crate::drivers::redis::clock::{Event, Expiry, show_command};

const MOST_LINES: usize = 24;
/// Of the callers that do the same in a round, this many get a line each.
const CALLERS_SHOWN: usize = 2;

fn shortened(mut lines: Vec<String>) -> String {
    if lines.len() > MOST_LINES {
        let more = lines.split_off(MOST_LINES).len();
        lines.push(format!("  ... and {more} more lines"));
    }
    lines.join("\n")
}

/// A command and its reply, then those of the script that it ran.
fn lines(served: &Served) -> Vec<String> {
    let mut own = show_command(&served.command.values(), Some(&served.reply));
    if served.command.name == "EXEC" && served.reply == Value::Nil {
        own += " (a watched key had changed)";
    }
    if served.is_repeated {
        own += " (as if sent with the first caller's, from another process)";
    }
    let inner = served.events.iter().filter_map(Event::shown).map(|line| format!("  {line}"));
    [own].into_iter().chain(inner).collect()
}

fn of_step(log: &[Served], step: usize) -> Vec<&Served> {
    log.iter().filter(|served| served.step == step).collect()
}

/// The commands of a step; for a race, caller by caller.
pub fn commands(log: &[Served], step: usize) -> String {
    let served = of_step(log, step);
    if served.is_empty() {
        return format!("Step {} sent no command to Redis.", step + 1);
    }
    if served.iter().all(|served| served.turn.is_none()) {
        let lines = served.into_iter().flat_map(lines).map(|line| format!("  {line}"));
        return format!("Step {} sent:\n{}", step + 1, shortened(lines.collect()));
    }
    let turns: Vec<_> = served.chunk_by(|a, b| a.turn == b.turn).collect();
    let text = |turn: &[&Served]| turn.iter().copied().flat_map(lines).collect::<Vec<_>>();
    let round = |turn: &[&Served]| turn[0].turn.map(|(round, _)| round);
    let caller = |turn: &[&Served]| turn[0].turn.map_or(0, |(_, caller)| caller + 1);
    let mut shown = Vec::new();
    for alike in turns.chunk_by(|a, b| round(a) == round(b) && text(a) == text(b)) {
        for turn in alike.iter().take(CALLERS_SHOWN) {
            shown.extend(text(turn).iter().map(|line| format!("  caller {}: {line}", caller(turn))));
        }
        if alike.len() > CALLERS_SHOWN {
            shown.push(format!("  {} more: the same", alike.len() - CALLERS_SHOWN));
        }
    }
    format!("Step {}, in the order that Redis served the callers:\n{}", step + 1, shortened(shown))
}

/// How often the most persistent caller of a race began its work.
pub fn attempts(log: &[Served], step: usize) -> usize {
    let served = of_step(log, step);
    let rounds = |first: &&Served| {
        let again = served.iter().filter(|it| it.command.signature() == first.command.signature());
        again.filter_map(|it| it.turn).map(|(round, _)| round).collect::<BTreeSet<_>>().len()
    };
    served.first().map_or(0, rounds)
}

pub const NOT_ATOMIC: &str = "The update is not atomic: callers act on a balance that another has changed since they \
    read it. One caller at a time, this case passes. Read and write in one Lua script, or under WATCH on a connection \
    that no other caller uses.";

pub fn gave_up(attempts: usize) -> String {
    let tries = if attempts == 1 { "1 attempt".to_owned() } else { format!("{attempts} attempts") };
    format!(
        "Callers gave up after {tries}, though tokens were left: its retries are bounded. One caller at a time, this \
         case passes. Retry until the update goes through, or do it in one Lua script."
    )
}

pub fn expiry(trace: &Trace, log: &[Served], step: usize) -> Option<Expiry> {
    let events: Vec<_> = log.iter().flat_map(|served| served.events.iter().map(|event| (served.step, event))).collect();
    let served = of_step(log, step);
    let own: Vec<_> = served.iter().flat_map(|served| served.command.values()).collect();
    let inner = served.iter().flat_map(|served| &served.events).flat_map(Event::words);
    Expiry::find(trace, &events, step, &own.iter().chain(inner).collect::<Vec<_>>())
}

/// Whether some caller of a race was turned away by a conditional write, or began again.
pub fn lost_a_turn(log: &[Served], step: usize) -> bool {
    let refused = |served: &&Served| match served.command.name.as_str() {
        "EXEC" | "SET" => served.reply == Value::Nil,
        name => {
            (name.ends_with("NX") || name.starts_with("EVAL")) && matches!(served.reply, Value::Nil | Value::Int(0))
        }
    };
    of_step(log, step).iter().any(refused) || attempts(log, step) > 1
}
