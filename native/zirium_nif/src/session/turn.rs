//! The job that the current thread runs, while it allows callbacks.

use super::handles::AnchorRef;
use super::host::Lane;
use super::{Call, Failure, Shared, Ticket};
use parking_lot::Mutex;
use rustler::ResourceArc;
use std::any::Any;
use std::cell::RefCell;
use std::sync::{Arc, OnceLock};

pub struct Turn {
    pub context: AnchorRef,
    pub shared: Arc<Shared>,
    ticket: ResourceArc<Ticket>,
    /// Callbacks that timed out. The job does not wait for them again.
    stuck: OnceLock<Mutex<Vec<Lane>>>,
    /// What the bridge keeps of the job's driver, if that runs in a fiber.
    pub relay: OnceLock<Arc<dyn Any + Send + Sync>>,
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
            relay: OnceLock::new(),
        })
    }

    pub fn replace(turn: Option<Arc<Turn>>) -> OuterTurn {
        OuterTurn(TURN.replace(turn))
    }

    /// Never inlined, so that a fiber that has changed threads finds its new thread's variable.
    #[inline(never)]
    pub fn current() -> Option<Arc<Turn>> {
        TURN.with_borrow(Clone::clone)
    }

    pub fn check_alive(&self, host: &super::Host) -> Result<(), Failure> {
        if let Some(failure) = self.ticket.cancellation() {
            return Err(failure);
        }
        host.is_alive().then_some(()).ok_or(Failure::HostDown)
    }

    pub fn give_up_on(&self, host: &super::Host, key: u32) {
        self.stuck
            .get_or_init(Mutex::default)
            .lock()
            .push(host.lane(key));
        host.set_overdue();
    }

    pub fn has_given_up_on(&self, lane: Lane) -> bool {
        let stuck = self.stuck.get();
        stuck.is_some_and(|it| it.lock().contains(&lane))
    }
}

impl Drop for OuterTurn {
    fn drop(&mut self) {
        TURN.set(self.0.take());
    }
}
