//! One conversion, from its description to its outcome.

mod last_resort;
mod prepare;

use super::fitness::Fitness;
use super::progress::Progress;
use super::rounds::{self, Round};
use super::target::Target;
use super::{ConverterRules, Fate, Pattern, PatternStats, Refusal, Rule, explain};
use crate::edit::{Editor, blame};
use crate::ffi::conversion::{Driver, Event, Folding, Legality, Mode, OwnedConverter};
use crate::ir::witness::Witness;
use crate::rewrite::{OwnedPatterns, Snapshot, Trial};
use crate::watch::{self, Watcher};
use crate::{Diagnostic, Node, Op, OpName, Result};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct Options {
    /// Ops that no rule covers fail a full conversion, and stay in a partial one.
    pub full: bool,
    pub rollback: bool,
    pub build_materializations: bool,
    pub folding: Folding,
    /// Fail unless the result verifies.
    pub verify: bool,
    /// Measure the time in each pattern.
    pub timed: bool,
    /// Give every op's fate, and leave the IR as the driver left it.
    pub analysis: bool,
    /// Keep every trial of a pattern.
    pub trace: bool,
}

/// Told before each step of the driver whether it may be long, unlike a look at one op.
pub type Announce = Box<dyn Fn(bool)>;

pub struct Conversion {
    pub options: Options,
    /// Whether the result may be verified on MLIR's threads, which cannot call back.
    pub may_use_threads: fn() -> bool,
    /// Whether a hook, or a dialect's callback, may be given IR in mid-run.
    pub is_observed: bool,
    pub rules: Vec<Rule>,
    pub converters: Vec<ConverterRules>,
    pub patterns: Vec<Pattern>,
}

pub struct Outcome {
    /// If false, the IR is as it was.
    pub succeeded: bool,
    pub diagnostics: Vec<Diagnostic>,
    /// Of the ops that stayed illegal; in an analysis, of all.
    pub fates: Vec<Fate>,
    pub stats: Vec<PatternStats>,
    pub trace: Vec<Trial>,
}

/// How much native work a pattern does. A driver goes back to its worker before any that is long.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    /// It calls back.
    Nothing,
    /// It touches no op but its root, and so is short if that is slight.
    Root,
    Wide,
}

struct Run {
    options: Options,
    step: Announce,
    /// Kept here, since the driver may go on on another thread.
    watcher: Option<Arc<dyn Watcher>>,
    witness: Option<Arc<Witness>>,
    fitness: Fitness,
    /// An op that comes after all others, so that the driver announces its end by asking about it.
    finish_line: Op,
    /// By the address of each pattern's name, which is interned. Any other pattern's is `Wide`.
    reaches: FxHashMap<*const u8, Reach>,
    progress: Rc<Progress>,
    target: Target,
    originals: Snapshot,
    /// `None` if the run must be one round.
    local_roots: Option<FxHashSet<OpName>>,
    round: RefCell<Round>,
    /// The patterns and the structural rules point at these.
    _converters: Vec<OwnedConverter>,
    /// What the target first said of each op, in an analysis.
    first_answers: RefCell<FxHashMap<Op, Option<bool>>>,
    /// At each depth, the op last found not legal, and whether it was found illegal.
    in_hand: RefCell<Vec<(Op, bool)>>,
    retrying: RefCell<Vec<(Op, usize)>>,
    stuck: RefCell<Vec<(Op, Fate)>>,
}

impl Conversion {
    /// `root` must verify, and stays in place. An error means that nothing was run.
    pub fn run(self, root: Op, step: Announce) -> Result<Outcome> {
        let (options, may_use_threads) = (self.options, self.may_use_threads);
        let is_isolated = root.name().is_isolated_from_above();
        // Nothing keeps a native pattern or a fold from erasing any other root.
        let is_safe = root.is_module() || self.llvm_converter().is_none();
        let drives_root = is_isolated && root.result_count() == 0 && is_safe;
        let (run, patterns) = self.prepare(root, step)?;
        let (converted, mut diagnostics) = root.context().capture(|| {
            let rounds = run.divide(root).unwrap_or_else(|| {
                let ops = match drives_root {
                    true => vec![root],
                    false => run.children_to_convert(root),
                };
                vec![Round::whole(root, ops, &run.originals)]
            });
            // The run asks its watcher itself, and a pattern may end on another thread. Going
            // without oversight also saves an Elixir pattern 4% of its time.
            watch::with_oversight(root.context(), false, || run.drive(patterns, rounds))
        });
        let mut succeeded = converted && !run.progress.is_doomed();
        if succeeded && options.verify {
            root.context().enable_threading(may_use_threads());
            let verified = root.verify();
            root.context().enable_threading(false);
            diagnostics.extend(verified.unwrap_or_else(|error| {
                succeeded = false;
                let mut found = error.into_diagnostics(root.location());
                blame(root, &mut found, |ops| run.progress.author_of(ops));
                found
            }));
        }
        if run.progress.is_doomed() {
            // A run that was wound down leaves casts that no one was asked about.
            diagnostics.retain(|it| !it.message.starts_with("failed to legalize unresolved"));
        }
        let fates = run.fates();
        diagnostics.extend(run.progress.take_errors());
        diagnostics.extend(explain::diagnostics(&fates));
        if !succeeded && !options.analysis {
            run.originals.restore();
        }

        let stats = run.progress.take_stats();
        Ok(Outcome {
            succeeded,
            diagnostics,
            fates,
            stats,
            trace: run.progress.trace.take(),
        })
    }
}

impl Run {
    /// Several rounds leave the root out, so the driver must have nothing to do or to say about it.
    fn divide(&self, root: Op) -> Option<Vec<Round>> {
        let roots = self.local_roots.as_ref()?;
        if self.options.analysis || !root.is_module() {
            return None;
        }
        let may_stay = (self.target.is_legal(root).ok()?).unwrap_or(!self.options.full);
        let is_entered = !self.target.is_recursively_legal(root).ok()?;
        (may_stay && is_entered).then(|| rounds::divide(root, roots, &self.originals))?
    }

    /// A round that fails does not end the run, which goes on to find the ops that stay illegal.
    fn drive(&self, patterns: OwnedPatterns, rounds: Vec<Round>) -> bool {
        let (patterns, recursive_ops) = (patterns.freeze(), self.target.recursive_ops());
        let mut converted = true;
        for round in rounds {
            let mode = Mode {
                full: self.options.full,
                rollback: self.options.rollback,
                build_materializations: self.options.build_materializations && converted,
                folding: self.options.folding,
                recursive_ops: &recursive_ops,
            };
            let ops = [&round.ops[..], &[self.finish_line]].concat();
            self.round.replace(round);
            converted &= patterns.convert(&ops, &mode, self);
            self.progress.props.release();
            if converted && self.progress.editor_says(Editor::has_reshaped) {
                self.check_round();
            }
            self.progress.forget_round();
        }
        converted
    }

    /// The driver empties the uses of what it erases.
    fn check_round(&self) {
        for &tree in &self.round.borrow().trees {
            if let Err(problem) = Node::Op(tree).check_whole() {
                let message = format!("after the conversion, {problem}");
                (self.progress).stop_with(Diagnostic::error(tree.location(), message));
            }
        }
    }

    fn children_to_convert(&self, root: Op) -> Vec<Op> {
        match self.legality(root) {
            Legality::Legal if self.is_recursively_legal(root) => return Vec::new(),
            Legality::Legal => {}
            _ => self.give_up_on(root, Some(Refusal::Root)),
        }
        root.children().collect()
    }
}

impl Driver for Run {
    fn erased(&self, op: Option<Op>, block: Option<crate::Block>) {
        self.witness.as_ref().inspect(|it| it.erased(op, block));
    }

    fn observe(&self, event: &Event<'_>) {
        let mut may_be_long = self.progress.observe(event);
        if let Some(op) = event.op
            && let reach = self.reaches.get(&event.name.as_ptr())
            && reach != Some(&Reach::Nothing)
        {
            self.progress.note_native(op);
            may_be_long = reach != Some(&Reach::Root) || !op.is_slight();
        }
        (self.step)(may_be_long);
    }

    fn is_recursively_legal(&self, op: Op) -> bool {
        if self.progress.probe.is_active() {
            return false;
        }
        let asked = || self.progress.ask(|| self.target.is_recursively_legal(op));
        let answer = (op != self.finish_line).then(asked).flatten();
        (self.step)(true);
        answer.unwrap_or(false)
    }

    fn legality(&self, op: Op) -> Legality {
        if self.progress.probe.intercepts(op) {
            return Legality::Legal;
        }
        (self.step)(op == self.finish_line);
        if op == self.finish_line {
            return Legality::Legal;
        }
        if let Some(why) = self.watcher.as_ref().and_then(|it| it.why_cancelled()) {
            (self.progress).stop_with(Diagnostic::error(op.location(), why));
        }
        let Some(answer) = self.progress.ask(|| self.target.is_legal(op)) else {
            return Legality::Legal;
        };
        if self.options.analysis {
            self.first_answers.borrow_mut().entry(op).or_insert(answer);
        }
        if answer == Some(true) || self.progress.is_stopped() {
            return Legality::Legal;
        }
        let depth = self.progress.depth();
        if !self.fitness.admits(op, &self.progress, &self.step) {
            return Legality::Legal;
        }
        let mut in_hand = self.in_hand.borrow_mut();
        in_hand.truncate(depth);
        in_hand.push((op, answer.is_some()));
        // A partial conversion would call its retry a success, and go on to the ops inside.
        let is_retried = self.retrying.borrow().last().is_some_and(|it| it.0 == op);
        match answer.is_some() || is_retried {
            true => Legality::Illegal,
            false => Legality::NoOpinion,
        }
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        Node::free_all(&[self.finish_line.into()]);
    }
}
