//! The ranges of integer results.

use super::table::InferRanges;
use crate::ffi::questions::Bits;
use crate::{Op, Result, Type, ensure};

const INDEX_WIDTH: u32 = 64;

/// The least and the greatest value of an integer, read as signed and as unsigned. An answer may
/// leave either out.
#[derive(Clone, Copy, Debug)]
pub struct IntRange {
    pub signed: Option<(i128, i128)>,
    pub unsigned: Option<(u128, u128)>,
}

impl From<Bits> for IntRange {
    fn from(bits: Bits) -> Self {
        let signed = bits.signed.map(|it| extend(it, bits.width));
        Self {
            signed: Some(signed.into()),
            unsigned: Some(bits.unsigned.into()),
        }
    }
}

fn extend(bits: u128, width: u32) -> i128 {
    (bits << (128 - width)).cast_signed() >> (128 - width)
}

impl IntRange {
    /// A range that does not wrap in the other reading bounds that too.
    fn bits(self, width: u32) -> Option<Bits> {
        let most = u128::MAX >> (128 - width);
        let (lowest, highest) = (extend(most / 2 + 1, width), (most / 2).cast_signed());
        let cut = |it: i128| it.cast_unsigned() & most;
        let from_unsigned = |(low, high)| (extend(low, width), extend(high, width));
        let signed = self.unsigned.map(from_unsigned).filter(|it| it.0 <= it.1);
        let signed = self.signed.or(signed).unwrap_or((lowest, highest));
        let unsigned = Some((cut(signed.0), cut(signed.1))).filter(|it| it.0 <= it.1);
        let unsigned = self.unsigned.or(unsigned).unwrap_or((0, most));
        let fits = [lowest, signed.0, signed.1, highest].is_sorted()
            && [unsigned.0, unsigned.1, most].is_sorted();
        fits.then(|| Bits {
            width,
            unsigned: unsigned.into(),
            signed: [signed.0, signed.1].map(cut),
        })
    }
}

fn width(ty: Type) -> Option<u32> {
    let element = ty.element().unwrap_or(ty);
    let width = element.as_integer().map(|it| it.0);
    width.or(element.is_index().then_some(INDEX_WIDTH))
}

pub(super) fn infer(op: Op, operands: &[Option<Bits>]) -> Vec<Option<Bits>> {
    let operands = operands.iter().map(|it| it.map(IntRange::from)).collect();
    let found = op.ask::<InferRanges, _>((op, operands), |answer| check(op, &answer));
    found.expect("the method is required")
}

fn check(op: Op, answer: &[Option<IntRange>]) -> Result<Vec<Option<Bits>>> {
    let (expected, found) = (op.result_count(), answer.len());
    ensure!(
        found == expected || found == 0,
        "has {expected} result(s), but got {found} range(s)"
    );
    let mut checked = Vec::new();
    for (index, (result, range)) in op.results().zip(answer).enumerate() {
        let (ty, width) = (result.ty(), width(result.ty()));
        let too_wide = width.is_some_and(|it| !(1..=128).contains(&it));
        let range = range.filter(|_| !too_wide);
        let bits = range
            .zip(width)
            .and_then(|(range, width)| range.bits(width));
        ensure!(
            bits.is_some() || range.is_none(),
            "result #{index} has type '{ty}', and got a range that is empty or does not fit it"
        );
        checked.push(bits);
    }
    Ok(checked)
}
