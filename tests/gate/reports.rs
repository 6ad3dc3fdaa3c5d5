//! The formats.

use bucketproof::internals::app::gate::{Cases, Gate, Judgement, Source};
use bucketproof::internals::app::report::{Format, Report, Rerun};
use bucketproof::internals::drivers::process::Launch;
use bucketproof::internals::faults::Finding;
use libtest_mimic::Trial;

use crate::adapter::{FLAG, MARKUP};
use crate::project::{Project, adapter, implementation, snapshot};
use crate::support::{Ran, program, repo, trial};

const FILES: &str = "--report out/r.json --report out/r.xml --report markdown=out/summary --report out/r.HTML";

pub fn trials() -> Vec<Trial> {
    let mut trials = crate::trials![
        one_run_writes_every_format,
        no_report_is_green_when_the_exit_status_is_not,
        markup_and_control_characters_stay_text,
        a_report_overwrites_no_input,
        every_format_says_that_a_sample_ran,
        markdown_fits_a_job_summary,
        a_report_that_cannot_be_written_loses_no_other,
        a_finding_is_shown_beside_a_failure_that_it_explains,
    ];
    trials.push(trial("gate::reports::the_workflow_passes_actionlint", &["actionlint"], || {
        let mut actionlint = std::process::Command::new(program("actionlint").unwrap());
        Ran::of(actionlint.arg(repo("examples/github-actions.yml"))).exits(0);
    }));
    trials
}

fn one_run_writes_every_format() {
    let known = "known_failures = { shop-frozen = \"ticket 12\", shop-typo = \"never was\" }\n";
    let (go, lua) = (implementation("go", "truncate leaky-freeze"), implementation("lua", "coarse whole"));
    let project = Project::with_config(&format!("{go}{known}{lua}"));
    snapshot("report.txt", &project.check(FILES).exits(1).transcript());
    snapshot("report.json", &project.read("out/r.json"));
    snapshot("report.xml", &project.read("out/r.xml"));
    snapshot("report.md", &project.read("out/summary"));
    let html = project.read("out/r.HTML");
    let (head, body) = html.split_once("</style>").unwrap();
    assert!(
        head.contains(".mark.pass") && !["url(", "@import", "<link", " src="].iter().any(|text| html.contains(text))
    );
    snapshot("report.html", &body.replace("><", ">\n<"));
    assert!(project.check("--format html").stdout == html);
}

fn no_report_is_green_when_the_exit_status_is_not() {
    let fine = implementation("go", "");
    let troubles = [
        ("not_checked", "not checked", 2, implementation("go", "mute")),
        ("gap", "too little ran", 1, implementation("go", "refuse")),
        ("stale", "stale known failure", 1, format!("{fine}known_failures.shop-burst = 'x'")),
        (
            "disagreement",
            "disagreement",
            1,
            format!("fail_on_disagreement = true\n{fine}{}", implementation("b", "coarse")),
        ),
        ("newly_skipped", "newly skipped", 1, implementation("go", "whole")),
        ("drifted", "drifted golden", 1, fine.clone()),
    ];
    for (kind, label, status, config) in troubles {
        let project = Project::with_config(&config);
        match kind {
            "newly_skipped" => project.write("bucketproof.baseline.toml", "ran.go = ['shop-burst/half-token']"),
            "drifted" => project.replace("cases/step.json", r#""allowed": false"#, r#""allowed": true"#),
            _ => {}
        }
        let json = project.check(&format!("{FILES} --report out/r.txt --format json")).exits(status).json();
        assert!(json["ok"] == false && json["exit_status"] == status && json["problems"][0]["kind"] == kind, "{json}");
        assert!(!project.read("out/r.xml").lines().nth(1).unwrap().contains(r#"failures="0" errors="0""#), "{kind}");
        for file in ["r.txt", "summary", "r.HTML"].map(|file| project.read(&format!("out/{file}"))) {
            assert!(file.contains("Failed: ") && file.to_lowercase().contains(label), "{file}");
        }
    }
}

fn markup_and_control_characters_stay_text() {
    let name = serde_json::json!(MARKUP.replace('\0', ""));
    let known = format!("known_failures.shop-polling = {name}\n");
    let project = Project::with_config(&(implementation(name.as_str().unwrap(), "markup") + &known));
    let mut reports = vec![project.check_alone("-- ADAPTER markup").exits(1).stdout];
    reports.push(project.check(FILES).exits(1).stdout);
    let [json, xml, markdown, html] =
        ["r.json", "r.xml", "summary", "r.HTML"].map(|file| project.read(&format!("out/{file}")));
    assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap()["implementations"][0]["name"], name);
    for text in [&xml, &html] {
        assert!(
            !["<script", "]]>", "\u{ffff}"].iter().any(|raw| text.contains(raw)) && text.contains("&lt;script"),
            "{text}"
        );
    }
    let outside_code: String = markdown.split("\n````").step_by(2).collect();
    assert!(!["<script", "[x](", "*b*", "```", "> |"].iter().any(|raw| outside_code.contains(raw)), "{markdown}");
    snapshot("markup.md", markdown.lines().find(|line| line.starts_with("| group")).unwrap());
    reports.extend([json, xml, markdown, html]);
    for report in reports {
        assert!(!report.contains(|character: char| character.is_control() && character != '\n'), "{report:?}");
    }
}

fn a_report_overwrites_no_input() {
    let project = Project::with_config(&implementation("go", ""));
    project.write("limiter.lua", "return 1");
    let before = project.read("bucketproof.toml");
    for report in [
        "text=bucketproof.toml",
        "text=new/../bucketproof.baseline.toml",
        "cases/trace.json",
        "cases/new.json",
        "text=limiter.lua",
        "r.md --report json=./r.md",
    ] {
        assert!(project.check(&format!("--report {report}")).exits(2).stderr.contains("would"), "{report}");
    }
    assert_eq!(project.read("bucketproof.toml"), before);
}

fn every_format_says_that_a_sample_ran() {
    let project = Project::new();
    for format in ["text", "json", "junit", "markdown", "html"] {
        let report = project.check_alone(&format!("--format {format} -- ADAPTER sample")).exits(0).stdout;
        assert!(
            report.contains("none of your code was checked") && report.contains("concurrency, separate keys"),
            "{report}"
        );
    }
    assert!(project.run("fuzz --cases 10 -- ADAPTER sample").exits(0).stdout.contains("none of your code"));
}

fn markdown_fits_a_job_summary() {
    let names = ["a", "b", "c", "d", "e", "f", "g", "h", "i"].map(|name| name.repeat(2000));
    let project = Project::with_config(&names.map(|name| implementation(&name, "generous")).concat());
    let markdown = project.check_all("--format markdown --all-failures").exits(1).stdout;
    assert!((900_000..1 << 20).contains(&markdown.len()), "{}", markdown.len());
    assert!(markdown.starts_with("## ❌") && markdown.ends_with("have all of it.\n"));
    assert_eq!(markdown.matches("```text\n").count(), markdown.matches("```\n").count());
}

fn a_report_that_cannot_be_written_loses_no_other() {
    let project = Project::new();
    let ran = project.check_alone("--report json=cases --report r.md -- ADAPTER").exits(2);
    assert!(ran.stdout.contains("6 passed") && ran.stderr.contains("cannot write the report cases"), "{ran:?}");
    assert!(project.read("r.md").contains("6 passed"));
    let ran = project.check_alone("--report json=cases -- ADAPTER mute").exits(2);
    assert!(ran.stderr.contains("did not start"), "{ran:?}");
}

fn a_finding_is_shown_beside_a_failure_that_it_explains() {
    let mut gate = Gate::of(Source::Adapter(Launch::new([&adapter(), FLAG, "truncate", "leaky-freeze"])));
    gate.goldens.push(repo("tests/gate/cases"));
    let cases = Cases::load(&gate).unwrap();
    let selection = cases.select(&gate, &["shop-*".parse().unwrap()]).unwrap();
    let mut attempts = gate.run(&selection.chosen, &selection.offered, &|_| ()).unwrap();
    let (id, cause, fix) = ("id".to_owned(), "a cause".to_owned(), "a fix".to_owned());
    let finding = Finding { id, cause, fix, cases: vec!["shop-polling/slow".to_owned()], failures: 3 };
    attempts[0].as_mut().unwrap().findings = vec![finding];
    let judgement = Judgement::judge(&gate, &attempts, &cases, &selection, None);
    for format in [Format::Text, Format::Junit, Format::Markdown] {
        let report = Report::new(&judgement, Rerun::default(), false, Vec::new()).render(format);
        assert_eq!(report.matches("Likely cause: a cause").count(), 1, "{report}");
        assert!(report.contains("Fix: a fix.\nRerun: bucketproof check --only shop-polling/slow\n"), "{report}");
    }
    let page = Report::new(&judgement, Rerun::default(), false, Vec::new()).render(Format::Html);
    let places =
        ["<dd>a cause ", "<dd>a fix</dd>", "--only shop-polling/slow</code>", "FAIL shop-polling/slow", "<h2>Groups"];
    assert!(places.map(|text| page.find(text).expect(text)).is_sorted(), "{page}");
}
