//! Tokens and times in a reply.

use redis::Value;
use serde::Deserialize;

use super::call::Call;
use super::comparison::{Literal, not_a_number};
use crate::core::{Answer, Output, Positive};
use crate::drivers::redis::value::{Place, number, text};

/// The requests for which a value means something.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum When {
    Always,
    Allowed,
    Denied,
    /// Denied, but not for ever.
    Satisfiable,
}

impl When {
    fn covers(self, allowed: bool, call: &Call<'_>) -> bool {
        match self {
            Self::Always => true,
            Self::Allowed => allowed,
            Self::Denied => !allowed,
            Self::Satisfiable => !allowed && call.is_satisfiable(),
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { at = 1 }")]
pub struct Tokens {
    #[serde(default)]
    pub at: Place,
    when: Option<When>,
    per_token: Option<Positive>,
}

impl Tokens {
    pub fn read(&self, output: Output, reply: &Value, allowed: bool, call: &Call<'_>) -> Result<Option<f64>, String> {
        if !self.when.unwrap_or(When::Always).covers(allowed, call) {
            return Ok(None);
        }
        let units = optional_number(output, self.at.find(reply))?;
        Ok(units.map(|units| units / self.per_token.map_or(1.0, |per_token| per_token.get())))
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Unit {
    #[default]
    S = 1_000_000_000,
    Ms = 1_000_000,
    Us = 1_000,
    Ns = 1,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { at = 2, unit = \"ms\" }")]
pub struct Time {
    #[serde(default)]
    pub at: Place,
    when: Option<When>,
    #[serde(default)]
    unit: Unit,
    #[serde(default)]
    absolute: bool,
    #[serde(default)]
    negated: bool,
    pub never: Option<Literal>,
}

impl Time {
    pub fn unit_ns(&self) -> u64 {
        self.unit as u64
    }

    /// The seconds from now, and whether the script's own number was finite.
    fn seconds(&self, output: Output, reply: &Value, call: &Call<'_>) -> Result<Option<(f64, bool)>, String> {
        let Some(units) = optional_number(output, self.at.find(reply))? else { return Ok(None) };
        let (units, unit_ns) = (if self.negated { -units } else { units }, self.unit_ns());
        let (start, rest_ns) = if self.absolute { (call.now_ns / unit_ns, call.now_ns % unit_ns) } else { (0, 0) };
        let seconds = (units - start as f64) / (1e9 / unit_ns as f64) - rest_ns as f64 / 1e9;
        // An infinity that became an integer is the least or the greatest one, depending on the processor.
        Ok(Some((seconds, units.abs() < i64::MAX as f64)))
    }

    pub fn read_wait(&self, reply: &Value, allowed: bool, call: &Call<'_>, answer: &mut Answer) -> Result<(), String> {
        if !self.when.unwrap_or(When::Denied).covers(allowed, call) {
            return Ok(());
        }
        if let Some(never) = self.never.as_ref().filter(|_| !allowed) {
            let value = self.at.find(reply).unwrap_or(&Value::Nil);
            answer.can_satisfy = answer.can_satisfy.or(Some(!never.matches(value, call)));
        }
        if answer.can_satisfy == Some(false) {
            return Ok(());
        }
        let Some((seconds, is_finite)) = self.seconds(Output::WaitSeconds, reply, call)? else { return Ok(()) };
        answer.wait_seconds = ((seconds > 0.0 && is_finite) || allowed || call.is_satisfiable()).then_some(seconds);
        Ok(())
    }

    /// A frozen bucket is never full again, so nothing is read of one.
    pub fn read_reset(&self, reply: &Value, allowed: bool, call: &Call<'_>) -> Result<Option<f64>, String> {
        if call.quota.refill_rate.tokens() == 0 || !self.when.unwrap_or(When::Always).covers(allowed, call) {
            return Ok(None);
        }
        let seconds = self.seconds(Output::ResetSeconds, reply, call)?;
        Ok(seconds.map(|(seconds, _)| if self.absolute { seconds.max(0.0) } else { seconds }))
    }

    /// The nanoseconds that the caller sleeps. Nil, and a time that has passed, are none.
    pub fn read_sleep_ns(&self, reply: &Value, call: &Call<'_>) -> Result<u64, String> {
        Ok(self.seconds(Output::GrantedNs, reply, call)?.map_or(0, |(seconds, _)| (seconds * 1e9).round() as u64))
    }
}

fn optional_number(output: Output, value: Option<&Value>) -> Result<Option<f64>, String> {
    let Some(value) = value.filter(|value| **value != Value::Nil && text(value).is_none_or(|text| !text.is_empty()))
    else {
        return Ok(None);
    };
    number(value).map(Some).ok_or_else(|| not_a_number(output, value))
}
