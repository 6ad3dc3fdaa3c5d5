//! What each path answers.

use std::time::Duration;

use hyper::body::Incoming;
use hyper::{Method, Request, StatusCode};

use super::body;
use super::reply::{self, Refusal, Response};
use crate::app::eval::{MAX_INPUT_BYTES, Piece, Splitter, write_answer};
use crate::app::web;
use crate::drivers::DECIDE_PATH;

const BATCH_PATH: &str = "/v1/token-bucket/batch";
const MAX_BATCH_BYTES: usize = 4 << 20;
const MAX_BATCH_INPUTS: usize = 10_000;
/// Room for all but the rare answer with extreme numbers.
const ANSWER_BYTES: usize = 512;

pub(super) async fn respond(request: Request<Incoming>, send_timeout: Duration) -> Response {
    route(request, send_timeout).await.unwrap_or_else(Response::from)
}

async fn route(request: Request<Incoming>, send_timeout: Duration) -> Result<Response, Refusal> {
    let path = request.uri().path();
    match (request.method(), path, path.strip_prefix("/page/")) {
        (&Method::POST, DECIDE_PATH, _) => Ok(decide(&body::read(request, MAX_INPUT_BYTES, send_timeout).await?)),
        (&Method::POST, BATCH_PATH, _) => {
            let body = body::read(request, MAX_BATCH_BYTES, send_timeout).await?;
            off_the_reactor(move || decide_each(&body)).await
        }
        (&Method::POST, _, Some(name)) => {
            let name = name.to_owned();
            let body = body::read(request, web::MAX_BODY, send_timeout).await?;
            off_the_reactor(move || call_page(&name, &body)).await
        }
        (_, DECIDE_PATH | BATCH_PATH, _) => Err(Refusal::WrongMethod("POST")),
        (&Method::GET | &Method::HEAD, ..) => document(path),
        _ => document(path).and(Err(Refusal::WrongMethod("GET, HEAD"))),
    }
}

async fn off_the_reactor(
    work: impl FnOnce() -> Result<Response, Refusal> + Send + 'static,
) -> Result<Response, Refusal> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Refusal::Failed)?
}

fn document(path: &str) -> Result<Response, Refusal> {
    match path {
        "/healthz" | "/health" => Ok(reply::json(StatusCode::OK, r#"{"status":"ok"}"#)),
        "/openapi.json" => Ok(reply::json(StatusCode::OK, include_str!("openapi.json"))),
        _ => web::asset(path).map(|(content_type, body)| reply::asset(content_type, body)).ok_or(Refusal::NotFound),
    }
}

fn decide(body: &[u8]) -> Response {
    let mut answer = Vec::with_capacity(ANSWER_BYTES);
    let valid = write_answer(Ok(body), &mut answer).is_ok();
    answer.push(b'\n');
    reply::json(if valid { StatusCode::OK } else { StatusCode::BAD_REQUEST }, answer)
}

fn decide_each(body: &[u8]) -> Result<Response, Refusal> {
    let (mut answers, mut inputs, mut objects) = (b"[".to_vec(), 0, 0);
    let mut unreadable = None;
    let mut answer = |piece: Piece<'_>| {
        unreadable = unreadable.or(piece.err());
        inputs += 1;
        if inputs <= MAX_BATCH_INPUTS {
            answers.extend_from_slice(if inputs == 1 { b"\n" } else { b",\n" });
            objects +=
                usize::from(write_answer(piece, &mut answers).err().is_none_or(|invalid| invalid.field.is_some()));
        }
    };
    let mut splitter = Splitter::default();
    splitter.feed(body, &mut answer);
    splitter.finish(&mut answer);
    if inputs > MAX_BATCH_INPUTS {
        return Err(Refusal::TooManyInputs(MAX_BATCH_INPUTS));
    }
    if objects == 0 && (inputs > 0 || !body.contains(&b'[')) {
        let cause = unreadable.map(|cause| format!(": {cause}")).unwrap_or_default();
        let message = format!("the body must be an array of JSON objects, or JSON Lines{cause}");
        let invalid = serde_json::to_vec(&crate::InvalidInput::no_object(message)).map_err(|_| Refusal::Failed)?;
        return Ok(reply::json(StatusCode::BAD_REQUEST, invalid));
    }
    answers.extend_from_slice(b"\n]\n");
    Ok(reply::json(StatusCode::OK, answers))
}

fn call_page(name: &str, body: &[u8]) -> Result<Response, Refusal> {
    let body = str::from_utf8(body).map_err(|error| Refusal::Unreadable(error.to_string()))?;
    let (status, json) = web::call(name, body).ok_or(Refusal::NotFound)?;
    Ok(reply::json(StatusCode::from_u16(status).map_err(|_| Refusal::Failed)?, json))
}
