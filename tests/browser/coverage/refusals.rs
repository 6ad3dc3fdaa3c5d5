//! Each row about invalid input, from the text that follows the name of the field that the golden expects.

use bucketproof::internals::corpus::{Case, Content};

use super::Cell;

pub fn cell_of(case: &Case) -> Option<Cell> {
    let Content::Validation(input, Some(expected)) = &case.content else { return None };
    let name = expected.field?.name();
    let body = input.body.replace("\\u0074", "t").replace("\": ", "\":");
    let values: Vec<_> = body.split(&format!("\"{name}\":")).skip(1).collect();
    let row = match values[..] {
        [] => "Missing",
        [value] => kind_of(value),
        _ => "Given twice",
    };
    Some(["Invalid input", row, name])
}

/// What is wrong with the value at the start of `text`.
fn kind_of(text: &str) -> &'static str {
    let value = match text.as_bytes()[0] {
        b'n' => return "Null",
        b't' | b'f' => return "A boolean",
        b'[' | b'{' => return "An array or object",
        b'"' => text.split('"').nth(1).unwrap().trim(),
        _ => text.split([',', '}']).next().unwrap(),
    };
    let is_json_number = serde_json::from_str::<f64>(value).is_ok();
    match value.parse::<f64>() {
        Ok(number) if !number.is_finite() => "Not finite",
        Ok(0.0) if is_json_number => "Zero",
        Ok(number) if is_json_number && number < 0.0 => "Negative",
        _ => "Not a number, in a string",
    }
}
