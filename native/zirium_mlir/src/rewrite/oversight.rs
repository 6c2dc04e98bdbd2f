//! What the patterns of one greedy run, or of one pipeline, have in common.
//!
//! MLIR's greedy driver cannot be stopped, and does not fail for a pattern. So once one has broken
//! the run, no pattern matches any more, and whoever started the run must fail it.

use super::Match;
use crate::edit::{Editor, Mode, blame};
use crate::{Diagnostic, Identifier, Location, Op, Severity};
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
}

impl Oversight {
    pub fn new(most_rewrites: Option<u64>) -> Self {
        let oversight = Self::default();
        oversight.0.most_rewrites.set(most_rewrites);
        oversight
    }

    pub fn is_broken(&self) -> bool {
        self.0.is_broken.get()
    }

    /// Has the pattern `name` work on a match with the editor, which it gives back. Its error
    /// breaks the run. The answer is for the driver.
    pub fn attempt(
        &self,
        name: Identifier,
        &Match { op, rewriter }: &Match,
        pattern: impl FnOnce(Box<Editor>) -> (Box<Editor>, Result<bool, String>),
    ) -> bool {
        if self.is_broken() {
            return false;
        }
        let (location, top) = (op.location(), op.outermost());
        let make = || Box::new(Editor::watched(rewriter, Mode::Immediate));
        let mut editor = self.0.editor.take().unwrap_or_else(make);
        editor.begin(rewriter, name, op);
        editor.begin_greedy(op.parent().unwrap_or(op));
        let (mut editor, answer) = pattern(editor);

        let culprit = || format!("pattern \"{}\"", name.text());
        if let Err(problem) = &answer {
            self.fail(&culprit(), location, problem);
        }
        let rewrote = self.review(&mut editor, culprit, location, answer == Ok(true), top);
        self.0.editor.replace(Some(editor));
        rewrote
    }

    /// Verifies what a pattern touched, and counts its rewrite. True if it made one.
    pub(super) fn review(
        &self,
        editor: &mut Editor,
        culprit: impl Fn() -> String,
        location: Location,
        claims_rewrite: bool,
        top: Op,
    ) -> bool {
        let problems = editor.finish_greedy().err().into_iter();
        for problem in problems.flat_map(|it| it.into_diagnostics(location)) {
            self.fail(&culprit(), problem.location, &problem.message);
        }
        // After a failure the driver would go on with the op, which may be gone.
        let rewrote = claims_rewrite || editor.matched().is_none();
        if rewrote && let Some(most) = self.count_rewrite(top) {
            let problem = format!(
                "the IR had not settled after {most} rewrites: a pattern may report success \
                 without making progress, or undo another's work"
            );
            self.fail(&culprit(), location, &problem);
        }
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

    fn fail(&self, culprit: &str, location: Location, problem: &str) {
        self.0.is_broken.set(true);
        location.emit(Severity::Error, &format!("{culprit} failed: {problem}"));
    }

    /// Names the pattern behind the first error that the verifier found in `root`.
    pub fn blame(&self, root: Op, diagnostics: &mut [Diagnostic]) {
        if let Some(editor) = &*self.0.editor.borrow() {
            blame(root, diagnostics, |ops| editor.author_of(ops));
        }
    }
}
