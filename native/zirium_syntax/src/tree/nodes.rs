//! The rows of the tree's tables.

use crate::text::Span;
use std::ops::Range;

/// How an operation is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Generic,
    /// Custom syntax that MLIR itself parses, with the index of its registry entry.
    Native(u32),
    /// Custom syntax that matches the grammar of this registry entry.
    Matched(u32),
    /// Unknown, mismatched or malformed.
    Recovered,
}

#[derive(Clone, Debug)]
pub struct Operation {
    /// From the first result to the end of the location.
    pub span: Span,
    /// The name as written, with its quotes if it has them.
    pub name: Span,
    pub syntax: Syntax,
    /// Where the trailing `loc(...)` begins, or the end if there is none.
    pub(super) location: u32,
    pub(super) parent: u32,
    pub(super) regions: Range<u32>,
    /// The index after its last descendant.
    pub(super) subtree_end: u32,
}

impl Operation {
    /// The index of the region that holds it.
    pub fn parent(&self) -> usize {
        self.parent as usize
    }

    pub fn regions(&self) -> Range<usize> {
        self.regions.start as usize..self.regions.end as usize
    }

    pub fn subtree_end(&self) -> usize {
        self.subtree_end as usize
    }

    pub fn location(&self) -> Span {
        Span::new(self.location as usize, self.span.end())
    }
}

#[derive(Clone, Debug)]
pub struct Region {
    /// With its braces.
    pub span: Span,
    /// The operation that holds it. The file itself is region 0 and has none.
    pub owner: Option<u32>,
    /// The operations in it at any depth.
    pub(super) operations: Range<u32>,
}

impl Region {
    pub fn descendants(&self) -> Range<usize> {
        self.operations.start as usize..self.operations.end as usize
    }
}

/// What stands between operations, other than spaces and comments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ItemKind {
    Label,
    Alias,
    Metadata,
    Junk,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Item {
    pub kind: ItemKind,
    pub span: Span,
    pub region: u32,
}
