//! Finds entries by name.

use super::entry::{Definition, Entry};
use rustc_hash::FxHashMap;

#[derive(Clone, Debug, Default)]
pub struct Registry {
    /// Sorted by name.
    pub(super) entries: Vec<Entry>,
    by_name: FxHashMap<String, u32>,
    /// Operations that need no dialect before their name, anywhere.
    shorthands: FxHashMap<String, u32>,
}

impl Registry {
    pub(super) fn new(entries: Vec<Entry>) -> Self {
        let named = || entries.iter().zip(0..);
        let shorthands = named().filter_map(|(entry, index)| {
            let (dialect, name) = entry.name.split_once('.')?;
            let is_short =
                entry.definition == Definition::Native && ["builtin", "func"].contains(&dialect);
            is_short.then(|| (name.to_owned(), index))
        });
        Self {
            by_name: named()
                .map(|(entry, index)| (entry.name.clone(), index))
                .collect(),
            shorthands: shorthands.collect(),
            entries,
        }
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn get(&self, name: &str) -> Option<&Entry> {
        self.find(name).map(|index| self.entry(index))
    }

    pub fn is_native(&self, name: &str) -> bool {
        self.get(name).is_some_and(|entry| entry.grammar.is_none())
    }

    pub(crate) fn entry(&self, index: u32) -> &Entry {
        &self.entries[index as usize]
    }

    pub(crate) fn find(&self, name: &str) -> Option<u32> {
        self.by_name.get(name).copied()
    }

    /// Resolves a name without a dialect, first in the dialect of the enclosing operation.
    pub(crate) fn find_shorthand(&self, name: &str, enclosing: Option<u32>) -> Option<u32> {
        if name.contains('.') {
            return None;
        }
        let dialect = enclosing.and_then(|index| self.entry(index).name.split_once('.'));
        let own = dialect.and_then(|(dialect, _)| self.find(&format!("{dialect}.{name}")));
        let own = own.filter(|&index| self.entry(index).grammar.is_none());
        own.or_else(|| self.shorthands.get(name).copied())
    }
}
