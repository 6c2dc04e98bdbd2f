//! What the patterns of one greedy run, or of one pipeline, have in common.
//!
//! MLIR's greedy driver cannot be stopped, and does not fail for a pattern. So once one has broken
//! the run, no pattern matches any more, and whoever started the run must fail it.

use super::declared::Miss;
use super::{Ending, Match, Trace};
use crate::edit::{Editor, Mode, blame};
use crate::{Diagnostic, Identifier, Op, Severity};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// By default a run may make this many rewrites, and so many more for each op.
const REWRITES_IN_ANY_RUN: u64 = 50_000;
const REWRITES_PER_OP: u64 = 100;

#[derive(Clone, Default)]
pub struct Oversight(Rc<State>);

#[derive(Default)]
struct State {
    is_broken: Cell<bool>,
    rewrites: Cell<u64>,
    /// `None` is the default, until a run is long enough to be worth counting its ops.
    most_rewrites: Cell<Option<u64>>,
    editor: RefCell<Option<Box<Editor>>>,
    trace: Trace,
}

/// What a pattern says of its work.
pub enum Reply {
    Rewrote,
    Declined,
    /// `Miss::Broke` breaks the run.
    Missed(Miss),
}

impl Oversight {
    pub fn new(most_rewrites: Option<u64>) -> Self {
        let oversight = Self::default();
        oversight.0.most_rewrites.set(most_rewrites);
        oversight
    }

    pub fn trace(&self) -> &Trace {
        &self.0.trace
    }

    pub fn is_broken(&self) -> bool {
        self.0.is_broken.get()
    }

    /// Has the pattern `name` work on a match with the editor, which it gives back.
    /// The answer is for the driver.
    pub fn attempt(
        &self,
        name: Identifier,
        &Match { op, rewriter }: &Match,
        pattern: impl FnOnce(Box<Editor>) -> (Box<Editor>, Reply),
    ) -> bool {
        if self.is_broken() {
            return false;
        }
        let (location, top) = (op.location(), op.outermost());
        let make = || Box::new(Editor::watched(rewriter, Mode::Immediate));
        let mut editor = self.0.editor.take().unwrap_or_else(make);
        editor.begin(rewriter, name, op);
        editor.begin_greedy(op.parent().unwrap_or(op));
        let trial = self.trace().begin(|| name.text().into_owned(), op, 0);
        let (mut editor, reply) = pattern(editor);

        let mut problems = Vec::new();
        if let Reply::Missed(Miss::Broke(problem)) = &reply {
            problems.push(Diagnostic::error(location, problem));
        }
        if let Err(error) = editor.finish_greedy() {
            problems.extend(error.into_diagnostics(location));
        }
        // After a failure the driver would go on with the op, which may be gone.
        let rewrote = matches!(reply, Reply::Rewrote) || editor.matched().is_none();
        self.0.editor.replace(Some(editor));
        if rewrote && let Some(most) = self.count_rewrite(top) {
            let problem = format!(
                "the IR had not settled after {most} rewrites: a pattern may report success \
                 without making progress, or undo another's work"
            );
            problems.push(Diagnostic::error(location, problem));
        }
        for problem in &problems {
            self.0.is_broken.set(true);
            let message = format!("pattern \"{}\" failed: {}", name.text(), problem.message);
            problem.location.emit(Severity::Error, &message);
        }
        self.trace().end(trial, || match (problems.first(), reply) {
            (Some(problem), _) => Ending::Failed(problem.message.clone()),
            (_, Reply::Missed(Miss::Raised(text))) => Ending::Failed(text),
            _ if rewrote => Ending::Applied,
            (_, Reply::Missed(miss)) => Ending::NoMatch(Some(miss.to_string())),
            _ => Ending::NoMatch(None),
        });
        rewrote
    }

    /// The limit, if this rewrite passes it.
    fn count_rewrite(&self, top: Op) -> Option<u64> {
        let State {
            rewrites,
            most_rewrites,
            ..
        } = &*self.0;
        rewrites.update(|count| count + 1);
        if most_rewrites.get().is_none() && rewrites.get() > REWRITES_IN_ANY_RUN {
            let mut most = REWRITES_IN_ANY_RUN;
            top.walk(|_| most += REWRITES_PER_OP);
            most_rewrites.set(Some(most));
        }
        most_rewrites.get().filter(|&most| rewrites.get() > most)
    }

    /// Names the pattern behind the first error that the verifier found in `root`.
    pub fn blame(&self, root: Op, diagnostics: &mut [Diagnostic]) {
        if let Some(editor) = &*self.0.editor.borrow() {
            blame(root, diagnostics, |ops| editor.author_of(ops));
        }
    }
}
