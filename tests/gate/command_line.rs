//! One implementation, named by flags.

use std::process::Command;

use libtest_mimic::Trial;

use crate::project::{Project, implementation, snapshot};
use crate::support::{Ran, bucketproof, run, trial};

pub fn trials() -> Vec<Trial> {
    let mut trials = crate::trials![
        the_core_passes_every_case,
        the_config_is_found_from_a_subfolder,
        a_slow_adapter_is_not_a_hung_one,
        adapters_get_a_zone_with_summer_time,
        a_pass_is_short_and_hides_stderr,
        stderr_comes_with_a_failure,
        failures_are_grouped,
        a_flag_shows_every_failure,
        a_crash_keeps_the_other_results,
        skipping_everything_is_no_pass,
        a_drifted_golden_fails_whatever_is_checked,
        mistakes_exit_2_and_name_their_cause,
        the_timeout_flag_wins_over_the_config,
        printed_requests_are_those_that_are_sent,
        colour_is_only_for_those_who_want_it,
    ];
    trials.push(trial("gate::command_line::a_rerun_works_when_pasted", &["sh"], a_rerun_works_when_pasted));
    trials
}

fn the_core_passes_every_case() {
    let project = Project::new();
    let summary = &project.check_all("--core --format json").exits(0).json()["summary"];
    assert_eq!(summary["passed"], bucketproof::internals::corpus::Corpus::embedded().cases().len());
    snapshot("core", &project.check_alone("--core").transcript());
}

fn the_config_is_found_from_a_subfolder() {
    let project = Project::with_config(&implementation("go", "truncate record"));
    project.write("api/inner/.keep", "");
    let below = |line: &str| run(&project.path("api/inner"), line.split(' '));
    let report = below("check --only shop-polling").exits(1).stdout;
    assert!(
        report.contains("The config is ../../bucketproof.toml.") && project.path("requests.log").exists(),
        "{report}"
    );
    below(report.lines().find_map(|line| line.strip_prefix("Rerun: bucketproof ")).unwrap()).exits(1);
    below("fuzz --seed 1").exits(1);
    below("check --only shop-polling --accept").exits(0);
    assert!(project.read("bucketproof.baseline.toml").contains("shop-polling/slow"));
}

fn a_slow_adapter_is_not_a_hung_one() {
    let project = Project::new();
    project.write(
        "cases/long.json",
        &project.read("cases/trace.json").replace("shop-", "long-").replace("\"repeat\": 8", "\"repeat\": 5000"),
    );
    project.check_all("--goldens cases --only long-polling/slow --timeout 4 -- ADAPTER slow").exits(0);
}

fn adapters_get_a_zone_with_summer_time() {
    let project = Project::new();
    for (own, setting, zone) in [
        ("", "", "America/New_York"),
        ("Etc/UTC", "", "America/New_York"),
        ("Europe/Oslo", "", "Europe/Oslo"),
        ("", "env.TZ = 'UTC'", "UTC"),
    ] {
        project.configure(&(implementation("go", "zone") + setting));
        let told = Ran::of(bucketproof(project.root()).arg("check").env("TZ", own)).exits(2).stderr;
        assert!(told.contains(&format!("[{zone}]")), "{told}");
    }
}

fn a_pass_is_short_and_hides_stderr() {
    snapshot("pass", &Project::new().check_alone("-- ADAPTER whole no-zero-rate noisy").exits(0).transcript());
}

fn stderr_comes_with_a_failure() {
    let report = Project::new().check_alone("-- ADAPTER truncate noisy").exits(1).stdout;
    assert!(report.contains("Its stderr:\n") && report.contains("  still here\n") && report.len() < 8000, "{report}");
}

fn failures_are_grouped() {
    snapshot("failures", &Project::new().check_alone("-- ADAPTER truncate leaky-freeze").exits(1).transcript());
}

fn a_flag_shows_every_failure() {
    let project = Project::new();
    let shown = |line| project.check_all(line).exits(1).stdout.lines().filter(|line| line.starts_with("FAIL ")).count();
    let failed = project.check_all("--format json -- ADAPTER generous").json()["summary"]["failed"].as_u64().unwrap();
    assert!(failed > 50 && shown("-- ADAPTER generous") <= 5);
    assert_eq!(shown("--all-failures -- ADAPTER generous") as u64, failed);
}

fn a_crash_keeps_the_other_results() {
    snapshot("crash", &Project::new().check_alone("-- ADAPTER crash").exits(1).transcript());
}

fn skipping_everything_is_no_pass() {
    snapshot("gap", &Project::new().check_alone("-- ADAPTER refuse").exits(1).transcript());
}

fn a_drifted_golden_fails_whatever_is_checked() {
    let project = Project::new();
    project.replace("cases/step.json", r#""deficit": 7"#, r#""deficit": 6"#);
    snapshot("drift", &project.check_alone("-- ADAPTER").exits(1).transcript());
    for line in ["--core", "--core --only full-bucket", "--only shop-burst/too-much -- ADAPTER step"] {
        let report = project.check_all(&format!("--goldens cases --format json {line}")).exits(1).json();
        assert_eq!(report["summary"]["failed"], 1);
        assert_eq!(report["problems"][0]["cases"][0], "shop-burst/too-much");
    }
}

fn mistakes_exit_2_and_name_their_cause() {
    let project = Project::new();
    let lines = [
        "",
        "--core --only nothing",
        "--core --goldens nowhere",
        "--config nowhere.toml",
        "python3 adapter.py",
        "--accept",
        "--accept -- ADAPTER",
        "--redis binding.toml -- ADAPTER",
        "--timeout 0 -- ADAPTER",
        "--report report.pdf",
        "--report markdown=",
        "--core --print-requests",
        "--print-requests --only invalid-capacity -- ADAPTER",
        "-- no-such-program",
        "-- ADAPTER mute",
    ];
    let told = lines.map(|line| format!("$ check {line}\n{}", project.check_all(line).exits(2).stderr));
    snapshot("mistakes", &told.join("\n"));
}

fn the_timeout_flag_wins_over_the_config() {
    let project = Project::with_config(&(implementation("stuck", "hang") + "timeout = 3600"));
    let ran = project.check_all("--only shop-burst/half-token --timeout 1.5").exits(1);
    assert!(ran.stdout.contains("no reply in 1.5s") && ran.stdout.contains("half-token --timeout 1.5\n"), "{ran:?}");
}

fn printed_requests_are_those_that_are_sent() {
    let project = Project::with_config(&(implementation("a", "") + &implementation("b", "record whole step")));
    let printed = project.check_all("b --print-requests").exits(0).stdout;
    project.check_all("b");
    assert!(printed.starts_with(r#"{"id":1,"#) && printed.lines().count() > 100);
    assert_eq!(printed, project.read("requests.log"));
    assert!(project.check("--print-requests").exits(2).stderr.contains("takes one implementation"));
}

fn colour_is_only_for_those_who_want_it() {
    let project = Project::new();
    let coloured = |variables: &[&str]| {
        let mut command = bucketproof(project.root());
        command.env_remove("NO_COLOR").envs(variables.iter().map(|name| (name, "1")));
        Ran::of(command.args(["check", "--core", "--report", "report.txt"])).stdout.contains('\u{1b}')
    };
    assert!(!coloured(&[]) && !coloured(&["NO_COLOR", "CLICOLOR_FORCE"]) && coloured(&["CLICOLOR_FORCE"]));
    assert!(!project.read("report.txt").contains('\u{1b}'));
}

fn a_rerun_works_when_pasted() {
    let project = Project::new();
    std::fs::rename(project.path("cases"), project.path("Bo's $cases")).unwrap();
    project.write("ci/my gate.toml", &(implementation("right", "") + &implementation("it's; wrong", "truncate")));
    for target in ["--config 'ci/my gate.toml'", "--timeout 20 -- ADAPTER truncate '' 'a b' '$(x)'"] {
        let ran = project.check(&format!(r#"--exact --goldens "Bo's \$cases" {target}"#)).exits(1);
        let rerun = ran.stdout.lines().find_map(|line| line.strip_prefix("Rerun: ")).unwrap();
        assert!(rerun.contains("--exact"));
        let folder = std::path::Path::new(env!("CARGO_BIN_EXE_bucketproof")).parent().unwrap();
        let mut shell = Command::new(crate::support::program("sh").unwrap());
        let pasted = Ran::of(shell.args(["-c", rerun]).env("PATH", folder).current_dir(project.root())).exits(1);
        assert!(pasted.stdout.ends_with("\n0 passed, 1 failed, 0 skipped\n") && pasted.stdout.contains(rerun));
    }
}
