//! `cargo xtask site`.

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> anyhow::Result<bool> {
    anyhow::bail!("not built yet")
}
