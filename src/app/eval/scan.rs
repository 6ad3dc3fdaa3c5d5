//! Where one input ends.
//!
//! A JSON parser gives up at the first slip, and so cannot say where the next input begins. This follows only strings
//! and brackets. It never cuts valid JSON short, but for a line of JSON Lines that tries to run on.

/// An input that is still open this deep at a line end is taken to be broken, which bounds the work of going back.
const DEEPEST_LINE_END: usize = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Context {
    /// Nothing is known yet, so an input may span lines.
    #[default]
    Top,
    /// JSON Lines: an input spans lines only if its first is a lone bracket.
    Lines,
    /// It is an element of an array.
    Array,
}

pub(super) enum End {
    /// The input is this many bytes long.
    After(usize),
    /// It is no input, but an array with an object in it.
    Batch,
}

/// A scan of one input, which can go on when more of it has arrived.
#[derive(Debug, Default)]
pub(super) struct Scan {
    context: Context,
    offset: usize,
    depth: usize,
    /// Bit `n` is set if the bracket open at depth `n` is a brace.
    braces: u128,
    in_string: bool,
    escaped: bool,
    /// How many bytes have been seen outside strings, white space aside, and the last of them.
    marks: usize,
    last_mark: u8,
    at_line_start: bool,
    first_line_len: Option<usize>,
    opens_alone: bool,
    /// Whether its lines belong together even if it is never closed, as those of a pretty-printed object do.
    holds_together: bool,
    forgotten: bool,
}

impl Scan {
    pub fn new(context: Context) -> Self {
        Self { context, ..Self::default() }
    }

    /// Goes on through `text`, which starts where the input does.
    pub fn advance(&mut self, text: &[u8]) -> Option<End> {
        while let Some(&byte) = text.get(self.offset) {
            if byte == b'\n' {
                if let Some(end) = self.line_end() {
                    return Some(end);
                }
            } else if self.in_string {
                self.in_string = self.escaped || byte != b'"';
                self.escaped = !self.escaped && byte == b'\\';
            } else if !byte.is_ascii_whitespace() {
                if let Some(end) = self.mark(byte) {
                    return Some(end);
                }
                self.holds_together |= self.opens_alone && self.marks == 1 && byte == b'"';
                (self.marks, self.last_mark, self.at_line_start) = (self.marks.saturating_add(1), byte, false);
            }
            self.offset += 1;
        }
        None
    }

    /// The length of the first line, if the later ones may be inputs of their own.
    pub fn lone_first_line(&self) -> Option<usize> {
        self.first_line_len.filter(|_| self.depth > 0 && !self.holds_together && !self.forgotten)
    }

    /// The length of an input that breaks off here.
    pub fn cut(&self) -> usize {
        self.lone_first_line().unwrap_or(self.offset)
    }

    /// Lets the text so far be dropped: the next call of [`advance`](Self::advance) gets only what follows.
    pub fn forget(&mut self) {
        (self.offset, self.forgotten) = (0, true);
    }

    pub fn is_forgotten(&self) -> bool {
        self.forgotten
    }

    fn line_end(&mut self) -> Option<End> {
        if self.depth == 0 {
            return Some(End::After(self.offset));
        }
        if self.first_line_len.is_none() {
            (self.first_line_len, self.opens_alone) = (Some(self.offset), self.marks == 1);
        }
        let suspect = self.in_string || self.context == Context::Lines || self.forgotten;
        let broken = (suspect && !self.opens_alone) || (self.depth > DEEPEST_LINE_END && !self.holds_together);
        (self.in_string, self.escaped, self.at_line_start) = (false, false, true);
        broken.then(|| End::After(self.cut()))
    }

    #[inline]
    fn mark(&mut self, byte: u8) -> Option<End> {
        let in_array = self.context == Context::Array;
        match byte {
            b'"' => self.in_string = true,
            b'{' | b'[' if self.marks == 0 => self.open(byte),
            b',' | b']' | b'{' if self.depth == 0 && in_array => return Some(End::After(self.offset)),
            _ if self.depth == 0 => {}
            b'{' if !self.expects_value() && (in_array || self.at_line_start) => return Some(End::After(self.cut())),
            b'{' if self.could_be_batch() => return Some(End::Batch),
            b'{' | b'[' => self.open(byte),
            b']' if self.in_object() => return (in_array && self.depth == 1).then(|| End::After(self.cut())),
            b'}' | b']' => {
                // A brace also closes an array that was left open inside it.
                let unclosed_array = byte == b'}' && !self.in_object() && self.depth <= u128::BITS as usize;
                self.depth = self.depth.saturating_sub(1 + usize::from(unclosed_array));
                return (in_array && self.depth == 0).then_some(End::After(self.offset + 1));
            }
            _ => {}
        }
        None
    }

    fn open(&mut self, bracket: u8) {
        let bit = depth_bit(self.depth);
        self.braces = if bracket == b'{' { self.braces | bit } else { self.braces & !bit };
        self.depth = self.depth.saturating_add(1);
    }

    fn in_object(&self) -> bool {
        self.braces & depth_bit(self.depth - 1) != 0
    }

    fn expects_value(&self) -> bool {
        matches!(self.last_mark, b':' | b'[') || (self.last_mark == b',' && !self.in_object())
    }

    fn could_be_batch(&self) -> bool {
        let may_open = self.context == Context::Top || (self.context == Context::Lines && self.opens_alone);
        may_open && self.depth == 1 && !self.in_object() && !self.forgotten
    }
}

fn depth_bit(depth: usize) -> u128 {
    if depth < u128::BITS as usize { 1 << depth } else { 0 }
}
