//! A process that runs callbacks.

use crate::terms::atoms;
use rustler::{Env, LocalPid, Monitor, OwnedEnv, Resource, ResourceArc};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub struct Host {
    /// Unique and positive.
    pub id: u64,
    pub pid: LocalPid,
    /// Whether a callback may cause another in the same host.
    pub reentrant: bool,
    /// The process that ends a dedicated host when it is no longer needed.
    keeper: Option<LocalPid>,
    alive: AtomicBool,
    /// A job gave up on a callback, and the host has not been heard from since.
    overdue: AtomicBool,
}

#[rustler::resource_impl]
impl Resource for Host {
    fn down<'a>(&'a self, _: Env<'a>, _: LocalPid, _: Monitor) {
        self.alive.store(false, Relaxed);
    }

    fn destructor(self, env: Env<'_>) {
        if let Some(keeper) = &self.keeper {
            _ = env.send(keeper, atoms::zirium_release());
        }
    }
}

impl Host {
    pub fn watching(
        env: Env,
        id: u64,
        pid: LocalPid,
        keeper: Option<LocalPid>,
        reentrant: bool,
    ) -> ResourceArc<Self> {
        let host = ResourceArc::new(Self {
            id,
            pid,
            reentrant,
            keeper,
            alive: AtomicBool::new(true),
            overdue: AtomicBool::new(false),
        });
        if env.monitor(&host, &pid).is_none() {
            host.alive.store(false, Relaxed);
        }
        host
    }

    pub fn is_overdue(&self) -> bool {
        self.overdue.load(Relaxed)
    }

    pub fn set_overdue(&self, overdue: bool) {
        self.overdue.store(overdue, Relaxed);
    }

    pub fn is_alive(&self) -> bool {
        self.alive.load(Relaxed)
    }

    /// Ends the process without waiting for the garbage collector. For workers only.
    pub fn release(&self) {
        if let Some(keeper) = &self.keeper {
            _ = OwnedEnv::new().send_and_clear(keeper, |_| atoms::zirium_release());
        }
    }
}
