//! `bucketproof fuzz`, from the command line.

use std::path::Path;

use libtest_mimic::Trial;
use serde_json::json;
use tempfile::TempDir;

use crate::assert_has;
use crate::support::{Ran, run, trial};

fn with_adapter(folder: &Path, args: &str, mode: &str) -> Ran {
    run(folder, args.split(' ').map(str::to_owned).chain(["--".to_owned()]).chain(crate::command(mode)))
}

fn fuzz(args: &str, mode: &str) -> Ran {
    with_adapter(TempDir::new().unwrap().path(), &format!("fuzz {args}"), mode)
}

pub fn trials() -> Vec<Trial> {
    vec![
        trial("fuzz::passes_a_correct_limiter", &[], || {
            let report = fuzz("--seed 1 --cases 700 --format json", "correct").exits(0).json();
            assert_eq!(
                (&report["summary"], &report["counterexample"]),
                (&json!({"passed": 700, "failed": 0, "skipped": 0, "known_failures": 0}), &json!(null))
            );
            assert_has(&fuzz("--suite step", "correct").exits(1).stdout, &["No case ran"]);
            assert_has(&fuzz("--time 10ms", "correct").exits(0).stdout, &[" passed, 0 failed"]);
        }),
        trial("fuzz::skipping_everything_is_no_pass", &[], || {
            assert_has(&fuzz("--cases 10", "skips-everything").exits(1).stdout, &["No case ran"])
        }),
        trial("fuzz::the_same_seed_gives_the_same_counterexample", &[], || {
            let [first, second] = [(); 2].map(|()| fuzz("--seed 3 --format json", "charges-denials").exits(1).json());
            assert_eq!(first, second);
            assert_eq!(
                first["counterexample"]["steps"],
                json!([{"at_ns": 0, "request_count": 2}, {"at_ns": 0, "request_count": 1}])
            );
            assert_eq!(first["findings"][0]["id"], "denial-charged");
        }),
        trial("fuzz::takes_an_implementation_from_the_config", &[], || {
            let folder = TempDir::new().unwrap();
            let entry =
                |mode| format!("[[implementation]]\nname = \"{mode}\"\ncommand = {}\n", json!(crate::command(mode)));
            std::fs::write(folder.path().join("bucketproof.toml"), entry("correct") + &entry("charges-denials"))
                .unwrap();
            assert_has(&run(folder.path(), ["fuzz"]).exits(2).stderr, &["name one"]);
            run(folder.path(), ["fuzz", "correct", "--cases", "50"]).exits(0);
            let found = run(folder.path(), ["fuzz", "charges-denials", "--seed", "3"]).exits(1);
            assert_has(&found.stdout, &["Rerun: bucketproof fuzz --seed 3 --cases 512 charges-denials\n"]);
        }),
        trial("fuzz::shrinks_a_crash", &[], || {
            let found = &fuzz("--seed 1 --format json", "crashes").exits(1).json()["counterexample"];
            assert_eq!((&found["capacity"], &found["steps"]), (&json!(13), &json!([{"at_ns": 0, "request_count": 1}])));
        }),
        trial("fuzz::a_saved_counterexample_is_a_golden", &[], || {
            let folder = TempDir::new().unwrap();
            let [_, again] =
                [(); 2].map(|()| with_adapter(folder.path(), "fuzz --seed 3 --save found", "charges-denials").exits(1));
            insta::assert_snapshot!(
                "fuzz_report",
                again
                    .stdout
                    .replace(&bucketproof::internals::text::shell_words(crate::command("charges-denials")), "ADAPTER")
            );
            let rerun = "check --goldens found --only fuzz";
            assert_has(&with_adapter(folder.path(), rerun, "charges-denials").exits(1).stdout, &["0 passed, 1 failed"]);
            assert_has(&with_adapter(folder.path(), rerun, "correct").exits(0).stdout, &["1 passed, 0 failed"]);
        }),
    ]
}
