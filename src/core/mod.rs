//! The exact decision, and the words that all else is said in: quotas, rates, time, answers and traits. It has no clock.

mod answer;
mod bucket;
mod decision;
mod exact;
mod input;
mod meaning;
mod number;
mod outcome;
mod parse;
mod quota;
mod rate;
mod rule;
mod small;
mod time;
mod traits;
mod units;

pub use answer::{Answer, Output, Verdict};
pub use bucket::Bucket;
pub use decision::{Decision, decide};
pub use exact::Exact;
pub use input::{Field, Flaw, Input, InvalidInput, NonNegative, Positive};
pub use number::{Number, number, round_to_digits};
pub use outcome::Outcome;
pub use quota::{Action, Quota};
pub use rate::{MAX_WHOLE, Rate};
pub use time::{Nanos, Period};
pub use traits::{Refill, Remaining, Starts, Traits};
pub use units::{Seconds, Tokens, TokensPerSecond};
