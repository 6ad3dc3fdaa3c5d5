//! The rate-limit headers in common use, read as claims about the bucket.

use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use ureq::http::HeaderMap;

use crate::corpus::{Claim, Subject};
use crate::grade::Span;

const LIMIT: Subject = Subject::Limit { window_s: None };
/// The headers that hold one value.
const PLAIN: [(&str, Subject); 10] = [
    ("Retry-After", Subject::Wait),
    ("X-RateLimit-Remaining", Subject::Remaining),
    ("X-Rate-Limit-Remaining", Subject::Remaining),
    ("RateLimit-Remaining", Subject::Remaining),
    ("X-RateLimit-Reset", Subject::Reset),
    ("X-Rate-Limit-Reset", Subject::Reset),
    ("RateLimit-Reset", Subject::Reset),
    ("X-RateLimit-Limit", LIMIT),
    ("X-Rate-Limit-Limit", LIMIT),
    ("RateLimit-Limit", LIMIT),
];
/// A reset from here on is a time since 1970 in seconds, and from a thousand times this, in milliseconds.
const SINCE_1970: f64 = 1e9;

/// What a response says, which came `took` after its request was sent. A header that lists several policies says
/// nothing that can be tied to this bucket.
pub(super) fn claims(headers: &HeaderMap, took: Duration, ignored: &[String]) -> Vec<Claim> {
    let only = |name: &str| {
        let mut values = headers.get_all(name).iter();
        let is_ignored = ignored.iter().any(|ignored| ignored.eq_ignore_ascii_case(name));
        values.next().filter(|_| values.next().is_none() && !is_ignored)?.to_str().ok().map(str::trim)
    };
    // The service's own clock is the one that its dates are by.
    let local = || SystemTime::UNIX_EPOCH.elapsed().map_or(0.0, |since| since.as_secs_f64().floor());
    let reader = Reader { now: only("Date").and_then(date).unwrap_or_else(local), took: took.as_secs_f64() };
    let plain = PLAIN.into_iter().filter_map(|(header, subject)| reader.claim(header, subject, only(header)?));
    let draft =
        only("RateLimit").filter(|text| !(text.contains(';') && text.contains(','))).into_iter().flat_map(|text| {
            let fields =
                [(Subject::Remaining, ["r", "remaining"]), (Subject::Reset, ["t", "reset"]), (LIMIT, ["q", "limit"])];
            fields.map(|(subject, names)| reader.claim("RateLimit", subject, parameter(text, &names)?))
        });
    let policy = only("RateLimit-Policy").filter(|text| !text.contains(',')).and_then(|text| {
        let window_s = parameter(text, &["w"]).and_then(number);
        let limit = parameter(text, &["q"]).or(text.split(';').next())?;
        reader.claim("RateLimit-Policy", Subject::Limit { window_s }, limit)
    });
    plain.chain(draft.flatten()).chain(policy).collect()
}

struct Reader {
    /// In whole seconds since 1970.
    now: f64,
    took: f64,
}

impl Reader {
    fn claim(&self, header: &'static str, subject: Subject, text: &str) -> Option<Claim> {
        let exact = Span::point(0.0);
        let (value, rounding) = match (subject, number(text), date(text)) {
            (Subject::Reset, Some(at), _) if at >= 1000.0 * SINCE_1970 => self.time_until(at / 1000.0),
            (Subject::Reset, Some(at), _) if at >= SINCE_1970 => self.time_until(at),
            (Subject::Reset, Some(seconds), _) => (seconds, Span { low: 0.0, high: 1.0 }),
            (_, Some(value), _) if text.contains('.') => (value, last_place(text)),
            (_, Some(value), _) => (value, exact),
            (Subject::Wait | Subject::Reset, _, Some(at)) => self.time_until(at),
            (Subject::Wait, ..) => (f64::NAN, exact),
            _ => return None,
        };
        Some(Claim { header, subject, value, rounding })
    }

    /// A date is cut to whole seconds. So is `now`, which may also be from a cache that is a second old.
    fn time_until(&self, at: f64) -> (f64, Span) {
        (at - self.now, Span { low: -2.0 - self.took, high: 1.0 + self.took })
    }
}

/// Half a unit of the last decimal place, either way.
fn last_place(number: &str) -> Span {
    let half = 0.5 / 10f64.powi(number.split_once('.').map_or(0, |(_, places)| places.len() as i32));
    Span { low: -half, high: half }
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// HTTP's date or ISO 8601's, in seconds since 1970.
fn date(text: &str) -> Option<f64> {
    let at = DateTimeParser::new().parse_timestamp(text).or_else(|_| text.parse::<Timestamp>()).ok()?;
    Some(at.as_millisecond() as f64 / 1e3)
}

/// The value of the one parameter with any of these names, in `"default";r=5;t=3` or `remaining=5, reset=3`.
fn parameter<'a>(text: &'a str, names: &[&str]) -> Option<&'a str> {
    let pairs = text.split([';', ',']).filter_map(|pair| pair.split_once('='));
    let mut values = pairs.filter(|(name, _)| names.contains(&name.trim())).map(|(_, value)| value.trim());
    values.next().filter(|_| values.next().is_none())
}
