//! Reading `bucketproof.toml`.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use libtest_mimic::Trial;

use crate::adapter::FLAG;
use crate::project::{Project, adapter, implementation, snapshot};
use crate::support::{program, repo, trial};

pub fn trials() -> Vec<Trial> {
    let mut trials = crate::trials![
        each_mistake_is_named_with_its_line,
        paths_are_relative_to_the_config,
        a_command_may_be_one_string,
        a_file_saved_on_windows_reads_the_same,
        implementations_are_chosen_by_name,
        one_that_cannot_start_keeps_the_others,
        an_endpoint_is_checked_and_its_login_stays_out_of_reports,
        exact_may_be_set,
        an_oversize_file_is_refused,
    ];
    trials.push(trial(
        "gate::config::a_script_sits_beside_an_adapter",
        &["redis-server"],
        a_script_sits_beside_an_adapter,
    ));
    trials.push(trial(
        "gate::config::with_redis_is_a_flag_and_a_key",
        &["redis-server"],
        with_redis_is_a_flag_and_a_key,
    ));
    trials
}

fn with_redis_is_a_flag_and_a_key() {
    let server = program("redis-server").unwrap().display().to_string();
    let project =
        Project::with_config(&format!("{}with_redis = true\nredis_server = {server:?}", implementation("go", "")));
    for flags in [String::new(), format!("--with-redis --redis-server '{server}' -- ADAPTER")] {
        for command in ["check", "fuzz"] {
            assert!(
                project.run(&format!("{command} {flags}")).exits(2).stderr.contains("does not tell Redis the time")
            );
        }
    }
}

fn a_script_sits_beside_an_adapter() {
    let project = Project::new();
    for file in ["binding.toml", "limiter.lua"] {
        project.write(&format!("ci/{file}"), &std::fs::read_to_string(repo("examples/redis").join(file)).unwrap());
    }
    let script = "[[implementation]]\nname = 'lua'\nredis = 'binding.toml'\nredis_server = 'no-such-server'\n";
    project.write("ci/gate.toml", &(implementation("twin", "") + script));
    assert!(project.check_alone("--config ci/gate.toml").exits(2).stdout.contains("no-such-server"));
    let server = program("redis-server").unwrap();
    let line = format!("--config ci/gate.toml --format json --redis-server '{}'", server.display());
    assert_eq!(project.check_alone(&line).exits(0).json()["summary"]["passed"], 12);
}

fn each_mistake_is_named_with_its_line() {
    let named = |rest: &str| format!("[[implementation]]\nname = \"go\"\n{rest}");
    let running = |rest: &str| named(&format!("command = \"x\"\n{rest}"));
    let configs = [
        String::new(),
        "format = 2".to_owned(),
        "[[implementations]]".to_owned(),
        "[implementation]\nname = \"go\"".to_owned(),
        "[[implementation]]\ncommand = \"x\"".to_owned(),
        "[[implementation]]\nname = “go”".to_owned(),
        "[[implementation]]\nname = \"\"".to_owned(),
        format!("goldens = 3\n{}", running("")),
        named(""),
        named("comand = \"x\""),
        named("Command = \"x\""),
        named("command = []"),
        named("command = [\"x\", 1]"),
        named("command = \"x 'y\""),
        named("command = \"cd go && go run .\""),
        named("command = \"MODE=test node adapter.mjs\""),
        named("redis = \"binding.toml\"\nfolder = \"lua\""),
        running("redis = \"binding.toml\""),
        running("redis_server = \"valkey-server\""),
        running("timeout = \"30s\""),
        running("timeout = -1"),
        running("env = { PATHS = [\"a\"] }"),
        running("exact = true"),
        running(&running("")),
        running("known_failures = [\"zero-refill\"]"),
        running("[implementation.known_failures]\n\"full-bucket\" = \"fine\"\n\"zero-refill\" = \"\""),
        running("[implementation.known_failures]\n\"zero-[refill\" = \"why\""),
    ];
    let project = Project::new();
    let told = configs.map(|config| {
        project.write("bucketproof.toml", &config);
        project.check_all("").exits(2).stderr
    });
    snapshot("config-mistakes", &told.join("\n"));
}

fn paths_are_relative_to_the_config() {
    let project = Project::new();
    project.write("ci/inner/.keep", "");
    let (here, inner) = (implementation("here", "record"), implementation("inner", ""));
    let inner = inner + "folder = \"inner\"\nenv = { HABIT = \"record\", PORT = 80 }\ntimeout = 30.5";
    project.write("ci/gate.toml", &format!("format = 1\ngoldens = [\"../cases\"]\n{here}{inner}"));
    project.check("--config ci/gate.toml --accept").exits(0);
    assert_eq!(project.read("ci/requests.log"), project.read("ci/inner/requests.log"));
    assert!(project.read("ci/gate.baseline.toml").contains("shop-polling/slow"));
}

fn a_command_may_be_one_string() {
    let line = format!("{} {FLAG} 'truncate'", shlex::try_quote(&adapter()).unwrap());
    let project =
        Project::with_config(&format!("[[implementation]]\nname = 'a'\ncommand = {}", serde_json::json!(line)));
    assert_eq!(project.check("--format json").exits(1).json()["summary"]["failed"], 2);
}

fn a_file_saved_on_windows_reads_the_same() {
    let project = Project::with_config(&implementation("a", "truncate"));
    let clean = project.check("").transcript();
    project
        .write("bucketproof.toml", &format!("\u{feff}{}", project.read("bucketproof.toml").replace('\n', "\r\n\r\n")));
    assert_eq!(project.check("").transcript(), clean);
    project.check("--accept").exits(0);
    assert!(!project.read("bucketproof.toml").replace("\r\n", "").contains('\n'));
}

fn implementations_are_chosen_by_name() {
    let project = Project::with_config(&(implementation("python", "") + &implementation("node", "truncate")));
    project.check("python").exits(0);
    project.check("node python").exits(1);
    assert!(project.check("pyhton").exits(2).stderr.contains("it lists python, node. Did you mean `python`?"));
}

fn one_that_cannot_start_keeps_the_others() {
    let project = Project::with_config(&(implementation("broken", "mute") + &implementation("fine", "")));
    snapshot("not-checked", &project.check("").exits(2).transcript());
}

fn an_endpoint_is_checked_and_its_login_stays_out_of_reports() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://bo:hunter2@{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            BufReader::new(&stream).skip_until(b'}').unwrap();
            stream.write_all(b"HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n{\"allowed\":true}").unwrap();
        }
    });
    let project = Project::with_config(&format!("[[implementation]]\nname = 'api'\nurl = '{url}'"));
    for ran in [project.check(""), project.check_alone(&format!("--url {url}"))] {
        let report = ran.exits(1).stdout;
        assert!(report.contains("allowed, and must be denied") && !report.contains("hunter2"), "{report}");
    }
}

fn exact_may_be_set() {
    let project = Project::new();
    let skipped = |setting: &str, flag: &str| {
        project.configure(&format!("{setting}\n{}", implementation("a", "")));
        project.check_all(&format!("--format json {flag}")).json()["summary"]["skipped"].as_u64().unwrap()
    };
    assert!(skipped("exact = true", "") < skipped("", ""));
    assert_eq!(skipped("exact = true", ""), skipped("", "--exact"));
}

fn an_oversize_file_is_refused() {
    let project = Project::with_config(&"# padding\n".repeat(500_000));
    assert!(project.check("").exits(2).stderr.contains("over the limit of 4 MiB"));
}
