//! The built-in corpus, for reviewers.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::form::Form;
use super::step_plot::step_plot;
use super::trace_plot::trace_plot;
use crate::core::{Field, Number, decide};
use crate::corpus::{Case, Corpus, Scenario, Suite};
use crate::faults::{self, caught_by};
use crate::run::describe_working;

pub(super) static CORPUS: LazyLock<Corpus> = LazyLock::new(Corpus::embedded);

/// What the list shows and searches. The other calls name a case by its place in this list.
pub(super) fn list() -> Value {
    json!({ "cases": CORPUS.cases().iter().map(summary).collect::<Vec<_>>(), "suites": Suite::ALL, "faults": faults::all().collect::<Vec<_>>() })
}

fn summary(case: &Case) -> Value {
    json!({ "id": case.id, "suite": case.suite, "why": case.why, "tags": case.tags, "source": case.source })
}

/// The places of the cases that catch each fault. It runs every fault on every case, so the page asks only when it must.
pub(super) fn catchers() -> Value {
    static CATCHERS: LazyLock<Value> = LazyLock::new(|| {
        let caught: Vec<_> = CORPUS.cases().iter().map(caught_by).collect();
        let places = |id| -> Value {
            (0..caught.len()).filter(|&place| caught[place].iter().any(|fault| fault.id == id)).collect()
        };
        faults::all().map(|fault| (fault.id, places(fault.id))).collect()
    });
    CATCHERS.clone()
}

/// All about the case that `id` names.
pub(super) fn detail(form: &mut Form<'_>) -> Option<Value> {
    let case = form.read("id", |id| CORPUS.get(id).ok_or_else(|| format!("No case has the id {id:?}.")))?;
    let (given, plot) = match &case.scenario {
        Scenario::Step(input, _) => {
            let given =
                Field::ALL.iter().zip(input.values()).map(|(field, value)| (field.name(), Number(value).to_string()));
            (given.collect(), Some(step_plot(decide(*input))))
        }
        Scenario::Validation(..) => (Vec::new(), None),
        Scenario::Trace(trace) => {
            let given = vec![
                ("capacity", trace.quota.capacity.to_string()),
                ("refill_rate", trace.quota.refill_rate.to_string()),
                ("steps", trace.step_count().to_string()),
            ];
            (given, Some(trace_plot(trace)))
        }
    };
    Some(json!({
        "case": summary(case),
        "file": CORPUS.file_of(case),
        "anchor": case.anchor,
        "exact_only": case.is_exact_only(),
        "given": given,
        "working": describe_working(case),
        "plot": plot,
        "faults": caught_by(case),
    }))
}
