//! Folding, and what MLIR takes for granted of its results.

use super::{Folded, OpModel, Verdict};
use crate::dialect::builtin;

use crate::dialect::interfaces::table::Fold;
use crate::dialect::interfaces::{Interface, Lending};
use crate::dialect::schema::Trait;
use crate::{Attribute, Error, Identifier, Node, Op, Type, Value};
use std::iter::successors;

impl OpModel {
    pub(super) fn fold(&self, op: Op, constants: &[Option<Attribute>]) -> Vec<Folded> {
        // A constant-like op must fold, even one that does not verify.
        if self.shape().has(Trait::ConstantLike) {
            let value = self
                .constant_value(op)
                .unwrap_or_else(|| Attribute::unit(self.context));
            return vec![Folded::Attribute(value)];
        }
        if let Some(same) = self.fold_by_trait(op) {
            return same;
        }
        let check = |folded: Vec<Folded>| {
            if !folded.is_empty() {
                check_folded(op, &folded).map_err(Error::invalid)?;
            }
            Ok(folded)
        };
        let report = |cause: Error| op.emit_error(&cause.to_string());
        // Most ops have no folder, and are spared the copy.
        let arguments = self
            .methods
            .get::<Fold>()
            .filter(|_| op.is_worth_folding(constants))
            .map(|_| (op, constants.into()));
        arguments
            .and_then(|it| {
                self.methods
                    .ask::<Fold, _>(it, Lending::default(), check, report)
            })
            .unwrap_or_default()
    }

    /// Undoes an involution, drops a repeat, or drops a cast that changes no type.
    fn fold_by_trait(&self, op: Op) -> Option<Vec<Folded>> {
        let shape = self.shape();
        let is_twin = |it: &Op| it.name() == op.name() && it.attributes() == op.attributes();
        let inner = || op.operand(0)?.defining_op().filter(is_twin);
        let same = if shape.has(Trait::Involution) {
            vec![inner()?.operand(0)?]
        } else if shape.has(Trait::Idempotent) {
            let first = op.operand(0)?;
            let repeats = op
                .operand(1)
                .map_or_else(|| inner().is_some(), |it| it == first);
            repeats.then(|| vec![first])?
        } else if self.methods.implements(Interface::Cast) {
            op.operands().collect()
        } else {
            return None;
        };
        let fits = op
            .results()
            .map(Value::ty)
            .eq(same.iter().map(|it| it.ty()));
        let folded: Vec<_> = same.into_iter().map(Folded::Value).collect();
        (fits && check_folded(op, &folded).is_ok()).then_some(folded)
    }

    /// The attribute that holds a constant-like op's value.
    pub(super) fn constant_attribute(&self) -> Option<Identifier> {
        match self.signature.attribute_names[..] {
            [only] => Some(only),
            ref names => names.iter().copied().find(|name| name.bytes() == b"value"),
        }
    }

    fn constant_value(&self, op: Op) -> Option<Attribute> {
        op.attribute_named(self.constant_attribute()?)
    }

    pub(super) fn check_constant_like(&self, op: Op) -> Verdict {
        let Some(result) = op
            .result(0)
            .filter(|_| op.operand_count() == 0 && op.result_count() == 1)
        else {
            return Err("is constant-like, so it must have no operands and one result".into());
        };
        match self
            .constant_value(op)
            .filter(|&value| !may_stand_for(value, result.ty()))
        {
            None => Ok(()),
            Some(value) => Err(format!(
                "is constant-like, so its value must be a '{}', but is '{value}'",
                result.ty()
            )),
        }
    }
}

/// Upstream's folders trust that a constant has the width and shape of its builtin type.
fn may_stand_for(value: Attribute, ty: Type) -> bool {
    builtin::type_of(value).is_none_or(|found| {
        found == ty || ty.dialect() != b"builtin" || found.is_compatible_with(ty)
    })
}

fn check_folded(op: Op, folded: &[Folded]) -> Verdict {
    if folded.len() != op.result_count() {
        let (expected, found) = (op.result_count(), folded.len());
        return Err(format!("has {expected} result(s), but folded to {found}"));
    }
    for (index, (result, &folded)) in op.results().zip(folded).enumerate() {
        let found = match folded {
            Folded::Attribute(value) if !may_stand_for(value, result.ty()) => format!("'{value}'"),
            Folded::Value(value) if value.ty() != result.ty() => format!("a '{}'", value.ty()),
            Folded::Value(value) if !is_visible(value, op) => {
                "a value that is not in scope at the op".into()
            }
            _ => continue,
        };
        return Err(format!(
            "result #{index} has type '{}', but folded to {found}",
            result.ty()
        ));
    }
    Ok(())
}

pub fn is_visible(value: Value, op: Op) -> bool {
    let node = Node::Value(value);
    let region = node.ancestry().find(|it| matches!(it, Node::Region(_)));
    let is_later = |definer: Op| {
        let mut around = successors(Some(op), |op| op.parent());
        around
            .find(|it| it.block() == definer.block())
            .is_some_and(|it| !definer.is_before(it))
    };
    !Node::Op(op).contains(node)
        && (op.operands().any(|operand| operand == value)
            || region.is_some_and(|region| region.contains(op.into()))
                && !value.defining_op().is_some_and(is_later))
}
