//! In a real project, `init` breaks no build and hides no module, and the example in the adapter's comment plugs in the
//! project's limiter. That limiter is right until its lock is removed, or a timer is set to forget its bucket.

use std::fs;
use std::path::Path;
use std::process::Command;

use bucketproof::Suite;
use libtest_mimic::Trial;

use crate::limiters::{Edit, PROJECTS, Project};
use crate::project;
use crate::samples::{assert_passes, check, fails_every_race};
use crate::support::{Ran, run, trial};

pub fn trials() -> Vec<Trial> {
    let plug_in = |it: &'static Project| trial(format!("projects::{}", it.name), &[it.build[0]], || plugs_in(it));
    PROJECTS.iter().map(plug_in).collect()
}

fn plugs_in(it: &Project) {
    let folder = project(it.files);
    let folder = folder.path();
    let apply = |edits: &[Edit]| edits.iter().for_each(|(file, old, new)| replace(&folder.join(file), old, new));
    let build = || Ran::of(Command::new(it.build[0]).args(&it.build[1..]).current_dir(folder)).exits(0);
    run(folder, ["init", it.language.name()]).exits(0);
    build();

    let adapter = folder.join(it.language.file_to_edit());
    fs::write(&adapter, with_example(&fs::read_to_string(&adapter).unwrap(), it.end_of_sample)).unwrap();
    apply(it.imports);
    assert_passes(folder, &[Suite::Trace, Suite::Rewind, Suite::Race], false);

    apply(it.unlock);
    build();
    fails_every_race(folder);

    // Take at 0 and at 121 s from a bucket that earns one token in 1000 s.
    fs::create_dir(folder.join("cases")).unwrap();
    fs::write(folder.join("cases/sweep.json"), SWEEP).unwrap();
    let sweep = ["--goldens", "cases", "--only", "mine/sweep"];
    assert_eq!(check(folder, &sweep).json()["summary"]["passed"], 1);
    apply(it.sweep);
    let report = check(folder, &sweep).exits(1).json();
    assert!(report["summary"]["failed"] == 1 && !report.to_string().contains("reported an error"), "{report}");
}

const SWEEP: &str = r#"{"format": 1, "suite": "trace", "cases": [{"id": "mine/sweep", "why": "Why.", "capacity": 1,
    "refill_rate": "1/1000", "steps": [{"at_s": 0, "request_count": 1}, {"at_s": 121, "request_count": 1}]}]}"#;

/// The adapter, with the sample's code replaced by the indented example in the comment above it.
fn with_example(adapter: &str, end_of_sample: &str) -> String {
    let (before, comment) = adapter.split_once("PLUG IN YOUR LIMITER HERE").unwrap();
    let comment = comment.lines().skip(1).map_while(|line| {
        let line = line.trim_start();
        line.strip_prefix('#').or(line.strip_prefix("//"))
    });
    let code = comment.filter_map(|line| line.strip_prefix("     ").or(line.strip_prefix('\t')));
    let example: String = code.map(|line| format!("    {line}\n")).collect();
    format!("{before}\n{example}{}", &adapter[adapter.rfind(end_of_sample).unwrap()..])
}

pub fn replace(file: &Path, old: &str, new: &str) {
    let text = fs::read_to_string(file).unwrap();
    assert!(text.contains(old), "{} has no {old}", file.display());
    fs::write(file, text.replacen(old, new, 1)).unwrap();
}
