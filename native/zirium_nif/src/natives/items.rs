//! The ops of a block, the blocks of a region and the uses of a value, by position. MLIR keeps
//! them in linked lists, so a long one is read once and kept until it changes.

use crate::session::{Call, IntoTerm};
use crate::terms::Result;
use rustler::Term;
use zirium_mlir::ir::Item;
use zirium_mlir::{Node, ensure};

natives!(quick: [items_count / 1, items_slice / 3]);

/// Reading so many again is as quick as finding them kept.
const SHORT: usize = 16;

fn with_items<R>(call: &mut Call, container: Node, look: impl FnOnce(&[Item]) -> R) -> Result<R> {
    if let Some(items) = call.session().memo.items(container) {
        return Ok(look(items));
    }
    let items = call.collect(container.items())?;
    let seen = look(&items);
    if items.len() > SHORT {
        call.session().memo.keep_items(container, items);
    }
    Ok(seen)
}

fn items_count(call: &mut Call, container: Node) -> Result<usize> {
    with_items(call, container, <[Item]>::len)
}

fn items_slice(call: &mut Call, container: Node, start: usize, length: usize) -> Result<Vec<Item>> {
    let end = start.saturating_add(length);
    if end <= SHORT {
        return Ok(container.items().take(end).skip(start).collect());
    }
    let slice = with_items(call, container, |items| {
        let rest = items.get(start..).unwrap_or_default();
        rest[..length.min(rest.len())].to_vec()
    })?;
    call.collect(slice.into_iter())
}

/// Has `place` put `new` before the item at `index`, where `None` is the end.
pub fn insert_at(
    call: &mut Call,
    container: Node,
    index: Option<usize>,
    new: Node,
    place: impl FnOnce(&mut Call, Option<Node>) -> Result<()>,
) -> Result<()> {
    let before = match index {
        None => None,
        Some(index) => items_slice(call, container, index, 1)?.pop(),
    };
    if let (Some(index), None) = (index, before) {
        let count = items_count(call, container)?;
        ensure!(
            index <= count,
            "cannot insert at {index}: there are only {count}"
        );
    }
    let kept = call.session().memo.items(container).map(std::mem::take);
    let before = before.and_then(|it| match it {
        Item::Node(node) => Some(node),
        Item::Use(_) => None,
    });
    let placed = place(call, before);
    if let Some(mut items) = kept {
        if placed.is_ok() {
            items.insert(index.unwrap_or(items.len()), Item::Node(new));
        }
        call.session().memo.keep_items(container, items);
    }
    placed
}

impl<'a> IntoTerm<'a> for Item {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        match self {
            Item::Node(node) => node.into_term(call),
            Item::Use(operand) => operand.into_term(call),
        }
    }
}
