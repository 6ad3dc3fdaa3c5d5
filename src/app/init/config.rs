//! Adds an implementation to a config, and leaves every byte that was there as it was.

use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, TomlError};

const KEY: &str = "implementation";
const HEADER: &str = "# The limiters that `bucketproof check` checks. Paths start from this file's folder.\n";

/// Why a config cannot be added to.
#[derive(Debug, thiserror::Error)]
pub enum ConfigProblem {
    /// It does not parse.
    #[error("{0}")]
    Syntax(#[from] TomlError),
    /// The name is taken.
    #[error("it already has an implementation named \"{0}\"; rename that one first")]
    NameTaken(&'static str),
    /// `implementation` is there in a form that a table cannot be appended to.
    #[error("`{KEY}` must be written as [[{KEY}]] tables")]
    NotTables,
}

/// The text to append to `config` so that it lists `implementation`.
pub(super) fn addition(config: &str, name: &'static str, implementation: Table) -> Result<String, ConfigProblem> {
    if let Some(listed) = config.parse::<DocumentMut>()?.get(KEY) {
        let listed = listed.as_array_of_tables().ok_or(ConfigProblem::NotTables)?;
        let mut names = listed.iter().filter_map(|table| table.get("name")?.as_str());
        if names.any(|listed| listed == name) {
            return Err(ConfigProblem::NameTaken(name));
        }
    }
    let mut tail = DocumentMut::new();
    tail[KEY] = Item::ArrayOfTables(ArrayOfTables::from_iter([implementation]));
    let lead_in = match config.chars().last() {
        None => HEADER,
        Some('\n') => "",
        Some(_) => "\n",
    };
    let newline = if config.contains("\r\n") { "\r\n" } else { "\n" };
    Ok(format!("{lead_in}\n{tail}").replace('\n', newline))
}
