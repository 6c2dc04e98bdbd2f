//! A call that runs on a worker and answers with a message.

use super::crash::{self, Caller};
use super::{Call, Failure, Home, IntoTerm, Turn};
use crate::terms::{OwnedTerm, Result, Word};
use rustler::{Encoder, Env, LocalPid, Monitor, Resource, ResourceArc, Term};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;
use zirium_mlir::watch::with_oversight;

pub type Run = for<'a> fn(&mut Call<'a>, &[Word<'a>]) -> Result<Word<'a>>;

/// Tags a job's answer, and watches the process that waits for it.
#[derive(Default)]
pub struct Ticket {
    cancelled: AtomicBool,
    /// The time limit that the job, or one around it, has passed.
    passed_limit: OnceLock<Duration>,
}

#[rustler::resource_impl]
impl Resource for Ticket {
    fn down<'a>(&'a self, _: Env<'a>, _: LocalPid, _: Monitor) {
        self.cancelled.store(true, Relaxed);
    }
}

impl Ticket {
    /// Why the job should wind down, if it should.
    #[inline]
    pub fn cancellation(&self) -> Option<Failure> {
        let why = || self.passed_limit.get().copied();
        (self.cancelled.load(Relaxed)).then(|| why().map_or(Failure::Cancelled, Failure::TimeLimit))
    }

    pub(super) fn expire(&self, limit: Duration) {
        self.passed_limit.get_or_init(|| limit);
        self.cancelled.store(true, Relaxed);
    }
}

pub struct Job {
    /// The serial of the scope whose callback started this job.
    pub nested_in: Option<u64>,
    native: Run,
    /// The arguments, and the handle in which their context was found.
    input: OwnedTerm,
    pub(super) caller: Caller,
}

impl Job {
    pub fn new<'a>(env: Env<'a>, native: Run, args: &[Word<'a>], home: Option<Home<'a>>) -> Self {
        let (pid, ticket) = (env.pid(), ResourceArc::new(Ticket::default()));
        env.monitor(&ticket, &pid);
        let place = home.map(|home| (home.term.term(env), home.handle.term(env)));
        Self {
            nested_in: home.and_then(|home| home.shared.scope_open_to(env)),
            native,
            input: OwnedTerm::new((Word::list(env, args).term(env), place)),
            caller: Caller { pid, ticket },
        }
    }

    pub fn ticket(&self) -> ResourceArc<Ticket> {
        self.caller.ticket.clone()
    }

    /// The job's context must be the worker's to use.
    pub fn run(self) {
        let OwnedTerm { mut env, saved } = self.input;
        let pid = self.caller.pid;
        // If the caller has died there is no one to tell.
        _ = env.send_and_clear(&pid, |env| {
            let input = saved
                .load(env)
                .decode::<(Vec<Term>, Option<(Term, Term)>)>();
            let (args, place) = input.expect("the input was saved in this shape");
            let args: Vec<_> = args.into_iter().map(Word::of).collect();
            let home = place.and_then(|(term, handle)| Home::of(term, handle));
            let mut call = Call::new(env);
            if let Some(home) = home {
                let Some(session) = home.shared.lock_unless_lost() else {
                    let cause = home.shared.crash().unwrap_or_default();
                    return (self.caller.ticket, crash::error(env, cause)).encode(env);
                };
                call.hold(home, session);
            }
            call.ticket = Some(self.caller.ticket.clone());

            let _outside_callbacks = Turn::replace(None);
            home.inspect(|home| home.shared.begin_job(call.session()));
            let watched = home.map(|home| self.caller.watch(home.shared));
            // A conversion around this job has turned oversight off. Its scope keeps the context.
            let is_nested = call.has_context() && call.session().has_open_scope();
            let answer = call.contain(|call| match is_nested {
                true => with_oversight(call.context(), true, || (self.native)(call, &args)),
                false => (self.native)(call, &args),
            });
            let answer = call.conclude(answer).term(env);
            drop(watched);
            home.inspect(|home| home.shared.end_job(call.session()));
            (self.caller.ticket, answer).into_term(&mut call)
        });
    }
}
