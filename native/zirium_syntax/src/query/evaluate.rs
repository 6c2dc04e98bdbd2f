//! Runs a query over the generic text of a module, or over a file as it is written.

use super::model::{Answer, Error, Predicate, Query, Stage};
use crate::format::Parts;
use crate::symbols::Symbols;
use crate::text::{split_typed, unquote};
use crate::tree::{Tree, Values};
use std::cell::OnceCell;
use std::collections::BTreeMap;

/// What a query runs on.
pub struct Subject<'a> {
    /// The file that the module was lowered from.
    pub(super) source: &'a Tree,
    /// The module as MLIR prints it in generic form, or the file itself.
    pub(super) tree: &'a Tree,
    values: OnceCell<Values>,
}

impl<'a> Subject<'a> {
    pub fn new(source: &'a Tree, generic: &'a Tree) -> Self {
        Self {
            source,
            tree: generic,
            values: OnceCell::new(),
        }
    }

    /// For structural queries only.
    pub fn written(source: &'a Tree) -> Self {
        Self::new(source, source)
    }

    pub(super) fn is_written(&self) -> bool {
        std::ptr::eq(self.source, self.tree)
    }

    fn values(&self) -> &Values {
        self.values.get_or_init(|| Values::new(self.tree))
    }

    /// A module that MLIR wrapped around the file is not the user's, and is never selected.
    fn selectable(&self) -> std::ops::Range<usize> {
        usize::from(!self.is_written() && !self.source.has_own_module())
            ..self.tree.operations().len()
    }

    pub(super) fn parts(&self, index: usize) -> Parts<'a> {
        self.tree
            .parts(&self.tree.operations()[index])
            .unwrap_or_default()
    }

    pub(super) fn name(&self, index: usize) -> String {
        self.tree.name(&self.tree.operations()[index]).into_owned()
    }

    pub(super) fn is_recovered(&self, index: usize) -> bool {
        self.parts(index)
            .attribute(crate::lower::RECOVERED)
            .is_some()
    }

    fn holds(&self, predicate: &Predicate, index: usize) -> bool {
        let name = || self.tree.name(&self.tree.operations()[index]);
        match predicate {
            Predicate::Operation(wanted) => name() == *wanted,
            Predicate::Dialect(wanted) => name().split('.').next() == Some(wanted),
            Predicate::Attribute(key, wanted) => {
                let parts = self.parts(index);
                let mut all = parts.attributes.iter();
                let found = all.find(|entry| unquote(&entry.name.text) == *key);
                found.is_some_and(|it| {
                    wanted
                        .as_ref()
                        .is_none_or(|value| is_value(it.value(), value))
                })
            }
            Predicate::Not(inner) => !self.holds(inner, index),
            Predicate::All(all) => all.iter().all(|it| self.holds(it, index)),
            Predicate::Any(all) => all.iter().any(|it| self.holds(it, index)),
        }
    }

    fn children(&self, index: usize) -> impl Iterator<Item = usize> {
        let regions = self.tree.operations()[index].regions();
        regions.flat_map(|region| self.tree.children(region))
    }

    fn producers(&self, index: usize) -> impl Iterator<Item = usize> {
        let values = self.values();
        values
            .uses(index)
            .filter_map(|found| values.producer(found))
    }

    /// The selection and all that `step` leads to from it.
    fn grow(
        &self,
        mut pending: Vec<usize>,
        mut step: impl FnMut(usize, &mut Vec<usize>) -> Result<(), String>,
    ) -> Result<Vec<usize>, String> {
        let mut is_reached = vec![false; self.tree.operations().len()];
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut is_reached[index], true) {
                step(index, &mut pending)?;
            }
        }
        Ok(self
            .selectable()
            .filter(|&index| is_reached[index])
            .collect())
    }

    fn follow(&self, selection: Vec<usize>, with_operands: bool) -> Result<Vec<usize>, String> {
        let symbols = Symbols::new(self.tree);
        self.grow(selection, |index, pending| {
            let name = self.name(index);
            if self.is_recovered(index) {
                return Err(format!(
                    "`{name}` was recovered, so what it refers to is unknown; register its syntax"
                ));
            }
            if self.tree.registry().get(&name).is_none() && let Some(symbol) = symbols.mentioned(index).first() {
                return Err(format!("`{name}` mentions {symbol}, but is not in the registry, so that cannot be followed"));
            }
            pending.extend(self.children(index));
            pending.extend(symbols.references(index).into_iter().filter_map(|it| it.1));
            if with_operands {
                pending.extend(self.producers(index));
            }
            Ok(())
        })
    }

    fn select(&self, stage: &Stage, mut selection: Vec<usize>) -> Result<Answer, String> {
        let names = || selection.iter().map(|&index| self.name(index));
        let selected = match stage {
            Stage::Filter(predicate) => {
                selection.retain(|&index| self.holds(predicate, index));
                selection
            }
            Stage::Children => sorted(selection.iter().flat_map(|&it| self.children(it))),
            Stage::Defs => sorted(selection.iter().flat_map(|&it| self.producers(it))),
            Stage::Users => {
                let is_selected = |producer| selection.binary_search(&producer).is_ok();
                self.selectable()
                    .filter(|&it| self.producers(it).any(is_selected))
                    .collect()
            }
            Stage::Subtree => self.grow(selection, |index, pending| {
                pending.extend(self.children(index));
                Ok(())
            })?,
            Stage::Reachable => self.follow(selection, false)?,
            Stage::Closure => self.follow(selection, true)?,
            Stage::Names => return Ok(Answer::Names(names().collect())),
            Stage::Tally => return Ok(tally(names())),
            Stage::Count => return Ok(Answer::Count(selection.len())),
            Stage::Json => return Ok(Answer::Json(self.json(&Answer::Operations(selection)))),
        };
        Ok(Answer::Operations(selected))
    }

    pub fn run(&self, query: &Query) -> Result<Answer, Error> {
        let everything = Answer::Operations(self.selectable().collect());
        query
            .stages
            .iter()
            .try_fold(everything, |answer, (stage, position)| {
                match (answer, stage) {
                    (Answer::Operations(selection), _) => {
                        self.select(stage, selection).map_err(|message| Error {
                            line: position.line,
                            column: position.column,
                            message,
                        })
                    }
                    (Answer::Names(names), Stage::Tally) => Ok(tally(names.into_iter())),
                    (Answer::Names(names), Stage::Count) => Ok(Answer::Count(names.len())),
                    (Answer::Tally(counts), Stage::Count) => Ok(Answer::Count(counts.len())),
                    // The parser lets nothing but `json` follow here.
                    (answer, _) => Ok(Answer::Json(self.json(&answer))),
                }
            })
    }
}

/// A value matches with or without its type, and a string or symbol by its contents.
fn is_value(printed: &str, wanted: &str) -> bool {
    let literal = split_typed(printed).0;
    let number = |text: &str| text.parse::<f64>().ok().filter(|_| literal.contains('.'));
    printed == wanted
        || unquote(literal) == wanted
        || literal
            .strip_prefix('@')
            .is_some_and(|name| unquote(name) == wanted)
        || number(literal).is_some_and(|found| Some(found) == number(wanted))
}

fn sorted(indices: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut indices: Vec<_> = indices.collect();
    indices.sort_unstable();
    indices.dedup();
    indices
}

fn tally(names: impl Iterator<Item = String>) -> Answer {
    let mut counts = BTreeMap::new();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    Answer::Tally(counts)
}
