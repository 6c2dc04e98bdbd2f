//! What MLIR's parser says of lowered text.

use crate::text::{Kind, Position, tokens};
use rustc_hash::FxHashSet;

/// The first error.
#[derive(Clone, Debug)]
pub struct Rejection {
    pub position: Option<Position>,
    pub message: String,
    pub notes: Vec<String>,
    /// The other places that got the same message, as all undefined values and blocks do.
    pub repeats: Vec<Position>,
}

impl Rejection {
    /// The offsets of further errors of this kind that MLIR would report one at a time.
    pub(super) fn unreported(&self, text: &str) -> Vec<usize> {
        if self.message != "operation location alias was never defined" {
            return Vec::new();
        }
        let (mut defined, mut used) = (FxHashSet::default(), Vec::new());
        let mut recent = [("", Kind::Invalid, 0); 3];
        for token in tokens(text) {
            let spelling = &text[token.span.range()];
            match (recent, spelling) {
                ([.., (name, Kind::Hash, _)], "=") => _ = defined.insert(name),
                ([("loc", ..), ("(", ..), (name, Kind::Hash, at)], ")") => used.push((name, at)),
                _ => {}
            }
            recent = [
                recent[1],
                recent[2],
                (spelling, token.kind, token.span.start()),
            ];
        }
        used.retain(|(name, _)| !defined.contains(name));
        used.into_iter().map(|(_, at)| at).collect()
    }
}
