//! What each trait, and each successor, demands of an op.

use super::signature::{Signature, tuple, types_of};
use super::{OpModel, Verdict, plain};
use crate::Op;
use crate::dialect::listing;
use crate::dialect::schema::Trait;

/// Reports a failed verdict as an error of the op.
pub(super) fn passes(op: Op, verdict: Verdict) -> bool {
    verdict
        .inspect_err(|problem| op.emit_error(problem))
        .is_ok()
}

impl OpModel {
    pub(super) fn check(&self, op: Op) -> Verdict {
        let (signature, shape) = (&self.signature, self.shape());
        if let Some(Err(problem)) = self.defaults.get() {
            return Err(problem.clone());
        }
        if !(self.is_plain && plain::accepts(signature, op)) {
            signature.check(op)?;
            if op.successor_count() > 0 || !shape.successors.is_empty() {
                check_successors(signature, op)?;
            }
        }
        if shape.has(Trait::Terminator) && op.block().is_none_or(|_| op.next().is_some()) {
            return Err("must be the last operation in the parent block".into());
        }
        check_parent(&shape.parents, op)?;
        shape
            .traits
            .iter()
            .try_for_each(|&it| check_trait(self, it, op))
    }
}

fn check_trait(model: &OpModel, wanted: Trait, op: Op) -> Verdict {
    let signature = &model.signature;
    let demand = |holds: bool, problem: &str| {
        if holds {
            Ok(())
        } else {
            Err(problem.to_owned())
        }
    };
    match wanted {
        Trait::Commutative => check_commutative(signature, op),
        Trait::SameOperandsAndResultType => check_same_type(op),
        Trait::SingleBlock => check_single_block(signature, op),
        Trait::ConstantLike => model.check_constant_like(op),
        Trait::ReturnLike => demand(
            op.result_count() == 0 && op.successor_count() == 0,
            "is return-like, so it must have no results and no successors",
        ),
        Trait::Symbol => {
            demand(
                op.result_count() == 0,
                "is a symbol, so it must have no results",
            )?;
            match op.parent().map(Op::name) {
                Some(parent) if parent.is_registered() && !parent.is_symbol_table() => Err(
                    format!("is a symbol, so its parent must be a symbol table, but is '{parent}'"),
                ),
                _ => Ok(()),
            }
        }
        Trait::Involution => {
            let problem = "is an involution, so it must have one operand and one result";
            demand(op.operand_count() == 1 && op.result_count() == 1, problem)?;
            check_same_type(op)
        }
        Trait::Idempotent => {
            let problem = "is idempotent, so it must have one or two operands and one result";
            demand(
                matches!(op.operand_count(), 1 | 2) && op.result_count() == 1,
                problem,
            )?;
            check_same_type(op)
        }
        // MLIR verifies some of these, and the rest are promises.
        Trait::Terminator
        | Trait::IsolatedFromAbove
        | Trait::NoTerminator
        | Trait::Pure
        | Trait::RecursivelyPure
        | Trait::SymbolTable
        | Trait::ZeroResults
        | Trait::VariadicResults
        | Trait::RecursiveMemoryEffects
        | Trait::AutomaticAllocationScope
        | Trait::AffineScope
        | Trait::Elementwise
        | Trait::SameShape
        | Trait::SameElementType
        | Trait::SameVariadicOperandSize
        | Trait::SameVariadicResultSize
        | Trait::GraphRegion => Ok(()),
    }
}

/// Folding moves constant operands last, which must leave the op valid.
fn check_commutative(signature: &Signature, op: Op) -> Verdict {
    let mut types = types_of(op.operands());
    if types.windows(2).all(|pair| pair[0] == pair[1]) {
        return Ok(());
    }
    types.reverse();
    signature
        .check_with_operands(op, &types)
        .map_err(|problem| {
            format!("is commutative, but is invalid with its operands reversed: {problem}")
        })
}

/// As upstream has it, shapes need only be compatible.
fn check_same_type(op: Op) -> Verdict {
    let operands = op
        .operands()
        .enumerate()
        .map(|(index, it)| ("operand", index, it.ty()));
    let results = op
        .results()
        .enumerate()
        .map(|(index, it)| ("result", index, it.ty()));
    let mut values = operands.chain(results);
    let Some((_, _, expected)) = values.next() else {
        return Ok(());
    };
    match values.find(|&(_, _, found)| found != expected && !found.is_compatible_with(expected)) {
        None => Ok(()),
        Some((noun, index, found)) => Err(format!(
            "requires the same type for all operands and results; \
             {noun} #{index}: expected '{expected}' but got '{found}'"
        )),
    }
}

fn check_single_block(signature: &Signature, op: Op) -> Verdict {
    for (index, (slot, region)) in signature.region_slots(op).zip(op.regions()).enumerate() {
        let (name, found) = (&slot.name, region.blocks().count());
        if found > 1 {
            return Err(format!(
                "region #{index} ('{name}') expects 0 or 1 blocks, but got {found}"
            ));
        }
    }
    Ok(())
}

#[inline]
fn check_parent(parents: &[String], op: Op) -> Verdict {
    if parents.is_empty() {
        return Ok(());
    }
    let parent = op.parent().map(|parent| parent.name().text());
    if parent
        .as_ref()
        .is_some_and(|parent| parents.iter().any(|it| it == parent))
    {
        return Ok(());
    }
    let choice = if parents.len() > 1 {
        "to be one of "
    } else {
        ""
    };
    Err(format!(
        "expects parent op {choice}{}, but got {}",
        listing(parents),
        listing(parent)
    ))
}

fn check_successors(signature: &Signature, op: Op) -> Verdict {
    let shape = &signature.shape;
    let (operands, operand_sizes) = (types_of(op.operands()), signature.operand_sizes(op)?);
    let region = op.block().and_then(|block| block.region());
    let mut blocks = op.successors().enumerate();
    for (slot, size) in shape.successors.iter().zip(signature.successor_sizes(op)?) {
        let group = shape
            .operands
            .iter()
            .position(|it| Some(&it.name) == slot.arguments.as_ref());
        for (index, block) in blocks.by_ref().take(size) {
            let successor = || format!("successor #{index} ('{}')", slot.name);
            if block.region() != region {
                return Err(format!("{} is a block of another region", successor()));
            }
            let Some(group) = group else { continue };
            let start: usize = operand_sizes[..group].iter().sum();
            let passed = &operands[start..start + operand_sizes[group]];
            let expected = types_of(block.arguments());
            if passed != expected.as_slice() {
                let (name, expected) = (&shape.operands[group].name, tuple(&expected));
                return Err(format!(
                    "{} takes {expected}, but '{name}' passes {}",
                    successor(),
                    tuple(passed)
                ));
            }
        }
    }
    Ok(())
}
