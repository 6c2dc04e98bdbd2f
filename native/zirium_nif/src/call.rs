//! One call from Elixir, on a scheduler or on a worker.

use crate::atoms;
use crate::error::{Error, Result};
use crate::handles::{Anchor, Origins};
use crate::registry::Native;
use crate::runtime::{Session, Shared, Ticket};
use crate::terms::{FromTerm, IntoTerm, Word, field, list_cell, tuple_items};
use parking_lot::MutexGuard;
use rustler::{Encoder, Env, ResourceArc, Term};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use zirium_mlir::Context;
use zirium_mlir::ffi::{panic_message, take_panic};

pub struct Call<'a> {
    pub env: Env<'a>,
    /// Shown to the user when decoding fails.
    pub last_decoded: Word<'a>,
    pub origins: Origins<'a>,
    /// Set while a callback's result is decoded.
    pub is_answer: bool,
    /// Present on a worker.
    pub ticket: Option<ResourceArc<Ticket>>,
    held: Option<Held<'a>>,
}

/// The context that a call's arguments belong to.
#[derive(Clone, Copy)]
pub struct Home<'a> {
    pub shared: &'a Arc<Shared>,
    pub anchor: &'a Anchor,
    pub term: Word<'a>,
    /// The handle that the context was found in.
    pub handle: Word<'a>,
}

struct Held<'a> {
    home: Home<'a>,
    session: MutexGuard<'a, Session>,
    context_anchor: Option<Word<'a>>,
    /// Looking a resource up is slow, and most handles in a call share one.
    last_anchor: (Word<'a>, &'a Anchor),
}

impl<'a> Home<'a> {
    /// Looks at each argument, or at its head if it is a list, until one is a bound handle.
    #[inline(always)]
    pub fn find(args: Term<'a>) -> Option<Self> {
        let mut has_late_block = None;
        for argument in tuple_items(args) {
            let read = |handle| Some((handle, field(handle, atoms::ref_key())?));
            let Some((handle, term)) = read(argument).or_else(|| read(list_cell(argument)?.0))
            else {
                continue;
            };
            match Self::of(term, handle) {
                Some(home) => return Some(home),
                None if term.try_get_resource::<Anchor>().is_some() => {
                    has_late_block = Some(handle)
                }
                None => {}
            }
        }
        Self::of(Shared::scratch().encode(args.get_env()), has_late_block?)
    }

    #[inline(always)]
    pub fn of(term: Term<'a>, handle: Term<'a>) -> Option<Self> {
        let anchor: &Anchor = term.try_get_resource()?;
        Some(Self {
            shared: anchor.shared()?,
            anchor,
            term: term.into(),
            handle: handle.into(),
        })
    }
}

impl<'a> Call<'a> {
    #[inline(always)]
    pub fn new(env: Env<'a>, held: Option<(Home<'a>, MutexGuard<'a, Session>)>) -> Self {
        Self {
            env,
            last_decoded: atoms::nil().to_term(env).into(),
            origins: Origins::default(),
            is_answer: false,
            ticket: None,
            held: held.map(|(home, session)| Held {
                home,
                session,
                context_anchor: None,
                last_anchor: (home.term, home.anchor),
            }),
        }
    }

    /// Runs a native. Its error or panic becomes a term, too.
    #[inline(always)]
    pub fn run(&mut self, native: &Native, args: Term<'a>) -> Term<'a> {
        let result = self.contain(|call| (native.run)(call, args));
        result.unwrap_or_else(|error| error.into_term(self))
    }

    #[inline(always)]
    pub fn contain<R>(&mut self, work: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        let outcome = catch_unwind(AssertUnwindSafe(|| work(self)));
        let text = match (outcome, take_panic()) {
            (Ok(result), None) => return result,
            (_, Some(text)) => text,
            (Err(panic), None) => panic_message(&*panic),
        };
        Err(Error::Internal(format!("native panic: {text}")))
    }

    #[inline(always)]
    pub fn decode<T: FromTerm<'a>>(&mut self, term: Term<'a>) -> Result<T> {
        self.last_decoded = term.into();
        T::from_term(self, term)
    }

    /// Moves a quick call to a worker. Use it before changing anything.
    #[inline(always)]
    pub fn needs_worker_if(&self, condition: bool) -> Result<()> {
        // An answer cannot start again, and its callback took longer to build it than we to read.
        if condition && self.ticket.is_none() && !self.is_answer {
            return Err(Error::NeedsWorker);
        }
        Ok(())
    }

    /// Collects a list that may be too long to collect on a scheduler.
    pub fn collect<T>(&self, items: impl Iterator<Item = T>) -> Result<Vec<T>> {
        const QUICK_LENGTH: usize = 512;
        let limit = self
            .ticket
            .as_ref()
            .map_or(QUICK_LENGTH + 1, |_| usize::MAX);
        let items: Vec<_> = items.take(limit).collect();
        self.needs_worker_if(items.len() > QUICK_LENGTH)?;
        Ok(items)
    }

    #[inline(always)]
    pub fn has_context(&self) -> bool {
        self.held.as_ref().is_some_and(|it| it.session.is_alive())
    }

    pub fn shared(&self) -> Option<&'a Arc<Shared>> {
        self.held.as_ref().map(|held| held.home.shared)
    }

    #[inline(always)]
    fn held(&mut self) -> &mut Held<'a> {
        self.held.as_mut().expect("the call has no handle")
    }

    /// This and `context` are for calls that have decoded a handle.
    #[inline(always)]
    pub fn session(&mut self) -> &mut Session {
        &mut self.held().session
    }

    pub fn context(&mut self) -> Context {
        self.session().mlir().get()
    }

    #[inline(always)]
    pub fn context_anchor(&mut self) -> Term<'a> {
        let (env, held) = (self.env, self.held());
        let find = || {
            held.home
                .anchor
                .context_term(held.home.term.term(env))
                .into()
        };
        held.context_anchor.get_or_insert_with(find).term(env)
    }

    #[inline(always)]
    pub fn anchor(&mut self, word: Word<'a>) -> Option<&'a Anchor> {
        let Some(held) = &mut self.held else {
            return word.term(self.env).try_get_resource();
        };
        if held.last_anchor.0 != word {
            held.last_anchor = (word, word.term(self.env).try_get_resource()?);
        }
        Some(held.last_anchor.1)
    }

    /// Lets go of the session while `work` runs. The call keeps its turn.
    pub fn unlocked<R>(&mut self, work: impl FnOnce() -> R) -> R {
        MutexGuard::unlocked(&mut self.held().session, work)
    }
}
