//! A case with all that it takes to judge an answer without this tool.

use serde::Serialize;
use serde_json::value::RawValue;

use crate::core::{Answer, Input, Number, Output, Traits};
use crate::corpus::{Case, Content, ExpectedField, Reply, Step, Suite, bounds};
use crate::drivers::{SentQuota, SentStep};
use crate::grade::{Bounds, Strictness};

/// One line of `cases.jsonl`; `case.schema.json` describes it.
#[derive(Serialize)]
pub(super) struct ExportedCase<'a> {
    id: &'a str,
    suite: Suite,
    why: &'a str,
    tags: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<&'a str>,
    exact_only: bool,
    #[serde(flatten)]
    content: Asked<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Asked<'a> {
    Step {
        input: Input,
        tolerance: Tolerance,
        #[serde(flatten)]
        expectation: Expectation,
    },
    BadInput {
        input: &'a RawValue,
        expect: ExpectedField,
    },
    BadBody {
        body: &'a str,
        expect: ExpectedField,
    },
    Trace {
        #[serde(flatten)]
        quota: SentQuota,
        epoch_s: u64,
        tolerance: Tolerance,
        steps: Vec<ExportedStep<'a>>,
    },
}

impl<'a> From<&'a Case> for ExportedCase<'a> {
    fn from(case: &'a Case) -> Self {
        let exact_only = case.is_exact_only();
        let strictness = if exact_only { Strictness::Exact } else { Strictness::Tolerant };
        let reply = Reply::exact(case);
        let answers = reply.answers();
        let bounds: Vec<_> = bounds(case, answers, &Traits::default(), strictness).collect();
        let tolerance = Tolerance::covering(answers, &bounds);
        let content = match &case.content {
            Content::Step(input, _) => {
                Asked::Step { input: *input, tolerance, expectation: Expectation::new(&answers[0], &bounds[0]) }
            }
            Content::Validation(bad, _) => {
                let expect = ExpectedField { field: bad.field() };
                match serde_json::from_str(&bad.body) {
                    Ok(input) if !bad.raw => Asked::BadInput { input, expect },
                    _ => Asked::BadBody { body: &bad.body, expect },
                }
            }
            Content::Trace(trace) => Asked::Trace {
                quota: trace.quota.into(),
                epoch_s: trace.epoch_s,
                tolerance,
                steps: trace.steps().zip(answers.iter().zip(&bounds)).map(ExportedStep::new).collect(),
            },
        };
        let Case { id, suite, why, tags, source, .. } = case;
        Self { id, suite: *suite, why, tags, source: source.as_deref(), exact_only, content }
    }
}

#[derive(Serialize)]
struct ExportedStep<'a> {
    #[serde(flatten)]
    step: SentStep<'a>,
    #[serde(flatten)]
    expectation: Option<Expectation>,
}

impl<'a> ExportedStep<'a> {
    fn new((step, (answer, bounds)): (Step<'a>, (&Answer, &Bounds))) -> Self {
        // As in a golden trace, the outputs that follow from the others are left out.
        let answer =
            Answer { tokens_available: None, tokens_consumed: None, deficit: None, reset_seconds: None, ..*answer };
        Self { step: step.into(), expectation: step.action.cost().map(|_| Expectation::new(&answer, bounds)) }
    }
}

#[derive(Serialize)]
struct Expectation {
    #[serde(serialize_with = "given_outputs")]
    expect: Answer,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    tie: bool,
}

impl Expectation {
    fn new(answer: &Answer, bounds: &Bounds) -> Self {
        Self {
            expect: Answer {
                can_satisfy: answer.can_satisfy.filter(|_| bounds.can_satisfy.only().is_some()),
                ..*answer
            },
            tie: answer.admitted.map_or(answer.allowed.is_some() && bounds.allowed.only().is_none(), |_| {
                bounds.admitted.only().is_none()
            }),
        }
    }
}

fn given_outputs<S: serde::Serializer>(answer: &Answer, serializer: S) -> Result<S::Ok, S::Error> {
    let outputs = [Output::Allowed, Output::Admitted, Output::GrantedNs].into_iter().chain(Output::OPTIONAL);
    serializer.collect_map(outputs.filter_map(|output| {
        let value = answer.get(output)?;
        let is_flag = matches!(output, Output::Allowed | Output::CanSatisfy);
        Some((output, if is_flag { (value == 1.0).into() } else { serde_json::json!(Number(value)) }))
    }))
}

/// How far from the expected numbers the grader's bounds reach, anywhere in a case.
#[derive(Serialize)]
struct Tolerance {
    tokens: Number,
    seconds: Number,
}

impl Tolerance {
    fn covering(answers: &[Answer], bounds: &[Bounds]) -> Self {
        let widest = |outputs: &[Output]| {
            let reaches = answers.iter().zip(bounds).flat_map(|(answer, bounds)| {
                outputs.iter().filter_map(|&output| {
                    let (expected, span) = (answer.get(output)?, bounds.get(output));
                    let reach = (span.high.min(f64::MAX) - expected).max(expected - span.low);
                    Some(if output == Output::GrantedNs { reach / 1e9 } else { reach })
                })
            });
            two_digits_above(reaches.fold(0.0, f64::max))
        };
        Self {
            tokens: widest(&[
                Output::TokensAvailable,
                Output::TokensRemaining,
                Output::TokensConsumed,
                Output::Deficit,
            ]),
            seconds: widest(&[Output::WaitSeconds, Output::GrantedNs]),
        }
    }
}

/// Rounding to two digits takes off at most 5%, so 6% is added first.
fn two_digits_above(value: f64) -> Number {
    Number(format!("{:.1e}", value * 1.06).parse().expect("a printed double parses"))
}
