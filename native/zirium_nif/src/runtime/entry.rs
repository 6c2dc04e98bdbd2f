//! The two NIFs behind `Zirium.Native.call/2`.

use super::{Job, crash, pool};
use crate::atoms;
use crate::call::{Call, Home};
use crate::error::{Error, HandleFault};
use crate::handles::BORROWED;
use crate::registry;
use crate::terms::{IntoTerm, binary_nif};
use rustler::{Encoder, Env, Term};

binary_nif!(c"call", call);

/// Runs a quick native here and now, or answers `:zirium_defer`.
fn call<'a>(env: Env<'a>, name: Term<'a>, args: Term<'a>) -> Term<'a> {
    let Some(native) = registry::lookup(name).filter(|native| native.quick) else {
        return atoms::zirium_defer().encode(env);
    };
    let Some(home) = Home::find(args) else {
        return Call::new(env, None).run(native, args);
    };
    match home.shared.admit(env) {
        Some(session) => Call::new(env, Some((home, session))).run(native, args),
        None => atoms::zirium_defer().encode(env),
    }
}

/// Queues a native for a worker. The answer arrives as `{ticket, result}`.
#[rustler::nif]
fn submit<'a>(env: Env<'a>, name: Term<'a>, args: Term<'a>) -> Term<'a> {
    let mut call = Call::new(env, None);
    let native = match registry::find(name) {
        Ok(native) => native,
        Err(error) => return error.into_term(&mut call),
    };
    let home = Home::find(args);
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
    is_stranger.then_some(Error::Handle(HandleFault::Revoked, kind))
}
