//! Types and attributes that keep their text, because only C++ knows how to take it apart.

use super::ElementModel;
use crate::Attribute;
use crate::dialect::builtin;
use crate::dialect::values::Input;
use zirium_syntax::format::Verbatim;
use zirium_syntax::text::{Kind, Token, tokens};

impl ElementModel {
    pub(super) fn verbatim(&self) -> Option<Verbatim> {
        self.format.as_ref()?.verbatim
    }

    /// Whether it takes what names no other type, or attribute, of its dialect.
    pub(super) fn takes_any_name(&self) -> bool {
        self.verbatim().is_some_and(|it| it.has_name)
    }

    /// Texts that differ only in spaces are one instance, which is spelt as it was first.
    pub(super) fn usual_spelling(&self, text: Attribute) -> Attribute {
        let key = without_spaces(&builtin::as_text(text).unwrap_or_default());
        *self.spellings.lock().entry(key).or_insert(text)
    }
}

/// What follows the next `skipped` bytes, on one line, with what each alias stands for.
pub(super) fn read(input: Input, skipped: usize) -> Option<Attribute> {
    let (start, source) = (input.parser.offset() + skipped, &input.rest()[skipped..]);
    let is_named = |it: &Token| matches!(it.kind, Kind::Hash | Kind::Bang);
    let is_alias = |it: &Token| {
        is_named(it)
            && !source[it.span.range()].contains('.')
            && !source[it.span.end()..].starts_with('<')
    };
    let aliases_end = tokens(source)
        .filter(is_alias)
        .last()
        .map_or(0, |it| it.span.end());
    let (mut text, mut done) = (String::new(), 0);
    for token in tokens(source).filter(|it| it.kind != Kind::End) {
        let range = token.span.range();
        if range.start < done {
            continue;
        }
        let has_gap = source[..range.start].ends_with(char::is_whitespace);
        text.extend(has_gap.then_some(' '));
        if !is_named(&token) || range.start >= aliases_end {
            text += &source[range];
            continue;
        }
        // Only MLIR's parser knows the aliases, so it is led to each place that may hold one.
        input.skip_to(start + range.start)?;
        text += &match token.kind {
            Kind::Bang => input.parser.ty()?.to_string(),
            _ => input.parser.attribute(None)?.to_string(),
        };
        done = input.parser.offset() - start;
    }
    Some(builtin::string(input.context, &text))
}

/// Why the printed text would not be read as the same instance.
pub(super) fn problem(verbatim: Verbatim, value: Attribute) -> Option<&'static str> {
    let Some(text) = builtin::as_text(value) else {
        return Some("must be a string");
    };
    let mut open = Vec::new();
    let is_paired = tokens(&text).all(|token| match token.kind {
        Kind::Punctuation(it @ (b'<' | b'(' | b'[' | b'{')) => {
            open.push(if it == b'(' { b')' } else { it + 2 });
            true
        }
        Kind::Punctuation(it @ (b'>' | b')' | b']' | b'}')) => open.pop() == Some(it),
        _ => true,
    });
    match (verbatim.has_name, text.starts_with(super::is_in_name)) {
        _ if !(is_paired && open.is_empty()) => Some("must have its brackets in pairs"),
        (true, false) => Some("must begin with a name"),
        (false, true) => Some("would run into the name, so it must begin with a space"),
        _ => None,
    }
}

fn without_spaces(text: &str) -> String {
    let is_word = |it: char| it.is_alphanumeric() || it == '_';
    let (mut key, mut done, mut latest) = (String::new(), 0, "");
    for range in tokens(text).map(|it| it.span.range()) {
        let token = &text[range.clone()];
        let separates = latest.ends_with(is_word) && token.starts_with(is_word);
        key.extend(
            (separates && range.start > done && latest != "x" && token != "x").then_some(' '),
        );
        key += token;
        (done, latest) = (range.end, token);
    }
    key
}
