//! Reads an operation without a grammar: enough to find its end and its regions.

use super::boundary::Boundary;
use super::contents::{Place, holds_operations, inner_regions};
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
            Kind::Punctuation(b',' | b':' | b'=' | b'<') | Kind::Arrow => {
                // What is indented goes on with an operation that cannot have ended.
                let is_wrapped = starts_line && cursor.kind() == Kind::Word;
                return self.boundary.is_at(cursor, false)
                    && !(is_wrapped && self.boundary.is_indented(cursor))
                    && !self.is_at_binding(cursor);
            }
            _ => self.has_types,
        };
        self.boundary.is_at(cursor, complete) && !self.is_at_binding(cursor)
    }

    /// Whether an indented line begins with `%name =`, and no operation's name follows.
    fn is_at_binding(&self, cursor: &Cursor) -> bool {
        if cursor.kind() != Kind::Value || !cursor.token.starts_line {
            return false;
        }
        // This is asked at the end of each operation, and most often the next has a dotted name.
        let rest = &cursor.text.as_bytes()[cursor.token.span.end()..];
        let name = rest.strip_prefix(b" = ").unwrap_or_default();
        let letters = name.iter().take_while(|it| it.is_ascii_lowercase()).count();
        if letters > 0 && name.get(letters) == Some(&b'.') {
            return false;
        }
        self.boundary.is_indented(cursor) && !self.boundary.is_at_definition(cursor, false)
    }

    fn place(&self, cursor: &Cursor, outermost: Span) -> Place {
        let is_parenthesized = || cursor.text.as_bytes()[outermost.start()] == b'(';
        let is_multiline = || cursor.ahead().token.starts_line;
        match (self.previous, self.depth) {
            (Kind::Punctuation(b'='), 0) if is_multiline() && !cursor.ahead().at(b'}') => {
                Place::Inner
            }
            (Kind::Punctuation(b'=' | b'<'), _) => Place::Value,
            (_, 0) => Place::Clause,
            (Kind::Punctuation(b'(' | b','), 1) if is_parenthesized() => Place::Clause,
            (Kind::Punctuation(b'(' | b'[' | b','), _) => Place::Inner,
            _ if is_multiline() => Place::Inner,
            _ => Place::Value,
        }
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
                let opening = *cursor;
                let is_region = holds_operations(cursor, self.place(cursor, outermost));
                let span = cursor.braces();
                if is_region {
                    regions.push(span);
                } else if cursor.text[span.range()].ends_with('}') {
                    inner_regions(opening, span.end(), regions);
                } else {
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
