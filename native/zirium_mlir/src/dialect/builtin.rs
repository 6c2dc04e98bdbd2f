//! The builtin attributes that IRDL and op signatures are made of.

use crate::builtin::Signedness;
use crate::{Attribute, Context, Identifier, NamedAttribute, Type};

pub fn array(context: Context, items: impl IntoIterator<Item = Attribute>) -> Attribute {
    let items: Vec<_> = items.into_iter().collect();
    Attribute::array(context, &items)
}

pub fn string(context: Context, text: &str) -> Attribute {
    Attribute::string(context, text.as_bytes())
}

pub fn strings<S: AsRef<str>>(context: Context, items: impl IntoIterator<Item = S>) -> Attribute {
    array(
        context,
        items.into_iter().map(|it| string(context, it.as_ref())),
    )
}

pub fn identifier(context: Context, name: &str) -> Identifier {
    context.identifier(name.as_bytes())
}

pub fn named(name: &str, value: Attribute) -> NamedAttribute {
    let name = identifier(value.context(), name);
    NamedAttribute { name, value }
}

pub fn sizes(context: Context, sizes: &[usize]) -> Attribute {
    let sizes: Vec<_> = sizes.iter().map(|&size| size as i32).collect();
    Attribute::sizes(context, &sizes)
}

pub fn nested_symbol(context: Context, root: &str, leaf: &str) -> Attribute {
    Attribute::symbol(context, root.as_bytes(), &[leaf])
}

pub fn i32(context: Context, value: usize) -> Attribute {
    Attribute::integer(signless(context, 32), 32, &[value as u64])
}

pub fn as_i32(attribute: Attribute) -> Option<i64> {
    let fits = attribute.ty()? == signless(attribute.context(), 32);
    fits.then(|| Some(i64::from(*attribute.as_words()?.first()? as i32)))?
}

pub fn i64(context: Context, value: i64) -> Attribute {
    Attribute::integer(signless(context, 64), 64, &[value as u64])
}

pub fn as_i64(attribute: Attribute) -> Option<i64> {
    let fits = attribute.ty()? == signless(attribute.context(), 64);
    fits.then(|| Some(*attribute.as_words()?.first()? as i64))?
}

pub fn signless(context: Context, width: u32) -> Type {
    Type::integer(context, width, Signedness::Signless)
}

pub fn as_text(attribute: Attribute) -> Option<String> {
    Some(String::from_utf8_lossy(attribute.as_string()?).into_owned())
}

/// The root, if there is one above the leaf, and the leaf of a symbol at most two deep.
pub fn as_symbol(attribute: Attribute) -> Option<(Option<String>, String)> {
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    match attribute.as_symbol_path()?[..] {
        [leaf] => Some((None, text(leaf))),
        [root, leaf] => Some((Some(text(root)), text(leaf))),
        _ => None,
    }
}

pub fn type_of(attribute: Attribute) -> Option<Type> {
    attribute.ty().filter(|ty| !ty.is_none())
}
