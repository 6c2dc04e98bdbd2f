use crate::{Node, Op};

shim! {
    fn copy_attributes(op: Op, from: Op) = zirium_op_copy_attributes;
}

/// A copy of an op, kept so that a run which fails halfway loses nothing.
///
/// MLIR's rollback does not cover materializations, the greedy driver, or its faster mode.
pub struct Snapshot {
    original: Op,
    copy: Op,
}

impl Snapshot {
    pub fn take(original: Op) -> Self {
        let copy = original.deep_copy();
        Self { original, copy }
    }

    /// Gives the op its old regions and attributes back.
    pub fn restore(self) {
        let Self { original, copy } = self;
        for region in original.regions() {
            let crossings = Node::Region(region).uses_from_outside();
            crossings.into_iter().for_each(|crossing| crossing.sever());
        }
        for (region, saved) in original.regions().zip(copy.regions()) {
            region.take_body(saved);
        }
        copy_attributes(original, copy);
        original.set_location(copy.location());
    }
}

impl Drop for Snapshot {
    fn drop(&mut self) {
        Node::free_all(&[self.copy.into()]);
    }
}
