//! One call from Elixir, on a scheduler or on a worker.

use crate::atoms;
use crate::error::{Error, HandleFault, Result};
use crate::handles::{Anchor, AnchorRef, Origins};
use crate::registry::Run;
use crate::runtime::{Session, Shared, Ticket};
use crate::terms::{FromTerm, IntoTerm, Parts, Seen, Word, field, list_cell};
use parking_lot::MutexGuard;
use rustler::{Atom, Encoder, Env, ResourceArc, Term};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use zirium_mlir::Context;
use zirium_mlir::ffi::{panic_message, take_panic};

pub struct Call<'a> {
    pub env: Env<'a>,
    /// Shown to the user when decoding fails.
    pub last_decoded: Word<'a>,
    pub seen: Seen<'a>,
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
    /// One of this context's anchors. Most handles in a call share one.
    last_anchor: (Word<'a>, &'a Anchor),
}

impl<'a> Home<'a> {
    #[inline(always)]
    pub fn of(env: Env<'a>, term: Word<'a>, handle: Word<'a>) -> Option<Self> {
        let anchor = AnchorRef::peek(env, term)?;
        Some(Self {
            shared: anchor.shared()?,
            anchor,
            term,
            handle,
        })
    }

    /// Looks at each argument, or at its head if it is a list, until one is a bound handle.
    #[cold]
    pub fn find(env: Env<'a>, args: &[Word<'a>]) -> Option<Self> {
        let mut has_late_block = None;
        for argument in args.iter().map(|it| it.term(env)) {
            let read = |handle| Some((handle, field(handle, atoms::ref_key())?));
            let Some((handle, term)) = read(argument).or_else(|| read(list_cell(argument)?.0))
            else {
                continue;
            };
            let (handle, term) = (handle.into(), term.into());
            match Self::of(env, term, handle) {
                Some(home) => return Some(home),
                None if AnchorRef::peek(env, term).is_some() => has_late_block = Some(handle),
                None => {}
            }
        }
        Self::of(env, Shared::scratch().encode(env).into(), has_late_block?)
    }
}

impl<'a> Call<'a> {
    #[inline(always)]
    pub fn new(env: Env<'a>) -> Self {
        Self {
            env,
            last_decoded: atoms::nil().into(),
            seen: Seen::nothing(),
            origins: Origins::default(),
            is_answer: false,
            ticket: None,
            held: None,
        }
    }

    /// Like [`Home::find`], and faster when the first argument has the context.
    #[inline(always)]
    pub fn find_home(&mut self, args: &[Word<'a>]) -> Option<Home<'a>> {
        let &first = args.first()?;
        if self.look_at(first)
            && let Some(home) = Home::of(self.env, self.seen.anchor, first)
        {
            return Some(home);
        }
        Home::find(self.env, args)
    }

    /// Gives a call that has no context one.
    #[inline(always)]
    pub fn hold(&mut self, home: Home<'a>, session: MutexGuard<'a, Session>) {
        self.held = Some(Held {
            home,
            session,
            context_anchor: matches!(home.anchor, Anchor::Context(_)).then_some(home.term),
            last_anchor: (home.term, home.anchor),
        });
    }

    pub fn let_go(&mut self) {
        self.held = None;
    }

    /// Runs a native. Its error or panic becomes a term, too.
    #[inline(always)]
    pub fn run(&mut self, native: Run, args: &[Word<'a>]) -> Term<'a> {
        let result = self.contain(|call| native(call, args));
        let word = result.unwrap_or_else(|error| error.into_term(self).into());
        word.term(self.env)
    }

    #[inline(always)]
    pub fn contain<R>(&mut self, work: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        let result = catch_unwind(AssertUnwindSafe(|| work(self)));
        let result = result.unwrap_or_else(|panic| Err(panicked(panic_message(&*panic))));
        take_panic().map_or(result, |text| Err(panicked(text)))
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
            return Err(Error::needs_worker());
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

    #[inline]
    pub fn context(&mut self) -> Context {
        self.session().mlir().get()
    }

    /// The term of the context's own anchor.
    #[inline(always)]
    pub fn context_word(&mut self) -> Word<'a> {
        let (env, held) = (self.env, self.held());
        let Home { anchor, term, .. } = held.home;
        let find = || anchor.context_term(term.term(env)).into();
        *held.context_anchor.get_or_insert_with(find)
    }

    pub fn context_ref(&mut self) -> AnchorRef {
        AnchorRef::keep(self.env, self.context_word()).expect("a context's anchor is a resource")
    }

    /// Checks that a handle belongs to this call's context, and that the context is alive.
    #[inline(always)]
    pub fn check_anchor(&mut self, parts: Parts<'a>) -> Result<&'a Anchor> {
        match &self.held {
            Some(held) if held.last_anchor.0 == parts.anchor && held.session.is_alive() => {
                Ok(held.last_anchor.1)
            }
            _ => self.check_other_anchor(parts.anchor, parts.kind),
        }
    }

    #[inline(never)]
    fn check_other_anchor(&mut self, word: Word<'a>, kind: Atom) -> Result<&'a Anchor> {
        let fault = |fault| Err(Error::handle(fault, kind));
        let Some(anchor) = AnchorRef::peek(self.env, word) else {
            return fault(HandleFault::WrongKind);
        };
        let is_own = |it| self.shared().is_some_and(|own| Arc::ptr_eq(it, own));
        match anchor.shared() {
            Some(shared) if !is_own(shared) => return fault(HandleFault::Foreign),
            _ if !self.has_context() => return fault(HandleFault::Destroyed),
            Some(_) => self.held().last_anchor = (word, anchor),
            // Another process may bind the block to another context at any time.
            None => {}
        }
        Ok(anchor)
    }

    /// Lets go of the session while `work` runs. The call keeps its turn.
    pub fn unlocked<R>(&mut self, work: impl FnOnce() -> R) -> R {
        MutexGuard::unlocked(&mut self.held().session, work)
    }
}

#[cold]
fn panicked(text: String) -> Error {
    Error::internal(format!("native panic: {text}"))
}
