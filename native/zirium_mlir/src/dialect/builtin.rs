//! The builtin attributes that IRDL and op signatures are made of.

use crate::ffi::Slice;
use crate::{Attribute, Context, Identifier, NamedAttribute, Type, TypeId};

c_api! {
    fn is_array(attribute: Attribute) -> bool = mlirAttributeIsAArray;
    fn is_dictionary(attribute: Attribute) -> bool = mlirAttributeIsADictionary;
    fn is_integer(attribute: Attribute) -> bool = mlirAttributeIsAInteger;
    fn is_sizes(attribute: Attribute) -> bool = mlirAttributeIsADenseI32Array;
    pub fn is_symbol(attribute: Attribute) -> bool = mlirAttributeIsASymbolRef;
    fn is_shaped(ty: Type) -> bool = mlirTypeIsAShaped;
    fn is_none(ty: Type) -> bool = mlirTypeIsANone;
    fn new_array(context: Context, count: usize, items: &[Attribute]) -> Attribute
        = mlirArrayAttrGet;
    fn new_dictionary(context: Context, count: usize, entries: &[NamedAttribute]) -> Attribute
        = mlirDictionaryAttrGet;
    fn new_sizes(context: Context, count: usize, sizes: &[i32]) -> Attribute = mlirDenseI32ArrayGet;
    fn new_symbol(context: Context, root: &str, count: usize, nested: &[Attribute]) -> Attribute
        = mlirSymbolRefAttrGet;
    fn new_integer(ty: Type, value: i64) -> Attribute = mlirIntegerAttrGet;
    fn integer_type(context: Context, width: u32) -> Type = mlirIntegerTypeGet;
    pub fn unit(context: Context) -> Attribute = mlirUnitAttrGet;
    fn entry_count(dictionary: Attribute) -> usize = mlirDictionaryAttrGetNumElements;
    fn entry_at(dictionary: Attribute, index: usize) -> NamedAttribute
        = mlirDictionaryAttrGetElement;
    fn integer_value(attribute: Attribute) -> i64 = mlirIntegerAttrGetValueInt;
    fn symbol_root(symbol: Attribute) -> &'static [u8] = mlirSymbolRefAttrGetRootReference;
    fn symbol_leaf(symbol: Attribute) -> &'static [u8] = mlirSymbolRefAttrGetLeafReference;
    fn symbol_depth(symbol: Attribute) -> usize = mlirSymbolRefAttrGetNumNestedReferences;
    fn type_or_none(attribute: Attribute) -> Type = mlirAttributeGetType;
    fn shaped_element(ty: Type) -> Type = mlirShapedTypeGetElementType;
    pub fn type_attribute_id() -> TypeId = mlirTypeAttrGetTypeID;
}

shim! {
    fn array_items(array: Attribute) -> Slice<'static, Attribute> = zirium_array_items;
    fn size_items(array: Attribute) -> Slice<'static, i32> = zirium_dense_i32_items;
    pub fn holds_opaque(attribute: Attribute) -> bool = zirium_attribute_holds_opaque;
}

pub fn array(context: Context, items: impl IntoIterator<Item = Attribute>) -> Attribute {
    let items: Vec<_> = items.into_iter().collect();
    new_array(context, items.len(), &items)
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

/// The names must be distinct.
pub fn dictionary(context: Context, entries: &[NamedAttribute]) -> Attribute {
    new_dictionary(context, entries.len(), entries)
}

pub fn sizes(context: Context, sizes: &[usize]) -> Attribute {
    let sizes: Vec<_> = sizes.iter().map(|&size| size as i32).collect();
    new_sizes(context, sizes.len(), &sizes)
}

pub fn nested_symbol(context: Context, root: &str, leaf: &str) -> Attribute {
    new_symbol(context, root, 1, &[new_symbol(context, leaf, 0, &[])])
}

pub fn i32(context: Context, value: usize) -> Attribute {
    new_integer(integer_type(context, 32), value as i64)
}

pub fn as_i32(attribute: Attribute) -> Option<i64> {
    let fits = || type_or_none(attribute) == integer_type(attribute.context(), 32);
    (is_integer(attribute) && fits()).then(|| integer_value(attribute))
}

pub fn as_text(attribute: Attribute) -> Option<String> {
    Some(String::from_utf8_lossy(attribute.as_string()?).into_owned())
}

pub fn as_array(attribute: Attribute) -> Option<Slice<'static, Attribute>> {
    is_array(attribute).then(|| array_items(attribute))
}

pub fn as_sizes(attribute: Attribute) -> Option<Slice<'static, i32>> {
    is_sizes(attribute).then(|| size_items(attribute))
}

pub fn as_dictionary(attribute: Attribute) -> Option<Vec<NamedAttribute>> {
    let entry = |index| entry_at(attribute, index);
    is_dictionary(attribute).then(|| (0..entry_count(attribute)).map(entry).collect())
}

/// The root, if there is one above the leaf, and the leaf of a symbol at most two deep.
pub fn as_symbol(attribute: Attribute) -> Option<(Option<String>, String)> {
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    let depth = is_symbol(attribute).then(|| symbol_depth(attribute))?;
    let root = (depth == 1).then(|| text(symbol_root(attribute)));
    (depth <= 1).then(|| (root, text(symbol_leaf(attribute))))
}

pub fn type_of(attribute: Attribute) -> Option<Type> {
    Some(type_or_none(attribute)).filter(|&ty| !is_none(ty))
}

pub fn element_type(ty: Type) -> Option<Type> {
    is_shaped(ty).then(|| shaped_element(ty))
}
