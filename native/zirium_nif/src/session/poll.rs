//! Waiting for the other side without sleeping, for about as long as a sleep would cost.

use once_cell::sync::Lazy;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::{Duration, Instant};
use std::{hint, thread};

const POLL_TIME: Duration = Duration::from_micros(50);
/// With 32, a run of folders in Elixir takes half as long again.
const SPINS_BETWEEN_YIELDS: usize = 256;

static HAS_SPARE_CORE: Lazy<bool> =
    Lazy::new(|| thread::available_parallelism().is_ok_and(|cores| cores.get() > 1));

/// Whether `ready` became true in time. The other side may need this very core, so it yields.
pub fn poll(started: Instant, ready: impl Fn() -> bool) -> bool {
    let spins = if *HAS_SPARE_CORE {
        SPINS_BETWEEN_YIELDS
    } else {
        1
    };
    loop {
        for _ in 0..spins {
            if ready() {
                return true;
            }
            hint::spin_loop();
        }
        if started.elapsed() > POLL_TIME {
            return false;
        }
        thread::yield_now();
    }
}

/// The id of the host that is polling a context for its next request.
#[derive(Default)]
pub struct Poller(AtomicU64);

const NO_ONE: u64 = 0;
const CLAIMED: u64 = 1 << 63;

impl Poller {
    pub fn announce(&self, host: u64) {
        self.0.store(host, SeqCst);
    }

    /// Tells `host` of a request. False if it was not polling, and needs a message.
    pub fn claim(&self, host: u64) -> bool {
        let claimed = self
            .0
            .compare_exchange(host, host | CLAIMED, SeqCst, SeqCst);
        claimed.inspect_err(|_| self.dismiss()).is_ok()
    }

    pub fn dismiss(&self) {
        self.0.store(NO_ONE, SeqCst);
    }

    /// Polls after `announce`. False means that any request will come with a message.
    pub fn wait(&self, host: u64, started: Instant) -> bool {
        poll(started, || self.0.load(SeqCst) != host);
        self.0.load(SeqCst) == host | CLAIMED
            || self.0.compare_exchange(host, NO_ONE, SeqCst, SeqCst) == Err(host | CLAIMED)
    }
}
