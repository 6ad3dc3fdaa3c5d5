use bucketproof::harness::Harness;
use bucketproof::internals::corpus::{Content, Corpus, Generator, GoldenFile};
use bucketproof::{Suite, Traits};

use crate::support::repo;
use crate::{STEP, folder_with, golden};

fn error(files: &[(&str, &str)]) -> String {
    let folder = folder_with(files);
    let error = Corpus::load(folder.path()).unwrap_err().to_string();
    error.replace(&*folder.path().to_string_lossy(), "DIR").replace('\\', "/")
}

#[test]
fn a_bad_golden_is_refused_by_name() {
    let trace = |steps: &str| {
        golden("trace", &format!(r#""id":"mine/a","why":"Why.","capacity":1,"refill_rate":1,"steps":[{steps}]"#))
    };
    let step = golden("step", STEP);
    let bad = [
        step[..40].to_owned(),
        step.replace("\"format\":1", "\"format\":2"),
        step.replace("\"why\"", "\"wye\""),
        step.replace("Why.", " "),
        step.replace("mine/a", "Mine"),
        step.replace("\"capacity\":10", "\"capacity\":0"),
        step.replace("\"input\"", "\"capacity\":1,\"input\""),
        golden("step", r#""id":"mine/a","why":"Why.","input":[10,2,5,1.5,3]"#),
        golden("validation", STEP),
        trace(""),
        trace(r#"{"at_s":0}"#),
        trace(r#"{"at_s":0,"request_count":1,"every_s":1}"#),
        trace(r#"{"at_s":1e-10,"request_count":1}"#),
        trace(r#"{"at_s":1e10,"request_count":1}"#),
        trace(r#"{"at_s":1e8,"request_count":1,"repeat":2,"every_s":1e-9}"#),
        trace(r#"{"at_s":0,"request_count":1,"repeat":4000000000,"every_s":1e9}"#),
        trace(r#"{"at_s":1,"request_count":1},{"at_s":0,"request_count":1}"#),
        trace(r#"{"at_s":0,"request_count":1}"#).replace("\"refill_rate\":1", "\"refill_rate\":\"1/0\""),
    ];
    let mut errors: Vec<_> = bad.iter().map(|text| error(&[("a.json", text)])).collect();
    errors.extend([error(&[("a.json", &step), ("b.json", &step)]), error(&[("notes.txt", "")])]);
    insta::assert_snapshot!(errors.join("\n"));
}

#[test]
fn the_harness_turns_a_bad_folder_into_one_failing_trial() {
    let trials = Harness::core(folder_with(&[]).path()).trials();
    assert_eq!(trials.iter().map(|trial| trial.name()).collect::<Vec<_>>(), ["load"]);
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let clean = Corpus::load(folder_with(&[("a.json", &golden("step", STEP))]).path()).unwrap();
    let saved = format!("\u{feff}{}\r\n\r\n", golden("step", STEP).replace(',', ",\r\n"));
    assert_eq!(Corpus::load(folder_with(&[("A.JSON", &saved)]).path()).unwrap().cases(), clean.cases());
}

#[test]
fn a_step_case_is_also_a_trace_of_drain_wait_take() {
    let corpus = Corpus::load(folder_with(&[("a.json", &golden("step", STEP))]).path()).unwrap();
    let trace = corpus.get("mine/a@trace").unwrap().trace().unwrap();
    let steps: Vec<_> = trace.steps().map(|step| (step.at_ns, step.action.cost().unwrap().get())).collect();
    assert_eq!(steps, [(0, 5.0), (1_500_000_000, 3.0)]);
}

#[test]
fn a_case_that_reuses_a_built_in_id_must_be_that_case() {
    let mut corpus = Corpus::embedded();
    let count = corpus.cases().len();
    corpus.merge(Corpus::load(&repo("goldens")).unwrap()).unwrap();
    assert_eq!(corpus.cases().len(), count, "the embedded corpus is the goldens folder");
    let other = golden("step", &STEP.replace("mine/a", "zero-refill/spend-to-empty"));
    assert!(corpus.merge(Corpus::load(folder_with(&[("a.json", &other)]).path()).unwrap()).is_err());
}

#[test]
fn no_two_goldens_ask_the_same() {
    let corpus = Corpus::embedded();
    let stored: Vec<_> = corpus.cases().iter().filter(|case| !case.is_derived()).collect();
    assert!(stored.len() >= 250);
    for (index, case) in stored.iter().enumerate() {
        let same = |other: &Content| match (&case.content, other) {
            (Content::Trace(one), Content::Trace(other)) => {
                (one.quota, &one.runs) == (other.quota, &other.runs)
                    && (case.group() != "summer-time" || one.epoch_s == other.epoch_s)
            }
            (one, other) => one == other,
        };
        let twin = stored[..index]
            .iter()
            .find(|other| other.why == case.why || (same(&other.content) && other.source == case.source));
        assert_eq!(twin.map(|twin| &twin.id), None, "{}", case.id);
    }
}

#[test]
fn every_generated_case_survives_being_saved() {
    for case in Generator::new(5, &Suite::ALL, Traits::default()).take(3000) {
        let file = GoldenFile { path: "saved.json".into(), suite: case.suite, cases: vec![case] };
        assert_eq!(GoldenFile::parse(&file.path, &file.to_json()).unwrap(), file);
    }
}
