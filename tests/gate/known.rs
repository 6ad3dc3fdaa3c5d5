//! An accepted failure hides no worse one.

use libtest_mimic::Trial;

use crate::project::{Project, implementation};
use crate::rules::knowing;

const CONFIG: &str = "bucketproof.toml";

pub fn trials() -> Vec<Trial> {
    crate::trials![
        errors_are_never_accepted_or_covered,
        an_accepted_wait_does_not_cover_an_admission,
        a_worse_failure_later_in_the_case_is_not_covered,
        an_entry_with_no_record_is_held_to_its_reason,
        the_baseline_holds_outputs_and_traits,
        fuzz_goes_past_known_failures_and_no_others,
    ]
}

fn accepted(habits: &str) -> Project {
    let project = Project::with_config(&implementation("go", habits));
    project.check_all("--accept").exits(0);
    project.check_all("").exits(0);
    project
}

fn add_habit(project: &Project, habit: &str) {
    project.replace(CONFIG, "\"--be-adapter\"", &format!("\"--be-adapter\",\"{habit}\""));
}

fn errors_are_never_accepted_or_covered() {
    for habit in ["error", "crash"] {
        let project = Project::with_config(&implementation("go", habit));
        let before = project.read(CONFIG);
        assert!(project.check("--accept").exits(1).stdout.contains("Nothing was accepted for go"));
        assert!(project.read(CONFIG) == before && !project.path("bucketproof.baseline.toml").exists());
        assert!(knowing(habit, &["*"]).check("").exits(1).stdout.contains("`*` does not cover this: an error"));
    }
}

fn an_accepted_wait_does_not_cover_an_admission() {
    let project = accepted("waits oversize-waits");
    add_habit(&project, "admits-oversize");
    assert!(project.check_all("").exits(1).stdout.contains("it allows too much, which was not accepted"));
}

fn a_worse_failure_later_in_the_case_is_not_covered() {
    let project = knowing("truncate", &["shop-polling"]);
    project.check("--accept").exits(0);
    project.write(
        "cases/trace.json",
        &project.read("cases/trace.json").replace(
            "\"repeat\": 8, \"every_s\": 1}",
            "\"repeat\": 8, \"every_s\": 1}, {\"at_s\": 7, \"request_count\": 1}",
        ),
    );
    add_habit(&project, "late-gift");
    let report = project.check_all("--only shop-polling/slow --format json").exits(1).json();
    let case = &report["implementations"][0]["cases"][0];
    assert!(case["not_covered"].as_str().unwrap().contains("allows too much"), "{case}");
}

fn an_entry_with_no_record_is_held_to_its_reason() {
    let fault = bucketproof::internals::faults::all().find(|fault| fault.id == "oversize-told-to-wait").unwrap();
    for reason in [fault.description, "step 1: wait_seconds is 3, and must be 0"] {
        let known = format!("known_failures.oversize-request = {reason:?}");
        let project = Project::with_config(&(implementation("go", "waits oversize-waits") + &known));
        project.check_all("--only oversize-request").exits(0);
        add_habit(&project, "admits-oversize");
        assert!(project.check_all("--only oversize-request").exits(1).stdout.contains("worse than the reason given"));
    }
}

fn the_baseline_holds_outputs_and_traits() {
    let project = accepted("waits");
    project.configure(&implementation("go", ""));
    assert!(project.check_all("").exits(1).stdout.contains("no longer gives wait_seconds when denied (trace)"));
    project.check("").exits(0);
    project.configure(&implementation("go", "waits sample"));
    assert!(project.check_all("").exits(1).stdout.contains("is the sample limiter again"));
    project.configure(&implementation("go", "coarse"));
    assert!(project.check("").exits(1).stdout.contains("new or changed: clock_resolution_ns=1000000000"));
    project.check_all("--accept").exits(0);
    project.check_all("").exits(0);
}

fn fuzz_goes_past_known_failures_and_no_others() {
    let project = accepted("truncate");
    let report = project.run("fuzz --seed 1 --cases 1000 --format json").exits(0).json();
    assert!(report["summary"]["known_failures"].as_u64() > Some(10), "{report}");
    add_habit(&project, "admits-oversize");
    assert!(project.run("fuzz --seed 1").exits(1).stdout.contains("deny       allow"));
}
