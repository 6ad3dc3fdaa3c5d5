//! What the name of a column, and the look of a cell, say that it may be.

use super::options::TimeUnit;

const TIMES: &str = "timestamp ts time datetime timeiso8601 timelocal epoch unixtime unixtimestamp epochtime unix at t \
    eventtime arrivaltime arrival starttime requestedat receivedat createdat when date offset msec";
const COSTS: &str = "cost requestcount tokens weight units credits count n";
const DECISIONS: &str = "decision verdict allowed allow admitted accepted result outcome status statuscode httpstatus";
/// In a column with one of these words, true is a denial.
const DENIALS: &str = "denied deny rejected limited ratelimited throttled blocked";
const CLIENTS: &str = "key apikey client clientid clientip user userid username uid tenant tenantid account customer org \
    organization ip addr address caller consumer principal subject session email device project team app workspace \
    bucket host remote token";
const COST_WORDS: &str = "cost tokens requests weight units credits count amount batch usage";
/// What a limiter says of its state.
const STATE_WORDS: &str = "remaining balance limit capacity retry reset wait left available";
/// Numbers that nobody charges by, unless they say so.
const NO_COSTS: &str = "status code latency duration elapsed time took ms us ns s sec seconds millis id pid port bytes \
    size length level version line row index seq";

const UNITS: [(TimeUnit, &str); 4] = [
    (TimeUnit::Ms, "milliseconds millis ms"),
    (TimeUnit::Us, "microseconds micros usec us µs"),
    (TimeUnit::Ns, "nanoseconds nanos nano ns"),
    (TimeUnit::S, "seconds second secs sec s"),
];

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

/// The name without case or punctuation.
pub(super) fn plain(name: &str) -> String {
    name.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The words of `usage.totalTokens`, in lower case.
fn words(name: &str) -> Vec<String> {
    let characters: Vec<_> = name.chars().collect();
    let same_word = |a: &char, b: &char| b.is_alphanumeric() && !(a.is_lowercase() && b.is_uppercase());
    let words = characters.chunk_by(same_word).map(|word| plain(&String::from_iter(word)));
    words.filter(|word| !word.is_empty()).collect()
}

fn has_word(name: &str, list: &str) -> bool {
    words(name).iter().any(|word| is_in(list, word))
}

/// The unit in a name such as `time_ms`, `startedMillis`, `timems` or `Time (ms)`, and the name without it.
pub(super) fn split_unit(name: &str) -> (String, Option<TimeUnit>) {
    let (plain, last_word) = (plain(name), words(name).pop());
    let mut suffixes = UNITS.iter().flat_map(|(unit, list)| list.split(' ').map(move |suffix| (suffix, *unit)));
    let split = suffixes.find_map(|(suffix, unit)| {
        let stem = plain.strip_suffix(suffix)?;
        (last_word.as_deref() == Some(suffix) || is_in(TIMES, stem)).then(|| (stem.to_owned(), Some(unit)))
    });
    split.unwrap_or((plain, None))
}

pub(super) fn names_time(name: &str) -> bool {
    let (stem, unit) = split_unit(name);
    // Alone, `seconds` is a time, where `ms` is most likely a latency.
    is_in(TIMES, stem.strip_suffix("utc").unwrap_or(&stem)) || (stem.is_empty() && unit == Some(TimeUnit::S))
}

pub(super) fn names_cost(name: &str) -> bool {
    is_in(COSTS, &plain(name))
}

pub(super) fn names_no_cost(name: &str) -> bool {
    let is_another_thing = has_word(name, NO_COSTS) || names_time(name) || names_decision(name) || names_client(name);
    has_word(name, STATE_WORDS) || (is_another_thing && !has_word(name, COST_WORDS))
}

pub(super) fn names_decision(name: &str) -> bool {
    is_in(DECISIONS, &plain(name)) || names_denial(name)
}

pub(super) fn names_denial(name: &str) -> bool {
    has_word(name, DENIALS) && !has_word(name, "not allowed")
}

pub(super) fn names_client(name: &str) -> bool {
    has_word(name, CLIENTS) && !has_word(name, "agent port time ms") && !has_word(name, COST_WORDS)
}

/// Whether a cell is a number, a date or a time of day in any spelling, and so no name of a column.
pub(super) fn is_value(cell: &str) -> bool {
    let unsigned = cell.trim_start_matches(['-', '+', '.', '[']);
    unsigned.starts_with(|first: char| first.is_ascii_digit())
        && (is_day(cell) || cell.chars().all(|letter| !letter.is_alphabetic() || "eEtTzZUCGMAP".contains(letter)))
}

pub(super) fn is_number(cell: &str) -> bool {
    is_value(cell) && cell.replacen(',', ".", 1).parse::<f64>().is_ok()
}

/// Whether it starts with a day, in any order of its three parts.
pub(super) fn is_day(cell: &str) -> bool {
    let day = cell.trim_start_matches('[').split([' ', 'T', 't', ':']).find(|day| day.len() >= 8).unwrap_or_default();
    let has_year = |mark| day.split(mark).any(|part| part.len() == 4 && part.starts_with(['1', '2']));
    day.len() <= 11
        && cell.trim_start_matches('[').starts_with(|first: char| first.is_ascii_digit())
        && (day.matches('/').count() == 2
            || ['-', '.'].iter().any(|&mark| day.matches(mark).count() == 2 && has_year(mark)))
}

/// Whether it is a time of day with no date.
pub(super) fn is_clock(cell: &str) -> bool {
    is_value(cell) && cell.find(':').is_some_and(|colon| colon <= 2) && cell.matches(':').count() <= 3
}
