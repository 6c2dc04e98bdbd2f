//! Single parts of attributes and types, and the types of other dialects.

use super::forms::{Size, sizes};
use crate::session::{Bytes, Call, IntoTerm};
use crate::terms::Result;
use rustler::{Atom, Term};
use zirium_mlir::builtin::{Element, LlvmType, opaque_type, strides_and_offset};
use zirium_mlir::dialect::Subject;
use zirium_mlir::{Attribute, Context, Op, Type};

natives! {
    quick: [
        attribute_size / 1,
        attribute_at / 2,
        attribute_named / 2,
        llvm_type_form / 1,
        op_is_symbol_table / 1,
    ],
    job: [
        type_opaque / 3,
        memref_map / 1,
        memref_strides / 1,
        llvm_struct_named / 2,
        llvm_struct_set_body / 3,
        context_op_inference / 2,
    ],
}

rustler::atoms! { item, entry, dense, packed, pointer, structure = "struct" }

impl<'a> IntoTerm<'a> for Element {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        match self {
            Element::Item(it) => (item(), it).into_term(call),
            Element::Entry(it) => (entry(), it).into_term(call),
            Element::Dense(it) => (dense(), it).into_term(call),
            Element::Packed(ty, bytes) => (packed(), ty, Bytes(bytes)).into_term(call),
        }
    }
}

impl<'a> IntoTerm<'a> for LlvmType {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        match self {
            LlvmType::Pointer => Atom::into_term(pointer(), call),
            LlvmType::Struct(name, members) => {
                (structure(), name.map(Bytes), members).into_term(call)
            }
        }
    }
}

fn attribute_size(_: &mut Call, attribute: Attribute) -> Result<Option<usize>> {
    Ok(attribute.size())
}

fn attribute_at(_: &mut Call, attribute: Attribute, index: usize) -> Result<Option<Element>> {
    Ok(attribute.at(index))
}

fn attribute_named(_: &mut Call, dictionary: Attribute, name: &[u8]) -> Result<Option<Attribute>> {
    Ok(dictionary.entry_named(name))
}

fn type_opaque(_: &mut Call, context: Context, dialect: &str, data: &[u8]) -> Result<Type> {
    Ok(opaque_type(context, dialect, data)?)
}

fn memref_map(_: &mut Call, ty: Type) -> Result<Option<Attribute>> {
    Ok(ty.layout_map())
}

fn memref_strides(_: &mut Call, ty: Type) -> Result<(Vec<Size>, Size)> {
    let (strides, offset) = strides_and_offset(ty)?;
    Ok((sizes(strides), Size(offset)))
}

fn llvm_type_form(call: &mut Call, ty: Type) -> Result<Option<LlvmType>> {
    let form = LlvmType::of(ty);
    if let Some(LlvmType::Struct(_, members)) = &form {
        call.collect(members.iter())?;
    }
    Ok(form)
}

fn llvm_struct_named(_: &mut Call, context: Context, name: &[u8]) -> Result<Type> {
    Ok(LlvmType::struct_named(context, name)?)
}

fn llvm_struct_set_body(
    call: &mut Call,
    ty: Type,
    members: Vec<Type>,
    is_packed: bool,
) -> Result<bool> {
    members
        .iter()
        .try_for_each(|&it| call.check_built(Subject::Type(it)))?;
    Ok(LlvmType::set_body(ty, &members, is_packed)?)
}

fn op_is_symbol_table(_: &mut Call, op: Op) -> Result<bool> {
    Ok(op.name().is_symbol_table())
}

/// Whether the op infers its result types, and whether it infers their shapes.
fn context_op_inference(_: &mut Call, context: Context, name: &str) -> Result<(bool, bool)> {
    let found = context.find_op(name);
    Ok(found.map_or((false, false), |it| {
        (it.infers_result_types(), it.infers_shapes())
    }))
}
