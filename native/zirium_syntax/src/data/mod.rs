//! The binary data in MLIR text: hex strings of elements, and resources.

mod booleans;
mod resources;

pub use booleans::{with_listed_booleans, with_packed_booleans};
pub use resources::{SourceNames, bad_alignment, renamed_resources, without_resources};

use crate::text::{Source, Span};
use std::borrow::Cow;

/// Most text has none, and need not be looked at further.
pub fn has_hex(text: &[u8]) -> bool {
    memchr::memmem::find(text, b"\"0x").is_some()
}

/// Bytes as text with the same offsets.
pub fn view(bytes: &[u8]) -> Cow<'_, str> {
    let substituted = |_| Source::new(bytes.to_vec()).text().to_owned().into();
    std::str::from_utf8(bytes).map_or_else(substituted, Cow::from)
}

/// The digits of a string token such as `"0x01"`.
fn hex_digits(token: &str) -> Option<&str> {
    token.strip_prefix("\"0x")?.strip_suffix('"')
}

/// Each byte, or `None` for two characters that are not one.
fn hex_bytes(digits: &str) -> impl Iterator<Item = Option<u8>> {
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let pairs = digits.as_bytes().chunks(2);
    pairs.map(move |pair| Some((digit(&pair[0])? * 16 + digit(pair.get(1)?)?) as u8))
}

/// Text that takes the place of a range of other text.
pub(crate) type Replacement = (Span, String);

pub(crate) fn replace(text: &str, mut replacements: Vec<Replacement>) -> String {
    replacements.sort_by_key(|(span, _)| span.start());
    let (mut out, mut copied) = (String::with_capacity(text.len()), 0);
    for (span, replacement) in replacements {
        out.push_str(&text[copied..span.start()]);
        out.push_str(&replacement);
        copied = span.end();
    }
    out + &text[copied..]
}
