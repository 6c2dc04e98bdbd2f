//! Builds builtin types, attributes and locations from their parts, and takes them apart.

use super::forms::{Float, Integer};
use crate::session::{Bytes, Call, FromTerm};
use crate::terms::{Parts, Result, kinds};
use rustler::Term;
use zirium_mlir::builtin::{
    AttributeForm, DenseElements, LocationForm, TypeForm, float_attribute, integer_attribute,
    small_integer_attribute,
};
use zirium_mlir::dialect::Subject;
use zirium_mlir::{Attribute, Context, Location, Type};

natives! {
    quick: [
        type_build / 2,
        type_form / 1,
        attribute_build / 2,
        attribute_form / 1,
        attribute_integer / 2,
        attribute_float / 2,
        attribute_get_type / 1,
        attribute_is_resource / 1,
        location_build / 2,
        location_form / 1,
        location_to_attribute / 1,
    ],
    job: [dense_from_bytes / 2, dense_from_attributes / 2, dense_bytes / 1, dense_attributes / 1, location_from_attribute / 1],
}

/// The context of a type, an attribute or a location, or the context itself.
struct Within(Context);

impl<'a> FromTerm<'a> for Within {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let kinds = [
            kinds::context(),
            kinds::ty(),
            kinds::attribute(),
            kinds::location(),
        ];
        call.check_anchor(Parts::read(term, &kinds)?)?;
        Ok(Self(call.context()))
    }
}

/// A refusal prints what it refuses, and only a worker has the stack to print deep nesting.
fn needs_worker_unless_scalar(call: &Call, ty: Type) -> Result<()> {
    call.needs_worker_if(!matches!(
        TypeForm::of(ty),
        TypeForm::Integer(..=1024, _) | TypeForm::Index | TypeForm::Float(_)
    ))
}

fn type_build(call: &mut Call, Within(context): Within, form: TypeForm) -> Result<Type> {
    match form {
        TypeForm::Complex(element)
        | TypeForm::Vector { element, .. }
        | TypeForm::Tensor {
            element,
            encoding: None,
            ..
        }
        | TypeForm::MemRef {
            element,
            layout: None,
            memory_space: None,
            ..
        } => {
            needs_worker_unless_scalar(call, element)?;
        }
        TypeForm::Tensor { .. } | TypeForm::MemRef { .. } => call.needs_worker_if(true)?,
        _ => {}
    }
    let ty = form.build(context)?;
    call.check_built(Subject::Type(ty))?;
    Ok(ty)
}

fn type_form(call: &mut Call, ty: Type) -> Result<TypeForm> {
    let form = TypeForm::of(ty);
    call.needs_worker_for_bytes(form.weight())?;
    Ok(form)
}

fn attribute_build(
    call: &mut Call,
    Within(context): Within,
    form: AttributeForm,
) -> Result<Attribute> {
    if let AttributeForm::DenseArray(array) = &form {
        needs_worker_unless_scalar(call, array.element)?;
    }
    let attribute = form.build(context)?;
    call.check_built(Subject::Attribute(attribute))?;
    Ok(attribute)
}

fn attribute_form(call: &mut Call, attribute: Attribute) -> Result<AttributeForm> {
    let form = AttributeForm::of(attribute);
    call.needs_worker_for_bytes(form.weight())?;
    Ok(form)
}

fn attribute_integer<'a>(call: &mut Call<'a>, ty: Type, value: Term<'a>) -> Result<Attribute> {
    let small = value
        .decode()
        .ok()
        .and_then(|value| small_integer_attribute(ty, value));
    if let Some(attribute) = small {
        return Ok(attribute);
    }
    let Integer(value) = call.decode(value)?;
    needs_worker_unless_scalar(call, ty)?;
    Ok(integer_attribute(ty, &value)?)
}

fn attribute_float(call: &mut Call, ty: Type, Float(value): Float) -> Result<Attribute> {
    needs_worker_unless_scalar(call, ty)?;
    Ok(float_attribute(ty, value)?)
}

fn attribute_get_type(_: &mut Call, attribute: Attribute) -> Result<Option<Type>> {
    Ok(AttributeForm::type_of(attribute))
}

fn attribute_is_resource(_: &mut Call, attribute: Attribute) -> Result<bool> {
    Ok(attribute.is_dense_resource())
}

fn dense_from_bytes(_: &mut Call, ty: Type, bytes: &[u8]) -> Result<Attribute> {
    Ok(DenseElements::of_type(ty)?.with_bytes(bytes)?)
}

fn dense_from_attributes(_: &mut Call, ty: Type, values: Vec<Attribute>) -> Result<Attribute> {
    Ok(DenseElements::of_type(ty)?.with_attributes(&values)?)
}

fn dense_bytes(_: &mut Call, attribute: Attribute) -> Result<Bytes<Vec<u8>>> {
    Ok(Bytes(DenseElements::bytes(attribute)?))
}

fn dense_attributes(_: &mut Call, attribute: Attribute) -> Result<Vec<Attribute>> {
    Ok(DenseElements::attributes(attribute)?)
}

fn location_build(
    call: &mut Call,
    Within(context): Within,
    form: LocationForm,
) -> Result<Location> {
    let is_flat = matches!(form, LocationForm::File { .. });
    let location = form.build(context)?;
    if !is_flat {
        call.check_built(Subject::Attribute(location.as_attribute()))?;
    }
    Ok(location)
}

fn location_form(call: &mut Call, location: Location) -> Result<LocationForm> {
    let form = LocationForm::of(location);
    call.needs_worker_for_bytes(form.weight())?;
    Ok(form)
}

fn location_to_attribute(_: &mut Call, location: Location) -> Result<Attribute> {
    Ok(location.as_attribute())
}

fn location_from_attribute(_: &mut Call, attribute: Attribute) -> Result<Location> {
    Ok(LocationForm::from_attribute(attribute)?)
}
