//! The commands that run one case.

use crate::corpus::{Case, Content};

/// Each with what it runs the case on. No id, number or rate has a character that a shell reads as special.
pub(super) fn commands(case: &Case) -> Vec<(&'static str, String)> {
    let quota = case.trace().filter(|_| case.is_scenario()).map(|trace| trace.quota);
    let at_quota = quota.map(|quota| format!(" --capacity {} --rate {}", quota.capacity, quota.refill_rate));
    let command =
        |flags: &str| format!("bucketproof check{flags} --only {}{}", case.id, at_quota.as_deref().unwrap_or(""));
    let on_yours = match &case.content {
        Content::Validation(input, _) if input.raw => ("On your endpoint, at URL", command(" --url URL")),
        _ => ("On the limiter in your bucketproof.toml", command(if case.is_exact_only() { " --exact" } else { "" })),
    };
    let on_the_core = (!case.is_for_unit_cost_alone()).then(|| ("On the built-in core", command(" --core")));
    [on_yours].into_iter().chain(on_the_core).collect()
}
