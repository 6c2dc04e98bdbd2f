//! Builtin attributes.

use super::*;
use melior::ir::attribute::{BoolAttribute, FloatAttribute, StridedLayoutAttribute, TypeAttribute};
use melior::ir::{self, AffineExpr, AttributeLike};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum AffineTerm {
    Dimension(usize),
    Symbol(usize),
    Constant(i64),
    Add,
    Multiply,
    Modulo,
    FloorDivide,
    CeilDivide,
}

/// Each result lists its terms with an operator before its two operands.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct AffineMap {
    pub dimensions: usize,
    pub symbols: usize,
    pub results: Vec<Vec<AffineTerm>>,
}

impl Attribute {
    pub fn context(self) -> Context {
        self.melior().context().ours()
    }

    pub fn type_id(self) -> TypeId {
        self.melior().type_id().ours()
    }

    pub(crate) fn dialect(self) -> &'static [u8] {
        // SAFETY: the attribute is live.
        unsafe { mlirDialectGetNamespace(mlirAttributeGetDialect(self.c())).rust() }
    }

    /// Such as the `i32` of `1 : i32`.
    pub(crate) fn ty(self) -> Option<Type> {
        // SAFETY: the attribute is live.
        unsafe { zirium_attribute_type(self.c()).rust() }
    }

    /// Appends what lies directly inside.
    pub(crate) fn parts(self, attributes: &mut Vec<Attribute>, types: &mut Vec<Type>) {
        // SAFETY: the attribute is live.
        unsafe { zirium_attribute_parts(self.c(), attributes.c(), types.c()) }
    }

    pub(crate) fn holds_opaque(self) -> bool {
        // SAFETY: the attribute is live.
        unsafe { zirium_attribute_holds_opaque(self.c()) }
    }

    pub(crate) fn is_string(self) -> bool {
        self.melior().is_string()
    }

    pub(crate) fn is_unit(self) -> bool {
        self.melior().is_unit()
    }

    pub(crate) fn is_integer(self) -> bool {
        self.melior().is_integer()
    }

    pub(crate) fn is_symbol(self) -> bool {
        self.melior().is_symbol_ref()
    }

    pub(crate) fn is_dense_elements(self) -> bool {
        self.melior().is_dense_elements()
    }

    /// Asks first, since melior prints an attribute that it cannot cast.
    fn cast<T: TryFrom<ir::Attribute<'static>>>(
        self,
        is: fn(&ir::Attribute<'static>) -> bool,
    ) -> Option<T> {
        Some(self.melior()).filter(is)?.try_into().ok()
    }

    pub fn as_string(self) -> Option<&'static [u8]> {
        // SAFETY: the attribute is a string.
        self.is_string()
            .then(|| unsafe { mlirStringAttrGetValue(self.c()).rust() })
    }

    pub fn as_type(self) -> Option<Type> {
        Some(
            self.cast::<TypeAttribute>(AttributeLike::is_type)?
                .value()
                .ours(),
        )
    }

    pub(crate) fn as_bool(self) -> Option<bool> {
        Some(self.cast::<BoolAttribute>(AttributeLike::is_bool)?.value())
    }

    pub(crate) fn as_float(self) -> Option<f64> {
        Some(
            self.cast::<FloatAttribute>(AttributeLike::is_float)?
                .value(),
        )
    }

    /// An integer's bits, the lowest first.
    pub(crate) fn as_words(self) -> Option<Vec<u64>> {
        // SAFETY: the attribute is an integer.
        self.is_integer()
            .then(|| unsafe { gather(|words| zirium_integer_attr_words(self.c(), words.c())) })
    }

    pub(crate) fn as_array(self) -> Option<&'static [Attribute]> {
        // SAFETY: the attribute is an array.
        self.melior()
            .is_array()
            .then(|| unsafe { zirium_array_items(self.c()).rust() })
    }

    pub(crate) fn as_sizes(self) -> Option<&'static [i32]> {
        // SAFETY: the attribute is a dense array of `i32`.
        self.melior()
            .is_dense_i32_array()
            .then(|| unsafe { zirium_dense_i32_items(self.c()).rust() })
    }

    pub(crate) fn as_dictionary(self) -> Option<Vec<NamedAttribute>> {
        // SAFETY: the attribute is a dictionary, and each index is below its size.
        self.melior().is_dictionary().then(|| unsafe {
            (0..mlirDictionaryAttrGetNumElements(self.c()))
                .map(|index| mlirDictionaryAttrGetElement(self.c(), index))
                .map(|it| NamedAttribute {
                    name: it.name.rust(),
                    value: it.attribute.rust(),
                })
                .collect()
        })
    }

    /// The root's name, then each nested one.
    pub(crate) fn as_symbol_path(self) -> Option<Vec<&'static [u8]>> {
        // SAFETY: the attribute is a symbol reference, as are those that it counts as nested.
        self.is_symbol().then(|| unsafe {
            let nested = (0..mlirSymbolRefAttrGetNumNestedReferences(self.c()))
                .map(|index| mlirSymbolRefAttrGetNestedReference(self.c(), index));
            let path = std::iter::once(self.c()).chain(nested);
            path.map(|it| mlirSymbolRefAttrGetRootReference(it).rust())
                .collect()
        })
    }

    /// The offset and the strides.
    pub(crate) fn as_strided(self) -> Option<(i64, Vec<i64>)> {
        let layout: StridedLayoutAttribute = self.cast(AttributeLike::is_strided_layout)?;
        let strides = (0..layout.stride_count()).flat_map(|index| layout.stride(index));
        Some((layout.offset(), strides.collect()))
    }

    fn affine_map(self) -> Option<ir::AffineMap<'static>> {
        // SAFETY: the attribute is an affine map.
        self.melior()
            .is_affine_map()
            .then(|| unsafe { ir::AffineMap::from_raw(mlirAffineMapAttrGetValue(self.c())) })
    }

    pub(crate) fn is_identity_map(self) -> bool {
        self.affine_map().is_some_and(|map| map.is_identity())
    }

    pub(crate) fn as_affine_map(self) -> Option<AffineMap> {
        let map = self.affine_map()?;
        let results = (0..map.result_count()).flat_map(|index| map.result(index));
        Some(AffineMap {
            dimensions: map.dim_count(),
            symbols: map.symbol_count(),
            results: results.map(terms).collect(),
        })
    }

    /// The type of the elements, and their bytes.
    pub(crate) fn as_dense_array(self) -> Option<(Type, &'static [u8])> {
        let mut bytes: ZiriumBytes = [0_u8; 0][..].c();
        // SAFETY: the attribute is live, and its context owns the bytes.
        unsafe {
            let element: Option<Type> = zirium_dense_array_parts(self.c(), &mut bytes).rust();
            Some((element?, bytes.rust()))
        }
    }

    /// False unless the attribute is dense elements that are numbers.
    pub(crate) fn dense_bytes(self, bytes: &mut Vec<u8>) -> bool {
        // SAFETY: the attribute is live.
        unsafe { zirium_dense_elements_bytes(self.c(), bytes.c()) }
    }

    pub fn is_dense_resource(self) -> bool {
        // SAFETY: the attribute is live.
        unsafe { mlirAttributeIsADenseResourceElements(self.c()) }
    }

    /// False unless the attribute is a dense resource that has its data.
    pub(crate) fn resource_bytes(self, bytes: &mut Vec<u8>) -> bool {
        // SAFETY: the attribute is live.
        unsafe { zirium_dense_resource_bytes(self.c(), bytes.c()) }
    }

    pub(crate) fn is_splat(self) -> bool {
        // SAFETY: the attribute is dense elements.
        self.is_dense_elements() && unsafe { mlirDenseElementsAttrIsSplat(self.c()) }
    }

    /// There must be `count` elements at least.
    pub(crate) fn dense_values(self, count: usize) -> Vec<Attribute> {
        assert!(self.is_dense_elements());
        // SAFETY: the attribute is dense elements, and has that many.
        gather(|found| unsafe { zirium_dense_elements_values(self.c(), count, found.c()) })
    }
}

fn terms(root: AffineExpr<'_>) -> Vec<AffineTerm> {
    let (mut terms, mut pending) = (Vec::new(), vec![root]);
    while let Some(expr) = pending.pop() {
        if expr.is_binary() {
            pending.extend([expr.rhs(), expr.lhs()]);
        }
        terms.push(match expr {
            _ if expr.is_dim() => AffineTerm::Dimension(expr.dim_position()),
            _ if expr.is_symbol() => AffineTerm::Symbol(expr.symbol_position()),
            _ if expr.is_constant() => AffineTerm::Constant(expr.constant_value()),
            _ if expr.is_add() => AffineTerm::Add,
            _ if expr.is_mul() => AffineTerm::Multiply,
            _ if expr.is_mod() => AffineTerm::Modulo,
            _ if expr.is_floor_div() => AffineTerm::FloorDivide,
            _ => AffineTerm::CeilDivide,
        });
    }
    terms
}

/// The type of a number, or of dense data, must suit what it is given.
impl Attribute {
    pub fn string(context: Context, bytes: &[u8]) -> Attribute {
        // SAFETY: MLIR copies the bytes.
        unsafe { mlirStringAttrGet(context.c(), bytes.c()).rust() }
    }

    pub fn of_type(ty: Type) -> Attribute {
        TypeAttribute::new(ty.melior()).ours()
    }

    pub(crate) fn id_of_types() -> TypeId {
        // SAFETY: it takes nothing.
        unsafe { mlirTypeAttrGetTypeID().rust() }
    }

    pub(crate) fn unit(context: Context) -> Attribute {
        context.lend(|it| ir::Attribute::unit(it).ours())
    }

    pub(crate) fn boolean(context: Context, value: bool) -> Attribute {
        context.lend(|it| BoolAttribute::new(it, value).ours())
    }

    pub(crate) fn float(ty: Type, value: f64) -> Attribute {
        ty.context()
            .lend(|it| FloatAttribute::new(it, ty.melior(), value).ours())
    }

    pub(crate) fn integer(ty: Type, width: u32, words: &[u64]) -> Attribute {
        // SAFETY: the width is the type's.
        unsafe { zirium_integer_attr(ty.c(), width, words.c()).rust() }
    }

    pub(crate) fn array(context: Context, items: &[Attribute]) -> Attribute {
        // SAFETY: the count is the list's.
        unsafe { mlirArrayAttrGet(context.c(), items.len().c(), items.c()).rust() }
    }

    pub(crate) fn sizes(context: Context, sizes: &[i32]) -> Attribute {
        // SAFETY: the count is the list's.
        unsafe { mlirDenseI32ArrayGet(context.c(), sizes.len().c(), sizes.c()).rust() }
    }

    /// The names must be distinct.
    pub(crate) fn dictionary(context: Context, entries: &[NamedAttribute]) -> Attribute {
        // SAFETY: the count is the list's.
        unsafe { mlirDictionaryAttrGet(context.c(), entries.len().c(), entries.c()).rust() }
    }

    pub(crate) fn symbol(context: Context, root: &[u8], nested: &[impl AsRef<[u8]>]) -> Attribute {
        let flat = |name| Self::symbol(context, name, &[] as &[&[u8]]);
        let nested: Vec<_> = nested.iter().map(|it| flat(it.as_ref())).collect();
        // SAFETY: the nested references are flat, and the count is theirs.
        unsafe {
            mlirSymbolRefAttrGet(context.c(), root.c(), nested.len().c(), nested[..].c()).rust()
        }
    }

    pub(crate) fn strided(context: Context, offset: i64, strides: &[i64]) -> Attribute {
        context.lend(|it| StridedLayoutAttribute::new(it, offset, strides).ours())
    }

    pub(crate) fn dense_array(element: Type, count: i64, bytes: &[u8]) -> Attribute {
        // SAFETY: the bytes make that many elements.
        unsafe { zirium_dense_array(element.c(), count, bytes.c()).rust() }
    }

    pub(crate) fn dense_from_bytes(ty: Type, bytes: &[u8]) -> Option<Attribute> {
        // SAFETY: the type has a static shape, against which MLIR checks the size.
        unsafe {
            mlirDenseElementsAttrRawBufferGet(ty.c(), bytes.len(), bytes.as_ptr().cast()).rust()
        }
    }

    pub(crate) fn dense_from_values(ty: Type, values: &[Attribute]) -> Attribute {
        // SAFETY: the values are the type's elements, or one for all.
        unsafe { mlirDenseElementsAttrGet(ty.c(), values.len().c(), values.c()).rust() }
    }

    pub(crate) fn dense_from_booleans(ty: Type, values: &[i32]) -> Attribute {
        // SAFETY: the values are the type's elements, or one for all.
        unsafe { mlirDenseElementsAttrBoolGet(ty.c(), values.len().c(), values.c()).rust() }
    }
}
