//! Chores in this repository: `cargo xtask --help`.

mod bench;
mod dist;
mod export;
mod libraries;
mod regen;
mod site;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Fill in and rewrite the expected values in goldens/
    Regen(regen::Args),
    /// Export the working tree's goldens for other languages
    Export(export::Args),
    /// Rewrite docs/libraries.md from a run on the real libraries
    Libraries(libraries::Args),
    /// Build the page as a static site, on the core compiled to WebAssembly
    Site(site::Args),
    /// Build an archive of the binary, and a Python wheel that holds it
    Dist(dist::Args),
    /// Time each interface beside its alternative
    Bench(bench::Args),
}

/// The top of the repository.
fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a folder of the repository")
}

/// A program that `.ci/install` put in `.tools/bin`, or else one on PATH.
fn find_program(name: &str) -> Option<PathBuf> {
    which::which_in(name, Some(root().join(".tools/bin")), ".").or_else(|_| which::which(name)).ok()
}

/// Cargo, or a program that runs it, at the top of the repository.
fn build_tool(program: impl AsRef<Path>) -> Command {
    let mut command = Command::new(program.as_ref());
    command.current_dir(root());
    // `cargo run` set these for xtask. ring's build script watches them, so they would have it all compiled again.
    for (name, _) in std::env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    command
}

fn main() -> ExitCode {
    let well = match Task::parse() {
        Task::Regen(args) => regen::run(args),
        Task::Export(args) => export::run(args),
        Task::Libraries(args) => libraries::run(args),
        Task::Site(args) => site::run(args),
        Task::Dist(args) => dist::run(args),
        Task::Bench(args) => bench::run(args),
    };
    well.map(|well| ExitCode::from(u8::from(!well))).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}
