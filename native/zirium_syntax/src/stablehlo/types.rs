//! Types from which those of the operands follow.

use crate::directives::types::{OPERANDS, RESULTS, write_paired_types};
use crate::format::{Arity, Directive, Matcher, Role, Slot, Writer};
use crate::text::{Cursor, Kind, counted, split_list};

pub(super) const DIRECTIVES: &[Directive] = &[
    Directive::new("PairedTypes", 0, paired_types, write_paired_types),
    Directive::new("ComplexType", 0, complex_type, write_result_type),
    Directive::new("TupleType", 0, tuple_type, write_result_type),
];

pub(super) const BOTH: &[Slot] = &[Slot::Operands, Slot::Results];

/// A type for each operand, which is also that of the result in its position.
fn paired_types<'a>(matcher: &mut Matcher<'a, '_>, _: &'a [String]) -> Option<()> {
    matcher.types(BOTH, Arity::Single)
}

/// `tensor<2xf32>` for `tensor<2xcomplex<f32>>`.
fn real_part(ty: &str) -> Option<String> {
    let (shape, rest) = ty.strip_prefix("tensor<")?.split_once("complex<")?;
    let (element, rest) = rest.split_once('>')?;
    Some(format!("tensor<{shape}{element}{rest}"))
}

/// The complex type of the result, whose parts the operands are.
fn complex_type<'a>(matcher: &mut Matcher<'a, '_>, _: &'a [String]) -> Option<()> {
    let at = matcher.cursor.start();
    let Some(real) = matcher.cursor.clone().type_().and_then(real_part) else {
        return matcher.fail("a tensor of complex numbers");
    };
    matcher.one_type(Role::SharedType(RESULTS))?;
    matcher.push(Role::SharedType(OPERANDS), at, real);
    Some(())
}

fn write_result_type(writer: &mut Writer, _: &[String]) -> Option<()> {
    writer.word(&writer.parts.result_types.first()?.text);
    Some(())
}

/// The tuple type of the result, whose members the operands are.
fn tuple_type<'a>(matcher: &mut Matcher<'a, '_>, _: &'a [String]) -> Option<()> {
    if !matcher.cursor.at_word("tuple") {
        return matcher.fail("a tuple type");
    }
    let mut members = matcher.cursor.ahead();
    let at = members.start();
    matcher.one_type(Role::SharedType(RESULTS))?;
    let members = split_list(members.group(b'<')?);
    if members.len() != matcher.operands_read() {
        let message = format!("its tuple has {}", counted(members.len(), "member"));
        matcher.push(
            Role::Problem,
            at,
            message + ", which is not one for each operand",
        );
    }
    matcher.push(Role::TypeList(OPERANDS), at, "");
    for (offset, ty) in members {
        matcher.push(Role::ListedType, at + offset, ty);
    }
    Some(())
}

/// `tensor<f32>` for `tensor<2x?xf32>`.
pub(super) fn scalar_tensor(ty: &str) -> Option<String> {
    let inside = ty.strip_prefix("tensor<")?;
    let element = inside.trim_start_matches(|found: char| "0123456789x?* ".contains(found));
    let mut cursor = Cursor::new(element);
    let element = cursor.type_()?;
    matches!(cursor.kind(), Kind::Punctuation(b',' | b'>')).then(|| format!("tensor<{element}>"))
}
