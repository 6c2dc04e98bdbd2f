//! Builtin types, and those of the LLVM dialect that a call needs.

use super::*;
use melior::ir::r#type::IntegerType;
use melior::ir::{self, TypeLike};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Signedness {
    Signless,
    Signed,
    Unsigned,
}

/// # Safety
/// `item` must take each index below `count`.
unsafe fn members<Index: TryFrom<isize>>(
    ty: Type,
    count: isize,
    item: unsafe extern "C" fn(MlirType, Index) -> MlirType,
) -> Vec<Type> {
    let indices = (0..count).filter_map(|index| index.try_into().ok());
    // SAFETY: the caller's promise.
    indices
        .map(|it| unsafe { item(ty.c(), it).rust() })
        .collect()
}

impl Type {
    pub fn context(self) -> Context {
        self.melior().context().ours()
    }

    pub fn type_id(self) -> TypeId {
        self.melior().id().ours()
    }

    pub(crate) fn dialect(self) -> &'static [u8] {
        // SAFETY: the type is live.
        unsafe { mlirDialectGetNamespace(mlirTypeGetDialect(self.c())).rust() }
    }

    /// Appends what lies directly inside.
    pub(crate) fn parts(self, attributes: &mut Vec<Attribute>, types: &mut Vec<Type>) {
        // SAFETY: the type is live.
        unsafe { zirium_type_parts(self.c(), attributes.c(), types.c()) }
    }

    /// Whether the elements are the same, and the shapes may be.
    pub(crate) fn is_compatible_with(self, other: Type) -> bool {
        // SAFETY: the types are live.
        unsafe { zirium_types_are_compatible(self.c(), other.c()) }
    }

    pub fn is_shaped(self) -> bool {
        self.melior().is_shaped()
    }

    pub(crate) fn is_index(self) -> bool {
        self.melior().is_index()
    }

    pub(crate) fn is_none(self) -> bool {
        self.melior().is_none()
    }

    pub(crate) fn is_function(self) -> bool {
        self.melior().is_function()
    }

    pub(crate) fn is_tensor(self) -> bool {
        self.melior().is_tensor()
    }

    pub(crate) fn is_memref(self) -> bool {
        self.melior().is_mem_ref() || self.melior().is_unranked_mem_ref()
    }

    pub(crate) fn as_integer(self) -> Option<(u32, Signedness)> {
        let ty = Some(self.melior()).filter(TypeLike::is_integer)?;
        let ty = IntegerType::try_from(ty).ok()?;
        let signedness = match ty.is_signless() {
            true => Signedness::Signless,
            false if ty.is_signed() => Signedness::Signed,
            false => Signedness::Unsigned,
        };
        Some((ty.width(), signedness))
    }

    pub(crate) fn float_width(self) -> Option<u32> {
        self.melior()
            .is_float()
            .then(|| self.melior().float_width())
    }

    pub(crate) fn complex_part(self) -> Option<Type> {
        // SAFETY: the type is complex.
        self.melior()
            .is_complex()
            .then(|| unsafe { mlirComplexTypeGetElementType(self.c()).rust() })
    }

    pub(crate) fn as_tuple(self) -> Option<Vec<Type>> {
        // SAFETY: the type is a tuple.
        self.melior().is_tuple().then(|| unsafe {
            members(
                self,
                mlirTupleTypeGetNumTypes(self.c()),
                mlirTupleTypeGetType,
            )
        })
    }

    /// The inputs and the results.
    pub(crate) fn as_function(self) -> Option<(Vec<Type>, Vec<Type>)> {
        // SAFETY: the type is a function's.
        self.is_function().then(|| unsafe {
            (
                members(
                    self,
                    mlirFunctionTypeGetNumInputs(self.c()),
                    mlirFunctionTypeGetInput,
                ),
                members(
                    self,
                    mlirFunctionTypeGetNumResults(self.c()),
                    mlirFunctionTypeGetResult,
                ),
            )
        })
    }

    pub(crate) fn element(self) -> Option<Type> {
        // SAFETY: the type is shaped.
        self.is_shaped()
            .then(|| unsafe { mlirShapedTypeGetElementType(self.c()).rust() })
    }

    /// `None` unless the type is ranked.
    pub(crate) fn shape(self) -> Option<Vec<i64>> {
        let ty = self.c();
        // SAFETY: only a shaped type is asked for its rank, and each dimension is below that.
        unsafe {
            let rank = (self.is_shaped() && mlirShapedTypeHasRank(ty))
                .then(|| mlirShapedTypeGetRank(ty))?;
            Some(
                (0..rank as isize)
                    .map(|it| mlirShapedTypeGetDimSize(ty, it))
                    .collect(),
            )
        }
    }

    pub(crate) fn encoding(self) -> Option<Attribute> {
        let is_ranked = self.melior().is_ranked_tensor();
        // SAFETY: the type is a ranked tensor.
        is_ranked.then(|| unsafe { mlirRankedTensorTypeGetEncoding(self.c()).rust() })?
    }

    pub(crate) fn layout(self) -> Option<Attribute> {
        // SAFETY: the type is a ranked memref.
        self.melior()
            .is_mem_ref()
            .then(|| unsafe { mlirMemRefTypeGetLayout(self.c()).rust() })
    }

    pub(crate) fn memory_space(self) -> Option<Attribute> {
        let ask = match self.melior().is_mem_ref() {
            true => mlirMemRefTypeGetMemorySpace,
            false => mlirUnrankedMemrefGetMemorySpace,
        };
        // SAFETY: the type is a memref of that kind.
        self.is_memref().then(|| unsafe { ask(self.c()).rust() })?
    }

    /// For a vector, which of its dimensions are scalable.
    pub(crate) fn scalable(self) -> Option<Vec<bool>> {
        let ty = Some(self.melior()).filter(TypeLike::is_vector)?;
        Some(
            (0..self.shape()?.len())
                .map(|it| ty.is_vector_dim_scalable(it))
                .collect(),
        )
    }

    /// The inputs and the result.
    pub(crate) fn as_llvm_function(self) -> Option<(Vec<Type>, Type)> {
        // The C API has no test for this type.
        let is_function = self.to_string().starts_with("!llvm.func<");
        // SAFETY: the type is an LLVM function's.
        is_function.then(|| unsafe {
            (
                members(
                    self,
                    mlirLLVMFunctionTypeGetNumInputs(self.c()),
                    mlirLLVMFunctionTypeGetInput,
                ),
                mlirLLVMFunctionTypeGetReturnType(self.c()).rust(),
            )
        })
    }

    /// Whether it is packed, and its members.
    pub(crate) fn as_llvm_struct(self) -> Option<(bool, Vec<Type>)> {
        // SAFETY: the type is an LLVM struct.
        self.melior().is_llvm_struct_type().then(|| unsafe {
            (
                mlirLLVMStructTypeIsPacked(self.c()),
                members(
                    self,
                    mlirLLVMStructTypeGetNumElementTypes(self.c()),
                    mlirLLVMStructTypeGetElementType,
                ),
            )
        })
    }

    pub(crate) fn is_llvm_pointer(self) -> bool {
        self.melior().is_llvm_pointer_type()
    }
}

/// Those that take a location report there what is wrong with their parts.
impl Type {
    pub fn none(context: Context) -> Type {
        context.lend(|it| ir::Type::none(it).ours())
    }

    pub(crate) fn index(context: Context) -> Type {
        context.lend(|it| ir::Type::index(it).ours())
    }

    pub(crate) fn integer(context: Context, width: u32, signedness: Signedness) -> Type {
        context.lend(|it| match signedness {
            Signedness::Signless => IntegerType::new(it, width).ours(),
            Signedness::Signed => IntegerType::signed(it, width).ours(),
            Signedness::Unsigned => IntegerType::unsigned(it, width).ours(),
        })
    }

    /// The IEEE type of 16, 32 or 64 bits.
    pub(crate) fn float(context: Context, width: u32) -> Option<Type> {
        context.lend(|it| match width {
            16 => Some(ir::Type::float16(it).ours()),
            32 => Some(ir::Type::float32(it).ours()),
            64 => Some(ir::Type::float64(it).ours()),
            _ => None,
        })
    }

    pub(crate) fn complex(part: Type) -> Option<Type> {
        // SAFETY: the part is a number.
        (part.melior().is_integer() || part.melior().is_float())
            .then(|| unsafe { mlirComplexTypeGet(part.c()).rust() })
    }

    pub(crate) fn tuple(context: Context, members: &[Type]) -> Type {
        // SAFETY: the count is the list's.
        unsafe { mlirTupleTypeGet(context.c(), members.len().c(), members.c()).rust() }
    }

    pub(crate) fn function(context: Context, inputs: &[Type], results: &[Type]) -> Type {
        // SAFETY: the counts are the lists'.
        unsafe {
            mlirFunctionTypeGet(
                context.c(),
                inputs.len().c(),
                inputs.c(),
                results.len().c(),
                results.c(),
            )
            .rust()
        }
    }

    pub(crate) fn tensor(
        at: Location,
        shape: &[i64],
        element: Type,
        encoding: Option<Attribute>,
    ) -> Option<Type> {
        // SAFETY: MLIR checks the parts.
        unsafe {
            mlirRankedTensorTypeGetChecked(
                at.c(),
                shape.len().c(),
                shape.c(),
                element.c(),
                encoding.c(),
            )
            .rust()
        }
    }

    pub(crate) fn unranked_tensor(at: Location, element: Type) -> Option<Type> {
        // SAFETY: MLIR checks the element.
        unsafe { mlirUnrankedTensorTypeGetChecked(at.c(), element.c()).rust() }
    }

    /// The layout must be an affine map or a strided one.
    pub(crate) fn memref(
        at: Location,
        element: Type,
        shape: &[i64],
        layout: Option<Attribute>,
        space: Option<Attribute>,
    ) -> Option<Type> {
        // SAFETY: MLIR checks the parts other than the layout's kind.
        unsafe {
            mlirMemRefTypeGetChecked(
                at.c(),
                element.c(),
                shape.len().c(),
                shape.c(),
                layout.c(),
                space.c(),
            )
            .rust()
        }
    }

    pub(crate) fn unranked_memref(
        at: Location,
        element: Type,
        space: Option<Attribute>,
    ) -> Option<Type> {
        // SAFETY: MLIR checks the parts.
        unsafe { mlirUnrankedMemRefTypeGetChecked(at.c(), element.c(), space.c()).rust() }
    }

    pub(crate) fn vector(
        at: Location,
        shape: &[i64],
        scalable: &[bool],
        element: Type,
    ) -> Option<Type> {
        assert!(shape.len() == scalable.len());
        // SAFETY: the count is that of both lists.
        unsafe {
            mlirVectorTypeGetScalableChecked(
                at.c(),
                shape.len().c(),
                shape.c(),
                scalable.c(),
                element.c(),
            )
            .rust()
        }
    }
}
