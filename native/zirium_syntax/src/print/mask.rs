//! MLIR prints every operation it knows in custom form, even one that the registry could not
//! read again. Under a name that MLIR does not know, such an operation stays generic.

use crate::data::replace;
use crate::text::Span;
use crate::tree::{Syntax, Tree};

const MASK: &str = "zirium_masked.";

/// Renames the operations of generic text that the registry does not leave to MLIR.
pub fn mask(generic: &Tree) -> String {
    let registry = generic.registry();
    let hidden = generic.operations().iter();
    let hidden =
        hidden.filter(|op| op.syntax == Syntax::Generic && !registry.is_native(&generic.name(op)));
    let after_quote = |name: Span| Span::new(name.start() + 1, name.start() + 1);
    let replacements = hidden.map(|op| (after_quote(op.name), MASK.to_owned()));
    replace(generic.text(), replacements.collect())
}

pub fn unmask(printed: &Tree) -> String {
    let names = printed.operations().iter().map(|operation| operation.name);
    let masked = names.filter(|&name| printed.slice(name)[1..].starts_with(MASK));
    let mask_of = |name: Span| Span::new(name.start() + 1, name.start() + 1 + MASK.len());
    let replacements = masked.map(|name| (mask_of(name), String::new()));
    replace(printed.text(), replacements.collect())
}
