//! Upstream's folders and patterns trust their ops, and other patterns may have made or upset one.

use super::progress::Progress;
use super::{Announce, Converter, Family};
use crate::{Diagnostic, Node, Op, Value};

pub(super) struct Fitness {
    pub folds: bool,
    pub structural: Vec<(Family, Converter)>,
}

impl Fitness {
    /// Whether the driver may go to work on an op that is not legal. If not, the run has stopped.
    pub fn admits(&self, op: Op, progress: &Progress, step: &Announce) -> bool {
        progress.probe.note_candidate(op);
        if self.folds && progress.editor_says(|it| it.could_fold_into_itself(op)) {
            let message = format!("'{}' replaces a value that it is made from", op.name());
            progress.stop_with(Diagnostic::error(op.location(), message));
            return false;
        }
        if !is_upstream(op) {
            return true;
        }
        let is_doubtful = progress.depth() > 0 || progress.editor_says(|it| it.suspects(op));
        // Folding a tensor takes as long as its constants are.
        step(is_doubtful || op.results().any(|it| it.ty().is_shaped()));
        let checked = if is_doubtful { verify(op) } else { Ok(()) };
        let checked = checked
            .and_then(|()| self.check_inputs(op, progress))
            .and_then(|()| self.check_controls(op))
            .and_then(|()| check_not_its_own_user(op));
        checked.map_err(|error| progress.stop_with(error)).is_ok()
    }

    /// A folder also looks at what made its operands, and at what made theirs.
    fn check_inputs(&self, op: Op, progress: &Progress) -> Result<(), Diagnostic> {
        if !self.folds || !progress.editor_says(|_| true) {
            return Ok(());
        }
        let makers = |op: Op| op.operands().filter_map(Value::defining_op);
        let near = makers(op).flat_map(|maker| makers(maker).chain([maker]));
        near.filter(|&it| is_upstream(it) && it.region_count() == 0)
            .try_for_each(verify)
    }

    fn check_controls(&self, op: Op) -> Result<(), Diagnostic> {
        let mut families = self.structural.iter();
        let checked = families.try_for_each(|&(it, converter)| it.check_controls(op, converter));
        checked.map_err(|problem| Diagnostic::error(op.location(), problem.to_string()))
    }
}

fn is_upstream(op: Op) -> bool {
    op.name().model().is_none() && op.name().is_registered()
}

/// Converting an op's regions frees their arguments, and the pattern goes on to use its operands.
fn check_not_its_own_user(op: Op) -> Result<(), Diagnostic> {
    let is_inside = |value: Value| Node::Op(op).contains(value.into());
    if op.region_count() > 0 && op.operands().any(is_inside) {
        let message = format!("'{}' uses a value that it defines", op.name());
        return Err(Diagnostic::error(op.location(), message));
    }
    Ok(())
}

fn verify(op: Op) -> Result<(), Diagnostic> {
    let Err(error) = op.verify_shallow() else {
        return Ok(());
    };
    let message = format!("a pattern produced an invalid '{}'", op.name());
    let mut summary = Diagnostic::error(op.location(), message);
    summary.notes = error.into_diagnostics(op.location());
    // Converting one branch retypes its successor, and the others that go there follow later.
    let is_in_transit = |it: &Diagnostic| it.message.starts_with("type mismatch for bb argument");
    match summary.notes.first().is_some_and(is_in_transit) {
        true => Ok(()),
        false => Err(summary),
    }
}
