//! One element of an attribute, at a cost that does not grow with their number.

use crate::{Attribute, NamedAttribute, Type};

pub enum Element {
    /// Of an array.
    Item(Attribute),
    /// Of a dictionary.
    Entry(NamedAttribute),
    /// Of dense elements.
    Dense(Attribute),
    /// Of a dense array.
    Packed(Type, &'static [u8]),
}

impl Attribute {
    /// `None` unless it is of a kind that `Element` names.
    pub fn size(self) -> Option<usize> {
        let count = self
            .as_array()
            .map(<[_]>::len)
            .or_else(|| self.entry_count());
        count
            .or_else(|| self.element_count())
            .or_else(|| self.packed_count())
    }

    pub fn at(self, index: usize) -> Option<Element> {
        let count = self.size().filter(|&count| index < count)?;
        if let Some((ty, bytes)) = self.as_dense_array() {
            let width = bytes.len() / count;
            return Some(Element::Packed(ty, &bytes[index * width..][..width]));
        }
        let item = self.as_array().map(|items| Element::Item(items[index]));
        let entry = item.or_else(|| self.entry(index).map(Element::Entry));
        entry.or_else(|| self.element(index).map(Element::Dense))
    }
}
