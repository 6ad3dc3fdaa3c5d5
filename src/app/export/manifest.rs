//! The record of what an export wrote, which is also how a later one knows its own files.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::corpus::Suite;
use crate::text::{read_limited, without_bom};

pub(super) const MANIFEST: &str = "manifest.json";
pub(super) const FORMAT: u32 = 1;

/// `manifest.schema.json` describes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Manifest {
    pub format: u32,
    pub written_by: String,
    pub corpus_version: String,
    pub cases: usize,
    pub suites: BTreeMap<Suite, usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generated: Option<Generated>,
    pub sha256: BTreeMap<String, String>,
}

/// What `generated.jsonl` was made from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Generated {
    pub cases: usize,
    pub seed: u64,
}

impl Manifest {
    /// The manifest of an earlier export to `folder`. Anything else of that name is not ours.
    pub fn read(folder: &Path) -> Option<Self> {
        serde_json::from_str(without_bom(&read_limited(&folder.join(MANIFEST), 1 << 20).ok()?)).ok()
    }

    /// Whether both describe the same files. A new release with the same cases makes no copy stale.
    pub fn describes_the_same(&self, other: &Self) -> bool {
        *self == Self { written_by: self.written_by.clone(), ..other.clone() }
    }
}

/// The SHA-256 sum of a text file as it was exported: CRLF or a byte order mark from a checkout or an editor is no edit.
pub(super) fn sha256(path: &Path) -> io::Result<String> {
    let mut sum = Sha256::new();
    for line in BufReader::new(File::open(path)?).split(b'\n') {
        let line = line?;
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
        sum.update(line.strip_suffix(b"\r").unwrap_or(line));
        sum.update(b"\n");
    }
    Ok(sum.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}
