//! Chooses among the formats of an operation.

use super::attempt::Attempt;
use super::element::Format;
use super::matcher::{Capture, Matcher, Mismatch, Site};
use crate::text::Cursor;

/// An operation's formats, in the order in which they are tried.
#[derive(Clone, Debug)]
pub struct Grammar {
    pub formats: Vec<Format>,
    /// If set, captures are stored as properties, and so are dictionary entries of these names.
    pub(crate) properties: Option<Vec<String>>,
}

impl Grammar {
    pub fn new(formats: Vec<Format>) -> Self {
        Self {
            formats,
            properties: None,
        }
    }

    /// Reads what follows an operation's name, up to its location, with the first format that
    /// takes all of it. A mismatch is that of the format that came furthest.
    pub(crate) fn read<'a>(
        &'a self,
        cursor: &mut Cursor<'a>,
        site: &Site,
        captures: &mut Vec<Capture<'a>>,
    ) -> Result<&'a Format, Mismatch<'a>> {
        let mut furthest = Mismatch::default();
        for format in &self.formats {
            for choices in 0..1 << format.choices {
                captures.clear();
                let mut matcher = Matcher {
                    cursor: *cursor,
                    site,
                    captures,
                    furthest,
                    has_regions: format.has_regions,
                };
                if (Attempt { format, choices })
                    .operation(&mut matcher)
                    .is_some()
                {
                    *cursor = matcher.cursor;
                    return Ok(format);
                }
                furthest = matcher.furthest;
            }
        }
        Err(furthest)
    }
}
