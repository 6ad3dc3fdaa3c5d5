//! How an export treats the folder: `--check`, updates, and files that are not its own.

use std::fs;

use libtest_mimic::Trial;
use serde_json::json;

use crate::support::Ran;
use crate::{Project, trials};

pub fn all() -> Vec<Trial> {
    trials![&[] =>
        check_names_each_difference_and_export_mends_it,
        check_of_no_export_fails_and_writes_nothing,
        line_ends_and_a_new_release_are_no_difference,
        a_foreign_file_stops_the_export,
        other_files_are_left_alone,
        a_manifest_cannot_have_other_files_removed,
        an_edited_test_file_is_kept_and_is_not_stale,
        generated_cases_stay_until_told_otherwise,
        a_drifted_golden_is_not_exported,
        bad_flags_name_their_cause,
    ]
}

/// What a person sees, less what changes with the corpus or the system.
fn shown(ran: Ran) -> String {
    let line = |line: &str| line.split(" corpus ").next().unwrap().replace('\\', "/");
    ran.transcript().lines().map(line).collect::<Vec<_>>().join("\n")
}

fn step_case(expect_allowed: bool) -> serde_json::Value {
    json!({
        "id": "own/one",
        "why": "One.",
        "input": {"capacity": 1, "refill_rate": 1, "tokens": 1, "elapsed": 0, "request_count": 1},
        "expect": {"tokens_available": 1, "allowed": expect_allowed, "tokens_remaining": 0, "tokens_consumed": 1,
            "deficit": 0, "wait_seconds": 0, "can_satisfy": true},
    })
}

fn check_names_each_difference_and_export_mends_it() {
    let project = Project::new();
    project.own_goldens("step", step_case(true));
    project.export(&["--goldens", "own.json"]).exits(0);
    project.edit("step.csv", "true", "false");
    fs::remove_file(project.path("schemas/case.schema.json")).unwrap();
    let before = project.files();
    let check = shown(project.export(&["--check"]).exits(1));
    assert!(project.files() == before);
    let session = [check, shown(project.export(&[])), shown(project.export(&["--check"]))];
    insta::assert_snapshot!("check_then_export", session.join("\n\n"));
    assert!(project.files() == Project::exported(&[]).files());
}

fn check_of_no_export_fails_and_writes_nothing() {
    let project = Project::new();
    assert!(project.export(&["--check"]).exits(1).stdout.contains("out holds no export"));
    assert!(!project.path("").exists());
}

fn line_ends_and_a_new_release_are_no_difference() {
    let project = Project::exported(&[]);
    project.edit("manifest.json", env!("CARGO_PKG_VERSION"), "0.0.0");
    for (name, text) in project.files() {
        project.write(&name, &format!("\u{feff}{}", text.replace('\n', "\r\n")));
    }
    project.export(&["--check"]).exits(0);
    project.edit("manifest.json", "\"cases\": ", "\"cases\": 1");
    project.export(&["--check"]).exits(1);
}

fn a_foreign_file_stops_the_export() {
    for name in ["manifest.json", "cases.json", "schemas", "schemas/case.schema.json", "step.csv/inside"] {
        let project = Project::new();
        project.write(name, "{\"mine\": true}");
        let ran = project.export(&["--tests", "pytest"]).exits(2);
        assert!(ran.stderr.contains(name.trim_end_matches("/inside")), "{}", ran.stderr);
        assert_eq!(project.files(), [(name.to_owned(), "{\"mine\": true}".to_owned())]);
    }
}

fn other_files_are_left_alone() {
    let project = Project::new();
    let mine = ["notes.txt", "schemas/mine.json", "generated.jsonl", "sample_bucket.py"];
    mine.iter().for_each(|name| project.write(name, "mine"));
    project.export(&["--tests", "pytest"]).exits(0);
    project.export(&["--check"]).exits(0);
    project.export(&["--generate", "1"]).exits(2);
    assert_eq!(mine.map(|name| project.read(name)), ["mine"; 4]);
}

fn a_manifest_cannot_have_other_files_removed() {
    let project = Project::exported(&[]);
    project.write("../copy.csv", &project.read("step.csv"));
    project.edit("manifest.json", "\"step.csv\"", "\"../copy.csv\"");
    project.export(&[]).exits(0);
    assert!(project.path("../copy.csv").exists());
}

fn an_edited_test_file_is_kept_and_is_not_stale() {
    let project = Project::exported(&["--tests", "pytest"]);
    project.edit("test_bucketproof.py", "sample_bucket", "my_limiter");
    fs::remove_file(project.path("sample_bucket.py")).unwrap();
    let before = project.files();
    assert!(project.export(&["--tests", "pytest"]).exits(0).stdout.starts_with("kept"));
    assert!(project.files() == before);
    project.export(&["--check", "--tests", "pytest"]).exits(0);
    assert!(project.export(&["--check", "--tests", "go"]).exits(1).stdout.contains("bucketproof_test.go"));
}

fn generated_cases_stay_until_told_otherwise() {
    let project = Project::exported(&["--generate", "5", "--seed", "9"]);
    let before = project.files();
    project.export(&[]).exits(0);
    assert!(project.files() == before);
    project.export(&["--check"]).exits(0);
    project.export(&["--check", "--generate", "5", "--seed", "10"]).exits(1);
    project.export(&["--generate", "0"]).exits(0);
    assert!(project.files() == Project::exported(&[]).files());
}

fn a_drifted_golden_is_not_exported() {
    let project = Project::new();
    project.own_goldens("step", step_case(false));
    assert!(project.export(&["--goldens", "own.json"]).exits(1).stdout.contains("own/one: allowed"));
    assert!(!project.path("").exists());
}

fn bad_flags_name_their_cause() {
    let project = Project::new();
    assert!(project.export(&["--generate", "10000001"]).exits(2).stderr.contains("at most 10000000"));
    assert!(project.export(&["--seed", "1"]).exits(2).stderr.contains("--generate"));
    fs::write(project.0.path().join("out"), "a file").unwrap();
    assert!(project.export(&[]).exits(2).stderr.contains("not a folder"));
}
