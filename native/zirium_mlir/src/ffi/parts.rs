//! Single parts of ops, attributes and types, each found without reading the others.

use super::*;
use melior::ir::{AttributeLike, TypeLike};

impl Op {
    pub(crate) fn properties(self) -> Option<Attribute> {
        // SAFETY: the op is live.
        unsafe { zirium_op_properties(self.c()).rust() }
    }

    pub(crate) fn discardable_attributes(self) -> Attribute {
        // SAFETY: the op is live.
        unsafe { zirium_op_discardable_attributes(self.c()).rust() }
    }
}

impl OpName {
    pub(crate) fn commutes(self) -> bool {
        // SAFETY: the context is live.
        unsafe { zirium_op_name_commutes(self.c()) }
    }

    pub fn infers_shapes(self) -> bool {
        // SAFETY: the context is live.
        unsafe { zirium_op_name_infers_shapes(self.c()) }
    }
}

impl Attribute {
    /// Of a dictionary.
    pub(crate) fn entry_count(self) -> Option<usize> {
        // SAFETY: the attribute is a dictionary.
        let count = || unsafe { mlirDictionaryAttrGetNumElements(self.c()).rust() };
        self.melior().is_dictionary().then(count)
    }

    pub(crate) fn entry(self, index: usize) -> Option<NamedAttribute> {
        // SAFETY: the attribute is a dictionary, and the index is in range.
        (index < self.entry_count()?).then(|| unsafe {
            let entry = mlirDictionaryAttrGetElement(self.c(), index.c());
            let (name, value) = (entry.name.rust(), entry.attribute.rust());
            NamedAttribute { name, value }
        })
    }

    pub fn entry_named(self, name: &[u8]) -> Option<Attribute> {
        self.entry_count()?;
        // SAFETY: the attribute is a dictionary.
        unsafe { mlirDictionaryAttrGetElementByName(self.c(), name.c()).rust() }
    }

    /// Of dense elements.
    pub(crate) fn element_count(self) -> Option<usize> {
        // SAFETY: the attribute has elements.
        let count = || unsafe { mlirElementsAttrGetNumElements(self.c()) };
        self.is_dense_elements().then(count)?.try_into().ok()
    }

    pub(crate) fn element(self, index: usize) -> Option<Attribute> {
        // SAFETY: the elements are dense, and the index is in range.
        (index < self.element_count()?)
            .then(|| unsafe { zirium_dense_element(self.c(), index).rust() })
    }

    /// Of a dense array.
    pub(crate) fn packed_count(self) -> Option<usize> {
        self.as_dense_array()?;
        // SAFETY: the attribute is a dense array.
        Some(unsafe { mlirDenseArrayGetNumElements(self.c()).rust() })
    }
}

impl Type {
    pub(crate) fn opaque(context: Context, dialect: &str, data: &[u8]) -> Type {
        // SAFETY: the context is live, and copies both strings.
        unsafe { mlirOpaqueTypeGet(context.c(), dialect.c(), data.c()).rust() }
    }

    /// The layout of a ranked memref, as the attribute of an affine map.
    pub fn layout_map(self) -> Option<Attribute> {
        // SAFETY: the type is a ranked memref.
        let map = || unsafe { mlirAffineMapAttrGet(mlirMemRefTypeGetAffineMap(self.c())).rust() };
        self.melior().is_mem_ref().then(map)
    }

    /// Of a ranked memref of this rank, if its layout has them. The lowest integer is dynamic.
    pub(crate) fn strides_and_offset(self, rank: usize) -> Option<(Vec<i64>, i64)> {
        let (mut strides, mut offset) = (vec![0; rank], 0);
        // SAFETY: the type is a ranked memref, and there is room for each of its strides.
        let found = self.melior().is_mem_ref()
            && unsafe {
                mlirMemRefTypeGetStridesAndOffset(self.c(), strides.as_mut_ptr(), &mut offset).value
                    != 0
            };
        found.then_some((strides, offset))
    }

    /// The `llvm` dialect must be loaded.
    pub(crate) fn llvm_struct_named(context: Context, name: &[u8]) -> Type {
        // SAFETY: the dialect is loaded, and the context copies the name.
        unsafe { mlirLLVMStructTypeIdentifiedGet(context.c(), name.c()).rust() }
    }

    /// `None` for anything but an identified LLVM struct.
    pub(crate) fn llvm_struct_name(self) -> Option<&'static [u8]> {
        // SAFETY: each call is for the kind of type that those before it have found.
        unsafe {
            (self.melior().is_llvm_struct_type() && !mlirLLVMStructTypeIsLiteral(self.c()))
                .then(|| mlirLLVMStructTypeGetIdentifier(self.c()).rust())
        }
    }

    /// False if the struct has another body already, or is not an identified one.
    pub(crate) fn set_llvm_struct_body(self, members: &[Type], packed: bool) -> bool {
        // SAFETY: the type is an identified struct.
        self.llvm_struct_name().is_some()
            && unsafe {
                mlirLLVMStructTypeSetBody(self.c(), members.len().c(), members.c(), packed).value
                    != 0
            }
    }
}
