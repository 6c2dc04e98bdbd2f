//! Which pattern is behind an op that does not verify.

use super::Editor;
use crate::{Diagnostic, Op, Region, Severity, Value};
use rustc_hash::FxHashSet;

impl Editor {
    /// The pattern that last made or changed one of these, and that op.
    pub(crate) fn author_of(&self, ops: &FxHashSet<Op>) -> Option<(String, Op)> {
        let &(op, name) = self.authors.iter().rfind(|it| ops.contains(&it.0))?;
        Some((name.text().into_owned(), op))
    }
}

/// Adds to the verifier's first error a note that names the pattern, if `author_of` knows one for
/// the op that failed, or else for one next to it.
pub(crate) fn blame(
    root: Op,
    diagnostics: &mut [Diagnostic],
    author_of: impl Fn(&FxHashSet<Op>) -> Option<(String, Op)>,
) {
    let Some(error) = diagnostics
        .iter_mut()
        .find(|it| it.severity == Severity::Error)
    else {
        return;
    };
    let failed = ops_meant_by(error, root);
    let neighbours = failed.iter().flat_map(|&op| {
        let blocks = op.regions().flat_map(Region::blocks);
        let makers = op.operands().filter_map(Value::defining_op);
        makers
            .chain(blocks.filter_map(|it| it.last_op()))
            .chain(op.parent())
    });
    if let Some((pattern, op)) = author_of(&failed).or_else(|| author_of(&neighbours.collect())) {
        let note = format!("pattern \"{pattern}\" made or changed '{}'", op.name());
        *error = error.clone().with_note(op.location(), note);
    }
}

/// A diagnostic has only a location, which many ops may share.
fn ops_meant_by(error: &Diagnostic, root: Op) -> FxHashSet<Op> {
    let mut ops = Vec::new();
    root.walk(|op| ops.extend((op.location() == error.location).then_some(op)));
    let is_named = |op: &Op| error.message.starts_with(&format!("'{}'", op.name()));
    let is_invalid = |op: &Op| op.verify_shallow().is_err();
    for sign in [&is_named as &dyn Fn(&Op) -> bool, &is_invalid] {
        if ops.iter().any(sign) {
            ops.retain(sign);
        }
    }
    ops.into_iter().collect()
}
