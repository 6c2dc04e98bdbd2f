use super::{AttributeForm, checked};
use crate::{Attribute, Context, Location, Result, Type, ensure, refuse};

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

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Signedness {
    Signless,
    Signed,
    Unsigned,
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

c_api! {
    fn is_integer(ty: Type) -> bool = mlirTypeIsAInteger;
    fn integer_width(ty: Type) -> u32 = mlirIntegerTypeGetWidth;
    fn is_signed(ty: Type) -> bool = mlirIntegerTypeIsSigned;
    fn is_unsigned(ty: Type) -> bool = mlirIntegerTypeIsUnsigned;
    fn signless(context: Context, width: u32) -> Type = mlirIntegerTypeGet;
    fn signed(context: Context, width: u32) -> Type = mlirIntegerTypeSignedGet;
    fn unsigned(context: Context, width: u32) -> Type = mlirIntegerTypeUnsignedGet;
    fn is_float(ty: Type) -> bool = mlirTypeIsAFloat;
    fn float_width(ty: Type) -> u32 = mlirFloatTypeGetWidth;
    fn half(context: Context) -> Type = mlirF16TypeGet;
    fn single(context: Context) -> Type = mlirF32TypeGet;
    fn double(context: Context) -> Type = mlirF64TypeGet;
    fn is_index(ty: Type) -> bool = mlirTypeIsAIndex;
    fn index(context: Context) -> Type = mlirIndexTypeGet;
    fn is_none(ty: Type) -> bool = mlirTypeIsANone;
    fn is_complex(ty: Type) -> bool = mlirTypeIsAComplex;
    fn complex(element: Type) -> Type = mlirComplexTypeGet;
    fn complex_element(ty: Type) -> Type = mlirComplexTypeGetElementType;
    fn is_tuple(ty: Type) -> bool = mlirTypeIsATuple;
    fn tuple(context: Context, count: usize, members: &[Type]) -> Type = mlirTupleTypeGet;
    fn tuple_size(ty: Type) -> usize = mlirTupleTypeGetNumTypes;
    fn tuple_member(ty: Type, index: usize) -> Type = mlirTupleTypeGetType;
    fn is_function(ty: Type) -> bool = mlirTypeIsAFunction;
    fn function(context: Context, ins: usize, inputs: &[Type], outs: usize, results: &[Type])
        -> Type = mlirFunctionTypeGet;
    fn input_count(ty: Type) -> usize = mlirFunctionTypeGetNumInputs;
    fn input(ty: Type, index: usize) -> Type = mlirFunctionTypeGetInput;
    fn result_count(ty: Type) -> usize = mlirFunctionTypeGetNumResults;
    fn result(ty: Type, index: usize) -> Type = mlirFunctionTypeGetResult;
}

c_api! {
    fn element(ty: Type) -> Type = mlirShapedTypeGetElementType;
    fn rank(ty: Type) -> usize = mlirShapedTypeGetRank;
    fn dimension(ty: Type, index: usize) -> i64 = mlirShapedTypeGetDimSize;
    fn is_ranked_tensor(ty: Type) -> bool = mlirTypeIsARankedTensor;
    fn is_unranked_tensor(ty: Type) -> bool = mlirTypeIsAUnrankedTensor;
    fn encoding(ty: Type) -> Option<Attribute> = mlirRankedTensorTypeGetEncoding;
    fn tensor(at: Location, rank: usize, shape: &[i64], element: Type, encoding: Option<Attribute>)
        -> Option<Type> = mlirRankedTensorTypeGetChecked;
    fn unranked_tensor(at: Location, element: Type) -> Option<Type>
        = mlirUnrankedTensorTypeGetChecked;
    fn is_memref(ty: Type) -> bool = mlirTypeIsAMemRef;
    fn is_unranked_memref(ty: Type) -> bool = mlirTypeIsAUnrankedMemRef;
    fn layout(ty: Type) -> Attribute = mlirMemRefTypeGetLayout;
    fn memory_space(ty: Type) -> Option<Attribute> = mlirMemRefTypeGetMemorySpace;
    fn unranked_memory_space(ty: Type) -> Option<Attribute> = mlirUnrankedMemrefGetMemorySpace;
    fn memref(
        at: Location,
        element: Type,
        rank: usize,
        shape: &[i64],
        layout: Option<Attribute>,
        memory_space: Option<Attribute>,
    ) -> Option<Type> = mlirMemRefTypeGetChecked;
    fn unranked_memref(at: Location, element: Type, memory_space: Option<Attribute>)
        -> Option<Type> = mlirUnrankedMemRefTypeGetChecked;
    fn is_vector(ty: Type) -> bool = mlirTypeIsAVector;
    fn is_scalable(ty: Type, index: usize) -> bool = mlirVectorTypeIsDimScalable;
    fn vector(at: Location, rank: usize, shape: &[i64], scalable: &[bool], element: Type)
        -> Option<Type> = mlirVectorTypeGetScalableChecked;
}

impl TypeForm {
    pub fn of(ty: Type) -> Self {
        let list = |count, at: fn(Type, usize) -> Type| (0..count).map(|i| at(ty, i)).collect();
        let shape = || (0..rank(ty)).map(|i| to_extent(dimension(ty, i))).collect();
        if is_integer(ty) {
            let signedness = match (is_signed(ty), is_unsigned(ty)) {
                (true, _) => Signedness::Signed,
                (_, true) => Signedness::Unsigned,
                _ => Signedness::Signless,
            };
            Self::Integer(integer_width(ty), signedness)
        } else if is_index(ty) {
            Self::Index
        } else if is_float(ty) {
            Self::Float(float_width(ty))
        } else if is_ranked_tensor(ty) || is_unranked_tensor(ty) {
            let ranked = is_ranked_tensor(ty);
            Self::Tensor {
                shape: ranked.then(shape),
                element: element(ty),
                encoding: ranked.then(|| encoding(ty)).flatten(),
            }
        } else if is_memref(ty) {
            Self::MemRef {
                shape: Some(shape()),
                element: element(ty),
                layout: Some(layout(ty)).filter(|&it| !super::affine::is_identity(it)),
                memory_space: memory_space(ty),
            }
        } else if is_unranked_memref(ty) {
            Self::MemRef {
                shape: None,
                element: element(ty),
                layout: None,
                memory_space: unranked_memory_space(ty),
            }
        } else if is_vector(ty) {
            Self::Vector {
                shape: shape(),
                element: element(ty),
                scalable: (0..rank(ty)).map(|i| is_scalable(ty, i)).collect(),
            }
        } else if is_function(ty) {
            Self::Function {
                inputs: list(input_count(ty), input),
                results: list(result_count(ty), result),
            }
        } else if is_tuple(ty) {
            Self::Tuple(list(tuple_size(ty), tuple_member))
        } else if is_complex(ty) {
            Self::Complex(complex_element(ty))
        } else if is_none(ty) {
            Self::None
        } else {
            Self::Other
        }
    }

    pub fn build(&self, context: Context) -> Result<Type> {
        Ok(match self {
            &Self::Integer(width, signedness) => {
                ensure!(
                    width <= WIDEST_INTEGER,
                    "an integer type has at most {WIDEST_INTEGER} bits, got {width}"
                );
                match signedness {
                    Signedness::Signless => signless(context, width),
                    Signedness::Signed => signed(context, width),
                    Signedness::Unsigned => unsigned(context, width),
                }
            }
            Self::Float(16) => half(context),
            Self::Float(32) => single(context),
            Self::Float(64) => double(context),
            Self::Float(80) => context.parse_type(b"f80")?,
            Self::Float(128) => context.parse_type(b"f128")?,
            Self::Float(width) => refuse!("a float has 16, 32, 64, 80 or 128 bits, got {width}"),
            Self::Index => index(context),
            Self::None => Type::none(context),
            &Self::Complex(element) => {
                ensure!(
                    is_integer(element) || is_float(element),
                    "the parts of a complex number are integers or floats, got {element}"
                );
                complex(element)
            }
            Self::Tuple(members) => tuple(context, members.len(), members),
            Self::Function { inputs, results } => {
                function(context, inputs.len(), inputs, results.len(), results)
            }
            &Self::Tensor {
                ref shape,
                element,
                encoding,
            } => match sizes(shape.as_deref())? {
                Some(shape) => checked(context, |at| {
                    tensor(at, shape.len(), &shape, element, encoding)
                })?,
                None => checked(context, |at| unranked_tensor(at, element))?,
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
                        memref(at, element, shape.len(), &shape, layout, memory_space)
                    })?
                }
                None => checked(context, |at| unranked_memref(at, element, memory_space))?,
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
                checked(context, |at| {
                    vector(at, shape.len(), &shape, scalable, *element)
                })?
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
