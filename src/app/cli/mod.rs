//! The command line: a file per command, each a thin call into the library.

mod audit;
mod cases;
mod check;
mod eval;
mod export;
mod faults;
mod fuzz;
mod init;
mod list;
mod output;
mod progress;
mod serve;
mod service;
mod setup;
mod show;
mod simulate;
mod size;
mod target;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use self::output::print;
use crate::drivers::DriverError;
use crate::text::printable;

/// The conformance kit for token bucket rate limiters
#[derive(Parser)]
#[command(name = "bucketproof", bin_name = "bucketproof", version)]
#[command(
    after_help = "Exit status: 0 all is well; 1 something does not conform, drifted or was invalid input; 2 the run could not be made."
)]
enum Command {
    /// Write a working adapter and config
    Init(init::Args),
    /// Check an adapter, a Redis script, an endpoint, a running service, or all that bucketproof.toml lists
    Check(Box<check::Args>),
    /// Look for a failure in generated cases, and shrink it
    Fuzz(fuzz::Args),
    /// List the cases
    List(list::Args),
    /// Show a case, with its working and the faults that it catches
    Show(show::Args),
    /// List the faults that a failure can be traced to
    Faults(faults::Args),
    /// Write the corpus for use without this tool
    Export(export::Args),
    /// Give the exact decision for each input
    Eval(eval::Args),
    /// Check the decisions in a log against a quota
    Audit(audit::Args),
    /// Try a quota on traffic
    Simulate(simulate::Args),
    /// Find the capacity that traffic needs
    Size(size::Args),
    /// Serve the calculator page and POST /v1/token-bucket
    Serve(serve::Args),
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Runs the command line. Each command gives `Ok(true)` for exit status 0, `Ok(false)` for 1, and an error for 2.
pub fn main() -> ExitCode {
    let passed = match Command::parse() {
        Command::Init(args) => init::run(args),
        Command::Check(args) => check::run(*args),
        Command::Fuzz(args) => fuzz::run(args),
        Command::List(args) => list::run(args),
        Command::Show(args) => show::run(args),
        Command::Faults(args) => faults::run(args),
        Command::Export(args) => export::run(args),
        Command::Eval(args) => eval::run(args),
        Command::Audit(args) => audit::run(args),
        Command::Simulate(args) => simulate::run(args),
        Command::Size(args) => size::run(args),
        Command::Serve(args) => serve::run(args),
        Command::Completions { shell } => completions(shell),
    };
    match passed {
        Ok(passed) => ExitCode::from(u8::from(!passed)),
        Err(error) => {
            let _ = writeln!(io::stderr(), "error: {}", printable(&format!("{error:#}")));
            ExitCode::from(if matches!(error.downcast_ref(), Some(DriverError::Interrupted)) { 130 } else { 2 })
        }
    }
}

fn completions(shell: clap_complete::Shell) -> anyhow::Result<bool> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "bucketproof", &mut script);
    print(&String::from_utf8(script)?)?;
    Ok(true)
}
