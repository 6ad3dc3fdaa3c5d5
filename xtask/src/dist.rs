//! `cargo xtask dist`.

use std::fs;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use bucketproof::internals::text::write_atomically;
use flate2::Compression;
use flate2::write::GzEncoder;
use tempfile::TempDir;

const BESIDE_THE_BINARY: [&str; 3] = ["README.md", "LICENSE-APACHE", "LICENSE-MIT"];

#[derive(clap::Args)]
pub struct Args {
    /// Where to write them [default: target/dist]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Package a debug build, which is quick to make and slow to run
    #[arg(long)]
    debug: bool,
}

pub fn run(args: Args) -> Result<bool> {
    let maturin = crate::find_program("maturin")
        .context("maturin builds the wheel, and it is not on PATH; install it with `pipx install maturin` or `pip install maturin`")?;
    let out = args.out.unwrap_or_else(|| crate::root().join("target/dist"));
    fs::create_dir_all(&out).with_context(|| format!("cannot make the folder {}", out.display()))?;
    let platform = host_platform()?;

    let (wheel_name, wheel) = build_wheel(&maturin, args.debug)?;
    let folder = format!("bucketproof-{platform}");
    let archive = archive(&folder, &wheel)?;
    for (name, contents) in [(format!("{folder}.tar.gz"), archive), (wheel_name, wheel)] {
        let path = out.join(name);
        write_atomically(&path, &contents).with_context(|| format!("cannot write {}", path.display()))?;
        println!("Wrote {}", path.display());
    }
    Ok(true)
}

/// Such as `x86_64-unknown-linux-gnu`.
fn host_platform() -> Result<String> {
    let answer = Command::new("rustc").args(["--print", "host-tuple"]).output().context("cannot start rustc")?;
    ensure!(answer.status.success(), "rustc did not name this platform");
    Ok(String::from_utf8(answer.stdout)?.trim().to_owned())
}

/// The wheel's file name and contents.
fn build_wheel(maturin: &Path, debug: bool) -> Result<(String, Vec<u8>)> {
    let folder = TempDir::new()?;
    let mut command = crate::build_tool(maturin);
    // The archive is named for the host.
    command.env_remove("CARGO_BUILD_TARGET");
    command.args(["build", "--profile", if debug { "dev" } else { "release" }, "--out"]).arg(folder.path());
    ensure!(command.status().context("cannot start maturin")?.success(), "maturin could not build the wheel");
    let wheel = folder.path().read_dir()?.next().context("maturin wrote no wheel")??;
    Ok((wheel.file_name().to_string_lossy().into_owned(), fs::read(wheel.path())?))
}

/// A gzipped tar of one folder, with the very binary that the wheel holds.
fn archive(folder: &str, wheel: &[u8]) -> Result<Vec<u8>> {
    let binary_name = format!("bucketproof{}", std::env::consts::EXE_SUFFIX);
    let mut wheel = zip::ZipArchive::new(Cursor::new(wheel))?;
    let script = format!(".data/scripts/{binary_name}");
    let index = wheel
        .file_names()
        .position(|name| name.is_ok_and(|name| name.ends_with(&script)))
        .context("the wheel holds no binary")?;
    let mut binary = Vec::new();
    wheel.by_index(index)?.read_to_end(&mut binary)?;

    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
    let mut add = |name: &str, mode: u32, contents: &[u8]| -> Result<()> {
        let mut header = tar::Header::new_gnu();
        header.set_mode(mode);
        header.set_size(contents.len() as u64);
        header.set_mtime(SystemTime::UNIX_EPOCH.elapsed()?.as_secs());
        Ok(tar.append_data(&mut header, format!("{folder}/{name}"), contents)?)
    };
    add(&binary_name, 0o755, &binary)?;
    for name in BESIDE_THE_BINARY {
        add(name, 0o644, &fs::read(crate::root().join(name))?)?;
    }
    Ok(tar.into_inner()?.finish()?)
}
