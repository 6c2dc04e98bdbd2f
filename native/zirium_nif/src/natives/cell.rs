//! A mutable term that the garbage collector frees: see `Zirium.Runtime.Cell`.

use crate::session::Call;
use crate::terms::{OwnedTerm, Result};
use parking_lot::Mutex;
use rustler::{Encoder, Resource, ResourceArc, Term};

natives!(quick: [cell_create / 1, cell_read / 1, cell_swap / 3]);

/// The count of writes, and the term.
struct Cell(Mutex<(u64, OwnedTerm)>);

#[rustler::resource_impl]
impl Resource for Cell {}

fn cell_create(_: &mut Call, term: OwnedTerm) -> Result<ResourceArc<Cell>> {
    Ok(ResourceArc::new(Cell(Mutex::new((0, term)))))
}

fn cell_read<'a>(call: &mut Call<'a>, cell: ResourceArc<Cell>) -> Result<Term<'a>> {
    let content = cell.0.lock();
    Ok((content.0, &content.1).encode(call.env))
}

/// Writes unless another write came after the one numbered `seen`.
fn cell_swap(_: &mut Call, cell: ResourceArc<Cell>, seen: u64, term: OwnedTerm) -> Result<bool> {
    let mut content = cell.0.lock();
    let is_current = content.0 == seen;
    if is_current {
        *content = (seen + 1, term);
    }
    Ok(is_current)
}
