//! Every golden against the core, a trial each.

fn main() -> std::process::ExitCode {
    bucketproof::harness::Harness::core(concat!(env!("CARGO_MANIFEST_DIR"), "/goldens")).run()
}
