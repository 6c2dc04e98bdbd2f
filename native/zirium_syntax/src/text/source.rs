//! A file's bytes, and positions in them.

use std::ops::Range;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Stands in for a byte that is not UTF-8, so that offsets stay those of the input.
pub(crate) const SUBSTITUTE: u8 = 0x1a;

/// A range of bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    /// Inputs are limited to less than 4 GiB, so offsets fit.
    pub fn new(start: usize, end: usize) -> Self {
        Self {
            start: start as u32,
            end: end as u32,
        }
    }

    pub fn start(self) -> usize {
        self.start as usize
    }

    pub fn end(self) -> usize {
        self.end as usize
    }

    pub fn range(self) -> Range<usize> {
        self.start()..self.end()
    }
}

/// The input as it was given, with a view of it as text of the same length.
#[derive(Debug)]
pub struct Source {
    text: String,
    /// Kept only when it differs from `text`.
    raw: Option<Vec<u8>>,
}

impl Source {
    pub fn new(bytes: Vec<u8>) -> Self {
        match String::from_utf8(bytes) {
            Ok(text) => Self { text, raw: None },
            Err(error) => {
                let raw = error.into_bytes();
                let mut text = String::with_capacity(raw.len());
                for chunk in raw.utf8_chunks() {
                    text.push_str(chunk.valid());
                    text.extend(chunk.invalid().iter().map(|_| char::from(SUBSTITUTE)));
                }
                Self {
                    text,
                    raw: Some(raw),
                }
            }
        }
    }

    pub fn bytes(&self) -> &[u8] {
        self.raw.as_deref().unwrap_or(self.text.as_bytes())
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_utf8(&self) -> bool {
        self.raw.is_none()
    }

    /// Where the text begins, after any byte-order mark.
    pub fn start(&self) -> usize {
        text_start(&self.text)
    }

    /// What the input is, if it is plainly something other than UTF-8 text.
    pub(crate) fn foreign_encoding(&self) -> Option<&'static str> {
        if let Some(message) = self.raw.as_deref().and_then(portable_artifact) {
            return Some(message);
        }
        match self.bytes() {
            [b'M', b'L', 0xef, b'R', ..] => {
                Some("the input is MLIR bytecode, not text; read it with Beaver.MLIR.Bytecode")
            }
            bytes => wide_encoding(bytes),
        }
    }
}

/// What to tell someone whose input is StableHLO's bytecode, alone or inside a JAX export.
pub fn portable_artifact(bytes: &[u8]) -> Option<&'static str> {
    let start = memchr::memmem::find(bytes, b"ML\xEFR")?;
    // The names of a file's dialects are among its strings.
    memchr::memmem::find(&bytes[start..], b"vhlo\0")?;
    Some(match start {
        0 => {
            "the input is a StableHLO portable artifact: bytecode of the `vhlo` dialect, which only \
             StableHLO can read. Get its text with `stablehlo-translate --deserialize FILE`, or in \
             Python with `jaxlib.mlir.dialects.stablehlo.deserialize_portable_artifact`"
        }
        _ => {
            "the input holds StableHLO bytecode of the `vhlo` dialect, as a serialized JAX export \
             does. Get its text in Python with `jax.export.deserialize(data).mlir_module()`"
        }
    })
}

fn text_start(text: &str) -> usize {
    if text.starts_with(BYTE_ORDER_MARK) {
        BYTE_ORDER_MARK.len()
    } else {
        0
    }
}

fn wide_encoding(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            Some("the input is UTF-32; save it as UTF-8")
        }
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=255, 0, 1..=255, 0, ..] => {
            Some("the input is UTF-16; save it as UTF-8")
        }
        [0, 1..=255, 0, 1..=255, ..] => Some("the input is UTF-16; save it as UTF-8"),
        _ => None,
    }
}

/// Reads a registry or a query, which must be UTF-8, without its byte-order mark.
pub fn utf8_text(bytes: &[u8]) -> Result<&str, String> {
    if let Some(message) = wide_encoding(bytes) {
        return Err(message.to_owned());
    }
    let text = str::from_utf8(bytes).map_err(|error| {
        let before = &bytes[..error.valid_up_to()];
        let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
        format!("line {line} is not UTF-8; save the file as UTF-8")
    })?;
    Ok(&text[text_start(text)..])
}

/// A line and a column, both from one. Columns count bytes, as MLIR's do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// Where each line of a text begins.
#[derive(Debug)]
pub struct Lines {
    starts: Vec<u32>,
}

impl Lines {
    pub fn new(text: &str) -> Self {
        let bytes = text.as_bytes();
        let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'));
        let mut starts = vec![text_start(text) as u32];
        starts.extend(breaks.map(|at| at as u32 + 1));
        Self { starts }
    }

    pub(crate) fn offset(&self, position: Position) -> usize {
        let line = position.line.clamp(1, self.starts.len());
        self.starts[line - 1] as usize + position.column.saturating_sub(1)
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|&at| at as usize <= offset);
        let line = line.max(1);
        Position {
            line,
            column: offset.saturating_sub(self.starts[line - 1] as usize) + 1,
        }
    }
}
