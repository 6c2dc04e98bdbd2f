//! What becomes of a context, and of those who wait for it, when MLIR crashes or hangs in it.

use super::{Shared, Ticket, Turn, pool};
use crate::terms::{Word, atoms, kinds, unsettled};
use parking_lot::Mutex;
use rustler::{Encoder, Env, LocalPid, OwnedEnv, ResourceArc, Term};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use zirium_mlir::ensure;
use zirium_mlir::ffi::survive;
use zirium_mlir::watch::Watcher;

rustler::atoms! { crashed }

static CONTAINED: AtomicUsize = AtomicUsize::new(0);
static MOST_CONTAINED: AtomicUsize = AtomicUsize::new(usize::MAX);

/// How many crashes this VM has lived through. Each may have cost it a thread and memory.
pub fn count() -> usize {
    CONTAINED.load(Ordering::SeqCst)
}

pub fn allow(most: usize) {
    MOST_CONTAINED.store(most, Ordering::SeqCst);
}

/// Only contexts can be lost, so refusing new ones bounds what is never freed.
pub fn check_may_risk_another() -> zirium_mlir::Result<()> {
    let lost = count();
    ensure!(
        lost < MOST_CONTAINED.load(Ordering::SeqCst),
        "this VM has lost {lost} contexts to crashes and time limits, and keeps their threads and \
         memory, so it makes no more (`max_lost_contexts`). Restart it, and give such input to \
         Zirium.Batch with `isolated: true`"
    );
    Ok(())
}

/// A process that waits for a job.
#[derive(Clone)]
pub struct Caller {
    pub pid: LocalPid,
    pub ticket: ResourceArc<Ticket>,
}

/// The callers of a context's running job, and of those that wait for it in callbacks.
#[derive(Default)]
pub struct Running(Mutex<Vec<Caller>>);

pub struct JobWatcher {
    shared: Arc<Shared>,
    ticket: ResourceArc<Ticket>,
}

/// Counts a job as running until dropped.
pub struct Watched {
    shared: Arc<Shared>,
    _watching: zirium_mlir::watch::Watching,
}

/// The answer to every call on a lost context.
pub fn error<'a>(env: Env<'a>, cause: &str) -> Term<'a> {
    unsettled(env, atoms::error(), (crashed(), kinds::context(), cause))
}

impl Caller {
    pub fn watch(&self, shared: &Arc<Shared>) -> Watched {
        shared.running.0.lock().push(self.clone());
        let watcher = JobWatcher {
            shared: Arc::clone(shared),
            ticket: self.ticket.clone(),
        };
        Watched {
            shared: Arc::clone(shared),
            _watching: zirium_mlir::watch::start(Some(Arc::new(watcher))),
        }
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        let was_answered = self.shared.running.0.lock().pop().is_none();
        // The job was abandoned, and the pool has written its worker off.
        if was_answered {
            loop {
                std::thread::park();
            }
        }
    }
}

impl Running {
    /// Ends the time of a job, and of those that its callbacks are waiting for.
    pub(super) fn expire_from(&self, outermost: &Ticket, limit: Duration) {
        let callers = self.0.lock();
        let tickets = callers.iter().map(|it| &*it.ticket);
        let within = tickets.skip_while(|&it| !std::ptr::eq(it, outermost));
        within.for_each(|ticket| ticket.expire(limit));
    }
}

impl Watcher for JobWatcher {
    fn why_cancelled(&self) -> Option<String> {
        Some(self.ticket.cancellation()?.to_string())
    }

    fn crashed(&self, cause: &str) {
        abandon(&self.shared, cause);
    }
}

/// Gives up a context whose worker will never be heard from again.
pub(super) fn abandon(shared: &Shared, cause: &str) {
    // Several of MLIR's threads may meet the same fault.
    if let Some(callers) = shared.lose(cause) {
        CONTAINED.fetch_add(1, Ordering::SeqCst);
        answer_all(shared, callers, cause);
    }
}

/// Not for a scheduler, which cannot send these messages.
fn answer_all(shared: &Shared, mut callers: Vec<Caller>, cause: &str) {
    let running = std::mem::take(&mut *shared.running.0.lock());
    if !running.is_empty() {
        pool::write_off_worker();
    }
    callers.extend(running.into_iter().rev());
    for Caller { pid, ticket } in callers {
        _ = OwnedEnv::new().send_and_clear(&pid, |env| (ticket, error(env, cause)).encode(env));
    }
    if let Some(mut session) = shared.lock_briefly() {
        session.release_hosts();
    }
}

/// Runs MLIR on a scheduler. If it crashes the context is lost, and its worker never goes on.
/// The error is then the call's answer.
#[inline(always)]
pub fn on_scheduler<'a, R>(
    env: Env<'a>,
    shared: Option<&Arc<Shared>>,
    work: impl FnOnce() -> R,
) -> Result<R, Word<'a>> {
    survive(work).map_err(|cause| Word::of(landed(env, shared, cause)))
}

#[cold]
fn landed<'a>(env: Env<'a>, shared: Option<&Arc<Shared>>, cause: String) -> Term<'a> {
    CONTAINED.fetch_add(1, Ordering::SeqCst);
    // A driver that was being carried has left its turn behind.
    std::mem::forget(Turn::replace(None));
    let answer = error(env, &cause);
    if let Some(shared) = shared.cloned()
        && let Some(callers) = shared.lose(&cause)
    {
        // The pool may have no worker but this context's.
        std::thread::spawn(move || answer_all(&shared, callers, &cause));
    }
    answer
}
