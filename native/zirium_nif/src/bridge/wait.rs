//! The worker while a callback runs: it keeps the time, and runs the jobs that the callback starts.

use crate::session::poll::poll;
use crate::session::{Failure, Phase, Session, Turn, pool};
use crate::terms::atoms;
use parking_lot::MutexGuard;
use rustler::{LocalPid, OwnedEnv};
use std::time::{Duration, Instant};

/// How often a sleeping worker looks whether the host and the caller are still alive.
const NAP: Duration = Duration::from_millis(10);
/// How long a worker waits before it gives up its place in the pool.
const PATIENCE: Duration = Duration::from_micros(500);

pub enum Next {
    Done(Result<(), Failure>),
    /// A scheduler is running the job's driver.
    StandBy,
    Watch {
        serial: u64,
        time_left: Duration,
        to_ring: Option<(u64, LocalPid)>,
    },
}

/// Returns when the job's innermost scope has its answer or cannot get one. `instead` is asked
/// first, and may say to do something else.
pub fn wait(
    turn: &Turn,
    session: &mut MutexGuard<'_, Session>,
    instead: impl Fn(&mut Session) -> Option<Next>,
) -> Result<(), Failure> {
    let shared = &turn.shared;
    // Reading the clock only after the host has been rung saves a folder 2% of its time.
    let (mut idle_since, mut watched, mut stepped_aside) = (None, None, None);
    loop {
        // MLIR has crashed on a scheduler. The job's callers are told, and it must not go on.
        while shared.crash().is_some() {
            stepped_aside = None;
            MutexGuard::unlocked(session, std::thread::park);
        }
        let seen = shared.events();
        let next = match instead(session).unwrap_or_else(|| next_step(turn, session, watched)) {
            Next::Done(outcome) => return outcome,
            next => next,
        };
        MutexGuard::unlocked(session, || {
            let mut nap = if stepped_aside.is_some() {
                NAP
            } else {
                PATIENCE
            };
            if let Next::Watch {
                serial,
                time_left,
                to_ring,
            } = next
            {
                nap = nap.min(time_left);
                to_ring.into_iter().for_each(|host| ring(turn, host));
                if watched.is_none_or(|(known, _)| known != serial) {
                    watched = Some((serial, Instant::now()));
                }
                if let Some(job) = shared.take_nested_job(serial) {
                    stepped_aside = None;
                    job.run();
                    idle_since = None;
                    return;
                }
            }
            let idle_since = *idle_since.get_or_insert_with(Instant::now);
            if poll(idle_since, || shared.events() != seen) {
                return;
            }
            shared.sleep(seen, nap);
            if shared.events() == seen && idle_since.elapsed() >= PATIENCE {
                stepped_aside.get_or_insert_with(pool::step_aside);
            }
        });
    }
}

/// `watched` is the serial of the last scope that the worker saw, and when it first did.
fn next_step(turn: &Turn, session: &mut Session, watched: Option<(u64, Instant)>) -> Next {
    let scope = session
        .scopes
        .last_mut()
        .expect("a callback is in progress");
    if matches!(scope.phase, Phase::Answered | Phase::Failed(_)) {
        return Next::Done(Ok(()));
    }
    if let Err(failure) = turn.check_alive(&scope.host) {
        if matches!(failure, Failure::TimeLimit(_)) {
            turn.give_up_on(&scope.host, scope.key);
        }
        return Next::Done(Err(failure));
    }
    if matches!(scope.phase, Phase::Open(process) if !scope.host.is_served_by(process)) {
        return Next::Done(Err(Failure::HostDown));
    }
    let own = watched.filter(|&(serial, _)| serial == scope.serial);
    let waited = own.map_or(Duration::ZERO, |(_, since)| since.elapsed());
    let Some(time_left) = scope.timeout.checked_sub(waited) else {
        turn.give_up_on(&scope.host, scope.key);
        return Next::Done(Err(Failure::Timeout(scope.timeout)));
    };
    let is_news = !std::mem::replace(&mut scope.announced, true);
    Next::Watch {
        serial: scope.serial,
        time_left,
        to_ring: is_news.then_some((scope.host.id, scope.host.pid)),
    }
}

fn ring(turn: &Turn, (host, pid): (u64, LocalPid)) {
    if !turn.shared.poller().claim(host) {
        let doorbell = (atoms::zirium_callback(), host, turn.context.clone());
        // A host that has died is noticed while waiting.
        _ = OwnedEnv::new().send_and_clear(&pid, |_| doorbell);
    }
}
