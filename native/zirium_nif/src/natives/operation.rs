use crate::session::{Bytes, Call, IntoTerm, Plain};
use crate::terms::Result;
use rustler::{NifUnitEnum, Term};
use zirium_mlir::edit::Point;
use zirium_mlir::{
    Attribute, Block, Identifier, Location, NamedAttribute, Node, Op, OpOperand, Region, Value,
    refuse,
};

natives! {
    quick: [
        op_name / 1,
        op_location / 1,
        op_result / 2,
        op_operand / 2,
        op_use / 2,
        op_region / 2,
        op_successor / 2,
        op_count / 2,
        op_list / 2,
        op_attribute / 2,
        op_attributes / 1,
        op_block / 1,
        op_parent / 1,
        op_next / 1,
        op_previous / 1,
        op_is_terminator / 1,
        op_set_attribute / 2,
        op_remove_attribute / 2,
        op_set_location / 2,
        op_set_operand / 3,
        op_set_operands / 2,
        op_set_successor / 3,
        op_move / 3,
        op_detach / 1,
        op_erase / 1,
        op_clone / 4,
        op_used_from_outside / 1,
        op_descendants / 2,
        symbol_lookup / 2,
    ],
}

/// A scheduler can search or index a table of so many ops.
const QUICK_SYMBOLS: usize = 1024;

type Pairs<T> = Vec<(T, T)>;

#[derive(Clone, Copy, NifUnitEnum)]
enum Part {
    Operands,
    Results,
    Regions,
    Successors,
}

fn op_name(call: &mut Call, op: Op) -> Result<Bytes<&'static [u8]>> {
    let name = op.name().identifier().bytes();
    call.needs_worker_for_bytes(name.len())?;
    Ok(Bytes(name))
}

fn op_location(_: &mut Call, op: Op) -> Result<Location> {
    Ok(op.location())
}

fn indexed<T>(found: Option<T>, op: Op, what: &str, index: usize, count: usize) -> Result<T> {
    match found {
        Some(found) => Ok(found),
        None if index < count => refuse!("{what} {index} of '{}' was erased", op.name()),
        None => refuse!("'{}' has no {what} {index}: it has {count}", op.name()),
    }
}

fn op_result(_: &mut Call, op: Op, index: usize) -> Result<Value> {
    indexed(op.result(index), op, "result", index, op.result_count())
}

fn op_operand(_: &mut Call, op: Op, index: usize) -> Result<Value> {
    indexed(op.operand(index), op, "operand", index, op.operand_count())
}

fn op_use(_: &mut Call, op: Op, index: usize) -> Result<OpOperand> {
    indexed(
        op.op_operand(index),
        op,
        "operand",
        index,
        op.operand_count(),
    )
}

pub fn op_region(_: &mut Call, op: Op, index: usize) -> Result<Region> {
    indexed(op.region(index), op, "region", index, op.region_count())
}

fn op_successor(_: &mut Call, op: Op, index: usize) -> Result<Block> {
    indexed(
        op.successor(index),
        op,
        "successor",
        index,
        op.successor_count(),
    )
}

fn op_count(_: &mut Call, op: Op, Plain(part): Plain<Part>) -> Result<usize> {
    Ok(match part {
        Part::Operands => op.operand_count(),
        Part::Results => op.result_count(),
        Part::Regions => op.region_count(),
        Part::Successors => op.successor_count(),
    })
}

fn op_list(call: &mut Call, op: Op, Plain(part): Plain<Part>) -> Result<Vec<Node>> {
    let count = op_count(call, op, Plain(part))?;
    let indices = call.collect(0..count)?.into_iter();
    let item = |index| match part {
        Part::Operands => op_operand(call, op, index).map(Node::Value),
        Part::Results => op_result(call, op, index).map(Node::Value),
        Part::Regions => op_region(call, op, index).map(Node::Region),
        Part::Successors => op_successor(call, op, index).map(Node::Block),
    };
    indices.map(item).collect()
}

fn op_attribute(_: &mut Call, op: Op, name: Identifier) -> Result<Option<Attribute>> {
    Ok(op.attribute_named(name))
}

fn op_attributes(call: &mut Call, op: Op) -> Result<Vec<NamedAttribute>> {
    let attributes = call.collect(op.attributes().into_iter())?;
    call.needs_worker_for_bytes(attributes.iter().map(|it| it.name.bytes().len()).sum())?;
    Ok(attributes)
}

fn op_block(_: &mut Call, op: Op) -> Result<Option<Block>> {
    Ok(op.block())
}

fn op_parent(_: &mut Call, op: Op) -> Result<Option<Op>> {
    Ok(op.parent())
}

fn op_next(_: &mut Call, op: Op) -> Result<Option<Op>> {
    Ok(op.next())
}

fn op_previous(_: &mut Call, op: Op) -> Result<Option<Op>> {
    Ok(op.previous())
}

fn op_is_terminator(_: &mut Call, op: Op) -> Result<bool> {
    Ok(op.name().is_terminator())
}

fn op_set_attribute(call: &mut Call, op: Op, attribute: NamedAttribute) -> Result<()> {
    Ok(call
        .editor(op)?
        .modify(op, || op.set_attribute(attribute))?)
}

fn op_remove_attribute(call: &mut Call, op: Op, name: Identifier) -> Result<()> {
    let editor = call.editor(op)?;
    Ok(editor.modify_within(Some(op), || op.remove_attribute(name))?)
}

fn op_set_location(call: &mut Call, op: Op, location: Location) -> Result<()> {
    let editor = call.editor(op)?;
    Ok(editor.modify_within(Some(op), || op.set_location(location))?)
}

fn op_set_operand(call: &mut Call, op: Op, index: usize, value: Value) -> Result<()> {
    Ok(call.editor(op)?.set_operand(op, index, value)?)
}

fn op_set_operands(call: &mut Call, op: Op, values: Vec<Value>) -> Result<()> {
    Ok(call.editor(op)?.set_operands(op, &values)?)
}

fn op_set_successor(call: &mut Call, op: Op, index: usize, block: Block) -> Result<()> {
    Ok(call.editor(op)?.set_successor(op, index, block)?)
}

fn op_move(call: &mut Call, op: Op, beside: Op, after: bool) -> Result<()> {
    let point = if after { Point::after } else { Point::before };
    call.place_op(op, point(beside)?)
}

fn op_detach(call: &mut Call, op: Op) -> Result<()> {
    call.detach(op)
}

pub fn op_erase(call: &mut Call, op: Op) -> Result<()> {
    if op.block().is_none() {
        return call.destroy(op.into(), false);
    }
    call.check_users(op)?;
    call.remove(op, |editor, table| {
        editor.erase_op(op, |erased| table.forget_tree(erased))
    })
}

/// Gives the copy and, with `report`, each node of the original beside its copy.
fn op_clone<'a>(
    call: &mut Call<'a>,
    op: Op,
    (values, blocks): (Pairs<Value>, Pairs<Block>),
    with_regions: bool,
    report: bool,
) -> Result<Term<'a>> {
    call.needs_worker_if(!Node::Op(op).is_small())?;
    Node::Op(op).check_whole()?;
    call.unite()?;
    let copy = op.copy_with(&values, &blocks, with_regions);

    let (mut originals, mut copies) = (Vec::new(), Vec::new());
    if report {
        Node::Op(op).walk(&mut |node| originals.push(node));
        Node::Op(copy).walk(&mut |node| copies.push(node));
        if !with_regions {
            originals.truncate(1 + op.result_count());
            copies.truncate(originals.len());
        }
    }
    let originals = originals.into_term(call);
    let is_linked = !Node::Op(copy).uses_of_outside().is_empty();
    match is_linked {
        true => call.adopt_built(copy),
        false => call.adopt(copy),
    }
    Ok((copy, originals, copies).into_term(call))
}

/// The values and blocks that `op`, or an op in it, uses and does not define.
fn op_used_from_outside(call: &mut Call, op: Op) -> Result<Vec<Node>> {
    call.needs_worker_if(!Node::Op(op).is_small())?;
    call.collect(Node::Op(op).uses_of_outside().into_iter().map(|it| it.used))
}

/// The ops beneath `op`, parents first; those of one name if it is given.
fn op_descendants(call: &mut Call, op: Op, name: Option<Identifier>) -> Result<Vec<Op>> {
    call.needs_worker_if(!Node::Op(op).is_small())?;
    let mut found = Vec::new();
    op.walk(|nested| {
        if nested != op && name.is_none_or(|name| nested.name().identifier() == name) {
            found.push(nested);
        }
    });
    Ok(found)
}

/// Follows `path` down from the nearest symbol table at or around `from`.
fn symbol_lookup(call: &mut Call, from: Op, path: Vec<Identifier>) -> Result<Option<Op>> {
    let mut around = std::iter::successors(Some(from), |op| op.parent());
    let mut found = around.find(|op| op.name().is_symbol_table());
    for name in path {
        let Some(table) = found else { break };
        if !call.session().memo.knows_symbols(table) {
            call.needs_worker_if(table.children().nth(QUICK_SYMBOLS).is_some())?;
        }
        found = call.session().memo.symbol(table, name);
    }
    Ok(found)
}
