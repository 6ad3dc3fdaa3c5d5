//! What the clock tells of a run.

use redis::Value;

use crate::drivers::redis::value::{number, show, text};
use crate::text::excerpt;

/// Times are in ms since 1970.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// A script ran this command. One that raised an error has no reply.
    Command {
        words: Vec<Value>,
        reply: Option<Value>,
    },
    Deadline {
        key: Value,
        ms: u64,
        set_at_ms: u64,
    },
    /// `at_once` is for a deadline that had passed when it was set.
    Expiry {
        key: Value,
        ms: u64,
        at_once: bool,
    },
    /// The name of a command that needs the real clock.
    Refusal(String),
    /// A key that was there when its case ended.
    Leftover {
        key: Value,
        expires: bool,
    },
}

impl Event {
    /// Reads entries that each hold the arguments of one `tell`.
    pub fn read_all(entries: &[Value]) -> Vec<Self> {
        let mut events = Vec::new();
        let ms = |value| number(value).unwrap_or_default() as u64;
        for (kind, details) in entries.iter().filter_map(|entry| entry.as_sequence()?.split_first()) {
            let is_set = |index| details.get(index).is_some_and(|flag| *flag != Value::Nil);
            match (&*text(kind).unwrap_or_default(), details) {
                ("command", [Value::Array(words)]) => events.push(Self::Command { words: words.clone(), reply: None }),
                ("reply", [given]) => {
                    if let Some(Self::Command { reply, .. }) = events.iter_mut().rfind(|event| event.is_command()) {
                        *reply = Some(given.clone());
                    }
                }
                ("deadline", [key, deadline, now]) => {
                    events.push(Self::Deadline { key: key.clone(), ms: ms(deadline), set_at_ms: ms(now) });
                }
                ("expiry", [key, deadline, ..]) => {
                    events.push(Self::Expiry { key: key.clone(), ms: ms(deadline), at_once: is_set(2) });
                }
                ("refusal", [name]) => events.push(Self::Refusal(excerpt(&text(name).unwrap_or_default()))),
                ("leftover", [key, ..]) => events.push(Self::Leftover { key: key.clone(), expires: is_set(1) }),
                _ => {}
            }
        }
        events
    }

    fn is_command(&self) -> bool {
        matches!(self, Self::Command { .. })
    }

    /// The words of a command; none for another event.
    pub fn words(&self) -> &[Value] {
        if let Self::Command { words, .. } = self { words } else { &[] }
    }

    /// A command and its reply, on one line.
    pub fn shown(&self) -> Option<String> {
        let Self::Command { words, reply } = self else { return None };
        Some(show_command(words, reply.as_ref()))
    }
}

pub fn show_command(words: &[Value], reply: Option<&Value>) -> String {
    let word = |word| match text(word) {
        Some(plain) if !plain.is_empty() && !plain.contains([' ', '"']) => plain.into_owned(),
        _ => show(word),
    };
    let words = excerpt(&words.iter().map(word).collect::<Vec<_>>().join(" "));
    format!("{words}{}", reply.map(|reply| format!("  -> {}", show(reply))).unwrap_or_default())
}

pub fn refusal(name: &str) -> String {
    format!("{name} cannot be put on the virtual clock, so the limiter cannot be checked")
}

pub fn lasting_key_note(key: &Value) -> String {
    format!(
        "The key {} never expires, so Redis keeps one for every caller that it has ever seen. Give it a TTL that lasts \
         until the bucket is full.",
        show(key)
    )
}
