//! A set of cases, and how it is loaded.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};

use super::case::Case;
use super::error::CorpusError;
use super::file::{GoldenFile, files_under, holds_scenarios, is_golden, read_text};
use super::pattern::IdPattern;
use super::scenarios::Scenario;
use super::total::Total;
use crate::core::Quota;

static EMBEDDED: Dir = include_dir!("$CARGO_MANIFEST_DIR/goldens");

/// Cases with unique ids, in suite order. Step cases that a trace can reach are here in that form too.
#[derive(Debug, Default)]
pub struct Corpus {
    cases: Vec<Case>,
    files: HashMap<String, PathBuf>,
    total: Total,
    /// The user's. The built-in ones are read only when they are played.
    scenarios: Vec<Scenario>,
}

impl Corpus {
    pub fn embedded() -> Self {
        let files = embedded_files().filter(|(path, _)| !holds_scenarios(path));
        let files = files.map(|(path, text)| GoldenFile::parse(&path, text));
        let corpus = files.collect::<Result<_, _>>().and_then(Self::from_files);
        corpus.unwrap_or_else(|error| panic!("the built-in corpus is malformed: {error}"))
    }

    /// Every `.json` file under `folder`, or that one file.
    pub fn load(folder: &Path) -> Result<Self, CorpusError> {
        let (of_scenarios, of_cases): (Vec<_>, _) =
            files_under(folder)?.into_iter().partition(|path| holds_scenarios(path));
        let mut corpus =
            Self::from_files(of_cases.iter().map(|path| GoldenFile::read(path)).collect::<Result<_, _>>()?)?;
        for path in of_scenarios {
            corpus.scenarios.extend(Scenario::parse(&path, &read_text(&path)?)?);
        }
        if corpus.cases.is_empty() && corpus.scenarios.is_empty() {
            return Err(CorpusError::Empty(folder.to_owned()));
        }
        Ok(corpus)
    }

    /// The built-in scenarios and this corpus's own, played at each quota.
    pub fn at_quotas(&self, quotas: &[Quota]) -> Result<Self, CorpusError> {
        let mut scenarios = Vec::new();
        for (path, text) in embedded_files().filter(|(path, _)| holds_scenarios(path)) {
            scenarios.extend(Scenario::parse(&path, text)?);
        }
        let mut played = Self::default();
        for (&quota, scenario) in
            quotas.iter().flat_map(|quota| scenarios.iter().chain(&self.scenarios).map(move |each| (quota, each)))
        {
            for case in scenario.at(quota) {
                if played.get(&case.id) != Some(&case) {
                    played.insert(&scenario.file, case)?;
                }
            }
        }
        played.sort();
        Ok(played)
    }

    /// Adds the cases of `other`. One that both have, word for word, counts once.
    pub fn merge(&mut self, mut other: Self) -> Result<(), CorpusError> {
        let mine: HashMap<_, _> = self.cases.iter().map(|case| (&case.id, case)).collect();
        other.cases.retain(|case| mine.get(&case.id) != Some(&case));
        other.cases.into_iter().try_for_each(|case| self.insert(&other.files[&case.id], case))?;
        self.scenarios.append(&mut other.scenarios);
        self.sort();
        Ok(())
    }

    pub fn cases(&self) -> &[Case] {
        &self.cases
    }

    pub fn get(&self, id: &str) -> Option<&Case> {
        self.cases.iter().find(|case| case.id == id)
    }

    pub fn file_of(&self, case: &Case) -> Option<&Path> {
        self.files.get(&case.id).map(PathBuf::as_path)
    }

    /// The cases that match any pattern, or all of them if there is none. A pattern that matches nothing is an error.
    pub fn select(&self, patterns: &[IdPattern]) -> Result<Vec<&Case>, CorpusError> {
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

fn embedded_files() -> impl Iterator<Item = (PathBuf, &'static str)> {
    let files = EMBEDDED.dirs().flat_map(Dir::files).filter(|file| is_golden(file.path()));
    files.map(|file| (Path::new("goldens").join(file.path()), file.contents_utf8().expect("goldens are UTF-8")))
}
