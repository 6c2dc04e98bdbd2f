//! The state of a run: which patterns are at work, what they came to, and whether to go on.

use super::props::Props;
use super::{Answer, Stop};
use crate::edit::{Editor, Probe, Rewriter};
use crate::ffi::conversion::Event;
use crate::rewrite::declared::Miss;
use crate::rewrite::{Ending, Trace};
use crate::{Diagnostic, Location, Op, OpName, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The name of the pattern that is tried when all others have failed.
pub const LAST_RESORT: &str = "zirium.last_resort";

/// Why a pattern did not convert an op.
#[derive(Clone, Debug)]
pub enum Refusal {
    Declined,
    /// A declarative pattern did not match.
    Missed(Miss),
    /// The driver, or a native pattern, gave up without saying why.
    NotCalled,
    /// No conversion accepts the type of an operand or a result.
    Unconverted(Type),
    /// An operand became none or several values, and the pattern takes one.
    NeedsOneToN,
    /// It made this op, which could not be legalized in turn.
    Produced(OpName),
    /// It would replace the op that the conversion was called on.
    Root,
}

#[derive(Clone, Debug)]
pub struct Attempt {
    pub pattern: String,
    pub refusal: Refusal,
}

#[derive(Clone, Debug)]
pub enum Verdict {
    Legal,
    /// By this pattern; or by folding, or together with the op around it.
    Converted(Option<String>),
    /// It fails the conversion.
    Illegal(Vec<Attempt>),
    /// A partial conversion leaves it alone.
    Unknown(Vec<Attempt>),
}

#[derive(Clone, Debug)]
pub struct Fate {
    pub name: OpName,
    pub location: Location,
    pub verdict: Verdict,
}

#[derive(Clone, Default, Debug)]
pub struct PatternStats {
    pub name: String,
    pub root: Option<OpName>,
    pub calls: u64,
    pub applied: u64,
    /// Without the time of the patterns that converted its new ops.
    pub time: Duration,
}

struct Frame {
    pattern: usize,
    is_last_resort: bool,
    op: Op,
    mark: usize,
    trial: Option<usize>,
    refusal: Option<Refusal>,
    started: Option<Instant>,
    nested_time: Duration,
}

#[derive(Default)]
struct Books {
    indices: FxHashMap<usize, usize>,
    patterns: Vec<PatternStats>,
    frames: Vec<Frame>,
    /// The failed attempts on the outermost op in hand.
    failed: Vec<(usize, Refusal)>,
    failed_on: Option<Op>,
    converted: FxHashMap<Op, usize>,
    declined_types: FxHashSet<Type>,
    errors: Vec<Diagnostic>,
    /// Where each native pattern was tried. Its new ops get the location of the old.
    native_sites: Vec<(Location, usize)>,
}

#[derive(Default)]
pub struct Progress {
    pub rollback: bool,
    pub timed: bool,
    /// Remember which pattern converted which op.
    pub traced: bool,
    pub probe: Arc<Probe>,
    pub props: Props,
    pub trace: Trace,
    stopped: Cell<bool>,
    doomed: Cell<bool>,
    books: RefCell<Books>,
    editor: RefCell<Option<Box<Editor>>>,
}

impl Progress {
    pub fn new(rollback: bool, timed: bool, traced: bool) -> Self {
        Self {
            rollback,
            timed,
            traced,
            ..Self::default()
        }
    }

    pub fn is_stopped(&self) -> bool {
        self.stopped.get()
    }

    /// Whether the run will fail, though it may go on to find more reasons.
    pub fn is_doomed(&self) -> bool {
        self.doomed.get() || self.is_stopped()
    }

    pub fn doom(&self) {
        self.doomed.set(true);
    }

    pub fn stop_with(&self, error: Diagnostic) {
        if !self.stopped.replace(true) {
            self.books.borrow_mut().errors.push(error);
        }
    }

    /// Asks a hook, unless the run has stopped. One with no answer stops it.
    pub fn ask<T>(&self, hook: impl FnOnce() -> Answer<T>) -> Option<T> {
        let answer = if self.is_stopped() { Err(Stop) } else { hook() };
        answer.inspect_err(|Stop| self.stopped.set(true)).ok()
    }

    /// The run's one editor, which must be given back before the pattern returns.
    pub fn take_editor(&self, rewriter: Rewriter) -> Box<Editor> {
        let make = || {
            Box::new(Editor::converting(
                rewriter,
                self.rollback,
                Arc::clone(&self.probe),
            ))
        };
        self.editor.take().unwrap_or_else(make)
    }

    pub fn return_editor(&self, editor: Box<Editor>) {
        self.editor.replace(Some(editor));
    }

    /// The driver has returned, and has freed what was replaced.
    pub fn forget_round(&self) {
        self.probe.forget_candidates();
        let mut editor = self.editor.borrow_mut();
        editor.iter_mut().for_each(|it| it.forget_round());
    }

    /// False if no pattern has run.
    pub fn editor_says(&self, question: impl FnOnce(&Editor) -> bool) -> bool {
        self.editor.borrow().as_deref().is_some_and(question)
    }

    /// How many patterns are waiting for the op in hand to be legalized, or are at work on it.
    pub fn depth(&self) -> usize {
        self.books.borrow().depth()
    }

    /// Says why the innermost pattern is about to fail.
    pub fn refuse(&self, refusal: Refusal) {
        let books = &mut *self.books.borrow_mut();
        let is_real = |frame: &&mut Frame| !frame.is_last_resort;
        if let Some(frame) = books.frames.iter_mut().rfind(is_real) {
            frame.refusal = Some(refusal);
        }
    }

    /// Whether the innermost pattern has already failed on the outermost op.
    pub fn is_repeat(&self) -> bool {
        let books = self.books.borrow();
        let is_repeat = |frame: &Frame| {
            books.failed_on == Some(frame.op) && books.failed.iter().any(|it| it.0 == frame.pattern)
        };
        !books.failed.is_empty() && books.frames.last().is_some_and(is_repeat)
    }

    /// True if the driver is about to undo replacements.
    pub fn observe(&self, event: &Event<'_>) -> bool {
        let books = &mut *self.books.borrow_mut();
        let mut editor = self.editor.borrow_mut();
        if let Some(op) = event.op {
            let pattern = books.index_of(event, op);
            if books.frames.is_empty() && books.failed_on.replace(op) != Some(op) {
                books.failed.clear();
            }
            let is_last_resort = event.name == LAST_RESORT.as_bytes();
            let is_repeat =
                books.failed_on == Some(op) && books.failed.iter().any(|it| it.0 == pattern);
            let is_shown = !(is_last_resort || is_repeat || self.is_stopped());
            let name = || books.patterns[pattern].name.clone();
            let trial = is_shown.then(|| self.trace.begin(name, op, books.depth()));
            books.frames.push(Frame {
                pattern,
                is_last_resort,
                trial: trial.flatten(),
                op,
                mark: editor.as_ref().map_or(0, |editor| editor.mark()),
                refusal: None,
                started: self.timed.then(Instant::now),
                nested_time: Duration::ZERO,
            });
            return false;
        }
        let Some(frame) = books.frames.pop() else {
            return false;
        };
        self.trace
            .end(frame.trial, || self.ending(books, &frame, event.succeeded));
        let undone = editor
            .as_mut()
            .filter(|it| !event.succeeded && it.mark() != frame.mark);
        let rolls_back = undone.map(|editor| editor.roll_back(frame.mark)).is_some();
        books.record(frame, event.succeeded, self.traced);
        rolls_back
    }

    fn ending(&self, books: &Books, frame: &Frame, succeeded: bool) -> Ending {
        match &frame.refusal {
            _ if self.is_stopped() => {
                let error = books.errors.first().map(|it| it.message.as_str());
                Ending::Failed(error.unwrap_or("a callback failed").into())
            }
            _ if succeeded => Ending::Applied,
            None | Some(Refusal::Declined | Refusal::NotCalled) => Ending::NoMatch(None),
            Some(Refusal::Missed(miss)) => Ending::NoMatch(Some(miss.to_string())),
            Some(refusal) => Ending::NoMatch(Some(refusal.to_string())),
        }
    }

    /// Notes that the pattern which has just begun on `op` does its work natively.
    pub fn note_native(&self, op: Op) {
        let books = &mut *self.books.borrow_mut();
        let frame = books.frames.last().filter(|it| !it.is_last_resort);
        (books.native_sites).extend(frame.map(|it| (op.location(), it.pattern)));
    }

    /// The pattern that last made or changed one of these, and that op.
    pub fn author_of(&self, ops: &FxHashSet<Op>) -> Option<(String, Op)> {
        let (books, editor) = (self.books.borrow(), self.editor.borrow());
        let by_location = || {
            let at: FxHashMap<_, _> = ops.iter().map(|&op| (op.location(), op)).collect();
            let (place, pattern) = books
                .native_sites
                .iter()
                .rfind(|it| at.contains_key(&it.0))?;
            Some((books.patterns[*pattern].name.clone(), at[place]))
        };
        (editor.as_ref().and_then(|it| it.author_of(ops))).or_else(by_location)
    }

    pub fn note_declined(&self, ty: Type) {
        self.books.borrow_mut().declined_types.insert(ty);
    }

    /// Whether every conversion of some converter declined the type.
    pub fn was_declined(&self, ty: Type) -> bool {
        self.books.borrow().declined_types.contains(&ty)
    }

    pub fn take_attempts(&self) -> Vec<Attempt> {
        let books = &mut *self.books.borrow_mut();
        let attempt = |(pattern, refusal): (usize, Refusal)| Attempt {
            pattern: books.patterns[pattern].name.clone(),
            refusal,
        };
        books.failed.drain(..).map(attempt).collect()
    }

    pub fn converted_by(&self, op: Op) -> Option<String> {
        let books = self.books.borrow();
        let &pattern = books.converted.get(&op)?;
        Some(books.patterns[pattern].name.clone())
    }

    pub fn take_errors(&self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.books.borrow_mut().errors)
    }

    pub fn take_stats(&self) -> Vec<PatternStats> {
        let mut patterns = std::mem::take(&mut self.books.borrow_mut().patterns);
        patterns.retain(|pattern| pattern.name != LAST_RESORT);
        patterns
    }
}

impl Books {
    fn depth(&self) -> usize {
        let is_real = |frame: &&Frame| !frame.is_last_resort;
        self.frames.iter().filter(is_real).count()
    }

    fn index_of(&mut self, event: &Event<'_>, op: Op) -> usize {
        *self.indices.entry(event.pattern).or_insert_with(|| {
            self.patterns.push(PatternStats {
                name: readable_name(&String::from_utf8_lossy(event.name), op),
                root: Some(op.name()),
                ..PatternStats::default()
            });
            self.patterns.len() - 1
        })
    }

    fn record(&mut self, frame: Frame, succeeded: bool, traced: bool) {
        let is_outermost = self.depth() == 0;
        let stats = &mut self.patterns[frame.pattern];
        let was_tried = |failed: &(usize, Refusal)| failed.0 == frame.pattern;
        let is_repeat = is_outermost && !succeeded && self.failed.iter().any(was_tried);
        stats.calls += u64::from(!is_repeat);
        stats.applied += u64::from(succeeded);
        if let Some(time) = frame.started.map(|started| started.elapsed()) {
            stats.time += time.saturating_sub(frame.nested_time);
            if let Some(outer) = self.frames.last_mut() {
                outer.nested_time += time;
            }
        }
        if !is_outermost || is_repeat || frame.is_last_resort {
            return;
        }
        if succeeded {
            self.failed.clear();
            self.converted
                .extend(traced.then_some((frame.op, frame.pattern)));
        } else {
            let refusal = frame.refusal.unwrap_or(Refusal::NotCalled);
            self.failed.push((frame.pattern, refusal));
        }
    }
}

/// Upstream names its patterns after their C++ types, or not at all.
fn readable_name(name: &str, op: Op) -> String {
    match name.rsplit_once("namespace)::") {
        Some((_, class)) => format!("upstream {class}"),
        None if name.is_empty() => format!("upstream pattern for {}", op.name()),
        None => name.to_owned(),
    }
}
