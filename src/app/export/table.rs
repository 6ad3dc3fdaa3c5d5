//! Exported cases as CSV: a table for each shape of case, and a row for each step.

use std::io::Write;

use serde_json::{Map, Value};

use super::case::ExportedCase;
use crate::corpus::{Case, Content, Suite};
use crate::drivers::child::check_interrupt;
use crate::text::printable;

type Row = Map<String, Value>;

/// One CSV file.
pub(super) struct Table {
    pub file: &'static str,
    holds: fn(&Case) -> bool,
    columns: &'static str,
}

pub(super) const TABLES: [Table; 4] = [
    Table {
        file: "step.csv",
        holds: |case| case.suite == Suite::Step,
        columns: "id capacity refill_rate tokens elapsed request_count tokens_available allowed tokens_remaining \
                  tokens_consumed deficit wait_seconds can_satisfy tie exact_only tolerance_tokens tolerance_seconds \
                  why tags source",
    },
    Table {
        file: "validation.csv",
        holds: |case| case.suite == Suite::Validation,
        columns: "id body field why tags source",
    },
    Table {
        file: "trace.csv",
        holds: |case| case.trace().is_some() && !case.suite.waits(),
        columns: "id suite step capacity refill_rate refill_tokens refill_period_s epoch_s at_ns key callers \
                  request_count allowed admitted tokens_remaining wait_seconds can_satisfy tie exact_only \
                  tolerance_tokens tolerance_seconds why tags source",
    },
    Table {
        file: "waiting.csv",
        holds: |case| case.suite.waits(),
        columns: "id suite step capacity refill_rate refill_tokens refill_period_s epoch_s at_ns request_count \
                  cancel_ns granted_ns tolerance_seconds why tags source",
    },
];

impl Table {
    pub fn write(&self, cases: &[Case], out: impl Write) -> anyhow::Result<()> {
        let mut table = csv::Writer::from_writer(out);
        table.write_record(self.columns.split(' '))?;
        for row in cases.iter().filter(|case| (self.holds)(case)).flat_map(rows) {
            check_interrupt()?;
            table.write_record(self.columns.split(' ').map(|column| row.get(column).map(cell).unwrap_or_default()))?;
        }
        Ok(table.flush()?)
    }
}

fn rows(case: &Case) -> impl Iterator<Item = Row> {
    let mut exported = serde_json::json!(ExportedCase::from(case));
    let steps = exported["steps"].take();
    let mut shared = Row::from_iter([("tie".to_owned(), false.into())]);
    for unit in ["tokens", "seconds"] {
        shared.insert(format!("tolerance_{unit}"), exported["tolerance"][unit].clone());
    }
    exported["tolerance"].take();
    if let Content::Validation(bad, _) = &case.content {
        exported["input"].take();
        exported["body"] = bad.body.as_str().into();
    }
    exported["tags"] = Some(case.tags.join(" ")).filter(|tags| !tags.is_empty()).into();
    flatten(&exported, &mut shared);
    let steps = if let Value::Array(steps) = steps { steps } else { vec![Value::Null] };
    let row = move |(index, step): (usize, Value)| {
        // A retune's quota holds for the rows after it too.
        flatten(&step["retune"], &mut shared);
        let mut row = shared.clone();
        row.insert("step".to_owned(), (index + 1).into());
        flatten(&step, &mut row);
        // The prose would be most of the file if every row had it.
        shared.retain(|column, _| !["why", "tags", "source"].contains(&column.as_str()));
        row
    };
    steps.into_iter().enumerate().map(row)
}

/// Puts the values of an object, and of the objects in it, into columns named by their keys.
fn flatten(object: &Value, row: &mut Row) {
    for (key, value) in object.as_object().into_iter().flatten() {
        if value.is_object() {
            flatten(value, row);
        } else if !value.is_null() {
            row.insert(key.clone(), value.clone());
        }
    }
}

/// Text that a spreadsheet could take for a formula, a number or a date gets a leading apostrophe.
fn cell(value: &Value) -> String {
    match value {
        Value::String(text) if text.starts_with(|first: char| first.is_alphabetic() || first == '{') => printable(text),
        Value::String(text) => format!("'{}", printable(text)),
        other => other.to_string(),
    }
}
