//! What `init` writes, and what it leaves alone.

use std::fs;
use std::path::Path;

use libtest_mimic::Trial;

use crate::project;
use crate::support::{run, trial};

const CONFIG: &str = "bucketproof.toml";
const MINE: &str = "# Ours.\n[[implementation]]\nname = \"api\"   # keep\ncommand = ['./api']";

pub fn trials() -> Vec<Trial> {
    vec![
        trial("init::says_what_it_wrote_and_what_is_next", &[], says_what_it_wrote_and_what_is_next),
        trial("init::keeps_every_byte_of_a_config", &[], keeps_every_byte_of_a_config),
        trial("init::refuses_and_writes_nothing", &[], refuses_and_writes_nothing),
        #[cfg(unix)]
        trial("init::takes_its_files_back_if_the_config_cannot_be_written", &[], takes_its_files_back),
    ]
}

fn says_what_it_wrote_and_what_is_next() {
    let folder = project(&[]);
    let transcripts =
        ["node", "Go", "java", "rust", "redis"].map(|name| run(folder.path(), ["init", name]).transcript());
    insta::assert_snapshot!("transcript", transcripts.join("\n\n"));
    insta::assert_snapshot!("config", fs::read_to_string(folder.path().join(CONFIG)).unwrap());
}

fn keeps_every_byte_of_a_config() {
    let windows = format!("\u{feff}{MINE}\n").replace('\n', "\r\n");
    for old in [MINE, &format!("{MINE}\n# The end."), &windows] {
        let folder = project(&[(CONFIG, old)]);
        run(folder.path(), ["init", "python"]).exits(0);
        let new = fs::read_to_string(folder.path().join(CONFIG)).unwrap();
        assert!(new.starts_with(old), "{new}");
        assert_eq!(new.matches("\r\n").count() == new.lines().count(), old == windows, "{new:?}");
        let tables = &new.parse::<toml::Table>().unwrap()["implementation"];
        assert_eq!([&tables[0]["name"], &tables[1]["name"]].map(|name| name.as_str().unwrap()), ["api", "python"]);
    }
}

fn refuses_and_writes_nothing() {
    for (file, text, cause) in [
        ("bucketproof-go/adapter.go", "package mine", "bucketproof-go already exists"),
        ("bucketproof-go", "a file", "bucketproof-go already exists"),
        (CONFIG, "[[implementation]]\nname = 'go'", "already has an implementation named \"go\""),
        (CONFIG, "[implementation]\nname = 'api'", "must be written as [[implementation]]"),
        (CONFIG, "# Fine.\nname = api", "line 2"),
        ("bucketproof.toml/file", "in a folder", "bucketproof.toml: "),
    ] {
        let folder = project(&[(file, text)]);
        let stderr = run(folder.path(), ["init", "go"]).exits(2).stderr;
        assert!(stderr.contains(cause), "{stderr}");
        assert_eq!(fs::read_to_string(folder.path().join(file)).unwrap(), text);
        assert_eq!(entries(folder.path()), 1, "{stderr}");
    }
}

#[cfg(unix)]
fn takes_its_files_back() {
    let folder = project(&[]);
    std::os::unix::fs::symlink("gone/config.toml", folder.path().join(CONFIG)).unwrap();
    run(folder.path(), ["init", "go"]).exits(2);
    assert_eq!(entries(folder.path()), 1);
}

fn entries(folder: &Path) -> usize {
    fs::read_dir(folder).unwrap().count()
}
