//! Responses, and the JSON form of every error.

use http_body_util::Full;
use hyper::StatusCode;
use hyper::body::Bytes;
use hyper::header::{ALLOW, CONNECTION, CONTENT_TYPE, HeaderValue, X_CONTENT_TYPE_OPTIONS};

pub(super) type Response = hyper::Response<Full<Bytes>>;

pub(super) fn json(status: StatusCode, body: impl Into<Bytes>) -> Response {
    with_type(status, const { HeaderValue::from_static("application/json") }, body.into())
}

pub(super) fn asset(content_type: &'static str, body: &'static [u8]) -> Response {
    let mut response = with_type(StatusCode::OK, HeaderValue::from_static(content_type), body.into());
    response.headers_mut().insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

fn with_type(status: StatusCode, content_type: HeaderValue, body: Bytes) -> Response {
    let mut response = Response::new(Full::new(body));
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, content_type);
    response
}

/// Why a request was not answered, other than an invalid input.
#[derive(Debug, thiserror::Error)]
pub(super) enum Refusal {
    #[error("there is nothing at this path; /openapi.json lists what there is")]
    NotFound,
    #[error("this path takes {0}")]
    WrongMethod(&'static str),
    #[error("the body is over the limit of {} MiB", .0 >> 20)]
    TooManyBytes(usize),
    #[error("the batch is over the limit of {0} inputs")]
    TooManyInputs(usize),
    #[error("the body did not arrive in time")]
    TooSlow,
    #[error("the body cannot be read: {0}")]
    Unreadable(String),
    #[error("the server failed to work out the answer")]
    Failed,
}

impl From<Refusal> for Response {
    fn from(refusal: Refusal) -> Self {
        let (status, name) = match refusal {
            Refusal::NotFound => (StatusCode::NOT_FOUND, "not_found"),
            Refusal::WrongMethod(_) => (StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed"),
            Refusal::TooManyBytes(_) | Refusal::TooManyInputs(_) => (StatusCode::PAYLOAD_TOO_LARGE, "too_large"),
            Refusal::TooSlow => (StatusCode::REQUEST_TIMEOUT, "timeout"),
            Refusal::Unreadable(_) => (StatusCode::BAD_REQUEST, "bad_request"),
            Refusal::Failed => (StatusCode::INTERNAL_SERVER_ERROR, "internal"),
        };
        let mut response = json(status, serde_json::json!({"error": name, "message": refusal.to_string()}).to_string());
        let (header, value) = match refusal {
            Refusal::WrongMethod(methods) => (ALLOW, methods),
            Refusal::TooManyBytes(_) | Refusal::TooSlow => (CONNECTION, "close"),
            _ => return response,
        };
        response.headers_mut().insert(header, HeaderValue::from_static(value));
        response
    }
}
