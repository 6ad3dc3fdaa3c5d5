//! The cases, for reviewers: the built-in ones, or the scenarios at a quota that the form gives.

use std::sync::{Arc, LazyLock};

use serde_json::{Value, json};

use super::commands::commands;
use super::form::Form;
use super::step_plot::step_plot;
use super::trace_plot::trace_plot;
use super::waiting_plot::waiting_plots;
use super::working::working;
use crate::core::{Field, Number, Quota, Rate, decide};
use crate::corpus::{Case, Content, Corpus, coverage};
use crate::faults::{self, caught_by};

static BUILT_IN: LazyLock<Arc<Corpus>> = LazyLock::new(|| Corpus::embedded().into());

fn corpus(form: &mut Form<'_>) -> Option<Arc<Corpus>> {
    if form.text("capacity").or(form.text("rate")).is_none() {
        return Some(BUILT_IN.clone());
    }
    let in_whole_terms = |text: &str| {
        let rate: Rate = text.parse()?;
        rate.in_whole_terms().ok_or_else(|| format!("{rate} is no ratio of whole numbers up to 2^53"))
    };
    let (capacity, refill_rate) = (form.number("capacity"), form.read("rate", in_whole_terms));
    let played = BUILT_IN.at_quotas(&[Quota { capacity: capacity?, refill_rate: refill_rate? }]);
    played.map_or_else(|error| form.refuse("capacity", error), |played| Some(played.into()))
}

fn case_in<'a>(corpus: &'a Corpus, form: &mut Form<'_>) -> Option<&'a Case> {
    form.read("id", |id| corpus.get(id).ok_or_else(|| format!("No case has the id {id:?}.")))
}

/// What the list shows and searches. Other calls name a case by its place in this list.
pub(super) fn list(form: &mut Form<'_>) -> Option<Value> {
    Some(json!({ "cases": corpus(form)?.cases().iter().map(summary).collect::<Vec<_>>() }))
}

fn summary(case: &Case) -> Value {
    let Case { id, suite, why, tags, source, .. } = case;
    json!({ "id": id, "suite": suite, "group": case.group(), "why": why, "tags": tags, "source": source })
}

pub(super) fn coverage(form: &mut Form<'_>) -> Option<Value> {
    Some(json!(coverage::tables(corpus(form)?.cases())))
}

/// The places of the cases that catch `fault`.
pub(super) fn catchers(form: &mut Form<'_>) -> Option<Value> {
    let named = |id| faults::all().find(|fault| fault.id == id).ok_or_else(|| format!("No fault has the id {id:?}."));
    let (fault, corpus) = (form.read("fault", named)?, corpus(form)?);
    let places = (0..corpus.cases().len()).filter(|&place| fault.is_caught_by(&corpus.cases()[place]));
    Some(json!({ "fault": fault, "places": places.collect::<Vec<_>>() }))
}

/// The faults that the case `id` catches. It runs them all, so it is kept apart from the case's quick [`detail`].
pub(super) fn caught(form: &mut Form<'_>) -> Option<Value> {
    let corpus = corpus(form)?;
    Some(json!({ "faults": caught_by(case_in(&corpus, form)?) }))
}

pub(super) fn detail(form: &mut Form<'_>) -> Option<Value> {
    let corpus = corpus(form)?;
    let case = case_in(&corpus, form)?;
    let (given, plots) = match &case.content {
        Content::Step(input, _) => {
            let given =
                Field::ALL.iter().zip(input.values()).map(|(field, value)| (field.name(), Number(value).to_string()));
            (given.collect(), vec![step_plot(decide(*input))])
        }
        Content::Validation(..) => (Vec::new(), Vec::new()),
        Content::Trace(trace) => {
            let given = vec![
                ("capacity", trace.quota.capacity.to_string()),
                ("refill_rate", trace.quota.refill_rate.to_string()),
                ("steps", trace.step_count().to_string()),
            ];
            (given, if case.suite.waits() { waiting_plots(trace, case.suite).into() } else { vec![trace_plot(trace)] })
        }
    };
    Some(json!({
        "case": summary(case),
        "file": corpus.file_of(case),
        "marks": marks(case),
        "commands": commands(case),
        "given": given,
        "working": working(case),
        "plots": plots,
    }))
}

/// What is special about a case, each with its meaning.
fn marks(case: &Case) -> Vec<(&'static str, &'static str)> {
    let is_raw = matches!(&case.content, Content::Validation(input, _) if input.raw);
    let marks = [
        (case.anchor, "anchor", "Its expected values are written out in its file, and are never regenerated."),
        (
            case.is_exact_only(),
            "exact only",
            "Only exact arithmetic can pass it, so a limiter gets it only under --exact.",
        ),
        (is_raw, "raw text", "Only this very text shows the fault. An endpoint can be sent it, and an adapter cannot."),
        (case.is_derived(), "@trace", "It is a step case, replayed as drain, wait, take."),
        (case.is_scenario(), "scenario", "Its steps are worked out from the quota that you gave."),
        (case.is_for_unit_cost_alone(), ":singly", "It is the long form, only for a limiter that declares unit_cost."),
    ];
    marks.into_iter().filter(|(applies, ..)| *applies).map(|(_, name, meaning)| (name, meaning)).collect()
}
