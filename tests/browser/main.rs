//! The page in headless Chromium, both from `bucketproof serve` and as the static site.

mod calls;
mod site;
#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::process::{Command, ExitCode};

use bucketproof::internals::corpus::{Corpus, Scenario};
use serde_json::{Value, json};

use self::site::{Site, xtask_site};
use self::support::{Ran, repo, run, run_trials, trial};

const BROWSER: [&str; 3] = ["node", "chromium", ".tools/node_modules/playwright-core"];
const WASM: &str = ".tools/wasm-rust";
const FLOWS: [&str; 9] =
    ["typing", "history", "overtaken", "traffic", "log", "corpus", "coverage", "keyboard", "phone"];

fn main() -> ExitCode {
    let mut trials = calls::trials();
    let with_wasm = [&BROWSER[..], &[WASM]].concat();
    for (name, needs, open) in
        [("served", &BROWSER[..], Site::served as fn() -> Site), ("static", &with_wasm, Site::built)]
    {
        let flow = |flow| trial(format!("{name}::{flow}"), needs, move || _ = open().flow(flow, &corpus_facts()));
        trials.extend(FLOWS.map(flow));
        trials.push(trial(format!("{name}::step_goldens_agree"), needs, move || step_goldens_agree(&open())));
        let needs = [needs, &["sh", "curl"]].concat();
        trials.push(trial(format!("{name}::copies_work"), &needs, move || copies_work(&open())));
    }
    trials.push(trial("site::touches_only_its_own_files", &[WASM], site_touches_only_its_own_files));
    run_trials(trials)
}

fn corpus_facts() -> Value {
    let corpus = Corpus::embedded();
    let sourced = corpus.cases().iter().find(|case| case.source.is_some()).unwrap();
    json!({"total": corpus.cases().len(), "sourced": {"id": sourced.id, "source": sourced.source}})
}

/// The page, the endpoint and `eval` give the same text, and it holds what the golden stores.
fn step_goldens_agree(site: &Site) {
    let corpus = Corpus::embedded();
    let steps = corpus.cases().iter().filter_map(|case| match case.scenario {
        Scenario::Step(input, expect) => Some((json!(input), json!(expect.unwrap()))),
        _ => None,
    });
    let (inputs, expected): (Vec<_>, Vec<_>) = steps.unzip();
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("inputs.json"), json!(inputs).to_string()).unwrap();
    let cli = run(folder.path(), ["eval", "inputs.json"]).exits(0).stdout;
    assert!(cli.lines().count() == inputs.len() && !inputs.is_empty());

    let page = site.flow("answers", &json!(inputs));
    let server = Site::served();
    let endpoint = format!("{}v1/token-bucket", server.place().display());
    let client: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    for (index, cli) in cli.lines().enumerate() {
        let http = client.post(&endpoint).send(inputs[index].to_string()).unwrap().body_mut().read_to_string().unwrap();
        assert_eq!([page[index].as_str().unwrap(), http.trim_end()], [cli; 2]);
        let answer: Value = serde_json::from_str(cli).unwrap();
        assert!(expected[index].as_object().unwrap().iter().all(|(key, value)| answer[key] == *value), "{cli}");
    }
}

fn copies_work(site: &Site) {
    let copied = site.flow("copies", &Value::Null);
    let [answer, curl, golden] = ["answer", "curl", "golden"].map(|kind| copied[kind].as_str().unwrap());

    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("mine.json"), golden).unwrap();
    let report =
        run(folder.path(), ["check", "--core", "--goldens", ".", "--only", "calculator", "--format", "json"]).exits(0);
    assert_eq!(report.json()["summary"]["passed"], 2, "the step case and its trace");

    // The static site names the default port, which is not this test's to use.
    let server = Site::served();
    let (_, after_port) = curl.split_once("/v1/").unwrap();
    let command = format!("curl '{}v1/{after_port}", server.place().display());
    if let Site::Served(_, url) = site {
        assert_eq!(curl, format!("curl '{url}v1/{after_port}"));
    }
    assert_eq!(
        Ran::of(Command::new("sh").args(["-c", &command]).env("no_proxy", "*")).exits(0).stdout.trim_end(),
        answer
    );
}

fn site_touches_only_its_own_files() {
    let folder = tempfile::tempdir().unwrap();
    let (index, notes) = (folder.path().join("index.html"), folder.path().join("notes.txt"));
    fs::write(&index, "mine").unwrap();
    assert!(xtask_site(folder.path()).exits(2).stderr.contains("index.html is not from this command"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);

    fs::rename(&index, &notes).unwrap();
    xtask_site(folder.path()).exits(0);
    fs::write(&index, "outdated").unwrap();
    xtask_site(folder.path()).exits(0);
    assert_eq!(fs::read(index).unwrap(), fs::read(repo("src/app/web/page/index.html")).unwrap());
    assert_eq!(fs::read_to_string(notes).unwrap(), "mine");
}
