//! A script that sits in a string, in a source file of another language.

use std::path::Path;

use super::literals::{HostLanguage, Literal, literals};
use crate::text::excerpt;

const SIGNS_OF_LUA: [&str; 4] = ["redis.call", "redis.pcall", "server.call", "server.pcall"];

pub struct Lua {
    pub text: String,
    /// How many lines of its file come before it.
    pub lines_before: usize,
}

impl Lua {
    /// The script in the `text` of a file. An error is what follows the file's name in a message.
    pub fn from_file(path: &Path, text: String, variable: Option<&str>) -> Result<Self, String> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        match (HostLanguage::of(&extension), variable) {
            (Some(language), _) => Self::from_source(&text, language, variable),
            (None, None) => Ok(Self { text, lines_before: 0 }),
            (None, Some(_)) => Err(": `variable` is for a .go, .cs, .py, .java, .js or .ts file".to_owned()),
        }
    }

    fn from_source(source: &str, language: HostLanguage, variable: Option<&str>) -> Result<Self, String> {
        let is_lua = |literal: &Literal| SIGNS_OF_LUA.iter().any(|sign| literal.text.contains(sign));
        let scripts: Vec<_> = joined(source, language).into_iter().filter(is_lua).collect();
        let line = |offset: usize| source[..offset].matches('\n').count() + 1;
        let is_named = |script: &&Literal| {
            let mut words = lead_in(source, script).split(|it: char| !it.is_alphanumeric() && it != '_' && it != '$');
            variable.is_none_or(|variable| words.any(|word| word == variable))
        };
        let script = match scripts.iter().filter(is_named).take(2).collect::<Vec<_>>()[..] {
            [only] => only,
            _ if scripts.is_empty() => return Err(" has no string that holds redis.call".to_owned()),
            _ => {
                let place =
                    |it: &Literal| format!("\n  line {}: {}", line(it.span.start), excerpt(lead_in(source, it).trim()));
                let places: String = scripts.iter().take(20).map(place).collect();
                return Err(format!(
                    ": set `variable` in the binding to a name that only one of its scripts has:{places}"
                ));
            }
        };
        let (before, after) = (source[..script.span.start].trim_end(), source[script.span.end..].trim_start());
        let is_joined = before.ends_with('+') || before.ends_with("+=") || after.starts_with(['+', '%']);
        if script.is_interpolated
            || is_joined
            || [".format", ".replace", ".Replace"].iter().any(|it| after.starts_with(it))
        {
            return Err(format!(
                ":{}: this script is put together when the program runs, so the file does not hold its text. Pass the \
                 values as arguments, or check the whole client with --with-redis",
                line(script.span.start)
            ));
        }
        let is_trimmed = [".trim", ".Trim", ".strip", ".lstrip"].iter().any(|call| after.starts_with(call));
        let text = if is_trimmed { script.text.trim_start() } else { &script.text };
        let dropped = script.dropped_lines + script.text[..script.text.len() - text.len()].matches('\n').count();
        Ok(Self { text: text.to_owned(), lines_before: line(script.span.start) - 1 + dropped })
    }
}

/// The strings, with those that `+` joins as one. Python needs no `+`.
fn joined(source: &str, language: HostLanguage) -> Vec<Literal> {
    let mut all: Vec<Literal> = Vec::new();
    for literal in literals(source, language) {
        match all.last_mut() {
            Some(last)
                if literal.code_before == "+"
                    || (literal.code_before.is_empty() && language == HostLanguage::Python) =>
            {
                last.text += &literal.text;
                last.span.end = literal.span.end;
                last.is_interpolated |= literal.is_interpolated;
            }
            _ => all.push(literal),
        }
    }
    all
}

/// The code that leads up to a string on its line, or on the line before if it starts its own.
fn lead_in<'a>(source: &'a str, literal: &Literal) -> &'a str {
    source[..literal.span.start].trim_end().rsplit('\n').next().unwrap_or_default()
}
