//! Destination-style ops, and ops that `one-shot-bufferize` can turn into ops on buffers.

use super::table::{Aliases, BufferReads, BufferWrites, Bufferize, Destinations};
use super::{Lending, LentRewriter, Method, Part};
use crate::dialect::op::is_visible;
use crate::edit::{Editor, Mode, Rewriter};
use crate::{Op, Result, Value, ensure};

/// Results that share the buffers of operands, pair by pair.
#[derive(Clone, Copy)]
pub struct Alias {
    pub operands: Part,
    pub results: Part,
    /// Whether they are the whole buffers, with the same layout.
    pub is_equivalent: bool,
}

fn is_tensor(value: Option<Value>) -> bool {
    value.is_some_and(|it| it.ty().is_tensor())
}

fn destinations(op: Op) -> Vec<usize> {
    let span = super::answers::settle(op, op.declared_span::<Destinations>());
    let operands = span.unwrap_or_default().range;
    operands.filter(|&it| is_tensor(op.operand(it))).collect()
}

fn includes<M>(op: Op, operand: usize) -> Option<bool>
where
    M: Method<Arguments = (Op,), Answer = Vec<Part>>,
{
    op.ask::<M, _>((op,), |parts| {
        let ranges = parts
            .iter()
            .map(|it| it.range(op))
            .collect::<Result<Vec<_>>>()?;
        Ok(ranges.iter().any(|it| it.contains(&operand)))
    })
}

/// By default it reads all.
pub(super) fn reads(op: Op, operand: usize) -> bool {
    includes::<BufferReads>(op, operand).unwrap_or(true)
}

/// By default it writes its destinations.
pub(super) fn writes(op: Op, operand: usize) -> bool {
    includes::<BufferWrites>(op, operand).unwrap_or_else(|| destinations(op).contains(&operand))
}

/// Each operand, its result, and whether they are equivalent. By default these are the
/// destinations.
fn aliases(op: Op) -> Vec<(usize, usize, bool)> {
    let declared = op.ask::<Aliases, _>((op,), |all| pair_up(op, &all));
    declared.unwrap_or_else(|| {
        let results = (0..op.result_count()).filter(|&it| is_tensor(op.result(it)));
        let pairs = destinations(op).into_iter().zip(results);
        pairs
            .map(|(operand, result)| (operand, result, true))
            .collect()
    })
}

fn pair_up(op: Op, aliases: &[Alias]) -> Result<Vec<(usize, usize, bool)>> {
    let mut pairs = Vec::new();
    for alias in aliases {
        let (operands, results) = (alias.operands.range(op)?, alias.results.range(op)?);
        ensure!(
            operands.len() == results.len()
                && operands.clone().all(|it| is_tensor(op.operand(it)))
                && results.clone().all(|it| is_tensor(op.result(it))),
            "says that {} aliases {}, so they must be equally many tensors",
            alias.results,
            alias.operands
        );
        let is_equivalent = alias.is_equivalent;
        pairs.extend(
            operands
                .zip(results)
                .map(|(from, to)| (from, to, is_equivalent)),
        );
    }
    Ok(pairs)
}

pub(super) fn aliases_of(op: Op, operand: usize) -> Vec<usize> {
    let own = aliases(op).into_iter().filter(|it| it.0 == operand);
    own.flat_map(|it| [it.1, it.2.into()]).collect()
}

pub(super) fn allocates(op: Op, result: usize) -> bool {
    aliases(op).iter().all(|it| it.1 != result)
}

pub(super) fn bufferize(op: Op, rewriter: Rewriter, buffers: &[Value]) -> Option<Vec<Value>> {
    let (editor, earlier) = (Editor::watched(rewriter, Mode::InsertOnly), op.previous());
    let check = |values: Option<Vec<Value>>| {
        let Some(values) = values else {
            return Ok(None);
        };
        // The pass goes on to fold them.
        let before = std::iter::successors(op.previous(), |it| it.previous());
        before
            .take_while(|&it| Some(it) != earlier)
            .try_for_each(Op::verify_shallow)?;
        check_replacements(op, &values).map(|()| Some(values))
    };
    let arguments = (op, buffers.to_vec(), LentRewriter);
    op.ask_lending::<Bufferize, _>(arguments, Lending::rewriting(editor, op), check)?
}

fn check_replacements(op: Op, values: &[Value]) -> Result<()> {
    let (expected, found) = (op.result_count(), values.len());
    ensure!(
        expected == found,
        "has {expected} result(s), but was bufferized to {found}"
    );
    for (index, (result, &value)) in op.results().zip(values).enumerate() {
        let (wanted, given) = (result.ty(), value.ty());
        let holds_it = || given.element() == wanted.element() && given.shape() == wanted.shape();
        ensure!(
            if wanted.is_tensor() {
                given.is_memref() && holds_it()
            } else {
                given == wanted
            },
            "result #{index} has type '{wanted}', but was bufferized to a '{given}'"
        );
        ensure!(
            is_visible(value, op),
            "result #{index} was bufferized to a value that is not in scope at the op"
        );
    }
    Ok(())
}

pub(super) fn verify_destinations(op: Op) -> Result<()> {
    op.declared_span::<Destinations>().map(drop)
}
