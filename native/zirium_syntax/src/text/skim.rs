//! Reads an operation without a grammar: enough to find its end and its regions.

use super::boundary::{Boundary, looks_like_region};
use super::cursor::Cursor;
use super::lexer::Kind;
use super::source::Span;

/// Follows the tokens of one operation, to say when it is over.
pub(crate) struct Skimmer<'a> {
    boundary: Boundary<'a>,
    /// How many parentheses and square brackets are open.
    pub depth: usize,
    has_types: bool,
    previous: Kind,
}

/// What skimming found, besides regions.
pub(crate) struct Skimmed {
    pub location: Option<usize>,
    pub error: Option<(Span, &'static str)>,
}

impl<'a> Skimmer<'a> {
    pub fn new(boundary: Boundary<'a>) -> Self {
        Self {
            boundary,
            depth: 0,
            has_types: false,
            previous: Kind::Word,
        }
    }

    pub fn is_over(&self, cursor: &Cursor) -> bool {
        let starts_line = cursor.token.starts_line;
        if cursor.kind() == Kind::Value && self.previous == Kind::Punctuation(b',') {
            // Looking down the whole list from each of its values would be quadratic.
            let mut after = cursor.ahead();
            if after.eat(b':') {
                after.bump();
            }
            return starts_line && after.at(b'=') && self.boundary.is_at_definition(cursor, false);
        }
        if self.depth > 0 {
            return cursor.at_end()
                || cursor.at(b'}')
                || (starts_line && self.boundary.is_at_definition(cursor, false));
        }
        let complete = match self.previous {
            Kind::Punctuation(b'}' | b')') => true,
            Kind::Punctuation(b',' | b':' | b'=') | Kind::Arrow => false,
            _ => self.has_types,
        };
        self.boundary.is_at(cursor, complete)
    }

    /// Notes that a token of this kind, or something that ends with one, was stepped over.
    pub fn passed(&mut self, kind: Kind) {
        match kind {
            Kind::Punctuation(b'(' | b'[') => self.depth += 1,
            Kind::Punctuation(b')' | b']') => self.depth = self.depth.saturating_sub(1),
            Kind::Punctuation(b':') | Kind::Arrow if self.depth == 0 => self.has_types = true,
            _ => {}
        }
        self.previous = kind;
    }

    pub(crate) fn skim(mut self, cursor: &mut Cursor, regions: &mut Vec<Span>) -> Skimmed {
        let (mut location, mut error) = (None, None);
        let mut outermost = Span::default();
        while !self.is_over(cursor) {
            let token = cursor.token;
            location = None;
            if cursor.at(b'{') {
                let is_listed = matches!(self.previous, Kind::Punctuation(b'(' | b','));
                let may_be_region = self.depth == 0 || (self.depth == 1 && is_listed);
                let is_region = may_be_region && looks_like_region(cursor);
                let span = cursor.braces();
                if is_region {
                    regions.push(span);
                } else if !cursor.text[span.range()].ends_with('}') {
                    error = error.or(Some((token.span, "this bracket is not closed")));
                }
                self.passed(Kind::Punctuation(b'}'));
            } else if self.depth == 0 && cursor.location().is_some() {
                location = Some(token.span.start());
                self.previous = Kind::Punctuation(b')');
            } else {
                match token.kind {
                    Kind::Invalid if cursor.spelling().contains('"') => {
                        error = error.or(Some((token.span, "this string is not closed")));
                    }
                    Kind::Punctuation(b'(' | b'[') if self.depth == 0 => outermost = token.span,
                    Kind::Punctuation(b')' | b']') if self.depth == 0 => {
                        error = error.or(Some((token.span, "this bracket closes nothing")));
                    }
                    _ => {}
                }
                cursor.atom();
                self.passed(token.kind);
            }
        }
        if self.depth > 0 {
            error = error.or(Some((outermost, "this bracket is not closed")));
        }
        Skimmed { location, error }
    }
}
