//! Sparse dataflow over a lattice that the caller supplies.

use super::solve;
use crate::ffi::dataflow::{Solver, Transfer};
use crate::{Diagnostic, Error, Location, Node, Op, Result, Value};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::hash::Hash;

/// Equal facts have equal numbers.
pub type Fact = u64;
const NO_FACT: Fact = 0;

/// An answer, or why there is none.
type Answer<T> = std::result::Result<T, String>;

/// Each method depends on its arguments alone, so none is asked the same twice in a row.
pub trait Lattice {
    fn unknown(&self, value: Value) -> Answer<Fact>;
    /// With `widen`, the answer must also lead to a fixed point.
    fn join(&self, held: Fact, incoming: Fact, widen: bool) -> Answer<Fact>;
    /// A fact, or 0, for each value on the op's other side. `None` makes them all unknown.
    fn transfer(&self, op: Op, given: &[Fact]) -> Answer<Option<Vec<Fact>>>;
}

pub struct Sparse {
    pub backward: bool,
    pub interprocedural: bool,
    /// How often a value's fact may grow before it is widened where paths meet.
    pub widen_after: Option<u32>,
    pub max_changes: u32,
}

struct Run<'a, L> {
    options: &'a Sparse,
    lattice: &'a L,
    unknowns: RefCell<FxHashMap<Value, Fact>>,
    joins: RefCell<FxHashMap<(Fact, Fact, bool), Fact>>,
    /// What each op was last given. The solver visits most ops twice with the same.
    visited: RefCell<FxHashMap<Op, Vec<Fact>>>,
    changes: RefCell<FxHashMap<Value, u32>>,
    /// Once this is set no fact changes, so the solver runs dry.
    failure: RefCell<Option<Diagnostic>>,
}

impl Sparse {
    /// `root` must verify.
    pub fn run(&self, root: Op, lattice: &impl Lattice) -> Result<Vec<(Value, Fact)>> {
        let run = Run {
            options: self,
            lattice,
            unknowns: RefCell::default(),
            joins: RefCell::default(),
            visited: RefCell::default(),
            changes: RefCell::default(),
            failure: RefCell::default(),
        };
        let solver = Solver::new(self.interprocedural);
        solver.load(self.backward, &run);
        let read = |value| Some(solver.fact(value)).filter(|&it| it != NO_FACT);
        let facts = solve(&solver, root, read);
        match run.failure.take() {
            Some(failure) => Err(Error::refused("the analysis failed", vec![failure])),
            None => facts,
        }
    }
}

impl<L: Lattice> Run<'_, L> {
    fn ask<T>(&self, place: Location, question: impl FnOnce() -> Answer<T>) -> Option<T> {
        if self.failure.borrow().is_some() {
            return None;
        }
        let note = |why| self.failure.replace(Some(Diagnostic::error(place, why)));
        question().map_err(note).ok()
    }

    fn count_change(&self, value: Value) -> Answer<()> {
        let mut changes = self.changes.borrow_mut();
        let (count, most) = (changes.entry(value).or_default(), self.options.max_changes);
        *count += 1;
        if *count <= most {
            return Ok(());
        }
        Err(format!(
            "the fact about {} changed more than {most} times (`max_changes`). If a fact can grow \
             for ever, the analysis needs a widen/2 that ends it",
            Node::Value(value)
        ))
    }
}

impl<L: Lattice> Transfer for Run<'_, L> {
    fn unknown(&self, value: Value) -> Fact {
        let ask = || remembered(&self.unknowns, value, || self.lattice.unknown(value));
        self.ask(value.location(), ask).unwrap_or(NO_FACT)
    }

    fn merge(&self, value: Value, held: Fact, incoming: Fact, at_confluence: bool) -> Fact {
        if incoming == NO_FACT || incoming == held {
            return held;
        }
        let merged = self.ask(value.location(), || {
            if held == NO_FACT {
                return Ok(incoming);
            }
            let changes = self.changes.borrow().get(&value).copied().unwrap_or(0);
            let widen = at_confluence && self.options.widen_after.is_some_and(|it| changes >= it);
            let join = || self.lattice.join(held, incoming, widen);
            let joined = remembered(&self.joins, (held, incoming, widen), join)?;
            if joined != held {
                self.count_change(value)?;
            }
            Ok(joined)
        });
        merged.unwrap_or(held)
    }

    fn transfer(&self, op: Op, given: &[Fact]) -> Option<Vec<Fact>> {
        let (targets, noun): (Vec<_>, _) = match self.options.backward {
            true => (op.operands().collect(), "operands"),
            false => (op.results().collect(), "results"),
        };
        let is_early = !self.options.backward && given.contains(&NO_FACT);
        if is_early || targets.is_empty() {
            return Some(Vec::new());
        }
        let last = self.visited.borrow_mut().insert(op, given.to_vec());
        if last.is_some_and(|last| last == given) {
            return Some(Vec::new());
        }
        let ask = || match self.lattice.transfer(op, given)? {
            Some(facts) if facts.len() != targets.len() => Err(format!(
                "transfer/2 gave {} facts for the {} {noun} of '{}'",
                facts.len(),
                targets.len(),
                op.name()
            )),
            answer => Ok(answer),
        };
        let unknowns = || targets.iter().map(|&it| self.unknown(it)).collect();
        Some(self.ask(op.location(), ask)?.unwrap_or_else(unknowns))
    }
}

fn remembered<K: Eq + Hash>(
    known: &RefCell<FxHashMap<K, Fact>>,
    key: K,
    find: impl FnOnce() -> Answer<Fact>,
) -> Answer<Fact> {
    if let Some(&fact) = known.borrow().get(&key) {
        return Ok(fact);
    }
    find().inspect(|&fact| _ = known.borrow_mut().insert(key, fact))
}
