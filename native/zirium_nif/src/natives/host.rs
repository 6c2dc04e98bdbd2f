//! The processes that run callbacks.

use crate::bridge::relay;
use crate::session::{Call, Host};
use crate::terms::Result;
use rustler::{LocalPid, ResourceArc};

natives!(quick: [host_create / 4, host_is_overdue / 1, relay_census / 0]);

fn host_create(
    call: &mut Call,
    id: u64,
    pid: LocalPid,
    keeper: Option<LocalPid>,
    reentrant: bool,
) -> Result<ResourceArc<Host>> {
    Ok(Host::watching(call.env, id, pid, keeper, reentrant))
}

fn host_is_overdue(_: &mut Call, host: ResourceArc<Host>) -> Result<bool> {
    Ok(host.is_overdue())
}

fn relay_census(_: &mut Call) -> Result<usize> {
    Ok(relay::census())
}
