//! A user's Lua, and the program that runs it on the virtual clock.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use redis::Connection;

/// The commands that need no clock.
static TIMELESS: LazyLock<BTreeSet<&str>> = LazyLock::new(|| include_str!("timeless.txt").split_whitespace().collect());
/// Flags of hosted servers that do not change what a script computes. A stock server refuses them.
const VENDOR_FLAGS: [&str; 1] = ["allow-key-locking"];

/// Whether the command of this name, in capitals, does the same at any time.
pub fn is_timeless(name: &str) -> bool {
    TIMELESS.contains(name)
}

pub fn stripped_flag_note(flag: &str) -> String {
    format!(
        "The script ran only because the flag {flag} was taken out of its #!lua line. Stock Redis and Valkey refuse to \
         load it."
    )
}

/// The globals of one kind of server that lead to the real clock. One that it lacks must stay missing.
#[derive(Clone)]
pub struct Globals(Vec<&'static str>);

impl Globals {
    pub fn of(connection: &mut Connection) -> Self {
        let exists = |name: &&str| redis::cmd("EVAL").arg(format!("local _ = {name}")).arg(0).exec(connection).is_ok();
        Self(["redis", "server", "os", "_G", "loadstring", "load", "getfenv"].into_iter().filter(exists).collect())
    }
}

/// A script or a library.
pub struct Source {
    /// The `#!lua` line with its line end, or nothing.
    header: String,
    body: String,
    pub stripped_flag: Option<&'static str>,
}

impl Source {
    pub fn new(text: &str) -> Self {
        let header = text.split_inclusive('\n').next().filter(|line| line.starts_with("#!")).unwrap_or_default();
        let flags = header.split_whitespace().find_map(|word| word.strip_prefix("flags=")).unwrap_or_default();
        let stock: Vec<_> = flags.split(',').filter(|flag| !VENDOR_FLAGS.contains(flag)).collect();
        Self {
            header: header.replacen(&format!("flags={flags}"), &format!("flags={}", stock.join(",")), 1),
            body: text[header.len()..].to_owned(),
            stripped_flag: VENDOR_FLAGS.into_iter().find(|vendors| flags.split(',').any(|flag| flag == *vendors)),
        }
    }

    pub fn is_library(&self) -> bool {
        self.header.contains(" name=")
    }

    pub fn is_read_only(&self) -> bool {
        self.header.contains("no-writes")
    }

    pub fn last_line(&self) -> usize {
        self.header.lines().count() + self.body.lines().count()
    }

    /// As a stock server takes it.
    pub fn plain(&self) -> String {
        format!("{}{}", self.header, self.body)
    }

    /// The user's code as the function `script`, whose `globals` are what was last given to `provide`; then the clock;
    /// then `runner`. The user's code comes first, so that it keeps its line numbers and sees no local of ours.
    pub fn program(&self, globals: &Globals, runner: &str) -> String {
        let Self { header, body, .. } = self;
        let names = globals.0.join(", ");
        let values = globals.0.iter().map(|name| format!("given.{name}")).collect::<Vec<_>>().join(", ");
        // A function that could take `...` and does not gets a local named `arg`.
        let dots = if body.contains("...") { "..." } else { "" };
        format!(
            "{header}local script, provide = (function() local {names} return function({dots}) {body}\nend,\n\
             function(given) {names} = {values} end end)()\n\
             local LAST_LINE, IS_LIBRARY, NAMES, ROAMS = {last_line}, {is_library}, '{names}', {roams}\n\
             local TIMELESS = ' {timeless} '\n\
             local function new_clock(...)\n{clock}end\n\
             local function new_stand_ins(...)\n{stand_ins}end\n\
             local function while_loading(...)\n{loading}end\n\
             {runner}",
            last_line = self.last_line(),
            is_library = self.is_library(),
            roams = ["_G", "load", "getfenv"].iter().any(|name| body.contains(name)),
            timeless = Vec::from_iter(TIMELESS.iter().copied()).join(" "),
            clock = include_str!("clock.lua"),
            stand_ins = include_str!("stand_ins.lua"),
            loading = include_str!("loading.lua"),
        )
    }
}
