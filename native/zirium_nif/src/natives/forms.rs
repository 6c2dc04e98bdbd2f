//! The forms of builtin types, attributes and locations, as tagged tuples.

use crate::session::{Bytes, Call, FromTerm, IntoTerm, Plain};
use crate::terms::{Error, Result, tag_of};
use rustler::{Atom, BigInt, NifUnitEnum, Term};
use zirium_mlir::builtin::{
    AffineTerm, AttributeForm, DenseArray, Extent, LocationForm, Signedness, TypeForm,
};

#[derive(Clone, Copy, PartialEq, NifUnitEnum)]
enum Tag {
    AffineMap,
    Array,
    Bool,
    CallSite,
    Complex,
    DenseArray,
    DenseElements,
    Dictionary,
    File,
    Float,
    Function,
    Fused,
    Index,
    Integer,
    Memref,
    Named,
    None,
    Other,
    Strided,
    String,
    SymbolRef,
    Tensor,
    Tuple,
    Type,
    Unit,
    Unknown,
    Vector,
}

rustler::atoms! {
    dynamic, signless, signed, unsigned, nan, infinity, neg_infinity,
    dim, symbol, add, mul, modulo = "mod", floor_div, ceil_div,
}

/// An integer or `:dynamic`.
pub struct Size(pub Extent);

/// An integer of any size.
pub struct Integer(pub BigInt);

/// A number, `:nan`, `:infinity` or `:neg_infinity`.
pub struct Float(pub f64);

fn tag(term: Term) -> Result<Tag> {
    let first = tag_of(term).and_then(|it| it.decode().ok());
    first.ok_or_else(|| Error::expected("a tagged tuple"))
}

pub fn sizes(extents: Vec<Extent>) -> Vec<Size> {
    extents.into_iter().map(Size).collect()
}

fn extents(sizes: Vec<Size>) -> Vec<Extent> {
    sizes.into_iter().map(|size| size.0).collect()
}

impl<'a> FromTerm<'a> for Size {
    fn from_term(_: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        match term.decode() {
            // MLIR spells "dynamic" as the lowest integer.
            Ok(size) => Ok(Size((size != i64::MIN).then_some(size))),
            _ if dynamic() == term => Ok(Size(None)),
            _ => Err(Error::expected("a 64-bit integer or :dynamic")),
        }
    }
}

impl<'a> IntoTerm<'a> for Size {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        match self.0 {
            Some(size) => size.into_term(call),
            None => dynamic().into_term(call),
        }
    }
}

impl<'a> FromTerm<'a> for Integer {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        if let Ok(small) = term.decode::<i64>() {
            return Ok(Integer(small.into()));
        }
        call.needs_worker_if(true)?;
        let large = term.is_number().then(|| term.decode().ok()).flatten();
        large
            .map(Integer)
            .ok_or_else(|| Error::expected("an integer"))
    }
}

impl<'a> IntoTerm<'a> for Integer {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        match i64::try_from(&self.0) {
            Ok(small) => small.into_term(call),
            Err(_) => Plain(self.0).into_term(call),
        }
    }
}

impl<'a> FromTerm<'a> for Float {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        Ok(Float(match term {
            _ if nan() == term => f64::NAN,
            _ if infinity() == term => f64::INFINITY,
            _ if neg_infinity() == term => f64::NEG_INFINITY,
            _ => call.decode(term)?,
        }))
    }
}

impl<'a> IntoTerm<'a> for Float {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        match self.0 {
            f64::INFINITY => infinity().into_term(call),
            f64::NEG_INFINITY => neg_infinity().into_term(call),
            value if value.is_nan() => nan().into_term(call),
            value => value.into_term(call),
        }
    }
}

/// Binds the fields that follow a tuple's tag.
macro_rules! fields {
    ($call:ident, $term:ident => $($field:ident: $ty:ty),+) => {
        let ((), $($field),+): ((), $($ty),+) = $call.decode($term)?;
    };
}

macro_rules! tagged {
    ($call:ident, $tag:ident $(, $field:expr)*) => {
        (Plain(Tag::$tag), $($field),*).into_term($call)
    };
}

impl<'a> FromTerm<'a> for TypeForm {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        Ok(match tag(term)? {
            Tag::Integer => {
                fields!(call, term => width: u32, signedness: Atom);
                Self::Integer(
                    width,
                    match signedness {
                        _ if signedness == signed() => Signedness::Signed,
                        _ if signedness == unsigned() => Signedness::Unsigned,
                        _ => Signedness::Signless,
                    },
                )
            }
            Tag::Float => Self::Float(call.decode::<((), _)>(term)?.1),
            Tag::Index => Self::Index,
            Tag::None => Self::None,
            Tag::Complex => Self::Complex(call.decode::<((), _)>(term)?.1),
            Tag::Tuple => Self::Tuple(call.decode::<((), _)>(term)?.1),
            Tag::Function => {
                fields!(call, term => inputs: _, results: _);
                Self::Function { inputs, results }
            }
            Tag::Tensor => {
                fields!(call, term => shape: Option<_>, element: _, encoding: _);
                Self::Tensor {
                    shape: shape.map(extents),
                    element,
                    encoding,
                }
            }
            Tag::Memref => {
                fields!(call, term => shape: Option<_>, element: _, layout: _, memory_space: _);
                Self::MemRef {
                    shape: shape.map(extents),
                    element,
                    layout,
                    memory_space,
                }
            }
            Tag::Vector => {
                fields!(call, term => shape: _, element: _, scalable: _);
                Self::Vector {
                    shape: extents(shape),
                    element,
                    scalable,
                }
            }
            _ => Self::Other,
        })
    }
}

impl<'a> IntoTerm<'a> for TypeForm {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        match self {
            Self::Integer(width, Signedness::Signless) => tagged!(call, Integer, width, signless()),
            Self::Integer(width, Signedness::Signed) => tagged!(call, Integer, width, signed()),
            Self::Integer(width, Signedness::Unsigned) => tagged!(call, Integer, width, unsigned()),
            Self::Float(width) => tagged!(call, Float, width),
            Self::Index => tagged!(call, Index),
            Self::None => tagged!(call, None),
            Self::Complex(element) => tagged!(call, Complex, element),
            Self::Tuple(members) => tagged!(call, Tuple, members),
            Self::Function { inputs, results } => tagged!(call, Function, inputs, results),
            Self::Tensor {
                shape,
                element,
                encoding,
            } => {
                tagged!(call, Tensor, shape.map(sizes), element, encoding)
            }
            Self::MemRef {
                shape,
                element,
                layout,
                memory_space,
            } => {
                tagged!(
                    call,
                    Memref,
                    shape.map(sizes),
                    element,
                    layout,
                    memory_space
                )
            }
            Self::Vector {
                shape,
                element,
                scalable,
            } => {
                tagged!(call, Vector, sizes(shape), element, scalable)
            }
            Self::Other => tagged!(call, Other),
        }
    }
}

impl<'a> FromTerm<'a> for AttributeForm {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        Ok(match tag(term)? {
            Tag::Unit => Self::Unit,
            Tag::Bool => Self::Bool(call.decode::<((), _)>(term)?.1),
            Tag::String => Self::String(call.decode::<((), &[u8])>(term)?.1.to_vec().into()),
            Tag::Array => Self::Array(call.decode::<((), _)>(term)?.1),
            Tag::Dictionary => {
                fields!(call, term => entries: Vec<(&[u8], _)>);
                Self::Dictionary(
                    entries
                        .into_iter()
                        .map(|it| (it.0.to_vec().into(), it.1))
                        .collect(),
                )
            }
            Tag::SymbolRef => {
                fields!(call, term => path: Vec<&[u8]>);
                Self::SymbolRef(path.into_iter().map(|it| it.to_vec().into()).collect())
            }
            Tag::DenseArray => {
                fields!(call, term => element: _, bytes: &[u8]);
                Self::DenseArray(DenseArray {
                    element,
                    bytes: bytes.to_vec().into(),
                })
            }
            Tag::Strided => {
                fields!(call, term => strides: _, offset: Size);
                Self::Strided {
                    strides: extents(strides),
                    offset: offset.0,
                }
            }
            _ => Self::Other,
        })
    }
}

impl<'a> IntoTerm<'a> for AttributeForm {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        match self {
            Self::Unit => tagged!(call, Unit),
            Self::Bool(value) => tagged!(call, Bool, value),
            Self::Integer(_, value) => tagged!(call, Integer, Integer(value)),
            Self::Float(_, value) => tagged!(call, Float, Float(value)),
            Self::String(bytes) => tagged!(call, String, Bytes(bytes)),
            Self::Type(ty) => tagged!(call, Type, ty),
            Self::Array(items) => tagged!(call, Array, items),
            Self::Dictionary(entries) => {
                let entries = entries.into_iter().map(|it| (Bytes(it.0), it.1));
                tagged!(call, Dictionary, entries.collect::<Vec<_>>())
            }
            Self::SymbolRef(path) => {
                tagged!(
                    call,
                    SymbolRef,
                    path.into_iter().map(Bytes).collect::<Vec<_>>()
                )
            }
            Self::DenseArray(array) => tagged!(call, DenseArray, array.element, Bytes(array.bytes)),
            Self::DenseElements(ty) => tagged!(call, DenseElements, ty),
            Self::AffineMap(map) => {
                tagged!(call, AffineMap, map.dimensions, map.symbols, map.results)
            }
            Self::Strided { strides, offset } => {
                tagged!(call, Strided, sizes(strides), Size(offset))
            }
            Self::Other => tagged!(call, Other),
        }
    }
}

impl<'a> IntoTerm<'a> for AffineTerm {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        match self {
            Self::Dimension(position) => (dim(), position).into_term(call),
            Self::Symbol(position) => (symbol(), position).into_term(call),
            Self::Constant(value) => value.into_term(call),
            Self::Add => add().into_term(call),
            Self::Multiply => mul().into_term(call),
            Self::Modulo => modulo().into_term(call),
            Self::FloorDivide => floor_div().into_term(call),
            Self::CeilDivide => ceil_div().into_term(call),
        }
    }
}

impl<'a> FromTerm<'a> for LocationForm {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        Ok(match tag(term)? {
            Tag::File => {
                fields!(call, term => name: &[u8], start: _, end: _);
                Self::File {
                    name: name.to_vec().into(),
                    start,
                    end,
                }
            }
            Tag::Named => {
                fields!(call, term => name: &[u8], child: _);
                Self::Named(name.to_vec().into(), child)
            }
            Tag::CallSite => {
                fields!(call, term => callee: _, caller: _);
                Self::CallSite { callee, caller }
            }
            Tag::Fused => {
                fields!(call, term => parts: _, metadata: _);
                Self::Fused(parts, metadata)
            }
            _ => Self::Other,
        })
    }
}

impl<'a> IntoTerm<'a> for LocationForm {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        match self {
            Self::Unknown => tagged!(call, Unknown),
            Self::File { name, start, end } => tagged!(call, File, Bytes(name), start, end),
            Self::Named(name, child) => tagged!(call, Named, Bytes(name), child),
            Self::CallSite { callee, caller } => tagged!(call, CallSite, callee, caller),
            Self::Fused(parts, metadata) => tagged!(call, Fused, parts, metadata),
            Self::Other => tagged!(call, Other),
        }
    }
}
