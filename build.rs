//! Rebuilds the embedded corpus and page when a file is added or changed.

fn main() {
    println!("cargo::rerun-if-changed=goldens");
    println!("cargo::rerun-if-changed=src/app/web/page");
}
