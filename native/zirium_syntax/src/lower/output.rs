//! Lowered text, with a map back to the source.

use crate::format::Text;
use crate::text::{Span, tokens};
use std::borrow::Cow;

/// From `output` on, the text comes from `source`, and follows it for `length` bytes.
struct Segment {
    output: usize,
    source: u32,
    length: u32,
}

pub(super) struct Output<'a> {
    source: &'a str,
    text: String,
    segments: Vec<Segment>,
    /// How far the source has been copied or skipped.
    done: usize,
    /// Whether the end of the text is in the column that `done` is in.
    is_aligned: bool,
}

/// MLIR counts only `\n` as the end of a line.
fn is_lone_return(bytes: &[u8], at: usize) -> bool {
    bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n')
}

impl<'a> Output<'a> {
    pub fn new(source: &'a str, start: usize, size: usize) -> Self {
        Self {
            source,
            text: String::with_capacity(size + size / 2),
            segments: Vec::new(),
            done: start,
            is_aligned: true,
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn origin(&self, offset: usize) -> usize {
        let after = self.segments.partition_point(|it| it.output <= offset);
        let origin = after.checked_sub(1).map_or(0, |index| {
            let segment = &self.segments[index];
            segment.source as usize + (offset - segment.output).min(segment.length as usize)
        });
        self.source.floor_char_boundary(origin)
    }

    fn mark(&mut self, source: usize, length: usize) {
        self.segments.push(Segment {
            output: self.text.len(),
            source: source as u32,
            length: length as u32,
        });
    }

    /// Whether what stands at an offset would keep its column if it were copied.
    pub fn keeps_column(&mut self, offset: usize) -> bool {
        if !self.is_aligned {
            self.copy_to(offset);
        }
        self.is_aligned
    }

    pub fn copy_to(&mut self, end: usize) {
        let Some(copied) = self.source.get(self.done..end) else {
            return;
        };
        self.mark(self.done, copied.len());
        let mut returns = memchr::memchr_iter(b'\r', copied.as_bytes());
        if returns.any(|at| is_lone_return(self.source.as_bytes(), self.done + at)) {
            let unix = |(at, found)| {
                let is_lone = is_lone_return(self.source.as_bytes(), self.done + at);
                if is_lone { '\n' } else { found }
            };
            self.text.extend(copied.char_indices().map(unix));
        } else {
            self.text.push_str(copied);
        }
        self.is_aligned |= memchr::memchr2(b'\n', b'\r', copied.as_bytes()).is_some();
        self.done = end;
    }

    /// Leaves source out, but for its line breaks.
    pub fn skip_to(&mut self, end: usize) {
        let (bytes, start) = (self.source.as_bytes(), self.done.min(end));
        for at in memchr::memchr2_iter(b'\n', b'\r', &bytes[start..end]) {
            if bytes[start + at] == b'\n' || is_lone_return(bytes, start + at) {
                self.text.push('\n');
            }
        }
        self.is_aligned = false;
        self.done = self.done.max(end);
    }

    /// Leaves source out, lines and all, unless that has been passed.
    pub fn replace(&mut self, span: Span, text: &str) {
        if self.done <= span.start() {
            self.mark(span.start(), 0);
            self.push(text);
            self.done = span.end();
        }
    }

    /// Adds text that belongs with what came before it.
    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.is_aligned = false;
    }

    /// Adds text on one line.
    pub fn piece(&mut self, piece: &Text) {
        let text = piece.as_ref();
        let follows_source = matches!(piece.text, Cow::Borrowed(_));
        if memchr::memchr2(b'\n', b'\r', text.as_bytes()).is_none() {
            self.mark(piece.at, if follows_source { text.len() } else { 0 });
            return self.push(text);
        }
        let mut end = 0;
        for token in tokens(text) {
            let span = token.span.range();
            self.push(if token.starts_line {
                " "
            } else {
                &text[end..span.start]
            });
            let (offset, length) = if follows_source {
                (span.start, span.len())
            } else {
                (0, 0)
            };
            self.mark(piece.at + offset, length);
            end = span.end;
            self.push(&text[span]);
        }
    }

    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.push(", ");
            }
            write(self, item);
        }
    }
}
