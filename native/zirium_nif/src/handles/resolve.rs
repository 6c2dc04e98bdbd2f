//! The one place where handles are checked, and where they are made.

use super::{Anchor, Arena, BORROWED, Owner};
use crate::call::Call;
use crate::error::{Error, HandleFault, Result};
use crate::terms::{Parts, Word};
use rustler::{Encoder, ResourceArc, Term};
use smallvec::SmallVec;
use std::sync::{Arc, OnceLock};
use zirium_mlir::{Block, Node, ensure};

/// Past this many handles, merging an arena is too long for a scheduler.
const QUICK_MERGE_SIZE: usize = 4096;

/// Where the IR among a call's arguments lives. What the call returns lives there too.
#[derive(Default)]
pub struct Origins<'a> {
    arenas: SmallVec<[Arena; 2]>,
    /// An anchor's term and key, to be reused in the handles that the call returns.
    anchor: Option<(Word<'a>, usize)>,
    borrowed: bool,
}

impl<'a> Call<'a> {
    /// Checks that a handle belongs to this call's context, and that the context is alive.
    #[inline(always)]
    pub fn check_anchor(&mut self, parts: Parts<'a>) -> Result<&'a Anchor> {
        let fault = |fault| Error::Handle(fault, parts.kind);
        let anchor = self.anchor(parts.anchor);
        let anchor = anchor.ok_or_else(|| fault(HandleFault::WrongKind))?;
        let own = self.shared();
        if anchor
            .shared()
            .is_some_and(|it| !own.is_some_and(|own| Arc::ptr_eq(it, own)))
        {
            return Err(fault(HandleFault::Foreign));
        }
        if !self.has_context() {
            return Err(fault(HandleFault::Destroyed));
        }
        Ok(anchor)
    }

    #[inline]
    pub fn resolve(&mut self, mut parts: Parts<'a>) -> Result<Node> {
        let mut anchor = self.check_anchor(parts)?;
        if let Anchor::LateBlock(binding) = anchor {
            let (bound, id) = self.bind(binding, parts)?;
            (parts.anchor, parts.id) = (bound.encode(self.env).into(), id);
            anchor = self.check_anchor(parts)?;
        }
        let Some((node, slot)) = self.session().table.get(parts.id) else {
            let borrowed = parts.id & BORROWED != 0 && !self.session().has_open_scope();
            let fault = [HandleFault::Stale, HandleFault::Revoked][usize::from(borrowed)];
            return Err(Error::Handle(fault, parts.kind));
        };
        let (arena, borrowed) = (slot.arena, slot.owner.is_some());

        // A handle whose anchor does not hold its node could outlive it in mid-call.
        let key = match anchor {
            Anchor::Arena { key, .. } => Some(*key),
            _ => None,
        };
        let held = key.and_then(|key| self.session().table.anchored(key)) == Some(arena);
        if !held && !borrowed {
            return Err(Error::Handle(HandleFault::Revoked, parts.kind));
        }
        if self.is_answer {
            let top = self.session().guarded_top();
            ensure!(
                top == Some(node.top()),
                "the callback returned {node} that is not in the IR: insert it first"
            );
        }

        let origins = &mut self.origins;
        if !origins.arenas.contains(&arena) {
            origins.arenas.push(arena);
        }
        origins.borrowed |= borrowed;
        if let Some(key) = key {
            origins.anchor.get_or_insert((parts.anchor, key));
        }
        Ok(node)
    }

    #[cold]
    fn bind(
        &mut self,
        binding: &OnceLock<Option<(ResourceArc<Anchor>, u64)>>,
        parts: Parts<'a>,
    ) -> Result<(ResourceArc<Anchor>, u64)> {
        let is_scratch = self.session().is_scratch;
        let mut make = || {
            let block = Node::Block(Block::create(&[]));
            let owner = self.session().current_owner();
            let (anchor, id) = self.adopt_alone(block, owner);
            anchor.decode().ok().map(|anchor| (anchor, id))
        };
        // Without a real context the call can only look at the block, and an empty one will do.
        let bound = match binding.get() {
            None if is_scratch => make(),
            _ => binding.get_or_init(make).clone(),
        };
        bound.ok_or(Error::Handle(HandleFault::Stale, parts.kind))
    }

    /// The anchor and id for a node that is reachable from the call's arguments.
    #[inline]
    pub fn issue(&mut self, node: Node) -> (Term<'a>, u64) {
        let (id, arena) = self.slot_for(node);
        (self.anchor_for(id, arena), id)
    }

    /// Like `issue`, for an id that native code keeps.
    pub fn issue_id(&mut self, node: Node) -> u64 {
        self.slot_for(node).0
    }

    fn slot_for(&mut self, node: Node) -> (u64, Arena) {
        match self.session().table.find(node) {
            Some((id, slot)) => (id, slot.arena),
            None => {
                let (arena, borrowed) = self.place_of(node);
                let session = self.session();
                let borrowed = borrowed || session.is_guarded(arena);
                let owner = session.current_owner().filter(|_| borrowed);
                (session.table.insert(node, arena, owner), arena)
            }
        }
    }

    fn place_of(&mut self, node: Node) -> (Arena, bool) {
        if let [arena] = self.origins.arenas[..] {
            return (arena, self.origins.borrowed);
        }
        let session = self.session();
        match session.table.find(node.top()) {
            Some((_, slot)) => (slot.arena, slot.owner.is_some()),
            // A driver's own scratch IR, shown to a callback.
            None => (
                session
                    .guarded_arena()
                    .unwrap_or_else(|| session.table.new_arena()),
                true,
            ),
        }
    }

    #[inline]
    fn anchor_for(&mut self, id: u64, arena: Arena) -> Term<'a> {
        if id & BORROWED != 0 {
            return self.context_anchor();
        }
        if let Some((term, key)) = self.origins.anchor
            && self.session().table.anchored(key) == Some(arena)
        {
            return term.term(self.env);
        }
        let context = self.context_anchor().decode();
        let context = context.expect("a context's anchor is a resource");
        let key = self.session().table.add_anchor(arena);
        let term = ResourceArc::new(Anchor::Arena { context, key }).encode(self.env);
        self.origins.anchor = Some((term.into(), key));
        term
    }

    /// Joins the arenas of the call's arguments. Do it before linking them in any way.
    pub fn unite(&mut self) -> Result<Option<Arena>> {
        if self.origins.arenas.len() <= 1 {
            return Ok(self.origins.arenas.first().copied());
        }
        let arenas = self.origins.arenas.clone();
        let table = &self.session().table;
        let large = arenas
            .iter()
            .filter(|&&it| table.size(it) > QUICK_MERGE_SIZE);
        let several_are_large = large.count() > 1;
        self.needs_worker_if(several_are_large)?;

        let table = &mut self.session().table;
        let united = arenas
            .into_iter()
            .reduce(|one, other| table.merge(one, other));
        self.origins.arenas = united.into_iter().collect();
        Ok(united)
    }

    /// A callback may merge the arenas of the call's arguments into others. Anchors follow that.
    pub fn pin_origins(&mut self) -> SmallVec<[usize; 2]> {
        let arenas = self.origins.arenas.clone().into_iter();
        let table = &mut self.session().table;
        arenas.filter_map(|arena| table.pin(arena)).collect()
    }

    pub fn unpin_origins(&mut self, pins: SmallVec<[usize; 2]>) {
        self.origins.arenas.clear();
        for pin in pins {
            let arena = self.session().table.unpin(pin);
            if !self.origins.arenas.contains(&arena) {
                self.origins.arenas.push(arena);
            }
        }
    }

    /// Counts a node that was found through an id among the call's arguments.
    pub fn include(&mut self, node: Node) {
        let (arena, borrowed) = self.session().place_of_known(node);
        if !self.origins.arenas.contains(&arena) {
            self.origins.arenas.push(arena);
        }
        self.origins.borrowed |= borrowed;
    }

    /// Takes over a new detached tree that uses nothing outside itself, such as a parsed module.
    /// It is freed when its last handle is collected.
    pub fn adopt(&mut self, root: impl Into<Node>) {
        let root = root.into();
        self.adopt_alone(root, None);
        self.origins.arenas.clear();
        self.origins.borrowed = false;
        self.include(root);
    }

    fn adopt_alone(&mut self, root: Node, owner: Owner) -> (Term<'a>, u64) {
        let table = &mut self.session().table;
        let arena = table.new_arena();
        let id = table.insert(root, arena, owner);
        table.set_root(root, true);
        (self.anchor_for(id, arena), id)
    }

    /// Takes over a new detached tree that was built from the call's arguments, which must have
    /// been united. In a callback it belongs to the scope, and goes with it unless inserted.
    pub fn adopt_built(&mut self, root: impl Into<Node>) {
        let (root, origin) = (root.into(), self.origins.arenas.first().copied());
        let session = self.session();
        let arena = origin.unwrap_or_else(|| session.table.new_arena());
        let owner = session.current_owner();
        session.table.insert(root, arena, owner);
        session.table.set_root(root, true);
        self.origins.arenas = [arena].into_iter().collect();
        self.origins.borrowed |= owner.is_some();
    }
}
