//! The page in headless Chromium and Firefox, both from `bucketproof serve` and as the static site.

mod calls;
mod cases;
mod coverage;
mod site;
#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::process::{Command, ExitCode};

use bucketproof::internals::corpus::{Content, Corpus};
use bucketproof::internals::faults;
use serde_json::{Value, json};

use self::site::{Site, xtask_site};
use self::support::{Ran, repo, run, run_trials, trial};

const CHROMIUM: &str = "chromium";
const FIREFOX: &str = "firefox-esr";
const PLAYWRIGHT: &str = ".tools/node_modules/playwright-core";
const WASM: &str = ".tools/wasm-rust";

/// Between them, these make every call of the page.
const CALLING_FLOWS: [&str; 7] = ["typing", "overtaken", "unanswered", "log", "scenarios", "faults", "coverage"];
/// These show no difference between the server and the static site.
const OTHER_FLOWS: [&str; 8] = ["history", "traffic", "columns", "corpus", "filters", "cases", "keyboard", "back"];

fn main() -> ExitCode {
    let mut trials: Vec<_> = [calls::trials(), cases::trials(), coverage::trials()].into_iter().flatten().collect();
    let (every_flow, static_flows) = ([&CALLING_FLOWS[..], &OTHER_FLOWS].concat(), &CALLING_FLOWS[..]);
    for (name, browser, is_static, flows) in [
        ("served", CHROMIUM, false, &every_flow[..]),
        ("static", CHROMIUM, true, static_flows),
        ("firefox", FIREFOX, false, &every_flow),
    ] {
        let open = if is_static { Site::built } else { Site::served };
        let needs: Vec<_> = ["node", browser, PLAYWRIGHT].into_iter().chain(is_static.then_some(WASM)).collect();
        for &flow in flows.iter().chain(&["phone"]) {
            trials.push(trial(format!("{name}::{flow}"), &needs, move || _ = open().flow(browser, flow, &facts())));
        }
        if browser == CHROMIUM {
            trials.push(trial(format!("{name}::step_goldens_agree"), &needs, move || steps_agree(&open(), browser)));
            let needs = [&needs[..], &["sh", "curl"]].concat();
            trials.push(trial(format!("{name}::copies_work"), &needs, move || copies_work(&open())));
        }
    }
    let needs = ["node", FIREFOX, PLAYWRIGHT, WASM];
    trials.push(trial("firefox::static_step_goldens_agree", &needs, || steps_agree(&Site::built(), FIREFOX)));
    trials.push(trial("site::touches_only_its_own_files", &[WASM], site_touches_only_its_own_files));
    run_trials(trials)
}

/// What the flows need to know of the corpus and the faults.
fn facts() -> Value {
    let corpus = Corpus::embedded();
    let sourced = corpus.cases().iter().find(|case| case.source.is_some()).unwrap();
    let tagged = corpus.cases().iter().filter(|case| case.tags.iter().any(|tag| tag == "wait"));
    json!({
        "total": corpus.cases().len(),
        "sourced": {"id": sourced.id, "source": sourced.source},
        "tagged": {"tag": "wait", "ids": tagged.map(|case| &case.id).collect::<Vec<_>>()},
        "reported": faults::all().find(|fault| !fault.reports.is_empty()),
        "widest": cases::with_the_longest_working(&corpus),
    })
}

/// The page, the endpoint and `eval` give the same text, and it holds what the golden stores.
fn steps_agree(site: &Site, browser: &str) {
    let corpus = Corpus::embedded();
    let steps = corpus.cases().iter().filter_map(|case| match case.content {
        Content::Step(input, expect) => Some((json!(input), json!(expect.unwrap()))),
        _ => None,
    });
    let (inputs, expected): (Vec<_>, Vec<_>) = steps.unzip();
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("inputs.json"), json!(inputs).to_string()).unwrap();
    let cli = run(folder.path(), ["eval", "inputs.json"]).exits(0).stdout;
    assert!(cli.lines().count() == inputs.len() && !inputs.is_empty());

    let page = site.flow(browser, "answers", &json!(inputs));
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
    let copied = site.flow(CHROMIUM, "copies", &Value::Null);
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
