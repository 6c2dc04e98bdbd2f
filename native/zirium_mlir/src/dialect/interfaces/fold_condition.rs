//! When an op's folder is worth calling.

use super::Part;
use super::table::FoldWhen;
use crate::{Attribute, Op};

/// Whether all of some operands must be constant, or else any one of them.
pub type ConstantsNeeded = (bool, Part);

impl Op {
    pub(in crate::dialect) fn is_worth_folding(self, constants: &[Option<Attribute>]) -> bool {
        self.declared::<FoldWhen>().is_none_or(|needed| {
            let (needs_all, operands) = *needed;
            let range = operands.range(self).ok();
            let mut watched = range
                .and_then(|it| constants.get(it))
                .unwrap_or_default()
                .iter();
            if needs_all {
                watched.all(Option::is_some)
            } else {
                watched.any(Option::is_some)
            }
        })
    }
}
