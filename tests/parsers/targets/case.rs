//! Golden files: one that loads is written back unchanged, can be shown and sent, and passes on the core.

#![no_main]

use std::path::Path;

use bucketproof::internals::corpus::{Case, GoldenFile};
use bucketproof::internals::drivers::{InProcess, write_request};
use bucketproof::internals::grade::Strictness;
use bucketproof::internals::run::{describe_case, run_and_grade};
use bucketproof::internals::text::printable;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let path = Path::new("golden.json");
    let Ok(file) = GoldenFile::parse(path, text) else { return };
    assert_eq!(GoldenFile::parse(path, &file.to_json()).unwrap(), file);
    let is_quick = |case: &&Case| case.trace().is_none_or(|trace| trace.step_count() <= 200);
    for case in file.cases.iter().filter(is_quick) {
        let shown = describe_case(case);
        assert_eq!(shown, printable(&shown));
        write_request(1, case, &mut Vec::new());
        let regenerated = case.regenerated();
        for strictness in [Strictness::Tolerant, Strictness::Exact] {
            let graded = run_and_grade(&mut InProcess::core(), &[&regenerated], strictness, &|_| ()).unwrap();
            assert_eq!(graded[0].failure(), None);
        }
    }
});
