//! Integer and float attributes, which MLIR would truncate without a word.

use super::{Signedness, TypeForm};
use crate::{Attribute, Result, Type, ensure, refuse};
use num_bigint::{BigInt, Sign};
use smallvec::SmallVec;

fn integer_layout(ty: Type) -> Result<(u32, Signedness)> {
    match TypeForm::of(ty) {
        TypeForm::Integer(width, signedness) => Ok((width, signedness)),
        TypeForm::Index => Ok((64, Signedness::Signed)),
        _ => refuse!("an integer attribute needs an integer or index type, got {ty}"),
    }
}

/// A signless type takes the values of both its signed and its unsigned twin.
pub fn integer_attribute(ty: Type, value: &BigInt) -> Result<Attribute> {
    let (width, signedness) = integer_layout(ty)?;
    let negative = value.sign() == Sign::Minus;
    // Two's complement: the bits of a negative number are those of `!value`, inverted.
    let complement = negative.then(|| !value);
    let magnitude = complement.as_ref().unwrap_or(value);
    let sign_bit = negative || (signedness == Signedness::Signed && value.bits() > 0);
    ensure!(
        magnitude.bits() + u64::from(sign_bit) <= u64::from(width)
            && !(negative && signedness == Signedness::Unsigned),
        "{value} does not fit in {ty}"
    );
    let mut words: SmallVec<[u64; 2]> = magnitude.iter_u64_digits().collect();
    words.resize(width.div_ceil(64).max(1) as usize, 0);
    if negative {
        words.iter_mut().for_each(|word| *word = !*word);
    }
    Ok(Attribute::integer(ty, width, &words))
}

/// Like `integer_attribute`, but only for a value that fits whatever the type's sign.
pub fn small_integer_attribute(ty: Type, value: u64) -> Option<Attribute> {
    let (width, _) = ty.as_integer()?;
    let fits = (1..=64).contains(&width) && value >> (width - 1) == 0;
    fits.then(|| Attribute::integer(ty, width, &[value]))
}

/// Signless integers read as signed, as MLIR prints them.
pub(super) fn integer_value(words: &[u64], ty: Type) -> Result<BigInt> {
    let (width, signedness) = integer_layout(ty)?;

    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let bits = BigInt::from_bytes_le(Sign::Plus, &bytes);
    if signedness != Signedness::Unsigned && width > 0 && bits.bit(u64::from(width) - 1) {
        return Ok(bits - (BigInt::from(1) << width));
    }
    Ok(bits)
}

/// Rounds to the nearest value of the type, and refuses one beyond its range.
pub fn float_attribute(ty: Type, value: f64) -> Result<Attribute> {
    let TypeForm::Float(width) = TypeForm::of(ty) else {
        refuse!("a float attribute needs a float type, got {ty}");
    };
    if width <= 8 {
        // LLVM takes it on trust that these formats can hold what they are given.
        let name = ty.to_string();
        let holds = match name.as_str() {
            "f8E5M2" | "f8E4M3" | "f8E3M4" => true,
            "f8E8M0FNU" => value.is_finite() && value > 0.0,
            _ => value.is_finite(),
        };
        ensure!(holds, "{value:?} does not fit in {name}");
    }
    let attribute = Attribute::float(ty, value);
    ensure!(
        attribute.as_float().is_some_and(f64::is_finite) == value.is_finite(),
        "{value:?} does not fit in {ty}"
    );
    Ok(attribute)
}
