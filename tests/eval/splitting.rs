use std::io::{self, Read};

use bucketproof::internals::app::eval::{MAX_INPUT_BYTES, Splitter, answer_all};
use serde_json::{Value, json};

use crate::{gist, input};

/// Gives its bytes a few at a time, as a pipe may.
struct Chunks<'a>(&'a [u8], usize);

impl Read for Chunks<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.1.min(buffer.len());
        self.0.read(&mut buffer[..len])
    }
}

/// The gist of the answers, which must not depend on how the stream is chunked.
#[track_caller]
fn answers(stream: impl AsRef<[u8]>) -> String {
    let stream = stream.as_ref();
    let chunked = |size| {
        let mut out = Vec::new();
        answer_all(Chunks(stream, size), &mut out).unwrap();
        gist(&out)
    };
    let whole = chunked(usize::MAX);
    for size in if stream.len() < 10_000 { [1, 7] } else { [4093, 65_536] } {
        assert_eq!(chunked(size), whole, "in chunks of {size}: {:.500}", String::from_utf8_lossy(stream));
    }
    whole
}

/// The same, where `<1>` to `<3>` stand for valid inputs.
#[track_caller]
fn answers_to(template: &str) -> String {
    answers((1..=3).fold(template.to_owned(), |text, n| text.replace(&format!("<{n}>"), &input(n))))
}

fn pretty(json: &str) -> String {
    format!("{:#}", serde_json::from_str::<Value>(json).unwrap())
}

#[test]
fn carriage_returns_alone_are_named_at_any_size() {
    let line = input(1) + "\r";
    for stream in [line.repeat(2), line.repeat(2) + "\n", (line.clone() + " \r").repeat(MAX_INPUT_BYTES / 40)] {
        assert_eq!(answers(&stream), "null");
        let mut answer = Vec::new();
        assert!(!answer_all(stream.as_bytes(), &mut answer).unwrap());
        assert!(str::from_utf8(&answer).unwrap().contains("carriage return alone; save the file with LF or CRLF"));
    }
    // Inside one JSON text they are only white space.
    assert_eq!(answers_to("[\r<1>,\r<2>\r]\r"), "1 2");
    assert_eq!(answers(pretty(&input(1)).replace('\n', "\r") + "\r"), "1");
}

#[test]
fn lines_as_people_save_them() {
    for stream in ["<1>\n<2>\n", "<1>\n<2>", "\u{feff}<1>\r\n\r\n  <2>  \r\n \n", "\u{feff}<1>\n\u{feff}<2>\n"] {
        assert_eq!(answers_to(stream), "1 2", "{stream:?}");
    }
    assert_eq!(answers(""), "");
    assert_eq!(answers("\u{feff} \n"), "");
}

#[test]
fn a_line_that_is_no_object_is_one_invalid_input_wherever_it_stands() {
    for line in ["[10,2,5,1.5,3]", "[]", "[[1],[2]]", "null", "5", "\"text\"", "oops {", "}", "]", "<3> <3>", "<3>,"] {
        assert_eq!(answers_to(&format!("{line}\n<1>\n{line}\n<2>\n{line}")), "null 1 null 2 null", "{line}");
    }
    assert_eq!(answers("[10,2,5,1.5,3]"), "null");
    assert_eq!(answers_to("<1>\n[<2>,<3>]\n"), "1 null");
}

#[test]
fn a_line_cut_off_anywhere_spares_its_neighbours() {
    let line = r#"{"note":"a \"}\\","tags":[1,{"b":[]}],"capacity":9,"refill_rate":2}"#;
    for stump in (1..line.len()).map(|len| &line[..len]) {
        assert_eq!(answers_to(&format!("{stump}\n<1>\n{stump}\n<2>\n{stump}")), "null 1 null 2 null", "{stump}");
        assert_eq!(answers_to(&format!("{stump}\noops\n<1>\n")), "null null 1", "{stump}");
        assert_eq!(answers_to(&format!("{stump}\n<1>")), "null 1", "{stump}");
    }
}

#[test]
fn an_element_cut_off_anywhere_spares_its_neighbours() {
    let line = input(9);
    for stump in (1..line.len()).map(|len| &line[..len]) {
        assert_eq!(answers_to(&format!("[\n<1>,\n{stump}\n<2>,\n<3>\n]")), "1 null 2 3", "{stump}");
        assert_eq!(answers_to(&format!("[<1>,{stump}")), "1 null", "{stump}");
    }
}

#[test]
fn bad_utf8_is_answered_in_place() {
    assert_eq!(answers([input(1).as_bytes(), b"\n{\"note\":\"\xff\"}\n", input(2).as_bytes()].concat()), "1 null 2");
}

#[test]
fn objects_may_span_lines() {
    let (one, two) = (pretty(&input(1)), pretty(&input(2)));
    assert_eq!(answers(format!("{one}\n{two}\n{}\n{one}", input(3))), "1 2 3 1");
    assert_eq!(answers(input(1).replace(',', ",\n")), "1");
    assert_eq!(answers(format!("{}\n{two}", one.replace("\n}", ",\n}"))), "null 2", "a trailing comma");
    assert_eq!(answers(format!("{}\n{two}", one.replace("\n}", ""))), "null 2", "never closed");
}

#[test]
fn arrays_on_one_line_or_many() {
    for stream in ["[<1>,<2>]", " [ <1> ,\r\n <2>\n]\n", "[<1>]\n[<2>]\n", "[<1>,<2>,]"] {
        assert_eq!(answers_to(stream), "1 2", "{stream:?}");
    }
    assert_eq!(answers(" [ \n ] \n"), "");
    assert_eq!(answers_to(r#"[null,<1>,{"capacity":NaN},NaN,[<3>],"],{",<2>]"#), "null 1 capacity null null null 2");
    assert_eq!(answers_to("[<1>,<2>"), "1 2 null", "a lost end must not pass for a whole array");
}

#[test]
fn an_input_over_the_limit_is_answered_in_place() {
    let long = input(9).replace('}', &format!(r#","note":"{}"}}"#, "]{,".repeat(MAX_INPUT_BYTES)));
    assert_eq!(answers_to(&format!("{long}\n<1>\n{long}\n<2>\n{long}")), "null 1 null 2 null");
    assert_eq!(answers_to(&format!("[<1>,{long},<2>]")), "1 null 2");
    assert_eq!(answers_to(&format!("{}\n<1>", "[".repeat(2 * MAX_INPUT_BYTES))), "null 1");
    let padded = |len: usize| input(1).replace('}', &(" ".repeat(len - input(1).len()) + "}\n"));
    assert_eq!(answers(padded(MAX_INPUT_BYTES) + &padded(MAX_INPUT_BYTES + 1)), "1 null");
}

#[test]
fn an_array_is_answered_before_it_ends() {
    let (mut splitter, mut emitted) = (Splitter::default(), 0);
    splitter.feed(b"[", &mut |_| emitted += 1);
    for fed in 1..=100 {
        splitter.feed((input(fed) + ",").as_bytes(), &mut |_| emitted += 1);
        assert_eq!(emitted, fed);
    }
}

#[test]
fn bulk_input_keeps_its_order() {
    let inputs: Vec<_> = (1..=20_000).map(|n| if n % 997 == 0 { input(0) } else { input(n) }).collect();
    let expected: Vec<_> = (1..=20_000).map(|n| if n % 997 == 0 { "capacity".into() } else { n.to_string() }).collect();
    assert_eq!(answers(inputs.join("\n")), expected.join(" "));
    assert_eq!(answers(format!("[{}]", inputs.join(","))), expected.join(" "));
}

fn random_json(random: &mut fastrand::Rng, depth: u32) -> Value {
    match random.u32(..if depth == 0 { 2 } else { 4 }) {
        0 => json!(random.u8(..)),
        1 => (0..3)
            .map(|_| random.choice(['{', '}', '[', ']', '"', '\\', ',', '\n']).unwrap())
            .collect::<String>()
            .into(),
        2 => (0..random.u32(..3)).map(|_| random_json(random, depth - 1)).collect(),
        _ => (0..random.u32(..3)).map(|key| (key.to_string(), random_json(random, depth - 1))).collect(),
    }
}

#[test]
fn valid_json_is_never_cut_short() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let mut object: Value = serde_json::from_str(&input(1)).unwrap();
        object["extra"] = random_json(&mut random, 4);
        let array = json!([object, object]);
        for stream in
            [format!("{object}\n{object}"), format!("{object:#}\n{object:#}"), format!("{array}"), format!("{array:#}")]
        {
            assert_eq!(answers(&stream), "1 1", "{stream}");
            assert_eq!(answers(stream.replace(' ', "")), "1 1", "{stream}");
        }
    }
}

#[test]
fn noise_never_panics() {
    let mut random = fastrand::Rng::with_seed(2);
    let parts = ["{", "}", "[", "]", "\"", "\\", ",", ":", "\n", "\n", " ", "1", "\u{feff}"];
    for _ in 0..3000 {
        let noise: String = (0..random.usize(..16)).map(|_| random.choice(parts).unwrap()).collect();
        assert!(answers(&noise).split_whitespace().all(|word| word == "null" || word == "capacity"), "{noise:?}");
    }
}
