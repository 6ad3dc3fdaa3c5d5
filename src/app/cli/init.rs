//! `bucketproof init`.

use std::path::Path;

use super::output::print;
use crate::app::init::{Language, init};
use crate::drivers::child::catch_interrupts;

#[derive(clap::Args)]
pub struct Args {
    /// What your limiter is written in
    #[arg(ignore_case = true)]
    language: Language,
}

pub fn run(Args { language }: Args) -> anyhow::Result<bool> {
    catch_interrupts();
    let written = init(Path::new(""), language)?;
    let created = written.created.iter().map(|file| format!("created  {file}\n"));
    let files: String = created.chain(written.added_to.map(|config| format!("added to {config}\n"))).collect();
    let edit = match language {
        Language::Redis => "point `script` at yours, and describe its arguments and reply",
        _ => "list the suites that yours takes, and plug it in at the mark",
    };
    print(&format!(
        "{files}\n\
         Next:\n  \
         1. Run `bucketproof check`. It passes, on a sample limiter.\n  \
         2. In {}, {edit}.\n  \
         3. Run `bucketproof check` again.\n",
        language.file_to_edit()
    ))?;
    Ok(true)
}
