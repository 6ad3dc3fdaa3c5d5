//! Known failures, the baseline and disagreements.

use libtest_mimic::Trial;

use crate::project::{Project, implementation, snapshot};

const CONFIG: &str = "bucketproof.toml";
const BASELINE: &str = "bucketproof.baseline.toml";

pub fn trials() -> Vec<Trial> {
    crate::trials![
        known_failures_pass_and_hide_no_other,
        an_entry_is_stale_when_nothing_that_it_matches_fails,
        a_partial_run_judges_only_what_it_saw,
        an_id_covers_its_trace_form_while_it_does_not_pass_itself,
        accept_keeps_comments_and_reasons,
        accept_edits_inline_tables,
        accept_leaves_alone_what_did_not_run,
        accept_does_not_excuse_a_gap,
        a_case_that_stops_running_fails_the_run,
        new_cases_do_not_fail_the_baseline,
        a_new_name_does_not_shed_the_baseline,
        a_damaged_baseline_stops_the_run,
        a_disagreement_is_shown_and_may_fail,
    ]
}

pub fn knowing(habits: &str, patterns: &[&str]) -> Project {
    let entries: String = patterns.iter().map(|pattern| format!("\"{pattern}\" = \"ticket 12\"\n")).collect();
    Project::with_config(&format!("{}[implementation.known_failures]\n{entries}", implementation("go", habits)))
}

fn known_failures_pass_and_hide_no_other() {
    snapshot("known", &knowing("truncate", &["shop-polling"]).check("").exits(0).transcript());
    knowing("truncate", &["shop-*/s*"]).check("").exits(0);
    let report = knowing("truncate", &["shop-polling/slow"]).check("--format json").exits(1).json();
    assert_eq!((&report["summary"]["failed"], &report["summary"]["known_failures"]), (&1.into(), &1.into()));
}

fn an_entry_is_stale_when_nothing_that_it_matches_fails() {
    let entries = ["shop-polling/slow", "shop-burst/*", "shop-frozen/stays-empty", "shop-typo"];
    snapshot("stale", &knowing("no-zero-rate", &entries).check("").exits(1).transcript());
}

fn a_partial_run_judges_only_what_it_saw() {
    let project = knowing("truncate", &["shop-*", "shop-polling/slow"]);
    project.check_all("--only shop-burst").exits(0);
    knowing("", &["shop-polling/slow"]).check_all("--only shop-polling/slow").exits(1);
    knowing("", &["shop-typo"]).check_all("--only shop-burst").exits(1);
}

fn an_id_covers_its_trace_form_while_it_does_not_pass_itself() {
    let check = |habits, id| knowing(habits, &[id]).check_all("--only shop-burst/too-much");
    check("step generous", "shop-burst/too-much").exits(0);
    check("generous", "shop-burst/too-much").exits(0);
    check("step generous", "shop-burst/too-much@trace").exits(1);

    let project = knowing("step generous-trace", &["shop-burst/too-much"]);
    assert!(project.check_all("--only shop-burst/too-much").exits(1).stdout.contains("too-much` passes now"));
    project.check_all("--only shop-burst/too-much --accept").exits(0);
    assert!(project.read(CONFIG).ends_with("failures]\n\"shop-burst/too-much@trace\" = \"ticket 12\"\n"));
}

fn accept_keeps_comments_and_reasons() {
    let (go, node) = (implementation("go", "truncate leaky-freeze"), implementation("node", "leaky-freeze"));
    let project = Project::with_config(&format!(
        r#"
# The edge proxy.
{node}
# The API.
{go}
[implementation.known_failures]
# Agreed in the design review.
"shop-burst/half-token" = "mended since"
'shop-polling/slow'   = "ticket 12"  # ask Platform
# Last words.
"shop-typo" = "never was"

# The end.
"#
    ));
    let accepted = project.check("--accept").exits(0).transcript();
    let files = project.read(CONFIG) + &project.read(BASELINE);
    snapshot("accept", &format!("{accepted}\n\n{files}"));
    project.check("").exits(0);
    project.check("--accept").exits(0);
    assert_eq!(project.read(CONFIG) + &project.read(BASELINE), files);
}

fn accept_edits_inline_tables() {
    let table = implementation("go", "truncate");
    let inline = table.lines().skip(1).collect::<Vec<_>>().join(", ");
    for config in [table + "known_failures = { shop-typo = \"x\" }\n", format!("implementation = [{{ {inline} }}]")] {
        let project = Project::with_config(&config);
        project.check("--accept").exits(0);
        assert_eq!(project.check("--format json").exits(0).json()["summary"]["known_failures"], 2);
    }
}

fn accept_leaves_alone_what_did_not_run() {
    let project = Project::with_config(&(implementation("go", "truncate") + &implementation("node", "leaky-freeze")));
    project.check("--accept").exits(0);
    let files = || project.read(CONFIG).replace(",\"mute\"", "") + &project.read(BASELINE);
    let before = files();
    project.check_all("go --only shop-burst --accept").exits(0);
    project.replace(CONFIG, "\"truncate\"", "\"truncate\",\"mute\"");
    project.check("--accept").exits(2);
    assert_eq!(files(), before);
}

fn accept_does_not_excuse_a_gap() {
    Project::with_config(&implementation("go", "refuse")).check("--accept").exits(1);
}

fn adopted() -> Project {
    let project = Project::with_config(&implementation("go", "whole"));
    project.check("--accept").exits(0);
    project
}

fn a_case_that_stops_running_fails_the_run() {
    let project = adopted();
    project.configure(&implementation("go", "whole no-zero-rate"));
    snapshot("newly-skipped", &project.check("").exits(1).transcript());
    project.check("--accept").exits(0);
    project.check("").exits(0);
    assert!(!project.read(BASELINE).contains("shop-frozen"));
}

fn new_cases_do_not_fail_the_baseline() {
    let project = adopted();
    project.write("cases/more.json", &project.read("cases/trace.json").replace("shop-", "shop-new-"));
    assert!(project.check("").exits(0).stdout.contains("out of date for go (new cases: 4,"));
}

fn a_new_name_does_not_shed_the_baseline() {
    let project = adopted();
    project.configure(&implementation("golang", "whole no-zero-rate"));
    assert!(project.check("").exits(1).stdout.contains("go: is in bucketproof.baseline.toml, and no longer in"));
    project.check("--accept").exits(0);
}

fn a_damaged_baseline_stops_the_run() {
    let project = adopted();
    project.replace(BASELINE, "[ran]", "<<<<<<< HEAD\n[ran]");
    assert!(project.check("").exits(2).stderr.contains("bucketproof.baseline.toml:5:"));
}

fn a_disagreement_is_shown_and_may_fail() {
    let three =
        [("go", ""), ("lua", "coarse"), ("node", "")].map(|(name, habits)| implementation(name, habits)).concat();
    let project = Project::with_config(&three);
    snapshot("disagreement", &project.check("").exits(0).transcript());
    project.check("--fail-on-disagreement").exits(1);
    project.check("go node --fail-on-disagreement").exits(0);
    project.configure(&format!("fail_on_disagreement = true\n{three}"));
    project.check("").exits(1);
}
