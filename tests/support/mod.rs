//! What the test targets share: the binary, and the outside tools that some tests need.

#![allow(dead_code, reason = "each target uses a part")]

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use libtest_mimic::{Arguments, Trial};

/// A path from the top of the repository.
pub fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The binary, to run in `folder`.
pub fn bucketproof(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bucketproof"));
    command.current_dir(folder).env_remove("CLICOLOR_FORCE").env_remove("GITHUB_STEP_SUMMARY").stdin(Stdio::null());
    command
}

/// What a command did.
#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    /// Runs a command to its end.
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { status: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// Asserts the exit status, showing the output if it is another.
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "\n{}", self.transcript());
        self
    }

    /// Stdout as JSON.
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}\n{}", self.transcript()))
    }

    /// All that a person would see, for a snapshot.
    pub fn transcript(&self) -> String {
        format!("{}{}[exit {}]", self.stdout, self.stderr, self.status)
    }
}

/// Runs the binary in `folder`.
pub fn run(folder: &Path, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Ran {
    Ran::of(bucketproof(folder).args(args))
}

/// A program that `.ci/install` put in `.tools`, or else one on PATH.
pub fn program(name: &str) -> Option<PathBuf> {
    let installed = std::env::join_paths([repo(".tools/bin"), repo(".tools/venv/bin")]).ok();
    which::which_in(name, installed, ".").or_else(|_| which::which(name)).ok()
}

/// A trial that needs outside tools: each is a program's name, or a path (absolute, or from the top of the repository).
///
/// With one missing it is ignored and says which, or fails under `BUCKETPROOF_REQUIRE_TOOLS=1`.
pub fn trial(name: impl Into<String>, needs: &[&str], test: impl FnOnce() + Send + 'static) -> Trial {
    let present = |need: &str| if need.contains('/') { repo(need).exists() } else { program(need).is_some() };
    let missing = needs.iter().find(|need| !present(need)).map(|need| format!("needs {need}; .ci/install installs it"));
    Trial::ignorable_test(name, move || match missing {
        Some(reason) if std::env::var_os("BUCKETPROOF_REQUIRE_TOOLS").is_some() => Err(reason.into()),
        Some(reason) => Ok(libtest_mimic::Completion::ignored_with(reason)),
        None => {
            test();
            Ok(libtest_mimic::Completion::Completed)
        }
    })
}

/// The `main` of a target made of trials.
pub fn run_trials(trials: Vec<Trial>) -> ExitCode {
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
