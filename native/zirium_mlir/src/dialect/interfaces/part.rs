//! How a declaration points at a part of an op.

use crate::dialect::listing;
use crate::dialect::op::Sizes;
use crate::dialect::schema::{Count, Named, OpShape};
use crate::ffi::op_model::Folded;
use crate::ffi::questions::Span;
use crate::{Attribute, Error, Identifier, Op, OpName, Result, Value, ensure, refuse};
use std::fmt;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum PartKind {
    Operand,
    Result,
    Region,
    Successor,
    /// Of a region's entry block.
    Argument,
    Attribute,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Pick {
    Named(Identifier),
    /// The first and the last. Negative ones count from the end.
    Between(i64, i64),
    /// Among regions, the op itself.
    Parent,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Part {
    pub kind: PartKind,
    pub pick: Pick,
}

impl Named for PartKind {
    const NAMES: &'static [(Self, &'static str)] = &[
        (Self::Operand, "operand"),
        (Self::Result, "result"),
        (Self::Region, "region"),
        (Self::Successor, "successor"),
        (Self::Argument, "argument"),
        (Self::Attribute, "attribute"),
    ];
}

impl PartKind {
    fn names(self, shape: &OpShape) -> Vec<&str> {
        match self {
            Self::Operand => shape.operands.iter().map(|it| &*it.name).collect(),
            Self::Result => shape.results.iter().map(|it| &*it.name).collect(),
            Self::Region => shape.regions.iter().map(|it| &*it.name).collect(),
            Self::Successor => shape.successors.iter().map(|it| &*it.name).collect(),
            Self::Attribute => shape.attributes.iter().map(|it| &*it.name).collect(),
            Self::Argument => Vec::new(),
        }
    }

    fn position(self, shape: &OpShape, name: Identifier) -> Option<usize> {
        let is_it = |other: &String| other.as_bytes() == name.bytes();
        match self {
            Self::Operand => shape.operands.iter().position(|it| is_it(&it.name)),
            Self::Result => shape.results.iter().position(|it| is_it(&it.name)),
            Self::Region => shape.regions.iter().position(|it| is_it(&it.name)),
            Self::Successor => shape.successors.iter().position(|it| is_it(&it.name)),
            Self::Attribute => shape.attributes.iter().position(|it| is_it(&it.name)),
            Self::Argument => None,
        }
    }

    fn count(self, op: Op) -> usize {
        match self {
            Self::Operand => op.operand_count(),
            Self::Result => op.result_count(),
            Self::Region => op.region_count(),
            Self::Successor => op.successor_count(),
            Self::Argument | Self::Attribute => 0,
        }
    }
}

impl Part {
    pub const PARENT: Self = Self {
        kind: PartKind::Region,
        pick: Pick::Parent,
    };

    pub fn all(kind: PartKind) -> Self {
        Self::starting_at(kind, 0)
    }

    pub fn starting_at(kind: PartKind, first: usize) -> Self {
        let pick = Pick::Between(first as i64, -1);
        Self { kind, pick }
    }

    /// The first of `kinds` of which the op declares this name. Only attributes have names in an
    /// op that has no schema.
    pub fn named(op: OpName, kinds: &[PartKind], name: Identifier) -> Result<Self> {
        let shape = op.model().map(|it| it.shape());
        let has = |kind: &&PartKind| match shape {
            Some(shape) => kind.position(shape, name).is_some(),
            None => **kind == PartKind::Attribute,
        };
        if let Some(&kind) = kinds.iter().find(has) {
            let pick = Pick::Named(name);
            return Ok(Self { kind, pick });
        }
        let nouns: Vec<_> = kinds.iter().map(|it| it.name()).collect();
        let missing = format!(
            "'{op}' has no {} named '{}'",
            nouns.join(" or "),
            name.text()
        );
        match shape {
            Some(shape) => {
                let names = listing(kinds.iter().flat_map(|it| it.names(shape)));
                refuse!("{missing}; it has {names}")
            }
            None => refuse!("{missing}; it has no schema, so give an index or a range"),
        }
    }

    pub fn attribute_name(self) -> Option<Identifier> {
        match self.pick {
            Pick::Named(name) if self.kind == PartKind::Attribute => Some(name),
            _ => None,
        }
    }

    /// Where it lies among `total` items, given the sizes of the schema's groups.
    pub(super) fn locate(
        self,
        op: OpName,
        total: usize,
        sizes: impl FnOnce() -> std::result::Result<Sizes, String>,
    ) -> Result<(Range<usize>, Option<usize>)> {
        match self.pick {
            Pick::Parent => Ok((total..total + 1, None)),
            Pick::Between(first, last) => {
                let place = |index: i64| {
                    if index < 0 {
                        index + total as i64
                    } else {
                        index
                    }
                };
                let (start, end) = (place(first), place(last) + 1);
                ensure!(
                    0 <= start && start <= end && end <= total as i64,
                    "has {total} {}(s), but an interface names {self}",
                    self.kind.name()
                );
                Ok((start as usize..end as usize, None))
            }
            Pick::Named(name) => {
                let group = op
                    .model()
                    .and_then(|it| self.kind.position(it.shape(), name));
                let Some(group) = group else {
                    refuse!("has an interface that names {self}, which '{op}' does not declare");
                };
                let sizes = sizes().map_err(Error::invalid)?;
                let start = sizes[..group].iter().sum();
                Ok((start..start + sizes[group], Some(group)))
            }
        }
    }

    /// An operand that follows only single ones is found without dividing them all.
    fn leading_operand(self, op: Op) -> Option<usize> {
        let (PartKind::Operand, Pick::Named(name)) = (self.kind, self.pick) else {
            return None;
        };
        let (slots, name) = (op.name().model()?.shape().operands.iter(), name.bytes());
        let mut singles = slots.take_while(|it| it.count == Count::Single);
        singles
            .position(|it| it.name.as_bytes() == name)
            .filter(|&at| at < op.operand_count())
    }

    fn group(self, op: Op) -> Result<(Range<usize>, Option<usize>)> {
        if let Some(at) = self.leading_operand(op) {
            return Ok((at..at + 1, Some(at)));
        }
        self.locate(op.name(), self.kind.count(op), || {
            let signature = &op.name().model().expect("it has names").signature;
            match self.kind {
                PartKind::Operand => signature.operand_sizes(op),
                PartKind::Result => signature.result_sizes(op),
                PartKind::Successor => signature.successor_sizes(op),
                _ => signature.region_sizes(op),
            }
        })
    }

    pub fn range(self, op: Op) -> Result<Range<usize>> {
        Ok(self.group(op)?.0)
    }

    /// For arguments and other items that have no names.
    pub fn among(self, op: Op, total: usize) -> Result<Range<usize>> {
        let unnamed = || {
            Err(format!(
                "has an interface that names {self}, which has no name"
            ))
        };
        Ok(self.locate(op.name(), total, unnamed)?.0)
    }

    /// Operands that MLIR may add to and take from.
    pub fn span(self, op: Op) -> Result<Span> {
        let (range, group) = self.group(op)?;
        let segment = match (op.name().model(), group) {
            (Some(model), Some(group)) => model.signature.operands.attribute.zip(Some(group)),
            _ => segment_around(op, &range),
        };
        let segments = [segment, None];
        Ok(Span { range, segments })
    }

    pub fn one(self, op: Op) -> Result<usize> {
        let range = self.range(op)?;
        let count = range.len();
        ensure!(
            count == 1,
            "has an interface that needs {self} to be one, but it is {count}"
        );
        Ok(range.start)
    }

    pub fn values(self, op: Op) -> Result<impl Iterator<Item = Value>> {
        let is_result = self.kind == PartKind::Result;
        let find = move |index| {
            if is_result {
                op.result(index)
            } else {
                op.operand(index)
            }
        };
        Ok(self.range(op)?.filter_map(find))
    }

    pub fn attribute(self, op: Op) -> Result<Attribute> {
        let found = self.attribute_name().and_then(|it| op.attribute_named(it));
        found.ok_or_else(|| Error::invalid(format!("lacks {self}, which an interface names")))
    }

    /// The attribute, or the operands.
    pub fn read(self, op: Op) -> Result<Vec<Folded>> {
        Ok(match self.kind {
            PartKind::Attribute => vec![Folded::Attribute(self.attribute(op)?)],
            _ => self.values(op)?.map(Folded::Value).collect(),
        })
    }
}

/// The group of operands that is this run, or else the one that holds it.
fn segment_around(op: Op, run: &Range<usize>) -> Option<(Identifier, usize)> {
    let name = op.context().identifier(b"operandSegmentSizes");
    let sizes = op.attribute_named(name)?.as_sizes()?;
    let groups = sizes.iter().scan(0, |end, &size| {
        let start = std::mem::replace(end, *end + usize::try_from(size).ok()?);
        Some(start..*end)
    });
    let exact = groups.clone().position(|it| it == *run);
    let around = || {
        groups
            .clone()
            .position(|it| it.start <= run.start && run.end <= it.end)
    };
    Some((name, exact.or_else(around)?))
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        let segments = [None; 2];
        Self { range, segments }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let noun = self.kind.name();
        match self.pick {
            Pick::Named(name) => write!(out, "{noun} '{}'", name.text()),
            Pick::Between(first, last) if first == last => write!(out, "{noun} #{first}"),
            Pick::Between(first, last) => write!(out, "{noun}s {first}..{last}"),
            Pick::Parent => write!(out, "the op itself"),
        }
    }
}
