//! The golden cases: what one is, how it is stored, and how a set of them is loaded.

mod case;
mod expect;
mod file;
mod pattern;
mod quota;
#[cfg(feature = "cli")]
pub mod regen;
mod total;
mod trace;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};

pub use case::{BadInput, Case, ExpectedField, Scenario, Suite};
pub use expect::Expected;
pub use file::GoldenFile;
pub use pattern::Pattern;
pub use quota::{Quota, Rate};
pub use trace::{Action, MAX_STEPS, Played, Run, Seconds, Step, Trace};

use self::total::Total;

static EMBEDDED: Dir = include_dir!("$CARGO_MANIFEST_DIR/goldens");

/// Why cases could not be loaded or chosen.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message says it")]
pub enum CorpusError {
    #[error("{}: {problem}", file.display())]
    File { file: PathBuf, problem: String },
    #[error("{}: the id `{id}` is already used in {}", file.display(), first.display())]
    DuplicateId { id: String, file: PathBuf, first: PathBuf },
    #[error("{}: no cases; expected a folder with .json golden files in it", .0.display())]
    Empty(PathBuf),
    #[error("`{0}` matches no case; `bucketproof list` shows the ids")]
    NoMatch(String),
    #[error("`{0}` is not a pattern: {1}")]
    BadPattern(String, &'static str),
}

/// Cases with unique ids, in suite order. Step cases that a trace can reach are here in that form too.
///
/// ```
/// use bucketproof::corpus::{Corpus, Suite};
///
/// let corpus = Corpus::embedded();
/// assert_eq!(corpus.get("zero-refill/spend-to-empty").unwrap().group(), "zero-refill");
/// assert!(corpus.cases().iter().any(|case| case.suite == Suite::Trace));
/// ```
#[derive(Debug, Default)]
pub struct Corpus {
    cases: Vec<Case>,
    files: HashMap<String, PathBuf>,
    total: Total,
}

impl Corpus {
    /// The corpus that is built into this crate.
    pub fn embedded() -> Self {
        let parse = |file: &include_dir::File<'_>| {
            GoldenFile::parse(&Path::new("goldens").join(file.path()), file.contents_utf8().expect("goldens are UTF-8"))
        };
        let files = EMBEDDED.dirs().flat_map(Dir::files).filter(|file| is_golden(file.path())).map(parse);
        let corpus = files.collect::<Result<_, _>>().and_then(Self::from_files);
        corpus.unwrap_or_else(|error| panic!("the built-in corpus is malformed: {error}"))
    }

    /// Every `.json` file under `folder`, or that one file.
    pub fn load(folder: &Path) -> Result<Self, CorpusError> {
        Self::from_files(GoldenFile::read_all(folder)?)
    }

    /// Adds the cases of `other`. One that both have, word for word, counts once.
    pub fn merge(&mut self, mut other: Self) -> Result<(), CorpusError> {
        let mine: HashMap<_, _> = self.cases.iter().map(|case| (&case.id, case)).collect();
        other.cases.retain(|case| mine.get(&case.id) != Some(&case));
        other.cases.into_iter().try_for_each(|case| self.insert(&other.files[&case.id], case))?;
        self.sort();
        Ok(())
    }

    /// All cases.
    pub fn cases(&self) -> &[Case] {
        &self.cases
    }

    /// The case with exactly this id.
    pub fn get(&self, id: &str) -> Option<&Case> {
        self.cases.iter().find(|case| case.id == id)
    }

    /// The file that a case came from.
    pub fn file_of(&self, case: &Case) -> Option<&Path> {
        self.files.get(&case.id).map(PathBuf::as_path)
    }

    /// The cases that match any pattern, or all of them if there is none. A pattern that matches nothing is an error.
    pub fn select(&self, patterns: &[Pattern]) -> Result<Vec<&Case>, CorpusError> {
        if let Some(unused) = patterns.iter().find(|pattern| !self.cases.iter().any(|case| pattern.matches(&case.id))) {
            return Err(CorpusError::NoMatch(unused.to_string()));
        }
        let wanted = |case: &&Case| patterns.is_empty() || patterns.iter().any(|pattern| pattern.matches(&case.id));
        Ok(self.cases.iter().filter(wanted).collect())
    }

    fn from_files(files: Vec<GoldenFile>) -> Result<Self, CorpusError> {
        let mut corpus = Self::default();
        for GoldenFile { path, cases, .. } in files {
            for case in cases {
                let as_trace = case.as_trace();
                [case].into_iter().chain(as_trace).try_for_each(|case| corpus.insert(&path, case))?;
            }
        }
        corpus.sort();
        Ok(corpus)
    }

    fn insert(&mut self, file: &Path, case: Case) -> Result<(), CorpusError> {
        if let Some(first) = self.files.insert(case.id.clone(), file.to_owned()) {
            return Err(CorpusError::DuplicateId { id: case.id, file: file.to_owned(), first });
        }
        self.total.add(&case).map_err(|problem| CorpusError::File { file: file.to_owned(), problem })?;
        self.cases.push(case);
        Ok(())
    }

    fn sort(&mut self) {
        self.cases.sort_by_cached_key(|case| (case.suite, case.is_derived()));
    }
}

fn is_golden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    name.ends_with(".json")
        && !name.ends_with(".schema.json")
        && !path.parent().is_some_and(|folder| folder.ends_with("schemas"))
}
