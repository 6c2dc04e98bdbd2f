//! IR as text and as bytecode.

use super::seal;
use crate::ffi::Printer;
use crate::ffi::text::{PrintOptions, print_value, print_with_resources, write_bytecode};
use crate::{Block, Node, Op};

impl Node {
    pub fn print(self, options: &PrintOptions) -> Vec<u8> {
        let with_resources = |op: Op| {
            op.with_external_resources(|resources| {
                let mut text = Vec::new();
                print_with_resources(op, options, resources, &mut text).then_some(text)
            })
        };
        let top = self.as_op().filter(|op| op.block().is_none());
        if let Some(text) = top.and_then(with_resources) {
            return text;
        }
        match self.naming_scope(options.local_scope) {
            Some(scope) => self.print_with(&Printer::new(scope, *options)),
            None => self.print_unnamed(options),
        }
    }

    /// The op from which the names in this node's text are counted, if they are counted from one.
    pub fn naming_scope(self, is_local: bool) -> Option<Op> {
        let around = self.ancestry().filter_map(Node::as_op);
        let is_isolated = |op: &Op| is_local && op.name().is_isolated_from_above();
        match self {
            Node::Value(value) => Node::Op(value.defining_op()?).naming_scope(is_local),
            _ => (around.clone().find(is_isolated)).or_else(|| around.last()),
        }
    }

    /// The printer must be that of the naming scope.
    pub fn print_with(self, printer: &Printer) -> Vec<u8> {
        let mut text = Vec::new();
        match self {
            Node::Op(op) => printer.op(op, &mut text),
            Node::Value(value) => {
                (value.defining_op().into_iter()).for_each(|op| printer.op(op, &mut text))
            }
            Node::Block(block) => printer.block(block, &mut text),
            Node::Region(region) => {
                text.extend(b"{\n");
                region.blocks().for_each(|it| printer.block(it, &mut text));
                text.push(b'}');
            }
        }
        text
    }

    /// MLIR names values only inside an op, so a block outside any is printed piece by piece.
    fn print_unnamed(self, options: &PrintOptions) -> Vec<u8> {
        let print_block = |block: Block| {
            let types: Vec<_> = block.arguments().map(|it| it.ty().to_string()).collect();
            let label = format!("^detached({}):\n", types.join(", ")).into_bytes();
            let lines = block
                .ops()
                .map(|op| [b"  ", &*Node::Op(op).print(options), b"\n"].concat());
            label.into_iter().chain(lines.flatten())
        };
        let mut text = Vec::new();
        match self {
            Node::Value(argument) => print_value(argument, options, &mut text),
            Node::Block(block) => text.extend(print_block(block)),
            Node::Region(region) => {
                text.extend(b"{\n");
                text.extend(region.blocks().flat_map(print_block));
                text.push(b'}');
            }
            Node::Op(_) => unreachable!("an op is its own scope at worst"),
        }
        text
    }
}

impl Op {
    /// `None` when MLIR cannot write that version. The op must verify.
    pub fn to_bytecode(self, version: Option<u32>, sealed: bool) -> Option<Vec<u8>> {
        let version = version.map_or(-1, i64::from);
        // The writer records the order of each value's uses, and crashes on one outside the op.
        let is_used = !Node::Op(self).uses_from_outside().is_empty();
        let copy = is_used.then(|| self.deep_copy());
        let producer = if sealed { seal::PRODUCER } else { "" };
        let subject = copy.unwrap_or(self);
        let write = |resources: &[u8]| {
            let mut bytes = Vec::new();
            write_bytecode(subject, version, producer, resources, &mut bytes).then_some(bytes)
        };
        let written = (subject.with_external_resources(write))
            .or_else(|| self.context().capture_failure(|| write(b"")).ok());
        copy.inspect(|&copy| Node::free_all(&[copy.into()]));
        let mut bytes = written?;
        if sealed {
            seal::apply(&mut bytes);
        }
        Some(bytes)
    }
}
