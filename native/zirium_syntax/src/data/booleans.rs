//! Hex data of one-bit elements. MLIR 22 packs eight into a byte, and later versions, such as
//! JAX's, give each a byte. Neither reads the other's, but both read a list.

use super::{has_hex, hex_bytes, hex_digits, replace};
use crate::text::{Cursor, Kind, Span};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::fmt::Write;

struct Booleans<'a> {
    /// The string, with its quotes.
    span: Span,
    digits: &'a str,
    shape: Vec<usize>,
    count: usize,
}

/// The shape of a static tensor or vector of one-bit integers.
fn shape<'a>(ty: &'a str, aliases: &FxHashMap<&str, &'a str>) -> Option<Vec<usize>> {
    let (_, inside) = aliases.get(ty).unwrap_or(&ty).split_once('<')?;
    let mut rest = inside.split([',', '>']).next()?;
    let mut shape = Vec::new();
    while let Some((size, after)) = rest.split_once('x')
        && let Ok(size) = size.trim_matches([' ', '[', ']']).parse()
    {
        shape.push(size);
        rest = after;
    }
    let element = rest.trim();
    matches!(
        *aliases.get(element).unwrap_or(&element),
        "i1" | "si1" | "ui1"
    )
    .then_some(shape)
}

/// Reads what follows `dense`.
fn booleans<'a>(
    mut cursor: Cursor<'a>,
    aliases: &FxHashMap<&str, &'a str>,
) -> Option<Booleans<'a>> {
    cursor.take(Kind::Punctuation(b'<'))?;
    let span = cursor.token.span;
    let digits = hex_digits(cursor.take(Kind::String)?)?;
    (cursor.eat(b'>') && cursor.eat(b':')).then_some(())?;
    let shape = shape(cursor.type_()?, aliases)?;
    let count = (shape.iter()).try_fold(1usize, |count, &size| count.checked_mul(size))?;
    Some(Booleans {
        span,
        digits,
        shape,
        count,
    })
}

fn all_booleans(text: &str) -> Vec<Booleans<'_>> {
    let (mut cursor, mut aliases, mut all) = (Cursor::new(text), FxHashMap::default(), Vec::new());
    while !cursor.at_end() {
        let (kind, spelling) = (cursor.kind(), cursor.bump());
        if kind == Kind::Word && spelling == "dense" {
            all.extend(booleans(cursor, &aliases));
        } else if kind == Kind::Bang
            && cursor.eat(b'=')
            && let Some(ty) = cursor.type_()
        {
            aliases.insert(spelling, *aliases.get(ty).unwrap_or(&ty));
        }
    }
    all
}

impl Booleans<'_> {
    /// The string that MLIR 22 reads, if this one can only be in the later form. One byte for up to
    /// eight elements is valid in both, but only MLIR 22 writes it.
    fn packed(&self) -> Option<String> {
        let size = self.digits.len() / 2;
        let is_splat = size == 1 && self.count > 8;
        (is_splat || (size == self.count && size > 1)).then_some(())?;
        let values: Vec<u8> = hex_bytes(self.digits).collect::<Option<_>>()?;
        let values = if is_splat { values.repeat(8) } else { values };
        let mut packed = String::from("\"0x");
        for eight in values.chunks(8) {
            let bits = eight.iter().rev();
            let byte = bits.fold(0u8, |byte, &value| byte << 1 | u8::from(value != 0));
            _ = write!(packed, "{byte:02X}");
        }
        Some(packed + "\"")
    }

    fn listed(&self) -> Option<String> {
        let bytes: Vec<u8> = hex_bytes(self.digits).collect::<Option<_>>()?;
        (self.count > 0 && bytes.len() == self.count.div_ceil(8)).then_some(())?;
        // How many lists begin at an element, which is how many end before it.
        let lists = |index: usize| {
            let strides = self.shape.iter().rev().scan(1, |stride, size| {
                *stride *= size;
                Some(*stride)
            });
            strides
                .take_while(|&stride| index.is_multiple_of(stride))
                .count()
        };
        let mut list = String::with_capacity(self.count * 7);
        for index in 0..self.count {
            list.push_str(if index == 0 { "" } else { ", " });
            list.extend(std::iter::repeat_n('[', lists(index)));
            let is_set = bytes[index / 8] >> (index % 8) & 1 == 1;
            list.push_str(if is_set { "true" } else { "false" });
            list.extend(std::iter::repeat_n(']', lists(index + 1)));
        }
        Some(list)
    }
}

/// `text` with the later form packed, and padded so that nothing moves. `view` is its view.
pub fn with_packed_booleans<'a>(text: &'a [u8], view: &str) -> Cow<'a, [u8]> {
    let mut text = Cow::from(text);
    for found in all_booleans(view) {
        if let Some(packed) = found.packed() {
            let place = &mut text.to_mut()[found.span.range()];
            place.fill(b' ');
            place[..packed.len()].copy_from_slice(packed.as_bytes());
        }
    }
    text
}

/// What MLIR 22 printed, with lists in place of the packed form.
pub fn with_listed_booleans(printed: String) -> String {
    if !has_hex(printed.as_bytes()) {
        return printed;
    }
    let all = all_booleans(&printed).into_iter();
    let lists: Vec<_> = all.filter_map(|it| Some((it.span, it.listed()?))).collect();
    if lists.is_empty() {
        printed
    } else {
        replace(&printed, lists)
    }
}
