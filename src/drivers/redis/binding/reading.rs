//! The `[reply]` table: what a raw reply says.

use std::borrow::Cow;

use redis::Value;
use serde::Deserialize;

use super::amount::{Time, Tokens};
use super::call::{Call, Purpose};
use super::comparison::Comparison;
use crate::core::{Answer, Output};
use crate::drivers::redis::value::{self, Place, show, text};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reading {
    #[serde(default)]
    json: bool,
    split: Option<String>,
    pub denial_error: Option<String>,
    allowed: Option<Comparison>,
    can_satisfy: Option<Comparison>,
    tokens_available: Option<Tokens>,
    tokens_remaining: Option<Tokens>,
    tokens_consumed: Option<Tokens>,
    deficit: Option<Tokens>,
    wait_seconds: Option<Time>,
    reset_seconds: Option<Time>,
    /// When a caller that sleeps may go on.
    granted: Option<Time>,
}

impl Reading {
    pub fn validate(&self) -> Result<(), String> {
        if !(self.gives_verdicts() || (self.gives_slots() && self.places().count() == 1)) {
            return Err(
                "[reply] needs `allowed`; a script that only hands out a time to go on has `granted` alone".to_owned()
            );
        }
        if [&self.reset_seconds, &self.granted].into_iter().flatten().any(|time| time.never.is_some()) {
            return Err("`never` is only for `wait_seconds`".to_owned());
        }
        if self.json && self.split.is_some() {
            return Err("a reply is read by `json` or by `split`, not both".to_owned());
        }
        let texts = [("split", &self.split), ("denial_error", &self.denial_error)];
        let empty = texts.into_iter().find(|(_, text)| text.as_deref() == Some(""));
        empty.map_or(Ok(()), |(name, _)| Err(format!("`{name}` cannot be empty")))
    }

    /// The reply, with the text that packs several values taken apart.
    pub fn unpack<'a>(&self, reply: &'a Value) -> Result<Cow<'a, Value>, String> {
        Ok(match (text(reply), &self.split) {
            (Some(text), _) if self.json => Cow::Owned(value::from_json(
                serde_json::from_str(&text).map_err(|error| format!("the reply is not JSON ({error})"))?,
            )),
            (Some(text), Some(separator)) => {
                Cow::Owned(Value::Array(text.split(separator).map(|part| Value::BulkString(part.into())).collect()))
            }
            _ => Cow::Borrowed(reply),
        })
    }

    pub fn read(&self, reply: &Value, call: &Call<'_>) -> Result<Answer, String> {
        if let Some(error) = value::error(reply) {
            let is_denial = call.purpose != Purpose::Acquire
                && self.denial_error.as_ref().is_some_and(|denial| error.contains(denial));
            return if is_denial { Ok(false.into()) } else { Err(format!("the script returned {}", show(reply))) };
        }
        let reply = &*self.unpack(reply)?;
        let (Some(allowed), false) = (&self.allowed, call.purpose == Purpose::Acquire) else {
            let sleep_ns = self.granted.as_ref().map_or(Ok(0), |granted| granted.read_sleep_ns(reply, call))?;
            return Ok(Answer { granted_ns: Some(call.at_ns.saturating_add(sleep_ns) as f64), ..Answer::default() });
        };
        let allowed = allowed.read(Output::Allowed, reply, call)?;
        let [tokens_available, tokens_remaining, tokens_consumed, deficit] = self
            .amounts()
            .map(|(output, tokens)| tokens.map_or(Ok(None), |tokens| tokens.read(output, reply, allowed, call)));
        let can_satisfy = self.can_satisfy.as_ref().filter(|_| !allowed);
        let mut answer = Answer {
            tokens_available: tokens_available?,
            tokens_remaining: tokens_remaining?,
            tokens_consumed: tokens_consumed?,
            deficit: deficit?,
            can_satisfy: can_satisfy.map(|test| test.read(Output::CanSatisfy, reply, call)).transpose()?,
            reset_seconds: self
                .reset_seconds
                .as_ref()
                .map_or(Ok(None), |reset| reset.read_reset(reply, allowed, call))?,
            ..allowed.into()
        };
        if let Some(wait) = &self.wait_seconds {
            wait.read_wait(reply, allowed, call, &mut answer)?;
        }
        Ok(answer)
    }

    pub fn gives_verdicts(&self) -> bool {
        self.allowed.is_some()
    }

    pub fn gives_slots(&self) -> bool {
        self.granted.is_some()
    }

    fn amounts(&self) -> [(Output, Option<&Tokens>); 4] {
        [
            (Output::TokensAvailable, self.tokens_available.as_ref()),
            (Output::TokensRemaining, self.tokens_remaining.as_ref()),
            (Output::TokensConsumed, self.tokens_consumed.as_ref()),
            (Output::Deficit, self.deficit.as_ref()),
        ]
    }

    /// Where each number that it reads is, and for a time the nanoseconds in its unit.
    pub fn places(&self) -> impl Iterator<Item = (Output, &Place, Option<u64>)> {
        let times = [
            (Output::WaitSeconds, &self.wait_seconds),
            (Output::ResetSeconds, &self.reset_seconds),
            (Output::GrantedNs, &self.granted),
        ];
        let times =
            times.into_iter().filter_map(|(output, time)| time.as_ref().map(|it| (output, &it.at, Some(it.unit_ns()))));
        self.amounts().into_iter().filter_map(|(output, tokens)| Some((output, &tokens?.at, None))).chain(times)
    }
}
