//! Someone else's text, made safe to show.

/// Someone else's text with its control characters spelled out, so that it cannot steer a terminal. Keeps line ends
/// and tabs.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.replace("\r\n", "\n").chars() {
        match character {
            '\n' | '\t' => shown.push(character),
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => {
                shown.extend(character.escape_unicode())
            }
            _ if character.is_control() => shown.extend(character.escape_default()),
            _ => shown.push(character),
        }
    }
    shown
}

/// [`printable`] text on one line, cut to 200 characters.
pub fn excerpt(text: &str) -> String {
    let end = text.char_indices().nth(200).map_or(text.len(), |(index, _)| index);
    printable(&text[..end]).replace('\n', "\\n") + if end < text.len() { "..." } else { "" }
}

/// A command that a POSIX shell reads back as these words.
#[cfg(feature = "cli")]
pub fn shell_words(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let quoted = |word: &str| shlex::Quoter::new().allow_nul(true).quote(word).unwrap_or_default().into_owned();
    words.into_iter().map(|word| quoted(word.as_ref())).collect::<Vec<_>>().join(" ")
}
