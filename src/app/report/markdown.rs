//! Markdown for a GitHub job summary. The verdict comes first, since the end may be cut.

use super::causes::causes;
use super::matrix::{cell, matrix, worst};
use super::{Report, wording};
use crate::app::gate::{Disagreement, Tested};
use crate::run::Status;
use crate::text::{excerpt, printable};

/// GitHub drops a summary of more than 1 MiB whole.
const MAX_BYTES: usize = 1_000_000;
const CUT: &str = "Some of this report is left out, to fit a job summary. The HTML and JSON reports have all of it.\n";
/// How many ids, reasons or disagreements a list holds.
const MANY: usize = 50;

pub(super) fn render(report: &Report<'_>) -> String {
    let judgement = report.judgement;
    let mark = mark(if judgement.exit_status() == 0 { Status::Passed } else { Status::Failed });
    let mut blocks =
        vec![format!("## {mark}bucketproof: {}\n\n{}\n", escaped(&wording::verdict(judgement)), judgement.counts())];
    let most = report.few().max(MANY);
    for problem in &judgement.problems {
        blocks.push(format!("**{}**\n\n{}", problem.kind.label(), fenced(&wording::problem(problem, most))));
    }
    blocks.extend(report.notes.iter().map(|note| format!("> {}\n", escaped(note))));
    blocks.extend(table(report));
    if !judgement.disagreements.is_empty() {
        let all = &judgement.disagreements;
        let line = |split: &Disagreement| format!("- `{}` {}\n", split.case, escaped(&wording::disagreement(split)));
        let rest = if all.len() > most { format!("- and {} more\n", all.len() - most) } else { String::new() };
        let lines: String = all.iter().take(most).map(line).collect();
        blocks.push(format!("### Disagreements\n\n{}:\n\n{lines}{rest}", wording::DISAGREEMENTS));
    }
    for tested in judgement.tested.iter().filter(|tested| tested.attempt.is_ok()) {
        blocks.extend(implementation(report, tested, most));
    }
    let (mut markdown, mut cut) = (String::new(), false);
    for block in blocks {
        if markdown.len() + block.len() < MAX_BYTES {
            markdown = markdown + &block + "\n";
        } else {
            cut = true;
        }
    }
    markdown + if cut { CUT } else { "" }
}

fn table(report: &Report<'_>) -> Option<String> {
    let (tested, rows) = (&report.judgement.tested, matrix(report.judgement));
    let names: String = tested.iter().map(|tested| format!(" {} |", escaped(&excerpt(&tested.name)))).collect();
    let mut table = format!("{}\n\n| group |{names}\n|---|{}\n", wording::MATRIX_KEY, "---|".repeat(tested.len()));
    for row in &rows {
        let cells: String =
            row.cells.iter().map(|&counts| format!(" {}{} |", mark(worst(counts)), cell(counts))).collect();
        table += &format!("| {} |{cells}\n", row.group);
    }
    (!rows.is_empty()).then_some(table)
}

fn implementation(report: &Report<'_>, tested: &Tested<'_>, most: usize) -> Vec<String> {
    let facts =
        wording::facts(tested, most).into_iter().map(|(label, text)| format!("- {label}: {}\n", escaped(&text)));
    let facts: String = facts.collect();
    let mut blocks = vec![format!("### {}\n\n- {}\n{facts}", escaped(&excerpt(&tested.name)), tested.counts())];
    for cause in causes(tested) {
        let shown = if report.all_failures { cause.failures.len() } else { 1 };
        blocks.push(format!(
            "**It {}** ({} failing): {}\n",
            cause.harm.headline(),
            cause.failures.len(),
            escaped(&cause.title)
        ));
        for (index, graded) in cause.failures[..shown].iter().enumerate() {
            blocks.push(fenced(&report.failure(tested, graded, Some(&cause).filter(|_| index == 0))));
        }
        if shown < cause.failures.len() {
            blocks.push(format!("Also: {}\n", escaped(&wording::id_list(&cause.ids()[shown..], most))));
        }
    }
    blocks.extend(wording::stderr(tested).map(|log| format!("Its stderr:\n\n{}", fenced(&log))));
    blocks
}

fn mark(status: Status) -> &'static str {
    match status {
        Status::Passed => "✅ ",
        Status::Failed => "❌ ",
        Status::KnownFailure => "⚠️ ",
        Status::Skipped => "",
    }
}

/// Text that stays text within a line, also in a table. A bare address would become a link.
fn escaped(text: &str) -> String {
    let mut markdown = String::with_capacity(text.len());
    for character in printable(text).chars() {
        match character {
            '\n' => markdown.push(' '),
            '<' => markdown.push_str("&lt;"),
            '>' => markdown.push_str("&gt;"),
            '&' => markdown.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' | '@' => markdown.extend(['\\', character]),
            _ => markdown.push(character),
        }
    }
    markdown.replace("://", "\\://").replace("www.", "www\\.")
}

/// A code block whose fence is longer than any in the text.
fn fenced(text: &str) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}text\n{}\n{fence}\n", text.trim_end())
}
