//! `bucketproof eval`.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::PathBuf;

use anyhow::Context;
use serde_json::Value;

use crate::app::eval::answer_all;
use crate::core::Field;

#[derive(clap::Args)]
pub struct Args {
    /// JSON Lines, one object or an array; by default or with `-`, stdin
    #[arg(conflicts_with = "Flags")]
    file: Option<PathBuf>,
    #[command(flatten)]
    flags: Flags,
}

// Kept as text, so that a bad, repeated or missing value is an invalid input like any other.
#[derive(clap::Args)]
#[command(next_help_heading = "One input, in place of a file")]
struct Flags {
    /// The most tokens that the bucket holds
    #[arg(long, value_name = "TOKENS", allow_hyphen_values = true)]
    capacity: Vec<String>,
    /// Tokens a second
    #[arg(long, alias = "refill_rate", alias = "rate", value_name = "RATE", allow_hyphen_values = true)]
    refill_rate: Vec<String>,
    /// The balance before the interval
    #[arg(long, value_name = "TOKENS", allow_hyphen_values = true)]
    tokens: Vec<String>,
    /// Seconds since the last update
    #[arg(long, value_name = "SECONDS", allow_hyphen_values = true)]
    elapsed: Vec<String>,
    /// The cost of this request
    #[arg(long, alias = "request_count", alias = "cost", value_name = "TOKENS", allow_hyphen_values = true)]
    request_count: Vec<String>,
}

impl Flags {
    /// The object that they spell, if any is given.
    fn to_json(&self) -> Option<String> {
        // A shell user may well type `.5`, which is no JSON number.
        let value =
            |text: &str| text.parse().ok().and_then(serde_json::Number::from_f64).map_or(text.into(), Value::Number);
        let given = [&self.capacity, &self.refill_rate, &self.tokens, &self.elapsed, &self.request_count];
        let members: Vec<_> = (Field::ALL.into_iter().zip(given))
            .flat_map(|(field, texts)| texts.iter().map(move |text| format!("\"{field}\":{}", value(text))))
            .collect();
        (!members.is_empty()).then(|| format!("{{{}}}", members.join(",")))
    }
}

pub fn run(args: Args) -> anyhow::Result<bool> {
    let input = match args.flags.to_json() {
        Some(json) => Box::new(io::Cursor::new(json)),
        None => open(args.file)?,
    };
    Ok(answer_all(input, io::stdout())?)
}

/// The file, or stdin for `-` or none.
pub(super) fn open(file: Option<PathBuf>) -> anyhow::Result<Box<dyn Read + Send>> {
    let Some(path) = file.filter(|path| path.as_os_str() != "-") else {
        if io::stdin().is_terminal() {
            anstream::eprintln!("Reading from the terminal; --help shows other ways.");
        }
        return Ok(Box::new(io::stdin()));
    };
    anyhow::ensure!(!path.is_dir(), "{} is a folder, not a file", path.display());
    Ok(Box::new(File::open(&path).with_context(|| format!("cannot read {}", path.display()))?))
}
