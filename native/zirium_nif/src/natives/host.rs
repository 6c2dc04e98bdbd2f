//! The processes that run callbacks, and the anchors that their closures hold.

use super::context::context_of;
use crate::bridge::relay;
use crate::session::handles::{Anchor, AnchorRef};
use crate::session::{Call, Entry, Host, Plain};
use crate::terms::Result;
use rustler::{LocalPid, NifTaggedEnum, ResourceArc, Term};
use std::sync::Arc;
use zirium_mlir::Context;

natives! {
    quick: [
        host_create / 4,
        host_is_overdue / 1,
        relay_census / 0,
        anchors_pin / 2,
        anchors_revive / 2,
    ],
}

#[derive(NifTaggedEnum)]
enum Pin {
    Context,
    /// The key of an anchor that lasts as long as the context.
    Arena(usize),
}

fn host_create(
    call: &mut Call,
    id: u64,
    pid: LocalPid,
    keeper: Option<LocalPid>,
    Plain(entry): Plain<Entry>,
) -> Result<ResourceArc<Host>> {
    Ok(Host::watching(call.env, id, pid, keeper, entry))
}

fn host_is_overdue(_: &mut Call, host: ResourceArc<Host>) -> Result<bool> {
    Ok(host.is_overdue())
}

fn relay_census(_: &mut Call) -> Result<usize> {
    Ok(relay::census())
}

/// `nil` for a reference that is no anchor of this context.
fn anchors_pin<'a>(
    call: &mut Call<'a>,
    _: Context,
    references: Vec<Term<'a>>,
) -> Result<Vec<Option<Plain<Pin>>>> {
    let mut pin = |reference: Term<'a>| {
        let anchor: &Anchor = reference.try_get_resource()?;
        let is_own = Arc::ptr_eq(anchor.shared()?, call.shared()?);
        let table = &mut call.session().table;
        match anchor {
            Anchor::Context(_) if is_own => Some(Pin::Context),
            Anchor::Arena { key, .. } if is_own => table.pin(table.anchored(*key)?).map(Pin::Arena),
            _ => None,
        }
    };
    Ok(references
        .into_iter()
        .map(|it| pin(it).map(Plain))
        .collect())
}

fn anchors_revive<'a>(
    call: &mut Call<'a>,
    handle: Term<'a>,
    pins: Vec<Plain<Pin>>,
) -> Result<Vec<AnchorRef>> {
    context_of(call, handle)?;
    let revive = |Plain(pin)| {
        let (context, table) = (call.context_ref(), &mut call.session().table);
        let Pin::Arena(pinned) = pin else {
            return context;
        };
        let key = table.add_anchor(table.anchored(pinned).expect("a pin is never dropped"));
        AnchorRef::new(Anchor::Arena { context, key })
    };
    Ok(pins.into_iter().map(revive).collect())
}
