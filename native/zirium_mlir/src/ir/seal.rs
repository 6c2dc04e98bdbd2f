//! A checksum in the bytecode that we write, since MLIR's reader corrupts memory on damaged input.
//!
//! It stands in the header's free text about the producer, so every other reader ignores it.

use crate::ffi::text::crc32;
use crate::{Result, ensure};
use std::ops::Range;

const MARK: &[u8] = b"Zirium crc32:";
/// What is written first. The digits cover the whole file with these zeros in their place.
pub(super) const PRODUCER: &str = "Zirium crc32:00000000";
/// The producer follows four magic bytes and the version.
const START: usize = 5;
const DIGITS: Range<usize> = START + MARK.len()..START + PRODUCER.len();
/// A mark is still ours when this many of its bytes are damaged.
const TOLERANCE: usize = 4;

fn digits(bytes: &[u8]) -> String {
    let zeros = &PRODUCER.as_bytes()[MARK.len()..];
    let parts = [&bytes[..DIGITS.start], zeros, &bytes[DIGITS.end..]];
    format!("{:08x}", parts.into_iter().fold(0, crc32))
}

pub(super) fn apply(bytes: &mut [u8]) {
    let digits = digits(bytes);
    bytes[DIGITS].copy_from_slice(digits.as_bytes());
}

/// Whether the bytecode is ours. Fails if it is, and is damaged.
pub(super) fn check(bytes: &[u8]) -> Result<bool> {
    let same = bytes.iter().skip(START).zip(MARK).filter(|(a, b)| a == b);
    let is_ours = same.count() + TOLERANCE >= MARK.len();
    let is_intact = |found: &[u8]| found == digits(bytes).as_bytes();
    ensure!(
        !is_ours || bytes.get(DIGITS).is_some_and(is_intact),
        "the bytecode is damaged or cut short: its checksum does not match"
    );
    Ok(is_ours)
}
