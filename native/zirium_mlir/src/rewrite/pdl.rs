//! Patterns written in PDL, which run without callbacks.

use super::PatternSet;
use crate::{Op, Result, Value, ensure, refuse};

shim! {
    fn push_pdl(set: PatternSet, module: Op) = zirium_patterns_add_pdl;
}

impl PatternSet {
    /// Adds copies of the `pdl.pattern` ops in `module`, which must have verified.
    pub fn add_pdl(self, module: Op) -> Result<()> {
        ensure!(module.is_module(), "PDL patterns must be in a module");
        for pattern in module.children() {
            let name = pattern.name();
            ensure!(
                name.text() == "pdl.pattern",
                "'{name}' is not a PDL pattern"
            );
        }
        let mut ops = Vec::new();
        module.walk(|op| ops.push(op));
        ops.into_iter().try_for_each(check)?;
        push_pdl(self, module.deep_copy());
        Ok(())
    }
}

/// Refuses what PDL's verifier lets through and its interpreter crashes on.
fn check(op: Op) -> Result<()> {
    let kind = op.name().text();
    let names_function = kind.starts_with("pdl.apply_native")
        || (kind == "pdl.rewrite" && op.attribute("name").is_some());
    ensure!(
        !names_function,
        "'{kind}' calls a C++ function, and none is registered"
    );
    match &*kind {
        "pdl.operation" => check_operation(op),
        "pdl.replace" => check_replacement(op),
        _ => Ok(()),
    }
}

fn check_operation(op: Op) -> Result<()> {
    let Some(name) = op.attribute("opName").and_then(|it| it.as_string()) else {
        return Ok(());
    };
    // This also loads the dialect, without which PDL would make an unregistered op.
    op.context().op_name(&String::from_utf8_lossy(name))?;
    Ok(())
}

fn check_replacement(op: Op) -> Result<()> {
    let mut operands = op.operands();
    let Some(expected) = operands.next().and_then(result_count) else {
        return Ok(());
    };
    let mut counts = operands.map(|value| match &*value.ty().to_string() {
        "!pdl.operation" => result_count(value).filter(|&count| count > 0),
        "!pdl.value" => Some(1),
        _ => None,
    });
    match counts.try_fold(0, |sum, count| Some(sum + count?)) {
        Some(given) if given != expected => {
            refuse!("a PDL pattern replaces {expected} results with {given} values")
        }
        _ => Ok(()),
    }
}

/// How many results a `pdl.operation` has, unless a range leaves that open.
fn result_count(operation: Value) -> Option<usize> {
    let op = operation.defining_op()?;
    let types: Vec<_> = op.operands().map(|it| it.ty().to_string()).collect();
    let is_fixed =
        op.name().text() == "pdl.operation" && !types.iter().any(|ty| ty == "!pdl.range<type>");
    is_fixed.then(|| types.iter().filter(|ty| *ty == "!pdl.type").count())
}
