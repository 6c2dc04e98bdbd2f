//! Schemas as IRDL.
//!
//! What IRDL cannot express is carried in discardable attributes, which stock tools ignore. They
//! are a stored format: a later release must read each one as it is read today.

mod collect_matching;
pub mod guard;
mod read;
mod stock;
mod to_cpp;
mod write;

pub use collect_matching::replace_collect_matching;
pub use read::{parse, read};
pub use to_cpp::to_cpp;
pub use write::write;

mod extension {
    pub const PREFIX: &str = "zirium.";

    /// On a constraint: the name by which the attributes below refer to it.
    pub const LABEL: &str = "zirium.label";
    /// On a constraint: a dictionary whose key makes MLIR's parser load a dialect.
    pub const USES: &str = "zirium.uses";
    /// On `irdl.any`: the labels of the parts of the constraint that it stands in for.
    pub const ANY_OF: &str = "zirium.any_of";
    pub const SHAPED_OF: &str = "zirium.shaped_of";
    pub const ARRAY_OF: &str = "zirium.array_of";
    pub const TYPED: &str = "zirium.typed";
    /// On `irdl.any`: the name of a builtin type or attribute, then the labels of its parts.
    pub const COMPOSITE: &str = "zirium.composite";
    /// On `irdl.all_of` of one part: a unit attribute.
    pub const PLAIN: &str = "zirium.plain";

    /// On `irdl.type`, `irdl.attribute` and `irdl.operation`: a string.
    pub const FORMAT: &str = "zirium.format";
    /// On those: `{name, default?}` for each.
    pub const OPTIONAL_PARAMETERS: &str = "zirium.optional_parameters";
    /// On `irdl.attribute`: `{name, value}` for each, and a unit attribute.
    pub const CASES: &str = "zirium.cases";
    pub const BITS: &str = "zirium.bits";
    /// On `irdl.attribute`: what stands between bits, unless it is `|`.
    pub const SEPARATOR: &str = "zirium.separator";
    /// On `irdl.type`: unit attributes.
    pub const VECTOR_ELEMENT: &str = "zirium.vector_element";
    pub const MEMREF_ELEMENT: &str = "zirium.memref_element";

    /// On `irdl.operands` and `irdl.results`: the variadic groups whose types may differ.
    pub const MIXED: &str = "zirium.mixed";
    /// On `irdl.region`: `{constraint, count}` for each argument, where one is not single.
    pub const ARGUMENTS: &str = "zirium.arguments";
    /// On `irdl.region`: a unit attribute, where it stands for any number of regions.
    pub const VARIADIC: &str = "zirium.variadic";

    /// On `irdl.operation`: a unit attribute.
    pub const PROPERTIES: &str = "zirium.properties";
    /// On `irdl.operation`: the full name of an op of the same dialect.
    pub const IMPLICIT_TERMINATOR: &str = "zirium.implicit_terminator";
    /// On `irdl.operation`: the dialect whose prefix its regions may leave out.
    pub const DEFAULT_DIALECT: &str = "zirium.default_dialect";
    /// On `irdl.operation`: lists of names.
    pub const TRAITS: &str = "zirium.traits";
    pub const PARENTS: &str = "zirium.parents";
    pub const SYMBOL_USES: &str = "zirium.symbol_uses";
    /// On `irdl.operation`: `{name, constraint, default?}` for each.
    pub const OPTIONAL_ATTRIBUTES: &str = "zirium.optional_attributes";
    /// On `irdl.operation`: `{name, count?, arguments?}` for each.
    pub const SUCCESSORS: &str = "zirium.successors";

    /// Those that an IRDL op may carry.
    pub fn allowed_on(op: &str) -> &'static [&'static str] {
        match op {
            "irdl.operation" => &[
                PROPERTIES,
                TRAITS,
                PARENTS,
                SYMBOL_USES,
                OPTIONAL_ATTRIBUTES,
                SUCCESSORS,
                FORMAT,
                IMPLICIT_TERMINATOR,
                DEFAULT_DIALECT,
            ],
            "irdl.type" => &[FORMAT, OPTIONAL_PARAMETERS, MEMREF_ELEMENT, VECTOR_ELEMENT],
            "irdl.attribute" => &[FORMAT, OPTIONAL_PARAMETERS, CASES, BITS, SEPARATOR],
            "irdl.all_of" => &[LABEL, PLAIN],
            "irdl.operands" | "irdl.results" => &[MIXED],
            "irdl.region" => &[ARGUMENTS, VARIADIC],
            "irdl.any" => &[LABEL, ANY_OF, SHAPED_OF, ARRAY_OF, TYPED, COMPOSITE],
            "irdl.base" => &[LABEL, USES],
            "irdl.is" | "irdl.parametric" | "irdl.any_of" => &[LABEL],
            _ => &[],
        }
    }
}
