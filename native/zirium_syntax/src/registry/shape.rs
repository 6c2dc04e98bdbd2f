//! The ready-made grammars, each a format of its own.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A ready-made syntax for an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    FuncLike,
    CallLike,
    UnaryOperand,
    BinaryOperands,
    VariadicOperands,
    OptionalTypedOperands,
    AttrFirstOptionalTypedOperands,
    LiteralAttribute,
    OperandClauses,
    RegionClauses,
}

impl Shape {
    /// Its spelling in a configuration.
    pub fn name(self) -> String {
        let value = serde_json::to_value(self).unwrap_or_default();
        value.as_str().unwrap_or_default().to_owned()
    }

    pub(super) fn format(self) -> &'static str {
        match self {
            Self::FuncLike => "custom<Function>",
            Self::CallLike => {
                "$callee `(` $operands `)` attr-dict `:` functional-type($operands, $results)"
            }
            Self::UnaryOperand => "$operands[0] attr-dict `:` custom<Types>",
            Self::BinaryOperands => "$operands[0] `,` $operands[1] attr-dict `:` custom<Types>",
            Self::VariadicOperands => "$operands attr-dict `:` custom<Types>",
            Self::OptionalTypedOperands => "$operands attr-dict custom<OperandTypes>",
            Self::AttrFirstOptionalTypedOperands => "attr-dict $operands custom<OperandTypes>",
            Self::LiteralAttribute => "$value attr-dict `:` type($result)",
            Self::OperandClauses => "custom<OperandClauses>",
            Self::RegionClauses => "custom<RegionClauses>",
        }
    }
}
