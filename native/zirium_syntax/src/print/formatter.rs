//! Normalizes indentation and spacing. Tokens and comments stay as they are.

use crate::text::{Cursor, Kind, Span};
use crate::tree::{ItemKind, Tree};

/// What the tree says of the token at an offset.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mark {
    Statement,
    Label,
    /// Text that is copied up to this offset.
    Verbatim(usize),
    OpensRegion,
    ClosesRegion,
}

struct Formatter<'a> {
    source: &'a [u8],
    out: Vec<u8>,
    indent: usize,
    depth: usize,
}

/// Formatting the result again changes nothing. Where a file is so broken that its layout
/// decides how it is read, it is returned as it is.
pub fn format(tree: &Tree, indent: usize) -> Vec<u8> {
    let formatted = lay_out(tree, indent);
    let is_stable = tree.source().foreign_encoding().is_none()
        && tree.parse_printed(formatted.clone()).is_ok_and(|again| {
            again.operations().len() == tree.operations().len()
                && lay_out(&again, indent) == formatted
        });
    if is_stable {
        formatted
    } else {
        tree.source().bytes().to_vec()
    }
}

fn marks(tree: &Tree) -> Vec<(usize, Mark)> {
    let operations = tree.operations().iter();
    let mut marks: Vec<_> = operations
        .map(|op| (op.span.start(), Mark::Statement))
        .collect();
    marks.extend(tree.items.iter().map(|item| {
        let mark = match item.kind {
            ItemKind::Label => Mark::Label,
            ItemKind::Alias => Mark::Statement,
            ItemKind::Metadata | ItemKind::Junk => Mark::Verbatim(item.span.end()),
        };
        (item.span.start(), mark)
    }));
    let scan = tree.scan();
    for region in &tree.regions()[1..] {
        marks.push((region.span.start(), Mark::OpensRegion));
        if scan.closes(region.span.start()) {
            marks.push((region.span.end() - 1, Mark::ClosesRegion));
        }
    }
    marks.sort_unstable();
    marks
}

fn lay_out(tree: &Tree, indent: usize) -> Vec<u8> {
    let mut formatter = Formatter {
        source: tree.source().bytes(),
        out: Vec::with_capacity(tree.text().len()),
        indent,
        depth: 0,
    };
    let scan = tree.scan();
    let mut cursor = tree.cursor(Span::new(tree.source().start(), tree.text().len()), &scan);
    let mut marks = marks(tree).into_iter().peekable();
    let (mut previous, mut brackets) = (Kind::End, 0usize);
    while !cursor.at_end() {
        let start = cursor.start();
        while marks.next_if(|(at, _)| *at < start).is_some() {}
        let mark = marks.next_if(|(at, _)| *at == start).map(|(_, mark)| mark);
        brackets = match cursor.kind() {
            _ if mark.is_some() => 0,
            Kind::Punctuation(b')' | b']' | b'}') => brackets.saturating_sub(1),
            _ => brackets,
        };
        formatter.before(&cursor, mark, previous, brackets);
        previous = cursor.kind();
        match mark {
            Some(Mark::Verbatim(end)) => cursor.jump(end),
            _ => _ = cursor.atom(),
        }
        match previous {
            _ if mark == Some(Mark::OpensRegion) => formatter.depth += 1,
            Kind::Punctuation(b'(' | b'[' | b'{') => brackets += 1,
            _ => {}
        }
        formatter.copy(start, cursor.last_end);
    }
    formatter.comments(cursor.last_end, cursor.start(), 0);
    formatter.end_line();
    formatter.out
}

impl Formatter<'_> {
    /// Writes what goes between the last token and the next.
    fn before(&mut self, cursor: &Cursor, mark: Option<Mark>, previous: Kind, brackets: usize) {
        let is_closing = matches!(cursor.kind(), Kind::Punctuation(b')' | b']' | b'}'));
        let (comment_depth, depth) = match mark {
            Some(Mark::Statement | Mark::Verbatim(_)) => (self.depth, self.depth),
            Some(Mark::Label) => (self.depth, self.depth.saturating_sub(1)),
            Some(Mark::ClosesRegion) => (self.depth, self.depth.saturating_sub(1)),
            _ if is_closing && brackets == 0 => (self.depth + 1, self.depth),
            _ => (self.depth + 1, self.depth + 1),
        };
        let line_breaks = self.comments(cursor.last_end, cursor.start(), comment_depth);
        if mark == Some(Mark::ClosesRegion) {
            self.depth = depth;
        }
        let is_empty_region = previous == Kind::Punctuation(b'{') && line_breaks == 0;
        match mark {
            Some(Mark::ClosesRegion) if is_empty_region => {}
            Some(Mark::ClosesRegion) => self.start_line(depth, false),
            Some(Mark::Statement | Mark::Label | Mark::Verbatim(_)) => {
                self.start_line(depth, line_breaks > 1);
            }
            _ if line_breaks > 0 => self.start_line(depth, false),
            _ if is_spaced(cursor, previous, mark.is_some(), brackets) => self.out.push(b' '),
            _ => {}
        }
    }

    /// Writes the comments of a gap, and counts the line breaks after the last of them.
    fn comments(&mut self, mut at: usize, end: usize, depth: usize) -> usize {
        let mut line_breaks = 0;
        while at < end {
            let rest = &self.source[at..end];
            let length = match rest {
                [b'/', ..] => memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()),
                [b'\r', b'\n', ..] => 2,
                _ => 1,
            };
            if rest[0] == b'/' {
                if line_breaks > 0 {
                    self.start_line(depth, line_breaks > 1);
                } else if !self.out.is_empty() {
                    self.out.push(b' ');
                }
                self.out.extend(rest[..length].trim_ascii_end());
                line_breaks = 0;
            }
            line_breaks += usize::from(matches!(rest[0], b'\n' | b'\r'));
            at += length;
        }
        line_breaks
    }

    fn end_line(&mut self) {
        if !self.out.is_empty() {
            self.out.push(b'\n');
        }
    }

    fn start_line(&mut self, depth: usize, after_blank: bool) {
        self.end_line();
        if after_blank {
            self.end_line();
        }
        self.out.resize(self.out.len() + depth * self.indent, b' ');
    }

    fn copy(&mut self, start: usize, end: usize) {
        let text = &self.source[start..end];
        let is_kept =
            |&(at, &byte): &(usize, &u8)| byte != b'\r' || text.get(at + 1) != Some(&b'\n');
        self.out.extend(
            text.iter()
                .enumerate()
                .filter(is_kept)
                .map(|(_, byte)| byte),
        );
    }
}

/// Where no rule applies, tokens stay apart or together as they were written.
fn is_spaced(cursor: &Cursor, previous: Kind, opens_region: bool, brackets: usize) -> bool {
    let is_comparison = |other: Kind| matches!(other, Kind::Punctuation(b'<' | b'>' | b'='));
    match (previous, cursor.kind()) {
        (Kind::Punctuation(b'(' | b'['), _) | (_, Kind::Punctuation(b',' | b')' | b']')) => false,
        (Kind::Punctuation(b','), _) => true,
        _ if opens_region => true,
        (Kind::Punctuation(b'='), other) | (other, Kind::Punctuation(b'='))
            if !is_comparison(other) =>
        {
            !(other == previous && cursor.ahead().at(b'=') && cursor.is_attached())
        }
        (Kind::Punctuation(b']'), Kind::Arrow) | (Kind::Arrow, Kind::Punctuation(b'[')) => {
            !cursor.is_attached()
        }
        (Kind::Arrow, _) | (_, Kind::Arrow) => true,
        (Kind::Punctuation(b':'), _) if cursor.at_type() => true,
        (_, Kind::Punctuation(b':')) if brackets == 0 && cursor.ahead().at_type() => true,
        _ => !cursor.is_attached(),
    }
}
