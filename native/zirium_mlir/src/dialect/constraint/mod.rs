//! Constraints, compiled for one context.

mod compile;
mod describe;
mod matcher;
mod notation;

pub use crate::ffi::dialect::Subject;
pub use compile::{Catalog, Entry};
pub use matcher::Matcher;
pub use notation::{Item, Notation};

use super::element::Element;
use super::schema::{Composite, Id, Kind};
use crate::{Attribute, Type, TypeId};
use std::fmt;

/// The constraints of one definition.
pub struct Program {
    tests: Vec<Test>,
    /// For each test that judges the items of a list, the tests that start afresh at every item.
    locals: Vec<Box<[Id]>>,
    depth: usize,
}

enum Test {
    Any,
    AnyType,
    Is(Subject),
    /// With its name, and its element if it is of a run-time dialect.
    Base(Kind, TypeId, String, Option<Element>),
    Parametric(Element, Box<[Id]>),
    AnyOf(Box<[Id]>),
    AllOf(Box<[Id]>),
    ShapedOf(Id),
    ArrayOf(Id),
    Typed(Id),
    Composite(Composite, Box<[Id]>),
    Plain(Id),
}

impl Test {
    fn parts(&self) -> &[Id] {
        match self {
            Self::Any | Self::AnyType | Self::Is(_) | Self::Base(..) => &[],
            Self::Parametric(_, parts)
            | Self::Composite(_, parts)
            | Self::AnyOf(parts)
            | Self::AllOf(parts) => parts,
            Self::ShapedOf(part) | Self::ArrayOf(part) | Self::Typed(part) | Self::Plain(part) => {
                std::slice::from_ref(part)
            }
        }
    }
}

impl Program {
    /// How deep matching may recurse.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The elements that `root` spells out with values alone, and those values.
    pub fn literal_elements(&self, root: Id) -> impl Iterator<Item = (&Element, Vec<Attribute>)> {
        let value = |&part: &Id| match self.tests[part] {
            Test::Is(value) => Some(value.into_attribute()),
            _ => None,
        };
        let tests = self.tests.iter().zip(self.reachable([root], |_| true));
        tests.filter_map(move |(test, reached)| match test {
            Test::Parametric(element, parts) if reached => {
                Some((element, parts.iter().map(value).collect::<Option<_>>()?))
            }
            _ => None,
        })
    }

    pub fn reaches(&self, from: Id, target: Id) -> bool {
        self.reachable([from], |_| true)[target]
    }

    /// Marks what `roots` lead to, going beneath only the tests that `enter` allows.
    fn reachable(
        &self,
        roots: impl IntoIterator<Item = Id>,
        enter: impl Fn(Id) -> bool,
    ) -> Vec<bool> {
        let mut reached = vec![false; self.tests.len()];
        roots.into_iter().for_each(|root| reached[root] = true);
        for (id, test) in self.tests.iter().enumerate().rev() {
            if reached[id] && enter(id) {
                test.parts().iter().for_each(|&part| reached[part] = true);
            }
        }
        reached
    }
}

impl Subject {
    pub fn kind(self) -> Kind {
        match self {
            Subject::Type(_) => Kind::Type,
            Subject::Attribute(_) => Kind::Attribute,
        }
    }

    pub fn type_id(self) -> TypeId {
        match self {
            Subject::Type(ty) => ty.type_id(),
            Subject::Attribute(attribute) => attribute.type_id(),
        }
    }

    pub fn as_type(self) -> Option<Type> {
        match self {
            Subject::Type(ty) => Some(ty),
            Subject::Attribute(_) => None,
        }
    }

    pub fn into_attribute(self) -> Attribute {
        match self {
            Subject::Type(ty) => Attribute::of_type(ty),
            Subject::Attribute(attribute) => attribute,
        }
    }
}

impl From<Attribute> for Subject {
    fn from(attribute: Attribute) -> Self {
        attribute
            .as_type()
            .map_or(Subject::Attribute(attribute), Subject::Type)
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Subject::Type(ty) => ty.fmt(formatter),
            Subject::Attribute(attribute) => attribute.fmt(formatter),
        }
    }
}
