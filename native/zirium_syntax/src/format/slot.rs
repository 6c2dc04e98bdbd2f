//! The parts of an operation that a format gives types to.

/// A part of an operation that has types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    Operands,
    /// One operand, or one declared group of them.
    Operand(usize),
    Results,
    Result(usize),
    /// The attribute with this index in the format.
    Attribute(usize),
}

impl Slot {
    pub fn is_operand(self) -> bool {
        matches!(self, Self::Operands | Self::Operand(_))
    }

    pub fn is_result(self) -> bool {
        matches!(self, Self::Results | Self::Result(_))
    }

    pub(super) fn is_aggregate(self) -> bool {
        matches!(self, Self::Operands | Self::Results)
    }

    /// Whether the two have a value in common.
    pub fn overlaps(self, other: Self) -> bool {
        let same_side =
            (self.is_operand() && other.is_operand()) || (self.is_result() && other.is_result());
        self == other || (same_side && (self.is_aggregate() || other.is_aggregate()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    Single,
    Optional,
    Variadic,
}
