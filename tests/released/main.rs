//! Files that a user stored with release 0.1.0 still work. `project` holds them as that release wrote them.

#[path = "../support/mod.rs"]
mod support;

use std::process::{Command, ExitCode};

use serde_json::json;
use support::{Ran, program, repo, run, run_trials, trial};
use tempfile::TempDir;

fn main() -> ExitCode {
    run_trials(vec![
        trial("the_config_baseline_goldens_binding_and_adapter", &["cp", "python3", "redis-server"], the_gate_passes),
        trial("the_export_is_updated_and_its_test_file_passes", &["cp", "pytest"], the_export_is_updated),
    ])
}

fn project() -> TempDir {
    let folder = TempDir::new().unwrap();
    Ran::of(Command::new("cp").arg("-R").arg(repo("tests/released/project/.")).arg(folder.path())).exits(0);
    folder
}

fn the_gate_passes() {
    let project = project();
    let report = run(project.path(), ["check", "--format", "json"]).exits(0).json();
    let status_of_own_case = |implementation: &serde_json::Value| {
        let cases = implementation["cases"].as_array().unwrap();
        let own = cases.iter().find(|case| case["id"] == "shop/burst-then-poll").unwrap();
        json!([implementation["name"], own["status"]])
    };
    let statuses: Vec<_> = report["implementations"].as_array().unwrap().iter().map(status_of_own_case).collect();
    assert_eq!(json!(statuses), json!([["python", "passed"], ["redis", "passed"], ["shop", "known_failure"]]));

    let adapter = project.path().join("bucketproof-python/shop.py");
    let narrowed = std::fs::read_to_string(&adapter).unwrap().replace("\"unit_cost\": False", "\"zero_rate\": False");
    std::fs::write(adapter, narrowed).unwrap();
    let report = run(project.path(), ["check", "shop", "--format", "json"]).exits(1).json();
    assert_eq!(report["problems"][0]["kind"], "newly_skipped");
}

fn the_export_is_updated() {
    let project = project();
    run(project.path(), ["export", "--out", "export"]).exits(0);
    run(project.path(), ["export", "--out", "export", "--check"]).exits(0);
    let tests = Ran::of(Command::new(program("pytest").unwrap()).current_dir(project.path().join("export"))).exits(0);
    assert!(tests.stdout.contains(" passed"), "{}", tests.stdout);
}
