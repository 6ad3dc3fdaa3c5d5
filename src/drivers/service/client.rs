//! One request to the service, and what its response means.

use std::hash::{BuildHasher, RandomState};
use std::net::Ipv4Addr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use ureq::http::{HeaderName, HeaderValue, Method, Request, Response, StatusCode, Uri, header};
use ureq::{Agent, AsSendBody, Body};

use super::headers::claims;
use super::options::{KEY, ServiceOptions};
use super::resolver::resolving_once;
use crate::corpus::Claim;
use crate::drivers::agent::{agent, describe_error, is_unreachable, name_without_secrets, parse_url};
use crate::grade::Span;
use crate::text::{Secrets, excerpt, without_secrets};

/// A body is read only so that the server can finish. Past this, the connection is closed on it.
const MAX_BODY_BYTES: u64 = 256 << 10;
/// Stands for [`KEY`] while a URL is checked, since a URL holds no braces.
const KEY_IN_URL: &str = "KEY-GOES-HERE";
/// Headers whose value must be an address, or a service falls back on the connection's own.
const ADDRESS_HEADERS: [&str; 4] = ["x-forwarded-for", "x-real-ip", "cf-connecting-ip", "true-client-ip"];

pub(super) struct Client {
    agent: Agent,
    options: ServiceOptions,
    method: Method,
    /// The URL for reports.
    pub name: String,
    /// Makes this run's keys differ from those of any other.
    run_id: u64,
    secrets: Secrets,
    is_nginx: AtomicBool,
}

pub(super) struct Decided {
    pub at: Span<Instant>,
    pub allowed: bool,
    pub claims: Vec<Claim>,
}

pub(super) enum Unanswered {
    /// The run's time ended first.
    OutOfTime,
    /// The run cannot go on. The text names the cause.
    Problem(String),
}

impl Client {
    /// Refuses what could not be sent, and sends nothing. No error shows a header's value.
    pub fn new(mut options: ServiceOptions) -> Result<Self, String> {
        options.url = options.url.trim().split('#').next().unwrap_or_default().to_owned();
        if let Some(name) = &options.key_query {
            let name: String = url::form_urlencoded::byte_serialize(name.as_bytes()).collect();
            options.url += &format!("{}{name}={KEY}", if options.url.contains('?') { '&' } else { '?' });
        }
        for (name, value) in &mut options.headers {
            *value = with_variables(value).map_err(|problem| format!("the header {name} {problem}"))?;
        }
        options.headers.extend(options.key_header.clone().map(|name| (name, KEY.to_owned())));
        if options.denial_status.is_empty() {
            options.denial_status.push(StatusCode::TOO_MANY_REQUESTS.as_u16());
        }
        check_headers(&options)?;
        if let Some(status) = options.denial_status.iter().find(|status| options.admission_status.contains(status)) {
            return Err(format!("the status {status} cannot be both a denial and an admission"));
        }
        let method = options.method.as_deref().unwrap_or(if options.body.is_some() { "POST" } else { "GET" });
        let method = method.to_uppercase().parse().map_err(|_| format!("\"{}\" is no method", excerpt(method)))?;
        let url = url_of(&options)?;
        let values = options.headers.iter().map(|(_, value)| value).chain(&options.body);
        let secrets = Secrets::new(&[&options.url], values.map(|value| ("secret".to_owned(), value.clone())));
        let name = name_without_secrets(&url).replace(KEY_IN_URL, KEY);
        let run_id = RandomState::new().hash_one(());
        Ok(Self {
            agent: resolving_once(&agent(&url)?),
            options,
            method,
            name,
            run_id,
            secrets,
            is_nginx: AtomicBool::new(false),
        })
    }

    /// Whether a response has named nginx, or a server that is built on it.
    pub fn is_nginx(&self) -> bool {
        self.is_nginx.load(Ordering::Relaxed)
    }

    /// A key that differs for each `number`, and at random from run to run.
    pub fn fresh_key(&self, number: usize) -> String {
        let is_address = |name: &String| ADDRESS_HEADERS.iter().any(|known| name.eq_ignore_ascii_case(known));
        if self.options.headers.iter().any(|(name, value)| value == KEY && is_address(name)) {
            // 198.18.0.0/15 is set aside for tests, so no real client has one of these.
            let host = (self.run_id as u32).wrapping_add(number as u32) % (1 << 17);
            return Ipv4Addr::from_bits(Ipv4Addr::new(198, 18, 0, 0).to_bits() + host).to_string();
        }
        format!("bucketproof-{:012x}-{number}", self.run_id >> 16)
    }

    pub fn ask(&self, key: &str, deadline: Instant) -> Result<Decided, Unanswered> {
        let sent = Instant::now();
        let timeout = self.options.timeout.min(deadline.saturating_duration_since(sent));
        if timeout.is_zero() {
            return Err(Unanswered::OutOfTime);
        }
        let mut response = self.send(key, timeout).map_err(|error| match error {
            ureq::Error::Timeout(_) if timeout < self.options.timeout => Unanswered::OutOfTime,
            ureq::Error::Timeout(_) => self.problem(format!("did not answer in {timeout:?}; see --timeout")),
            error if is_unreachable(&error) => self.problem(format!("cannot be reached: {}", describe_error(&error))),
            error => self.problem(format!("did not answer: {}", describe_error(&error))),
        })?;
        let at = Span { low: sent, high: Instant::now() };
        let allowed = self.verdict(&response).map_err(|problem| self.problem(problem))?;
        let claims = claims(response.headers(), at.high - at.low, &self.options.ignore_headers);
        let server = response.headers().get(header::SERVER).map_or(&[][..], HeaderValue::as_bytes);
        self.is_nginx.fetch_or(server.starts_with(b"nginx") || server.starts_with(b"openresty"), Ordering::Relaxed);
        let _ = response.body_mut().with_config().limit(MAX_BODY_BYTES).read_to_vec();
        Ok(Decided { at, allowed, claims })
    }

    fn send(&self, key: &str, timeout: Duration) -> Result<Response<Body>, ureq::Error> {
        let mut request = Request::builder().method(&self.method).header(header::CONNECTION, "close");
        request = request.uri(parse_url(&self.options.url.replace(KEY, key)).unwrap_or_default());
        for (name, value) in &self.options.headers {
            request = request.header(name, value.replace(KEY, key));
        }
        let takes_body = matches!(self.method, Method::POST | Method::PUT | Method::PATCH);
        match self.options.body.as_deref().or(takes_body.then_some("")) {
            Some(body) => self.run(request.body(body.replace(KEY, key))?, timeout),
            None => self.run(request.body(())?, timeout),
        }
    }

    fn run(&self, request: Request<impl AsSendBody>, timeout: Duration) -> Result<Response<Body>, ureq::Error> {
        self.agent.run(self.agent.configure_request(request).timeout_global(Some(timeout)).build())
    }

    /// Whether it is an admission. A status that nobody named may come from before the limiter or after it.
    fn verdict(&self, response: &Response<Body>) -> Result<bool, String> {
        let (status, code) = (response.status(), response.status().as_u16());
        if self.options.denial_status.contains(&code) {
            return Ok(false);
        }
        if status.is_success() || self.options.admission_status.contains(&code) {
            return Ok(true);
        }
        let location = response.headers().get(header::LOCATION).and_then(|to| to.to_str().ok());
        let first = match (code, location) {
            (300..=399, Some(to)) => {
                format!("Redirects are not followed: give --service {}. ", excerpt(&without_secrets(to)))
            }
            (401 | 403 | 407, _) => "Send credentials with --header 'NAME: VALUE'. If only real keys are accepted, \
                send one that way, in place of --key-header. "
                .to_owned(),
            (404, _) => "Check the URL. ".to_owned(),
            (405, _) => "Choose another method with --method. ".to_owned(),
            (503, _) => "nginx denies with 503 unless told otherwise. ".to_owned(),
            _ => String::new(),
        };
        Err(format!(
            "answered {status}, which is neither an admission nor a denial.\n{first}If that is how its limiter denies, \
             add --denial-status {code}. If the request got past the limiter, add --admission-status {code}."
        ))
    }

    fn problem(&self, mut problem: String) -> Unanswered {
        self.secrets.hide(&mut problem);
        Unanswered::Problem(format!("{} {problem}", self.name))
    }
}

/// The text with each `${NAME}` replaced by that variable's value, so that a config need hold no secret.
fn with_variables(text: &str) -> Result<String, String> {
    let Some((before, (name, after))) =
        text.split_once("${").and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
    else {
        return Ok(text.to_owned());
    };
    let value = std::env::var(name).map_err(|_| format!("needs the variable {}, which is not set", excerpt(name)))?;
    Ok(format!("{before}{value}{}", with_variables(after)?))
}

fn check_headers(ServiceOptions { headers, .. }: &ServiceOptions) -> Result<(), String> {
    for (index, (name, value)) in headers.iter().enumerate() {
        if name.parse::<HeaderName>().is_err() {
            return Err("a header's name must be one word, such as X-Api-Key".to_owned());
        }
        if value.parse::<HeaderValue>().is_err() {
            return Err(format!("the value of the header {name} has a line break or a control character"));
        }
        if headers[..index].iter().any(|(earlier, _)| earlier.eq_ignore_ascii_case(name)) {
            return Err(format!("the header {name} is given twice"));
        }
    }
    Ok(())
}

fn url_of(options: &ServiceOptions) -> Result<Uri, String> {
    let shown = || excerpt(&without_secrets(&options.url));
    let url = parse_url(&options.url.replace(KEY, KEY_IN_URL))
        .ok_or_else(|| format!("\"{}\" is no URL such as http://localhost:8080/api", shown()))?;
    if url.host().is_some_and(|host| host.contains(KEY_IN_URL)) {
        return Err(format!("{KEY} cannot be in the host of {}, since requests go to one host alone", shown()));
    }
    Ok(url)
}
