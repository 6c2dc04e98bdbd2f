//! Rewriters. One is little more than an insertion point: every change to IR under a driver is
//! reported to that driver, with a rewriter or without.

use super::block::check_detached;
use super::operation::op_erase;
use crate::session::handles::{Anchor, AnchorRef};
use crate::session::{Call, Cursor, FromTerm, Loan, Plain};
use crate::terms::{Error, HandleFault, Parts, Result, Word, kinds};
use parking_lot::Mutex;
use rustler::{NifUnitEnum, Term};
use smallvec::SmallVec;
use zirium_mlir::edit::Point;
use zirium_mlir::ir::Definition;
use zirium_mlir::{Block, Context, Node, Op, Value, refuse};

natives! {
    quick: [
        rewriter_create / 1,
        rewriter_destroy / 1,
        rewriter_check / 2,
        rewriter_set_point / 2,
        rewriter_point / 1,
        rewriter_insert / 2,
        rewriter_erase_op / 2,
        rewriter_replace_op / 3,
        rewriter_modification / 3,
    ],
    job: [rewriter_inline_block / 4],
}

#[derive(Clone, Copy)]
pub enum Rewriter<'a> {
    Lent(Loan),
    Own(&'a Mutex<Cursor>),
}

#[derive(NifUnitEnum)]
enum Side {
    Before,
    After,
    Start,
    End,
}

#[derive(NifUnitEnum)]
enum Step {
    Start,
    Finalize,
    Cancel,
}

/// The values that replace an op: a list of them, or the results of another op.
pub struct Replacement(pub SmallVec<[Value; 2]>);

impl Replacement {
    #[inline(always)]
    pub fn results_of(op: Op) -> Self {
        let mut values = SmallVec::new();
        op.results().for_each(|it| values.push(it));
        Self(values)
    }
}

impl<'a> FromTerm<'a> for Replacement {
    #[inline(always)]
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        if term.is_list() {
            return call.decode(term).map(Self);
        }
        match call.decode(term)? {
            Node::Op(op) => Ok(Self::results_of(op)),
            Node::Value(value) => Ok(Self([value].into_iter().collect())),
            _ => Err(Error::handle(HandleFault::WrongKind, kinds::value())),
        }
    }
}

impl<'a> FromTerm<'a> for Rewriter<'a> {
    #[inline(always)]
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        Self::read(call, Word::of(term))
    }
}

impl<'a> Rewriter<'a> {
    fn read(call: &mut Call<'a>, handle: Word<'a>) -> Result<Self> {
        use kinds::{conversion_pattern_rewriter, pattern_rewriter, rewriter_base};
        let kinds = [
            rewriter_base(),
            conversion_pattern_rewriter(),
            pattern_rewriter(),
        ];
        let parts = Parts::read(handle.term(call.env), &kinds)?;
        match call.check_anchor(parts)? {
            Anchor::Rewriter { cursor, .. } if matches!(*cursor.lock(), Cursor::Destroyed) => {
                Err(Error::handle(HandleFault::Stale, parts.kind))
            }
            Anchor::Rewriter { cursor, .. } => Ok(Self::Own(cursor)),
            _ => call.loan_of(parts).map(Self::Lent),
        }
    }

    #[inline(always)]
    fn set(self, call: &mut Call, point: Option<Point>) {
        let cursor = call.cursor_at(point);
        match self {
            Self::Lent(loan) => call.session().scopes[loan.0].cursor = cursor,
            Self::Own(own) => *own.lock() = cursor,
        }
    }

    #[inline(always)]
    fn point(self, call: &mut Call) -> Result<Option<Point>> {
        let cursor = match self {
            Self::Lent(loan) => call.session().scopes[loan.0].cursor,
            Self::Own(own) => *own.lock(),
        };
        let Cursor::At(id) = cursor else {
            return Ok(None);
        };
        match call.include(id) {
            Some(Node::Op(op)) => Ok(Some(Point::before(op)?)),
            Some(Node::Block(block)) => Ok(Some(Point::end(block))),
            _ => refuse!("the rewriter's insertion point was erased: set it again"),
        }
    }

    #[inline(always)]
    pub fn required_point(self, call: &mut Call) -> Result<Point> {
        match self.point(call)? {
            Some(point) => Ok(point),
            None => refuse!("the rewriter has no insertion point: set one first"),
        }
    }

    /// Runs a removal of `op`, and moves the insertion point past it if it was there.
    pub fn step_over(
        self,
        call: &mut Call,
        op: Op,
        remove: impl FnOnce(&mut Call) -> Result<()>,
    ) -> Result<()> {
        let is_at_op = self
            .point(call)
            .is_ok_and(|it| it.is_some_and(|it| it.before == Some(op)));
        let next = Point::after(op).ok().filter(|_| is_at_op);
        remove(call)?;
        if next.is_some() {
            self.set(call, next);
        }
        Ok(())
    }
}

fn rewriter_create<'a>(call: &mut Call<'a>, _: Context) -> Result<Term<'a>> {
    let anchor = AnchorRef::new(Anchor::Rewriter {
        context: call.context_ref(),
        cursor: Mutex::default(),
    });
    Ok(call.anchor_handle(kinds::rewriter_base(), anchor))
}

fn rewriter_destroy(_: &mut Call, rewriter: Rewriter) -> Result<()> {
    let Rewriter::Own(cursor) = rewriter else {
        refuse!("a pattern's rewriter belongs to its driver, and cannot be destroyed");
    };
    *cursor.lock() = Cursor::Destroyed;
    Ok(())
}

/// For changes that need nothing of the rewriter but that it is valid for their IR.
fn rewriter_check(_: &mut Call, _: Rewriter, _: Node) -> Result<()> {
    Ok(())
}

fn rewriter_set_point(
    call: &mut Call,
    rewriter: Rewriter,
    place: Option<(Plain<Side>, Node)>,
) -> Result<()> {
    let point = match place.map(|(Plain(side), node)| (side, node)) {
        None => None,
        Some((Side::Before, Node::Op(op))) => Some(Point::before(op)?),
        Some((Side::After, Node::Op(op))) => Some(Point::after(op)?),
        Some((Side::After, Node::Value(value))) => Some(match value.definition() {
            Definition::Result(op, _) => Point::after(op)?,
            Definition::Argument(block, _) => Point::start(block),
        }),
        Some((Side::Start, Node::Block(block))) => Some(Point::start(block)),
        Some((Side::End, Node::Block(block))) => Some(Point::end(block)),
        Some((Side::Before | Side::After, _)) => {
            return Err(Error::handle(HandleFault::WrongKind, kinds::operation()));
        }
        Some(_) => return Err(Error::handle(HandleFault::WrongKind, kinds::block())),
    };
    rewriter.set(call, point);
    Ok(())
}

/// The block, and the op that comes next in it.
fn rewriter_point(call: &mut Call, rewriter: Rewriter) -> Result<Option<(Block, Option<Op>)>> {
    Ok(rewriter.point(call)?.map(|it| (it.block, it.before)))
}

pub fn rewriter_insert(call: &mut Call, rewriter: Rewriter, op: Op) -> Result<()> {
    check_detached(op)?;
    let point = rewriter.required_point(call)?;
    call.place_op(op, point)
}

fn rewriter_erase_op(call: &mut Call, rewriter: Rewriter, op: Op) -> Result<()> {
    rewriter.step_over(call, op, |call| op_erase(call, op))
}

pub fn rewriter_replace_op(
    call: &mut Call,
    rewriter: Rewriter,
    op: Op,
    values: Replacement,
) -> Result<()> {
    Point::before(op)?;
    call.check_users(op)?;
    rewriter.step_over(call, op, |call| {
        call.remove(op, |editor, table| {
            editor.replace_op(op, &values.0, |erased| table.forget_tree(erased))
        })
    })
}

fn rewriter_modification(
    call: &mut Call,
    _: Rewriter,
    op: Op,
    Plain(step): Plain<Step>,
) -> Result<()> {
    let editor = call.editor(op)?;
    Ok(match step {
        Step::Start => editor.start_modification(op),
        Step::Finalize => editor.end_modification(op, true),
        Step::Cancel => editor.end_modification(op, false),
    }?)
}

/// Inlines `source` before an op, or at the end of a block.
fn rewriter_inline_block(
    call: &mut Call,
    _: Rewriter,
    source: Block,
    destination: Node,
    arguments: Vec<Value>,
) -> Result<()> {
    let point = match destination {
        Node::Op(op) => Point::before(op)?,
        Node::Block(block) => Point::end(block),
        _ => return Err(Error::handle(HandleFault::WrongKind, kinds::operation())),
    };
    if Node::Block(source).top() != destination.top() {
        refuse!("the block is not in the same IR as its destination: insert it first");
    }
    for op in call.collect(source.ops())? {
        call.check_fits(op.into(), point.block.into())?;
    }
    call.editor(point.block)?;
    call.check_users(source)?;
    call.remove(source, |editor, table| {
        editor.inline_block(source, point, &arguments, &mut |erased| {
            table.forget(erased)
        })
    })
}
