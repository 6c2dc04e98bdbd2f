//! The two NIFs behind `Zirium.Native.call/2`.

use super::{Job, crash, pool};
use crate::atoms;
use crate::call::{Call, Home};
use crate::error::{Error, HandleFault};
use crate::handles::BORROWED;
use crate::registry;
use crate::terms::{IntoTerm, plain_nif, tuple_words};
use rustler::{Encoder, Env, Term};

plain_nif!(c"call", 2, call);

/// Runs a quick native here and now, or answers `:zirium_defer`.
#[inline(always)]
fn call<'a>(env: Env<'a>, [name, args]: [Term<'a>; 2]) -> Term<'a> {
    let Some(native) = registry::find_quick(name) else {
        return atoms::zirium_defer().encode(env);
    };
    let (mut call, args) = (Call::new(env), tuple_words(args));
    if let Some(home) = call.find_home(args) {
        let Some(session) = home.shared.admit(env) else {
            return atoms::zirium_defer().encode(env);
        };
        call.hold(home, session);
    }
    crash::on_scheduler(env, call.shared(), || call.run(native, args).into())
}

/// Queues a native for a worker. The answer arrives as `{ticket, result}`.
#[rustler::nif]
fn submit<'a>(env: Env<'a>, name: Term<'a>, args: Term<'a>) -> Term<'a> {
    let mut call = Call::new(env);
    let native = match registry::find(name) {
        Ok(native) => native,
        Err(error) => return error.into_term(&mut call),
    };
    let home = Home::find(env, tuple_words(args));
    if let Some(error) = home.and_then(|home| refuse_stranger(env, home)) {
        call.last_decoded = home.map_or(args.into(), |home| home.handle);
        return error.into_term(&mut call);
    }

    let job = Job::new(env, native, args, home);
    let ticket = job.ticket();
    match home {
        Some(home) => {
            if let Err(cause) = home.shared.submit(job) {
                return crash::error(env, cause);
            }
        }
        None => pool::spawn(move || job.run()),
    }
    (atoms::ok(), ticket).encode(env)
}

/// A borrowed handle would be stale by the time another process got its turn, and the callback
/// may be waiting for that very process.
fn refuse_stranger<'a>(env: Env<'a>, home: Home<'a>) -> Option<Error> {
    let handle = home.handle.term(env);
    let id: u64 = handle.map_get(atoms::id()).ok()?.decode().ok()?;
    let kind = handle.map_get(atoms::struct_key()).ok()?.decode().ok()?;
    let is_lost = home.shared.crash().is_some();
    let is_stranger = id & BORROWED != 0 && !home.shared.is_lent_to(env) && !is_lost;
    is_stranger.then_some(Error::handle(HandleFault::Revoked, kind))
}
