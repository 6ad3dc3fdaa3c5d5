//! Stdout.

use std::io::{self, Write};

/// Writes to stdout, dropping colour unless that is a terminal which wants it. A reader that has gone away is no error,
/// so that the exit status stays the verdict.
pub fn print(text: &str) -> anyhow::Result<()> {
    let mut stdout = anstream::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(anyhow::anyhow!("cannot write to stdout: {error}"))
        }
        _ => Ok(()),
    }
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub(super) enum TextOrJson {
    #[default]
    Text,
    Json,
}

impl TextOrJson {
    pub fn print(self, result: &impl serde::Serialize, text: impl FnOnce() -> String) -> anyhow::Result<bool> {
        print(&if self == Self::Json { serde_json::to_string_pretty(result)? + "\n" } else { text() })?;
        Ok(true)
    }
}
