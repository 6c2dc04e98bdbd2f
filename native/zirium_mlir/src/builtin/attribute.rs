use super::types::{from_extent, to_extent};
use super::{AffineMap, DenseArray, Extent, dense, number};
use crate::{Attribute, Context, NamedAttribute, Result, Type, ensure, refuse};
use num_bigint::BigInt;
use rustc_hash::FxHashSet;

#[derive(Clone, PartialEq, Debug)]
pub enum AttributeForm {
    Unit,
    Bool(bool),
    Integer(Type, BigInt),
    Float(Type, f64),
    String(Vec<u8>),
    Type(Type),
    Array(Vec<Attribute>),
    Dictionary(Vec<(Vec<u8>, Attribute)>),
    /// The root's name, then each nested one.
    SymbolRef(Vec<Vec<u8>>),
    DenseArray(DenseArray),
    /// The elements may be many, so [`super::DenseElements`] reads and builds them.
    DenseElements(Type),
    /// Built by parsing, which checks that the map is affine.
    AffineMap(AffineMap),
    Strided {
        strides: Vec<Extent>,
        offset: Extent,
    },
    Other,
}

c_api! {
    fn is_unit(attribute: Attribute) -> bool = mlirAttributeIsAUnit;
    fn unit(context: Context) -> Attribute = mlirUnitAttrGet;
    fn is_bool(attribute: Attribute) -> bool = mlirAttributeIsABool;
    fn boolean(context: Context, value: i32) -> Attribute = mlirBoolAttrGet;
    fn bool_value(attribute: Attribute) -> bool = mlirBoolAttrGetValue;
    fn is_integer(attribute: Attribute) -> bool = mlirAttributeIsAInteger;
    fn is_float(attribute: Attribute) -> bool = mlirAttributeIsAFloat;
    fn is_array(attribute: Attribute) -> bool = mlirAttributeIsAArray;
    fn array(context: Context, count: usize, items: &[Attribute]) -> Attribute = mlirArrayAttrGet;
    fn item_count(attribute: Attribute) -> usize = mlirArrayAttrGetNumElements;
    fn item(attribute: Attribute, index: usize) -> Attribute = mlirArrayAttrGetElement;
    fn is_dictionary(attribute: Attribute) -> bool = mlirAttributeIsADictionary;
    fn dictionary(context: Context, count: usize, entries: &[NamedAttribute]) -> Attribute
        = mlirDictionaryAttrGet;
    fn entry_count(attribute: Attribute) -> usize = mlirDictionaryAttrGetNumElements;
    fn entry(attribute: Attribute, index: usize) -> NamedAttribute = mlirDictionaryAttrGetElement;
    fn is_symbol(attribute: Attribute) -> bool = mlirAttributeIsASymbolRef;
    fn symbol(context: Context, root: &[u8], count: usize, nested: &[Attribute]) -> Attribute
        = mlirSymbolRefAttrGet;
    fn symbol_root(attribute: Attribute) -> &'static [u8] = mlirSymbolRefAttrGetRootReference;
    fn nested_count(attribute: Attribute) -> usize = mlirSymbolRefAttrGetNumNestedReferences;
    fn nested(attribute: Attribute, index: usize) -> Attribute
        = mlirSymbolRefAttrGetNestedReference;
    fn is_strided(attribute: Attribute) -> bool = mlirAttributeIsAStridedLayout;
    fn strided(context: Context, offset: i64, count: usize, strides: &[i64]) -> Attribute
        = mlirStridedLayoutAttrGet;
    fn offset(attribute: Attribute) -> i64 = mlirStridedLayoutAttrGetOffset;
    fn stride_count(attribute: Attribute) -> usize = mlirStridedLayoutAttrGetNumStrides;
    fn stride(attribute: Attribute, index: usize) -> i64 = mlirStridedLayoutAttrGetStride;
}

shim! {
    fn type_of(attribute: Attribute) -> Option<Type> = zirium_attribute_type;
}

impl AttributeForm {
    /// The type of an attribute that has one, such as the `i32` of `1 : i32`.
    pub fn type_of(attribute: Attribute) -> Option<Type> {
        type_of(attribute)
    }

    pub fn of(it: Attribute) -> Self {
        if let Some(bytes) = it.as_string() {
            Self::String(bytes.to_vec())
        } else if let Some(ty) = type_of(it) {
            Self::of_typed(it, ty)
        } else if let Some(ty) = it.as_type() {
            Self::Type(ty)
        } else if is_unit(it) {
            Self::Unit
        } else if is_array(it) {
            Self::Array((0..item_count(it)).map(|index| item(it, index)).collect())
        } else if is_dictionary(it) {
            let entries = (0..entry_count(it)).map(|index| entry(it, index));
            let pair = |entry: NamedAttribute| (entry.name.bytes().to_vec(), entry.value);
            Self::Dictionary(entries.map(pair).collect())
        } else if is_symbol(it) {
            let rest = (0..nested_count(it)).map(|index| nested(it, index));
            let path = [it].into_iter().chain(rest);
            Self::SymbolRef(path.map(|part| symbol_root(part).to_vec()).collect())
        } else if is_strided(it) {
            let strides = (0..stride_count(it)).map(|index| to_extent(stride(it, index)));
            Self::Strided {
                strides: strides.collect(),
                offset: to_extent(offset(it)),
            }
        } else if let Some(array) = DenseArray::of(it) {
            Self::DenseArray(array)
        } else {
            AffineMap::of(it).map_or(Self::Other, Self::AffineMap)
        }
    }

    fn of_typed(it: Attribute, ty: Type) -> Self {
        if is_bool(it) {
            Self::Bool(bool_value(it))
        } else if is_integer(it) {
            number::integer_value(it, ty).map_or(Self::Other, |value| Self::Integer(ty, value))
        } else if is_float(it) {
            Self::Float(ty, number::float_value(it))
        } else if dense::is_elements(it) {
            Self::DenseElements(ty)
        } else {
            Self::Other
        }
    }

    pub fn build(&self, context: Context) -> Result<Attribute> {
        Ok(match self {
            Self::Unit => unit(context),
            Self::Bool(value) => boolean(context, i32::from(*value)),
            Self::Integer(ty, value) => number::integer_attribute(*ty, value)?,
            Self::Float(ty, value) => number::float_attribute(*ty, *value)?,
            Self::String(bytes) => Attribute::string(context, bytes),
            Self::Type(ty) => Attribute::of_type(*ty),
            Self::Array(items) => array(context, items.len(), items),
            Self::Dictionary(entries) => build_dictionary(context, entries)?,
            Self::SymbolRef(path) => {
                let Some((root, rest)) = path.split_first() else {
                    refuse!("a symbol reference needs a name");
                };
                ensure!(
                    path.iter().all(|name| !name.is_empty()),
                    "a symbol's name cannot be empty"
                );
                let rest: Vec<_> = rest.iter().map(|it| symbol(context, it, 0, &[])).collect();
                symbol(context, root, rest.len(), &rest)
            }
            Self::DenseArray(array) => array.build()?,
            Self::Strided { strides, offset } => {
                let strides: Vec<_> = strides.iter().map(from_extent).collect();
                strided(context, from_extent(offset), strides.len(), &strides)
            }
            Self::DenseElements(_) | Self::AffineMap(_) | Self::Other => {
                refuse!("this kind of attribute is not built from its form")
            }
        })
    }
}

fn build_dictionary(context: Context, entries: &[(Vec<u8>, Attribute)]) -> Result<Attribute> {
    let mut seen = FxHashSet::default();
    let mut named = Vec::with_capacity(entries.len());
    for &(ref name, value) in entries {
        ensure!(!name.is_empty(), "a dictionary's key cannot be empty");
        let name = context.identifier(name);
        ensure!(seen.insert(name), "key \"{}\" is given twice", name.text());
        named.push(NamedAttribute { name, value });
    }
    Ok(dictionary(context, named.len(), &named))
}
