//! Files, lines and replies that never end, or that nest without end.

use libtest_mimic::Trial;

use crate::project::{assert_says, in_project, polling};

/// Shell functions that print their argument for ever, or a number of times, with no line end.
const REPEAT: &str = r#"forever() { yes "$1" | tr -d '\n'; }; repeat() { yes "$2" | head -n "$1" | tr -d '\n'; }; "#;

/// A name, a shell line, its exit status, and what it must say.
type Refusal = (&'static str, &'static str, i32, &'static str);

const FILES: [Refusal; 16] = [
    ("eval_line", "forever x | head -c 400000000 | bucketproof eval", 1, "over the limit of 1 MiB"),
    ("eval_nesting", "repeat 900000 '[' | bucketproof eval", 1, "invalid_input"),
    (
        "eval_nested_field",
        r#"(printf '{"capacity":'; repeat 400000 '['; repeat 400000 ']'; echo '}') | bucketproof eval"#,
        1,
        r#""field":"capacity""#,
    ),
    ("golden", "bucketproof check --core --goldens /dev/zero", 2, "over the limit of 64 MiB"),
    (
        "golden_nesting",
        r#"(printf '{"format":'; repeat 900000 '[') | bucketproof list --goldens /dev/stdin"#,
        2,
        "recursion limit",
    ),
    ("config", "bucketproof check --config /dev/zero", 2, "over the limit of 4 MiB"),
    ("config_nesting", "(printf 'a = '; repeat 900000 '[') | bucketproof check --config /dev/stdin", 2, "recurs"),
    ("config_of_init", "ln -s /dev/zero bucketproof.toml; bucketproof init node", 2, "over the limit of 4 MiB"),
    (
        "baseline",
        "bucketproof init node; ln -s /dev/zero bucketproof.baseline.toml; bucketproof check",
        2,
        "over the limit of 4 MiB",
    ),
    ("binding", "bucketproof check --redis /dev/zero", 2, "over the limit of 4 MiB"),
    ("log_of_zeros", "bucketproof size --rate 1 /dev/zero", 2, "must be text"),
    ("log_row", "(echo time; echo 1; forever 1) | bucketproof size --rate 1", 2, "over the limit of 1 MiB"),
    ("log_quote", r#"(echo time; echo 1; echo '"'; yes 1) | bucketproof size --rate 1"#, 2, "over the limit of 1 MiB"),
    ("log_json_row", r#"(echo '{"time":1}'; forever '[') | bucketproof size --rate 1"#, 2, "over the limit of 1 MiB"),
    ("hello_line", "bucketproof check --timeout 600 -- cat /dev/zero", 2, "over the limit of 32 MiB"),
    (
        "hello_of_many_values",
        r#"(printf '{"a":['; repeat 12000000 0,; echo '0]}') >hello; bucketproof check --timeout 600 -- cat hello"#,
        2,
        "over the limit of 64 KiB",
    ),
];

/// The line ends the reply to each of 20 cases.
const REPLIES: [Refusal; 3] = [
    ("reply_line", "cat /dev/zero", 1, "over the limit of 32 MiB"),
    (
        "reply_of_many_steps",
        r#"printf '"steps":['; repeat 5000000 {},; echo '{}]}'"#,
        1,
        "over the limit of 100000 steps",
    ),
    (
        "replies_that_are_each_huge",
        r#"printf '"error":"invalid_input","field":"'; repeat 500000 xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx; echo '"}'"#,
        1,
        "20 failed",
    ),
];

pub fn trials() -> Vec<Trial> {
    let files = FILES.map(|(name, line, status, words)| {
        in_project(&format!("endless::{name}"), &[], move |project| {
            assert_says(project.run(&format!("{REPEAT}{line}")), status, words);
        })
    });
    let replies = REPLIES.map(|(name, line, status, words)| {
        in_project(&format!("endless::{name}"), &[], move |project| {
            project.write_goldens("trace", vec![polling(1); 20]);
            project.write("reply.sh", &format!("{REPEAT}{line}"));
            let check =
                "bucketproof check --goldens mine.json --only mine --timeout 600 -- sh adapter.sh 'sh reply.sh'";
            assert_says(project.run(check), status, words);
        })
    });
    let script = in_project("endless::script", &["redis-server"], |project| {
        project.write("binding.toml", "script = '/dev/zero'\nreply.allowed = { at = 0, eq = 1 }");
        let server = crate::support::program("redis-server").unwrap();
        let mut check = project.shell(r#"bucketproof check --redis binding.toml --redis-server "$1""#);
        assert_says(crate::support::Ran::of(check.arg(server)), 2, "over the limit of 4 MiB");
    });
    files.into_iter().chain(replies).chain([script]).collect()
}
