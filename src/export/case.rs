//! A case with all that it takes to judge an answer without this tool.

use serde::Serialize;
use serde_json::value::RawValue;

use crate::core::{Input, Number, Positive};
use crate::corpus::{Action, Case, ExpectedField, Quota, Scenario, Step, Suite};
use crate::drivers::Reference;
use crate::grade::{Bounds, Span, Strictness, bounds};
use crate::protocol::{Answer, Output, Traits};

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
    content: Content<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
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
        quota: ExportedQuota,
        epoch_s: u64,
        tolerance: Tolerance,
        steps: Vec<ExportedStep<'a>>,
    },
}

impl<'a> From<&'a Case> for ExportedCase<'a> {
    fn from(case: &'a Case) -> Self {
        let exact_only = case.is_exact_only();
        let strictness = if exact_only { Strictness::Exact } else { Strictness::Tolerant };
        let reply = Reference::reply(case);
        let answers = reply.answers();
        let bounds = bounds(case, answers, &Traits::default(), strictness);
        let tolerance = Tolerance::covering(answers, &bounds);
        let content = match &case.scenario {
            Scenario::Step(input, _) => {
                Content::Step { input: *input, tolerance, expectation: Expectation::new(&answers[0], &bounds[0]) }
            }
            Scenario::Validation(bad, _) => {
                let expect = ExpectedField { field: bad.field() };
                match serde_json::from_str(&bad.body) {
                    Ok(input) if !bad.raw => Content::BadInput { input, expect },
                    _ => Content::BadBody { body: &bad.body, expect },
                }
            }
            Scenario::Trace(trace) => Content::Trace {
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
struct ExportedQuota {
    capacity: Positive,
    refill_rate: Number,
    refill_tokens: u64,
    refill_period_s: u64,
}

impl From<Quota> for ExportedQuota {
    fn from(Quota { capacity, refill_rate: rate }: Quota) -> Self {
        let refill_rate = Number(rate.per_second());
        Self { capacity, refill_rate, refill_tokens: rate.tokens(), refill_period_s: rate.period_s() }
    }
}

#[derive(Serialize)]
struct ExportedStep<'a> {
    at_ns: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    request_count: Option<Positive>,
    #[serde(skip_serializing_if = "Option::is_none")]
    callers: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    retune: Option<ExportedQuota>,
    #[serde(flatten)]
    expectation: Option<Expectation>,
}

impl<'a> ExportedStep<'a> {
    fn new((Step { at_ns, action, key }, (answer, bounds)): (Step<'a>, (&Answer, &Bounds))) -> Self {
        // As in a golden trace, the outputs that follow from the others are left out.
        let answer = Answer { tokens_available: None, tokens_consumed: None, deficit: None, ..*answer };
        Self {
            at_ns,
            key,
            request_count: action.cost(),
            callers: if let Action::Race { callers, .. } = action { Some(callers) } else { None },
            retune: if let Action::Retune(quota) = action { Some(quota.into()) } else { None },
            expectation: action.cost().map(|_| Expectation::new(&answer, bounds)),
        }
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
        let decided = |span: Span| span.low == span.high;
        Self {
            expect: Answer { can_satisfy: answer.can_satisfy.filter(|_| decided(bounds.can_satisfy)), ..*answer },
            tie: !decided(if answer.admitted.is_some() { bounds.admitted } else { bounds.allowed }),
        }
    }
}

fn given_outputs<S: serde::Serializer>(answer: &Answer, serializer: S) -> Result<S::Ok, S::Error> {
    let outputs = [Output::Allowed, Output::Admitted].into_iter().chain(Output::OPTIONAL);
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
                    Some((span.high.min(f64::MAX) - expected).max(expected - span.low))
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
            seconds: widest(&[Output::WaitSeconds]),
        }
    }
}

/// Rounding to two digits takes off at most 5%, so 6% is added first.
fn two_digits_above(value: f64) -> Number {
    Number(format!("{:.1e}", value * 1.06).parse().expect("a printed double parses"))
}
