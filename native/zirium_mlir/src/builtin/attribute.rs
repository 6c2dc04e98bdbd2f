use super::types::{from_extent, to_extent};
use super::{AffineMap, DenseArray, Extent, PART_WEIGHT, Text, number};
use crate::{Attribute, Context, NamedAttribute, Result, Type, ensure, refuse};
use num_bigint::BigInt;
use rustc_hash::FxHashSet;

#[derive(Clone, PartialEq, Debug)]
pub enum AttributeForm {
    Unit,
    Bool(bool),
    Integer(Type, BigInt),
    Float(Type, f64),
    String(Text),
    Type(Type),
    Array(Vec<Attribute>),
    Dictionary(Vec<(Text, Attribute)>),
    /// The root's name, then each nested one.
    SymbolRef(Vec<Text>),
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

impl AttributeForm {
    /// The type of an attribute that has one, such as the `i32` of `1 : i32`.
    pub fn type_of(attribute: Attribute) -> Option<Type> {
        attribute.ty()
    }

    pub fn of(it: Attribute) -> Self {
        if let Some(bytes) = it.as_string() {
            Self::String(bytes.into())
        } else if let Some(ty) = it.ty() {
            Self::of_typed(it, ty)
        } else if let Some(ty) = it.as_type() {
            Self::Type(ty)
        } else if it.is_unit() {
            Self::Unit
        } else if let Some(items) = it.as_array() {
            Self::Array(items.to_vec())
        } else if let Some(entries) = it.as_dictionary() {
            let pair = |entry: NamedAttribute| (entry.name.bytes().into(), entry.value);
            Self::Dictionary(entries.into_iter().map(pair).collect())
        } else if let Some(path) = it.as_symbol_path() {
            Self::SymbolRef(path.into_iter().map(Text::from).collect())
        } else if let Some((offset, strides)) = it.as_strided() {
            Self::Strided {
                strides: strides.into_iter().map(to_extent).collect(),
                offset: to_extent(offset),
            }
        } else if let Some(array) = DenseArray::of(it) {
            Self::DenseArray(array)
        } else {
            it.as_affine_map().map_or(Self::Other, Self::AffineMap)
        }
    }

    fn of_typed(it: Attribute, ty: Type) -> Self {
        if let Some(value) = it.as_bool() {
            Self::Bool(value)
        } else if let Some(words) = it.as_words() {
            number::integer_value(&words, ty).map_or(Self::Other, |value| Self::Integer(ty, value))
        } else if let Some(value) = it.as_float() {
            Self::Float(ty, value)
        } else if it.is_dense_elements() {
            Self::DenseElements(ty)
        } else {
            Self::Other
        }
    }

    /// About how many bytes it takes to hand the form over.
    pub fn weight(&self) -> usize {
        match self {
            Self::Integer(_, value) => value.bits() as usize / 8,
            Self::String(bytes) | Self::DenseArray(DenseArray { bytes, .. }) => bytes.len(),
            Self::Array(items) => PART_WEIGHT * items.len(),
            Self::Dictionary(entries) => entries.iter().map(|it| PART_WEIGHT + it.0.len()).sum(),
            Self::SymbolRef(path) => path.iter().map(|it| PART_WEIGHT + it.len()).sum(),
            Self::AffineMap(map) => map.results.iter().map(|it| PART_WEIGHT * it.len()).sum(),
            Self::Strided { strides, .. } => PART_WEIGHT * strides.len(),
            _ => 0,
        }
    }

    pub fn build(&self, context: Context) -> Result<Attribute> {
        Ok(match self {
            Self::Unit => Attribute::unit(context),
            Self::Bool(value) => Attribute::boolean(context, *value),
            Self::Integer(ty, value) => number::integer_attribute(*ty, value)?,
            Self::Float(ty, value) => number::float_attribute(*ty, *value)?,
            Self::String(bytes) => Attribute::string(context, bytes),
            Self::Type(ty) => Attribute::of_type(*ty),
            Self::Array(items) => Attribute::array(context, items),
            Self::Dictionary(entries) => build_dictionary(context, entries)?,
            Self::SymbolRef(path) => {
                let Some((root, rest)) = path.split_first() else {
                    refuse!("a symbol reference needs a name");
                };
                ensure!(
                    path.iter().all(|name| !name.is_empty()),
                    "a symbol's name cannot be empty"
                );
                Attribute::symbol(context, root, rest)
            }
            Self::DenseArray(array) => array.build()?,
            Self::Strided { strides, offset } => {
                let strides: Vec<_> = strides.iter().map(from_extent).collect();
                Attribute::strided(context, from_extent(offset), &strides)
            }
            Self::DenseElements(_) | Self::AffineMap(_) | Self::Other => {
                refuse!("this kind of attribute is not built from its form")
            }
        })
    }
}

fn build_dictionary(context: Context, entries: &[(Text, Attribute)]) -> Result<Attribute> {
    let mut seen = FxHashSet::default();
    let mut named = Vec::with_capacity(entries.len());
    for &(ref name, value) in entries {
        ensure!(!name.is_empty(), "a dictionary's key cannot be empty");
        let name = context.identifier(name);
        ensure!(seen.insert(name), "key \"{}\" is given twice", name.text());
        named.push(NamedAttribute { name, value });
    }
    Ok(Attribute::dictionary(context, &named))
}
