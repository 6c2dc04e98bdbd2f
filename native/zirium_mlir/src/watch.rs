//! Who waits for the work on this thread: they can cancel it, and are told if MLIR crashes in it.

use crate::ffi::actions::{Action, Handler, handle_actions};
use crate::ffi::crash::{self, Report};
use crate::ir::witness;
use crate::{Context, Op, Severity};
use std::cell::{Cell, RefCell};
use std::sync::Arc;

const SWEEP: &[u8] = b"GreedyPatternRewriteIteration";

pub trait Watcher: Send + Sync {
    fn why_cancelled(&self) -> Option<String>;
    /// Says that the watched thread will never run again. Its context must not be used or freed.
    fn crashed(&self, cause: &str);
}

thread_local! {
    static WATCHER: RefCell<Option<Arc<dyn Watcher>>> = const { RefCell::new(None) };
    /// Whether the innermost action is a sweep of the greedy driver.
    static IN_SWEEP: Cell<bool> = const { Cell::new(false) };
    /// The op that the innermost pass runs on, if that pass would replace it.
    static SPARED: Cell<Option<Op>> = const { Cell::new(None) };
}

/// Puts the previous watcher back when dropped.
pub struct Watching(Option<Arc<dyn Watcher>>, Option<Report>);

pub fn start(watcher: Option<Arc<dyn Watcher>>) -> Watching {
    let report =
        |watcher: Arc<dyn Watcher>| Box::new(move |cause: &str| watcher.crashed(cause)) as _;
    let outer = crash::report_to(watcher.clone().map(report));
    Watching(WATCHER.replace(watcher), outer)
}

impl Drop for Watching {
    fn drop(&mut self) {
        crash::report_to(self.1.take());
        WATCHER.set(self.0.take());
    }
}

pub(crate) fn current() -> Option<Arc<dyn Watcher>> {
    WATCHER.with_borrow(Clone::clone)
}

/// Work that was cancelled has skipped steps without failing, so its caller must ask this.
pub fn why_cancelled() -> Option<String> {
    WATCHER.with_borrow(|it| it.as_ref()?.why_cancelled())
}

/// Makes passes and greedy rewrites in `context` wind down once their watcher has cancelled them,
/// or stops doing so. Gives the setting that it had.
pub(crate) fn oversee_drivers(context: Context, is_on: bool) -> bool {
    handle_actions::<Overseer>(context, is_on)
}

/// Has that setting while `work` runs, which must not destroy the context.
pub fn with_oversight<R>(context: Context, is_on: bool, work: impl FnOnce() -> R) -> R {
    struct Outer(Context, bool);
    impl Drop for Outer {
        fn drop(&mut self) {
            oversee_drivers(self.0, self.1);
        }
    }
    let _outer = Outer(context, oversee_drivers(context, is_on));
    work()
}

struct Overseer;

impl Handler for Overseer {
    fn handle(action: &Action<'_>) {
        run_unless_cancelled(action);
        if action.tag == SWEEP {
            witness::current().inspect(|it| it.after_sweep());
        }
    }
}

fn run_unless_cancelled(action: &Action<'_>) {
    let tag = action.tag;
    let in_sweep = IN_SWEEP.get();
    // A sweep must run to find that nothing changes any more.
    // A conversion ends by itself, and may abort if a pattern is withheld from it.
    let may_skip = tag == b"pass-execution" || (in_sweep && tag == b"apply-pattern");
    if may_skip && why_cancelled().is_some() {
        return;
    }
    IN_SWEEP.set(tag == SWEEP);
    run_sparing_root(action);
    IN_SWEEP.set(in_sweep);
}

/// These passes run on any op, and free a function even while the pass manager stands on it.
fn run_sparing_root(action: &Action<'_>) {
    if !action.pass.is_empty() {
        let replaces =
            action.pass.starts_with(b"convert-to-") || action.pass.starts_with(b"convert-func-to-");
        let outer = SPARED.replace(action.op.filter(|op| replaces && !op.is_module()));
        action.run();
        SPARED.set(outer);
    } else if let Some(op) = SPARED.get()
        && action.op == Some(op)
        && action.tag == b"apply-pattern"
    {
        let text = format!(
            "'{}' is not converted, because the pass runs on it",
            op.name()
        );
        op.location().emit(Severity::Warning, &text);
    } else {
        action.run();
    }
}
