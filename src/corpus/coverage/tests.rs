use std::path::Path;

use super::*;
use crate::corpus::{Corpus, GoldenFile};

/// The conditions that one case meets, as `table: row / column`.
fn met(suite: &str, scenario: &str) -> Vec<String> {
    let case = format!(r#"{{"id": "a/b", "why": "A test.", "tags": ["zero-refill"], {scenario}}}"#);
    let file = format!(r#"{{"format": 1, "suite": "{suite}", "cases": [{case}]}}"#);
    let mut met = Vec::new();
    for table in tables(&GoldenFile::parse(Path::new("test.json"), &file).unwrap().cases) {
        for row in &table.rows {
            let filled = table.columns.iter().zip(&row.cells).filter(|(_, cell)| **cell == Some(vec![0]));
            met.extend(filled.map(|(column, _)| format!("{}: {} / {column}", table.title, row.label)));
        }
    }
    met
}

#[test]
fn a_step_is_placed_by_its_numbers_and_not_its_tags() {
    let input = r#""input": {"capacity": 10, "refill_rate": 0.3, "tokens": 0.1, "elapsed": 3, "request_count": 1}"#;
    let expected = [
        "Single steps: Refills part way from part full / Exactly the balance",
        "Awkward numbers: Less than one token earned / Single steps",
        "Awkward numbers: A tie that plain doubles deny / Single steps",
    ];
    assert_eq!(met("step", input), expected);
}

#[test]
fn a_trace_meets_the_conditions_of_each_step_and_of_their_order() {
    let trace = r#""capacity": 2, "refill_rate": 1, "steps": [{"at_s": 0, "request_count": 2},
        {"at_s": 0, "request_count": 2}, {"at_s": 2, "request_count": 2}]"#;
    let expected = [
        "Steps of traces: Empty, and no time passes / Above it, exactly capacity",
        "Steps of traces: Full already / Exactly the balance",
        "Steps of traces: Refills to exactly capacity / Exactly the balance",
        "Sequences: A retry after exactly the wait / Traces",
    ];
    assert_eq!(met("trace", trace), expected);
}

#[test]
fn a_clock_is_behind_until_it_reaches_its_latest_time() {
    let sequences = |times: &[u8]| {
        let steps: Vec<_> = times.iter().map(|at| format!(r#"{{"at_s": {at}, "request_count": 1}}"#)).collect();
        let mut met = met("rewind", &format!(r#""capacity": 2, "refill_rate": 1, "steps": [{}]"#, steps.join(",")));
        met.retain(|condition| condition.starts_with("Sequences"));
        met.join("; ").replace("Sequences: ", "").replace(" / Traces", "")
    };
    assert_eq!(sequences(&[9, 5, 9]), "Allowed while the clock is behind");
    assert_eq!(sequences(&[9, 5, 5]), "Allowed while the clock is behind; Denied while the clock is behind");
    assert_eq!(sequences(&[9, 9, 9, 5, 6]), "Denied while the clock is behind; The clock moves on but is still behind");
}

#[test]
fn each_kind_of_bad_value_has_its_own_row() {
    let kinds = [
        ("", "Missing"),
        (r#""capacity": 1, "capacity": 1"#, "Given twice"),
        (r#""capacity": -1e999"#, "Not finite"),
        (r#""capacity": NaN"#, "Not finite"),
        (r#""capacity": "ten""#, "Not a number, in a string"),
        (r#""capacity": null"#, "Null"),
        (r#""capacity": false"#, "A boolean"),
        (r#""capacity": [1]"#, "An array or object"),
        (r#""capacity": -0.5"#, "Negative"),
        (r#""capacity": 0"#, "Zero"),
    ];
    for (fields, kind) in kinds {
        let body = serde_json::json!(format!("{{{fields}}}"));
        assert_eq!(met("validation", &format!(r#""body": {body}"#)), [format!("Invalid input: {kind} / capacity")]);
    }
}

#[test]
fn with_no_cases_all_that_can_happen_is_a_hole() {
    let [steps, traces, ..] = &tables(&[])[..] else { panic!("there are two grids") };
    let holes = |table: &Table, label| -> Vec<bool> {
        table.rows.iter().find(|row| row.label == label).unwrap().cells.iter().map(Option::is_some).collect()
    };
    assert_eq!(holes(steps, "Frozen and empty"), [false, false, true, true, true]);
    assert_eq!(holes(steps, "Refills part way from empty"), [true; 5]);
    assert_eq!(holes(steps, "Refills part way from part full"), [true; 5]);
    assert_eq!(holes(steps, "Starts above capacity"), [true, true, false, false, true]);
    assert_eq!(holes(traces, "Starts above capacity"), [false; 5]);
}

#[test]
fn the_built_in_corpus_has_no_hole() {
    for table in tables(Corpus::embedded().cases()) {
        for row in &table.rows {
            let hole = row.cells.iter().position(|cell| cell.as_ref().is_some_and(Vec::is_empty));
            assert_eq!(hole.map(|column| table.columns[column]), None, "{}: {}", table.title, row.label);
        }
    }
}
