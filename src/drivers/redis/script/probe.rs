//! A few easy calls before any case: they show a wrong binding, and which numbers come as integers.

use redis::Value;

use super::player::{Job, Mode};
use super::{BadCall, Redis, explain};
use crate::core::{Action, Output, Positive, Quota, Rate, Remaining};
use crate::corpus::{StepRun, Trace};
use crate::drivers::DriverError;
use crate::drivers::redis::binding::comparison;
use crate::drivers::redis::clock::{Event, lasting_key_note};

/// Empties a bucket, and asks once more when half a token is back.
fn drain(tokens_a_second: u64, action: Action) -> Option<Trace> {
    Some(Trace {
        quota: Quota { capacity: Positive::new(10.0)?, refill_rate: Rate::new(tokens_a_second, 1)? },
        runs: vec![
            StepRun { repeat: 11, ..StepRun::once(0, action) },
            StepRun::once(500_000_000 / tokens_a_second, action),
        ],
        epoch_s: Trace::EPOCHS[0],
    })
}

impl Redis {
    pub(super) fn probe(&mut self) -> Result<(), DriverError> {
        let cost = Positive::new(1.0).expect("1 is above 0");
        if self.binding.reply.gives_verdicts() {
            self.probe_with(Action::Take(cost))?;
        }
        if self.binding.reply.gives_slots() {
            self.probe_with(Action::Acquire { cost, cancel_at: None })?;
        }
        self.notes.dedup();
        Ok(())
    }

    fn probe_with(&mut self, action: Action) -> Result<(), DriverError> {
        let traces: Vec<_> = [1, 1000].into_iter().filter_map(|rate| drain(rate, action)).collect();
        let job = |steps| traces.iter().find_map(|trace| Job::new(trace, steps, &self.binding).ok());
        let (Some(first), Some(all)) = (job(1), job(usize::MAX)) else { return Ok(()) };
        let Ok(played) = self.play(&first, Mode::Watch)? else { return Ok(()) };
        let first_call = explain::last_call(&first, &played, &self.binding);
        let wrong = |problem: &str| DriverError::Setup(format!("the first call went wrong: {problem}\n{first_call}"));
        if let Err(BadCall { problem, .. }) = self.answers(&first, &played)? {
            return Err(wrong(&problem));
        }
        let Ok(played) = self.play(&all, Mode::Watch)? else { return Ok(()) };
        // What `setup` wrote is meant to last.
        let setup: Vec<_> =
            self.binding.setup.iter().flatten().map(|word| word.text(&all.calls[0]).into_bytes()).collect();
        self.notes.extend(played.events.iter().find_map(|(_, event)| match event {
            Event::Leftover { key: key @ Value::BulkString(name), expires: false } if !setup.contains(name) => {
                Some(lasting_key_note(key))
            }
            _ => None,
        }));
        let Ok(answers) = self.answers(&all, &played)? else { return Ok(()) };
        let reading = &self.binding.reply;
        let replies = &played.replies[self.binding.setup.len()..];
        let replies: Vec<_> = replies.iter().filter_map(|reply| reading.unpack(reply).ok()).collect();
        let saw_a_denial = answers.iter().any(|answer| answer.allowed == Some(false));
        let waits = matches!(action, Action::Acquire { .. });
        for (output, place, unit_ns) in reading.places().filter(|(output, ..)| waits == (*output == Output::GrantedNs))
        {
            let values = || replies.iter().map(|reply| place.find(reply));
            // A script may give a wait only with a denial.
            if values().all(|value| value.is_none()) && (saw_a_denial || output != Output::WaitSeconds) {
                return Err(wrong(&comparison::missing(output)));
            }
            let mut read = values().zip(&answers).filter(|(_, answer)| answer.get(output).is_some()).peekable();
            // An integer reply cannot hold a fraction.
            if read.peek().is_none() || !read.all(|(value, _)| matches!(value, Some(Value::Int(_)))) {
                continue;
            }
            let traits = &mut self.hello.traits;
            if matches!(output, Output::TokensRemaining | Output::TokensAvailable)
                && !self.binding.declares("remaining")
            {
                traits.remaining = Remaining::Floor;
            }
            if !self.binding.declares("wait_resolution_ns") {
                traits.wait_resolution_ns = traits.wait_resolution_ns.max(unit_ns);
            }
        }
        Ok(())
    }
}
