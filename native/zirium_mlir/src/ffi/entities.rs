//! MLIR's entities, as plain copies of its pointers.

use super::*;
use melior::ir::{self, BlockLike, RegionLike, ValueLike};
use std::mem::offset_of;

entity!(Context = MlirContext);
entity!(Op = MlirOperation);
entity!(Block = MlirBlock);
entity!(Region = MlirRegion);
entity!(Value = MlirValue);
entity!(
    /// One use of a value.
    OpOperand = MlirOpOperand
);
entity!(Type = MlirType);
entity!(Attribute = MlirAttribute);
entity!(Location = MlirLocation);
entity!(
    /// An interned string: `StringAttr` in C++.
    Identifier = MlirIdentifier
);
entity!(TypeId = MlirTypeID);
entity!(
    /// A kind of op: `OperationName` in C++.
    OpName = ZiriumOpName
);
entity!(Rewriter = MlirRewriterBase);
entity!(PatternSet = MlirRewritePatternSet);

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(C)]
pub struct NamedAttribute {
    pub name: Identifier,
    pub value: Attribute,
}

// SAFETY: see the assertion below.
unsafe impl Twin for NamedAttribute {
    type C = MlirNamedAttribute;
}

const _: () = assert!(
    size_of::<NamedAttribute>() == size_of::<MlirNamedAttribute>()
        && offset_of!(NamedAttribute, value) == offset_of!(MlirNamedAttribute, attribute)
);

impl From<Identifier> for Attribute {
    fn from(identifier: Identifier) -> Self {
        Self(identifier.0)
    }
}

macro_rules! in_melior {
    ($($Entity:ident = $Handle:ty;)+) => {$(
        impl $Entity {
            #[allow(dead_code)]
            #[inline(always)]
            pub(super) fn melior(self) -> $Handle {
                // SAFETY: the entity is live, and the handle does not leave its wrapper.
                unsafe { <$Handle>::from_raw(self.c()) }
            }
        }
    )+};
}

in_melior! {
    Op = ir::OperationRef<'static, 'static>;
    Block = ir::BlockRef<'static, 'static>;
    Region = ir::RegionRef<'static, 'static>;
    Value = ir::Value<'static, 'static>;
    Type = ir::Type<'static>;
    Attribute = ir::Attribute<'static>;
    Location = ir::Location<'static>;
}

/// The entity that one of melior's handles stands for.
pub(super) trait Ours<Entity> {
    fn ours(self) -> Entity;
}

macro_rules! from_melior {
    ($([$($generics:tt)*] $Handle:ty => $Entity:ident;)+) => {$(
        impl<$($generics)*> Ours<$Entity> for $Handle {
            #[inline]
            fn ours(self) -> $Entity {
                // SAFETY: melior's handles are live.
                unsafe { self.to_raw().rust() }
            }
        }
    )+};
}

from_melior! {
    [] ir::OperationRef<'_, '_> => Op;
    [] ir::BlockRef<'_, '_> => Block;
    [] ir::RegionRef<'_, '_> => Region;
    [] ir::Value<'_, '_> => Value;
    [] ir::Location<'_> => Location;
    [] ir::Identifier<'_> => Identifier;
    [] ir::r#type::TypeId<'_> => TypeId;
    [] &melior::Context => Context;
    ['c, T: ir::TypeLike<'c>] T => Type;
    ['c, T: ir::AttributeLike<'c>] T => Attribute;
}

impl Ours<Context> for melior::ContextRef<'_> {
    fn ours(self) -> Context {
        // SAFETY: the reference points into `self`, and ends before it.
        unsafe { self.to_ref() }.ours()
    }
}

impl Context {
    pub(super) fn lend<R>(self, work: impl FnOnce(&melior::Context) -> R) -> R {
        // SAFETY: the context is live.
        let context = unsafe { melior::ContextRef::from_raw(self.c()) };
        // SAFETY: the reference points into `context`, and ends before it.
        work(unsafe { context.to_ref() })
    }
}
