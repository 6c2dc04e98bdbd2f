//! Upstream's patterns that lower a dialect to `llvm`, and the rules that come with them.

use super::Converter;
use crate::ffi::conversion::Legality;
use crate::rewrite::PatternSet;
use crate::{Context, Op, Result, ensure};
use std::collections::BTreeSet;

/// These reach `llvm` by way of others.
fn stages_of(dialect: &str) -> &'static [&'static str] {
    match dialect {
        "affine" => &["scf", "cf", "arith", "memref"],
        "scf" => &["cf", "arith"],
        _ => &[],
    }
}

/// The converter must be LLVM's.
pub(super) fn add(
    dialects: &[String],
    set: PatternSet,
    converter: Converter,
    context: Context,
) -> Result<()> {
    let asked = dialects.iter().map(String::as_str);
    let all: BTreeSet<_> = asked
        .flat_map(|it| [&[it], stages_of(it)].concat())
        .collect();
    for dialect in all {
        context.require_dialect(dialect)?;
        match dialect {
            "llvm" => {}
            "affine" => set.push_affine_to_scf(),
            "scf" => set.push_scf_to_cf(),
            _ => ensure!(
                set.push_llvm(converter, dialect),
                "MLIR has no patterns that lower the '{dialect}' dialect to 'llvm'"
            ),
        }
    }
    Ok(())
}

/// For the ops of which the plan's own rules say nothing.
pub(super) fn is_legal(op: Op, converter: Converter) -> Option<bool> {
    match converter.llvm_legality(op) {
        Legality::NoOpinion => op.is_module().then_some(true),
        answer => Some(answer == Legality::Legal),
    }
}
