//! A process that runs callbacks.

use crate::terms::atoms;
use crossbeam_utils::CachePadded;
use parking_lot::Mutex;
use rustler::{Env, LocalPid, Monitor, NifUnitEnum, OwnedEnv, Resource, ResourceArc};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Whether a callback may cause another in the same host.
#[derive(Clone, Copy, PartialEq, Eq, NifUnitEnum)]
pub enum Entry {
    Nested,
    Single,
    /// Any but itself, since the host hands each to a runner that is free.
    Pool,
}

/// The callbacks that wait for each other: all of a host's, or one of a pool's.
pub type Lane = (u64, u32);

pub struct Host {
    /// Unique and positive.
    pub id: u64,
    pub pid: LocalPid,
    pub entry: Entry,
    /// The process that ends a dedicated host when it is no longer needed.
    keeper: Option<LocalPid>,
    alive: AtomicBool,
    /// The live processes that have taken a pool's requests.
    runners: CachePadded<Mutex<Vec<LocalPid>>>,
    /// A job gave up on a callback, and the host has not been heard from since.
    overdue: AtomicBool,
}

#[rustler::resource_impl]
impl Resource for Host {
    fn down<'a>(&'a self, _: Env<'a>, pid: LocalPid, _: Monitor) {
        self.alive.fetch_and(pid != self.pid, Relaxed);
        self.runners.lock().retain(|&runner| runner != pid);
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
        entry: Entry,
    ) -> ResourceArc<Self> {
        let host = ResourceArc::new(Self {
            id,
            pid,
            entry,
            keeper,
            alive: AtomicBool::new(true),
            runners: CachePadded::default(),
            overdue: AtomicBool::new(false),
        });
        if env.monitor(&host, &pid).is_none() {
            host.alive.store(false, Relaxed);
        }
        host
    }

    /// Notes that the calling process takes a request, and gives its pid.
    pub fn enter(host: &ResourceArc<Self>, env: Env) -> LocalPid {
        let caller = env.pid();
        if host.is_overdue() {
            host.overdue.store(false, Relaxed);
        }
        if !host.is_served_by(caller) {
            host.runners.lock().push(caller);
            env.monitor(host, &caller);
        }
        caller
    }

    /// False for a runner that has died.
    pub fn is_served_by(&self, pid: LocalPid) -> bool {
        self.entry != Entry::Pool || self.runners.lock().contains(&pid)
    }

    pub fn lane(&self, key: u32) -> Lane {
        (self.id, if self.entry == Entry::Pool { key } else { 0 })
    }

    pub fn is_overdue(&self) -> bool {
        self.overdue.load(Relaxed)
    }

    pub fn set_overdue(&self) {
        self.overdue.store(true, Relaxed);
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
