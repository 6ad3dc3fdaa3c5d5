//! `bucketproof audit`.

use std::path::PathBuf;

use super::simulate::{QuotaArgs, brief, count, describe_traffic};
use crate::core::Rate;
use crate::text::excerpt;
use crate::traffic::{Audit, AuditOptions, KeyViolations, LogOptions, Proof, Violation, audit};

/// The findings of each kind that the text shows.
const SHOWN: usize = 5;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  bucketproof audit --capacity 20 --rate 100/min --key-column tenant --decision-column status requests.csv
  bucketproof audit --capacity 20 --rate 100/min --key-column remote_addr --denial-status 503 access.log")]
pub struct Args {
    #[command(flatten)]
    quota: QuotaArgs,
    /// A CSV, JSON or access log of times and decisions; by default or with `-`, stdin
    log: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Reading the log")]
    reading: LogOptions,
    #[command(flatten, next_help_heading = "Judging it")]
    options: AuditOptions,
}

pub fn run(args: Args) -> anyhow::Result<bool> {
    let QuotaArgs { capacity, rate, format } = args.quota;
    let audit = audit(super::eval::open(args.log)?, capacity, &rate, &args.reading, &args.options)?;
    format.print(&audit, || describe(&audit, &rate))?;
    Ok(audit.passed)
}

fn describe(audit: &Audit, rate: &Rate) -> String {
    let Audit { capacity, decisions, resolution_s, jitter_s, .. } = audit;
    let others = [(decisions.unknown, "that may not have reached the limiter"), (decisions.skipped, "skipped")];
    let others = others.map(|(count, what)| if count > 0 { format!(", {count} {what}") } else { String::new() });
    let jitter = if jitter_s.0 > 0 { format!(", and off by up to {jitter_s}") } else { String::new() };
    let nginx = if audit.nginx { ", less what nginx rounds away" } else { "" };
    format!(
        "{}         {} admitted, {} denied{}\n\
         Quota:   capacity {capacity}, refilled at {rate}{nginx}\n\
         Times:   taken as rounded to {resolution_s}{jitter}\n\n{}",
        describe_traffic(&audit.traffic),
        decisions.admitted,
        decisions.denied,
        others.concat(),
        if audit.passed { describe_pass(audit) } else { describe_failure(audit) }
    )
}

fn describe_pass(audit: &Audit) -> String {
    let untried = "No request was denied, so the log does not show that the limiter would have stopped a burst.\n";
    let note = if audit.decisions.denied == 0 { untried } else { "" };
    let unseen = audit.refill_rate * (audit.resolution_s.0 + 2 * audit.jitter_s.0) as f64 / 1e9;
    let blur =
        format!("With times this coarse, a capacity that is off by {} may not show.\n", count(unseen.ceil(), "token"));
    let blur = if unseen >= 1.0 { blur.as_str() } else { "" };
    format!("Passed: the log shows no request that was wrongly admitted or wrongly denied.\n{note}{blur}")
}

fn describe_failure(audit: &Audit) -> String {
    let kinds = [
        (Violation::OverAdmission, audit.over_admissions, "too much got through", "admitted over the quota"),
        (Violation::WrongDenial, audit.wrong_denials, "too little got through", "denied within the quota"),
    ];
    let mut text = String::new();
    for (kind, total, harm, what) in kinds.into_iter().filter(|&(_, total, ..)| total > 0) {
        let findings: Vec<_> = audit.findings.iter().filter(|finding| finding.kind == kind).collect();
        text += &format!("Failed: {harm}. {} {what}.\n\n", count(total as f64, "request"));
        text.extend(findings.iter().take(SHOWN).map(|finding| describe_finding(finding)));
        if findings.len() > SHOWN {
            text += &format!("  More keys did the same; --format json lists {}.\n", findings.len());
        }
        text += "\n";
    }
    let fits: Vec<_> = audit.fits.iter().map(|fit| format!("capacity {} at {}", fit.capacity, fit.rate)).collect();
    let part = match audit.fit_requests {
        all if all == audit.traffic.requests - audit.decisions.skipped => "The log".to_owned(),
        some => format!("A part of the log ({some} requests around the first violation)"),
    };
    text += &match fits.is_empty() {
        true if audit.fit_requests == 0 => String::new(),
        true => format!(
            "{part} fits no other quota that was tried. Is the key right, and does the log have every request?\n"
        ),
        false => format!("{part} does fit {}.\n", fits.join(", or ")),
    };
    if audit.jitter_s.0 == 0 {
        text +=
            "If a row's time is not that of the decision, as when it is logged after the response, give --jitter.\n";
    }
    text
}

fn describe_finding(KeyViolations { key, count: total, proof, .. }: &KeyViolations) -> String {
    let Proof { line, from_line, to_line, seconds, tokens, most_tokens, from_denial } = *proof;
    let who = key.as_deref().map_or("all requests".to_owned(), excerpt);
    let admitted = format!("{} got through in {} s", count(tokens, "token"), brief(seconds));
    let why = match most_tokens {
        // Rounded down, so that it never reads as the very amount that was admitted.
        Some(most) => {
            let after = if from_denial { format!(" after the denial on line {from_line}") } else { String::new() };
            format!(
                "From line {from_line} to line {to_line}, {admitted}. The quota allows at most {}{after}.",
                brief((most.0 * 1e3).floor() / 1e3)
            )
        }
        None => format!(
            "Even if the bucket was empty after line {from_line}, it had refilled enough: up to line {to_line}, {admitted}."
        ),
    };
    format!("  {who}: {total}, the first on line {line}\n    {why}\n")
}
