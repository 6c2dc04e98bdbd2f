//! A context, and all that is known about it. One call has it at a time.

use super::guard::Guard;
use super::handles::{Arena, Table};
use super::names::Names;
use super::{Host, Scope};
use rustc_hash::FxHashMap;
use rustler::ResourceArc;
use std::any::{Any, TypeId};
use zirium_mlir::edit::Editor;
use zirium_mlir::ffi::Interner;
use zirium_mlir::ir::Memo;
use zirium_mlir::{Node, OwnedContext};

/// What each callback writes comes first, in the cache line of the lock.
#[derive(Default)]
#[repr(C)]
pub struct Session {
    /// The callbacks in progress, outermost first.
    pub scopes: Vec<Scope>,
    pub last_serial: u64,
    /// The job at work, and those that wait for it in callbacks.
    pub running_jobs: usize,
    pub memo: Memo,
    /// The work of quick calls that no process has been charged for yet.
    pub(super) uncharged: usize,
    pub table: Table,
    pub interner: Interner,
    pub is_scratch: bool,
    pub(super) names: Names,
    pub inferred: zirium_mlir::ir::Inferred,
    pub(super) guards: Vec<Guard>,
    pub(super) direct_editor: Option<Editor>,
    threading: bool,
    hosts: Vec<ResourceArc<Host>>,
    extensions: FxHashMap<TypeId, Box<dyn Any + Send>>,
    /// `None` once destroyed.
    mlir: Option<OwnedContext>,
}

impl Session {
    pub fn new(mlir: OwnedContext, threading: bool) -> Self {
        Self {
            direct_editor: Some(Editor::direct(mlir.get())),
            mlir: Some(mlir),
            threading,
            ..Self::default()
        }
    }

    pub fn scratch() -> Self {
        Self {
            is_scratch: true,
            ..Self::new(OwnedContext::new(false), false)
        }
    }

    pub fn is_alive(&self) -> bool {
        self.mlir.is_some()
    }

    pub fn mlir(&self) -> &OwnedContext {
        self.mlir.as_ref().expect("the context was destroyed")
    }

    /// State that a feature keeps for each context. It is dropped just before the context, and
    /// after all IR that handles refer to.
    pub fn extension<T: Default + Send + 'static>(&mut self) -> &mut T {
        let entry = self.extensions.entry(TypeId::of::<T>());
        let extension = entry.or_insert_with(|| Box::new(T::default()));
        extension.downcast_mut().expect("stored under its own type")
    }

    /// Ties a callback process to the context: any job may now call it, and it ends with the
    /// context. MLIR's own threads stay off from here on, as callbacks cannot run on them.
    pub fn keep_host(&mut self, host: ResourceArc<Host>) {
        self.hosts.push(host);
    }

    pub fn may_call_back(&self) -> bool {
        !self.hosts.is_empty()
    }

    pub fn may_use_threads(&self) -> bool {
        self.threading && !self.may_call_back()
    }

    /// The arena of a node in a tree that has a handle, and whether a scope owns that tree.
    pub fn place_of_known(&self, node: Node) -> (Arena, bool) {
        let found = self
            .table
            .find(node)
            .or_else(|| self.table.find(node.top()));
        let (_, slot) = found.expect("the node is in no known tree");
        (slot.arena, slot.owner.is_some())
    }

    pub fn sweep(&mut self, dropped_anchors: &[usize]) {
        for &key in dropped_anchors {
            self.table.drop_anchor(key);
        }
        self.free_garbage();
    }

    pub(super) fn free_garbage(&mut self) {
        let garbage = self.table.take_garbage();
        garbage.iter().for_each(|&it| self.memo.before_removal(it));
        Node::free_all(&garbage);
    }

    /// Frees the context and all in it. Every handle is stale afterwards.
    pub fn destroy(&mut self) {
        Node::free_all(&std::mem::take(&mut self.table).all_roots());
        self.memo.clear();
        self.interner = Interner::default();
        self.names = Names::default();
        self.inferred = Default::default();
        self.direct_editor = None;
        self.extensions.clear();
        self.mlir = None;
        self.release_hosts();
    }

    pub fn release_hosts(&mut self) {
        self.hosts.drain(..).for_each(|host| host.release());
    }
}
