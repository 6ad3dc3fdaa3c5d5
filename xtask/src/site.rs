//! `cargo xtask site`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
use bucketproof::internals::text::write_atomically;

const TARGET: &str = "wasm32-unknown-unknown";

/// Lists the files that the last run wrote. No other file is ever replaced or removed.
const MANIFEST: &str = ".bucketproof-site";

#[derive(clap::Args)]
pub struct Args {
    /// Where to write it [default: target/site]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<bool> {
    let out = args.out.unwrap_or_else(|| crate::root().join("target/site"));
    ensure!(out.is_dir() || !out.exists(), "{} is not a folder", out.display());
    let page = crate::root().join("src/app/web/page");
    // The files in wasm/ come second, and so replace the server's transport.
    let mut files = BTreeMap::new();
    for path in [files_in(&page)?, files_in(&page.join("wasm"))?].concat() {
        files.insert(path.file_name().unwrap_or_default().to_string_lossy().into_owned(), path);
    }
    let build = crate::root().join("target/wasm");
    files.insert("core.wasm".to_owned(), build.join(TARGET).join("release/bucketproof_wasm.wasm"));

    let manifest = fs::read_to_string(out.join(MANIFEST)).unwrap_or_default();
    let is_ours = |name: &str| manifest.lines().any(|line| line == name);
    for name in files.keys() {
        let path = out.join(name);
        let is_free = path.symlink_metadata().map_or(true, |found| found.is_file() && is_ours(name));
        ensure!(is_free, "{} is not from this command, so nothing was written; choose another --out", path.display());
    }
    compile(&build)?;

    fs::create_dir_all(&out).with_context(|| format!("cannot make {}", out.display()))?;
    for path in files_in(&out)? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if is_ours(&name) && !files.contains_key(&*name) {
            fs::remove_file(&path)?;
        }
    }
    let write = |name: &str, contents: &[u8]| {
        write_atomically(&out.join(name), contents).with_context(|| format!("cannot write {name} in {}", out.display()))
    };
    // The manifest goes first, so that a run that is cut short can be repeated.
    write(MANIFEST, files.keys().map(|name| format!("{name}\n")).collect::<String>().as_bytes())?;
    for (name, source) in &files {
        write(name, &fs::read(source).with_context(|| format!("cannot read {}", source.display()))?)?;
    }
    println!("Wrote {} files to {}. Serve that folder with any web server.", files.len(), out.display());
    Ok(true)
}

fn files_in(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let entries = folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))?;
    let paths: Vec<_> = entries.map(|entry| entry.map(|entry| entry.path())).collect::<Result<_, _>>()?;
    Ok(paths.into_iter().filter(|path| path.is_file()).collect())
}

fn compile(build: &Path) -> anyhow::Result<()> {
    let installed = crate::root().join(".tools/wasm-rust/bin");
    let toolchains: [[OsString; 2]; 2] =
        [["cargo", "rustc"].map(OsString::from), ["cargo", "rustc"].map(|tool| installed.join(tool).into())];
    let [cargo, rustc] = toolchains.into_iter().find(|[_, rustc]| has_target(rustc)).with_context(|| {
        format!("no Rust toolchain here builds for {TARGET}; run `rustup target add {TARGET}`, or .ci/install")
    })?;
    let mut command = Command::new(cargo);
    command
        .current_dir(crate::root())
        .args(["build", "--release", "--package", "bucketproof-wasm", "--target", TARGET, "--target-dir"])
        .arg(build)
        .env("RUSTC", rustc)
        .env("CARGO_PROFILE_RELEASE_STRIP", "true");
    // Panic messages hold source paths, and a published file should not name its builder's home.
    if let Some(home) = std::env::home_dir() {
        command.env("CARGO_ENCODED_RUSTFLAGS", format!("--remap-path-prefix={}=~", home.display()));
    }
    ensure!(command.status().context("cannot start cargo")?.success(), "the WebAssembly build failed");
    Ok(())
}

fn has_target(rustc: &OsString) -> bool {
    let asked = Command::new(rustc).args(["--print", "target-libdir", "--target", TARGET]).output();
    asked.is_ok_and(|answer| Path::new(String::from_utf8_lossy(&answer.stdout).trim()).is_dir())
}
