//! The job that the current thread runs, while it allows callbacks.

use super::Failure;
use super::relay::Pace;
use crate::call::Call;
use crate::handles::AnchorRef;
use crate::runtime::{Shared, Ticket};
use parking_lot::Mutex;
use rustler::ResourceArc;
use std::cell::RefCell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

pub struct Turn {
    pub(super) context: AnchorRef,
    pub(super) shared: Arc<Shared>,
    ticket: ResourceArc<Ticket>,
    /// Hosts that timed out. The job does not wait for them again.
    stuck: OnceLock<Mutex<Vec<u64>>>,
    pub(super) pace: Pace,
}

/// Puts the previous turn back when dropped.
pub struct OuterTurn(Option<Arc<Turn>>);

thread_local! {
    static TURN: RefCell<Option<Arc<Turn>>> = const { RefCell::new(None) };
}

impl Turn {
    pub fn new(call: &mut Call) -> Arc<Self> {
        Arc::new(Self {
            context: call.context_ref(),
            shared: Arc::clone(call.shared().expect("the call has a context")),
            ticket: call.ticket.clone().expect("the call is on a worker"),
            stuck: OnceLock::new(),
            pace: Pace::default(),
        })
    }

    pub fn shared(&self) -> Arc<Shared> {
        Arc::clone(&self.shared)
    }

    pub fn replace(turn: Option<Arc<Turn>>) -> OuterTurn {
        OuterTurn(TURN.replace(turn))
    }

    pub(super) fn current() -> Option<Arc<Turn>> {
        Self::with_current(Arc::clone)
    }

    /// Never inlined, so that a fiber that has changed threads finds its new thread's variable.
    #[inline(never)]
    pub(super) fn with_current<R>(look: impl FnOnce(&Arc<Turn>) -> R) -> Option<R> {
        TURN.with_borrow(|turn| turn.as_ref().map(look))
    }

    pub(super) fn check_alive(&self, host: &super::Host) -> Result<(), Failure> {
        if self.ticket.is_cancelled() {
            return Err(Failure::Cancelled);
        }
        host.is_alive().then_some(()).ok_or(Failure::HostDown)
    }

    pub(super) fn give_up_on(&self, host: &super::Host) {
        self.stuck.get_or_init(Mutex::default).lock().push(host.id);
        host.overdue.store(true, Relaxed);
    }

    pub(super) fn has_given_up_on(&self, host: &super::Host) -> bool {
        let stuck = self.stuck.get();
        stuck.is_some_and(|it| it.lock().contains(&host.id))
    }
}

impl Drop for OuterTurn {
    fn drop(&mut self) {
        TURN.set(self.0.take());
    }
}
