//! Adapters that misbehave each get a clear verdict, lose no other result, and leave no process behind.

mod fake;
mod fuzzing;
#[cfg(unix)]
mod strays;
#[path = "../support/mod.rs"]
mod support;

use std::process::ExitCode;
use std::time::Duration;

use bucketproof::internals::core::{Action, Quota, Rate};
use bucketproof::internals::corpus::{Case, Content, StepRun, Trace};
use bucketproof::internals::drivers::process::{Launch, Process};
use bucketproof::internals::grade::Strictness;
use bucketproof::internals::run::{Counts, check, describe_failure};
use bucketproof::{Positive, Suite};
use libtest_mimic::Trial;
use support::trial;

/// Long enough for a busy machine, since no test waits on it but those about silence.
const TIMEOUT: Duration = Duration::from_secs(4);

fn main() -> ExitCode {
    let args: Vec<_> = std::env::args().collect();
    if args.get(1).is_some_and(|flag| flag == fake::FLAG) {
        fake::main(&args[2], args.get(3).map(String::as_str));
    }
    let mut trials = [cannot_start(), one_case_goes_wrong(), the_rest(), fuzzing::trials()]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>();
    #[cfg(unix)]
    trials.extend(strays::trials());
    support::run_trials(trials)
}

fn command(mode: &str) -> Vec<String> {
    vec![std::env::current_exe().unwrap().display().to_string(), fake::FLAG.to_owned(), mode.to_owned()]
}

fn launch(mode: &str) -> Launch {
    Launch { timeout: TIMEOUT, ..Launch::new(command(mode)) }
}

/// The counts, and each failure as a report shows it, on five small cases of which the third is the trigger.
fn run_five(mode: &str) -> (Counts, Vec<String>, bool) {
    let case = |capacity: f64| {
        let capacity = Positive::new(capacity).unwrap();
        let quota = Quota { capacity, refill_rate: Rate::new(1, 1).unwrap() };
        let trace = Trace { quota, epoch_s: 1_700_000_000, runs: vec![StepRun::once(0, Action::Take(capacity)); 2] };
        Case::new(format!("mine/holds-{capacity}"), Suite::Trace, "Why.", Content::Trace(trace))
    };
    let cases = [1.0, 2.0, fake::TRIGGER, 4.0, 5.0].map(case);
    let mut driver = Process::start(launch(mode)).unwrap();
    let checked = check(&mut driver, &cases.each_ref(), Strictness::Tolerant, &|_| ()).unwrap();
    (checked.summary(), checked.failures().map(describe_failure).collect(), checked.conforms())
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in:\n{text}"));
}

fn cannot_start() -> Vec<Trial> {
    let modes: [(&str, &[&str]); 8] = [
        ("exits", &["3) with no hello"]),
        ("silent", &["no hello came in 4s", "speaks first"]),
        ("no-hello", &["no hello came in 4s", "speaks first"]),
        ("hello-unflushed", &["stdout is not flushed"]),
        ("prints-first", &["not a hello: starting up", "debug prints to stderr"]),
        ("unknown-trait", &["unknown field `whole_token`", "`whole_tokens`"]),
        ("loose-trait", &["clock_resolution_ns must be at most"]),
        ("protocol-2", &["speaks protocol 2"]),
    ];
    let test = |(mode, parts)| {
        trial(format!("cannot_start::{mode}"), &[], move || {
            assert_has(&Process::start(launch(mode)).err().unwrap().to_string(), parts)
        })
    };
    modes.map(test).into()
}

fn one_case_goes_wrong() -> Vec<Trial> {
    let modes: [(&str, &[&str]); 15] = [
        ("crashes", &["7) with no reply", "\\u{1b}[2Jout of cheese"]),
        ("crashes-unflushed", &["7) with no reply"]),
        ("hangs", &["no reply in", "hangs"]),
        ("hangs-unflushed", &["no reply in", "hangs"]),
        ("dies-mid-reply", &[r#"in the middle of a line: {"id":3,"ste"#]),
        ("prints", &["debug prints to stderr: tokens left: 12"]),
        ("floods-stdout", &["debug prints to stderr: y"]),
        ("never-ends-a-line", &["over the limit of 32 MiB"]),
        ("nests", &["the reply is malformed"]),
        ("writes-nan", &["NaN or Infinity"]),
        ("out-of-order", &["id 4, not 3", "in order"]),
        ("too-few-steps", &["1 answers for 2 steps"]),
        ("no-verdict", &["step 2 has no \"allowed\""]),
        ("verdict-as-number", &["expected a boolean"]),
        ("reports-error", &["reported an error: out of cheese"]),
    ];
    let test = |(mode, parts)| {
        trial(format!("one_case_goes_wrong::{mode}"), &[], move || {
            let (summary, failures, _) = run_five(mode);
            assert_eq!(summary, Counts { passed: 4, failed: 1, skipped: 0, known_failures: 0 }, "{failures:#?}");
            assert_has(&failures[0], &["FAIL mine/holds-13"]);
            assert_has(&failures[0], parts);
        })
    };
    modes.map(test).into()
}

fn the_rest() -> Vec<Trial> {
    vec![
        trial("a_flood_of_stderr_is_no_failure", &[], || assert_eq!(run_five("floods-stderr").0.passed, 5)),
        trial("skipping_everything_is_no_pass", &[], || {
            assert_eq!(
                run_five("skips-everything"),
                (Counts { passed: 0, failed: 0, skipped: 5, known_failures: 0 }, vec![], false)
            );
        }),
        trial("unflushed_replies_are_named", &[], || {
            assert_has(&run_five("replies-unflushed").1[0], &["stdout is not flushed"])
        }),
        trial("one_that_never_reads_is_given_up_on", &[], || {
            let corpus = bucketproof::internals::corpus::Corpus::embedded();
            let mut driver = Process::start(launch("never-reads")).unwrap();
            let checked = check(&mut driver, &corpus.select(&[]).unwrap(), Strictness::Tolerant, &|_| ()).unwrap();
            let failures: Vec<_> = checked.failures().map(describe_failure).collect();
            assert_eq!(checked.summary().passed, 0);
            assert_has(&failures[0], &["does not read stdin"]);
            assert_has(&failures[3], &["not run"]);
        }),
    ]
}
