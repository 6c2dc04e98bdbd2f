//! MLIR's tokens. The lexer has no state, so any reader can look ahead or go back.

use super::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A bare identifier or keyword.
    Word,
    /// `%name` or `%name#1`.
    Value,
    /// `^name`.
    Block,
    /// `@name` or `@"name"`.
    Symbol,
    /// `#name`.
    Hash,
    /// `!name`.
    Bang,
    Integer,
    Float,
    String,
    Arrow,
    Ellipsis,
    /// `{-#`, which opens a file's resources.
    Metadata,
    Punctuation(u8),
    /// Characters that begin no token, or a string that its line does not close.
    Invalid,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
    pub starts_line: bool,
}

const WORD: u8 = 1;
const SUFFIX: u8 = 2;
const DIGIT: u8 = 4;
const HEX: u8 = 8;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut index = 0;
    while index < 256 {
        classes[index] = match index as u8 {
            b'0'..=b'9' => WORD | SUFFIX | DIGIT | HEX,
            b'a'..=b'f' | b'A'..=b'F' => WORD | SUFFIX | HEX,
            b'g'..=b'z' | b'G'..=b'Z' | b'_' | b'$' | b'.' => WORD | SUFFIX,
            b'-' => SUFFIX,
            _ => 0,
        };
        index += 1;
    }
    classes
};

#[inline]
fn is(bytes: &[u8], at: usize, class: u8) -> bool {
    bytes
        .get(at)
        .is_some_and(|&byte| CLASSES[usize::from(byte)] & class != 0)
}

#[inline]
fn skip(bytes: &[u8], mut at: usize, class: u8) -> usize {
    while is(bytes, at, class) {
        at += 1;
    }
    at
}

/// The end of the line that holds `at`, before its line break.
pub(crate) fn line_end(bytes: &[u8], at: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &bytes[at..]).map_or(bytes.len(), |found| at + found)
}

/// The end of the string that opens at `quote`, and whether it is closed.
pub(crate) fn string_end(bytes: &[u8], quote: usize) -> (usize, bool) {
    let mut at = quote + 1;
    while let Some(found) = memchr::memchr3(b'"', b'\\', b'\n', &bytes[at..]) {
        at += found;
        match bytes[at] {
            b'"' => return (at + 1, true),
            b'\n' => return (at, false),
            _ if matches!(bytes.get(at + 1), Some(b'"' | b'\\')) => at += 2,
            _ => at += 1,
        }
    }
    (bytes.len(), false)
}

/// The first token at or after `at`, skipping spaces and comments.
#[inline(always)]
pub fn next_token(text: &str, mut at: usize) -> Token {
    let bytes = text.as_bytes();
    let mut starts_line = false;
    let (kind, end) = loop {
        let Some(&first) = bytes.get(at) else {
            at = bytes.len();
            break (Kind::End, at);
        };
        match first {
            b' ' | b'\t' | 0 => at += 1,
            b'\n' | b'\r' => {
                starts_line = true;
                at += 1;
            }
            b'/' if bytes.get(at + 1) == Some(&b'/') => at = line_end(bytes, at),
            _ => break token_at(bytes, at, first),
        }
    };
    Token {
        kind,
        span: Span::new(at, end),
        starts_line,
    }
}

/// Every token of `text`, without the final `End`.
pub fn tokens(text: &str) -> impl Iterator<Item = Token> {
    let first = next_token(text, 0);
    std::iter::successors(Some(first), |last| Some(next_token(text, last.span.end())))
        .take_while(|token| token.kind != Kind::End)
}

#[inline(always)]
fn token_at(bytes: &[u8], at: usize, first: u8) -> (Kind, usize) {
    let next = at + 1;
    match first {
        b'a'..=b'z' | b'A'..=b'Z' | b'_' => (Kind::Word, skip(bytes, next, WORD)),
        b'%' => match prefixed(bytes, next, Kind::Value) {
            (Kind::Value, end) if bytes.get(end) == Some(&b'#') && is(bytes, end + 1, DIGIT) => {
                (Kind::Value, skip(bytes, end + 1, DIGIT))
            }
            token => token,
        },
        b'^' => prefixed(bytes, next, Kind::Block),
        b'#' => prefixed(bytes, next, Kind::Hash),
        b'!' => prefixed(bytes, next, Kind::Bang),
        b'@' => match bytes.get(next) {
            Some(b'"') => string(bytes, next, Kind::Symbol),
            Some(b'a'..=b'z' | b'A'..=b'Z' | b'_') => (Kind::Symbol, skip(bytes, next, WORD)),
            _ => (Kind::Invalid, next),
        },
        b'"' => string(bytes, at, Kind::String),
        b'0'..=b'9' => number(bytes, at),
        b'-' if bytes.get(next) == Some(&b'>') => (Kind::Arrow, at + 2),
        b'.' if bytes[at..].starts_with(b"...") => (Kind::Ellipsis, at + 3),
        b'{' if bytes[at..].starts_with(b"{-#") => (Kind::Metadata, at + 3),
        b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' | b':' | b',' | b'=' | b'+'
        | b'-' | b'*' | b'/' | b'?' | b'|' => (Kind::Punctuation(first), next),
        0x80.. => {
            let ascii = bytes[at..].iter().position(u8::is_ascii);
            (Kind::Invalid, ascii.map_or(bytes.len(), |found| at + found))
        }
        _ => (Kind::Invalid, next),
    }
}

#[inline(always)]
fn prefixed(bytes: &[u8], at: usize, kind: Kind) -> (Kind, usize) {
    if is(bytes, at, DIGIT) {
        (kind, skip(bytes, at, DIGIT))
    } else if is(bytes, at, SUFFIX) {
        (kind, skip(bytes, at, SUFFIX))
    } else {
        (Kind::Invalid, at)
    }
}

fn string(bytes: &[u8], quote: usize, kind: Kind) -> (Kind, usize) {
    match string_end(bytes, quote) {
        (end, true) => (kind, end),
        (end, false) => (Kind::Invalid, end),
    }
}

fn number(bytes: &[u8], at: usize) -> (Kind, usize) {
    if bytes[at..].starts_with(b"0x") && is(bytes, at + 2, HEX) {
        return (Kind::Integer, skip(bytes, at + 2, HEX));
    }
    let whole = skip(bytes, at, DIGIT);
    if bytes.get(whole) != Some(&b'.') {
        return (Kind::Integer, whole);
    }
    let end = skip(bytes, whole + 1, DIGIT);
    if matches!(bytes.get(end), Some(b'e' | b'E')) {
        let digits = end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-')));
        if is(bytes, digits, DIGIT) {
            return (Kind::Float, skip(bytes, digits, DIGIT));
        }
    }
    (Kind::Float, end)
}
