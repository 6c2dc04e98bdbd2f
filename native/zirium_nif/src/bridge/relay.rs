//! A driver that the host's scheduler can carry from one callback to the next.
//!
//! Passing a request between two cores costs more than the few steps that a driver takes between
//! two patterns. So the driver runs in a fiber, and the host's reply resumes it on the spot. The
//! driver says when long work lies ahead, and is then handed back to its worker.

use super::fiber::{Fiber, Pauser};
use super::wait::wait;
use super::{Failure, Turn};
use crate::runtime::{Session, Shared};
use parking_lot::MutexGuard;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use zirium_mlir::ffi::take_panic;
use zirium_mlir::limits;

/// How many short steps a scheduler takes in search of the next callback: about 50 µs of work.
const STEPS_ON_A_SCHEDULER: u32 = 256;

/// What became of the callback that the driver paused for.
type Waited = Result<(), Failure>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pause {
    Posted,
    NeedsWorker,
}

/// The driver's view of where it runs.
#[derive(Default)]
pub struct Pace {
    pauser: Pauser<Waited, Pause>,
    /// Zero on the worker.
    steps_left: AtomicU32,
}

/// A paused driver, kept in its session.
pub struct Relay {
    pub job_depth: usize,
    /// `None` while a thread has it.
    driver: Option<Driver>,
}

pub struct Driver {
    fiber: Fiber<Waited, Pause>,
    turn: Arc<Turn>,
    /// `None` once it has ended.
    pause: Option<Pause>,
    /// A panic that was contained on a scheduler, for the job to report.
    panic: Option<String>,
}

impl Pace {
    /// Pauses the driver until its callback has ended. `None` if it is not in a fiber.
    pub(super) fn await_answer(&self) -> Option<Waited> {
        self.pauser.pause(Pause::Posted)
    }
}

/// Called by a driver before each step. It returns on the worker if the step may be long.
pub fn step(may_be_long: bool) {
    let must_pause = Turn::with_current(|turn| match turn.pace.steps_left.load(Relaxed) {
        0 => false,
        left if left > 1 && !may_be_long => {
            turn.pace.steps_left.store(left - 1, Relaxed);
            false
        }
        _ => true,
    });
    if let Some(turn) = must_pause.filter(|&it| it).and_then(|_| Turn::current()) {
        turn.pace.pauser.pause(Pause::NeedsWorker);
    }
}

/// Runs a driver, inside `Call::drive`, so that `relaying` callbacks can resume it.
///
/// From the end of such a callback the driver must call [`step`] before anything long, and that
/// includes its own ending.
pub fn relayed<R>(work: impl FnOnce() -> R) -> R {
    let Some(turn) = Turn::current() else {
        return work();
    };
    let mut panic = None;
    let result = Fiber::run(
        limits::get().stack_bytes,
        &turn.pace.pauser,
        work,
        |fiber| {
            let mut session = turn.shared.lock();
            let job_depth = session.running_jobs;
            session.relays.push(Relay {
                job_depth,
                driver: None,
            });
            let mut driver = Driver {
                fiber,
                turn: Arc::clone(&turn),
                pause: None,
                panic: None,
            };
            let mut waited = Ok(());
            loop {
                MutexGuard::unlocked(&mut session, || driver.pause = driver.fiber.resume(waited));
                if driver.pause.is_none() {
                    break;
                }
                session.give_driver_back(driver);
                waited = wait(&turn, &mut session, job_depth);
                driver = session
                    .take_driver()
                    .expect("the wait ends with the driver at rest");
                if driver.pause.is_none() {
                    break;
                }
            }
            session.relays.pop();
            panic = driver.panic;
        },
    );
    panic.map_or(result, |text| panic!("{text}"))
}

impl Relay {
    pub(super) fn is_away(&self) -> bool {
        self.driver.is_none()
    }

    pub(super) fn awaits_answer(&self) -> bool {
        let pause = self.driver.as_ref().and_then(|driver| driver.pause);
        pause == Some(Pause::Posted)
    }
}

impl Session {
    /// The running job's driver, if it has one and no thread is using it.
    pub(super) fn take_driver(&mut self) -> Option<Driver> {
        let relay = self.relays.last_mut()?;
        relay
            .driver
            .take_if(|_| relay.job_depth == self.running_jobs)
    }

    fn give_driver_back(&mut self, driver: Driver) {
        let relay = self.relays.last_mut().expect("the driver came from here");
        relay.driver = Some(driver);
    }
}

impl Driver {
    /// Resumes the driver on this scheduler, after its callback has answered. Gives the session,
    /// whether there is a new request, and how many steps it took.
    pub(super) fn carry(mut self, shared: &Shared) -> (MutexGuard<'_, Session>, bool, u32) {
        self.turn
            .pace
            .steps_left
            .store(STEPS_ON_A_SCHEDULER, Relaxed);
        let outer = Turn::replace(Some(Arc::clone(&self.turn)));
        self.pause = self.fiber.resume(Ok(()));
        drop(outer);
        let steps = STEPS_ON_A_SCHEDULER - self.turn.pace.steps_left.load(Relaxed);
        self.turn.pace.steps_left.store(0, Relaxed);
        self.panic = self.panic.or_else(take_panic);

        // In mid-job only the worker's brief look at the time can hold this lock.
        let mut session = shared.lock();
        let has_request = self.pause == Some(Pause::Posted);
        session.give_driver_back(self);
        (session, has_request, steps)
    }
}
