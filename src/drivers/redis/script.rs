//! The user's Lua, and the program that plays traces on it.

use redis::{Connection, RedisError, Value};

use super::binding::Binding;
use super::value::{Place, text};
use crate::text::{excerpt, read_limited, without_bom};

const MAX_BYTES: u64 = 4 << 20;
/// Stock servers refuse any other flag, such as a vendor's `allow-key-locking`.
const STOCK_FLAGS: [&str; 5] = ["no-writes", "allow-oom", "allow-stale", "no-cluster", "allow-cross-slot-keys"];

pub(super) struct Script {
    name: String,
    /// The `#!lua` line, or nothing.
    header: String,
    /// All the rest, so that its lines keep their numbers.
    body: String,
    /// The function to call, if the script is a library.
    pub function: Option<String>,
}

impl Script {
    /// Reads the script, and has the server compile it as a client would send it.
    pub fn load(binding: &Binding, connection: &mut Connection) -> Result<Self, String> {
        let path = &binding.script;
        let source =
            read_limited(path, MAX_BYTES).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        let source = without_bom(&source).replace("\r\n", "\n").replace('\r', "\n");
        if source.trim().is_empty() {
            return Err(format!("{} is empty", path.display()));
        }
        let source = with_params(&source, binding)?;
        let blank = source.len() - source.trim_start().len();
        let header = source[blank..].lines().next().filter(|line| line.starts_with("#!")).unwrap_or_default();
        let (header, body) = (with_stock_flags(header), source.replacen(header, "", 1));
        let mut script = Self { name: excerpt(&binding.script_name()), header, body, function: None };
        let read_only = if script.header.contains(" name=") {
            script.compile_library(binding.function.as_deref(), connection)?
        } else if binding.function.is_some() || script.body.contains(".register_function") {
            return Err(format!("{} must start with `#!lua name=LIBRARY` to hold functions", script.name));
        } else {
            script.compile("SCRIPT", connection)?;
            script.header.contains("no-writes")
        };
        if read_only {
            return Err(format!("{} has the flag no-writes, so it cannot spend a token", script.name));
        }
        Ok(script)
    }

    fn compile(&self, command: &str, connection: &mut Connection) -> Result<(), String> {
        let refused = |error: RedisError| {
            let message = error.detail().map_or_else(|| error.to_string(), str::to_owned);
            let hint = if message.ends_with("near '@'") { "\nGive each @name a value under [params]." } else { "" };
            format!("the server cannot load {}: {}{hint}", self.name, self.located(&message, None))
        };
        redis::cmd(command).arg("LOAD").arg(format!("{}{}", self.header, self.body)).exec(connection).map_err(refused)
    }

    /// Chooses the function, and tells whether it is barred from writing.
    fn compile_library(&mut self, wanted: Option<&str>, connection: &mut Connection) -> Result<bool, String> {
        self.compile("FUNCTION", connection)?;
        let libraries: Vec<Value> =
            redis::cmd("FUNCTION").arg("LIST").query(connection).map_err(|error| error.to_string())?;
        let items = |value, name| Place::named(name).find(value).and_then(Value::as_sequence).unwrap_or_default();
        let name_of = |function| Place::named("name").find(function).and_then(text).unwrap_or_default();
        let functions: Vec<_> = libraries.iter().flat_map(|library| items(library, "functions")).collect();
        let chosen = match (wanted, &functions[..]) {
            (None, [only]) => Some(only),
            _ => functions.iter().find(|it| wanted.is_some_and(|wanted| name_of(it).eq_ignore_ascii_case(wanted))),
        };
        let chosen = chosen.ok_or_else(|| {
            let mut names: Vec<_> = functions.iter().map(|function| name_of(function)).collect();
            names.sort();
            format!("set `function` in the binding to one that {} registers: {}", self.name, names.join(", "))
        })?;
        self.function = Some(name_of(chosen).into_owned());
        Ok(items(chosen, "flags").iter().filter_map(text).any(|flag| flag == "no-writes"))
    }

    /// The script as a function whose parameters hide the real globals. It comes first, so that it keeps its line
    /// numbers and sees no local of ours.
    pub fn program(&self) -> String {
        format!(
            "local script = function(KEYS, ARGV, redis, server, _G, os) {body}\nend\n\
             local clock = (function()\n{clock}end)()\n\
             return (function(...)\n{play}end)(script, {last_line}, {is_library}, clock)",
            body = self.body,
            clock = include_str!("clock.lua"),
            play = include_str!("play.lua"),
            last_line = self.body.lines().count(),
            is_library = self.function.is_some(),
        )
    }

    /// A Lua error that starts with the user's file and line, in place of the server's name for the script.
    pub fn located(&self, message: &str, line: Option<usize>) -> String {
        let place = ["user_script:", "user_function:"].iter().find_map(|chunk| {
            let (line, rest) = message.split_once(chunk)?.1.split_once(": ")?;
            Some((line.parse::<usize>().ok()?, rest))
        });
        let (named_line, message) = place.map_or((None, message), |(line, rest)| (Some(line), rest));
        let line = named_line.filter(|&line| line <= self.body.lines().count() + 1).or(line);
        format!("{}{}: {}", self.name, line.map(|line| format!(":{line}")).unwrap_or_default(), excerpt(message))
    }
}

fn with_stock_flags(header: &str) -> String {
    let stock = |word: &str| match word.strip_prefix("flags=") {
        Some(flags) => {
            format!("flags={}", flags.split(',').filter(|it| STOCK_FLAGS.contains(it)).collect::<Vec<_>>().join(","))
        }
        None => word.to_owned(),
    };
    header.split_whitespace().map(stock).collect::<Vec<_>>().join(" ")
}

/// Turns each `@name` that the binding gives into its place in ARGV, as StackExchange.Redis does.
fn with_params(source: &str, binding: &Binding) -> Result<String, String> {
    let names: Vec<_> = binding.params.keys().map(|name| name.trim_start_matches('@')).collect();
    let first = binding.args.len() - names.len() + 1;
    let mut pieces = source.split('@');
    let (mut rewritten, mut unused) = (pieces.next().unwrap_or_default().to_owned(), names.clone());
    for piece in pieces {
        let end = piece.find(|next: char| !next.is_ascii_alphanumeric() && next != '_').unwrap_or(piece.len());
        let (word, rest) = piece.split_at(end);
        unused.retain(|name| *name != word);
        rewritten += &match names.iter().position(|name| *name == word) {
            Some(index) => format!("ARGV[{}]{rest}", first + index),
            None => format!("@{piece}"),
        };
    }
    match unused.first() {
        Some(name) => Err(format!("[params] gives @{}, which {} does not have", excerpt(name), binding.script_name())),
        None => Ok(rewritten),
    }
}
