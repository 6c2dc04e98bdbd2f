//! Dataflow, and the analyses of structure.

use super::{Checked, checked};
use crate::bridge::Callback;
use crate::session::{Bytes, Call, Failure, FromTerm, IntoTerm, Plain};
use crate::terms::Result;
use rustler::NifMap;
use std::cell::RefCell;
use zirium_mlir::analysis::{self, Fact, Lattice, SliceOptions, Sparse};
use zirium_mlir::{Attribute, Block, Node, Op, Value};

natives! {
    job: [
        dataflow_run / 3,
        analysis_constants / 2,
        analysis_integer_ranges / 2,
        analysis_liveness / 2,
        analysis_live_values / 1,
        analysis_call_graph / 1,
        analysis_slice / 3,
        analysis_topological_order / 1,
    ],
}

type Facts<T> = Vec<(Value, T)>;

#[derive(NifMap)]
struct Settings {
    backward: bool,
    interprocedural: bool,
    widen_after: Option<u32>,
    max_changes: u32,
}

#[derive(NifMap)]
struct SliceSettings {
    backward: bool,
    inclusive: bool,
    block_arguments: bool,
    uses_from_above: bool,
}

/// Makes callbacks until one fails, and keeps that failure.
#[derive(Default)]
struct Asker(RefCell<Option<Failure>>);

impl Asker {
    fn ask<A, R>(&self, callback: &Callback, arguments: A) -> std::result::Result<R, String>
    where
        A: for<'a> IntoTerm<'a> + Send + 'static,
        R: for<'a> FromTerm<'a> + Send + 'static,
    {
        if self.0.borrow().is_none() {
            match callback.call(arguments) {
                Ok(answer) => return Ok(answer),
                Err(failure) => self.0.replace(Some(failure)),
            };
        }
        Err(self.0.borrow().iter().map(Failure::to_string).collect())
    }
}

struct Hosted {
    unknown: Callback,
    join: Callback,
    transfer: Callback,
    asker: Asker,
}

impl Lattice for Hosted {
    fn unknown(&self, value: Value) -> std::result::Result<Fact, String> {
        let answer = self.asker.ask(&self.unknown, value);
        answer.map_err(|why| format!("unknown/1 failed: {why}"))
    }

    fn join(&self, held: Fact, incoming: Fact, widen: bool) -> std::result::Result<Fact, String> {
        let answer = self.asker.ask(&self.join, (held, incoming, widen));
        let function = if widen { "join/2 or widen/2" } else { "join/2" };
        answer.map_err(|why| format!("{function} failed: {why}"))
    }

    fn transfer(&self, op: Op, given: &[Fact]) -> std::result::Result<Option<Vec<Fact>>, String> {
        let answer = self.asker.ask(&self.transfer, (op, given.to_vec()));
        answer.map_err(|why| format!("transfer/2 failed on '{}': {why}", op.name()))
    }
}

fn dataflow_run(
    call: &mut Call,
    root: Op,
    Plain(settings): Plain<Settings>,
    (unknown, join, transfer): (Callback, Callback, Callback),
) -> Result<(Checked<Facts<Fact>>, Option<Failure>)> {
    let sparse = Sparse {
        backward: settings.backward,
        interprocedural: settings.interprocedural,
        widen_after: settings.widen_after,
        max_changes: settings.max_changes,
    };
    let lattice = Hosted {
        unknown,
        join,
        transfer,
        asker: Asker::default(),
    };
    let facts = analyze(call, root, || sparse.run(root, &lattice));
    Ok((checked(facts, root.location())?, lattice.asker.0.take()))
}

fn analyze<T>(
    call: &mut Call,
    root: Op,
    work: impl FnOnce() -> zirium_mlir::Result<T>,
) -> Result<T> {
    call.ensure_verified(root)?;
    Ok(call.read(root, work)??)
}

fn analysis_constants(call: &mut Call, root: Op, across: bool) -> Result<Facts<Attribute>> {
    analyze(call, root, || analysis::constants(root, across))
}

fn analysis_integer_ranges(
    call: &mut Call,
    root: Op,
    across: bool,
) -> Result<Facts<Bytes<Vec<u8>>>> {
    let ranges = analyze(call, root, || analysis::integer_ranges(root, across))?;
    Ok(ranges.into_iter().map(|it| (it.0, Bytes(it.1))).collect())
}

fn analysis_liveness(call: &mut Call, root: Op, across: bool) -> Result<Facts<bool>> {
    analyze(call, root, || analysis::liveness(root, across))
}

type Live = (Vec<Value>, Vec<Value>);

fn analysis_live_values(call: &mut Call, root: Op) -> Result<Vec<(Block, Live)>> {
    analyze(call, root, || Ok(analysis::live_values(root)))
}

type Calls = Vec<(Op, Option<Op>, Option<Op>)>;
type Components = Vec<(Vec<Op>, bool)>;

fn analysis_call_graph(call: &mut Call, root: Op) -> Result<(Calls, Components)> {
    let graph = analyze(call, root, || Ok(analysis::call_graph(root)))?;
    Ok((graph.calls, graph.components))
}

fn analysis_slice(
    call: &mut Call,
    start: Node,
    Plain(settings): Plain<SliceSettings>,
    filter: Option<Callback>,
) -> Result<(Vec<Op>, Option<Failure>)> {
    let options = SliceOptions {
        backward: settings.backward,
        inclusive: settings.inclusive,
        block_arguments: settings.block_arguments,
        uses_from_above: settings.uses_from_above,
    };
    let asker = Asker::default();
    let admits = |op| (filter.as_ref()).is_none_or(|it| asker.ask(it, op).unwrap_or(false));
    let slice = call.read(start, || analysis::slice(start, options, admits))??;
    Ok((slice, asker.0.take()))
}

fn analysis_topological_order(_: &mut Call, ops: Vec<Op>) -> Result<Option<Vec<Op>>> {
    Ok(analysis::topological_order(ops)?)
}
