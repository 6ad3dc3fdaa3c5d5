use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use crate::support::{Ran, bucketproof, repo, run};
use crate::{gist, input};

fn eval(args: &str) -> Ran {
    run(&repo(""), ["eval"].into_iter().chain(args.split_whitespace()))
}

fn piped() -> Child {
    let mut command = bucketproof(&repo(""));
    command.args(["eval", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

#[test]
fn five_flags() {
    let ran = eval("--capacity 10 --refill-rate 2 --tokens 5 --elapsed 1.5 --request-count 9");
    insta::assert_snapshot!(ran.transcript());
}

#[test]
fn a_bad_flag_is_an_invalid_input() {
    let transcripts = [
        "--capacity 10 --refill-rate 2 --tokens 5 --elapsed .5",
        "--capacity -1e3",
        "--capacity 10 --refill-rate fast",
        "--capacity 10 --refill-rate NaN",
        "--capacity 1e999",
        "--capacity 1 --capacity 2",
    ]
    .map(|args| format!("{args}\n{}", eval(args).exits(1).stdout));
    insta::assert_snapshot!(transcripts.concat());
}

#[test]
fn the_exit_status_says_whether_all_inputs_were_valid() {
    let folder = tempfile::tempdir().unwrap();
    for (text, status, expected) in [(input(1), 0, "1"), (format!("{{}}\n{}", input(2)), 1, "capacity 2")] {
        std::fs::write(folder.path().join("inputs"), text).unwrap();
        assert_eq!(gist(run(folder.path(), ["eval", "inputs"]).exits(status).stdout.as_bytes()), expected);
    }
    assert!(eval("missing.jsonl").exits(2).stderr.contains("cannot read missing.jsonl"));
    assert!(eval("src").exits(2).stderr.contains("is a folder"));
    eval("Cargo.toml --capacity 1").exits(2);
}

#[test]
fn each_line_is_answered_before_the_next_is_sent() {
    let mut child = piped();
    let (mut stdin, mut stdout) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    // Enough lines for the other threads to start.
    for n in 1..=400 {
        for (line, expected) in [(input(n), n.to_string()), ("{\"capacity\":".to_owned(), "null".to_owned())] {
            writeln!(stdin, "{line}").unwrap();
            assert_eq!(gist(stdout.next().unwrap().unwrap().as_bytes()), expected);
        }
    }
    drop(stdin);
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn a_closed_pipe_stops_it_quietly() {
    let mut child = piped();
    let (mut stdin, stdout) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let lines = (input(1) + "\n").repeat(1000);
    let endless = std::thread::spawn(move || while stdin.write_all(lines.as_bytes()).is_ok() {});
    assert_eq!(BufReader::new(stdout).lines().take(5000).count(), 5000);
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    endless.join().unwrap();
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let full = std::fs::File::create("/dev/full").unwrap();
    let ran = Ran::of(bucketproof(&repo("")).args(["eval", "--capacity", "1"]).stdout(full)).exits(2);
    assert!(ran.stderr.starts_with("error: cannot write the answers: No space left"), "{}", ran.stderr);
}
