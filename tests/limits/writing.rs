//! A closed pipe, a full disk and Ctrl-C.

use std::process::{Stdio, exit};
use std::time::Duration;

use bucketproof::internals::corpus::regen::Regeneration;
use libtest_mimic::Trial;

use crate::project::{Project, assert_says, in_project, polling};
use crate::support::Ran;

const REGENERATE: &str = "--regenerate";
const CONFIG: &str = "[[implementation]]\nname = 'mine'\ncommand = 'sh adapter.sh'\n";

/// A name, a command that prints, and its verdict.
const PRINTING: [(&str, &str, i32); 9] = [
    ("list", "list", 0),
    ("show", "show zero-refill/spend-to-empty", 0),
    ("check", "check --core --only zero-refill --format json", 0),
    ("failing_check", "check --only zero-refill -- sh adapter.sh", 1),
    ("requests", "check --print-requests -- sh adapter.sh", 0),
    ("fuzz", "fuzz --seed 1 --cases 1 -- sh adapter.sh", 1),
    ("export", "export --out out", 0),
    ("init", "init python", 0),
    ("simulate", "simulate --capacity 1 --rate 1 --pattern steady", 0),
];

/// A name, a line that sets the scene, one that then writes, and the blocks that a file may take.
const WRITING: [(&str, &str, &str, u32); 9] = [
    ("report", "echo old >r.html", "bucketproof check --only zero-refill --report r.html", 1),
    ("export", "bucketproof export --out out", "bucketproof export --out out --goldens mine.json", 8),
    ("export_check", "bucketproof export --out out", "bucketproof export --out out --check", 8),
    ("init", "rm bucketproof.toml", "bucketproof init python", 1),
    ("init_config", "yes '#' | head -n 20000 >>bucketproof.toml", "bucketproof init python", 32),
    ("accept_baseline", "", "bucketproof check --accept", 1),
    (
        "accept_config",
        "yes '#' | head -n 20000 >>bucketproof.toml",
        "bucketproof check --accept --only zero-refill",
        32,
    ),
    ("fuzz_save", "", "bucketproof fuzz --seed 1 --cases 1 --save mine.json -- sh adapter.sh", 1),
    ("regen", "", "\"$1\" --regenerate", 1),
];

/// Stands in for `cargo xtask regen`, whose binary a test cannot reach.
pub fn regenerate_if_asked() {
    if std::env::args().nth(1).as_deref() == Some(REGENERATE) {
        let written = Regeneration::plan("mine.json".as_ref()).and_then(|plan| plan.write());
        exit(written.inspect_err(|error| eprintln!("{error}")).map_or(2, |()| 0));
    }
}

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![
        in_project("accept_writes_no_config_that_it_would_refuse", &[], accept_writes_no_config_that_it_would_refuse),
        in_project("ctrl_c::export", &[], |project| {
            project.run("bucketproof export --out out").exits(0);
            interrupt(project, "export --out out --generate 10000000", "out/.bucketproof*/cases.jsonl");
        }),
        in_project("ctrl_c::export_check", &[], |project| {
            interrupt(project, "export --out out --generate 10000000 --check", "tmp/.tmp*/cases.jsonl");
        }),
        in_project("ctrl_c::accept", &[], |project| {
            project.write("bucketproof.toml", &CONFIG.replace("adapter.sh", "adapter.sh \">began; sleep 600\""));
            interrupt(project, "check --accept --timeout 600 --report r.html", "began");
        }),
        in_project("ctrl_c::fuzz", &[], |project| {
            interrupt(project, "fuzz --save found --timeout 600 -- sh adapter.sh '>began; sleep 600'", "began");
        }),
    ];
    for (name, command, verdict) in PRINTING {
        trials.push(in_project(&format!("closed_pipe::{name}"), &[], move |project| {
            let (_, closed) = std::io::pipe().unwrap();
            let ran = Ran::of(project.shell(&format!("bucketproof {command}")).stdout(closed));
            assert_eq!(ran.exits(verdict).stderr, "");
        }));
        trials.push(in_project(&format!("full_stdout::{name}"), &["/dev/full"], move |project| {
            assert_says(project.run(&format!("bucketproof {command} >/dev/full")), 2, "cannot write to stdout");
        }));
    }
    trials.extend(WRITING.map(|(name, scene, line, blocks)| {
        in_project(&format!("full_disk::{name}"), &[], move |project| {
            project.write("bucketproof.toml", CONFIG);
            project.write_goldens("trace", vec![polling(2); 20]);
            project.run(scene).exits(0);
            let before = project.contents();
            let mut limited = project.shell(&format!("trap '' XFSZ; ulimit -f {blocks}; {line}"));
            assert_says(Ran::of(limited.arg(std::env::current_exe().unwrap())), 2, "File too large");
            project.assert_holds(&before);
        })
    }));
    trials
}

fn accept_writes_no_config_that_it_would_refuse(project: &Project) {
    project.write("bucketproof.toml", &format!("{CONFIG}#{}\n", "-".repeat((4 << 20) - 100)));
    let before = project.contents();
    assert_says(project.run("bucketproof check --accept --only zero-refill"), 2, "would be over the limit of 4 MiB");
    project.assert_holds(&before);
}

/// Sends SIGINT once a file matches `sign`.
fn interrupt(project: &Project, command: &str, sign: &str) {
    let before = project.contents();
    let mut run = project.shell(&format!("exec bucketproof {command}")).stderr(Stdio::null()).spawn().unwrap();
    while project.run(&format!("ls {sign}")).status != 0 {
        assert_eq!(run.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(20));
    }
    project.run(&format!("kill -INT {}; rm -f began", run.id())).exits(0);
    assert_eq!(run.wait().unwrap().code(), Some(130));
    project.assert_holds(&before);
}
