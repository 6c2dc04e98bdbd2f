//! Hands text to MLIR until it is accepted. MLIR stops at the first error, so a file with many is
//! surveyed in short excerpts, where each error costs an excerpt and not the whole file.

use super::emit::Emitter;
use super::excerpt::{Excerpt, Excerpts};
use super::rejection::Rejection;
use super::state::{Loss, Lowering};
use crate::text::Lines;
use crate::tree::{Diagnostic, Tree};
use rustc_hash::FxHashSet;

/// Retries stop once MLIR has been given this much text, but not before `MIN_ATTEMPTS`.
const RETRY_BYTES: usize = 64 << 20;
const MIN_ATTEMPTS: usize = 16;
const MAX_ATTEMPTS: usize = 2048;

/// Surveys follow this failure, and each that doubles the count.
const FIRST_SURVEY: usize = 4;
/// A survey ends when its excerpts exceed `RETRY_BYTES` by this many times the file.
const SURVEY_FACTOR: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Strict,
    /// What cannot be lowered becomes a placeholder.
    BestEffort,
}

pub struct Outcome<T> {
    pub module: Option<T>,
    /// With none, the module is complete.
    pub diagnostics: Vec<Diagnostic>,
}

/// `parse` hands text to MLIR, under the name `file`. It is called again after a type that had to
/// be guessed proves wrong, and in best effort after each error.
pub fn lower<T>(
    tree: &Tree,
    file: &str,
    mode: Mode,
    parse: impl FnMut(&str) -> Result<T, Rejection>,
) -> Outcome<T> {
    let mut retry = Retry {
        lowering: Lowering::new(tree, file),
        is_strict: mode == Mode::Strict,
        parse,
    };
    let mut module = retry.run();
    if module.is_none() && mode == Mode::BestEffort {
        retry.lowering.least_loss = Loss::Placeholder;
        module = retry.run().or_else(|| (retry.parse)("").ok());
    }
    let mut diagnostics = retry.lowering.diagnostics;
    diagnostics.sort_by_key(|diagnostic| diagnostic.span.start());
    diagnostics.dedup();
    Outcome {
        module,
        diagnostics,
    }
}

struct Retry<'a, P> {
    lowering: Lowering<'a>,
    is_strict: bool,
    parse: P,
}

impl<T, P: FnMut(&str) -> Result<T, Rejection>> Retry<'_, P> {
    fn run(&mut self) -> Option<T> {
        let size = self.lowering.tree.text().len();
        let attempts = (RETRY_BYTES / (size + 1)).clamp(MIN_ATTEMPTS, MAX_ATTEMPTS);
        for attempt in 1..=attempts {
            if attempt > FIRST_SURVEY && (attempt - 1).is_power_of_two() {
                self.survey();
            }
            let output = Emitter::whole(&mut self.lowering);
            if self.is_strict && !self.lowering.diagnostics.is_empty() {
                return None;
            }
            let rejection = match (self.parse)(output.text()) {
                Ok(module) => return Some(module),
                Err(rejection) => rejection,
            };
            let lines = Lines::new(output.text());
            let at = rejection.position.map(|it| output.origin(lines.offset(it)));
            let types = &mut self.lowering.types;
            if attempt < attempts && at.is_some_and(|at| types.correct(at, &rejection)) {
                continue;
            }
            let at = at.unwrap_or(0);
            self.lowering.report(at, rejection.message.clone());
            if self.is_strict || !self.lowering.give_up_at(at) {
                return None;
            }
            let repeats = rejection.repeats.iter().map(|it| lines.offset(*it));
            let repeats = repeats.chain(rejection.unreported(output.text()));
            self.give_up_others(at, repeats.map(|it| output.origin(it)), &rejection.message);
        }
        None
    }

    /// An operation with several of these errors is given up one step, as it would be for one.
    fn give_up_others(&mut self, first: usize, others: impl Iterator<Item = usize>, message: &str) {
        let tree = self.lowering.tree;
        let mut seen = FxHashSet::from_iter([tree.operation_at(first)]);
        for at in others.filter(|&at| seen.insert(tree.operation_at(at))) {
            self.lowering.report(at, message.to_owned());
            self.lowering.give_up_at(at);
        }
    }

    /// What this does not find, the next attempt on the whole file still does.
    fn survey(&mut self) {
        let mut excerpts = Excerpts::new(self.lowering.tree);
        let mut budget = RETRY_BYTES + SURVEY_FACTOR * self.lowering.tree.text().len();
        while budget > 0
            && let Some(excerpt) = excerpts.current(&self.lowering)
        {
            if self.mend(&excerpt, &mut budget).is_none() {
                excerpts.pass(&excerpt);
            }
        }
    }

    /// Deals with an excerpt's first error, if it has one of its own.
    fn mend(&mut self, excerpt: &Excerpt, budget: &mut usize) -> Option<()> {
        let output = Emitter::excerpt(&mut self.lowering, excerpt);
        *budget = budget.saturating_sub(output.text().len());
        // MLIR refuses this operation, so it never misses what the excerpt leaves undefined.
        let text = format!("{}\n\"\"()", output.text());
        let rejection = (self.parse)(&text).err()?;
        let offset = Lines::new(&text).offset(rejection.position?);
        let at = output.origin(offset);
        if offset > output.text().len() || !excerpt.answers_for(self.lowering.tree, at) {
            return None;
        }
        if self.lowering.types.correct(at, &rejection) {
            return Some(());
        }
        let is_mended = !self.is_strict && self.lowering.give_up_at(at);
        is_mended.then(|| self.lowering.report(at, rejection.message))
    }
}
