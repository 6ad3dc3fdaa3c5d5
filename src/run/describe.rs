//! One case in plain text: as it should go, or as it failed.

use crate::core::{Action, Answer, Field, Input, Nanos, Number, Output, Verdict, decide};
use crate::corpus::{Broken, Case, Content, Failure, Graded, Played, Reply, Step, Trace};
use crate::faults::Symptom;
use crate::grade::Mismatch;
use crate::text::{align_columns, excerpt, printable};

/// A long trace shows this many steps at its start, and twice as many at its end.
const CONTEXT: usize = 3;
/// How much of each end of a long key is shown.
const KEY_END: usize = 20;

/// A case with its working, as `show` prints it.
pub fn describe_case(case: &Case) -> String {
    format!("{}\n{}", heading(case), describe_working(case))
}

/// The working of a case, as it should go.
fn describe_working(case: &Case) -> String {
    match &case.content {
        Content::Step(input, _) => indented(&decide(*input).working().join("\n")),
        Content::Validation(input, _) => {
            let refusal = Input::from_json(&input.body).err().map(|error| serde_json::json!(error).to_string());
            indented(&format!("{}\n{}", excerpt(&input.body), refusal.unwrap_or_default()))
        }
        Content::Trace(trace) if case.suite.waits() => waiting_steps(trace, Reply::exact(case).answers(), None),
        Content::Trace(trace) => expected_steps(trace, Reply::exact(case).answers()),
    }
}

/// A failure that needs no other document: the case, the trace up to the first wrong step, and the working.
/// Empty if the case did not fail.
pub fn describe_failure(graded: &Graded<'_>) -> String {
    let Some(failure) = graded.failure() else { return String::new() };
    let mut detail = match (failure, &graded.case.content, &graded.reply) {
        (Failure::Wrong(_), Content::Trace(trace), Reply::Recorded(recording)) => recording.describe(trace.quota),
        (Failure::Wrong(mismatch), Content::Trace(trace), _) if graded.case.suite.waits() => {
            waiting_steps(trace, graded.reply.answers(), Some(mismatch))
        }
        (Failure::Wrong(mismatch), Content::Trace(trace), _) => failing_steps(trace, graded, mismatch),
        (Failure::Wrong(mismatch), Content::Step(input, _), _) => {
            indented(&format!("{}\n\n{mismatch}", decide(*input).working().join("\n")))
        }
        (_, Content::Validation(input, _), _) => indented(&format!("{}\n{failure}", excerpt(&input.body))),
        _ => indented(&failure.to_string()),
    };
    if let Some(explanation) = &graded.explanation {
        detail += &format!("\n{}", indented(explanation));
    }
    if let Reply::Broken(Broken { stderr, .. }) = &graded.reply
        && !stderr.is_empty()
    {
        detail += &indented(&format!("Its stderr:\n{}", indented(stderr)));
    }
    format!("FAIL {}\n{detail}", heading(graded.case))
}

/// What was measured, a sentence a line.
pub fn describe_symptom(symptom: &Symptom) -> String {
    indented(&symptom.sentences().join("\n"))
}

fn heading(case: &Case) -> String {
    let setting = match &case.content {
        Content::Step(input, _) => {
            let fields =
                Field::ALL.iter().zip(input.values()).map(|(field, value)| format!("{field} {}", Number(value)));
            format!("  ({})", fields.collect::<Vec<_>>().join(", "))
        }
        Content::Validation(..) => String::new(),
        Content::Trace(trace) if Trace::EPOCHS.contains(&trace.epoch_s) => format!("  ({})", trace.quota),
        Content::Trace(trace) => format!("  ({}, from {} s since 1970)", trace.quota, trace.epoch_s),
    };
    format!("{}{setting}\n{}", case.id, indented(&case.why))
}

fn indented(text: &str) -> String {
    printable(text).lines().map(|line| format!("  {line}").trim_end().to_owned() + "\n").collect()
}

fn expected_steps(trace: &Trace, answers: &[Answer]) -> String {
    let played: Vec<_> = trace.play().collect();
    let mut rows = vec![header(&["expected", "working"])];
    let mut first = 0;
    for run in &trace.runs {
        let steps = first..first + run.repeat as usize;
        first = steps.end;
        rows.extend(abridged(steps, answers, |index| {
            let answer = &answers[index];
            let wait = match (answer.can_satisfy, answer.wait_seconds) {
                (Some(false), _) => "; no wait will do".to_owned(),
                (_, Some(wait)) if wait > 0.0 => format!("; wait {} s", Number(wait)),
                _ => String::new(),
            };
            [row(index, &played[index]), vec![verdict(&played[index]), played[index].sum() + &wait]].concat()
        }));
    }
    align_columns(&rows)
}

fn failing_steps(trace: &Trace, graded: &Graded<'_>, mismatch: &Mismatch) -> String {
    let answers = graded.reply.answers();
    let played: Vec<_> = trace.play_following(answers, graded.design).take(mismatch.step + 1).collect();
    let mut rows = vec![header(&["expected", "got", ""])];
    rows.extend(abridged(0..played.len(), answers, |index| {
        let (step, got) = (&played[index], verdict(&played[index]));
        let is_wrong = index == mismatch.step;
        let expected = match (mismatch.output, answers[index].allowed) {
            (Output::Admitted, _) if is_wrong => format!("admit {}", mismatch.accepted.describe(mismatch.got)),
            (Output::Allowed, Some(allowed)) if is_wrong => {
                if allowed { Verdict::Deny } else { Verdict::Allow }.to_string()
            }
            (_, Some(allowed)) if allowed != step.is_covered() => "either".to_owned(),
            _ => got.clone(),
        };
        [row(index, step), vec![expected, got, if is_wrong { format!("<- {}", step.sum()) } else { String::new() }]]
            .concat()
    }));
    let table = align_columns(&rows);
    if matches!(mismatch.output, Output::Allowed | Output::Admitted) {
        table
    } else {
        format!("{table}\n  At step {}, {mismatch}.\n", mismatch.step + 1)
    }
}

/// When each caller is served. A failure stops where the wrong one was served, or should have been.
fn waiting_steps(trace: &Trace, answers: &[Answer], mismatch: Option<&Mismatch>) -> String {
    let went_first = |answer: &Answer| {
        answer.granted_ns.zip(mismatch).is_some_and(|(at, wrong)| at < wrong.got && at <= wrong.accepted.high)
    };
    let last =
        mismatch.map_or(answers.len(), |wrong| answers.iter().rposition(went_first).unwrap_or(0).max(wrong.step));
    let steps: Vec<_> = trace.steps().take(last + 1).collect();
    let mut rows = vec![["step", "arrives", "take", "served", ""].map(str::to_owned).to_vec()];
    let row = |index: usize| {
        let Step { at_ns, action, .. } = steps[index];
        let served = match (answers[index].granted_ns, action) {
            (Some(at), _) => Nanos(at.round() as u64).to_string(),
            (None, Action::Acquire { cancel_at: Some(at), .. }) => format!("no: cancelled at {at}"),
            (None, _) => "never".to_owned(),
        };
        let wrong = mismatch.filter(|wrong| wrong.step == index).map(|wrong| format!("<- {wrong}"));
        let cost = action.cost().map(|cost| cost.to_string());
        vec![
            (index + 1).to_string(),
            Nanos(at_ns).to_string(),
            cost.unwrap_or_default(),
            served,
            wrong.unwrap_or_default(),
        ]
    };
    let end = mismatch.map_or(steps.len(), |wrong| wrong.step + 1);
    rows.extend([0..end, end..steps.len()].into_iter().flat_map(|part| abridged(part, answers, row)));
    align_columns(&rows)
}

fn header(more: &[&str]) -> Vec<String> {
    ["step", "time", "take", "balance"].iter().chain(more).map(|&name| name.to_owned()).collect()
}

fn row(index: usize, played: &Played<'_>) -> Vec<String> {
    let take = match (played.step.action, played.step.key) {
        (Action::Take(cost), None) | (Action::Acquire { cost, .. }, _) => cost.to_string(),
        (Action::Take(cost), Some(key)) => format!("{cost} from \"{}\"", shown_key(key)),
        (Action::Race { cost, callers }, _) => format!("{cost} by {callers} callers"),
        (Action::Retune(quota), _) => format!("retune to {quota}"),
    };
    vec![(index + 1).to_string(), Nanos(played.step.at_ns).to_string(), take, played.shown(&played.balance)]
}

/// Long keys tend to differ at the end.
fn shown_key(key: &str) -> String {
    let letters: Vec<_> = key.chars().collect();
    if letters.len() <= 3 * KEY_END {
        return excerpt(key);
    }
    let [start, end] = [&letters[..KEY_END], &letters[letters.len() - KEY_END..]].map(String::from_iter);
    excerpt(&format!("{start}...{end}"))
}

fn verdict(played: &Played<'_>) -> String {
    Verdict::of(&played.answer, Some(played.step.action)).map_or("-".to_owned(), |verdict| verdict.to_string())
}

/// The rows of `steps`, with the middle of a long stretch counted instead.
fn abridged(steps: std::ops::Range<usize>, answers: &[Answer], row: impl Fn(usize) -> Vec<String>) -> Vec<Vec<String>> {
    if steps.len() <= 4 * CONTEXT {
        return steps.map(row).collect();
    }
    let hidden = steps.start + CONTEXT..steps.end - 2 * CONTEXT;
    let allowed = answers[hidden.clone()].iter().filter(|answer| answer.allowed == Some(true)).count();
    let verdicts =
        if answers[hidden.start].allowed.is_some() { format!(", {allowed} of them allowed") } else { String::new() };
    let gap = vec![format!("... {} more steps{verdicts}", hidden.len())];
    (steps.start..hidden.start).map(&row).chain([gap]).chain((hidden.end..steps.end).map(&row)).collect()
}
