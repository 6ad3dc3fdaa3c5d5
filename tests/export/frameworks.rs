//! Each ready test file, in its own framework, against a right bucket and wrong ones.

use std::process::Command;

use libtest_mimic::Trial;

use crate::support::{Ran, program, trial};
use crate::{Project, trials};

const JUNIT: &str = "/usr/share/java/junit-platform-console-standalone.jar";

#[derive(Clone, Copy)]
struct Framework {
    name: &'static str,
    needs: &'static [&'static str],
    run: fn(&Project) -> Ran,
    sample: &'static str,
    /// The refill in the sample, and the same cut to whole tokens.
    refill: [&'static str; 2],
    /// The wait in the sample.
    wait: &'static str,
}

const FRAMEWORKS: [Framework; 4] = [
    Framework {
        name: "pytest",
        needs: &["pytest"],
        run: pytest,
        sample: "sample_bucket.py",
        refill: ["elapsed * self._refill_rate", "elapsed * self._refill_rate // 1"],
        wait: "tokens / self._refill_rate",
    },
    Framework {
        name: "node",
        needs: &["node"],
        run: |project| Ran::of(tool(project, "node").args(["--test", "bucketproof.test.mjs"])),
        sample: "sample-bucket.mjs",
        refill: ["elapsed * this.#quota.refillRate", "Math.floor(elapsed * this.#quota.refillRate)"],
        wait: "tokens / this.#quota.refillRate",
    },
    Framework {
        name: "go",
        needs: &["go"],
        run: |project| Ran::of(tool(project, "go").args(["test", "bucketproof_test.go", "sample_bucket_test.go"])),
        sample: "sample_bucket_test.go",
        refill: ["elapsed*l.refillRate", "math.Floor(elapsed*l.refillRate)"],
        wait: "tokens/l.refillRate",
    },
    Framework {
        name: "junit",
        needs: &["javac", JUNIT],
        run: junit,
        sample: "RateLimiter.java",
        refill: ["elapsed * refillRate", "Math.floor(elapsed * refillRate)"],
        wait: "tokens / refillRate",
    },
];

pub fn all() -> Vec<Trial> {
    let mut all = trials![&["pytest"] => the_scenarios_at_a_quota_are_exported, a_coarse_limiter_passes_the_cases_tagged_for_it, skipping_everything_fails];
    for framework in FRAMEWORKS {
        let tests = [
            ("passes_the_sample", passes_the_sample as fn(Framework)),
            ("fails_dropped_part_tokens", fails_dropped_part_tokens),
            ("fails_a_short_wait", fails_a_short_wait),
        ];
        all.extend(tests.map(|(name, test)| {
            trial(format!("frameworks::{}::{name}", framework.name), framework.needs, move || test(framework))
        }));
    }
    all
}

fn tool(project: &Project, name: &str) -> Command {
    let mut command = Command::new(program(name).unwrap());
    command.current_dir(project.path(""));
    command
}

fn pytest(project: &Project) -> Ran {
    Ran::of(tool(project, "pytest").arg("-q"))
}

fn junit(project: &Project) -> Ran {
    let classpath = format!("{JUNIT}:.");
    Ran::of(tool(project, "javac").args(["-cp", &classpath, "BucketproofTest.java"])).exits(0);
    let launch = ["org.junit.platform.console.ConsoleLauncher", "--fail-if-no-tests", "--select-class=BucketproofTest"];
    Ran::of(tool(project, "java").args(["-cp", &classpath]).args(launch))
}

fn passes_the_sample(framework: Framework) {
    (framework.run)(&Project::exported(&["--tests", framework.name, "--generate", "200"])).exits(0);
}

fn fails_dropped_part_tokens(framework: Framework) {
    let project = Project::exported(&["--tests", framework.name]);
    project.edit(framework.sample, framework.refill[0], framework.refill[1]);
    let output = (framework.run)(&project).exits(1).stdout;
    for shown in ["partial-refill/fast-polling", "step 2, taking 1", "allowed is", "Part-tokens earned between calls"] {
        assert!(output.contains(shown), "no `{shown}` in\n{output}");
    }
}

fn fails_a_short_wait(framework: Framework) {
    let project = Project::exported(&["--tests", framework.name]);
    project.edit(framework.sample, framework.wait, &format!("0.999 * {}", framework.wait));
    let output = (framework.run)(&project).exits(1).stdout;
    assert!(output.contains("wait_seconds is 0.4995, and must be 0.5") && !output.contains("allowed is"), "{output}");
    assert!(output.contains("served at 1.4985") && output.contains("s, not 1.5 s"), "{output}");
}

/// As `docs/export.md` advises for a limiter on a one-second clock.
fn a_coarse_limiter_passes_the_cases_tagged_for_it() {
    let project = Project::exported(&["--tests", "pytest"]);
    project.edit("sample_bucket.py", "self._now_ns())", "self._now_ns() // 10**9 * 10**9)");
    pytest(&project).exits(1);
    project.edit("test_bucketproof.py", "\"body\" not in case", "\"whole-seconds\" in case[\"tags\"]");
    pytest(&project).exits(0);
}

fn skipping_everything_fails() {
    let project = Project::exported(&["--tests", "pytest"]);
    project.edit("test_bucketproof.py", "case[\"suite\"] in SUITES", "False");
    assert!(pytest(&project).exits(1).stdout.contains("proves nothing"));
}

fn the_scenarios_at_a_quota_are_exported() {
    let project =
        Project::exported(&["--tests", "pytest", "--capacity", "20", "--rate", "100/min", "--generate", "20"]);
    for case in [project.lines("cases.jsonl"), project.lines("generated.jsonl")].concat() {
        let quota = if case["input"].is_object() { &case["input"] } else { &case };
        assert_eq!((quota["capacity"].as_f64(), quota["refill_rate"].as_f64()), (Some(20.0), Some(100.0 / 60.0)));
    }
    pytest(&project).exits(0);
    project.edit("sample_bucket.py", FRAMEWORKS[0].refill[0], FRAMEWORKS[0].refill[1]);
    assert!(pytest(&project).exits(1).stdout.contains("refill/part-token-survives@20:100/60"));
}
