//! Calling Elixir from a job.

use super::relay;
use super::wait::wait;
use crate::session::{
    Call, Cursor, Entry, Exchange, Failure, FromTerm, Grant, Host, IntoTerm, Phase, Scope, Turn,
};
use crate::terms::{Error, Result};
use rustler::{ResourceArc, Term};
use std::any::Any;
use std::time::Duration;

/// Callbacks that start jobs that make callbacks, and so on.
const MAX_DEPTH: usize = 256;

/// An Elixir function that a job can call: `{host, key, timeout}`, from
/// `Zirium.Runtime.Host.callback/3` or `follower/2`.
#[derive(Clone)]
pub struct Callback {
    pub host: ResourceArc<Host>,
    key: u32,
    timeout: Duration,
    relay: bool,
    /// A pattern may canonicalize other IR, and meet itself there.
    is_follower: bool,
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

impl<'a> FromTerm<'a> for Callback {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let (host, key, milliseconds): (_, u32, _) = call.decode(term)?;
        let is_follower = Option::is_none(&host);
        let (host, key) = match host {
            Some(host) => (host, key),
            None if call.is_answer => {
                let answering = call.innermost_scope();
                (answering.host.clone(), answering.key + key)
            }
            None => return Err(Error::expected("a callback")),
        };
        let timeout = Duration::from_millis(milliseconds);
        Ok(Self {
            host,
            key,
            timeout,
            relay: false,
            is_follower,
        })
    }
}

impl Callback {
    /// Lets its reply resume a [`relay::relayed`] driver.
    pub fn relaying(self) -> Self {
        Self {
            relay: true,
            ..self
        }
    }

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
        let turn = Turn::current().ok_or(Failure::Unreachable)?;
        let lane = self.host.lane(self.key);
        if turn.has_given_up_on(lane) {
            return Err(Failure::Timeout(self.timeout));
        }
        turn.check_alive(&self.host)?;

        let mut session = turn.shared.lock();
        let is_running = |scope: &Scope| scope.host.lane(scope.key) == lane;
        let may_nest = self.is_follower || self.host.entry == Entry::Nested;
        let reenters = !may_nest && session.scopes.iter().any(is_running);
        if reenters || session.scopes.len() >= MAX_DEPTH {
            return Err(Failure::Reentered);
        }
        session.last_serial += 1;
        let job_depth = session.running_jobs;
        let scope = Scope {
            serial: session.last_serial,
            host: self.host.clone(),
            key: self.key,
            phase: Phase::Posted,
            exchange: Some(exchange),
            grant: std::mem::take(grant),
            cursor: Cursor::Unset,
            job_depth,
            timeout: self.timeout,
            announced: false,
            relay: self.relay,
            is_revoked: false,
        };
        session.open_scope(scope);

        drop(session);
        let waited = relay::await_answer(&turn);
        let mut session = turn.shared.lock();
        let waited = waited.unwrap_or_else(|| wait(&turn, &mut session, |_| None));
        let (scope, problem) = session.close_scope();
        if matches!(scope.phase, Phase::Open(_)) {
            turn.shared.publish_borrower(&session);
        }
        *grant = scope.grant;
        match (waited, scope.phase, problem) {
            (Err(failure), ..) | (_, Phase::Failed(failure), _) => Err(failure),
            (.., Some(problem)) => Err(Failure::Unsound(problem)),
            _ => Ok(scope.exchange.expect("the host gave it back")),
        }
    }
}
