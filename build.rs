//! Rebuilds the embedded corpus when a golden is added or changed.

fn main() {
    println!("cargo::rerun-if-changed=goldens");
}
