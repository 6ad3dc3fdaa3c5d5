//! Every cell of Coverage against a second count, made from the words of its row with a bucket of its own.

mod model;
mod refusals;
mod rows;

use std::collections::{BTreeMap, BTreeSet};

use bucketproof::internals::corpus::Corpus;
use libtest_mimic::Trial;
use serde_json::json;

use crate::calls::reply;
use crate::support::trial;

pub fn trials() -> Vec<Trial> {
    vec![trial("coverage::every_cell_agrees_with_a_second_count", &[], every_cell_agrees_with_a_second_count)]
}

/// A table's title, a row's label and a column's.
type Cell = [&'static str; 3];

fn every_cell_agrees_with_a_second_count() {
    let corpus = Corpus::embedded();
    let mut counted: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
    for case in corpus.cases() {
        for cell in rows::cells_of(case).into_iter().chain(refusals::cell_of(case)) {
            counted.entry(cell.join(" / ")).or_default().insert(&case.id);
        }
    }
    let mut differences = Vec::new();
    for table in reply("coverage", json!({})).as_array().unwrap() {
        for row in table["rows"].as_array().unwrap() {
            for (column, cell) in table["columns"].as_array().unwrap().iter().zip(row["cells"].as_array().unwrap()) {
                let name = [&table["title"], &row["label"], column].map(|label| label.as_str().unwrap()).join(" / ");
                let places = cell.as_array().into_iter().flatten().map(|place| place.as_u64().unwrap() as usize);
                let shown: BTreeSet<_> = places.map(|place| corpus.cases()[place].id.as_str()).collect();
                let due = counted.remove(&name).unwrap_or_default();
                if shown != due || cell == &json!([]) {
                    differences.push(format!("{name}: has {:?} too, and lacks {:?}", &shown - &due, &due - &shown));
                }
            }
        }
    }
    differences.extend(counted.keys().map(|name| format!("{name}: no such cell")));
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
