//! Upstream's patterns for functions and control flow, and when those ops are legal.

use super::Converter;
use super::target::{Action, Rule, Subject};
use crate::builtin::TypeForm;
use crate::rewrite::PatternSet;
use crate::{Context, Op, Result, Type, Value, ensure};
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Family {
    Func,
    Cf,
    Scf,
}

const SCF_PARENTS: [&str; 4] = ["scf.for", "scf.if", "scf.while", "scf.index_switch"];

impl Family {
    fn ops(self) -> Vec<&'static str> {
        match self {
            Family::Func => vec!["func.func", "func.call", "func.return"],
            Family::Cf => vec!["cf.br", "cf.cond_br", "cf.switch"],
            Family::Scf => [&SCF_PARENTS[..], &["scf.yield", "scf.condition"]].concat(),
        }
    }

    /// Adds the patterns, and gives the rules that make them apply.
    pub(super) fn add_to(
        self,
        set: PatternSet,
        context: Context,
        converter: Converter,
    ) -> Result<Vec<Rule>> {
        let rule = |name| {
            let judge = Rc::new(move |op| Ok(Some(has_legal_types(op, converter))));
            Ok(Rule(
                Subject::Op(context.op_name(name)?),
                Action::Dynamic(judge),
            ))
        };
        // Looking the ops up loads their dialect, which the patterns need.
        let rules = self.ops().into_iter().map(rule).collect::<Result<_>>()?;
        match self {
            Family::Func => set.push_func(converter),
            Family::Cf => set.push_cf(converter),
            Family::Scf => set.push_scf(converter),
        }
        Ok(rules)
    }

    /// Upstream's patterns take the one value that a bound, a step or a condition has become.
    pub(super) fn check_controls(self, op: Op, converter: Converter) -> Result<()> {
        let name = op.name();
        let controls = match (self, &*name.text()) {
            (Family::Scf, "scf.for") => 3,
            (Family::Scf, "scf.if" | "scf.index_switch") => 1,
            (Family::Cf, "cf.cond_br" | "cf.switch") => 1,
            _ => 0,
        };
        // Upstream's pattern makes a result for each initial value, and takes them by result type.
        let carried = op.operands().skip(controls).map(Value::ty);
        ensure!(
            controls != 3 || carried.eq(op.results().map(Value::ty)),
            "'{name}' has results of other types than its initial values"
        );
        for (control, ty) in op.operands().take(controls).map(|it| (it, it.ty())) {
            let count = converter.convert_value(control).map_or(1, |it| it.len());
            ensure!(
                count == 1,
                "'{name}' is steered by one {ty}, which converts to {count} types"
            );
        }
        Ok(())
    }
}

fn has_legal_types(op: Op, converter: Converter) -> bool {
    let is_converted = |parent: Op| SCF_PARENTS.contains(&&*parent.name().text());
    if op.name().text() == "scf.yield" && !op.parent().is_some_and(is_converted) {
        return true;
    }
    let signature = op.attribute("function_type").and_then(|it| it.as_type());
    match signature.map(TypeForm::of) {
        Some(TypeForm::Function { inputs, results }) => {
            let is_kept = |ty: Type| converter.convert(ty).is_some_and(|it| it == [ty]);
            inputs.into_iter().chain(results).all(is_kept)
        }
        _ => {
            let is_kept = |value: Value| {
                converter
                    .convert_value(value)
                    .is_some_and(|it| it == [value.ty()])
            };
            op.operands().chain(op.results()).all(is_kept)
        }
    }
}
