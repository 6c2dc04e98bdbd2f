//! Ids for the entities that live as long as their context.

use rustc_hash::FxHashMap;
use zirium_mlir::{Attribute, Location, Type};

#[derive(Clone, Copy)]
pub enum Interned {
    Type(Type),
    Attribute(Attribute),
    Location(Location),
}

#[derive(Default)]
pub struct Interner {
    entities: Vec<Interned>,
    /// By address. A location is an attribute too, so its key has the lowest bit set.
    ids: FxHashMap<usize, u64>,
}

impl Interner {
    pub fn get(&self, id: u64) -> Option<Interned> {
        self.entities.get(usize::try_from(id).ok()?).copied()
    }

    pub fn id_of(&mut self, entity: Interned) -> u64 {
        let key = match entity {
            Interned::Type(ty) => ty.address(),
            Interned::Attribute(attribute) => attribute.address(),
            Interned::Location(location) => location.address() | 1,
        };
        *self.ids.entry(key).or_insert_with(|| {
            self.entities.push(entity);
            self.entities.len() as u64 - 1
        })
    }
}
