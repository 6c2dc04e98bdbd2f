//! Tells what braces hold when no grammar says so.

use super::boundary::{SHORTHANDS, is_at_bare_name, is_at_label, result_list};
use super::cursor::Cursor;
use super::lexer::Kind;
use super::source::Span;

/// Whether the `{` at the cursor opens a region, where a grammar allows only that or a dictionary.
pub(crate) fn looks_like_region(cursor: &Cursor) -> bool {
    if follows_attributes(cursor) || cursor.text[..cursor.last_end].ends_with('=') {
        return false;
    }
    let mut first = cursor.ahead();
    let second = first.ahead();
    match first.kind() {
        Kind::Punctuation(b'}') | Kind::Block | Kind::End => true,
        Kind::Value => first.token.starts_line || result_list(&mut first).is_some(),
        Kind::String => second.at(b'('),
        Kind::Word if second.at(b'}') => is_lone_operation(&first),
        Kind::Word => !second.at(b'=') && !second.at(b','),
        _ => false,
    }
}

fn follows_attributes(cursor: &Cursor) -> bool {
    let before = cursor.text[..cursor.last_end].strip_suffix("attributes");
    let is_in_name = |last: char| last.is_ascii_alphanumeric() || "_$.-@%^#!".contains(last);
    before.is_some_and(|before| !before.ends_with(is_in_name))
}

/// A lone name is a unit attribute if it is written the way MLIR prints one.
fn is_lone_operation(name: &Cursor) -> bool {
    let word = name.spelling();
    matches!(word, "return" | "yield")
        || name.token.starts_line
        || (word.contains('.') && !name.is_attached())
}

/// How likely a region is where braces stand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    /// Among an operation's clauses, or in a list in its parentheses.
    Clause,
    /// Among other things, where an empty region would have two lines.
    Inner,
    /// Where an attribute would stand. Only what can be nothing but an operation makes a region.
    Value,
}

/// Whether the `{` at the cursor opens a region, when it may open anything.
pub(super) fn holds_operations(cursor: &Cursor, place: Place) -> bool {
    let (first, is_value) = (
        cursor.ahead(),
        place == Place::Value || follows_attributes(cursor),
    );
    let second = first.ahead();
    let is_statement = match first.kind() {
        Kind::End => return !is_value,
        Kind::Punctuation(b'}') => {
            return !is_value && (place == Place::Clause || first.token.starts_line);
        }
        Kind::Word if second.at(b'}') => return !is_value && is_lone_operation(&first),
        Kind::Word | Kind::String if second.at(b'=') || second.at(b',') => return false,
        Kind::Word if !first.spelling().contains('.') => {
            let is_term = second.is_attached() && matches!(second.kind(), Kind::Punctuation(_));
            // A table's row, such as `ro %buffer[%from for %size]`.
            let is_row = second.kind() == Kind::Value && second.ahead().at(b'[');
            let is_name = is_at_bare_name(&first)
                && !is_row
                && !second.at(b':')
                && (first.token.starts_line || !is_term);
            SHORTHANDS.contains(&first.spelling()) || (is_name && !is_value)
        }
        Kind::Value => {
            let mut name = first;
            let is_defined = result_list(&mut name).is_some() && name.kind() == Kind::Word;
            let is_bare_name = is_defined
                && !is_value
                && is_at_bare_name(&name)
                && !matches!(name.spelling(), "true" | "false");
            is_bare_name || is_at_statement(&first)
        }
        _ => is_at_statement(&first),
    };
    is_statement || (first.token.starts_line && !is_value && has_later_statement(first))
}

/// Whether a label, or an operation with its full name, begins at the cursor.
fn is_at_statement(cursor: &Cursor) -> bool {
    let mut name = *cursor;
    match cursor.kind() {
        Kind::Block => return is_at_label(cursor),
        Kind::Value if result_list(&mut name).is_none() => return false,
        _ => {}
    }
    let after = name.ahead();
    let is_key = after.at(b'=') || after.at(b',') || (after.at(b':') && after.is_attached());
    match name.kind() {
        Kind::Word => name.spelling().contains('.') && !is_key,
        Kind::String => after.at(b'('),
        _ => false,
    }
}

/// A region whose first operation is broken is still one.
fn has_later_statement(mut cursor: Cursor) -> bool {
    while !cursor.at_end() && !cursor.at(b'}') {
        let is_listed = cursor.at(b',');
        match cursor.kind() {
            Kind::Punctuation(b'{') => _ = cursor.braces(),
            _ => _ = cursor.atom(),
        }
        if cursor.token.starts_line && !is_listed && is_at_statement(&cursor) {
            return true;
        }
    }
    false
}

/// Finds the regions within braces that are not one, such as those around a switch's cases.
pub(super) fn inner_regions(mut cursor: Cursor, end: usize, regions: &mut Vec<Span>) {
    let first = cursor.ahead();
    if !first.token.starts_line && (first.ahead().at(b'=') || first.ahead().at(b'}')) {
        return;
    }
    // For each open brace, whether it is a dictionary's.
    let mut open = Vec::new();
    while cursor.start() < end && !cursor.at_end() {
        if cursor.at(b'{') {
            let place = if open.last() == Some(&true) {
                Place::Value
            } else {
                Place::Inner
            };
            if !open.is_empty() && holds_operations(&cursor, place) {
                regions.push(cursor.braces());
                continue;
            }
            let second = cursor.ahead().ahead();
            open.push(place == Place::Value || second.at(b'=') || second.at(b','));
        } else if cursor.at(b'}') {
            open.pop();
        }
        cursor.atom();
    }
}
