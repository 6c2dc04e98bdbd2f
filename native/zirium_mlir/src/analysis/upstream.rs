//! Upstream's dataflow analyses. The root must verify.

use super::solve;
use crate::ffi::dataflow::Solver;
use crate::{Attribute, Op, Result, Value};

pub fn constants(root: Op, interprocedural: bool) -> Result<Vec<(Value, Attribute)>> {
    let solver = Solver::new(interprocedural);
    solve(&solver, root, |value| solver.constant(value))
}

/// A range is four little-endian numbers of one size: the signed bounds, then the unsigned ones.
pub fn integer_ranges(root: Op, interprocedural: bool) -> Result<Vec<(Value, Vec<u8>)>> {
    let solver = Solver::new(interprocedural);
    solver.load_ranges();
    solve(&solver, root, |value| {
        let words = solver.range(value).into_iter();
        Some(Vec::from_iter(words.flat_map(u64::to_le_bytes))).filter(|it| !it.is_empty())
    })
}

pub fn liveness(root: Op, interprocedural: bool) -> Result<Vec<(Value, bool)>> {
    let solver = Solver::new(interprocedural);
    solver.load_liveness();
    solve(&solver, root, |value| Some(solver.is_live(value)))
}
