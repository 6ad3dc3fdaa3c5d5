//! The failures in the HTML report. Each begins with its harm, cause, fix and rerun, so that a link lands on those.

use std::collections::HashSet;

use maud::{Markup, html};

use super::causes::Cause;
use super::{Report, wording};
use crate::app::gate::Tested;
use crate::corpus::Graded;
use crate::run::describe_failure;
use crate::text::printable;

/// A card for each cause. The first failure of each group of cases is where that cell of the matrix leads.
pub(super) fn failures(report: &Report<'_>, tested: &Tested<'_>, causes: &[Cause<'_>], column: usize) -> Markup {
    let mut linked = HashSet::new();
    let mut card = |cause: &Cause<'_>| {
        let mut anchor = |graded: &Graded<'_>| {
            let group = graded.case.group();
            linked.insert(group.to_owned()).then(|| format!("{column}-{group}"))
        };
        let (first, others) = (cause.failures[0], &cause.failures[1..]);
        html! {
            section.card.harm id=[anchor(first)] {
                h2 { (wording::headline(&tested.name, first)) }
                (answer(report, tested, cause, first, None))
                @if let Some(symptom) = cause.symptom { p { (printable(&symptom.sentences().join(" "))) } }
                (working(first))
                @if !others.is_empty() {
                    details.more {
                        summary { (others.len()) " more like it" }
                        @for graded in others {
                            details {
                                summary { code { (graded.case.id) } }
                                (answer(report, tested, cause, graded, anchor(graded)))
                                (working(graded))
                            }
                        }
                    }
                }
            }
        }
    };
    html! { @for cause in causes { (card(cause)) } }
}

fn answer(
    report: &Report<'_>,
    tested: &Tested<'_>,
    cause: &Cause<'_>,
    graded: &Graded<'_>,
    id: Option<String>,
) -> Markup {
    let is_under_heading = graded.case.id == cause.failures[0].case.id;
    html! {
        dl.answer id=[id] {
            @if !is_under_heading { dt { "Harm" } dd { (wording::headline(&tested.name, graded)) } }
            dt { "Likely cause" }
            @match cause.finding {
                Some(finding) => {
                    dd { (printable(&finding.cause)) " " span.muted { "(" (finding.share()) ")" } }
                    dt { "Fix" } dd { (printable(&finding.fix)) }
                }
                None => dd { "none was found. What these failures share: " (cause.title) },
            }
            @if let Some(why) = tested.why_uncovered(graded) { dt { "Not covered" } dd { (printable(why)) } }
            dt { "Rerun" } dd { code { (printable(&report.rerun(tested, &graded.case.id))) } }
        }
    }
}

/// Each line is a block, so that one that wraps is indented under itself.
fn working(graded: &Graded<'_>) -> Markup {
    html! { pre { @for line in printable(&describe_failure(graded)).lines() { span { (line) "\n" } } } }
}
