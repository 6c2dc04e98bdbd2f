use super::{AttributeForm, Signedness, checked};
use crate::{Attribute, Context, Result, Type, ensure, refuse};

const DYNAMIC: i64 = i64::MIN;
const WIDEST_INTEGER: u32 = (1 << 24) - 1;

/// A size, stride or offset. `None` is dynamic.
pub type Extent = Option<i64>;

pub(super) fn to_extent(raw: i64) -> Extent {
    (raw != DYNAMIC).then_some(raw)
}

pub(super) fn from_extent(extent: &Extent) -> i64 {
    extent.unwrap_or(DYNAMIC)
}

/// A shape of `None` is unranked.
#[derive(Clone, PartialEq, Debug)]
pub enum TypeForm {
    Integer(u32, Signedness),
    /// Builds the IEEE type of that width.
    Float(u32),
    Index,
    None,
    Complex(Type),
    Tuple(Vec<Type>),
    Function {
        inputs: Vec<Type>,
        results: Vec<Type>,
    },
    Tensor {
        shape: Option<Vec<Extent>>,
        element: Type,
        encoding: Option<Attribute>,
    },
    /// The layout is `None` for the identity.
    MemRef {
        shape: Option<Vec<Extent>>,
        element: Type,
        layout: Option<Attribute>,
        memory_space: Option<Attribute>,
    },
    Vector {
        shape: Vec<Extent>,
        element: Type,
        scalable: Vec<bool>,
    },
    Other,
}

impl TypeForm {
    pub fn of(ty: Type) -> Self {
        let shape = || Some(ty.shape()?.into_iter().map(to_extent).collect());
        if let Some((width, signedness)) = ty.as_integer() {
            Self::Integer(width, signedness)
        } else if ty.is_index() {
            Self::Index
        } else if let Some(width) = ty.float_width() {
            Self::Float(width)
        } else if let Some(element) = ty.element() {
            if ty.is_tensor() {
                Self::Tensor {
                    shape: shape(),
                    element,
                    encoding: ty.encoding(),
                }
            } else if ty.is_memref() {
                Self::MemRef {
                    shape: shape(),
                    element,
                    layout: ty.layout().filter(|it| !it.is_identity_map()),
                    memory_space: ty.memory_space(),
                }
            } else if let Some((shape, scalable)) = shape().zip(ty.scalable()) {
                Self::Vector {
                    shape,
                    element,
                    scalable,
                }
            } else {
                Self::Other
            }
        } else if let Some((inputs, results)) = ty.as_function() {
            Self::Function { inputs, results }
        } else if let Some(members) = ty.as_tuple() {
            Self::Tuple(members)
        } else if let Some(part) = ty.complex_part() {
            Self::Complex(part)
        } else if ty.is_none() {
            Self::None
        } else {
            Self::Other
        }
    }

    /// About how many bytes it takes to hand the form over.
    pub fn weight(&self) -> usize {
        let parts = match self {
            Self::Tuple(members) => members.len(),
            Self::Function { inputs, results } => inputs.len() + results.len(),
            Self::Tensor { shape, .. } | Self::MemRef { shape, .. } => {
                shape.as_ref().map_or(0, Vec::len)
            }
            Self::Vector { shape, .. } => shape.len(),
            _ => 0,
        };
        super::PART_WEIGHT * parts
    }

    pub fn build(&self, context: Context) -> Result<Type> {
        Ok(match self {
            &Self::Integer(width, signedness) => {
                ensure!(
                    width <= WIDEST_INTEGER,
                    "an integer type has at most {WIDEST_INTEGER} bits, got {width}"
                );
                Type::integer(context, width, signedness)
            }

            Self::Float(80) => context.parse_type(b"f80")?,
            Self::Float(128) => context.parse_type(b"f128")?,
            &Self::Float(width) => match Type::float(context, width) {
                Some(ty) => ty,
                None => refuse!("a float has 16, 32, 64, 80 or 128 bits, got {width}"),
            },
            Self::Index => Type::index(context),
            Self::None => Type::none(context),
            &Self::Complex(element) => match Type::complex(element) {
                Some(ty) => ty,
                None => {
                    refuse!("the parts of a complex number are integers or floats, got {element}")
                }
            },
            Self::Tuple(members) => Type::tuple(context, members),
            Self::Function { inputs, results } => Type::function(context, inputs, results),
            &Self::Tensor {
                ref shape,
                element,
                encoding,
            } => match sizes(shape.as_deref())? {
                Some(shape) => checked(context, |at| Type::tensor(at, &shape, element, encoding))?,
                None => checked(context, |at| Type::unranked_tensor(at, element))?,
            },
            &Self::MemRef {
                ref shape,
                element,
                layout,
                memory_space,
            } => match sizes(shape.as_deref())? {
                Some(shape) => {
                    layout.map_or(Ok(()), check_layout)?;
                    checked(context, |at| {
                        Type::memref(at, element, &shape, layout, memory_space)
                    })?
                }
                None => checked(context, |at| {
                    Type::unranked_memref(at, element, memory_space)
                })?,
            },
            Self::Vector {
                shape,
                element,
                scalable,
            } => {
                let shape: Vec<_> = shape.iter().map(from_extent).collect();
                ensure!(
                    scalable.len() == shape.len(),
                    "a vector of rank {} needs as many scalable flags, got {}",
                    shape.len(),
                    scalable.len()
                );
                checked(context, |at| Type::vector(at, &shape, scalable, *element))?
            }
            Self::Other => refuse!("only builtin types are built from their parts"),
        })
    }
}

fn sizes(shape: Option<&[Extent]>) -> Result<Option<Vec<i64>>> {
    let mut known = shape.into_iter().flatten().flatten();
    if let Some(size) = known.find(|size| size.is_negative()) {
        refuse!("a dimension cannot be negative, got {size}");
    }
    Ok(shape.map(|shape| shape.iter().map(from_extent).collect()))
}

fn check_layout(layout: Attribute) -> Result<()> {
    ensure!(
        matches!(
            AttributeForm::of(layout),
            AttributeForm::AffineMap(_) | AttributeForm::Strided { .. }
        ),
        "a memref's layout is an affine map or a strided layout, got {layout}"
    );
    Ok(())
}

/// Of a ranked memref, whatever the form of its layout.
pub fn strides_and_offset(ty: Type) -> Result<(Vec<Extent>, Extent)> {
    let TypeForm::MemRef {
        shape: Some(shape), ..
    } = TypeForm::of(ty)
    else {
        crate::refuse!("expected a ranked memref type, got: {ty}");
    };
    let Some((strides, offset)) = ty.strides_and_offset(shape.len()) else {
        crate::refuse!("the layout of {ty} has no strides");
    };
    let extent = |it: i64| (it != i64::MIN).then_some(it);
    Ok((strides.into_iter().map(extent).collect(), extent(offset)))
}
