//! A driver that the host's scheduler can carry from one callback to the next.
//!
//! Passing a request between two cores costs more than the few steps that a driver takes between
//! two patterns. So the driver runs in a fiber, and the host's reply resumes it on the spot. The
//! driver says when long work lies ahead, and is then handed back to its worker.
//!
//! With the setting `relay: false` no fiber is made, and the rest of this module finds none.

mod fiber;

use super::wait::{Next, wait};
use crate::session::{Failure, Session, Shared, Turn};
use fiber::{Fiber, Pauser};
use parking_lot::MutexGuard;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering::Relaxed};
use zirium_mlir::conversion::Announce;
use zirium_mlir::ffi::take_panic;
use zirium_mlir::limits;

/// How many short steps a scheduler takes in search of the next callback: about 50 µs of work.
const STEPS_ON_A_SCHEDULER: u32 = 256;

static ENABLED: AtomicBool = AtomicBool::new(false);
static FIBERS_MADE: AtomicUsize = AtomicUsize::new(0);

/// What became of the callback that the driver paused for.
type Waited = Result<(), Failure>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pause {
    Posted,
    NeedsWorker,
}

/// The driver's view of where it runs.
#[derive(Default)]
struct Pace {
    pauser: Pauser<Waited, Pause>,
    /// Zero on the worker.
    steps_left: AtomicU32,
}

/// A session's drivers, outermost first, each with its job's depth. One that a thread has is `None`.
#[derive(Default)]
struct Drivers(Vec<(usize, Option<Driver>)>);

pub(super) struct Driver {
    fiber: Fiber<Waited, Pause>,
    pace: Arc<Pace>,
    turn: Arc<Turn>,
    /// `None` once it has ended.
    pause: Option<Pause>,
    /// A panic that was contained on a scheduler, for the job to report.
    panic: Option<String>,
}

pub fn enable(enabled: bool) {
    ENABLED.store(enabled, Relaxed);
}

/// How many drivers have run in a fiber.
pub fn census() -> usize {
    FIBERS_MADE.load(Relaxed)
}

/// Pauses the driver until its callback has ended. `None` outside a fiber.
pub(super) fn await_answer(turn: &Turn) -> Option<Waited> {
    let pace: &Pace = turn.relay.get()?.downcast_ref()?;
    pace.pauser.pause(Pause::Posted)
}

impl Pace {
    /// Returns on the worker if the step may be long.
    fn step(&self, may_be_long: bool) {
        match self.steps_left.load(Relaxed) {
            0 => {}
            left if left > 1 && !may_be_long => self.steps_left.store(left - 1, Relaxed),
            _ => self.move_to_worker(),
        }
    }

    #[cold]
    #[inline(never)]
    fn move_to_worker(&self) {
        self.pauser.pause(Pause::NeedsWorker);
    }
}

/// Runs a driver, inside `Call::drive`, so that `relaying` callbacks can resume it.
///
/// From the end of such a callback the driver must announce each step to what it is given, and that
/// includes its own ending.
pub fn relayed<R>(work: impl FnOnce(Announce) -> R) -> R {
    let Some(turn) = Turn::current().filter(|_| ENABLED.load(Relaxed)) else {
        return work(Box::new(drop));
    };
    FIBERS_MADE.fetch_add(1, Relaxed);
    let (pace, mut panic) = (Arc::new(Pace::default()), None);
    assert!(
        turn.relay.set(pace.clone()).is_ok(),
        "a turn has one driver"
    );
    let own = Arc::clone(&pace);
    let work = || work(Box::new(move |may_be_long| own.step(may_be_long)));
    let result = Fiber::run(limits::get().stack_bytes, &pace.pauser, work, |fiber| {
        let driver = Driver {
            fiber,
            pace: Arc::clone(&pace),
            turn: Arc::clone(&turn),
            pause: None,
            panic: None,
        };
        panic = driver.finish(&turn);
    });
    panic.map_or(result, |text| panic!("{text}"))
}

impl Driver {
    /// The running job's driver, if it has one and no thread is using it.
    pub(super) fn take(session: &mut Session) -> Option<Self> {
        let running = session.running_jobs;
        let (depth, driver) = session.extension::<Drivers>().0.last_mut()?;
        driver.take_if(|_| *depth == running)
    }

    fn rest(self, session: &mut Session) {
        let place = session.extension::<Drivers>().0.last_mut();
        place.expect("the driver came from here").1 = Some(self);
    }

    fn resume(&mut self, waited: Waited) {
        self.pause = self.fiber.resume(waited);
    }

    /// The worker's part: runs the driver whenever no scheduler does. Gives a contained panic.
    fn finish(mut self, turn: &Turn) -> Option<String> {
        let mut session = turn.shared.lock();
        let depth = session.running_jobs;
        session.extension::<Drivers>().0.push((depth, None));
        MutexGuard::unlocked(&mut session, || self.resume(Ok(())));
        while self.pause.is_some() {
            self.rest(&mut session);
            let waited = wait(turn, &mut session, |session| {
                let drivers = &session.extension::<Drivers>().0;
                match drivers.last()?.1.as_ref().map(|driver| driver.pause) {
                    None => Some(Next::StandBy),
                    Some(Some(Pause::Posted)) => None,
                    Some(_) => Some(Next::Done(Ok(()))),
                }
            });
            self = Self::take(&mut session).expect("the wait ends with the driver at rest");
            if self.pause.is_some() {
                MutexGuard::unlocked(&mut session, || self.resume(waited));
            }
        }
        session.extension::<Drivers>().0.pop();
        self.panic
    }

    /// Resumes the driver on this scheduler, after its callback has answered. Gives the session,
    /// whether there is a new request, and how many steps it took.
    pub(super) fn carry(mut self, shared: &Shared) -> (MutexGuard<'_, Session>, bool, u32) {
        self.pace.steps_left.store(STEPS_ON_A_SCHEDULER, Relaxed);
        let outer = Turn::replace(Some(Arc::clone(&self.turn)));
        self.resume(Ok(()));
        drop(outer);
        let steps = STEPS_ON_A_SCHEDULER - self.pace.steps_left.load(Relaxed);
        self.pace.steps_left.store(0, Relaxed);
        self.panic = self.panic.or_else(take_panic);

        // In mid-job only the worker's brief look at the time can hold this lock.
        let mut session = shared.lock();
        let has_request = self.pause == Some(Pause::Posted);
        self.rest(&mut session);
        (session, has_request, steps)
    }
}
