//! `cargo xtask libraries`. The adapters live in the `libraries` test target, so that writes the page.

use std::process::Command;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> anyhow::Result<bool> {
    let page = crate::root().join("docs/libraries.md");
    let status = Command::new(env!("CARGO"))
        .args(["test", "--quiet", "--workspace", "--test", "libraries"])
        .env("BUCKETPROOF_LIBRARIES_PAGE", &page)
        .current_dir(crate::root())
        .status()?;
    anyhow::ensure!(status.success(), "the libraries could not all be checked; .ci/install installs them");
    println!("wrote {}", page.display());
    Ok(true)
}
