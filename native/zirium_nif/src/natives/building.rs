//! `>>>`: makes an op, inserts it and gives its results, in one call.

use super::block::block_insert;
use super::operation::create;
use super::rewriter::{Rewriter, rewriter_insert};
use crate::session::{Call, FromTerm, IntoTerm};
use crate::terms::{Result, Word, has_kind, kinds};
use rustler::Term;
use smallvec::SmallVec;
use zirium_mlir::ir::OpState;
use zirium_mlir::{Block, Location, NamedAttribute, Op, Type, Value};

natives!(quick: [op_build / 6, location_at / 2]);

/// Inserting a larger op may need a worker, and by then it is too late to ask for one.
const MOST_PARTS: usize = 32;

type Few<T> = SmallVec<[T; 4]>;

enum Destination<'a> {
    End(Block),
    Rewriter(Rewriter<'a>),
}

impl<'a> FromTerm<'a> for Destination<'a> {
    #[inline(always)]
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        match has_kind(term, kinds::block()) {
            true => call.decode(term).map(Self::End),
            false => call.decode(term).map(Self::Rewriter),
        }
    }
}

/// A location, or `{digest, file, line}`.
struct Site(Location);

impl<'a> FromTerm<'a> for Site {
    #[inline(always)]
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        if let Some(&[digest, _, _]) = Word::of(term).items(call.env)
            && let Some(digest) = digest.natural(call.env)
        {
            return call.site(digest, term).map(Self);
        }
        call.decode(term).map(Self)
    }
}

/// The op if it has no results, its result if it has one, and otherwise a list.
struct Built(Op);

impl<'a> IntoTerm<'a> for Built {
    #[inline(always)]
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        match self.0.result_count() {
            0 => self.0.into_term(call),
            1 => self.0.result(0).into_term(call),
            _ => self.0.results().collect::<Few<_>>().into_term(call),
        }
    }
}

fn op_build<'a>(
    call: &mut Call<'a>,
    destination: Destination<'a>,
    Site(location): Site,
    name: Term<'a>,
    operands: Few<Value>,
    results: Option<Few<Type>>,
    attributes: Few<NamedAttribute>,
) -> Result<Built> {
    let parts = operands.len() + attributes.len() + results.as_ref().map_or(0, Few::len);
    call.needs_worker_if(parts > MOST_PARTS)?;
    let state = OpState {
        operands: &operands,
        results: results.as_deref(),
        attributes: &attributes,
        ..OpState::new(call.op_name(name)?, location)
    };
    if let Destination::Rewriter(rewriter) = destination
        && let Some(known) = state
            .results
            .map(Few::from)
            .or_else(|| call.session().inferred.recall(&state))
        && state.name.model().is_none_or(|it| it.is_light())
    {
        let (point, results) = (rewriter.required_point(call)?, Some(&known[..]));
        return call
            .place_new_op(&OpState { results, ..state }, point)
            .map(Built);
    }
    let op = create(call, &state)?;
    match destination {
        Destination::End(block) => block_insert(call, block, None, op),
        Destination::Rewriter(rewriter) => rewriter_insert(call, rewriter, op),
    }?;
    Ok(Built(op))
}

fn location_at(_: &mut Call, _: zirium_mlir::Context, Site(location): Site) -> Result<Location> {
    Ok(location)
}
