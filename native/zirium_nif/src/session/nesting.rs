//! Holds what the builders make to the limits on what is parsed.

use super::Call;
use crate::terms::Result;
use zirium_mlir::Node;
use zirium_mlir::dialect::Subject;
use zirium_mlir::limits::{self, Measures};

/// Past this many ops, measuring a subtree is too long for a scheduler.
const QUICK_OPS: usize = 2048;

impl Call<'_> {
    /// Checks a type, an attribute or a location that was just built from others.
    pub fn check_built(&mut self, subject: Subject) -> Result<()> {
        Ok(self.session().extension::<Measures>().check(subject)?)
    }

    /// Checks that `node` may go into `destination`.
    pub fn check_fits(&self, node: Node, destination: Node) -> Result<()> {
        if matches!(node, Node::Op(_)) && node.is_leaf() {
            return Ok(());
        }
        let quickly = node.height(QUICK_OPS);
        self.needs_worker_if(quickly.is_none())?;
        let height = quickly.or_else(|| node.height(usize::MAX)).unwrap_or(0);
        Ok(limits::get().check_depth("the IR", destination.depth() + height)?)
    }
}
