//! How a native becomes a NIF, and where it then runs.

use super::start::has_started;
use crate::session::handles::BORROWED;
use crate::session::{Call, Home, IntoTerm, Job, Run, crash, pool};
use crate::terms::{Error, HandleFault, Parts, Word, atoms, kind_of, unsettled};
use rustler::{Env, Term};

/// Makes NIFs of functions of the form `fn(&mut Call, A, B, ..) -> Result<R>`, each listed as
/// `name / arity`. Each needs its line in `Zirium.Runtime.Native`, or the library does not load.
///
/// A `quick` one runs on the caller's scheduler when its context is free, so its work must be
/// small and shallow; it can ask for a worker with [`Call::needs_worker_if`]. A `job` always runs
/// on a worker, and only there can callbacks run. An `early` one is a quick one that needs neither
/// MLIR nor a setting, so that a macro can call it without starting the library.
macro_rules! natives {
    ($($speed:ident: [$($function:ident / $arity:tt),* $(,)?]),+ $(,)?) => {
        $($(natives!(@with $arity, $speed $function);)*)+
    };
    (@with 0, $($native:ident)+) => { natives!(@define $($native)+); };
    (@with 1, $($native:ident)+) => { natives!(@define $($native)+ a); };
    (@with 2, $($native:ident)+) => { natives!(@define $($native)+ a b); };
    (@with 3, $($native:ident)+) => { natives!(@define $($native)+ a b c); };
    (@with 4, $($native:ident)+) => { natives!(@define $($native)+ a b c d); };
    (@with 5, $($native:ident)+) => { natives!(@define $($native)+ a b c d e); };
    (@with 6, $($native:ident)+) => { natives!(@define $($native)+ a b c d e f); };
    (@with 7, $($native:ident)+) => { natives!(@define $($native)+ a b c d e f g); };
    (@with 8, $($native:ident)+) => { natives!(@define $($native)+ a b c d e f g h); };
    (@define $speed:ident $function:ident $($argument:ident)*) => {
        #[allow(clippy::too_many_arguments)]
        const _: () = {
            use rustler::Env;
            use $crate::session::{Call, IntoTerm};
            use $crate::terms::Word;

            fn run<'a>(call: &mut Call<'a>, terms: &[Word<'a>]) -> $crate::terms::Result<Word<'a>> {
                let &[$($argument),*] = terms else { unreachable!("the VM checks the arity") };
                $(let $argument = call.decode($argument.term(call.env))?;)*
                Ok(Word::of(self::$function(call $(, $argument)*)?.into_term(call)))
            }

            struct Native;

            impl $crate::terms::RawNif for Native {
                fn call<'a>(env: Env<'a>, terms: &[Word<'a>]) -> Word<'a> {
                    $crate::natives::entry::$speed(env, run, terms)
                }
            }

            const ARITY: usize = <[&str]>::len(&[$(stringify!($argument)),*]);
            rustler::codegen_runtime::inventory::submit!(
                $crate::terms::raw_nif::<Native, ARITY>(concat!(stringify!($function), "\0"))
            );
        };
    };
}

pub fn quick<'a>(env: Env<'a>, native: Run, args: &[Word<'a>]) -> Word<'a> {
    match has_started() {
        true => early(env, native, args),
        false => ask_for_start(env),
    }
}

#[cold]
fn ask_for_start(env: Env<'_>) -> Word<'_> {
    Word::of(unsettled(env, atoms::unstarted(), atoms::nil()))
}

/// Runs the native here and now if it can, and as a job otherwise.
#[inline(never)]
pub fn early<'a>(env: Env<'a>, native: Run, args: &[Word<'a>]) -> Word<'a> {
    let mut call = Call::new(env);
    if let Some(home) = Home::find(env, args) {
        match home.shared.admit(env) {
            Some(session) => call.hold(home, session),
            None => return job(env, native, args),
        }
    }
    let ran = crash::on_scheduler(env, call.shared(), || {
        match call.contain(|call| native(call, args)) {
            Err(error) if error.is_call_for_worker() => None,
            outcome => Some(call.conclude(outcome)),
        }
    });
    call.charge();
    drop(call);
    match ran {
        Ok(Some(answer)) | Err(answer) => answer,
        Ok(None) => job(env, native, args),
    }
}

/// Queues the native for a worker. The answer arrives as `{ticket, result}`.
#[inline(never)]
pub fn job<'a>(env: Env<'a>, native: Run, args: &[Word<'a>]) -> Word<'a> {
    if !has_started() {
        return ask_for_start(env);
    }
    let home = Home::find(env, args);
    if let Some(refusal) = home.and_then(|home| refuse_stranger(env, home)) {
        return Word::of(refusal);
    }
    let job = Job::new(env, native, args, home);
    let ticket = job.ticket();
    match home {
        Some(home) => {
            if let Err(cause) = home.shared.submit(job) {
                return Word::of(crash::error(env, cause));
            }
        }
        None => pool::spawn(move || job.run()),
    }
    Word::of(unsettled(env, atoms::job(), ticket))
}

/// A borrowed handle would be stale by the time another process got its turn, and the callback
/// may be waiting for that very process.
fn refuse_stranger<'a>(env: Env<'a>, home: Home<'a>) -> Option<Term<'a>> {
    let handle = home.handle.term(env);
    let Parts { kind, id, .. } = Parts::read(handle, &[kind_of(handle)?]).ok()?;
    let is_lost = home.shared.crash().is_some();
    (id & BORROWED != 0 && home.shared.scope_open_to(env).is_none() && !is_lost).then(|| {
        let mut call = Call::new(env);
        call.last_decoded = home.handle;
        Error::handle(HandleFault::Revoked, kind).into_term(&mut call)
    })
}
