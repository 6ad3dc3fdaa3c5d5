//! The `bucketproof` command.

fn main() -> std::process::ExitCode {
    bucketproof::main()
}
