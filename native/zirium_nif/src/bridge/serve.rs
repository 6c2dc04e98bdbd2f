//! The host's side of the bridge: the two NIFs behind `Zirium.Runtime.Bridge`.
//!
//! Each answers with a request `{serial, key, arguments}`, with `nil` when there is none, or with
//! `:retry` when the context was locked for longer than a scheduler may wait.

use super::relay::Driver;
use crate::session::handles::Origins;
use crate::session::{Call, Exchange, Failure, Home, Host, IntoTerm, Phase, Scope, crash};
use crate::terms::{OwnedTerm, RawNif, Result, Word, atoms, raw_nif, tag_of};
use rustler::schedule::consume_timeslice;
use rustler::{Encoder, Env, Term};
use std::time::Instant;

rustler::atoms! { take }

/// A driver's steps that make up one percent of a timeslice.
const STEPS_PER_PERCENT: u32 = 50;

/// Takes the request that a doorbell announced, unless it was withdrawn.
#[rustler::nif(name = "take")]
fn take_request<'a>(env: Env<'a>, context: Term<'a>, host: u64) -> Term<'a> {
    match Home::of(context, context).filter(|home| home.shared.crash().is_none()) {
        Some(home) => open(env, home, host).unwrap_or(atoms::retry().encode(env)),
        None => atoms::nil().encode(env),
    }
}

/// Answers a request, and polls for the next. `:take` says that there is one to be taken.
struct Reply;

rustler::codegen_runtime::inventory::submit!(raw_nif::<Reply, 4>("reply\0"));

impl RawNif for Reply {
    fn call<'a>(env: Env<'a>, terms: &[Word<'a>]) -> Word<'a> {
        let &[context, host, serial, answer] = terms else {
            unreachable!("the VM checks the arity")
        };
        match (host.natural(env), serial.natural(env)) {
            (Some(host), Some(serial)) => Word::of(reply(
                env,
                context.term(env),
                host,
                serial,
                answer.term(env),
            )),
            _ => Word::atom(atoms::nil()),
        }
    }
}

fn reply<'a>(
    env: Env<'a>,
    context: Term<'a>,
    host: u64,
    serial: u64,
    answer: Term<'a>,
) -> Term<'a> {
    let nothing = atoms::nil().encode(env);
    let Some(home) = Home::of(context, context) else {
        return nothing;
    };
    let Some(session) = home.shared.admit(env) else {
        return match home.shared.scope_open_to(env) == Some(serial) {
            true => atoms::retry().encode(env),
            false => nothing,
        };
    };
    if session.borrower().is_none_or(|(_, open)| open != serial) {
        return nothing;
    }

    let mut call = Call::new(env);
    call.hold(home, session);
    let work = || Word::of(go_on(&mut call, home, host, answer));
    let (Ok(next) | Err(next)) = crash::on_scheduler(env, Some(home.shared), work);
    next.term(env)
}

/// Takes an answer, and finds the next request if there is one soon.
fn go_on<'a>(call: &mut Call<'a>, home: Home<'a>, host: u64, answer: Term<'a>) -> Term<'a> {
    let env = call.env;
    if let Err(error) = call.contain(|call| accept(call, answer)) {
        return error.into_term(call);
    }
    let may_carry = call.session().revoke_early() && {
        let scope = call.innermost_scope();
        scope.relay && matches!(scope.phase, Phase::Answered)
    };
    home.shared.publish_borrower(call.session());
    if let Some(driver) = may_carry.then(|| Driver::take(call.session())).flatten() {
        call.let_go();
        let (session, has_request, steps) = driver.carry(home.shared);
        if steps >= STEPS_PER_PERCENT {
            consume_timeslice(env, (steps / STEPS_PER_PERCENT) as i32);
        }
        (call.is_answer, call.origins) = (false, Origins::default());
        call.hold(home, session);
        if has_request && let Some(request) = begin(call, home, host) {
            return request;
        }
    }
    home.shared.poller().announce(host);
    call.let_go();
    home.shared.signal_worker();

    let started = Instant::now();
    let claimed = home.shared.poller().wait(host, started);
    // A timeslice is a millisecond, so each percent is 10 µs.
    let percent = started.elapsed().as_micros() / 10;
    if percent > 0 {
        consume_timeslice(env, percent.min(100) as i32);
    }
    match claimed {
        true => open(env, home, host).unwrap_or(take().encode(env)),
        false => atoms::nil().to_term(env),
    }
}

/// Lends the innermost scope's exchange to `work`, which needs the whole call.
fn with_exchange<'a, R>(
    call: &mut Call<'a>,
    work: impl FnOnce(&mut dyn Exchange, &mut Call<'a>) -> Result<R>,
) -> Result<R> {
    let mut exchange = call
        .innermost_scope()
        .exchange
        .take()
        .expect("it is lent only here");
    let result = call.contain(|call| work(&mut *exchange, call));
    call.innermost_scope().exchange = Some(exchange);
    result
}

fn open<'a>(env: Env<'a>, home: Home<'a>, host: u64) -> Option<Term<'a>> {
    let mut call = Call::new(env);
    call.hold(home, home.shared.lock_briefly()?);
    Some(begin(&mut call, home, host).unwrap_or_else(|| atoms::nil().encode(env)))
}

/// Opens the innermost scope to the calling process, if it waits for this host.
fn begin<'a>(call: &mut Call<'a>, home: Home<'a>, host: u64) -> Option<Term<'a>> {
    let env = call.env;
    let is_ours =
        |scope: &&mut Scope| matches!(scope.phase, Phase::Posted) && scope.host.id == host;
    let scope = call.session().scopes.last_mut().filter(is_ours)?;
    scope.announced = true;
    scope.phase = Phase::Open(Host::enter(&scope.host, env));
    let (serial, key) = (scope.serial, scope.key);
    home.shared.publish_borrower(call.session());

    let arguments = with_exchange(call, |exchange, call| {
        call.pin_initial_cursor();
        Ok(exchange.arguments(call))
    });
    let arguments = arguments.unwrap_or_else(|error| error.into_term(call));
    Some((serial, key, arguments).into_term(call))
}

/// Reads an answer, or a `{:zirium_failed, term, text}`.
fn accept<'a>(call: &mut Call<'a>, answer: Term<'a>) -> Result<()> {
    call.is_answer = true;
    let has_failed = tag_of(answer).is_some_and(|tag| atoms::zirium_failed() == tag);
    call.innermost_scope().phase = if has_failed {
        let ((), term, text): ((), OwnedTerm, &[u8]) = call.decode(answer)?;
        let text = String::from_utf8_lossy(text).into_owned();
        Phase::Failed(Failure::Raised { term, text })
    } else {
        with_exchange(call, |exchange, call| exchange.answer(call, answer))?;
        Phase::Answered
    };
    Ok(())
}
