//! Lowers a tree to text that MLIR can parse: registered syntax becomes generic, and the rest
//! stays as it is. Every line keeps its number, so locations are those of the user's file.

mod emit;
mod output;
mod types;

use crate::text::{Position, Span, next_token};
use crate::tree::{Cause, Diagnostic, Syntax, Tree};
use emit::Emitter;
use output::Output;
use rustc_hash::{FxHashMap, FxHashSet};
use types::Types;

/// The attribute that holds the text of a placeholder.
pub(crate) const RECOVERED: &str = "zirium.recovered";

/// Retries stop once MLIR has been given this much text, but not before `MIN_ATTEMPTS`.
const RETRY_BYTES: usize = 64 << 20;
const MIN_ATTEMPTS: usize = 16;
const MAX_ATTEMPTS: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Strict,
    /// What cannot be lowered becomes a placeholder.
    BestEffort,
}

/// An error of MLIR's parser, in the lowered text.
#[derive(Clone, Debug)]
pub struct Rejection {
    pub position: Option<Position>,
    pub message: String,
    pub notes: Vec<String>,
}

pub struct Outcome<T> {
    pub module: Option<T>,
    /// With none, the module is complete.
    pub diagnostics: Vec<Diagnostic>,
}

/// How much of an operation is given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Loss {
    Nothing,
    /// It keeps its name, values and regions.
    Placeholder,
    /// It keeps its name and results.
    Shell,
    Everything,
}

struct Lowering<'a> {
    tree: &'a Tree,
    file: &'a str,
    types: Types<'a>,
    losses: FxHashMap<usize, Loss>,
    least_loss: Loss,
    /// The offsets of aliases and resources that MLIR refused.
    dropped_items: FxHashSet<usize>,
    diagnostics: Vec<Diagnostic>,
}

/// `parse` hands text to MLIR, under the name `file`. It is called again after a type that had to
/// be guessed proves wrong, and in best effort after each error.
pub fn lower<T>(
    tree: &Tree,
    file: &str,
    mode: Mode,
    mut parse: impl FnMut(&str) -> Result<T, Rejection>,
) -> Outcome<T> {
    let mut lowering = Lowering {
        tree,
        file,
        types: Types::new(tree),
        losses: FxHashMap::default(),
        least_loss: Loss::Nothing,
        dropped_items: FxHashSet::default(),
        diagnostics: tree.diagnostics(),
    };
    let mut module = lowering.run(mode, &mut parse);
    if module.is_none() && mode == Mode::BestEffort {
        lowering.least_loss = Loss::Placeholder;
        module = lowering.run(mode, &mut parse).or_else(|| parse("").ok());
    }
    let mut diagnostics = lowering.diagnostics;
    diagnostics.sort_by_key(|diagnostic| diagnostic.span.start());
    diagnostics.dedup();
    Outcome {
        module,
        diagnostics,
    }
}

impl Lowering<'_> {
    fn run<T>(
        &mut self,
        mode: Mode,
        parse: &mut impl FnMut(&str) -> Result<T, Rejection>,
    ) -> Option<T> {
        let is_strict = mode == Mode::Strict;
        let attempts =
            (RETRY_BYTES / (self.tree.text().len() + 1)).clamp(MIN_ATTEMPTS, MAX_ATTEMPTS);
        for attempt in 1..=attempts {
            let output = Emitter::emit(self);
            if is_strict && !self.diagnostics.is_empty() {
                return None;
            }
            let rejection = match parse(output.text()) {
                Ok(module) => return Some(module),
                Err(rejection) => rejection,
            };
            let at = rejection.position.map(|it| output.source_offset(it));
            if attempt < attempts && at.is_some_and(|at| self.types.correct(at, &rejection)) {
                continue;
            }
            let at = at.unwrap_or(0);
            self.report(at, rejection.message);
            if is_strict || !self.give_up_at(at) {
                return None;
            }
        }
        None
    }

    fn report(&mut self, at: usize, message: String) {
        let end = next_token(self.tree.text(), at).span.end();
        self.diagnostics.push(Diagnostic {
            cause: Cause::Lowering,
            span: Span::new(at, end),
            message,
        });
    }

    fn loss(&self, operation: usize) -> Loss {
        let least = match self.tree.operations()[operation].syntax {
            Syntax::Recovered => Loss::Placeholder,
            _ => self.least_loss,
        };
        self.losses
            .get(&operation)
            .map_or(least, |&it| it.max(least))
    }

    /// Gives up more of what stands at an offset, if there is more to give.
    fn give_up_at(&mut self, at: usize) -> bool {
        let Some(operation) = self.tree.operation_at(at) else {
            let item = self.tree.items_in(0..at + 1).last();
            return item.is_some_and(|item| self.dropped_items.insert(item.span.start()));
        };
        let next = match self.loss(operation) {
            Loss::Nothing => Loss::Placeholder,
            Loss::Placeholder => Loss::Shell,
            Loss::Shell => Loss::Everything,
            Loss::Everything => return false,
        };
        self.losses.insert(operation, next);
        true
    }
}

impl Output<'_> {
    /// Where in the source a position of the lowered text came from.
    fn source_offset(&self, position: Position) -> usize {
        let mut line_breaks = memchr::memchr_iter(b'\n', self.text().as_bytes());
        let line = match position.line.checked_sub(2) {
            Some(before) => line_breaks
                .nth(before)
                .map_or(self.text().len(), |at| at + 1),
            None => 0,
        };
        self.origin(line + position.column.saturating_sub(1))
    }
}
