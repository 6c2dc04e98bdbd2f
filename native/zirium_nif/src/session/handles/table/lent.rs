//! The slots that die with a callback's scope.

use super::{Arena, Owner, Slot, Table};
use rustc_hash::FxHashSet;
use zirium_mlir::Node;

const MOST_RECENT: usize = 16;

/// The last few slots that one scope was lent, each with its node's address. They are not *filed*:
/// of all the table's lists and counts, only those of roots know them. Most scopes end before they
/// must be, which saves a pattern 3% of its instructions.
#[derive(Default)]
pub(super) struct Recent {
    depth: u16,
    slots: Vec<(usize, u32)>,
}

impl Recent {
    #[inline(always)]
    pub fn find(&self, node: Node) -> Option<u32> {
        let found = self.slots.iter().rfind(|it| it.0 == node.address());
        found.map(|it| it.1)
    }

    #[inline(always)]
    pub fn take(&mut self, node: Node) -> Option<u32> {
        let position = self.slots.iter().position(|it| it.0 == node.address())?;
        Some(self.slots.swap_remove(position).1)
    }

    #[inline(always)]
    pub fn indices(&self) -> impl ExactSizeIterator<Item = u32> {
        self.slots.iter().map(|it| it.1)
    }
}

impl Table {
    #[inline(always)]
    pub(super) fn add_recent(&mut self, depth: u16, node: Node, index: u32) {
        if self.recent.depth != depth || self.recent.slots.len() == MOST_RECENT {
            self.file_recent();
            self.recent.depth = depth;
        }
        self.recent.slots.push((node.address(), index));
    }

    #[cold]
    pub(super) fn file_recent(&mut self) {
        while let Some((address, index)) = self.recent.slots.pop() {
            self.file(address, index);
        }
    }

    pub(super) fn recent_in(&self, arena: Arena) -> impl Iterator<Item = u32> {
        let indices = self.recent.indices();
        indices.filter(move |&index| self.slots[index as usize].arena == arena)
    }

    pub(super) fn lend(&mut self, depth: u16, id: u64) {
        let depth = usize::from(depth);
        if self.lent.len() <= depth {
            self.lent.resize_with(depth + 1, Vec::new);
        }
        self.lent[depth].push(id);
    }

    #[inline(always)]
    pub fn set_owner(&mut self, node: Node, owner: Owner) {
        if let Some(index) = self.index_of(node)
            && self.slots[index as usize].owner != owner
        {
            self.change_owner(index, owner);
        }
    }

    fn change_owner(&mut self, index: u32, owner: Owner) {
        self.file_recent();
        let slot = &mut self.slots[index as usize];
        let members = &mut self.arenas[slot.arena.0];
        members.borrowed += usize::from(owner.is_some());
        members.borrowed -= usize::from(slot.owner.is_some());
        slot.owner = owner;
        let id = slot.id(index);
        owner.inspect(|&depth| self.lend(depth, id));
    }

    /// The roots that the scope at `depth` owns.
    #[inline(always)]
    fn roots_of(&self, depth: u16) -> impl Iterator<Item = &Slot> {
        let ids = self.lent.get(usize::from(depth)).map_or(&[][..], |it| it);
        let filed = ids.iter().filter_map(|&id| Some(self.get(id)?.1));
        let recent = self.recent.indices().map(|it| &self.slots[it as usize]);
        let slots = filed.chain(recent);
        slots.filter(move |slot| slot.is_root && slot.owner == Some(depth))
    }

    /// About how many ids the scope at `depth` has been lent.
    pub fn lent_count(&self, depth: u16) -> usize {
        self.lent.get(usize::from(depth)).map_or(0, Vec::len)
    }

    pub fn owns_roots(&self, depth: u16) -> bool {
        self.roots_of(depth).any(|_| true)
    }

    /// The detached trees that the scope at `depth` owns.
    pub fn roots_owned_by(&self, depth: u16) -> FxHashSet<Node> {
        self.roots_of(depth).filter_map(|slot| slot.node).collect()
    }

    /// Makes every handle of the scope at `depth` stale. It must own no roots.
    pub fn revoke(&mut self, depth: u16) {
        while self.recent.depth == depth
            && let Some((_, index)) = self.recent.slots.pop()
        {
            let arena = self.vacate(index);
            self.collect(arena);
        }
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
}
