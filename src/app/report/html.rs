//! One self-contained page, with no script: each harm with its cause, then the matrix.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::causes::causes;
use super::html_failures::failures;
use super::matrix::{cell, matrix, worst};
use super::{Report, wording};
use crate::app::gate::{Judgement, Tested};
use crate::run::{Status, describe_failure};
use crate::text::{excerpt, printable};

const PAGE_STYLE: &str = include_str!("../web/page/style.css");
const REPORT_STYLE: &str = include_str!("report.css");

pub(super) fn render(report: &Report<'_>) -> String {
    let judgement = report.judgement;
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "bucketproof: " (wording::verdict(judgement)) }
                style { (PreEscaped(PAGE_STYLE)) (PreEscaped(REPORT_STYLE)) }
            }
            body {
                main.stack {
                    (overview(report))
                    @for (column, tested) in judgement.tested.iter().enumerate() {
                        (failures(report, tested, &causes(tested), column))
                    }
                    (problems(judgement))
                    (notes(report))
                    (table(judgement))
                    (disagreements(judgement))
                    @for (column, tested) in judgement.tested.iter().enumerate() {
                        @if tested.attempt.is_ok() { (implementation(tested, column)) }
                    }
                }
            }
        }
    };
    page.into_string() + "\n"
}

fn overview(report: &Report<'_>) -> Markup {
    let judgement = report.judgement;
    html! {
        header {
            h1 class=(if judgement.exit_status() == 0 { "pass" } else { "fail" }) { (wording::verdict(judgement)) }
            p.muted { (judgement.counts()) " · bucketproof " (env!("CARGO_PKG_VERSION")) }
        }
    }
}

fn notes(report: &Report<'_>) -> Markup {
    html! {
        @if !report.notes.is_empty() { section.card { @for note in &report.notes { p { (printable(note)) } } } }
    }
}

fn problems(judgement: &Judgement<'_>) -> Markup {
    html! {
        @if !judgement.problems.is_empty() {
            section.card {
                h2 { "Problems" }
                @for problem in &judgement.problems {
                    div.problem {
                        p { span.mark.fail { (problem.kind.label()) } }
                        pre.failure { (wording::problem(problem, usize::MAX)) }
                    }
                }
            }
        }
    }
}

fn table(judgement: &Judgement<'_>) -> Markup {
    let rows = matrix(judgement);
    html! {
        @if !rows.is_empty() {
            section.card {
                h2 { "Groups" }
                p.muted { (wording::MATRIX_KEY) }
                div.scroll { table {
                    thead { tr {
                        th scope="col" { "Group" }
                        @for tested in &judgement.tested { th scope="col" { (excerpt(&tested.name)) } }
                    } }
                    tbody {
                        @for row in &rows {
                            tr {
                                th scope="row" { (row.group) }
                                @for (column, &counts) in row.cells.iter().enumerate() {
                                    td {
                                        @match worst(counts) {
                                            Status::Passed => span.mark.pass { (cell(counts)) },
                                            Status::Skipped => span.mark title="none ran" { (cell(counts)) },
                                            Status::Failed => a.mark.fail href={ "#" (column) "-" (row.group) } { (cell(counts)) },
                                            Status::KnownFailure => a.mark.skip href={ "#" (column) "_known" } { (cell(counts)) },
                                        }
                                    }
                                }
                            }
                        }
                    }
                } }
            }
        }
    }
}

fn disagreements(judgement: &Judgement<'_>) -> Markup {
    html! {
        @if !judgement.disagreements.is_empty() {
            section.card {
                h2 { "Disagreements" }
                details open[judgement.disagreements.len() <= 10] {
                    summary { (wording::DISAGREEMENTS) ": " (judgement.disagreements.len()) }
                    div.scroll { table { tbody {
                        @for split in &judgement.disagreements {
                            tr { th scope="row" { code { (split.case) } } td { (wording::disagreement(split)) } }
                        }
                    } } }
                }
            }
        }
    }
}

fn implementation(tested: &Tested<'_>, column: usize) -> Markup {
    html! {
        section.card.stack {
            div {
                h2 { (excerpt(&tested.name)) }
                p { (tested.counts()) }
                dl.facts { @for (label, text) in wording::facts(tested, usize::MAX) { dt { (label) } dd { (text) } } }
            }
            (known_failures(tested, column))
            @if let Some(log) = wording::stderr(tested) { div { h3 { "Its stderr" } pre { (log) } } }
        }
    }
}

fn known_failures(tested: &Tested<'_>, column: usize) -> Markup {
    let known = tested.results().iter().filter_map(|graded| Some((graded, tested.known_reason(graded)?)));
    let known: Vec<_> = known.collect();
    html! {
        @if !known.is_empty() {
            details.more {
                summary { span.mark.skip { (known.len()) " known to fail" } }
                div id={ (column) "_known" } {
                    @for (graded, reason) in known {
                        details {
                            summary { code { (graded.case.id) } " " span.muted { (printable(reason)) } }
                            pre { (describe_failure(graded)) }
                        }
                    }
                }
            }
        }
    }
}
