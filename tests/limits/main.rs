//! Input past a limit is refused in little memory, and a run that is cut short leaves nothing half-written.

#[path = "../support/mod.rs"]
mod support;

mod endless;
mod goldens;
mod http;
mod project;
mod writing;

fn main() -> std::process::ExitCode {
    writing::regenerate_if_asked();
    let trials = [endless::trials(), goldens::trials(), http::trials(), writing::trials()];
    // The limits are set with a POSIX shell's `ulimit`.
    support::run_trials(trials.into_iter().flatten().filter(|_| cfg!(unix)).collect())
}
