//! The string literals of a source file. It knows only comments and strings, which is all that finding them takes.

use std::ops::Range;
use std::str::Chars;

#[derive(Clone, Copy, PartialEq)]
pub enum HostLanguage {
    CSharp,
    Go,
    Java,
    JavaScript,
    Python,
}

impl HostLanguage {
    pub fn of(extension: &str) -> Option<Self> {
        Some(match extension {
            "cs" => Self::CSharp,
            "go" => Self::Go,
            "java" => Self::Java,
            "js" | "mjs" | "cjs" | "ts" | "mts" | "cts" => Self::JavaScript,
            "py" => Self::Python,
            _ => return None,
        })
    }
}

pub struct Literal {
    /// In the source, with its prefix and quotes.
    pub span: Range<usize>,
    /// Its value.
    pub text: String,
    /// Whether the program puts values into it.
    pub is_interpolated: bool,
    /// 1 if its value starts on the line after its quotes.
    pub dropped_lines: usize,
    /// What stands between it and the literal before, less comments and blanks.
    pub code_before: String,
}

/// How a literal is written.
struct Quoting<'a> {
    language: HostLanguage,
    /// Such as `r` or `@`, in small letters.
    prefix: String,
    quotes: &'a str,
}

pub fn literals(source: &str, language: HostLanguage) -> Vec<Literal> {
    let (mut found, mut code, mut rest) = (Vec::new(), String::new(), source);
    let comments: &[_] = if language == HostLanguage::Python { &[("#", "\n")] } else { &[("//", "\n"), ("/*", "*/")] };
    while let Some(next) = rest.chars().next() {
        let at = source.len() - rest.len();
        if let Some((open, close)) = comments.iter().find(|(open, _)| rest.starts_with(open)) {
            rest = rest[open.len()..].split_once(close).map_or("", |(_, after)| after);
        } else if let Some(quoting) = Quoting::at(&source[..at], rest, language)
            && let Some((text, after)) = quoting.read(rest)
        {
            code.truncate(code.len().saturating_sub(quoting.prefix.len()));
            let span = at - quoting.prefix.len()..source.len() - after.len();
            found.push(quoting.literal(text, span, std::mem::take(&mut code)));
            rest = after;
        } else {
            // A backslash joins Python's lines, or hides what follows it in a JavaScript pattern.
            let skipped = rest.chars().take(if next == '\\' { 2 } else { 1 });
            code.extend(Some(next).filter(|next| !next.is_whitespace() && *next != '\\'));
            rest = &rest[skipped.map(char::len_utf8).sum()..];
        }
    }
    found
}

impl<'a> Quoting<'a> {
    /// The quoting of the literal that opens at the start of `rest`, if one does.
    fn at(before: &str, rest: &'a str, language: HostLanguage) -> Option<Self> {
        let has_backticks = matches!(language, HostLanguage::Go | HostLanguage::JavaScript);
        let quote = rest.chars().next().filter(|&it| it == '"' || it == '\'' || (it == '`' && has_backticks))?;
        let prefix = match language {
            HostLanguage::CSharp => &before[before.trim_end_matches(['@', '$']).len()..],
            HostLanguage::JavaScript if before.ends_with("String.raw") => "String.raw",
            HostLanguage::Python => {
                let word = &before[before.trim_end_matches(|it: char| it.is_ascii_alphabetic()).len()..];
                if word.len() <= 2 && word.chars().all(|it| "rbfuRBFU".contains(it)) { word } else { "" }
            }
            _ => "",
        };
        let run = rest.len() - rest.trim_start_matches(quote).len();
        let length = match language {
            HostLanguage::CSharp if run >= 3 && !prefix.contains('@') => run,
            HostLanguage::Java | HostLanguage::Python if run >= 3 => 3,
            _ => 1,
        };
        Some(Self { language, prefix: prefix.to_ascii_lowercase(), quotes: &rest[..length] })
    }

    /// Whether a backslash is a character like any other.
    fn is_verbatim(&self) -> bool {
        match self.language {
            HostLanguage::Go => self.quotes == "`",
            HostLanguage::CSharp => self.prefix.contains('@') || self.quotes.len() > 1,
            _ => false,
        }
    }

    /// The value of the literal that starts `rest`, and what follows it. Nothing if it is never closed.
    fn read(&self, rest: &'a str) -> Option<(String, &'a str)> {
        let may_span_lines = self.quotes.len() > 1 || self.quotes == "`" || self.is_verbatim();
        let (mut text, mut chars) = (String::new(), rest[self.quotes.len()..].chars());
        loop {
            match chars.as_str().strip_prefix(self.quotes) {
                Some(after) if self.prefix.contains('@') && after.starts_with('"') => chars = after.chars(),
                Some(after) => return Some((text, after)),
                None => {}
            }
            match chars.next()? {
                '\n' if !may_span_lines => return None,
                '\\' if self.prefix.contains('r') => text.extend(['\\', chars.next()?]),
                '\\' if !self.is_verbatim() => self.unescape(&mut chars, &mut text)?,
                other => text.push(other),
            }
        }
    }

    fn unescape(&self, chars: &mut Chars<'_>, text: &mut String) -> Option<()> {
        match chars.next()? {
            '\n' => {}
            'n' => text.push('\n'),
            'r' => text.push('\r'),
            't' => text.push('\t'),
            's' if self.language == HostLanguage::Java => text.push(' '),
            kind @ ('x' | 'u') => {
                let (digits, after) = chars.as_str().split_at_checked(if kind == 'x' { 2 } else { 4 })?;
                if let Some(named) = u32::from_str_radix(digits, 16).ok().and_then(char::from_u32) {
                    text.push(named);
                    *chars = after.chars();
                }
            }
            other if self.language == HostLanguage::Python && !"\\'\"".contains(other) => text.extend(['\\', other]),
            other => text.push(other),
        }
        Some(())
    }

    fn literal(&self, mut text: String, span: Range<usize>, code_before: String) -> Literal {
        let mut is_interpolated =
            self.language == HostLanguage::JavaScript && self.quotes == "`" && text.contains("${");
        if self.prefix.contains("$$") {
            is_interpolated = text.contains("{{");
        } else if self.prefix.contains(['f', '$']) {
            is_interpolated = text.replace("{{", "").contains('{');
            text = text.replace("{{", "{").replace("}}", "}");
        }
        // A text block starts on the next line, and loses its margin. Only a `#!lua` line could tell.
        let is_block = self.quotes.len() > 1 && self.language != HostLanguage::Python;
        let block = text.split_once('\n').filter(|(first, _)| is_block && first.trim().is_empty());
        let dropped_lines = usize::from(block.is_some());
        let text = block.map_or(&*text, |(_, lines)| lines.trim_start_matches([' ', '\t'])).to_owned();
        Literal { span, text, is_interpolated, dropped_lines, code_before }
    }
}
