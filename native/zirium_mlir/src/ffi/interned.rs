//! Ids for the entities that live as long as their context.
//!
//! An id is the entity's address and its class. One bit for each tells those that were given out
//! from numbers that were made up. MLIR allocates such entities side by side, so the bits are dense.

use super::*;
use rustc_hash::FxHashMap;

const IDS_PER_PAGE: u64 = 4096;
/// Addresses are aligned, which leaves these bits for the class.
const CLASS_BITS: u64 = 0b11;

pub trait Interned: Copy {
    const CLASS: u64;
    fn to_bits(self) -> u64;
    #[doc(hidden)]
    fn from_bits(bits: u64) -> Option<Self>;
}

macro_rules! classes {
    ($($Entity:ident = $Raw:ident, $class:literal;)+) => {$(
        impl Interned for $Entity {
            const CLASS: u64 = $class;

            #[inline]
            fn to_bits(self) -> u64 {
                self.address() as u64
            }

            #[inline]
            fn from_bits(bits: u64) -> Option<Self> {
                // SAFETY: `Interner::get` asks only for an address that MLIR gave.
unsafe { $Raw { ptr: bits as _ }.rust() }
            }
        }
    )+};
}

classes! {
    Type = MlirType, 1;
    Attribute = MlirAttribute, 2;
    Location = MlirLocation, 3;
}

/// For one context.
#[derive(Default)]
pub struct Interner {
    pages: FxHashMap<u64, Box<[u64; IDS_PER_PAGE as usize / 64]>>,
}

impl Interner {
    #[inline]
    pub fn get<T: Interned>(&self, id: u64) -> Option<T> {
        let is_known = id & CLASS_BITS == T::CLASS && self.contains(id);
        is_known.then(|| T::from_bits(id & !CLASS_BITS))?
    }

    #[inline]
    pub fn id_of<T: Interned>(&mut self, entity: T) -> u64 {
        let id = entity.to_bits() | T::CLASS;
        if !self.contains(id) {
            self.insert(id);
        }
        id
    }

    #[inline(always)]
    fn contains(&self, id: u64) -> bool {
        let (page, word, bit) = place(id);
        self.pages.get(&page).is_some_and(|it| it[word] & bit != 0)
    }

    fn insert(&mut self, id: u64) {
        let (page, word, bit) = place(id);
        self.pages.entry(page).or_insert_with(|| Box::new([0; _]))[word] |= bit;
    }
}

#[inline]
fn place(id: u64) -> (u64, usize, u64) {
    let offset = id % IDS_PER_PAGE;
    (id / IDS_PER_PAGE, offset as usize / 64, 1 << (offset % 64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_id_that_was_given_out_names_an_entity() {
        let (context, mut interner) = (OwnedContext::bare(false), Interner::default());
        let location = Location::unknown(context.get());
        let id = interner.id_of(location);

        assert_eq!(interner.get(id), Some(location));
        assert_eq!(interner.get::<Location>(id + 8), None);
        assert_eq!(interner.get::<Attribute>(id), None);
        assert_eq!(interner.get::<Attribute>(id - 1), None);
        assert_eq!(interner.id_of(location.as_attribute()), id - 1);
    }
}
