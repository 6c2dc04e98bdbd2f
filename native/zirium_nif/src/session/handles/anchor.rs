//! The resource in a handle's `ref` field. Many handles share one.

use crate::session::{Cursor, Shared};
use parking_lot::Mutex;
use rustler::{Encoder, Resource, ResourceArc, Term};
use std::sync::{Arc, OnceLock};

pub type AnchorRef = ResourceArc<Anchor>;

pub enum Anchor {
    Context(Arc<Shared>),
    /// Keeps an arena alive: `key` is this anchor's entry in the context's table.
    Arena {
        context: AnchorRef,
        key: usize,
    },
    /// A block made without a context. Its first use in one binds it to an anchor and an id.
    LateBlock(OnceLock<Option<(AnchorRef, u64)>>),
    /// A rewriter that belongs to no driver.
    Rewriter {
        context: AnchorRef,
        cursor: Mutex<Cursor>,
    },
}

#[rustler::resource_impl]
impl Resource for Anchor {}

impl Anchor {
    fn parent(&self) -> Option<&AnchorRef> {
        match self {
            Anchor::Context(_) => None,
            Anchor::Arena { context, .. } | Anchor::Rewriter { context, .. } => Some(context),
            Anchor::LateBlock(binding) => binding.get()?.as_ref().map(|(anchor, _)| anchor),
        }
    }

    /// `None` for a block that is not bound.
    #[inline(always)]
    pub fn shared(&self) -> Option<&Arc<Shared>> {
        match self {
            Anchor::Context(shared) => Some(shared),
            other => other.parent()?.shared(),
        }
    }

    /// The context's anchor, given this one's own term.
    pub fn context_term<'a>(&self, own: Term<'a>) -> Term<'a> {
        match self.parent() {
            Some(parent) => parent.context_term(parent.encode(own.get_env())),
            None => own,
        }
    }
}

impl Drop for Anchor {
    fn drop(&mut self) {
        match self {
            Anchor::Context(shared) => shared.abandon(),
            Anchor::Arena { context, key } => {
                context.shared().inspect(|shared| shared.drop_anchor(*key));
            }
            Anchor::LateBlock(_) | Anchor::Rewriter { .. } => {}
        }
    }
}
