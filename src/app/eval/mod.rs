//! The decision for each input of a stream.

mod scan;
mod split;
mod stream;

pub use split::{MAX_INPUT_BYTES, NoInput, Piece, Splitter};
pub use stream::answer_all;

use crate::core::{Input, InvalidInput, decide};

/// Appends the answer to one input as a JSON object with no line end, and hands back the refusal if it is one.
#[inline]
pub fn write_answer(piece: Piece<'_>, out: &mut Vec<u8>) -> Result<(), InvalidInput> {
    read(piece)
        .map(|input| decide(input).write_json(out))
        .inspect_err(|invalid| serde_json::to_writer(out, invalid).expect("a refusal is plain data"))
}

#[inline]
fn read(piece: Piece<'_>) -> Result<Input, InvalidInput> {
    let no_object = |message| InvalidInput::no_object(message);
    let bytes = piece.map_err(|flaw| no_object(flaw.to_string()))?;
    let text = str::from_utf8(bytes).map_err(|error| no_object(format!("the input must be UTF-8: {error}")))?;
    Input::from_json(crate::text::without_bom(text).trim_ascii_end())
}
