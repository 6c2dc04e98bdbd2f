//! The functions that LLVM calls to round to `bf16`, which older C runtimes lack.
//!
//! A `bf16` is returned in the low bits of a float register.

pub const ROUTINES: [(&str, *const ()); 2] = [
    ("__truncsfbf2", from_single as _),
    ("__truncdfbf2", from_double as _),
];

extern "C" fn from_single(value: f32) -> f32 {
    let bits = value.to_bits();
    f32::from_bits(match value.is_nan() {
        true => bits >> 16 | 0x40,
        false => (bits + 0x7fff + (bits >> 16 & 1)) >> 16,
    })
}

/// Rounding to the nearest twice could miss it, so the first step rounds to an odd number.
extern "C" fn from_double(value: f64) -> f32 {
    let single = value as f32;
    let toward_zero = single.to_bits() - u32::from(f64::from(single).abs() > value.abs());
    from_single(f32::from_bits(
        toward_zero | u32::from(f64::from(single) != value),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounds_to_the_nearest_and_ties_to_even() {
        let (half_step, hair) = (2f64.powi(-8), 2f64.powi(-40));
        for (value, bits) in [
            (1.0 + half_step, 0x3f80),
            (1.0 + half_step + hair, 0x3f81),
            (1.0 + 3.0 * half_step, 0x3f82),
            (-1.0 - 3.0 * half_step + hair, 0xbf81),
            (1e300, 0x7f80),
            (f64::NEG_INFINITY, 0xff80),
            (-1e-300, 0x8000),
            (f64::NAN, 0x7fc0),
        ] {
            assert_eq!(from_double(value).to_bits(), bits, "{value}");
        }
    }
}
