//! Ids for ops, blocks, regions and values, and the arenas that own them.
//!
//! An arena is a set of detached trees, its roots, that may use each other's values and blocks.
//! No pointer in the IR ever leads from one arena to another, so each is freed alone and whole.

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

/// A slot that a run has set aside. It stays taken until the run's end, even if its node goes.
pub struct Held {
    index: u32,
    /// The node that it had at the start.
    pub node: Node,
    /// A run around this one holds it too.
    is_shared: bool,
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

    #[inline]
    pub fn find(&self, node: Node) -> Option<(u64, &Slot)> {
        let &index = self.by_node.get(&node.address())?;
        let slot = &self.slots[index as usize];
        Some((slot.id(index), slot))
    }

    /// Gives an id to a node that has none.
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
        let members = &mut self.arenas[arena.0];
        let next = std::mem::replace(&mut members.first, index);
        members.slots += 1;
        members.borrowed += usize::from(owner.is_some());
        members.roots += usize::from(is_root);
        let slot = &mut self.slots[index as usize];
        *slot = Slot {
            arena,
            owner,
            is_root,
            node: Some(node),
            generation: slot.generation,
            doubts: slot.doubts,
            previous: END,
            next,
        };
        let id = slot.id(index);
        if next != END {
            self.slots[next as usize].previous = index;
        }
        self.by_node.insert(node.address(), index);
        owner.inspect(|&depth| self.lend(depth, id));
        id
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
    fn lend(&mut self, depth: u16, id: u64) {
        let depth = usize::from(depth);
        if self.lent.len() <= depth {
            self.lent.resize_with(depth + 1, Vec::new);
        }
        self.lent[depth].push(id);
    }

    #[inline(always)]
    pub fn set_owner(&mut self, node: Node, owner: Owner) {
        if let Some(&index) = self.by_node.get(&node.address())
            && self.slots[index as usize].owner != owner
        {
            self.change_owner(index, owner);
        }
    }

    fn change_owner(&mut self, index: u32, owner: Owner) {
        let slot = &mut self.slots[index as usize];
        let members = &mut self.arenas[slot.arena.0];
        members.borrowed += usize::from(owner.is_some());
        members.borrowed -= usize::from(slot.owner.is_some());
        slot.owner = owner;
        let id = slot.id(index);
        owner.inspect(|&depth| self.lend(depth, id));
    }

    #[inline(always)]
    pub fn is_root(&self, node: Node) -> bool {
        self.find(node).is_some_and(|(_, slot)| slot.is_root)
    }

    /// Says whether the arena is now responsible for freeing the node, which must have an id.
    #[inline]
    pub fn set_root(&mut self, node: Node, is_root: bool) {
        if let Some(&index) = self.by_node.get(&node.address()) {
            let slot = &mut self.slots[index as usize];
            let members = &mut self.arenas[slot.arena.0];
            members.roots += usize::from(is_root);
            members.roots -= usize::from(slot.is_root);
            slot.is_root = is_root;
        }
    }

    /// Makes the handles of `from` refer to `to`, which has none.
    pub fn redirect(&mut self, from: Node, to: Node) {
        if let Some(index) = self.by_node.remove(&from.address()) {
            self.slots[index as usize].node = Some(to);
            self.by_node.insert(to.address(), index);
        }
    }

    /// Makes the handles of one node stale.
    pub fn forget(&mut self, node: Node) {
        if let Some(index) = self.by_node.remove(&node.address()) {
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

    /// Sets aside the slots of these nodes, until `settle`.
    pub fn hold(&mut self, nodes: FxHashSet<Node>) -> Vec<Held> {
        let mut held = Vec::new();
        for node in nodes {
            let slots = self.aside.entry(node).or_default();
            let shared = slots.len();
            slots.extend(self.by_node.remove(&node.address()));
            let hold = |(position, &index)| Held {
                index,
                node,
                is_shared: position < shared,
            };
            held.extend(slots.iter().enumerate().map(hold));
        }
        held
    }

    /// Makes the held handles of a node stale, unless `settle` gives them another.
    pub fn lose_held(&mut self, node: Node, in_doubt: bool) {
        for index in self.aside.remove(&node).unwrap_or_default() {
            let slot = &mut self.slots[index as usize];
            (slot.node, slot.doubts) = (None, slot.doubts | u32::from(in_doubt));
        }
    }

    /// Ends a run. `outcome` gets each slot's first node and its present one, and gives its next.
    pub fn settle(
        &mut self,
        held: Vec<Held>,
        outcome: impl Fn(Node, Option<Node>) -> Option<Node>,
    ) {
        // One slot's next node may have the address of another's present one.
        let mut next = Vec::with_capacity(held.len());
        for slot in &held {
            let present = self.slots[slot.index as usize].node.take();
            present.inspect(|it| _ = self.aside.remove(it));
            next.push(outcome(slot.node, present));
        }
        for (
            Held {
                index, is_shared, ..
            },
            node,
        ) in held.into_iter().zip(next)
        {
            match node {
                Some(node) if is_shared => self.aside.entry(node).or_default().push(index),
                Some(node) => {
                    // A callback may have made an op last, by giving it to something that does.
                    if let Some(lent) = self.by_node.insert(node.address(), index) {
                        let is_root = self.slots[lent as usize].is_root;
                        self.release(lent);
                        self.set_root(node, is_root);
                    }
                }
                None if is_shared => continue,
                None => {
                    self.release(index);
                    continue;
                }
            }
            let slot = &mut self.slots[index as usize];
            (slot.node, slot.doubts) = (node, slot.doubts & !1);
        }
        if self.aside.is_empty() {
            self.aside = FxHashMap::default();
        }
    }

    /// Whether a stale id may name something that is still there.
    pub fn is_in_doubt(&self, id: u64) -> bool {
        self.slots.get(id as u32 as usize).is_some_and(|slot| {
            let age = slot.generation.checked_sub(((id & !BORROWED) >> 32) as u32);
            age.is_some_and(|age| slot.doubts.checked_shr(age).is_some_and(|it| it & 1 == 1))
        })
    }

    #[inline(always)]
    fn release(&mut self, index: u32) {
        let slot = &mut self.slots[index as usize];
        let members = &mut self.arenas[slot.arena.0];
        members.slots -= 1;
        members.borrowed -= usize::from(slot.owner.is_some());
        members.roots -= usize::from(slot.is_root);
        slot.node = None;
        slot.generation += 1;
        slot.doubts <<= 1;
        if slot.generation < GENERATIONS {
            self.free.push(index);
        }
        let Slot { previous, next, .. } = *slot;
        match previous {
            END => members.first = next,
            _ => self.slots[previous as usize].next = next,
        }
        if next != END {
            self.slots[next as usize].previous = previous;
        }
    }

    fn members(&self, arena: Arena) -> impl Iterator<Item = u32> {
        let link = |index: u32| (index != END).then_some(index);
        let first = link(self.arenas[arena.0].first);
        std::iter::successors(first, move |&index| link(self.slots[index as usize].next))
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
        if self.arenas.get(arena.0).is_some_and(unreachable) {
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

    fn owned_by(&self, depth: u16) -> impl Iterator<Item = (Node, &Slot)> {
        let ids = self.lent.get(usize::from(depth)).into_iter().flatten();
        let slots = ids.filter_map(|&id| self.get(id));
        slots.filter(move |(_, slot)| slot.owner == Some(depth))
    }

    /// How many ids the scope at `depth` has been lent.
    pub fn lent_count(&self, depth: u16) -> usize {
        self.lent.get(usize::from(depth)).map_or(0, Vec::len)
    }

    pub fn owns_roots(&self, depth: u16) -> bool {
        self.owned_by(depth).any(|(_, slot)| slot.is_root)
    }

    /// The detached trees that the scope at `depth` owns.
    pub fn roots_owned_by(&self, depth: u16) -> FxHashSet<Node> {
        let roots = self.owned_by(depth).filter(|(_, slot)| slot.is_root);
        roots.map(|(node, _)| node).collect()
    }

    /// Makes every handle of the scope at `depth` stale. It must own no roots.
    pub fn revoke(&mut self, depth: u16) {
        let depth_index = usize::from(depth);
        while let Some(id) = self.lent.get_mut(depth_index).and_then(Vec::pop) {
            if let Some((node, &Slot { arena, owner, .. })) = self.get(id)
                && owner == Some(depth)
            {
                self.by_node.remove(&node.address());
                self.release(id as u32);
                self.collect(arena);
            }
        }
    }

    /// The live slots and arenas.
    pub fn census(&self) -> (usize, usize) {
        (self.by_node.len(), self.arenas.len())
    }
}
