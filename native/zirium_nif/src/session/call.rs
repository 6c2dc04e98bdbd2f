//! One call from Elixir, on a scheduler or on a worker.

use super::handles::{Anchor, AnchorRef, Origins};
use super::{FromTerm, IntoTerm, Session, Shared, Ticket};
use crate::terms::{Error, HandleFault, Parts, Result, Word, anchor_of, atoms};
use parking_lot::MutexGuard;
use rustler::schedule::consume_timeslice;
use rustler::{Atom, Encoder, Env, ResourceArc, Term};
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
    /// The work so far, counted in handles read or made.
    pub work: usize,
    /// The last handle that the call has made. Elixir must unpack them.
    packed: Option<Word<'a>>,
    is_committed: bool,
    held: Option<Held<'a>>,
}

/// The context that a call's arguments belong to.
#[derive(Clone, Copy)]
pub struct Home<'a> {
    pub shared: &'a Arc<Shared>,
    pub anchor: &'a Anchor,
    /// The anchor as a term.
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
    pub fn of(term: Term<'a>, handle: Term<'a>) -> Option<Self> {
        let anchor: &Anchor = term.try_get_resource()?;
        Some(Self {
            shared: anchor.shared()?,
            anchor,
            term: Word::of(term),
            handle: Word::of(handle),
        })
    }

    /// Looks at each argument, or at its head if it is a list, until one is a bound handle.
    #[inline(always)]
    pub fn find(env: Env<'a>, args: &[Word<'a>]) -> Option<Self> {
        let first = args.first()?.term(env);
        let home = anchor_of(first).and_then(|anchor| Self::of(anchor, first));
        home.or_else(|| Self::search(env, args))
    }

    #[cold]
    fn search(env: Env<'a>, args: &[Word<'a>]) -> Option<Self> {
        let read = |handle| Some((handle, anchor_of(handle)?));
        let handles = args
            .iter()
            .map(|it| it.term(env))
            .filter_map(|it| read(it).or_else(|| read(it.list_get_cell().ok()?.0)));
        let mut late_block = None;
        for (handle, term) in handles {
            match Self::of(term, handle) {
                Some(home) => return Some(home),
                None if term.try_get_resource::<Anchor>().is_some() => late_block = Some(handle),
                None => {}
            }
        }
        late_block.and_then(|handle| Self::of(Shared::scratch(env), handle))
    }
}

impl<'a> Call<'a> {
    #[inline(always)]
    pub fn new(env: Env<'a>) -> Self {
        Self {
            env,
            last_decoded: Word::atom(atoms::nil()),
            origins: Origins::default(),
            is_answer: false,
            ticket: None,
            work: 1,
            packed: None,
            is_committed: false,
            held: None,
        }
    }

    #[inline(always)]
    pub fn make_handle(&mut self, kind: Atom, anchor: Word<'a>, id: u64) -> Term<'a> {
        let handle = Parts { kind, anchor, id }.pack(self.env);
        self.packed.insert(handle).term(self.env)
    }

    /// A handle whose anchor is all that there is to it.
    pub fn anchor_handle(&mut self, kind: Atom, anchor: AnchorRef) -> Term<'a> {
        self.make_handle(kind, Word::of(anchor.encode(self.env)), 0)
    }

    /// What the caller of a native gets for its outcome.
    #[inline(always)]
    pub fn conclude(&mut self, outcome: Result<Word<'a>>) -> Word<'a> {
        match outcome {
            Ok(answer) if self.packed.is_some_and(|it| it != answer) => {
                Word::tuple(self.env, &[Word::atom(atoms::zirium_packed()), answer])
            }
            Ok(answer) => answer,
            Err(error) => Word::of(error.into_term(self)),
        }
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

    /// Makes a panic in `work`, or in a closure that MLIR called meanwhile, an error.
    #[inline(always)]
    pub fn contain<R>(&mut self, work: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        let result = catch_unwind(AssertUnwindSafe(|| work(self)));
        let result = result.unwrap_or_else(|panic| Err(panicked(panic_message(&*panic))));
        take_panic().map_or(result, |text| Err(panicked(text)))
    }

    #[inline(always)]
    pub fn decode<T: FromTerm<'a>>(&mut self, term: Term<'a>) -> Result<T> {
        self.last_decoded = Word::of(term);
        T::from_term(self, term)
    }

    /// Charges the calling process for a quick call's work, so that it yields in time.
    #[inline(always)]
    pub fn charge(&mut self) {
        /// About 10 µs.
        const PERCENT: usize = 32;
        let percent = match &mut self.held {
            Some(held) => {
                let owed = held.session.uncharged + self.work;
                held.session.uncharged = owed % PERCENT;
                owed / PERCENT
            }
            None => self.work.div_ceil(PERCENT),
        };
        if percent > 0 {
            consume_timeslice(self.env, percent.min(100) as i32);
        }
    }

    /// Moves a quick call to a worker. Use it before changing anything.
    #[inline(always)]
    pub fn needs_worker_if(&self, condition: bool) -> Result<()> {
        // An answer cannot start again, and its callback took longer to build it than we to read.
        if condition && self.ticket.is_none() && !self.is_answer && !self.is_committed {
            return Err(Error::needs_worker());
        }
        Ok(())
    }

    /// Says that the call has changed something, and so must end where it is. What is left to do
    /// must be short, and must not call back.
    pub fn commit(&mut self) {
        self.is_committed = true;
    }

    /// Like `needs_worker_if`, for a call that is about to copy so many bytes.
    #[inline(always)]
    pub fn needs_worker_for_bytes(&self, count: usize) -> Result<()> {
        self.needs_worker_if(count > 1 << 17)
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

    /// The term of the context's own anchor.
    #[inline(always)]
    pub fn context_term(&mut self) -> Word<'a> {
        let (env, held) = (self.env, self.held());
        let find = || Word::of(held.home.anchor.context_term(held.home.term.term(env)));
        *held.context_anchor.get_or_insert_with(find)
    }

    pub fn context_ref(&mut self) -> AnchorRef {
        let anchor = self.context_term().term(self.env).decode();
        anchor.expect("a context's anchor is a resource")
    }

    /// Checks that a handle belongs to this call's context, and that the context is alive.
    #[inline(always)]
    pub fn check_anchor(&mut self, parts: Parts<'a>) -> Result<&'a Anchor> {
        match &self.held {
            Some(held) if held.last_anchor.0 == parts.anchor && held.session.is_alive() => {
                Ok(held.last_anchor.1)
            }
            _ => self.check_other_anchor(parts),
        }
    }

    #[inline(never)]
    fn check_other_anchor(&mut self, parts: Parts<'a>) -> Result<&'a Anchor> {
        let fault = |fault| Err(Error::handle(fault, parts.kind));
        let Some(anchor) = parts.anchor.term(self.env).try_get_resource::<Anchor>() else {
            return fault(HandleFault::WrongKind);
        };
        let is_own = |it| self.shared().is_some_and(|own| Arc::ptr_eq(it, own));
        match anchor.shared() {
            Some(shared) if !is_own(shared) => return fault(HandleFault::Foreign),
            _ if !self.has_context() => return fault(HandleFault::Destroyed),
            Some(_) => self.held().last_anchor = (parts.anchor, anchor),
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
