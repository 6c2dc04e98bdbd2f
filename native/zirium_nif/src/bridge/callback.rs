//! The worker's side of the bridge.

use super::poll::poll;
use super::{Failure, Host};
use crate::atoms;
use crate::call::Call;
use crate::error::Result;
use crate::handles::Anchor;
use crate::runtime::{Cursor, Grant, Phase, Scope, Session, Shared, Ticket, pool};
use crate::terms::{FromTerm, IntoTerm};
use parking_lot::MutexGuard;
use rustler::{OwnedEnv, ResourceArc, Term};
use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// How often a sleeping worker looks whether the host and the caller are still alive.
const NAP: Duration = Duration::from_millis(10);
/// How long a worker waits for a callback before it gives up its place in the pool.
const PATIENCE: Duration = Duration::from_micros(500);
/// Callbacks that start jobs that make callbacks, and so on.
const MAX_DEPTH: usize = 256;

/// An Elixir function that a job can call: `{host, key, timeout}`, from `Zirium.Host.callback/3`.
#[derive(Clone)]
pub struct Callback {
    pub host: ResourceArc<Host>,
    key: u32,
    timeout: Duration,
}

/// The job that the current thread runs, while it allows callbacks.
pub struct Turn {
    context: ResourceArc<Anchor>,
    shared: Arc<Shared>,
    ticket: ResourceArc<Ticket>,
    /// Hosts that timed out. The job does not wait for them again.
    stuck: RefCell<Vec<u64>>,
}

/// Puts the previous turn back when dropped.
pub struct OuterTurn(Option<Rc<Turn>>);

thread_local! {
    static TURN: RefCell<Option<Rc<Turn>>> = const { RefCell::new(None) };
}

/// A request's arguments and its answer, which become terms and back on the host's scheduler.
pub trait Exchange: Any + Send {
    fn arguments<'a>(&mut self, call: &mut Call<'a>) -> Term<'a>;
    fn answer<'a>(&mut self, call: &mut Call<'a>, term: Term<'a>) -> Result<()>;
}

struct Typed<A, R> {
    arguments: Option<A>,
    answer: Option<R>,
}

impl<A, R> Exchange for Typed<A, R>
where
    A: for<'a> IntoTerm<'a> + Send + 'static,
    R: for<'a> FromTerm<'a> + Send + 'static,
{
    fn arguments<'a>(&mut self, call: &mut Call<'a>) -> Term<'a> {
        self.arguments.take().into_term(call)
    }

    fn answer<'a>(&mut self, call: &mut Call<'a>, term: Term<'a>) -> Result<()> {
        self.answer = Some(call.decode(term)?);
        Ok(())
    }
}

impl Turn {
    pub fn new(call: &mut Call) -> Self {
        let context = call.context_anchor().decode();
        Self {
            context: context.expect("a context's anchor is a resource"),
            shared: Arc::clone(call.shared().expect("the call has a context")),
            ticket: call.ticket.clone().expect("the call is on a worker"),
            stuck: RefCell::default(),
        }
    }

    pub fn shared(&self) -> Arc<Shared> {
        Arc::clone(&self.shared)
    }

    pub fn replace(turn: Option<Turn>) -> OuterTurn {
        OuterTurn(TURN.replace(turn.map(Rc::new)))
    }
}

impl Drop for OuterTurn {
    fn drop(&mut self) {
        TURN.set(self.0.take());
    }
}

impl<'a> FromTerm<'a> for Callback {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let (host, key, milliseconds) = call.decode(term)?;
        let timeout = Duration::from_millis(milliseconds);
        Ok(Self { host, key, timeout })
    }
}

impl Callback {
    /// The same function, with a timeout of at most `limit`.
    pub fn within(&self, limit: Option<Duration>) -> Self {
        let timeout = limit.map_or(self.timeout, |limit| limit.min(self.timeout));
        Self {
            timeout,
            ..self.clone()
        }
    }

    /// Calls a function that may read the job's IR. Works inside `Call::with_callbacks`, `read`
    /// and `drive`. IR in the answer is checked to be part of the job's tree.
    pub fn call<A, R>(&self, arguments: A) -> std::result::Result<R, Failure>
    where
        A: for<'a> IntoTerm<'a> + Send + 'static,
        R: for<'a> FromTerm<'a> + Send + 'static,
    {
        self.call_with(arguments, &mut Grant::default())
    }

    /// Like `call`, lending `grant` to the function.
    pub fn call_with<A, R>(
        &self,
        arguments: A,
        grant: &mut Grant,
    ) -> std::result::Result<R, Failure>
    where
        A: for<'a> IntoTerm<'a> + Send + 'static,
        R: for<'a> FromTerm<'a> + Send + 'static,
    {
        let request = Box::new(Typed::<A, R> {
            arguments: Some(arguments),
            answer: None,
        });
        let answered: Box<dyn Any> = self.exchange(request, grant)?;
        let typed = answered.downcast::<Typed<A, R>>().ok();
        Ok(typed.and_then(|it| it.answer).expect("the host answered"))
    }

    fn exchange(
        &self,
        exchange: Box<dyn Exchange>,
        grant: &mut Grant,
    ) -> std::result::Result<Box<dyn Exchange>, Failure> {
        let turn = TURN.with_borrow(Clone::clone).ok_or(Failure::Unreachable)?;
        if turn.stuck.borrow().contains(&self.host.id) {
            return Err(Failure::Timeout(self.timeout));
        }
        self.check_alive(&turn)?;

        let mut session = turn.shared.lock();
        let is_running = |scope: &Scope| scope.host.id == self.host.id;
        let reenters = !self.host.reentrant && session.scopes.iter().any(is_running);
        if reenters || session.scopes.len() >= MAX_DEPTH {
            return Err(Failure::Reentered);
        }
        session.last_serial += 1;
        let scope = Scope {
            serial: session.last_serial,
            host: self.host.clone(),
            key: self.key,
            phase: Phase::Posted,
            exchange: Some(exchange),
            grant: std::mem::take(grant),
            cursor: Cursor::Unset,
            job_depth: session.running_jobs,
        };
        session.scopes.push(scope);

        let waited = self.wait(&turn, &mut session);
        let (scope, problem) = session.close_scope();
        turn.shared.publish_borrower(&session);
        *grant = scope.grant;
        match (waited, scope.phase, problem) {
            (Err(failure), ..) | (_, Phase::Failed(failure), _) => Err(failure),
            (.., Some(problem)) => Err(Failure::Unsound(problem)),
            _ => Ok(scope.exchange.expect("the host gave it back")),
        }
    }

    fn check_alive(&self, turn: &Turn) -> std::result::Result<(), Failure> {
        if turn.ticket.is_cancelled() {
            return Err(Failure::Cancelled);
        }
        self.host.is_alive().then_some(()).ok_or(Failure::HostDown)
    }

    /// Waits for the innermost scope's answer, and meanwhile runs the jobs that its callback starts.
    fn wait(
        &self,
        turn: &Turn,
        session: &mut MutexGuard<'_, Session>,
    ) -> std::result::Result<(), Failure> {
        let (shared, serial) = (&turn.shared, session.last_serial);
        let started = Instant::now();
        let mut seen = shared.events();
        let mut outcome = MutexGuard::unlocked(session, || {
            self.ring(turn);
            self.await_event(turn, seen, started, started)
        });
        loop {
            seen = shared.events();
            let phase = session.scopes.last().map(|scope| &scope.phase);
            if matches!(phase, Some(Phase::Answered | Phase::Failed(_))) {
                return Ok(());
            }
            if let Err(Failure::Timeout(_)) = outcome {
                turn.stuck.borrow_mut().push(self.host.id);
                self.host.overdue.store(true, Relaxed);
            }
            outcome?;
            outcome = MutexGuard::unlocked(session, || {
                shared
                    .take_nested_job(serial)
                    .into_iter()
                    .for_each(|job| job.run());
                self.await_event(turn, seen, started, Instant::now())
            });
        }
    }

    fn ring(&self, turn: &Turn) {
        if !turn.shared.poller.claim(self.host.id) {
            let doorbell = (atoms::zirium_callback(), self.host.id, turn.context.clone());
            // A host that has died is noticed while waiting.
            _ = OwnedEnv::new().send_and_clear(&self.host.pid, |_| doorbell);
        }
    }

    fn await_event(
        &self,
        turn: &Turn,
        seen: u64,
        started: Instant,
        idle_since: Instant,
    ) -> std::result::Result<(), Failure> {
        let time_left = |now: Instant| self.timeout.checked_sub(now - started);
        let timed_out = || Failure::Timeout(self.timeout);
        let has_event = || turn.shared.events() != seen;
        // A callback that starts job after job must still end.
        time_left(idle_since).ok_or_else(timed_out)?;
        self.check_alive(turn)?;
        if poll(idle_since, has_event) {
            return Ok(());
        }
        let mut stepped_aside = None;
        while !has_event() {
            self.check_alive(turn)?;
            let left = time_left(Instant::now()).ok_or_else(timed_out)?;
            if idle_since.elapsed() >= PATIENCE {
                stepped_aside.get_or_insert_with(pool::step_aside);
            }
            let nap = if stepped_aside.is_some() {
                NAP
            } else {
                PATIENCE
            };
            turn.shared.sleep(seen, nap.min(left));
        }
        Ok(())
    }
}
