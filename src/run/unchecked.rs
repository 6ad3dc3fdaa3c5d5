//! What a pass does not speak for.

use crate::corpus::{Grade, Graded, Suite};
use crate::drivers::Hello;

pub const SAMPLE: &str = "is the sample limiter that `bucketproof init` wrote, so none of your code was checked. \
    Plug your own limiter in.";

const ASPECTS: [(Suite, &str); 6] = [
    (Suite::Race, "concurrency"),
    (Suite::Keys, "separate keys"),
    (Suite::Acquire, "calls that wait"),
    (Suite::Queue, "queues of waiters"),
    (Suite::Rewind, "a clock that steps back"),
    (Suite::Retune, "changes of quota"),
];

/// A line or two on what these results do not check, and how to turn it on.
pub(super) fn unchecked(hello: &Hello, results: &[Graded<'_>]) -> Vec<String> {
    let refused = |suite| {
        let mut cases = results.iter().filter(|graded| graded.case.suite == suite).peekable();
        cases.peek().is_some() && cases.all(|graded| matches!(graded.grade, Grade::Skip(_)))
    };
    let answers = results.iter().flat_map(|graded| graded.reply.answers());
    let mut denials = answers.filter(|answer| answer.allowed == Some(false)).peekable();
    let gives_waits = denials.peek().is_none() || denials.any(|answer| answer.wait_seconds.is_some());
    let missing = ASPECTS.iter().filter(|(suite, _)| !hello.suites.contains(suite) || refused(*suite));
    let (suites, aspects): (Vec<_>, Vec<_>) = missing.map(|(suite, aspect)| (suite.name(), *aspect)).unzip();
    let (aspects, names) = (aspects.join(", "), suites.join(", "));
    let of_suites = match suites.len() {
        0 => None,
        _ if hello.raw_bodies => Some(format!("anything kept between requests, {aspects}. Those need an adapter")),
        1 => Some(format!("{aspects}. To check that, list and serve the suite {names}")),
        _ => Some(format!("{aspects}. To check those, list and serve the suites {names}")),
    };
    let of_waits = (!gives_waits).then(|| "waits. To check them, give wait_seconds with each denial".to_owned());
    of_suites.into_iter().chain(of_waits).collect()
}
