//! A request's body, within limits of size and time.

use std::time::Duration;

use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::Request;
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::EXPECT;
use tokio::time::timeout;

use super::reply::Refusal;

pub(super) async fn read(
    request: Request<Incoming>,
    max_bytes: usize,
    send_timeout: Duration,
) -> Result<Bytes, Refusal> {
    let declared_too_large = request.body().size_hint().lower() > max_bytes as u64;
    if declared_too_large && request.headers().contains_key(EXPECT) {
        return Err(Refusal::TooManyBytes(max_bytes));
    }
    let mut body = request.into_body();
    if !declared_too_large {
        match timeout(send_timeout, Limited::new(&mut body, max_bytes).collect()).await {
            Ok(Ok(whole)) => return Ok(whole.to_bytes()),
            Ok(Err(error)) if error.is::<LengthLimitError>() => {}
            Ok(Err(error)) => return Err(Refusal::Unreadable(error.to_string())),
            Err(_) => return Err(Refusal::TooSlow),
        }
    }
    // To close on a client that is still sending would reset the connection, and lose it the refusal.
    tokio::spawn(timeout(send_timeout, async move { while let Some(Ok(_)) = body.frame().await {} }));
    Err(Refusal::TooManyBytes(max_bytes))
}
