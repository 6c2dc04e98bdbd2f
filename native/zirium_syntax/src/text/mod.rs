//! Bytes, positions and tokens: what every other part reads with.

mod boundary;
mod braces;
mod cursor;
mod lexer;
mod literals;
mod skim;
mod source;

pub use boundary::begins_operation;
pub(crate) use boundary::{Boundary, SHORTHANDS, looks_like_region, result_list};
pub(crate) use braces::{Braces, Scan};
pub(crate) use cursor::{Cursor, split_list};
pub use lexer::{Kind, Token, next_token, tokens};
pub(crate) use literals::*;
pub use literals::{needs_type, quote, split_typed, value_end};
pub(crate) use skim::Skimmer;
pub use source::{Lines, Position, Source, Span, utf8_text};
