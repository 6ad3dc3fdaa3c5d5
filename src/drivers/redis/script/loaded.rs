//! The user's Lua, and the program that plays traces on it.

use redis::{Cmd, Connection, RedisError, RedisResult, Value};

use crate::drivers::redis::binding::Binding;
use crate::drivers::redis::binding::embedded::Lua;
use crate::drivers::redis::clock::{Globals, Source};
use crate::drivers::redis::value::{Place, text};
use crate::text::excerpt;

const SAMPLE: &str = include_str!("../../../../examples/redis/limiter.lua");
const NO_LIBRARY: &str = "a script must start with `#!lua name=LIBRARY` to hold functions";

pub(super) struct Script {
    name: String,
    /// In its file.
    lines_before: usize,
    /// Whether it is the one that `init` writes.
    pub is_sample: bool,
    pub source: Source,
    /// The function to call, if the script is a library.
    pub function: Option<String>,
    globals: Globals,
}

impl Script {
    /// Reads the script, and has the server compile it as a client would send it.
    pub fn load(binding: &Binding, connection: &mut Connection) -> Result<Self, String> {
        let Lua { text, lines_before } = binding.read_script()?;
        let is_sample = text.split_whitespace().eq(SAMPLE.split_whitespace());
        let source = Source::new(&with_params(&text, binding)?);
        let name = excerpt(&binding.script_name());
        let mut script =
            Self { name, lines_before, is_sample, source, function: None, globals: Globals::of(connection) };
        let read_only = if script.source.is_library() {
            script.compile_library(binding.function.as_deref(), connection)?
        } else if binding.function.is_some() {
            return Err(format!("{}: {NO_LIBRARY}", script.name));
        } else {
            script.compile("SCRIPT", connection)?;
            script.source.is_read_only()
        };
        if read_only {
            return Err(format!("{} has the flag no-writes, so it cannot spend a token", script.name));
        }
        Ok(script)
    }

    fn compile(&self, command: &str, connection: &mut Connection) -> Result<(), String> {
        let refused = |error: RedisError| {
            let message = error.detail().map_or_else(|| error.to_string(), str::to_owned);
            let hint = match message.rsplit_once("near ") {
                Some((_, "'@'")) => "\nGive each @name a value under [params].",
                Some((_, "'#'")) => "\nA #!lua line must come first, with nothing before it.",
                Some((_, "'`'")) => {
                    "\nThat line has a character that Lua cannot read, such as a long dash or a curly quote."
                }
                _ => "",
            };
            format!("the server cannot load {}: {}{hint}", self.name, self.located(&message, None))
        };
        // The server would quote one byte of a character that Lua cannot read, and such a reply is no text. Comments
        // and strings may hold any, so a stand-in that Lua cannot read either tells which is out of place.
        let ascii = self.source.plain().replace(|character: char| !character.is_ascii(), "`");
        redis::cmd(command).arg("LOAD").arg(ascii).exec(connection).map_err(refused)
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

    /// Loads the program that plays traces, and gives the command that calls it, up to its arguments.
    pub fn install(&self, connection: &mut Connection) -> RedisResult<Cmd> {
        let program = self.source.program(&self.globals, include_str!("play.lua"));
        Ok(if self.function.is_some() {
            redis::cmd("FUNCTION").arg("LOAD").arg("REPLACE").arg(program).exec(connection)?;
            redis::cmd("FCALL").arg("bucketproof_play").arg(0).clone()
        } else {
            let sha: String = redis::cmd("SCRIPT").arg("LOAD").arg(program).query(connection)?;
            redis::cmd("EVALSHA").arg(sha).arg(0).clone()
        })
    }

    /// A Lua error that starts with the user's file and line, in place of the server's name for the script.
    pub fn located(&self, message: &str, line: Option<usize>) -> String {
        let place = ["user_script:", "user_function:"].iter().find_map(|chunk| {
            let (line, rest) = message.split_once(chunk)?.1.split_once(": ")?;
            Some((line.parse::<usize>().ok()?, rest))
        });
        let (named_line, message) = place.map_or((None, message), |(line, rest)| (Some(line), rest));
        let line = named_line.filter(|&line| line <= self.source.last_line() + 1).or(line);
        let message = if message.contains("field 'register_function'") { NO_LIBRARY } else { message };
        format!(
            "{}{}: {}",
            self.name,
            line.map(|line| format!(":{}", self.lines_before + line)).unwrap_or_default(),
            excerpt(message)
        )
    }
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
