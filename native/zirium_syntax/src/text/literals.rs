//! Small facts about how MLIR spells names, strings and attributes.

use super::cursor::{Cursor, split_list};
use super::lexer::{Kind, next_token};
use std::borrow::Cow;
use std::fmt::Write;

pub(crate) fn is_type_word(word: &str) -> bool {
    match word.as_bytes() {
        [b'i', digits @ ..] | [b's' | b'u', b'i', digits @ ..]
            if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit) =>
        {
            true
        }
        [b'f', b'4' | b'6' | b'8', b'E', ..] => true,
        _ => matches!(
            word,
            "tensor"
                | "f32"
                | "f64"
                | "f16"
                | "bf16"
                | "tf32"
                | "f80"
                | "f128"
                | "index"
                | "none"
                | "memref"
                | "vector"
                | "complex"
                | "tuple"
        ),
    }
}

/// The kind of `text`, if it is exactly one token.
pub(crate) fn sole_token(text: &str) -> Option<Kind> {
    let token = next_token(text, 0);
    let is_whole = token.span.range() == (0..text.len());
    (is_whole && !matches!(token.kind, Kind::Invalid | Kind::End)).then_some(token.kind)
}

/// Whether `name` is identifiers joined by dots, such as `a.b_c`.
pub(crate) fn is_dotted_name(name: &str) -> bool {
    name.split('.')
        .all(|part| sole_token(part) == Some(Kind::Word))
}

pub fn quote(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    quoted.push('"');
    for byte in text.bytes() {
        match byte {
            b'\\' => quoted.push_str("\\\\"),
            b' '..=b'~' if byte != b'"' => quoted.push(char::from(byte)),
            _ => _ = write!(quoted, "\\{byte:02X}"),
        }
    }
    quoted + "\""
}

/// The contents of a string token. Other text is returned as it is.
pub(crate) fn unquote(text: &str) -> Cow<'_, str> {
    let Some(inside) = text
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
    else {
        return text.into();
    };
    if !inside.contains('\\') {
        return inside.into();
    }
    let hex = |byte: u8| char::from(byte).to_digit(16);
    let mut bytes = Vec::new();
    let mut rest = inside.as_bytes();
    loop {
        let (byte, length) = match *rest {
            [] => return String::from_utf8_lossy(&bytes).into_owned().into(),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', escaped @ (b'"' | b'\\'), ..] => (escaped, 2),
            [b'\\', high, low, ..] => match hex(high).zip(hex(low)) {
                Some((high, low)) => ((high * 16 + low) as u8, 3),
                None => (b'\\', 1),
            },
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

/// `@name` as the string `"name"`.
pub(crate) fn symbol_as_string(symbol: &str) -> String {
    match &symbol[1..] {
        quoted if quoted.starts_with('"') => quoted.to_owned(),
        name => quote(name),
    }
}

/// The string `"name"` as `@name`.
pub(crate) fn string_as_symbol(string: &str) -> Option<String> {
    (sole_token(string)? == Kind::String).then(|| match &string[1..string.len() - 1] {
        name if sole_token(name) == Some(Kind::Word) => format!("@{name}"),
        _ => format!("@{string}"),
    })
}

/// An attribute's literal, and its type if one is written.
pub fn split_typed(attribute: &str) -> (&str, Option<&str>) {
    let mut cursor = Cursor::new(attribute);
    let may_have_type = cursor.literal() == Some(true);
    let literal = cursor.since(0);
    if may_have_type && cursor.eat(b':') {
        (literal, Some(&attribute[cursor.start()..]))
    } else {
        (attribute, None)
    }
}

/// An attribute without the `i64` or `f64` that MLIR would give it anyway.
pub(crate) fn without_default_type(attribute: &str) -> &str {
    let (literal, written) = split_typed(attribute);
    match (sole_token(literal.trim_start_matches('-')), written) {
        (Some(Kind::Integer), Some("i64")) | (Some(Kind::Float), Some("f64")) => literal,
        _ => attribute,
    }
}

/// Whether a literal is an elements attribute, which cannot do without a type.
pub fn needs_type(literal: &str) -> bool {
    matches!(
        Cursor::new(literal).spelling(),
        "dense" | "dense_resource" | "sparse"
    )
}

pub(crate) fn join<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    let mut joined = String::new();
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            joined.push_str(", ");
        }
        joined.push_str(item.as_ref());
    }
    joined
}

/// What follows the arrow of a function type.
pub(crate) fn result_types<T: AsRef<str>>(types: &[T]) -> String {
    match types {
        [only] if !only.as_ref().starts_with('(') => only.as_ref().to_owned(),
        _ => format!("({})", join(types)),
    }
}

pub(crate) fn function_type<T: AsRef<str>>(inputs: &[T], results: &[T]) -> String {
    format!("({}) -> {}", join(inputs), result_types(results))
}

/// Types, each with its offset.
pub(crate) type TypeList<'a> = Vec<(usize, &'a str)>;

/// The inputs and results of a function type.
pub(crate) fn split_function_type(text: &str) -> Option<(TypeList<'_>, TypeList<'_>)> {
    let mut cursor = Cursor::new(text);
    let inputs = split_list(cursor.group(b'(')?);
    cursor.take(Kind::Arrow)?;
    let at = cursor.start();
    let results = match cursor.group(b'(') {
        Some(group) => split_list(group),
        None => vec![(0, cursor.type_()?)],
    };
    let results = results.into_iter().map(|(offset, ty)| (at + offset, ty));
    Some((inputs, results.collect()))
}

/// `1 operand`, `2 operands`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The end of the `<...>`, or of the attribute without its `: type`, that begins at `at`.
pub fn value_end(text: &str, at: usize) -> Option<usize> {
    let mut cursor = Cursor::within(text, at, None);
    match cursor.at(b'<') {
        true => cursor.group(b'<').map(drop)?,
        false => cursor.literal().map(drop)?,
    }
    Some(cursor.last_end)
}
