//! What a dialect declares, as plain data. Equal schemas define the same dialect.

pub use super::cases::Cases;
pub use super::composite::Composite;
pub use crate::ffi::op_model::Trait;

use crate::{Attribute, Location};

/// The position of a constraint in its definition. A constraint refers only to earlier ones, and
/// all that refer to one must match the same value.
pub type Id = usize;

/// Where something was declared, which has no bearing on equality.
#[derive(Clone, Copy, Debug)]
pub struct Place(pub Location);

impl PartialEq for Place {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone, PartialEq, Debug)]
pub struct DialectSchema {
    pub name: String,
    pub place: Place,
    pub definitions: Vec<Definition>,
}

#[derive(Clone, PartialEq, Debug)]
pub struct Definition {
    /// As IRDL spells it: a type's may start with `!`, and an attribute's with `#`.
    pub symbol: String,
    pub place: Place,
    pub constraints: Vec<(Constraint, Place)>,
    pub shape: Shape,
}

#[derive(Clone, PartialEq, Debug)]
pub enum Shape {
    Element(ElementShape),
    Op(OpShape),
}

#[derive(Clone, PartialEq, Debug)]
pub struct ElementShape {
    pub kind: Kind,
    /// An optional one that is absent, and has no default, is `unit`.
    pub parameters: Vec<AttributeSlot>,
    pub format: Option<String>,
    /// Those of an enum, whose one parameter is an `i64`.
    pub cases: Option<Cases>,
    pub is_memref_element: bool,
    pub is_vector_element: bool,
}

/// The two kinds of element.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Kind {
    Type,
    Attribute,
}

#[derive(Clone, PartialEq, Debug)]
pub enum Constraint {
    Any,
    Is(Attribute),
    /// Such as `!builtin.integer`.
    BaseName(String),
    Base(Reference),
    Parametric(Reference, Vec<Id>),
    AnyOf(Vec<Id>),
    AllOf(Vec<Id>),
    ShapedOf(Id),
    ArrayOf(Id),
    Typed(Id),
    /// With a constraint for each of its parts.
    Composite(Composite, Vec<Id>),
    /// The same as its part, but written, given and read as a bare value.
    Plain(Id),
}

/// A type or attribute of a run-time dialect.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Reference {
    pub dialect: String,
    pub symbol: String,
}

#[derive(Clone, Default, PartialEq, Debug)]
pub struct OpShape {
    pub operands: Vec<Slot>,
    pub results: Vec<Slot>,
    pub attributes: Vec<AttributeSlot>,
    pub regions: Vec<RegionSlot>,
    pub successors: Vec<SuccessorSlot>,
    pub traits: Vec<Trait>,
    /// The ops that may hold this one; any, when empty.
    pub parents: Vec<String>,
    /// The attributes that must name an existing symbol.
    pub symbol_uses: Vec<String>,
    /// Whether its attributes may be written in `<{...}>`, which stock tools refuse.
    pub reads_properties: bool,
    /// This and the rest come from IRDL alone. Slang gives them to an op that has been loaded.
    pub format: Option<String>,
    pub implicit_terminator: Option<String>,
    pub default_dialect: Option<String>,
}

#[derive(Clone, PartialEq, Debug)]
pub struct Slot {
    pub name: String,
    pub constraint: Id,
    pub count: Count,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Count {
    Single,
    Optional,
    /// Any number, all the same.
    Variadic,
    /// Any number, which may differ.
    Mixed,
}

#[derive(Clone, PartialEq, Debug)]
pub struct AttributeSlot {
    pub name: String,
    pub constraint: Id,
    pub optional: bool,
    /// A constraint that accepts one value alone. The value itself may belong to the dialect, and
    /// then cannot exist before the dialect does.
    pub default: Option<Id>,
}

#[derive(Clone, PartialEq, Debug)]
pub struct RegionSlot {
    pub name: String,
    pub arguments: Option<Vec<Slot>>,
    pub blocks: Option<usize>,
    pub variadic: bool,
}

#[derive(Clone, PartialEq, Debug)]
pub struct SuccessorSlot {
    pub name: String,
    pub variadic: bool,
    /// The operand group that becomes the block's arguments.
    pub arguments: Option<String>,
}

/// An enum whose variants have names in IRDL and in Elixir.
pub trait Named: Copy + PartialEq + 'static {
    const NAMES: &'static [(Self, &'static str)];

    fn name(self) -> &'static str {
        let entry = Self::NAMES.iter().find(|entry| entry.0 == self);
        entry.expect("every variant has a name").1
    }

    fn named(name: &str) -> Option<Self> {
        let entry = Self::NAMES.iter().find(|entry| entry.1 == name);
        entry.map(|entry| entry.0)
    }
}

impl Named for Trait {
    const NAMES: &'static [(Self, &'static str)] = &[
        (Self::Terminator, "terminator"),
        (Self::IsolatedFromAbove, "isolated_from_above"),
        (Self::NoTerminator, "no_terminator"),
        (Self::Pure, "pure"),
        (Self::RecursivelyPure, "recursively_pure"),
        (Self::Commutative, "commutative"),
        (
            Self::SameOperandsAndResultType,
            "same_operands_and_result_type",
        ),
        (Self::SingleBlock, "single_block"),
        (Self::ConstantLike, "constant_like"),
        (Self::ReturnLike, "return_like"),
        (Self::Symbol, "symbol"),
        (Self::SymbolTable, "symbol_table"),
        (Self::GraphRegion, "graph_region"),
        (Self::RecursiveMemoryEffects, "recursive_memory_effects"),
        (Self::AutomaticAllocationScope, "automatic_allocation_scope"),
        (Self::AffineScope, "affine_scope"),
        (Self::Elementwise, "elementwise"),
        (Self::Involution, "involution"),
        (Self::Idempotent, "idempotent"),
        (Self::SameVariadicOperandSize, "same_variadic_operand_size"),
        (Self::SameVariadicResultSize, "same_variadic_result_size"),
        (Self::SameShape, "same_operands_and_result_shape"),
        (
            Self::SameElementType,
            "same_operands_and_result_element_type",
        ),
    ];
}

impl Named for Count {
    const NAMES: &'static [(Self, &'static str)] = &[
        (Self::Single, "single"),
        (Self::Optional, "optional"),
        (Self::Variadic, "variadic"),
        (Self::Mixed, "mixed"),
    ];
}

impl Named for Kind {
    const NAMES: &'static [(Self, &'static str)] =
        &[(Self::Type, "type"), (Self::Attribute, "attribute")];
}

impl Count {
    pub fn allows(self, size: usize) -> bool {
        match self {
            Count::Single => size == 1,
            Count::Optional => size <= 1,
            Count::Variadic | Count::Mixed => true,
        }
    }
}

impl Kind {
    pub fn sigil(self) -> char {
        match self {
            Kind::Type => '!',
            Kind::Attribute => '#',
        }
    }

    /// Takes a name such as `!builtin.integer` apart.
    pub fn split(name: &str) -> Option<(Kind, &str)> {
        [Kind::Type, Kind::Attribute]
            .into_iter()
            .find_map(|kind| Some((kind, name.strip_prefix(kind.sigil())?)))
    }
}

impl Reference {
    /// What a name such as `!toy.pair` refers to, if `schema` knows its dialect.
    pub fn named<'a>(
        name: &str,
        schema: impl Fn(&str) -> Option<&'a DialectSchema>,
    ) -> Option<Self> {
        let (kind, bare) = Kind::split(name)?;
        let (dialect, element) = bare.split_once('.')?;
        let mut definitions = schema(dialect)?.definitions.iter();
        let found = definitions.find(|it| it.kind() == Some(kind) && it.name() == element)?;
        Some(Self {
            dialect: dialect.into(),
            symbol: found.symbol.clone(),
        })
    }
}

impl Definition {
    /// `None` for an op.
    pub fn kind(&self) -> Option<Kind> {
        match self.shape {
            Shape::Element(ElementShape { kind, .. }) => Some(kind),
            Shape::Op(_) => None,
        }
    }

    pub fn name(&self) -> &str {
        self.kind()
            .and_then(|kind| self.symbol.strip_prefix(kind.sigil()))
            .unwrap_or(&self.symbol)
    }

    pub fn noun(&self) -> &'static str {
        self.kind().map_or("operation", Kind::name)
    }

    /// The operands, results and region arguments.
    pub fn slots(&self) -> Vec<&Slot> {
        match &self.shape {
            Shape::Element(_) => Vec::new(),
            Shape::Op(op) => op.value_slots().collect(),
        }
    }

    /// The attributes, or the parameters.
    pub fn attributes(&self) -> &[AttributeSlot] {
        match &self.shape {
            Shape::Element(element) => &element.parameters,
            Shape::Op(op) => &op.attributes,
        }
    }
}

impl OpShape {
    /// The operands, results and region arguments.
    pub fn value_slots(&self) -> impl Iterator<Item = &Slot> {
        let arguments = self
            .regions
            .iter()
            .flat_map(|it| it.arguments.iter().flatten());
        self.operands.iter().chain(&self.results).chain(arguments)
    }

    /// Counts the traits that others imply.
    #[inline]
    pub fn has(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
            || wanted == Trait::Terminator
                && (self.traits.contains(&Trait::ReturnLike) || !self.successors.is_empty())
    }
}

impl Constraint {
    pub fn parts(&self) -> &[Id] {
        match self {
            Self::Any | Self::Is(_) | Self::BaseName(_) | Self::Base(_) => &[],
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
