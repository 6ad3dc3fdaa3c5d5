//! A stream of bytes, cut into inputs.

use super::scan::{Context, End, Scan};

/// The most that one input may take up.
pub const MAX_INPUT_BYTES: usize = 1 << 20;

const BOM: &[u8] = "\u{feff}".as_bytes();

/// Why there is no text where an input should be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoInput {
    /// It is over [`MAX_INPUT_BYTES`].
    #[error("the input is over the limit of {} MiB", MAX_INPUT_BYTES >> 20)]
    TooLong,
    /// The stream ends inside an array.
    #[error("the array is never closed, so inputs may be missing")]
    UnclosedArray,
    /// Several objects have only carriage returns between them.
    #[error("these lines end in a carriage return alone; save the file with LF or CRLF line ends")]
    CarriageReturns,
}

/// The text of one input, valid or not.
pub type Piece<'a> = Result<&'a [u8], NoInput>;

/// Cuts JSON Lines, pretty-printed objects and arrays into inputs. It holds at most one unfinished input, and where the
/// stream is cut into chunks makes no difference.
#[derive(Debug, Default)]
pub struct Splitter {
    pending: Vec<u8>,
    context: Context,
    scan: Option<Scan>,
    started: bool,
    /// `[]` is an empty batch if it is the whole stream, and an invalid line if not.
    holding_empty_array: bool,
}

impl Splitter {
    /// Takes the next bytes, and emits each input that they complete.
    pub fn feed(&mut self, bytes: &[u8], emit: &mut impl FnMut(Piece<'_>)) {
        self.pending.extend_from_slice(bytes);
        self.split(false, emit);
    }

    /// Emits what is left at the end of the stream.
    pub fn finish(&mut self, emit: &mut impl FnMut(Piece<'_>)) {
        self.split(true, emit);
        if std::mem::take(&mut self.context) == Context::Array {
            emit(Err(NoInput::UnclosedArray));
        }
    }

    fn split(&mut self, ended: bool, emit: &mut impl FnMut(Piece<'_>)) {
        let mut pending = std::mem::take(&mut self.pending);
        let mut done = 0;
        while done < pending.len()
            && let Some(used) = self.step(&pending[done..], ended, emit)
        {
            done += used;
        }
        pending.drain(..done);
        self.pending = pending;
    }

    /// Deals with the start of `text` and says how much it used, or `None` if it needs more.
    #[inline]
    fn step(&mut self, text: &[u8], ended: bool, emit: &mut impl FnMut(Piece<'_>)) -> Option<usize> {
        if self.scan.is_none() {
            match (text[0], self.context) {
                (byte, _) if byte.is_ascii_whitespace() => return Some(1),
                (b',', Context::Array) => return Some(1),
                (b']', Context::Array) => {
                    self.context = Context::Top;
                    return Some(1);
                }
                (b'{', Context::Lines | Context::Array) => {
                    if let Some(len) = flat_object_len(text, self.context) {
                        emit(Ok(&text[..len]));
                        return Some(len);
                    }
                }
                _ if text.starts_with(BOM) => return Some(BOM.len()),
                _ if BOM.starts_with(text) && !ended => return None,
                _ => {}
            }
            if std::mem::take(&mut self.holding_empty_array) {
                emit(Ok(b"[]"));
            }
        }
        self.scan_on(text, ended, emit)
    }

    fn scan_on(&mut self, text: &[u8], ended: bool, emit: &mut impl FnMut(Piece<'_>)) -> Option<usize> {
        let scan = self.scan.get_or_insert_with(|| Scan::new(self.context));
        let (already_refused, within_reach) = (scan.is_forgotten(), text.len().min(MAX_INPUT_BYTES + 1));
        let too_long = within_reach > MAX_INPUT_BYTES;
        let len = match scan.advance(&text[..within_reach]) {
            Some(End::After(len)) => len,
            Some(End::Batch) => {
                (self.scan, self.context, self.started) = (None, Context::Array, true);
                return Some(1);
            }
            None if already_refused || (too_long && scan.lone_first_line().is_none()) => {
                if !already_refused {
                    emit(checked(&text[..within_reach]));
                }
                scan.forget();
                return Some(within_reach);
            }
            None if too_long || ended => scan.cut(),
            None => return None,
        };
        self.scan = None;
        let first = !std::mem::replace(&mut self.started, true);
        if already_refused {
            return Some(len);
        }
        let input = &text[..len];
        if self.context == Context::Top && input.starts_with(b"{") && !input.trim_ascii_end().contains(&b'\n') {
            self.context = Context::Lines;
        } else if self.context == Context::Array
            && ended
            && text[len..].trim_ascii().is_empty()
            && !input.ends_with(b"}")
        {
            // The answer to this stump already says that the stream broke off.
            self.context = Context::Top;
        }
        self.holding_empty_array = first && input.iter().filter(|byte| !byte.is_ascii_whitespace()).eq(b"[]");
        if !self.holding_empty_array {
            emit(checked(input));
        }
        Some(len)
    }
}

/// The text, unless it is too long or is really many lines.
fn checked(text: &[u8]) -> Piece<'_> {
    // In valid JSON, no brace that closes is followed by one that opens, and no string holds a carriage return.
    let first_line = text.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let mut lines =
        first_line.split(|&byte| byte == b'\r').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty()).peekable();
    while let (Some(line), Some(next)) = (lines.next(), lines.peek()) {
        if line.ends_with(b"}") && next.starts_with(b"{") {
            return Err(NoInput::CarriageReturns);
        }
    }
    if text.len() > MAX_INPUT_BYTES { Err(NoInput::TooLong) } else { Ok(text) }
}

/// The length of the usual input, found without a [`Scan`]: an object on one line, with no brace inside it.
#[inline]
fn flat_object_len(text: &[u8], context: Context) -> Option<usize> {
    let len = memchr::memchr3(b'}', b'{', b'\n', &text[1..text.len().min(1024)])? + 2;
    let (object, rest) = text.split_at(len);
    let whole = match context {
        Context::Array => {
            let in_string = object.iter().fold(false, |in_string, &byte| in_string ^ (byte == b'"'));
            !in_string && memchr::memchr3(b'\\', b'[', b']', object).is_none()
        }
        _ => rest.starts_with(b"\n") || rest.starts_with(b"\r\n"),
    };
    (whole && object.ends_with(b"}")).then_some(len)
}
