//! Passwords and keys in URLs, commands and settings. Reports get shared, so none may hold one.

use std::ops::Range;

const HIDDEN: &str = "HIDDEN";
/// A shorter value is hidden only where it was given: elsewhere it is likely to be part of another word.
const SHORTEST_ECHO: usize = 4;
const QUOTES: [char; 6] = ['"', '\'', '“', '”', '‘', '’'];

/// The secrets that an implementation was given, to keep out of whatever it says back.
#[derive(Clone, Debug, Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn new(words: &[impl AsRef<str>], variables: impl IntoIterator<Item = (String, String)>) -> Self {
        let of_variable = |(name, value): (String, String)| {
            let spans = if is_secret_name(&name) { whole(&value) } else { spans(&value) };
            spans.into_iter().map(move |span| value[span].to_owned())
        };
        let of_words = in_words(words).flat_map(|(word, spans)| spans.into_iter().map(|span| word[span].to_owned()));
        let given: Vec<_> = of_words.chain(variables.into_iter().flat_map(of_variable)).collect();
        // A login's password, or a header's token, may be echoed alone.
        let last_parts = given.iter().filter_map(|value| Some(value.split_once([':', ' '])?.1.to_owned()));
        let mut values: Vec<_> = given.iter().cloned().chain(last_parts).collect();
        values.retain(|value| value.len() >= SHORTEST_ECHO && value.parse::<bool>().is_err());
        values.sort_by_key(|value| std::cmp::Reverse(value.len()));
        Self(values)
    }

    pub fn hide(&self, text: &mut String) {
        for secret in &self.0 {
            if text.contains(secret) {
                *text = text.replace(secret, HIDDEN);
            }
            // An excerpt may end in the middle of one.
            let Some(cut) = text.strip_suffix("...") else { continue };
            let mut starts = (SHORTEST_ECHO..secret.len()).rev().filter_map(|end| secret.get(..end));
            if let Some(before) = starts.find_map(|start| cut.strip_suffix(start)) {
                *text = format!("{before}{HIDDEN}...");
            }
        }
    }
}

/// The text without logins, the values of a URL's query, or values that follow a name such as `password`.
pub fn without_secrets(text: &str) -> String {
    replaced(text, spans(text))
}

/// [`without_secrets`] for a command, where a flag's value may be the next word.
pub fn words_without_secrets(words: &[impl AsRef<str>]) -> Vec<String> {
    in_words(words).map(|(word, spans)| replaced(word, spans)).collect()
}

fn in_words(words: &[impl AsRef<str>]) -> impl Iterator<Item = (&str, Vec<Range<usize>>)> {
    let is_name = |name: &str| name.chars().all(is_in_name) && is_secret_name(name);
    words.iter().map(AsRef::as_ref).enumerate().map(move |(index, word)| {
        let before = index.checked_sub(1).map_or("", |index| words[index].as_ref());
        let spans = match word.split_once('=') {
            _ if before.starts_with('-') && is_name(before) && !word.starts_with("--") => whole(word),
            Some((name, _)) if is_name(name) => std::iter::once(name.len() + 1..word.len()).collect(),
            _ => spans(word),
        };
        (word, spans)
    })
}

fn whole(text: &str) -> Vec<Range<usize>> {
    std::iter::once(0..text.len()).collect()
}

fn replaced(text: &str, mut spans: Vec<Range<usize>>) -> String {
    spans.sort_by_key(|span| span.start);
    let (mut shown, mut done) = (String::new(), 0);
    for span in spans.into_iter().filter(|span| !span.is_empty()) {
        if span.start >= done {
            shown = shown + &text[done..span.start] + HIDDEN;
        }
        done = done.max(span.end);
    }
    shown + &text[done..]
}

fn spans(text: &str) -> Vec<Range<usize>> {
    let urls = runs(text, |character| !character.is_whitespace() && character != '"');
    let mut spans: Vec<_> = urls.flat_map(|(start, url)| in_url(url, start)).collect();
    let mut done = 0;
    for (start, name) in runs(text, is_in_name).filter(|(_, name)| is_secret_name(name)) {
        if start >= done
            && let Some(value) = value_after(text, start + name.len(), name)
        {
            done = value.end;
            spans.push(value);
        }
    }
    spans
}

/// The stretches of `text` whose characters all fit, each with where it starts.
fn runs(text: &str, fits: fn(char) -> bool) -> impl Iterator<Item = (usize, &str)> {
    let runs = text.split(move |character| !fits(character)).filter(|run| !run.is_empty());
    runs.map(move |run| (run.as_ptr().addr() - text.as_ptr().addr(), run))
}

/// A URL that is mistyped must be hidden too, so it is not parsed.
fn in_url(url: &str, offset: usize) -> Vec<Range<usize>> {
    let after_slashes = url.find("//").map(|slashes| slashes + 2);
    let start = after_slashes.unwrap_or_else(|| url.find('=').map_or(0, |sign| sign + 1));
    let at = url.rfind('@').filter(|&at| at > start && (after_slashes.is_some() || url[start..at].contains(':')));
    let mut spans: Vec<_> = at.map(|at| start..at).into_iter().collect();
    if let Some(mark) = url.find('?').filter(|&mark| after_slashes.is_some() || url[mark..].contains('=')) {
        let mut start = mark + 1;
        for pair in url[start..].split('&') {
            spans.push(start + pair.find('=').map_or(0, |sign| sign + 1)..start + pair.len());
            start += pair.len() + 1;
        }
    }
    spans.into_iter().map(|span| offset + span.start..offset + span.end).collect()
}

fn value_after(text: &str, end_of_name: usize, name: &str) -> Option<Range<usize>> {
    let rest = text[end_of_name..].trim_start_matches(QUOTES).trim_start();
    let flag_value = || name.starts_with('-').then(|| rest.trim_start_matches(','));
    let value = rest.strip_prefix(['=', ':']).or_else(flag_value)?.trim_start();
    let unquoted = value.trim_start_matches(QUOTES);
    let may_have_spaces = unquoted.len() < value.len() || rest.starts_with(':');
    let ends = |character: char| QUOTES.contains(&character) || (!may_have_spaces && " \t&".contains(character));
    let start = text.len() - unquoted.len();
    Some(start..start + unquoted.find(ends).unwrap_or(unquoted.len()))
}

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_-.".contains(character)
}

/// `--api-token` is one; `--max-tokens` and `--token-bucket` are not.
fn is_secret_name(name: &str) -> bool {
    const ENDINGS: [&str; 14] = [
        "password",
        "passwd",
        "passphrase",
        "pass",
        "_pwd",
        "-pwd",
        "secret",
        "token",
        "key",
        "auth",
        "authorization",
        "credentials",
        "cookie",
        "dsn",
    ];
    let name = name.to_ascii_lowercase();
    ENDINGS.iter().any(|ending| name.ends_with(ending)) || name.contains("secret_")
}
