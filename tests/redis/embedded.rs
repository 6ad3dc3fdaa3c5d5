//! A script in a string of a source file.

use std::fs;

use redis::from_redis_value;

use crate::rig::{ANY_REPLY, Rig, trace};

crate::tests!(each_language, errors_name_the_files_line, several_scripts, scripts_that_are_not_there);

fn binding(rig: &Rig, file: &str, source: &str, more: &str) -> String {
    fs::write(rig.folder.path().join(file), source).unwrap();
    format!("script = '{file}'\n{more}{ANY_REPLY}")
}

fn echoed(rig: &Rig, file: &str, source: &str, more: &str) -> String {
    let mut driver = rig.start("", &binding(rig, file, source, more));
    from_redis_value(driver.raw_replies(&trace(1.0, (1, 1), &[(0, 1.0)])).unwrap().remove(0)).unwrap()
}

/// Each holds `return redis.call("ECHO", 'a\\b{}')`.
fn each_language(rig: &Rig) {
    let sources = [
        ("a.go", r#"/* "redis.call" */ var r = '"'; const s = `return redis.call("ECHO", 'a\\b{}')`"#),
        ("a.go", "s := \"return \" + // it's\n \"redis.call(\\\"ECHO\\\", 'a\\\\\\\\b{}')\\n\""),
        (
            "a.cs",
            r#"// redis.call isn't here
            const string S = @"return redis.call(""ECHO"", 'a\\b{}')";"#,
        ),
        ("a.cs", r#"var s = $@"return redis.call(""ECHO"", 'a\\b{{}}')";"#),
        ("a.cs", "var s = \"\"\"\r\n  #!lua\r\n  return redis.call(\"ECHO\", 'a\\\\b{}')\r\n  \"\"\";"),
        ("a.py", r#"S = r'''return redis.call("ECHO", 'a\\b{}')''' # "redis.call""#),
        ("a.py", r#"S = ("return " 'redis.call("ECHO", ' f"'a\\\\b{{}}')")"#),
        ("a.py", "S = \"\"\"\n#!lua\nreturn redis.call(\"ECHO\", '\\x61\\\\\\\\b{}')\"\"\".strip()"),
        ("A.java", "String s = \"\"\"\n    #!lua\n    return\\sredis.call(\"ECHO\", \\\n 'a\\\\\\\\b{}')\"\"\";"),
        ("a.js", "const quote = /\"/;\nconst s = `return redis.call(\"ECHO\", 'a\\\\\\\\b{}')`;"),
        ("a.TS", r#"const s: string = String.raw`return redis.call("ECHO", 'a\\b{}')`;"#),
        ("a.mjs", r#"export default 'return redis.call("ECHO", \'a\\\\b{}\')';"#),
    ];
    for (file, source) in sources {
        assert_eq!(echoed(rig, file, source, ""), r"a\b{}", "{source}");
    }
}

fn errors_name_the_files_line(rig: &Rig) {
    let go = "package main\n\nconst script = `\nredis.call('PING')\nreturn 1 + {}\n`";
    rig.refuses("", &binding(rig, "a.go", go, ""), &["a.go:5: attempt to"]);
    let java = "class A {\n  String s = \"\"\"\n    redis.call('PING')\n    return return\"\"\";";
    rig.refuses("", &binding(rig, "A.java", java, ""), &["A.java:4: unexpected symbol"]);
}

fn several_scripts(rig: &Rig) {
    let source =
        "use(take)\ntake_all = \"return redis.call('ECHO', 1)\"\ntake = (\n  \"return redis.call('ECHO', 2)\")";
    assert_eq!(echoed(rig, "a.py", source, "variable = 'take'"), "2");
    for more in ["", "variable = 'other'"] {
        rig.refuses("", &binding(rig, "a.py", source, more), &["`variable`", "line 2: take_all =", "line 4: take = ("]);
    }
}

fn scripts_that_are_not_there(rig: &Rig) {
    rig.refuses("", &binding(rig, "a.go", "// redis.call\nvar s = \"x\"", ""), &["a.go has no string"]);
    rig.refuses("", &binding(rig, "a.lua", "return 1", "variable = 's'"), &["`variable` is for"]);
    let built = [
        ("a.js", "`redis.call('EXPIRE', 'k', ${ttl})`"),
        ("a.py", "f\"redis.call('EXPIRE', 'k', {ttl})\""),
        ("a.py", "\"redis.call('EXPIRE', 'k', %d)\" % ttl"),
        ("a.cs", "$\"redis.call('EXPIRE', 'k', {ttl})\""),
        ("a.go", "prelude + `return redis.call('PING')`"),
        ("A.java", "\"redis.call('PING')\" + rest"),
    ];
    for (file, source) in built {
        rig.refuses("", &binding(rig, file, source, ""), &[":1: this script is put together"]);
    }
}
