//! How much a set of cases may ask. With `repeat` a small file can ask a great deal, and a run keeps every answer.

use super::case::Case;

const MAX_STEPS: u64 = 5_000_000;
const MAX_KEY_BYTES: u64 = 64 << 20;

/// What the cases so far come to, with repeats and callers counted.
#[derive(Debug, Default)]
pub(super) struct Total {
    steps: u64,
    key_bytes: u64,
}

impl Total {
    /// Counts one more case, or says which limit it passes.
    pub fn add(&mut self, case: &Case) -> Result<(), String> {
        // Few limiters get the long form of a scenario, and its length is bounded.
        for run in case.trace().filter(|_| !case.is_for_unit_cost_alone()).into_iter().flat_map(|trace| &trace.runs) {
            self.steps += run.requests();
            self.key_bytes += run.requests() * run.key.as_ref().map_or(0, String::len) as u64;
        }
        let limit = match (self.steps > MAX_STEPS, self.key_bytes > MAX_KEY_BYTES) {
            (true, _) => format!("{MAX_STEPS} steps"),
            (_, true) => format!("{} MiB of keys", MAX_KEY_BYTES >> 20),
            _ => return Ok(()),
        };
        Err(format!("case {:?} takes all cases together over the limit of {limit}, with repeats counted", case.id))
    }
}
