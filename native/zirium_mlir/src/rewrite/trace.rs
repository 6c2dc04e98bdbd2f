//! Which pattern was tried on which op, and what came of it.

use crate::{Location, Op, OpName};
use std::cell::{Cell, RefCell};

#[derive(Clone, Debug)]
pub enum Ending {
    Applied,
    /// With the reason, if the pattern gave one.
    NoMatch(Option<String>),
    Failed(String),
}

#[derive(Clone, Debug)]
pub struct Trial {
    pub pattern: String,
    pub op: OpName,
    pub location: Location,
    /// How many patterns were waiting for this op to be legalized.
    pub depth: usize,
    pub ending: Ending,
}

/// Trials in the order in which they began. It keeps none until it is started.
#[derive(Default)]
pub struct Trace {
    is_on: Cell<bool>,
    trials: RefCell<Vec<Trial>>,
}

impl Trace {
    pub fn start(&self) {
        self.is_on.set(true);
    }

    pub fn take(&self) -> Vec<Trial> {
        self.trials.take()
    }

    /// Gives what `end` takes.
    pub(crate) fn begin(
        &self,
        pattern: impl FnOnce() -> String,
        op: Op,
        depth: usize,
    ) -> Option<usize> {
        self.is_on.get().then(|| {
            let mut trials = self.trials.borrow_mut();
            trials.push(Trial {
                pattern: pattern(),
                op: op.name(),
                location: op.location(),
                depth,
                ending: Ending::NoMatch(None),
            });
            trials.len() - 1
        })
    }

    pub(crate) fn end(&self, trial: Option<usize>, ending: impl FnOnce() -> Ending) {
        let mut trials = self.trials.borrow_mut();
        if let Some(trial) = trial.and_then(|index| trials.get_mut(index)) {
            trial.ending = ending();
        }
    }
}
