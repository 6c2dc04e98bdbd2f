use crate::{Block, Node, Op};

c_api! {
    fn append(block: Block, op: Op) = mlirBlockAppendOwnedOperation;
}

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
        let copy = copy_piecewise(original).unwrap_or_else(|| original.deep_copy());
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

/// Copies a module whose ops share no values one op at a time, which keeps MLIR's map of copied
/// values small.
fn copy_piecewise(module: Op) -> Option<Op> {
    if !module.is_module() || module.children().any(|op| op.result_count() > 0) {
        return None;
    }
    let (copy, body) = (module.copy_with(&[], &[], false), Block::create(&[]));
    module
        .children()
        .for_each(|op| append(body, op.deep_copy()));
    copy.regions().for_each(|region| region.push(body));
    Some(copy)
}

impl Drop for Snapshot {
    fn drop(&mut self) {
        Node::free_all(&[self.copy.into()]);
    }
}
