//! Passwords and keys reach no report or error.

use bucketproof::internals::text::{without_secrets, words_without_secrets};
use libtest_mimic::Trial;

use crate::project::{Project, implementation};

pub fn trials() -> Vec<Trial> {
    crate::trials![each_way_to_give_one_is_hidden, an_adapter_cannot_echo_them, mistakes_do_not_show_them]
}

fn each_way_to_give_one_is_hidden() {
    for (given, shown) in [
        ("http://bo:p@ss/w@host/path?api_key=k&x=1", "http://HIDDEN@host/path?api_key=HIDDEN&x=HIDDEN"),
        ("bo:pw@host:80", "HIDDEN@host:80"),
        ("https//bo:pw@host", "https//HIDDEN@host"),
        (r#"command = ["x", "--password", "a b", "-v"]"#, r#"command = ["x", "--password", "HIDDEN", "-v"]"#),
        ("API_TOKEN=abc run --secret abc -v", "API_TOKEN=HIDDEN run --secret HIDDEN -v"),
        ("Authorization: Bearer abc", "Authorization: HIDDEN"),
    ] {
        assert_eq!(without_secrets(given), shown);
    }
    let harmless =
        ["token_bucket.py", "--max-tokens=5", "--token-bucket", "x", "http://host:80/a", "pkg@1.2", "a/b@20:100/60"];
    assert_eq!(words_without_secrets(&harmless), harmless);
    assert_eq!(
        words_without_secrets(&["--db-pass=a b", "--api-key", "c d"]),
        ["--db-pass=HIDDEN", "--api-key", "HIDDEN"]
    );
}

fn an_adapter_cannot_echo_them() {
    const WORDS: &str = "--password=hunter2 --api-key hunter3 redis://:hunter4@cache/0";
    for (habits, status) in [("blab error", 1), ("blab truncate", 1), ("blab-and-die", 2)] {
        let project =
            Project::with_config(&(implementation("go", &format!("{habits} {WORDS}")) + "env.DB_PASSWORD = 'hunter5'"));
        let formats = ["text", "json", "junit", "markdown", "html"];
        let lines = formats
            .map(|format| format!("check --goldens cases --only shop-* --format {format} -- ADAPTER {habits} {WORDS}"));
        for line in lines.iter().map(String::as_str).chain(["check --only shop-*"]) {
            let told = project.run(line).exits(status).transcript();
            assert!(told.contains("HIDDEN") && !told.contains("hunter"), "{told}");
        }
    }
}

fn mistakes_do_not_show_them() {
    let project = Project::new();
    for url in ["htp://bo:hunter2@127.0.0.1:1", "https//bo:hunter2@127.0.0.1:1", "ftp://127.0.0.1:1/?k=hunter2"] {
        let told = project.check_all(&format!("--format json --url {url}")).exits(2).transcript();
        assert!(told.contains("is no URL") && !told.contains("hunter2"), "{told}");
    }
    for line in [
        "env = { A = \"hunter2\", B = }",
        "env = \"A=hunter2\"",
        "env = { A = \"hunter2\", B = [] }",
        "[implementation.env]\nA = hunter2",
        "x = { env = { A = 'hunter2' } }",
        "comand = 'x --password hunter2'",
        "url = \"http://bo:hunter2@host",
    ] {
        project.configure(&(implementation("go", "") + line));
        let told = project.check_all("").exits(2).stderr;
        assert!(told.contains("bucketproof.toml:") && !told.contains("hunter2"), "{told}");
    }
}
