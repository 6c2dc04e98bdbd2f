//! Replaces ranges of a file's bytes and parses the result.

use super::file::Tree;
use super::limits::LimitError;
use std::ops::Range;

#[derive(Clone, Debug)]
pub struct Edit<'a> {
    pub range: Range<usize>,
    pub replacement: &'a [u8],
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    #[error("the edit from byte {} to {} is outside the file's {size} bytes", .range.start, .range.end)]
    Outside { range: Range<usize>, size: usize },
    #[error("the edits at bytes {0} and {1} overlap")]
    Overlap(usize, usize),
    #[error(transparent)]
    Limit(#[from] LimitError),
}

impl Tree {
    /// Ranges refer to this tree's bytes. Insertions at one place keep their order.
    pub fn apply_edits(&self, edits: &[Edit]) -> Result<Self, EditError> {
        let bytes = self.source.bytes();
        let mut ordered: Vec<_> = edits.iter().collect();
        ordered.sort_by_key(|edit| (edit.range.start, edit.range.end));

        let mut edited = Vec::with_capacity(bytes.len());
        let mut previous = 0..0;
        for edit in ordered {
            let range = edit.range.clone();
            if bytes.get(range.clone()).is_none() {
                let size = bytes.len();
                return Err(EditError::Outside { range, size });
            }
            if range.start < previous.end {
                return Err(EditError::Overlap(previous.start, range.start));
            }
            edited.extend_from_slice(&bytes[previous.end..range.start]);
            edited.extend_from_slice(edit.replacement);
            previous = range;
        }
        edited.extend_from_slice(&bytes[previous.end..]);
        Ok(Self::parse(edited, &self.registry, self.limits)?)
    }
}
