//! Ids for the entities that live as long as their context.

use rustc_hash::FxHashMap;
use zirium_mlir::{Attribute, Location, Type};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Interned {
    Type(Type),
    Attribute(Attribute),
    Location(Location),
}

#[derive(Default)]
pub struct Interner {
    entities: Vec<Interned>,
    ids: FxHashMap<Interned, u64>,
}

impl Interner {
    pub fn get(&self, id: u64) -> Option<Interned> {
        self.entities.get(usize::try_from(id).ok()?).copied()
    }

    pub fn id_of(&mut self, entity: Interned) -> u64 {
        *self.ids.entry(entity).or_insert_with(|| {
            self.entities.push(entity);
            self.entities.len() as u64 - 1
        })
    }
}
