//! Goldens that ask too much, nearly too much, or hold odd text.

use libtest_mimic::Trial;
use serde_json::json;

use crate::project::{Project, assert_says, in_project, polling};

const CHECK: &str = "bucketproof check --core --goldens mine.json --only mine";

pub fn trials() -> Vec<Trial> {
    let tests = [
        ("too_many_steps_in_a_case", too_many_steps_in_a_case as fn(&Project)),
        ("too_many_steps_in_all", too_many_steps_in_all),
        ("a_long_key_is_not_repeated", a_long_key_is_not_repeated),
        ("many_cases_fit", many_cases_fit),
        ("the_longest_failure_fits_each_report", the_longest_failure_fits_each_report),
        ("a_long_id_pads_no_other_row", a_long_id_pads_no_other_row),
        ("what_is_not_json_is_quoted", what_is_not_json_is_quoted),
        ("control_characters_stay_text", control_characters_stay_text),
    ];
    tests.map(|(name, test)| in_project(&format!("goldens::{name}"), &[], test)).into()
}

fn too_many_steps_in_a_case(project: &Project) {
    project.write_goldens("trace", [polling(u32::MAX)]);
    assert_says(project.run(CHECK), 2, "must have 1 to 100000");
}

fn too_many_steps_in_all(project: &Project) {
    project.write_goldens("trace", vec![polling(100_000); 10_000]);
    assert_says(project.run(CHECK), 2, "\"mine/case-50\" takes all cases together over the limit of 5000000 steps");
    project.write_goldens("trace", vec![polling(100_000); 30]);
    let in_two_files = format!("sed s,mine/,more/,g mine.json >more.json; {CHECK} --goldens more.json");
    assert_says(project.run(&in_two_files), 2, "more.json: case \"more/case-19\" takes all cases together over");
}

fn a_long_key_is_not_repeated(project: &Project) {
    let mut case = polling(100_000);
    case["steps"][0]["key"] = "k".repeat(1 << 20).into();
    project.write_goldens("keys", [case]);
    assert_says(project.run("bucketproof export --out out --goldens mine.json"), 2, "limit of 64 MiB of keys");
}

fn many_cases_fit(project: &Project) {
    let input =
        |capacity| json!({"capacity": capacity, "refill_rate": 2, "tokens": 1, "elapsed": 1, "request_count": 3});
    project.write_goldens("step", (1..=20_000).map(|capacity| json!({"input": input(capacity)})));
    assert_says(project.run(CHECK), 0, "40000 passed");
}

fn the_longest_failure_fits_each_report(project: &Project) {
    project.write_goldens("trace", [polling(100_000)]);
    let allowed = |step| json!({"allowed": !(10..99_999).contains(&step)});
    project.write("reply", &format!("\"steps\":{}}}\n", json!((0..100_000).map(allowed).collect::<Vec<_>>())));
    let reports = ["r.json", "r.xml", "r.md", "r.html"];
    let line = format!(
        "{} --timeout 600 --report {} -- sh adapter.sh 'cat reply'",
        CHECK.replace(" --core", ""),
        reports.join(" --report ")
    );
    assert_says(project.run(&line), 1, "99991 more steps");
    for name in reports {
        let report = std::fs::read_to_string(project.path(name)).unwrap();
        assert!(report.contains("mine/case-0") && report.len() < 50_000, "{name} has {} bytes", report.len());
    }
}

fn a_long_id_pads_no_other_row(project: &Project) {
    let mut case = polling(1);
    case["id"] = format!("mine/{}", "x".repeat(100_000)).into();
    project.write_goldens("trace", [case, polling(1)]);
    let listed = project.run("bucketproof list mine --goldens mine.json").exits(0).stdout;
    assert_eq!(listed.lines().map(|line| line.len() < 200).collect::<Vec<_>>(), [false, true]);
}

fn what_is_not_json_is_quoted(project: &Project) {
    let texts = [
        ("```json\n{}", "line 1 column 1, where it has ````json`"),
        ("{\r\n  // Ours.\r\n}", "line 2 column 3, where it has `// Ours.`"),
        ("{“format”: 1}", "where it has `“format”"),
        (r#"{"format": "1"}"#, r#"reads format 1, not "1""#),
        ("\n", "the file is empty"),
    ];
    for (text, words) in texts {
        project.write("mine.json", text);
        assert_says(project.run(CHECK), 2, words);
    }
}

fn control_characters_stay_text(project: &Project) {
    let text = "=1+1,\"\u{1b}[2J\u{9b}\u{202e}\u{7}\r";
    let steps = json!([{"at_s": 0, "request_count": 1, "key": text}]);
    let case = json!({"why": text, "tags": [text], "source": text, "capacity": 1, "refill_rate": 1, "steps": steps});
    project.write_goldens("keys", [case]);
    let escaped = r#"=1+1,"\u{1b}[2J\u{9b}\u{202e}\u{7}\r"#;
    let times_shown = |line: &str| project.run(line).exits(0).stdout.matches(escaped).count();
    assert_eq!(times_shown("bucketproof list mine --goldens mine.json"), 1);
    assert_eq!(times_shown("bucketproof show mine/case-0 --goldens mine.json"), 4);

    project.run("bucketproof export --out out --goldens mine.json").exits(0);
    let mut table = csv::Reader::from_path(project.path("out/trace.csv")).unwrap();
    let row = table.records().map(Result::unwrap).find(|row| &row[0] == "mine/case-0").unwrap();
    assert_eq!(row.iter().filter(|cell| *cell == format!("'{escaped}")).count(), 4);

    project.write("error", &format!("\"error\":{}}}\n", json!(text)));
    assert_says(project.run("bucketproof fuzz --seed 1 --cases 1 -- sh adapter.sh 'cat error'"), 1, escaped);
}
