//! Finds where brackets close. With braces paired beforehand, a reader steps over a region at no
//! cost, and nothing that reads operations needs to recurse.

use super::lexer::{line_end, string_end};
use std::cell::Cell;

const UNCLOSED: u32 = u32::MAX;

static STRUCTURAL: [bool; 256] = marking(b"\"/{}");
static BRACKETING: [bool; 256] = marking(b"\"/{}()[]<>");

const fn marking(marked: &[u8]) -> [bool; 256] {
    let mut table = [false; 256];
    let mut index = 0;
    while index < marked.len() {
        table[marked[index] as usize] = true;
        index += 1;
    }
    table
}

/// The next byte marked in `table` that is outside strings and comments.
#[inline]
fn next_marked(bytes: &[u8], mut at: usize, table: &[bool; 256]) -> Option<usize> {
    loop {
        let rest = bytes.get(at..)?;
        at += rest.iter().position(|&byte| table[usize::from(byte)])?;
        at = match bytes[at] {
            b'"' => string_end(bytes, at).0,
            b'/' if bytes.get(at + 1) == Some(&b'/') => line_end(bytes, at),
            b'/' => at + 1,
            _ => return Some(at),
        };
    }
}

/// The offset of each `{` with that of its `}`, in source order.
#[derive(Debug, Default)]
pub(crate) struct Braces(Vec<(u32, u32)>);

impl Braces {
    pub(crate) fn new(text: &str) -> Self {
        let bytes = text.as_bytes();
        let mut pairs = Vec::new();
        let mut open = Vec::new();
        let mut at = 0;
        while let Some(found) = next_marked(bytes, at, &STRUCTURAL) {
            if bytes[found] == b'{' {
                open.push(pairs.len());
                pairs.push((found as u32, UNCLOSED));
            } else if let Some(index) = open.pop() {
                pairs[index].1 = found as u32;
            }
            at = found + 1;
        }
        Self(pairs)
    }

    fn closing(&self, open: usize) -> Option<usize> {
        let index = self.0.binary_search_by_key(&(open as u32), |pair| pair.0);
        let close = self.0[index.ok()?].1;
        (close != UNCLOSED).then_some(close as usize)
    }
}

/// One pass over a file. It counts the bytes that were read in vain, and stops looking far for
/// a closing bracket once they outweigh the file: broken input must not take quadratic time.
pub(crate) struct Scan<'a> {
    braces: &'a Braces,
    allowance: Cell<usize>,
}

impl<'a> Scan<'a> {
    const SHORT_REACH: usize = 256;

    pub(crate) fn new(braces: &'a Braces, length: usize) -> Self {
        Self {
            braces,
            allowance: Cell::new(16 * length + (1 << 20)),
        }
    }

    pub(crate) fn waste(&self, bytes: usize) {
        let left = self.allowance.get().saturating_sub(bytes);
        self.allowance.set(left);
    }

    pub(crate) fn is_exhausted(&self) -> bool {
        self.allowance.get() == 0
    }

    pub(crate) fn closes(&self, open: usize) -> bool {
        self.braces.closing(open).is_some()
    }

    pub(super) fn brace_end(&self, open: usize) -> Option<usize> {
        self.braces.closing(open).map(|close| close + 1)
    }

    pub(super) fn group_end(&self, bytes: &[u8], open: usize) -> Option<usize> {
        let reach = if self.is_exhausted() {
            bytes.len().min(open + Self::SHORT_REACH)
        } else {
            bytes.len()
        };
        group_end(&bytes[..reach], open)
            .inspect_err(|stop| self.waste(stop - open))
            .ok()
    }
}

/// The end of the group that opens at `open`, or else where the search stopped. Angle brackets
/// count only outside the others, where they cannot be comparisons.
pub(super) fn group_end(bytes: &[u8], open: usize) -> Result<usize, usize> {
    let angled = bytes[open] == b'<';
    let (mut depth, mut angles) = (0usize, 0usize);
    let mut at = open;
    while let Some(found) = next_marked(bytes, at, &BRACKETING) {
        at = found + 1;
        match bytes[found] {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.checked_sub(1).ok_or(found)?,
            b'<' if angled && depth == 0 => angles += 1,
            b'>' if angled && depth == 0 && bytes[found - 1] != b'-' => angles -= 1,
            _ => {}
        }
        if depth == 0 && angles == 0 {
            return Ok(at);
        }
    }
    Err(bytes.len())
}
