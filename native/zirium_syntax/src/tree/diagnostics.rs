//! What is wrong with a file. Messages are made on demand, so parsing pays nothing for them.

use super::file::Tree;
use super::nodes::{Operation, Syntax};
use crate::format::Site;
use crate::text::{Boundary, Cursor, Kind, Scan, Span, tokens};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The registry does not know the operation.
    UnknownOperation,
    /// The operation does not follow its registered syntax.
    Mismatch,
    Syntax,
    Lowering,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub cause: Cause,
    pub span: Span,
    pub message: String,
}

impl Tree {
    /// Syntax errors and recovered operations, in source order.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let errors = self.errors.iter().copied().chain(self.encoding_error());
        let mut all: Vec<_> = errors
            .map(|(span, message)| Diagnostic {
                cause: Cause::Syntax,
                span,
                message: message.to_owned(),
            })
            .collect();
        let scan = self.scan();
        let recovered = self.operations.iter();
        let recovered = recovered.filter(|op| op.syntax == Syntax::Recovered);
        all.extend(recovered.filter_map(|op| self.explain(op, &scan)));
        all.sort_by_key(|diagnostic| diagnostic.span.start());
        all
    }

    /// The first thing that leaves the file's structure in doubt: what is no token, or a bracket
    /// without its partner.
    pub fn lexical_error(&self) -> Option<Diagnostic> {
        let whole = |message| (Span::new(0, self.text().len()), message);
        let encoding = self
            .source
            .foreign_encoding()
            .map(whole)
            .or_else(|| self.encoding_error());
        let (span, message) = encoding.or_else(|| self.token_error())?;
        Some(Diagnostic {
            cause: Cause::Syntax,
            span,
            message: message.to_owned(),
        })
    }

    fn token_error(&self) -> Option<(Span, &'static str)> {
        const UNCLOSED: &str = "this bracket is not closed";
        let (scan, mut open) = (self.scan(), Vec::new());
        let mut cursor = self.cursor(Span::new(self.source.start(), self.text().len()), &scan);
        while !cursor.at_end() {
            let span = cursor.token.span;
            match cursor.kind() {
                Kind::Punctuation(b'(') => open.push((b')', span)),
                Kind::Punctuation(b'[') => open.push((b']', span)),
                Kind::Punctuation(b'{') | Kind::Metadata => open.push((b'}', span)),
                Kind::Punctuation(close @ (b')' | b']' | b'}')) => match open.pop() {
                    Some((wanted, _)) if wanted == close => {}
                    Some((_, opening)) if open.iter().any(|it| it.0 == close) => {
                        return Some((opening, UNCLOSED));
                    }
                    _ => return Some((span, "this bracket closes nothing")),
                },
                Kind::Invalid if cursor.spelling().contains('"') => {
                    return Some((span, "this string is not closed"));
                }
                Kind::Invalid => return Some((span, "this begins no token")),
                _ => {}
            }
            cursor.atom();
        }
        open.pop().map(|(_, span)| (span, UNCLOSED))
    }

    /// Comments may hold any bytes, but tokens must be UTF-8.
    fn encoding_error(&self) -> Option<(Span, &'static str)> {
        if self.source.is_utf8() || self.source.foreign_encoding().is_some() {
            return None;
        }
        let token = tokens(self.text()).find(|token| {
            self.slice(token.span).as_bytes() != &self.source.bytes()[token.span.range()]
        })?;
        Some((token.span, "this is not UTF-8; save the file as UTF-8"))
    }

    fn explain(&self, operation: &Operation, scan: &Scan) -> Option<Diagnostic> {
        let name = self.slice(operation.name);
        if name.starts_with('"') {
            return None;
        }
        let known = self.registry.find(name);
        let Some(index) = known.or_else(|| self.registry.find_shorthand(name, None)) else {
            return Some(Diagnostic {
                cause: Cause::UnknownOperation,
                span: operation.name,
                message: format!("the registry has no syntax for `{name}`"),
            });
        };
        let grammar = self.registry.entry(index).grammar.as_ref()?;
        let site = Site {
            read_custom: None,
            boundary: Boundary {
                start: Some(operation.span.start()),
                is_registered: &|name| self.registry.find(name).is_some(),
            },
            results: self.result_count(operation),
            wants_attributes: false,
            is_binding: &|_| false,
        };
        let mut cursor = self.cursor(Span::new(operation.name.end(), operation.span.end()), scan);
        let mismatch = grammar.read(&mut cursor, &site, &mut Vec::new()).err()?;
        let found = Cursor::within(cursor.text, mismatch.at, None);
        Some(Diagnostic {
            cause: Cause::Mismatch,
            span: found.token.span,
            message: format!(
                "`{name}` does not match its registered syntax: {}",
                mismatch.describe(cursor.text)
            ),
        })
    }
}
