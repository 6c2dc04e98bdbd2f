//! Bytes, positions and tokens: what every other part reads with.

mod boundary;
mod braces;
mod contents;
mod cursor;
mod lexer;
mod literals;
mod skim;
mod source;

pub use boundary::begins_operation;
pub(crate) use boundary::{Boundary, SHORTHANDS, result_list};
pub(crate) use braces::{Braces, Scan};
pub(crate) use contents::looks_like_region;
pub(crate) use cursor::{Cursor, split_list};
pub use lexer::{Kind, Token, next_token, tokens};
pub(crate) use literals::*;
pub use literals::{needs_type, quote, split_typed, value_end};
pub(crate) use skim::Skimmer;
pub use source::{Lines, Position, Source, Span, portable_artifact, utf8_text};
