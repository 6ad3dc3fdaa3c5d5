//! The page: its files, and the calls that it makes. There is no I/O here, so `serve` and the WebAssembly build share it.

mod calculator;
mod cases;
mod commands;
mod form;
mod plot;
mod step_plot;
mod trace_plot;
mod traffic;
mod traffic_plot;
mod waiting_plot;
mod working;

use include_dir::{Dir, include_dir};
use serde_json::{Value, json};

use self::form::{Form, Typed};
use crate::faults;

static PAGE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/app/web/page");

/// The most bytes in the body of one [`call`].
pub const MAX_BODY: usize = 4 << 20;

/// The content type and bytes of the file at a URL path, such as `/` or `/style.css`.
pub fn asset(path: &str) -> Option<(&'static str, &'static [u8])> {
    let name = if path == "/" { "index.html" } else { path.strip_prefix('/')? };
    let content_type = match name.rsplit_once('.')?.1 {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => return None,
    };
    Some((content_type, PAGE.get_file(name)?.contents()))
}

/// The HTTP status and JSON reply of one of the page's calls, or `None` if there is none of that name.
///
/// The body is a JSON object of strings, as a form holds them. A mistake in one of those is part of an ordinary reply,
/// under `errors`. The calls serve the page alone, and change with it.
pub fn call(name: &str, body: &str) -> Option<(u16, String)> {
    let answer: fn(&mut Form<'_>) -> Option<Value> = match name {
        "decide" => calculator::calculate,
        "traffic" => traffic::try_quota,
        "cases" => cases::list,
        "case" => cases::detail,
        "caught" => cases::caught,
        "catchers" => cases::catchers,
        "coverage" => cases::coverage,
        "faults" => |_| Some(json!(faults::families())),
        _ => return None,
    };
    let refusal = |error, message: String| json!({ "error": error, "message": message });
    let (status, reply) = if body.len() > MAX_BODY {
        (413, refusal("body_too_large", format!("the body is over the limit of {} MiB", MAX_BODY >> 20)))
    } else {
        match serde_json::from_str::<Typed>(body) {
            Ok(typed) => {
                let mut form = Form::new(&typed);
                (200, answer(&mut form).unwrap_or_else(|| form.errors()))
            }
            Err(error) => (400, refusal("bad_request", format!("the body must be a JSON object of strings: {error}"))),
        }
    };
    Some((status, reply.to_string()))
}
