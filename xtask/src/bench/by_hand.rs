//! The scanner and the writer that are written by hand, each beside the library that would replace it.

use std::hint::black_box;

use bucketproof::internals::app::eval::Splitter;
use bucketproof::{Input, Outcome, decide};
use serde::Serialize;
use serde::de::IgnoredAny;

use super::core::typed;
use super::{Bench, Unit, race, row};

const LINES: usize = 100_000;

#[derive(Serialize)]
struct Answered {
    #[serde(flatten)]
    input: Input,
    #[serde(flatten)]
    outcome: Outcome,
    formula: &'static str,
}

pub(super) fn run(bench: &mut Bench) -> anyhow::Result<()> {
    let inputs = (0..LINES).map(|_| typed(&mut bench.rng)).map(|[a, b, c, d, e]| Input::new(a, b, c, d, e).map(decide));
    let decisions = inputs.collect::<Result<Vec<_>, _>>()?;
    let lines: String = decisions.iter().map(|decision| serde_json::json!(decision.input).to_string() + "\n").collect();
    let formula = "tokens_available = min(capacity, tokens + elapsed * refill_rate)";
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    let [written, serialized, split, streamed] = race(
        15,
        [
            &mut || {
                ours.clear();
                decisions.iter().for_each(|decision| decision.write_json(&mut ours));
                Ok(())
            },
            &mut || {
                theirs.clear();
                let mut all = decisions.iter().map(|one| Answered { input: one.input, outcome: one.outcome, formula });
                Ok(all.try_for_each(|answered| serde_json::to_writer(&mut theirs, &answered))?)
            },
            &mut || {
                Splitter::default().feed(lines.as_bytes(), &mut |piece| _ = black_box(piece));
                Ok(())
            },
            &mut || {
                black_box(serde_json::Deserializer::from_slice(lines.as_bytes()).into_iter::<IgnoredAny>().count());
                Ok(())
            },
        ],
    )?
    .map(|seconds| seconds / LINES as f64);
    anyhow::ensure!(ours == theirs, "the two writers differ");
    row("writing one answer, by hand", written, "serde_json", serialized, Unit::Time, "above 1x");
    row("finding where one input ends, by hand", split, "serde_json's stream", streamed, Unit::Time, "above 1x");
    Ok(())
}
