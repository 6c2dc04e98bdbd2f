//! Making ops. For `>>>`, one call makes an op, inserts it and gives its results.

use super::block::block_insert;
use super::operation::op_region;
use super::rewriter::{Replacement, Rewriter, rewriter_insert, rewriter_replace_op};
use crate::session::{Call, FromTerm, IntoTerm};
use crate::terms::{Result, Word, has_kind, kinds};
use rustler::Term;
use smallvec::SmallVec;
use zirium_mlir::edit::Point;
use zirium_mlir::ir::OpState;
use zirium_mlir::{Block, Location, NamedAttribute, Node, Op, OpName, Region, Type, Value};

natives!(quick: [op_create / 7, op_build / 8, location_at / 2]);

/// A larger op needs a worker, and once it is made it is too late to ask for one.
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

rustler::atoms! { zirium_replaced }

enum Built {
    /// Becomes the op if it has no results, its result if it has one, and otherwise a list.
    Op(Op),
    Replacement,
}

impl<'a> IntoTerm<'a> for Built {
    #[inline(always)]
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        let Self::Op(op) = self else {
            return zirium_replaced().into_term(call);
        };
        match op.result_count() {
            0 => op.into_term(call),
            1 => op.result(0).into_term(call),
            _ => op.results().collect::<Few<_>>().into_term(call),
        }
    }
}

/// The lists that every new op has.
#[derive(Default)]
struct Inputs {
    operands: Few<Value>,
    /// `None` infers them.
    results: Option<Few<Type>>,
    attributes: Few<NamedAttribute>,
}

impl Inputs {
    #[inline(never)]
    fn read<'a>(
        &mut self,
        call: &mut Call<'a>,
        operands: Term<'a>,
        results: Option<Term<'a>>,
        attributes: Term<'a>,
    ) -> Result<()> {
        call.decode_into(operands, &mut self.operands)?;
        if let Some(results) = results {
            call.decode_into(results, self.results.insert(Few::new()))?;
        }
        call.decode_into(attributes, &mut self.attributes)
    }

    fn count(&self) -> usize {
        self.operands.len() + self.attributes.len() + self.results.as_ref().map_or(0, Few::len)
    }

    #[inline(always)]
    fn state(&self, name: OpName, location: Location) -> OpState<'_> {
        OpState {
            operands: &self.operands,
            results: self.results.as_deref(),
            attributes: &self.attributes,
            ..OpState::new(name, location)
        }
    }
}

#[allow(clippy::too_many_arguments)]
fn op_create<'a>(
    call: &mut Call<'a>,
    location: Location,
    name: Term<'a>,
    operands: Term<'a>,
    results: Option<Term<'a>>,
    attributes: Term<'a>,
    successors: Vec<Block>,
    regions: Vec<Region>,
) -> Result<Op> {
    let mut inputs = Inputs::default();
    inputs.read(call, operands, results, attributes)?;
    let state = OpState {
        successors: &successors,
        regions: &regions,
        ..inputs.state(call.op_name(name)?, location)
    };
    create(call, &state)
}

/// The result types, if they are to be inferred and have been before.
#[inline(always)]
fn recall(call: &mut Call, state: &OpState) -> Option<Few<Type>> {
    match state.results {
        None => call.session().inferred.recall(state),
        Some(_) => None,
    }
}

fn create(call: &mut Call, state: &OpState) -> Result<Op> {
    let known = recall(call, state);
    let state = &OpState {
        results: known.as_deref().or(state.results),
        ..*state
    };
    let (name, results, regions) = (state.name, state.results, state.regions);
    call.needs_worker_if(state.attributes.len().max(regions.len()) > 256)?;
    for &region in regions {
        call.check_free_region(region)?;
    }
    call.needs_worker_if(results.is_none() || name.model().is_some_and(|it| !it.is_light()))?;
    call.unite()?;

    let op = match results {
        Some(_) => state.create()?,
        None => {
            let op = call.with_callbacks(|| state.create())??;
            call.session().inferred.remember(state, op);
            op
        }
    };
    call.adopt_built(op);

    for (index, &emptied) in regions.iter().enumerate() {
        let taken = op_region(call, op, index)?;
        call.session().memo.before_removal(emptied.into());
        let table = &mut call.session().table;
        table.set_root(emptied.into(), false);
        table.redirect(emptied.into(), taken.into());
        Node::free_all(&[emptied.into()]);
    }
    Ok(op)
}

#[allow(clippy::too_many_arguments)]
fn op_build<'a>(
    call: &mut Call<'a>,
    destination: Destination<'a>,
    Site(location): Site,
    name: Term<'a>,
    operands: Term<'a>,
    results: Option<Term<'a>>,
    attributes: Term<'a>,
    regions: Vec<Region>,
    replaced: Option<Term<'a>>,
) -> Result<Built> {
    let mut inputs = Inputs::default();
    inputs.read(call, operands, results, attributes)?;
    let is_large = |&region: &Region| !Node::Region(region).is_small();
    call.needs_worker_if(
        inputs.count() + regions.len() > MOST_PARTS || regions.iter().any(is_large),
    )?;
    let state = OpState {
        regions: &regions,
        ..inputs.state(call.op_name(name)?, location)
    };
    if let Destination::Rewriter(rewriter) = destination
        && regions.is_empty()
        && let known = recall(call, &state)
        && let results @ Some(_) = state.results.or(known.as_deref())
        && state.name.model().is_none_or(|it| it.is_light())
    {
        let point = rewriter.required_point(call)?;
        let op = call.place_new_op(&OpState { results, ..state }, point)?;
        return match replaced {
            Some(replaced) => replace(call, rewriter, replaced, op, point),
            None => Ok(Built::Op(op)),
        };
    }
    let op = create(call, &state)?;
    call.commit();
    match destination {
        Destination::End(block) => block_insert(call, block, None, op),
        Destination::Rewriter(rewriter) => rewriter_insert(call, rewriter, op),
    }?;
    Ok(Built::Op(op))
}

/// Has `new`, which went to `point`, replace the op there, if that is quick. Otherwise the caller
/// does it in a call of its own, which costs a pattern 4% more instructions.
fn replace<'a>(
    call: &mut Call<'a>,
    rewriter: Rewriter,
    replaced: Term<'a>,
    new: Op,
    point: Point,
) -> Result<Built> {
    call.commit();
    let old: Op = call.decode(replaced)?;
    if point.before != Some(old) || !old.is_slight() {
        return Ok(Built::Op(new));
    }
    rewriter_replace_op(call, rewriter, old, Replacement::results_of(new))?;
    Ok(Built::Replacement)
}

fn location_at(_: &mut Call, _: zirium_mlir::Context, Site(location): Site) -> Result<Location> {
    Ok(location)
}
