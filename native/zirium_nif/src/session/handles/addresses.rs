//! Which slot each node has.

use rustc_hash::FxHashMap;

/// About as many handles as a callback is lent.
const RECENT: usize = 8;

/// By address, which no two live nodes share.
///
/// Most slots go again within a callback. Not hashing those saves a pattern 2% of its instructions.
#[derive(Default)]
pub struct Addresses {
    recent: [(usize, u32); RECENT],
    recent_count: usize,
    older: FxHashMap<usize, u32>,
}

impl Addresses {
    #[inline(always)]
    fn position(&self, address: usize) -> Option<usize> {
        let mut recent = self.recent.iter().take(self.recent_count);
        recent.position(|it| it.0 == address)
    }

    #[inline(always)]
    pub fn get(&self, address: usize) -> Option<u32> {
        match self.position(address) {
            Some(position) => Some(self.recent[position].1),
            None => self.older.get(&address).copied(),
        }
    }

    /// The address must have no slot.
    #[inline(always)]
    pub fn add(&mut self, address: usize, slot: u32) {
        if self.recent_count >= RECENT {
            self.age();
        }
        self.recent[self.recent_count] = (address, slot);
        self.recent_count += 1;
    }

    #[inline(never)]
    fn age(&mut self) {
        self.older.extend(self.recent);
        self.recent_count = 0;
    }

    #[inline(always)]
    pub fn remove(&mut self, address: usize) -> Option<u32> {
        let Some(position) = self.position(address) else {
            return self.remove_older(address);
        };
        let slot = self.recent[position].1;
        self.recent_count -= 1;
        self.recent[position] = self.recent[self.recent_count];
        Some(slot)
    }

    #[inline(never)]
    fn remove_older(&mut self, address: usize) -> Option<u32> {
        self.older.remove(&address)
    }

    /// Gives the slot that the address had.
    pub fn replace(&mut self, address: usize, slot: u32) -> Option<u32> {
        let before = self.remove(address);
        self.add(address, slot);
        before
    }

    pub fn count(&self) -> usize {
        self.recent_count + self.older.len()
    }
}
