//! Reads one operation ahead of MLIR's parser, which cannot go back and so cannot choose between
//! formats by itself.

use super::element::Format;
use super::grammar::Grammar;
use super::matcher::{Capture, Mismatch, ReadCustom, Site};
use crate::text::{Boundary, Cursor};

pub enum Lookahead<'a> {
    Matched(&'a Format),
    Mismatched(Mismatch<'a>),
    /// The operation may go on beyond the window.
    NeedsMore,
}

impl Grammar {
    /// `window` is the input from the operation's name on, to its end if `is_whole`.
    pub fn look_ahead<'a>(
        &'a self,
        window: &'a str,
        is_whole: bool,
        results: usize,
        read_custom: ReadCustom,
        captures: &mut Vec<Capture<'a>>,
    ) -> Lookahead<'a> {
        let site = Site {
            boundary: Boundary {
                start: None,
                is_registered: &|name| name.contains('.'),
            },
            results,
            wants_attributes: true,
            is_binding: &|_| false,
            read_custom: Some(read_custom),
        };
        let mut cursor = Cursor::new(window).ahead();
        let read = self.read(&mut cursor, &site, captures);
        cursor.location();
        match read {
            // The token that ended it, and the one that told so, must not have been cut short.
            Ok(format) if is_whole || !cursor.ahead().ahead().at_end() => {
                Lookahead::Matched(format)
            }
            Err(mismatch) if is_whole => Lookahead::Mismatched(mismatch),
            _ => Lookahead::NeedsMore,
        }
    }
}
