//! Elixir patterns in the sets that MLIR's own passes build: canonicalization patterns, and those
//! of pattern descriptors.

use super::rewrite::RewritePattern;
use crate::session::{Call, FromTerm};
use crate::terms::Result;
use rustler::Term;
use std::cell::RefCell;
use zirium_mlir::dialect::interfaces::Patterns;
use zirium_mlir::rewrite::{Oversight, PatternSet};
use zirium_mlir::{Context, Node};

thread_local! {
    /// Shared by the patterns of the pipeline that is running.
    static OVERSIGHT: RefCell<Oversight> = RefCell::default();
}

/// What `Beaver.MLIR.Rewrite.Lent.collect/3` gives for one pattern.
enum LentPattern {
    Elixir(RewritePattern),
    Pdl(Vec<u8>),
}

impl<'a> FromTerm<'a> for LentPattern {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        if term.is_binary() {
            return call
                .decode(term)
                .map(|bytecode: &[u8]| Self::Pdl(bytecode.to_vec()));
        }
        call.decode(term).map(Self::Elixir)
    }
}

impl<'a> FromTerm<'a> for Patterns {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let patterns = call.decode(term)?;
        Ok(Self(Box::new(|set, context| {
            add_all(patterns, set, context)
        })))
    }
}

fn add_all(
    patterns: Vec<LentPattern>,
    set: PatternSet,
    context: Context,
) -> zirium_mlir::Result<()> {
    let oversight = OVERSIGHT.with_borrow(Oversight::clone);
    patterns.into_iter().try_for_each(|pattern| match pattern {
        LentPattern::Elixir(pattern) => pattern.add_to(set, context, &oversight),
        LentPattern::Pdl(bytecode) => {
            let module = context.parse_module(&bytecode, b"-")?;
            let added = RewritePattern::Pdl(module).add_to(set, context, &oversight);
            Node::free_all(&[module.into()]);
            added
        }
    })
}

/// Runs a pipeline whose patterns answer to `oversight`.
pub fn under<R>(oversight: &Oversight, pipeline: impl FnOnce() -> R) -> R {
    let outer = OVERSIGHT.replace(oversight.clone());
    let result = pipeline();
    OVERSIGHT.set(outer);
    result
}
