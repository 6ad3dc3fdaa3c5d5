//! No process outlives a run, however the run ends.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use libtest_mimic::Trial;
use tempfile::TempDir;

use crate::support::{Ran, bucketproof, trial};

fn eventually(what: &str, happened: impl Fn() -> bool) {
    let within_a_minute = (0..6000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        happened()
    });
    assert!(within_a_minute, "{what}");
}

fn is_running(pid: &str) -> bool {
    let state = Ran::of(Command::new("ps").args(["-o", "stat=", "-p", pid])).stdout;
    !state.trim().is_empty() && !state.trim().starts_with('Z')
}

fn check(folder: &Path, mode: &str) -> Command {
    let mut command = bucketproof(folder);
    command.args(["check", "--timeout", "600", "--"]).args(crate::command(mode)).arg("pids");
    command
}

fn assert_none_left(folder: &Path) {
    let pids = std::fs::read_to_string(folder.join("pids")).unwrap();
    eventually("the adapter and its child end", || !pids.split(' ').any(is_running));
}

pub fn trials() -> Vec<Trial> {
    let after_a_run = trial("strays::after_a_run", &["ps"], || {
        let folder = TempDir::new().unwrap();
        Ran::of(&mut check(folder.path(), "correct")).exits(0);
        assert_none_left(folder.path());
    });
    let after_a_death = trial("strays::when_it_dies_and_its_child_holds_the_pipe", &["ps"], || {
        let folder = TempDir::new().unwrap();
        crate::assert_has(&Ran::of(&mut check(folder.path(), "exits")).exits(2).stderr, &["with no hello"]);
        assert_none_left(folder.path());
    });
    let after_signal = |signal: &'static str| {
        trial(format!("strays::after_sig{signal}"), &["ps", "sh"], move || {
            let folder = TempDir::new().unwrap();
            let mut run = check(folder.path(), "never-reads").stderr(Stdio::null()).spawn().unwrap();
            eventually("the adapter starts", || folder.path().join("pids").exists());
            Ran::of(Command::new("sh").args(["-c", &format!("kill -{signal} {}", run.id())])).exits(0);
            assert_eq!(run.wait().unwrap().code(), Some(130));
            assert_none_left(folder.path());
        })
    };
    let under_nohup = trial("strays::nohup_outlasts_a_hangup", &["sh", "nohup"], || {
        let folder = TempDir::new().unwrap();
        let mut nohup = Command::new("nohup");
        nohup.args([env!("CARGO_BIN_EXE_bucketproof"), "fuzz", "--time", "2s", "--"]).args(crate::command("correct"));
        let mut run = nohup.arg("pids").current_dir(folder.path()).stdout(Stdio::null()).spawn().unwrap();
        eventually("the adapter starts", || folder.path().join("pids").exists());
        Ran::of(Command::new("sh").args(["-c", &format!("kill -HUP {}", run.id())]));
        assert_eq!(run.wait().unwrap().code(), Some(0));
    });
    vec![after_a_run, after_a_death, under_nohup, after_signal("INT"), after_signal("TERM")]
}
