//! IR as text and as bytecode.

use super::seal;
use crate::ffi::text::{PrintOptions, print_block, print_op, print_value, write_bytecode};
use crate::{Block, Node, Op, Region};

impl Node {
    pub fn print(self, options: &PrintOptions) -> Vec<u8> {
        let mut text = Vec::new();
        match self {
            Node::Op(op) => print_op(op, options, &mut text),
            Node::Value(value) => print_value(value, options, &mut text),
            Node::Block(block) => write_block(block, options, &mut text),
            Node::Region(region) => write_region(region, options, &mut text),
        }
        text
    }
}

fn write_block(block: Block, options: &PrintOptions, text: &mut Vec<u8>) {
    let ops = Node::Block(block).ancestry().filter_map(Node::as_op);
    if let Some(top) = ops.last() {
        return print_block(block, top, options, text);
    }
    // MLIR names values only inside an op, so a block outside any is printed piece by piece.
    let types: Vec<_> = block.arguments().map(|it| it.ty().to_string()).collect();
    text.extend(format!("^detached({}):\n", types.join(", ")).bytes());
    for op in block.ops() {
        text.extend(b"  ");
        print_op(op, options, text);
        text.push(b'\n');
    }
}

fn write_region(region: Region, options: &PrintOptions, text: &mut Vec<u8>) {
    text.extend(b"{\n");
    for block in region.blocks() {
        write_block(block, options, text);
    }
    text.push(b'}');
}

impl Op {
    /// `None` when MLIR cannot write that version. The op must verify.
    pub fn to_bytecode(self, version: Option<u32>, sealed: bool) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        let version = version.map_or(-1, i64::from);
        // The writer records the order of each value's uses, and crashes on one outside the op.
        let is_used = !Node::Op(self).uses_from_outside().is_empty();
        let copy = is_used.then(|| self.deep_copy());
        let producer = if sealed { seal::PRODUCER } else { "" };
        let mut write = || write_bytecode(copy.unwrap_or(self), version, producer, &mut bytes);
        let written = self
            .context()
            .capture_failure(|| write().then_some(()))
            .is_ok();
        copy.inspect(|&copy| Node::free_all(&[copy.into()]));
        if written && sealed {
            seal::apply(&mut bytes);
        }
        written.then_some(bytes)
    }
}
