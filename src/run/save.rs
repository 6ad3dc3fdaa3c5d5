//! Keeping a counterexample as a golden.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::corpus::{Case, CorpusError, GoldenFile};
use crate::drivers::write_request;
use crate::text::write_atomically;

/// An id that follows from what the case asks, so that it never changes its meaning.
pub fn stable_id(case: &Case) -> String {
    let mut request = Vec::new();
    write_request(0, case, &mut request);
    format!("fuzz/{:08x}", Sha256::digest(request).iter().take(4).fold(0, |id, &byte| id << 8 | u32::from(byte)))
}

/// Adds `case` to the file `place` if that ends in `.json`, or else to a file for its suite in that folder. Gives the
/// file. The cases already there are kept.
pub fn save(case: &Case, place: &Path) -> Result<PathBuf, CorpusError> {
    let is_file = place.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    let path = if is_file { place.to_owned() } else { place.join(format!("fuzz-{}.json", case.suite)) };
    let failed = |problem: String| CorpusError::File { file: path.clone(), problem };
    let mut file = if path.exists() {
        GoldenFile::read(&path)?
    } else {
        GoldenFile { path: path.clone(), suite: case.suite, cases: Vec::new() }
    };
    if file.suite != case.suite {
        return Err(failed(format!(
            "it holds {} cases, and this is a {} case; name a folder to save in",
            file.suite, case.suite
        )));
    }
    if file.cases.iter().all(|saved| saved.id != case.id) {
        file.cases.push(case.regenerated());
        let written = path
            .parent()
            .map_or(Ok(()), std::fs::create_dir_all)
            .and_then(|()| write_atomically(&path, file.to_json().as_bytes()));
        written.map_err(|error| failed(error.to_string()))?;
    }
    Ok(path)
}
