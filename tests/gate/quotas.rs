//! The user's own quotas, by flag and in the config.

use libtest_mimic::Trial;
use serde_json::Value;

use crate::project::{Project, implementation};

const ITS_QUOTA: &str = "quotas = [{ capacity = 10, rate = '2/s' }]\n";

pub fn trials() -> Vec<Trial> {
    crate::trials![
        a_limiter_with_one_quota_gets_a_verdict,
        a_quota_that_is_refused_is_no_pass,
        failures_at_a_quota_come_first_and_can_be_rerun_and_accepted,
        implementations_may_have_different_cases,
        a_design_that_departs_from_the_spec_is_said,
    ]
}

fn a_limiter_with_one_quota_gets_a_verdict() {
    let project = Project::new();
    for command in ["check", "fuzz --seed 1 --cases 3000"] {
        project.run(&format!("{command} --capacity 10 --rate 2/s -- ADAPTER one-quota")).exits(0);
        let report = project.run(&format!("{command} --capacity 10 --rate 2/s -- ADAPTER one-quota truncate")).exits(1);
        assert!(
            report.stdout.contains("(capacity 10, 2 tokens/s)") && report.stdout.contains(" --capacity 10 --rate 2/s ")
        );
        project.write("bucketproof.toml", &format!("{ITS_QUOTA}corpus = false\n{}", implementation("go", "one-quota")));
        project.run(command).exits(0);
    }
    project.replace("bucketproof.toml", ITS_QUOTA, "");
    assert!(project.run("check").exits(2).stderr.contains("needs `quotas`"));
}

fn a_quota_that_is_refused_is_no_pass() {
    let project = Project::with_config(&(implementation("go", "whole") + "quotas = [{ capacity = 2.5, rate = 1 }]"));
    assert!(project.run("check").exits(1).stdout.contains("at capacity 2.5, 1 token/s, every case was skipped"));
}

fn failures_at_a_quota_come_first_and_can_be_rerun_and_accepted() {
    let project = Project::with_config(&format!("{ITS_QUOTA}{}", implementation("go", "truncate leaky-freeze")));
    let report = project.run("check").exits(1).stdout;
    assert!(report.lines().find(|line| line.starts_with("FAIL")).unwrap().contains("@10:2"), "{report}");
    let rerun = report.lines().find_map(|line| line.strip_prefix("Rerun: bucketproof ")).unwrap();
    assert!(project.run(rerun).exits(1).stdout.contains("\n0 passed, 1 failed"));
    project.run("check --accept").exits(0);
    project.run("check").exits(0);
    project.run(rerun).exits(0);
}

fn implementations_may_have_different_cases() {
    let (fixed, coarse) = (implementation("fixed", "one-quota"), implementation("coarse", "coarse"));
    let project = Project::new();
    project.write(
        "bucketproof.toml",
        &format!("{ITS_QUOTA}{fixed}corpus = false\n{coarse}quotas = [{{ capacity = 3, rate = 1 }}]"),
    );
    let report = project.run("check --accept --format json").exits(0).json();
    let ids = |cases: &Value, key: &str| -> Vec<String> {
        cases.as_array().unwrap().iter().map(|case| case[key].as_str().unwrap().to_owned()).collect()
    };
    let [fixed, coarse] = [0, 1].map(|index| ids(&report["implementations"][index]["cases"], "id"));
    assert!(fixed.iter().all(|id| id.contains("@10:2") && coarse.contains(id)));
    assert!(coarse.iter().any(|id| id.contains("@3:1")) && coarse.iter().any(|id| !id.contains('@')));
    let disputed = ids(&report["disagreements"], "case");
    assert!(!disputed.is_empty() && disputed.iter().all(|id| fixed.contains(id)));
    assert!(!project.run("check").exits(0).stdout.contains("out of date"));
    project.run("check fixed --only zero-refill").exits(2);
    project.replace("bucketproof.toml", "quotas = [{ capacity = 3, rate = 1 }]", "corpus = false");
    let report = project.run("check").exits(1).stdout;
    assert!(report.contains("no longer checked on the corpus") && report.contains("no longer checked at capacity 3"));
}

fn a_design_that_departs_from_the_spec_is_said() {
    for format in ["text", "json", "junit", "markdown", "html"] {
        let report = Project::new().check_alone(&format!("--format {format} -- ADAPTER says-empty")).stdout;
        assert!(report.contains("A new bucket is empty"), "{report}");
    }
}
