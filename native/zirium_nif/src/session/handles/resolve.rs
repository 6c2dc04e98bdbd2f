//! The one place where handles are checked, and where they are made.

use super::{Anchor, AnchorRef, Arena, BORROWED, Owner};
use crate::session::Call;
use crate::terms::{Error, HandleFault, Parts, Result, Word};
use rustler::Encoder;
use smallvec::SmallVec;
use std::sync::OnceLock;
use zirium_mlir::{Block, Node, ensure};

/// Past this many handles, merging an arena is too long for a scheduler.
const QUICK_MERGE_SIZE: usize = 4096;

/// Where the IR among a call's arguments lives. What the call returns lives there too.
#[derive(Default)]
pub struct Origins<'a> {
    first: Option<Arena>,
    others: SmallVec<[Arena; 1]>,
    /// An anchor's term and key, to be reused in the handles that the call returns.
    anchor: Option<(Word<'a>, usize)>,
    borrowed: bool,
}

impl Origins<'_> {
    #[inline(always)]
    fn add(&mut self, arena: Arena, borrowed: bool) {
        self.borrowed |= borrowed;
        if *self.first.get_or_insert(arena) != arena {
            self.add_other(arena);
        }
    }

    #[cold]
    fn add_other(&mut self, arena: Arena) {
        if !self.others.contains(&arena) {
            self.others.push(arena);
        }
    }

    #[inline(always)]
    fn set(&mut self, arena: Option<Arena>) {
        self.first = arena;
        self.others.clear();
    }

    fn arenas(&self) -> SmallVec<[Arena; 2]> {
        self.first.iter().chain(&self.others).copied().collect()
    }
}

impl<'a> Call<'a> {
    #[inline(always)]
    pub fn resolve(&mut self, parts: Parts<'a>) -> Result<Node> {
        // Most calls are from callbacks, with what they have borrowed.
        if let Anchor::Context(_) = self.check_anchor(parts)?
            && !self.is_answer
            && let Some((node, slot)) = self.session().table.get(parts.id)
            && slot.owner.is_some()
        {
            let arena = slot.arena;
            self.origins.add(arena, true);
            return Ok(node);
        }
        self.resolve_any(parts)
    }

    #[inline(never)]
    fn resolve_any(&mut self, mut parts: Parts<'a>) -> Result<Node> {
        let mut anchor = self.check_anchor(parts)?;
        if let Anchor::LateBlock(binding) = anchor {
            let (bound, id) = self.bind(binding, parts)?;
            (parts.anchor, parts.id) = (Word::of(bound.encode(self.env)), id);
            anchor = self.check_anchor(parts)?;
        }
        let Some((node, slot)) = self.session().table.get(parts.id) else {
            let borrowed = parts.id & BORROWED != 0 && !self.session().has_open_scope();
            let fault = match borrowed {
                true => HandleFault::Revoked,
                false if self.session().table.is_in_doubt(parts.id) => HandleFault::Untracked,
                false => HandleFault::Stale,
            };
            return Err(Error::handle(fault, parts.kind));
        };
        let (arena, borrowed) = (slot.arena, slot.owner.is_some());

        // A handle whose anchor does not hold its node could outlive it in mid-call.
        let key = match anchor {
            Anchor::Arena { key, .. } => Some(*key),
            _ => None,
        };
        let held = key.and_then(|key| self.session().table.anchored(key)) == Some(arena);
        if !held && !borrowed {
            return Err(Error::handle(HandleFault::Revoked, parts.kind));
        }
        if self.is_answer {
            let top = self.session().guarded_top();
            ensure!(
                top == Some(node.top()),
                "the callback returned {node} that is not in the IR: insert it first"
            );
        }

        self.origins.add(arena, borrowed);
        if let Some(key) = key {
            self.origins.anchor.get_or_insert((parts.anchor, key));
        }
        Ok(node)
    }

    #[cold]
    fn bind(
        &mut self,
        binding: &OnceLock<Option<(AnchorRef, u64)>>,
        parts: Parts<'a>,
    ) -> Result<(AnchorRef, u64)> {
        let is_scratch = self.session().is_scratch;
        let mut make = || {
            let block = Node::Block(Block::create(&[]));
            let owner = self.session().current_owner();
            let (anchor, id) = self.adopt_alone(block, owner);
            anchor
                .term(self.env)
                .decode()
                .ok()
                .map(|anchor| (anchor, id))
        };
        // Without a real context the call can only look at the block, and an empty one will do.
        let bound = match binding.get() {
            None if is_scratch => make(),
            _ => binding.get_or_init(make).clone(),
        };
        bound.ok_or_else(|| Error::handle(HandleFault::Stale, parts.kind))
    }

    /// The anchor and id for a node that is reachable from the call's arguments.
    #[inline]
    pub fn issue(&mut self, node: Node) -> (Word<'a>, u64) {
        let (id, arena) = self.slot_for(node);
        (self.anchor_for(id, arena), id)
    }

    /// Like `issue`, for an id that native code keeps.
    pub fn issue_id(&mut self, node: Node) -> u64 {
        self.slot_for(node).0
    }

    #[inline(always)]
    fn slot_for(&mut self, node: Node) -> (u64, Arena) {
        match self.session().table.find(node) {
            Some((id, slot)) => (id, slot.arena),
            None => self.add_slot(node),
        }
    }

    #[inline(always)]
    fn add_slot(&mut self, node: Node) -> (u64, Arena) {
        let (arena, borrowed) = self.place_of(node);
        let session = self.session();
        let borrowed = borrowed || session.is_guarded(arena);
        let owner = session.current_owner().filter(|_| borrowed);
        (session.table.insert(node, arena, owner), arena)
    }

    #[inline(always)]
    fn place_of(&mut self, node: Node) -> (Arena, bool) {
        match self.origins.first {
            Some(arena) if self.origins.others.is_empty() => (arena, self.origins.borrowed),
            _ => self.search_place_of(node),
        }
    }

    #[inline(never)]
    fn search_place_of(&mut self, node: Node) -> (Arena, bool) {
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

    #[inline(always)]
    fn anchor_for(&mut self, id: u64, arena: Arena) -> Word<'a> {
        if id & BORROWED != 0 {
            return self.context_term();
        }
        let known = self.origins.anchor;
        match known {
            Some((term, key)) if self.session().table.anchored(key) == Some(arena) => term,
            _ => self.add_anchor(arena),
        }
    }

    #[inline(never)]
    fn add_anchor(&mut self, arena: Arena) -> Word<'a> {
        let (context, key) = (self.context_ref(), self.session().table.add_anchor(arena));
        let term = Word::of(AnchorRef::new(Anchor::Arena { context, key }).encode(self.env));
        self.origins.anchor = Some((term, key));
        term
    }

    /// Joins the arenas of the call's arguments. Do it before linking them in any way.
    #[inline(always)]
    pub fn unite(&mut self) -> Result<()> {
        match self.origins.others.is_empty() {
            true => Ok(()),
            false => self.merge_origins(),
        }
    }

    fn merge_origins(&mut self) -> Result<()> {
        let (arenas, table) = (self.origins.arenas(), &self.session().table);
        let is_large = |&&arena: &&Arena| table.size(arena) > QUICK_MERGE_SIZE;
        let large = arenas.iter().filter(is_large).count();
        self.needs_worker_if(large > 1)?;

        let table = &mut self.session().table;
        let merged = arenas.into_iter().reduce(|a, b| table.merge(a, b));
        self.origins.set(merged);
        Ok(())
    }

    /// Says that what the call goes on to lend is in the IR of the innermost job. Not having to
    /// find that out saves a pattern 1% of its instructions.
    pub(in crate::session) fn lend_from_guarded(&mut self) {
        let arena = self.session().guarded_arena();
        arena.inspect(|&arena| self.origins.add(arena, true));
    }

    /// A callback may merge the arenas of the call's arguments into others. Anchors follow that.
    pub fn pin_origins(&mut self) -> SmallVec<[usize; 2]> {
        let arenas = self.origins.arenas().into_iter();
        let table = &mut self.session().table;
        arenas.filter_map(|arena| table.pin(arena)).collect()
    }

    pub fn unpin_origins(&mut self, pins: SmallVec<[usize; 2]>) {
        self.origins.set(None);
        for pin in pins {
            let arena = self.session().table.unpin(pin);
            self.origins.add(arena, false);
        }
    }

    /// The node of an id that native code kept. It counts as one of the call's arguments.
    #[inline(always)]
    pub fn include(&mut self, id: u64) -> Option<Node> {
        let (node, slot) = self.session().table.get(id)?;
        let (arena, borrowed) = (slot.arena, slot.owner.is_some());
        self.origins.add(arena, borrowed);
        Some(node)
    }

    /// Takes over a new detached tree that uses nothing outside itself, such as a parsed module.
    /// It is freed when its last handle is collected.
    pub fn adopt(&mut self, root: impl Into<Node>) {
        let (_, id) = self.adopt_alone(root.into(), None);
        self.origins.set(None);
        self.origins.borrowed = false;
        self.include(id);
    }

    fn adopt_alone(&mut self, root: Node, owner: Owner) -> (Word<'a>, u64) {
        let table = &mut self.session().table;
        let arena = table.new_arena();
        let id = table.insert_root(root, arena, owner);
        (self.anchor_for(id, arena), id)
    }

    /// Takes over a new detached tree that was built from the call's arguments, which must have
    /// been united. In a callback it belongs to the scope, and goes with it unless inserted.
    pub fn adopt_built(&mut self, root: impl Into<Node>) {
        let (root, origin) = (root.into(), self.origins.first);
        let session = self.session();
        session.memo.before_change(root);
        let arena = origin.unwrap_or_else(|| session.table.new_arena());
        let owner = session.current_owner();
        session.table.insert_root(root, arena, owner);
        self.origins.set(Some(arena));
        self.lend_what_is_built();
    }

    /// In a callback, the handles that this call goes on to make belong to the scope.
    pub(in crate::session) fn lend_what_is_built(&mut self) {
        self.origins.borrowed |= self.session().has_open_scope();
    }
}
