//! A process that runs callbacks.

use crate::atoms;
use crate::call::Call;
use crate::error::Result;
use crate::terms::id_of_process;
use rustler::{Env, LocalPid, Monitor, OwnedEnv, Resource, ResourceArc};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub struct Host {
    /// Unique and positive.
    pub id: u64,
    pub pid: LocalPid,
    /// The same, as `process_id` gives it.
    pub(super) process: usize,
    /// Whether a callback may cause another in the same host.
    pub reentrant: bool,
    /// The process that ends a dedicated host when it is no longer needed.
    keeper: Option<LocalPid>,
    alive: AtomicBool,
    /// A job gave up on a callback, and the host has not been heard from since.
    pub(super) overdue: AtomicBool,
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

natives!(quick: [host_create, host_is_overdue]);

fn host_is_overdue(_: &mut Call, host: ResourceArc<Host>) -> Result<bool> {
    Ok(host.overdue.load(Relaxed))
}

fn host_create(
    call: &mut Call,
    id: u64,
    pid: LocalPid,
    keeper: Option<LocalPid>,
    reentrant: bool,
) -> Result<ResourceArc<Host>> {
    let host = ResourceArc::new(Host {
        id,
        pid,
        process: id_of_process(pid),
        reentrant,
        keeper,
        alive: AtomicBool::new(true),
        overdue: AtomicBool::new(false),
    });
    if call.env.monitor(&host, &pid).is_none() {
        host.alive.store(false, Relaxed);
    }
    Ok(host)
}
