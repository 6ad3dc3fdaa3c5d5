//! The report for a terminal or a log.

use anstyle::{AnsiColor, Style};

use super::causes::causes;
use super::matrix::{cell, matrix, worst};
use super::{Report, wording};
use crate::app::gate::Tested;
use crate::run::Status;
use crate::text::{align_columns, excerpt, printable};

/// How many causes get a failure in full, for each implementation.
const IN_FULL: usize = 3;
const BOLD: Style = Style::new().bold();

pub(super) fn render(report: &Report<'_>) -> String {
    let judgement = report.judgement;
    let checked = judgement.tested.iter().filter(|tested| tested.attempt.is_ok());
    let mut paragraphs: Vec<_> = checked.flat_map(|tested| implementation(report, tested)).collect();
    if judgement.tested.len() > 1 {
        paragraphs.extend([table(report), disagreements(report)]);
    }
    let problems = judgement.problems.iter().map(|problem| {
        let label = paint(Status::Failed, &problem.kind.label().to_uppercase());
        format!("{label} {}\n", wording::problem(problem, report.few()).replace('\n', "\n  "))
    });
    paragraphs.push(problems.collect());
    paragraphs.push(report.notes.iter().map(|note| printable(note) + "\n").collect());
    let status = if judgement.exit_status() == 0 { Status::Passed } else { Status::Failed };
    let verdict = if judgement.problems.is_empty() { String::new() } else { wording::verdict(judgement) + "\n" };
    paragraphs.push(paint(status, &format!("{verdict}{}", judgement.counts())) + "\n");
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    paragraphs.join("\n")
}

fn implementation(report: &Report<'_>, tested: &Tested<'_>) -> Vec<String> {
    let counts = if report.judgement.tested.len() > 1 { format!(": {}", tested.counts()) } else { String::new() };
    let mut facts: Vec<_> =
        wording::facts(tested, report.few()).into_iter().map(|(label, text)| vec![label.to_owned(), text]).collect();
    for index in (1..facts.len()).rev() {
        if facts[index][0] == facts[index - 1][0] {
            facts[index][0].clear();
        }
    }
    let mut paragraphs = failures(report, tested);
    paragraphs.push(format!("{BOLD}{}{BOLD:#}{counts}\n{}", excerpt(&tested.name), align_columns(&facts)));
    paragraphs.extend(wording::stderr(tested).map(|log| format!("Its stderr:\n  {}\n", log.replace('\n', "\n  "))));
    paragraphs
}

fn failures(report: &Report<'_>, tested: &Tested<'_>) -> Vec<String> {
    let (mut paragraphs, mut brief, mut hidden) = (Vec::new(), String::new(), 0);
    let causes = causes(tested);
    for (index, cause) in causes.iter().enumerate() {
        let ids = cause.ids();
        let shown = match index {
            _ if report.all_failures => ids.len(),
            _ if index < IN_FULL || cause.finding.is_some() => 1,
            _ => 0,
        };
        hidden += ids.len() - shown;
        for (index, graded) in cause.failures[..shown].iter().enumerate() {
            let group = Some(cause).filter(|_| index == 0);
            paragraphs.extend(group.map(|_| paint(Status::Failed, &wording::headline(&tested.name, graded)) + "\n"));
            paragraphs.push(report.failure(tested, graded, group));
        }
        let others = wording::id_list(&ids[shown..], report.few());
        match paragraphs.last_mut() {
            _ if others.is_empty() => {}
            Some(last) if shown > 0 => *last += &format!("{} more like it: {others}\n", ids.len() - shown),
            _ if index < IN_FULL + report.few() => {
                brief += &format!("{} more ({}): {others}\n", ids.len(), excerpt(&cause.title));
            }
            _ => {}
        }
    }
    if hidden > 0 {
        paragraphs.push(format!("{brief}--all-failures shows the other {hidden} in full.\n"));
    }
    paragraphs
}

fn table(report: &Report<'_>) -> String {
    let rows = matrix(report.judgement);
    if rows.is_empty() {
        return String::new();
    }
    // Every cell has colour codes of one length, so that the columns still line up.
    let heading = |text: &str| styled(AnsiColor::Cyan.on_default(), text);
    let names = report.judgement.tested.iter().map(|tested| heading(&excerpt(&tested.name)));
    let mut lines = vec![["group".to_owned()].into_iter().chain(names).collect()];
    for row in rows {
        let cells = row.cells.iter().map(|&counts| styled(colour(worst(counts)), &cell(counts)));
        lines.push([row.group.to_owned()].into_iter().chain(cells).collect());
    }
    format!("{}\n{}", wording::MATRIX_KEY, align_columns(&lines))
}

fn disagreements(report: &Report<'_>) -> String {
    let all = &report.judgement.disagreements;
    if all.is_empty() {
        return String::new();
    }
    let shown = all.iter().take(report.few()).map(|split| vec![split.case.clone(), wording::disagreement(split)]);
    let mut rows: Vec<_> = shown.collect();
    if all.len() > rows.len() {
        rows.push(vec![format!("and {} more, which --all-failures shows", all.len() - rows.len())]);
    }
    format!("{}:\n{}", wording::DISAGREEMENTS, align_columns(&rows))
}

fn colour(status: Status) -> Style {
    match status {
        Status::Passed => AnsiColor::Green,
        Status::Failed => AnsiColor::Red,
        Status::KnownFailure => AnsiColor::Yellow,
        Status::Skipped => AnsiColor::BrightBlack,
    }
    .on_default()
}

fn paint(status: Status, text: &str) -> String {
    styled(colour(status).bold(), text)
}

fn styled(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}
