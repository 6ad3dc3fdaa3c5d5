//! The `bucketproof` command.

fn main() -> std::process::ExitCode {
    bucketproof::cli::main()
}
