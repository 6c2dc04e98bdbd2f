//! What can be learnt about IR without changing it.

mod sparse;
mod structure;
mod upstream;

pub use crate::ffi::utilities::SliceOptions;
pub use sparse::{Fact, Lattice, Sparse};
pub use structure::{CallGraph, call_graph, live_values, slice, topological_order};
pub use upstream::{constants, integer_ranges, liveness};

use crate::ffi::dataflow::Solver;
use crate::{Error, Node, Op, Result, Value, ensure};

/// Runs the solver, and reads what it found about each value beneath `root`, in the order of the IR.
fn solve<T>(
    solver: &Solver<'_>,
    root: Op,
    read: impl Fn(Value) -> Option<T>,
) -> Result<Vec<(Value, T)>> {
    // A value from above would never get a fact, and its users would seem unreachable.
    ensure!(
        root.name().is_isolated_from_above(),
        "an analysis runs on an op that is isolated from above, such as a function or a module, \
         and '{}' is not",
        root.name()
    );
    let solved = root
        .context()
        .capture_failure(|| solver.run(root).then_some(()));
    solved.map_err(|found| Error::refused("the analysis failed", found))?;

    let mut found = Vec::new();
    for region in root.regions() {
        Node::Region(region).walk(&mut |node| {
            if let Node::Value(value) = node {
                found.extend(read(value).map(|it| (value, it)));
            }
        });
    }
    Ok(found)
}
