//! MLIR's dataflow solver. It calls back on the thread that runs it.

use super::*;
use std::marker::PhantomData;

entity!(RawSolver = ZiriumSolver);

impl callback::Fallback for u64 {
    const ANSWER: Self = 0;
}

/// The facts of a sparse analysis are numbers, and 0 is none.
pub trait Transfer {
    fn unknown(&self, value: Value) -> u64;
    fn merge(&self, value: Value, held: u64, incoming: u64, at_confluence: bool) -> u64;
    /// `None` ends the analysis.
    fn transfer(&self, op: Op, given: &[u64]) -> Option<Vec<u64>>;
}

/// Its answers hold while the IR is unchanged.
pub struct Solver<'a>(RawSolver, PhantomData<&'a ()>);

impl<'a> Solver<'a> {
    pub fn new(interprocedural: bool) -> Self {
        // SAFETY: it only allocates.
        let raw = unsafe { zirium_solver_create(interprocedural).rust() };
        Self(raw, PhantomData)
    }

    pub fn load(&self, backward: bool, facts: &'a impl Transfer) {
        // SAFETY: the closures go with the solver, and their arguments last for the call.
        unsafe {
            let lattice = ZiriumLattice {
                unknown: callback!(ZiriumUnknownFact, move |value| facts.unknown(value.rust())),
                merge: callback!(ZiriumMergeFacts, move |value, held, new, at_confluence| {
                    facts.merge(value.rust(), held, new, at_confluence)
                }),
                transfer: callback!(ZiriumTransferFacts, move |op, given, derived| {
                    let answer = facts.transfer(op.rust(), given.rust());
                    answer.inspect(|it| derived.append(it)).is_some()
                }),
            };
            zirium_solver_load_lattice(self.0.c(), backward, lattice);
        }
    }

    pub fn load_ranges(&self) {
        // SAFETY: the solver is live.
        unsafe { zirium_solver_load_ranges(self.0.c()) }
    }

    pub fn load_liveness(&self) {
        // SAFETY: the solver is live.
        unsafe { zirium_solver_load_liveness(self.0.c()) }
    }

    /// `top` must verify.
    pub fn run(&self, top: Op) -> bool {
        // SAFETY: both are live.
        unsafe { zirium_solver_run(self.0.c(), top.c()) }
    }

    pub fn fact(&self, value: Value) -> u64 {
        // SAFETY: both are live.
        unsafe { zirium_solver_fact(self.0.c(), value.c()) }
    }

    pub fn constant(&self, value: Value) -> Option<Attribute> {
        // SAFETY: both are live.
        unsafe { zirium_solver_constant(self.0.c(), value.c()).rust() }
    }

    pub fn is_live(&self, value: Value) -> bool {
        // SAFETY: both are live.
        unsafe { zirium_solver_is_live(self.0.c(), value.c()) }
    }

    /// Empty for a value that has no range.
    pub fn range(&self, value: Value) -> Vec<u64> {
        // SAFETY: both are live.
        gather(|bounds| unsafe { zirium_solver_range(self.0.c(), value.c(), bounds.c()) })
    }
}

impl Drop for Solver<'_> {
    fn drop(&mut self) {
        // SAFETY: this is its one owner.
        unsafe { zirium_solver_destroy(self.0.c()) }
    }
}
