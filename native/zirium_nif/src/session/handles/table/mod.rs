//! Ids for ops, blocks, regions and values, and the arenas that own them.
//!
//! An arena is a set of detached trees, its roots, that may use each other's values and blocks.
//! No pointer in the IR ever leads from one arena to another, so each is freed alone and whole.

mod held;
mod lent;

pub use held::Held;

use lent::Recent;
use rustc_hash::{FxHashMap, FxHashSet};
use slab::Slab;
use smallvec::SmallVec;
use zirium_mlir::{Node, Op};

/// Set in the id of a handle that a callback's scope owns.
pub const BORROWED: u64 = 1 << 58;
/// Ids stay below 2^59, the VM's limit for integers that need no memory.
const GENERATIONS: u32 = 1 << 26;
const END: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Arena(usize);

/// The depth of the scope that a slot dies with, or `None` if it lasts as long as its node.
pub type Owner = Option<u16>;

#[derive(Clone, Copy)]
pub struct Slot {
    pub arena: Arena,
    pub owner: Owner,
    /// The node is detached, and its arena must free it.
    pub is_root: bool,
    /// `None` while the slot is free, or is held and has lost its node.
    node: Option<Node>,
    generation: u32,
    /// Bit `n` says that the node of `n` generations ago was given up, not seen to be erased.
    doubts: u32,
    previous: u32,
    next: u32,
}

impl Slot {
    #[inline(always)]
    fn id(&self, index: u32) -> u64 {
        let borrowed = if self.owner.is_some() { BORROWED } else { 0 };
        borrowed | u64::from(self.generation) << 32 | u64::from(index)
    }
}

struct Members {
    /// The head of a list that runs through the slots.
    first: u32,
    slots: usize,
    borrowed: usize,
    roots: usize,
    anchors: FxHashSet<usize>,
    /// An op that verified, with nothing in the arena changed since.
    verified: Option<Op>,
}

#[derive(Default)]
pub struct Table {
    slots: Vec<Slot>,
    free: Vec<u32>,
    /// By address, which no two live nodes share.
    by_node: FxHashMap<usize, u32>,
    /// The held slots. Their handles work, but a callback is lent others for the same nodes.
    aside: FxHashMap<Node, SmallVec<[u32; 1]>>,
    arenas: Slab<Members>,
    anchors: Slab<Arena>,
    /// For each open scope, the ids that it may still own.
    lent: Vec<Vec<u64>>,
    recent: Recent,
    /// Trees that nothing can reach any more, to be freed on a worker.
    garbage: Vec<Node>,
}

impl Table {
    #[inline]
    pub fn get(&self, id: u64) -> Option<(Node, &Slot)> {
        let slot = self.slots.get(id as u32 as usize)?;
        let generation = (id & !BORROWED) >> 32;
        (u64::from(slot.generation) == generation).then_some((slot.node?, slot))
    }

    #[inline(always)]
    fn index_of(&self, node: Node) -> Option<u32> {
        let filed = || self.by_node.get(&node.address()).copied();
        self.recent.find(node).or_else(filed)
    }

    #[inline]
    pub fn find(&self, node: Node) -> Option<(u64, &Slot)> {
        let index = self.index_of(node)?;
        let slot = &self.slots[index as usize];
        Some((slot.id(index), slot))
    }

    /// Gives an id to a node that has none.
    #[inline(always)]
    pub fn insert(&mut self, node: Node, arena: Arena, owner: Owner) -> u64 {
        self.add(node, arena, owner, false)
    }

    /// Like `insert`, for a detached node that the arena is to free.
    pub fn insert_root(&mut self, node: Node, arena: Arena, owner: Owner) -> u64 {
        self.add(node, arena, owner, true)
    }

    #[inline(always)]
    fn add(&mut self, node: Node, arena: Arena, owner: Owner, is_root: bool) -> u64 {
        let index = self.free.pop().unwrap_or_else(|| self.grow());
        let slot = &mut self.slots[index as usize];
        (slot.node, slot.arena, slot.owner, slot.is_root) = (Some(node), arena, owner, is_root);
        let id = slot.id(index);
        if is_root {
            self.arenas[arena.0].roots += 1;
        }
        match owner {
            Some(depth) => self.add_recent(depth, node, index),
            None => self.file(node.address(), index),
        }
        id
    }

    /// Enters a slot in the index, and in the lists of its arena and its owner.
    fn file(&mut self, address: usize, index: u32) {
        let slot = &mut self.slots[index as usize];
        let members = &mut self.arenas[slot.arena.0];
        let next = std::mem::replace(&mut members.first, index);
        members.slots += 1;
        members.borrowed += usize::from(slot.owner.is_some());
        (slot.previous, slot.next) = (END, next);
        let (id, owner) = (slot.id(index), slot.owner);
        if next != END {
            self.slots[next as usize].previous = index;
        }
        self.by_node.insert(address, index);
        owner.inspect(|&depth| self.lend(depth, id));
    }

    #[cold]
    fn grow(&mut self) -> u32 {
        self.slots.push(Slot {
            arena: Arena(0),
            owner: None,
            is_root: false,
            node: None,
            generation: 1,
            doubts: 0,
            previous: END,
            next: END,
        });
        self.slots.len() as u32 - 1
    }

    #[inline(always)]
    pub fn is_root(&self, node: Node) -> bool {
        self.find(node).is_some_and(|(_, slot)| slot.is_root)
    }

    /// Says whether the arena is now responsible for freeing the node, which must have an id.
    #[inline]
    pub fn set_root(&mut self, node: Node, is_root: bool) {
        if let Some(index) = self.index_of(node) {
            let slot = &mut self.slots[index as usize];
            let members = &mut self.arenas[slot.arena.0];
            members.roots += usize::from(is_root);
            members.roots -= usize::from(slot.is_root);
            slot.is_root = is_root;
        }
    }

    /// Makes the handles of `from` refer to `to`, which has none.
    pub fn redirect(&mut self, from: Node, to: Node) {
        self.file_recent();
        if let Some(index) = self.by_node.remove(&from.address()) {
            self.slots[index as usize].node = Some(to);
            self.by_node.insert(to.address(), index);
        }
    }

    /// Makes the handles of one node stale.
    #[inline(always)]
    pub fn forget(&mut self, node: Node) {
        if let Some(index) = self.recent.take(node) {
            self.vacate(index);
        } else if let Some(index) = self.by_node.remove(&node.address()) {
            self.release(index);
        }
        if !self.aside.is_empty() {
            self.lose_held(node, false);
        }
    }

    /// Makes the handles of a node, and of all beneath it, stale.
    pub fn forget_tree(&mut self, node: Node) {
        if matches!(node, Node::Op(op) if op.region_count() == 0) {
            return node.walk(&mut |node| self.forget(node));
        }
        for node in self.known_in(node) {
            self.forget(node);
        }
    }

    /// The nodes in a subtree that have ids.
    pub fn known_in(&self, top: Node) -> SmallVec<[Node; 4]> {
        match self.find(top) {
            // A large module often has few handles, and then needs no walk.
            Some((_, slot)) if slot.is_root && self.root_count(slot.arena) == 1 => {
                let slots = self.members(slot.arena).map(|it| self.slots[it as usize]);
                slots.filter_map(|slot| slot.node).collect()
            }
            _ => {
                let mut known = SmallVec::new();
                let is_known = |node| self.find(node).is_some() || self.aside.contains_key(&node);
                top.walk(&mut |node| known.extend(is_known(node).then_some(node)));
                known
            }
        }
    }

    /// Frees a slot that is filed, and has been taken out of the index.
    fn release(&mut self, index: u32) {
        let Slot {
            arena,
            owner,
            previous,
            next,
            ..
        } = self.slots[index as usize];
        let members = &mut self.arenas[arena.0];
        members.slots -= 1;
        members.borrowed -= usize::from(owner.is_some());
        match previous {
            END => members.first = next,
            _ => self.slots[previous as usize].next = next,
        }
        if next != END {
            self.slots[next as usize].previous = previous;
        }
        self.vacate(index);
    }

    /// Frees a slot that is in no list, and gives its arena.
    #[inline(always)]
    fn vacate(&mut self, index: u32) -> Arena {
        let slot = &mut self.slots[index as usize];
        if slot.is_root {
            self.arenas[slot.arena.0].roots -= 1;
        }
        (slot.node, slot.is_root) = (None, false);
        slot.generation += 1;
        slot.doubts <<= 1;
        if slot.generation < GENERATIONS {
            self.free.push(index);
        }
        slot.arena
    }

    fn members(&self, arena: Arena) -> impl Iterator<Item = u32> {
        let link = |index: u32| (index != END).then_some(index);
        let first = link(self.arenas[arena.0].first);
        std::iter::successors(first, move |&index| link(self.slots[index as usize].next))
            .chain(self.recent_in(arena))
    }

    pub fn new_arena(&mut self) -> Arena {
        Arena(self.arenas.insert(Members {
            first: END,
            slots: 0,
            borrowed: 0,
            roots: 0,
            anchors: FxHashSet::default(),
            verified: None,
        }))
    }

    /// Joins two arenas, and gives the one that remains.
    pub fn merge(&mut self, one: Arena, other: Arena) -> Arena {
        if one == other {
            return one;
        }
        let size = |arena: Arena| self.arenas[arena.0].slots + self.arenas[arena.0].anchors.len();
        let (kept, gone) = if size(one) >= size(other) {
            (one, other)
        } else {
            (other, one)
        };
        for index in self.recent.indices() {
            let arena = &mut self.slots[index as usize].arena;
            *arena = if *arena == gone { kept } else { *arena };
        }
        let gone = self.arenas.remove(gone.0);
        let members = &mut self.arenas[kept.0];
        let mut index = gone.first;
        while index != END {
            let slot = &mut self.slots[index as usize];
            let next = std::mem::replace(&mut slot.next, members.first);
            (slot.arena, slot.previous) = (kept, END);
            if members.first != END {
                self.slots[members.first as usize].previous = index;
            }
            (members.first, index) = (index, next);
        }
        members.slots += gone.slots;
        members.borrowed += gone.borrowed;
        members.roots += gone.roots;
        members.verified = members.verified.or(gone.verified);
        for &key in &gone.anchors {
            self.anchors[key] = kept;
            members.anchors.insert(key);
        }
        kept
    }

    /// How long merging this arena into a larger one takes.
    pub fn size(&self, arena: Arena) -> usize {
        self.arenas[arena.0].slots
    }

    pub fn root_count(&self, arena: Arena) -> usize {
        self.arenas[arena.0].roots
    }

    pub fn roots(&self, arena: Arena) -> Vec<Node> {
        let slots = self.members(arena).map(|index| self.slots[index as usize]);
        let roots = slots.filter(|slot| slot.is_root);
        roots.filter_map(|slot| slot.node).collect()
    }

    /// Every tree in the context.
    pub fn all_roots(&self) -> Vec<Node> {
        let roots = self.slots.iter().filter(|slot| slot.is_root);
        let roots = roots.filter_map(|slot| slot.node);
        roots.chain(self.garbage.iter().copied()).collect()
    }

    pub fn verified(&self, arena: Arena) -> Option<Op> {
        self.arenas[arena.0].verified
    }

    pub fn set_verified(&mut self, arena: Arena, op: Option<Op>) {
        self.arenas[arena.0].verified = op;
    }

    pub fn forget_verified(&mut self) {
        self.arenas
            .iter_mut()
            .for_each(|(_, it)| it.verified = None);
    }

    pub fn add_anchor(&mut self, arena: Arena) -> usize {
        let key = self.anchors.insert(arena);
        self.arenas[arena.0].anchors.insert(key);
        key
    }

    /// An anchor for native code, unless the arena has gone.
    pub fn pin(&mut self, arena: Arena) -> Option<usize> {
        self.arenas
            .contains(arena.0)
            .then(|| self.add_anchor(arena))
    }

    /// Gives the arena that the pinned one has become, and does not collect it.
    pub fn unpin(&mut self, key: usize) -> Arena {
        let arena = self.anchors.remove(key);
        self.arenas[arena.0].anchors.remove(&key);
        arena
    }

    pub fn anchored(&self, key: usize) -> Option<Arena> {
        self.anchors.get(key).copied()
    }

    /// Whether dropping the anchor leaves its arena with another.
    pub fn is_spare_anchor(&self, key: usize) -> bool {
        let arena = self.anchored(key);
        arena.is_some_and(|arena| self.arenas[arena.0].anchors.len() > 1)
    }

    pub fn drop_anchor(&mut self, key: usize) {
        if let Some(arena) = self.anchors.try_remove(key) {
            self.arenas[arena.0].anchors.remove(&key);
            self.collect(arena);
        }
    }

    /// Turns an arena into garbage if no handle can reach it.
    #[inline(always)]
    pub fn collect(&mut self, arena: Arena) {
        let unreachable = |it: &Members| it.anchors.is_empty() && it.borrowed == 0;
        if self.arenas.get(arena.0).is_some_and(unreachable)
            && self.recent_in(arena).next().is_none()
        {
            self.discard(arena);
        }
    }

    fn discard(&mut self, arena: Arena) {
        self.garbage.extend(self.roots(arena));
        for index in self.members(arena).collect::<Vec<_>>() {
            let node = self.slots[index as usize].node;
            node.inspect(|node| _ = self.by_node.remove(&node.address()));
            self.release(index);
        }
        self.arenas.remove(arena.0);
    }

    pub fn has_garbage(&self) -> bool {
        !self.garbage.is_empty()
    }

    pub fn take_garbage(&mut self) -> Vec<Node> {
        std::mem::take(&mut self.garbage)
    }

    /// The live slots and arenas.
    pub fn census(&self) -> (usize, usize) {
        (
            self.by_node.len() + self.recent.indices().len(),
            self.arenas.len(),
        )
    }
}
