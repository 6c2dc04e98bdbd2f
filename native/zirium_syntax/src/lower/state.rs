//! What lowering has learnt and given up so far.

use super::types::Types;
use crate::text::{Span, next_token};
use crate::tree::{Cause, Diagnostic, Item, ItemKind, Syntax, Tree};
use rustc_hash::{FxHashMap, FxHashSet};

/// How much of an operation is given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Loss {
    Nothing,
    /// It keeps its name, values and regions.
    Placeholder,
    /// It keeps its name and results.
    Shell,
    Everything,
}

pub(super) struct Lowering<'a> {
    pub tree: &'a Tree,
    pub file: &'a str,
    pub types: Types<'a>,
    pub losses: FxHashMap<usize, Loss>,
    pub least_loss: Loss,
    /// The offsets of aliases and resources that MLIR refused.
    dropped_items: FxHashSet<usize>,
    pub diagnostics: Vec<Diagnostic>,
}

impl<'a> Lowering<'a> {
    pub fn new(tree: &'a Tree, file: &'a str) -> Self {
        Self {
            tree,
            file,
            types: Types::new(tree),
            losses: FxHashMap::default(),
            least_loss: Loss::Nothing,
            dropped_items: FxHashSet::default(),
            diagnostics: tree.diagnostics(),
        }
    }

    pub fn report(&mut self, at: usize, message: String) {
        let end = next_token(self.tree.text(), at).span.end();
        self.diagnostics.push(Diagnostic {
            cause: Cause::Lowering,
            span: Span::new(at, end),
            message,
        });
    }

    pub fn loss(&self, operation: usize) -> Loss {
        let least = match self.tree.operations()[operation].syntax {
            Syntax::Recovered => Loss::Placeholder,
            _ => self.least_loss,
        };
        self.losses
            .get(&operation)
            .map_or(least, |&it| it.max(least))
    }

    pub fn is_dropped(&self, item: &Item) -> bool {
        item.kind == ItemKind::Junk || self.dropped_items.contains(&item.span.start())
    }

    /// Gives up more of what stands at an offset, if there is more to give.
    pub fn give_up_at(&mut self, at: usize) -> bool {
        let Some(operation) = self.tree.operation_at(at) else {
            let item = self.tree.items_in(0..at + 1).last();
            return item.is_some_and(|item| self.dropped_items.insert(item.span.start()));
        };
        let next = match self.loss(operation) {
            Loss::Nothing => Loss::Placeholder,
            Loss::Placeholder => Loss::Shell,
            Loss::Shell => Loss::Everything,
            Loss::Everything => return false,
        };
        self.losses.insert(operation, next);
        true
    }
}
