//! What logs call their times and costs.

use super::TimeUnit;

/// Best first, since a log may have several.
const TIMES: &[&str] = &[
    "timestamp",
    "ts",
    "time",
    "datetime",
    "timeiso8601",
    "epoch",
    "unixtime",
    "unixtimestamp",
    "epochtime",
    "unix",
    "at",
    "t",
    "eventtime",
    "arrivaltime",
    "arrival",
    "starttime",
    "requestedat",
    "receivedat",
    "createdat",
    "when",
    "date",
    "offset",
    "",
];
const COSTS: &[&str] = &["cost", "requestcount", "tokens", "weight", "units", "credits", "amount", "count", "n"];

const UNITS: [(TimeUnit, &[&str]); 4] = [
    (TimeUnit::Ms, &["milliseconds", "millis", "ms"]),
    (TimeUnit::Us, &["microseconds", "micros", "usec", "us", "µs"]),
    (TimeUnit::Ns, &["nanoseconds", "nanos", "nano", "ns"]),
    (TimeUnit::S, &["seconds", "second", "secs", "sec", "s"]),
];

/// Which of the names is the time: the chosen one, or else the likeliest.
pub(super) fn find_time(names: &[impl AsRef<str>], chosen: Option<&str>) -> Option<usize> {
    find(names, chosen, |name| {
        let (stem, unit) = split_unit(name);
        // Alone, `seconds` is a time, where `ms` is most likely a latency.
        let nameless = stem.is_empty() && unit != Some(TimeUnit::S);
        TIMES.iter().position(|time| *time == stem.strip_suffix("utc").unwrap_or(stem)).filter(|_| !nameless)
    })
}

/// Which of the names is the cost: the chosen one, or else the likeliest.
pub(super) fn find_cost(names: &[impl AsRef<str>], chosen: Option<&str>) -> Option<usize> {
    find(names, chosen, |name| COSTS.iter().position(|cost| *cost == name))
}

/// The unit in a name such as `time_ms`, `startedMillis` or `Time (ms)`.
pub(super) fn unit_in(name: &str) -> Option<TimeUnit> {
    let plain = plain(name);
    let (stem, unit) = split_unit(&plain);
    let suffix = plain[stem.len()..].chars().count();
    let mut from_suffix = name.trim_end_matches([')', ']']).chars().rev().skip(suffix.saturating_sub(1));
    let starts_word = from_suffix
        .next()
        .zip(from_suffix.next())
        .is_some_and(|(first, before)| !before.is_alphabetic() || (first.is_uppercase() && before.is_lowercase()));
    // A plural is no unit: `times` is not `time` in `s`.
    unit.filter(|_| starts_word || (suffix > 1 && TIMES.contains(&stem)))
}

fn find(names: &[impl AsRef<str>], chosen: Option<&str>, rank: impl Fn(&str) -> Option<usize>) -> Option<usize> {
    let mut names = names.iter().map(AsRef::as_ref);
    match chosen {
        Some(chosen) => names
            .clone()
            .position(|name| name == chosen)
            .or_else(|| names.position(|name| plain(name) == plain(chosen))),
        None => Some(names.enumerate().filter_map(|(index, name)| Some((rank(&plain(name))?, index))).min()?.1),
    }
}

fn split_unit(name: &str) -> (&str, Option<TimeUnit>) {
    let mut suffixes = UNITS.iter().flat_map(|(unit, suffixes)| suffixes.iter().map(move |suffix| (suffix, *unit)));
    suffixes.find_map(|(suffix, unit)| Some((name.strip_suffix(suffix)?, Some(unit)))).unwrap_or((name, None))
}

/// The name without case or punctuation.
fn plain(name: &str) -> String {
    name.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
