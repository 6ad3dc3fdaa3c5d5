//! Someone else's `POST /v1/token-bucket`.

use std::time::{Duration, Instant};

use ureq::Agent;
use ureq::http::{StatusCode, Uri};

use super::agent::{agent, describe_error, is_unreachable, name_without_secrets, parse_url};
use super::child::check_interrupt;
use super::driver::{Driver, DriverError, hide_in};
use super::protocol::{DECIDE_PATH, Hello};
use crate::core::Traits;
use crate::corpus::{Breakage, Case, Content, Reply, Suite};
use crate::text::{Secrets, excerpt, without_bom, without_secrets};

const MAX_RESPONSE_BYTES: u64 = 1 << 20;
const PROBE: &str = r#"{"capacity":10,"refill_rate":2,"tokens":5,"elapsed":1.5,"request_count":3}"#;
/// The run is given up after this many hangs, or after [`HANGS_UNANSWERED`] if there has been no response at all.
const HANGS: u32 = 20;
const HANGS_UNANSWERED: u32 = 2;
const USE_SERVICE: &str = "--url is for an endpoint that works out one decision from five numbers. For a service that \
    limits its own requests, use --service URL --capacity N --rate RATE.";
const SHORTEST_TIMEOUT: Duration = Duration::from_secs(1);

pub struct Http {
    agent: Agent,
    url: Uri,
    hello: Hello,
    timeout: Duration,
    slowest_response: Option<Duration>,
    hangs: u32,
    was_limited: bool,
    secrets: Secrets,
}

struct Response {
    status: StatusCode,
    location: Option<String>,
    body: String,
}

impl Http {
    /// Makes sure that an endpoint is at `url`. A URL with no path means its `/v1/token-bucket`.
    pub fn new(url: &str, timeout: Duration) -> Result<Self, DriverError> {
        let secrets = Secrets::new(&[url], []);
        let url = endpoint(url).ok_or_else(|| {
            DriverError::Setup(format!(
                "\"{}\" is no URL such as http://localhost:8080",
                excerpt(&without_secrets(url))
            ))
        })?;
        let name = name_without_secrets(&url);
        let hello =
            Hello { raw_bodies: true, ..Hello::new(&name, &[Suite::Step, Suite::Validation], Traits::default()) };
        let agent = agent(&url).map_err(DriverError::Setup)?;
        let mut http =
            Self { agent, url, hello, timeout, slowest_response: None, hangs: 0, was_limited: false, secrets };
        let mut problem = match http.post(PROBE) {
            Ok(Response { status, location: Some(to), .. }) if status.is_redirection() => {
                format!(
                    "{name} redirects to {}; redirects are not followed, so give that URL",
                    excerpt(&without_secrets(&to))
                )
            }
            Ok(Response { status, body, .. }) if matches!(status.as_u16(), 401 | 403 | 404 | 405) => {
                format!("{name} answers a POST with {status}; is that the endpoint? {}", excerpt(body.trim()))
            }
            Ok(Response { status, body, .. })
                if (status.is_success() || matches!(status.as_u16(), 429 | 503)) && !body.contains("allowed") =>
            {
                format!("{name} answers {status}, with no \"allowed\": {}", excerpt(body.trim()))
            }
            Err(error) if is_unreachable(&error) => {
                let mut problem = format!("cannot reach {name}: {}", describe_error(&error));
                http.secrets.hide(&mut problem);
                return Err(DriverError::Setup(problem));
            }
            // Anything else is the endpoint's fault, and the cases will show it.
            _ => return Ok(http),
        };
        http.secrets.hide(&mut problem);
        Err(DriverError::Setup(format!("{problem}\n{USE_SERVICE}")))
    }

    fn post(&mut self, body: &str) -> Result<Response, ureq::Error> {
        let began = Instant::now();
        // Connecting runs out of time first, which tells a host that is not there from one that hangs.
        let (whole, connecting) = (Some(self.reply_timeout()), Some(self.reply_timeout() / 2));
        let request = self.agent.post(&self.url).content_type("application/json").config();
        let response =
            request.timeout_global(whole).timeout_connect(connecting).build().send(body).and_then(|mut response| {
                let body = response.body_mut().with_config().limit(MAX_RESPONSE_BYTES).read_to_vec()?;
                let location = response.headers().get("location").and_then(|to| Some(to.to_str().ok()?.to_owned()));
                Ok(Response { status: response.status(), location, body: String::from_utf8_lossy(&body).into_owned() })
            });
        match response {
            Ok(_) => self.slowest_response = self.slowest_response.max(Some(began.elapsed())),
            Err(ureq::Error::Timeout(_)) => self.hangs += 1,
            Err(_) => {}
        }
        response
    }

    /// Once it is known to hang, there is no need to wait the whole timeout each time.
    fn reply_timeout(&self) -> Duration {
        match self.slowest_response {
            Some(slowest) if self.hangs > 0 => self.timeout.min(SHORTEST_TIMEOUT.max(slowest * 5)),
            _ => self.timeout,
        }
    }

    fn reply(&mut self, case: &Case) -> Reply {
        if self.hangs >= if self.slowest_response.is_some() { HANGS } else { HANGS_UNANSWERED } {
            return Reply::broken(
                Breakage::NotRun,
                format!("not sent, since the endpoint has hung {} times", self.hangs),
            );
        }
        let body = match &case.content {
            Content::Step(input, _) => serde_json::to_string(input).expect("an input is five numbers"),
            Content::Validation(input, _) => input.body.clone(),
            Content::Trace(_) => return Reply::Unsupported("an endpoint keeps no state".to_owned()),
        };
        let reply_timeout = self.reply_timeout();
        match self.post(&body) {
            Ok(response) => {
                self.was_limited |= response.status == StatusCode::TOO_MANY_REQUESTS;
                response.reply_to(case).unwrap_or_else(|problem| Reply::broken(Breakage::Malformed, problem))
            }
            Err(ureq::Error::Timeout(_)) => {
                Reply::broken(Breakage::Hang, format!("no whole response in {reply_timeout:?}"))
            }
            Err(error) => Reply::broken(Breakage::Crash, describe_error(&error)),
        }
    }
}

impl Driver for Http {
    fn hello(&self) -> &Hello {
        &self.hello
    }

    fn run(&mut self, cases: &[&Case], answered: &dyn Fn(usize)) -> Result<Vec<Reply>, DriverError> {
        let send = |case: &&Case| {
            check_interrupt()?;
            let mut reply = self.reply(case);
            hide_in(&mut reply, &self.secrets);
            answered(1);
            Ok(reply)
        };
        cases.iter().map(send).collect()
    }

    fn notes(&mut self) -> Vec<String> {
        self.was_limited.then(|| format!("It answered 429. {USE_SERVICE}")).into_iter().collect()
    }
}

impl Response {
    fn reply_to(&self, case: &Case) -> Result<Reply, String> {
        let (status, body) = (self.status, without_bom(&self.body).trim());
        if !matches!(status, StatusCode::OK | StatusCode::BAD_REQUEST) {
            return Err(format!("the status is {status}, not 200 or 400: {}", excerpt(body)));
        }
        if !body.starts_with('{') || !body.contains('"') {
            return Err(format!("the body of the {status} response is no JSON object: {}", excerpt(body)));
        }
        match (Reply::parse(body, None, case)?, status) {
            (Reply::Invalid(_), StatusCode::OK) => Err("invalid_input must have status 400, not 200".to_owned()),
            (Reply::Answers(_), StatusCode::BAD_REQUEST) => Err("an answer must have status 200, not 400".to_owned()),
            (reply, _) => Ok(reply),
        }
    }
}

fn endpoint(url: &str) -> Option<Uri> {
    let url = parse_url(url)?;
    let path = if url.path() == "/" { DECIDE_PATH } else { url.path() };
    let query = url.query().map(|query| format!("?{query}")).unwrap_or_default();
    format!("{}://{}{path}{query}", url.scheme()?, url.authority()?).parse().ok()
}
