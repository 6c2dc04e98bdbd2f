//! What threads share about a context: its lock, its queue of jobs, and the signals of the bridge.

use super::crash::{Caller, Running};
use super::handles::{Anchor, AnchorRef};
use super::poll::Poller;
use super::{Job, Session, pool};
use crate::terms::Word;
use crossbeam_utils::CachePadded;
use parking_lot::{Mutex, MutexGuard};
use rustler::{Encoder, Env, LocalPid, Term};
use std::collections::VecDeque;
use std::sync::atomic::Ordering::{Acquire, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, OnceLock};
use std::thread::{self, Thread};
use std::time::Duration;

/// How long a scheduler waits for a lock that only other quick calls can be holding.
const QUICK_LOCK_WAIT: Duration = Duration::from_micros(200);

/// A callback without the relay waits for each cache line that both cores write. The padding here
/// and in `Host`, with the order of `Session`'s fields, saves a folder a seventh of its time.
pub struct Shared {
    session: CachePadded<Mutex<Session>>,
    queue: CachePadded<Mutex<Queue>>,
    /// True from the start of an outermost job to its end.
    in_job: AtomicBool,
    lease: CachePadded<Lease>,
    signals: CachePadded<Signals>,
    pub(super) running: Running,
    /// Why MLIR crashed. The context then counts as in a job for good.
    crash: OnceLock<String>,
}

#[derive(Default)]
struct Lease {
    /// The process whose callback may use the context now, and the serial of its scope.
    borrower: Mutex<Option<(LocalPid, u64)>>,
    /// There is a borrower, so a job is not holding the session for long.
    is_lent: AtomicBool,
}

/// All that a worker and a host poll.
#[derive(Default)]
struct Signals {
    /// Counts the events that a worker in a callback must look at.
    events: AtomicU64,
    worker_sleeps: AtomicBool,
    poller: Poller,
}

#[derive(Default)]
struct Queue {
    jobs: VecDeque<Job>,
    dropped_anchors: Vec<usize>,
    abandoned: bool,
    /// A task of the pool is draining this queue, or is about to.
    scheduled: bool,
    worker: Option<Thread>,
}

impl Shared {
    pub fn create(session: Session) -> AnchorRef {
        AnchorRef::new(Anchor::Context(Arc::new(Self {
            session: Mutex::new(session).into(),
            queue: CachePadded::default(),
            in_job: AtomicBool::new(false),
            lease: CachePadded::default(),
            signals: CachePadded::default(),
            running: Running::default(),
            crash: OnceLock::new(),
        })))
    }

    /// Stands in for the context of a block that has none yet.
    pub fn scratch(env: Env<'_>) -> Term<'_> {
        static SCRATCH: Mutex<Option<AnchorRef>> = Mutex::new(None);
        let mut scratch = SCRATCH.lock();
        // Reloading the library makes its earlier resources unknown to the VM.
        scratch.take_if(|it| it.encode(env).try_get_resource::<Anchor>().is_none());
        let create = || Shared::create(Session::scratch());
        scratch.get_or_insert_with(create).encode(env)
    }

    /// For the worker whose turn it is.
    pub fn lock(&self) -> MutexGuard<'_, Session> {
        self.session.lock()
    }

    /// For a worker that begins its turn. A quick call may have crashed while it waited.
    pub fn lock_unless_lost(&self) -> Option<MutexGuard<'_, Session>> {
        let session = self.crash().is_none().then(|| self.lock());
        session.filter(|_| self.crash().is_none())
    }

    /// For a scheduler, which must never wait long.
    pub fn lock_briefly(&self) -> Option<MutexGuard<'_, Session>> {
        self.session.try_lock_for(QUICK_LOCK_WAIT)
    }

    /// The session, if the calling process may use it right now.
    #[inline(always)]
    pub fn admit(&self, env: Env) -> Option<MutexGuard<'_, Session>> {
        if self.in_job.load(Acquire) && !self.lease.is_lent.load(Acquire) {
            return None;
        }
        self.lock_briefly().filter(|session| {
            let is_borrower = || session.borrower().is_some_and(|it| is_caller(it.0, env));
            (session.running_jobs == 0 || is_borrower()) && self.crash().is_none()
        })
    }

    pub fn scope_open_to(&self, env: Env) -> Option<u64> {
        let (borrower, serial) = (*self.lease.borrower.lock())?;
        is_caller(borrower, env).then_some(serial)
    }

    /// Publishes who may use the context. Call it after each change to the innermost scope.
    pub fn publish_borrower(&self, session: &Session) {
        self.lend_to(session.borrower());
    }

    fn lend_to(&self, borrower: Option<(LocalPid, u64)>) {
        *self.lease.borrower.lock() = borrower;
        self.lease.is_lent.store(borrower.is_some(), Release);
    }

    pub fn begin_job(&self, session: &mut Session) {
        session.running_jobs += 1;
        // What a callback needed a worker for may take the driver as long to digest.
        session
            .scopes
            .last_mut()
            .into_iter()
            .for_each(|scope| (scope.relay, scope.is_revoked) = (false, false));
        self.in_job.store(true, Release);
        self.publish_borrower(session);
    }

    pub fn end_job(&self, session: &mut Session) {
        session.running_jobs -= 1;
        self.in_job.store(session.running_jobs > 0, Release);
        self.publish_borrower(session);
    }

    /// Fails with the cause if MLIR has crashed in this context.
    pub fn submit(self: &Arc<Self>, job: Job) -> Result<(), &str> {
        let (nested, mut job) = (job.nested_in.is_some(), Some(job));
        self.enqueue(|queue| queue.jobs.extend(job.take_if(|_| self.crash().is_none())));
        if nested {
            self.signal_worker();
        }
        job.and(self.crash()).map_or(Ok(()), Err)
    }

    pub fn crash(&self) -> Option<&str> {
        self.crash.get().map(String::as_str)
    }

    /// Closes the context for good, and gives the callers of the queued jobs. Works once.
    pub(super) fn lose(&self, cause: &str) -> Option<Vec<Caller>> {
        let jobs = {
            let mut queue = self.queue.lock();
            self.crash.set(cause.to_owned()).ok()?;
            std::mem::take(&mut queue.jobs)
        };
        self.in_job.store(true, Release);
        self.lend_to(None);
        Some(jobs.iter().map(|job| job.caller.clone()).collect())
    }

    pub fn take_nested_job(&self, serial: u64) -> Option<Job> {
        let jobs = &mut self.queue.lock().jobs;
        let position = jobs.iter().position(|job| job.nested_in == Some(serial))?;
        jobs.remove(position)
    }

    /// Called by the garbage collector, on a scheduler.
    pub fn drop_anchor(self: &Arc<Self>, key: usize) {
        match self.session.try_lock() {
            Some(mut session) if session.table.is_spare_anchor(key) => {
                session.table.drop_anchor(key)
            }
            _ => self.enqueue(|queue| queue.dropped_anchors.push(key)),
        }
    }

    /// Called by the garbage collector when the last handle into the context has gone.
    pub fn abandon(self: &Arc<Self>) {
        self.enqueue(|queue| queue.abandoned = true);
    }

    fn enqueue(self: &Arc<Self>, add: impl FnOnce(&mut Queue)) {
        let mut queue = self.queue.lock();
        add(&mut queue);
        if !std::mem::replace(&mut queue.scheduled, true) {
            drop(queue);
            self.schedule();
        }
    }

    fn schedule(self: &Arc<Self>) {
        let shared = Arc::clone(self);
        pool::spawn(move || shared.take_turn());
    }

    /// Runs one job, then goes to the back of the pool's queue so that other contexts get a turn.
    fn take_turn(self: Arc<Self>) {
        let (job, dropped_anchors, abandoned) = {
            let mut queue = self.queue.lock();
            queue.worker = Some(thread::current());
            let dropped_anchors = std::mem::take(&mut queue.dropped_anchors);
            let abandoned = std::mem::take(&mut queue.abandoned);
            (queue.jobs.pop_front(), dropped_anchors, abandoned)
        };
        if abandoned {
            self.lock_unless_lost()
                .into_iter()
                .for_each(|mut it| it.destroy());
        } else if !dropped_anchors.is_empty()
            && let Some(mut session) = self.lock_unless_lost()
        {
            session.sweep(&dropped_anchors);
        }
        job.into_iter().for_each(Job::run);

        let mut queue = self.queue.lock();
        queue.scheduled =
            !queue.jobs.is_empty() || !queue.dropped_anchors.is_empty() || queue.abandoned;
        if queue.scheduled {
            self.schedule();
        }
    }

    pub fn poller(&self) -> &Poller {
        &self.signals.poller
    }

    pub fn events(&self) -> u64 {
        self.signals.events.load(SeqCst)
    }

    pub fn signal_worker(&self) {
        self.signals.events.fetch_add(1, SeqCst);
        if self.signals.worker_sleeps.load(SeqCst) {
            self.queue.lock().worker.iter().for_each(Thread::unpark);
        }
    }

    /// Sleeps until an event after `seen`, for at most `limit`.
    pub fn sleep(&self, seen: u64, limit: Duration) {
        self.signals.worker_sleeps.store(true, SeqCst);
        if self.events() == seen {
            thread::park_timeout(limit);
        }
        self.signals.worker_sleeps.store(false, SeqCst);
    }
}

/// A local pid is one word. The VM's ordering of terms would cost a pattern 2% of its instructions.
#[inline(always)]
fn is_caller(pid: LocalPid, env: Env) -> bool {
    Word::of(pid.encode(env)) == Word::of(env.pid().encode(env))
}
