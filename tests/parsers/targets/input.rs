//! The inputs of `eval`: each gets a sound answer, however the stream is cut into chunks.

#![no_main]

use bucketproof::internals::app::eval::{Piece, Splitter, write_answer};
use bucketproof::{Input, decide};

fn answers(stream: &[u8], chunk_len: usize) -> Vec<u8> {
    let (mut splitter, mut answers) = (Splitter::default(), Vec::new());
    let mut answer = |piece: Piece<'_>| {
        let start = answers.len();
        let is_valid = write_answer(piece, &mut answers).is_ok();
        let written: serde_json::Value = serde_json::from_slice(&answers[start..]).unwrap();
        assert_eq!(written["allowed"].is_boolean(), is_valid);
    };
    stream.chunks(chunk_len).for_each(|chunk| splitter.feed(chunk, &mut answer));
    splitter.finish(&mut answer);
    answers
}

libfuzzer_sys::fuzz_target!(|stream: &[u8]| {
    let whole = answers(stream, usize::MAX);
    assert_eq!(String::from_utf8(whole).unwrap(), String::from_utf8(answers(stream, 1 + stream.len() % 7)).unwrap());
    if let Ok(input) = Input::from_json(&String::from_utf8_lossy(stream)) {
        let outcome = decide(input).outcome;
        assert!((0.0..=input.capacity.get()).contains(&outcome.tokens_available));
        assert!((0.0..=outcome.tokens_available).contains(&outcome.tokens_remaining));
        assert!((0.0..=f64::MAX).contains(&outcome.wait_seconds));
        assert!(!decide(input).working().is_empty());
    }
});
