//! Blocks and regions.

use super::items::insert_at;
use crate::session::Call;
use crate::session::handles::{Anchor, AnchorRef};
use crate::terms::{Error, HandleFault, Parts, Result, kinds};
use rustler::Term;
use std::sync::OnceLock;
use zirium_mlir::edit::Point;
use zirium_mlir::{Block, Context, Location, Node, Op, Region, Type, Value, ensure, refuse};

natives! {
    quick: [
        block_create_late / 0,
        block_create / 2,
        block_erase / 1,
        block_argument / 2,
        block_arguments / 1,
        block_argument_count / 1,
        block_add_arguments / 3,
        block_erase_argument / 2,
        block_ops / 1,
        block_ends / 1,
        block_region / 1,
        block_parent / 1,
        block_terminator / 1,
        block_users / 1,
        block_insert / 3,
        block_split / 1,
        region_create / 1,
        region_blocks / 1,
        region_parent / 1,
        region_insert / 3,
        region_move_blocks / 3,
    ],
}

fn block_create_late<'a>(call: &mut Call<'a>) -> Result<Term<'a>> {
    let anchor = AnchorRef::new(Anchor::LateBlock(OnceLock::new()));
    Ok(call.anchor_handle(kinds::block(), anchor))
}

fn block_create(call: &mut Call, _: Context, arguments: Vec<(Type, Location)>) -> Result<Block> {
    let block = Block::create(&arguments);
    call.adopt_built(block);
    Ok(block)
}

fn block_erase<'a>(call: &mut Call<'a>, term: Term<'a>) -> Result<()> {
    call.last_decoded = crate::terms::Word::of(term);
    let parts = Parts::read(term, &[kinds::block()])?;
    if let Some(Anchor::LateBlock(binding)) = parts.anchor.term(call.env).try_get_resource()
        && binding.set(None).is_ok()
    {
        return Ok(());
    }
    let block: Block = call.decode(term)?;
    if block.region().is_none() {
        return call.destroy(block.into(), false);
    }
    call.remove(block, |editor, table| {
        editor.erase_block(block, |erased| table.forget_tree(erased))
    })
}

fn block_argument(_: &mut Call, block: Block, index: usize) -> Result<Value> {
    match block.argument(index) {
        Some(argument) => Ok(argument),
        None => refuse!(
            "the block has no argument {index}: it has {}",
            block.argument_count()
        ),
    }
}

fn block_arguments(call: &mut Call, block: Block) -> Result<Vec<Value>> {
    call.collect(block.arguments())
}

fn block_argument_count(_: &mut Call, block: Block) -> Result<usize> {
    Ok(block.argument_count())
}

/// The context is an argument so that a block without one is bound to it.
fn block_add_arguments(
    call: &mut Call,
    block: Block,
    _: Context,
    arguments: Vec<(Type, Location)>,
) -> Result<Vec<Value>> {
    Ok(call.editor(block)?.add_arguments(block, &arguments)?)
}

fn block_erase_argument(call: &mut Call, block: Block, index: usize) -> Result<()> {
    let argument = block_argument(call, block, index)?;
    call.remove(argument, |editor, table| {
        editor.erase_argument(block, index, |erased| table.forget(erased))
    })
}

fn block_ops(call: &mut Call, block: Block) -> Result<Vec<Op>> {
    call.collect(block.ops())
}

/// The first op and the last.
fn block_ends(_: &mut Call, block: Block) -> Result<(Option<Op>, Option<Op>)> {
    Ok((block.first_op(), block.last_op()))
}

fn block_region(_: &mut Call, block: Block) -> Result<Option<Region>> {
    Ok(block.region())
}

fn block_parent(_: &mut Call, block: Block) -> Result<Option<Op>> {
    Ok(block.parent())
}

fn block_terminator(_: &mut Call, block: Block) -> Result<Option<Op>> {
    Ok(block.terminator())
}

fn block_users(call: &mut Call, block: Block) -> Result<Vec<Op>> {
    call.collect(block.users().into_iter())
}

pub fn check_detached(op: Op) -> Result<()> {
    ensure!(
        op.block().is_none(),
        "'{}' is already in a block: move it instead",
        op.name()
    );
    Ok(())
}

pub fn block_insert(call: &mut Call, block: Block, index: Option<usize>, op: Op) -> Result<()> {
    check_detached(op)?;
    insert_at(call, block.into(), index, op.into(), |call, before| {
        let before = before.and_then(Node::as_op);
        call.place_op(op, Point { block, before })
    })
}

/// Moves `first` and the ops after it to a new block that follows theirs.
fn block_split(call: &mut Call, first: Op) -> Result<Block> {
    call.needs_worker_if(true)?;
    let block = Point::before(first)?.block;
    let Some(region) = block.region() else {
        refuse!("a block that is in no region cannot be split");
    };
    call.editor(block)?;
    let tail = Block::create(&[]);
    call.adopt_built(tail);
    call.place_block(tail, region, block.next())?;
    let moved: Vec<_> = std::iter::successors(Some(first), |op| op.next()).collect();
    for op in moved {
        call.place_op(op, Point::end(tail))?;
    }
    Ok(tail)
}

fn region_create(call: &mut Call, _: Context) -> Result<Region> {
    let region = Region::create();
    call.adopt_built(region);
    Ok(region)
}

fn region_blocks(call: &mut Call, region: Region) -> Result<Vec<Block>> {
    call.collect(region.blocks())
}

fn region_parent(_: &mut Call, region: Region) -> Result<Option<Op>> {
    Ok(region.parent())
}

fn region_insert(
    call: &mut Call,
    region: Region,
    index: Option<usize>,
    block: Block,
) -> Result<()> {
    ensure!(
        block.region().is_none(),
        "the block is already in a region: move it instead"
    );
    insert_at(call, region.into(), index, block.into(), |call, before| {
        call.place_block(block, region, before.and_then(Node::as_block))
    })
}

/// Moves a block, or the blocks of a region, or copies of those, to the end of a region or before
/// a block.
fn region_move_blocks(call: &mut Call, source: Node, destination: Node, copy: bool) -> Result<()> {
    call.needs_worker_if(copy || !source.is_small() || source.top() != destination.top())?;
    let (region, before) = match destination {
        Node::Region(region) => (region, None),
        Node::Block(block) => match block.region() {
            Some(region) => (region, Some(block)),
            None => refuse!("the destination block is in no region"),
        },
        _ => return Err(Error::handle(HandleFault::WrongKind, kinds::block())),
    };
    let from = match source {
        Node::Block(block) => return call.place_block(block, region, before),
        Node::Region(from) => from,
        _ => return Err(Error::handle(HandleFault::WrongKind, kinds::region())),
    };
    ensure!(
        copy || from != region,
        "a region cannot be moved into itself"
    );
    source.check_whole()?;
    call.editor(region)?;
    let copied = copy.then(|| from.deep_copy());
    copied.inspect(|&copied| call.adopt_built(copied));

    let blocks: Vec<_> = copied.unwrap_or(from).blocks().collect();
    let mut blocks = blocks.into_iter();
    let placed = blocks.try_for_each(|block| call.place_block(block, region, before));
    copied.map_or(Ok(()), |copied| call.destroy(copied.into(), true))?;
    placed
}
