//! Turns a conversion's description into the converters, patterns and target of a run.

use super::{Announce, Conversion, Reach, Run};
use crate::conversion::fitness::Fitness;
use crate::conversion::progress::{LAST_RESORT, Progress};
use crate::conversion::target::Target;
use crate::conversion::{Body, Folding, Pattern, declared, llvm, rounds};
use crate::ffi::conversion::OwnedConverter;
use crate::ir::witness;
use crate::rewrite::{OwnedPatterns, Snapshot};
use crate::{Identifier, Op, Result, ensure, watch};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;

impl Conversion {
    pub(super) fn llvm_converter(&self) -> Option<usize> {
        self.patterns.iter().find_map(|pattern| match pattern {
            Pattern::Llvm { converter, .. } => Some(*converter),
            _ => None,
        })
    }

    pub(super) fn prepare(self, root: Op, step: Announce) -> Result<(Rc<Run>, OwnedPatterns)> {
        let (options, context) = (self.options, root.context());
        let progress = Rc::new(Progress::new(
            options.rollback,
            options.timed,
            options.analysis,
        ));
        if options.trace {
            progress.trace.start();
        }
        let to_llvm = self.llvm_converter();
        if to_llvm.is_some() {
            // Upstream's patterns declare such functions as `malloc` there.
            ensure!(
                root.outermost().is_module(),
                "lowering to 'llvm' needs a module around the ops"
            );
            context.require_dialect("llvm")?;
        }
        let own =
            |(index, rules)| OwnedConverter::new(rules, root, to_llvm == Some(index), &progress);
        let converters: Vec<_> = self.converters.into_iter().enumerate().map(own).collect();
        let borrowed: Vec<_> = converters.iter().map(|converter| converter.get()).collect();

        let local_roots = rounds::local_roots(&self.patterns).filter(|_| !self.is_observed);
        let (patterns, mut target) = (OwnedPatterns::new(context), Target::default());
        let (set, mut structural, mut reaches) = (patterns.get(), Vec::new(), FxHashMap::default());
        let mut note = |name: Identifier, reach: Reach| {
            let widest = reaches.entry(name.bytes().as_ptr()).or_insert(reach);
            *widest = reach.max(*widest);
        };
        for pattern in self.patterns {
            match pattern {
                Pattern::Rooted {
                    name,
                    root: op,
                    benefit,
                    body,
                } => {
                    match body {
                        Body::Rename { .. } => note(name, Reach::Root),
                        _ => note(name, Reach::Nothing),
                    }
                    body.add_to(set, (name, op, benefit), &borrowed, &progress, root)?;
                }
                Pattern::Declared {
                    patterns,
                    converter,
                } => {
                    let converter = converter.map(|index| borrowed[index]);
                    for pattern in patterns {
                        match pattern.matches_root_alone() {
                            true => note(pattern.name, Reach::Root),
                            false => note(pattern.name, Reach::Wide),
                        }
                        declared::add(pattern, set, converter, &progress, root)?;
                    }
                }
                Pattern::Llvm {
                    converter,
                    dialects,
                } => {
                    let converter = borrowed[converter];
                    llvm::add(&dialects, set, converter, context)?;
                    target.last_word = Some(Box::new(move |op| llvm::is_legal(op, converter)));
                }
                Pattern::Structural { converter, family } => {
                    structural.push((family, borrowed[converter]));
                    let rules = family.add_to(set, context, borrowed[converter])?;
                    rules.into_iter().for_each(|rule| target.add(rule));
                }
            }
        }
        // These come last, so that a user's rule for an op overrides the structural one.
        self.rules.into_iter().for_each(|rule| target.add(rule));

        let run = Rc::new(Run {
            options,
            step,
            watcher: watch::current(),
            witness: witness::current(),
            fitness: Fitness {
                folds: options.folding != Folding::Never,
                structural,
            },
            finish_line: Op::create_module(root.location()),
            reaches,
            progress,
            target,
            originals: Snapshot::take(root),
            local_roots,
            round: RefCell::default(),
            _converters: converters,
            first_answers: RefCell::default(),
            in_hand: RefCell::default(),
            retrying: RefCell::default(),
            stuck: RefCell::default(),
        });
        let shared = Rc::clone(&run);
        let name = context.identifier(LAST_RESORT.as_bytes());
        set.add(None, 0, name, move |found| shared.last_resort(found))?;
        Ok((run, patterns))
    }
}
