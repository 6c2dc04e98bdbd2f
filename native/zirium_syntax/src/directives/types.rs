//! The ways in which an operation's types follow its colon.

use super::Directive;
use crate::format::{Arity, Matcher, Role, Slot};
use crate::print::Writer;
use crate::text::{Cursor, Kind, counted, function_type, join, split_list};
use smallvec::SmallVec;

pub(super) const DIRECTIVES: &[Directive] = &[
    Directive::new("Types", 0, |matcher, _| signature(matcher), write_signature),
    Directive::new("OperandTypes", 0, operand_types, write_operand_types),
    Directive::new("PairedTypes", 0, paired_types, write_paired_types),
    Directive::new("ComplexType", 0, complex_type, write_result_type),
    Directive::new("TupleType", 0, tuple_type, write_result_type),
];

pub(super) const OPERANDS: &[Slot] = &[Slot::Operands];
pub(super) const RESULTS: &[Slot] = &[Slot::Results];
pub(super) const BOTH: &[Slot] = &[Slot::Operands, Slot::Results];

struct List<'a> {
    at: usize,
    types: SmallVec<[(usize, &'a str); 4]>,
    is_bare: bool,
}

impl<'a> List<'a> {
    /// Reads types with or without parentheses around them.
    fn read(matcher: &mut Matcher<'a, '_>) -> Option<Self> {
        let (at, mut types) = (matcher.cursor.start(), SmallVec::new());
        let mut item = |matcher: &mut Matcher<'a, '_>| {
            types.push(matcher.step("a type", Cursor::type_)?);
            Some(())
        };
        let is_bare = !matcher.eat("(");
        if is_bare {
            item(matcher)?;
            while matcher.at_another_type() {
                matcher.eat(",");
                item(matcher)?;
            }
        } else {
            matcher.until(")", item)?;
        }
        Some(Self { at, types, is_bare })
    }

    fn give(&self, matcher: &mut Matcher<'a, '_>, slots: &'a [Slot]) {
        match self.types[..] {
            [(at, ty)] if self.is_bare => matcher.push(Role::SharedType(slots), at, ty),
            _ => {
                matcher.push(Role::TypeList(slots), self.at, "");
                for &(at, ty) in &self.types {
                    matcher.push(Role::ListedType, at, ty);
                }
            }
        }
    }
}

/// Reads `inputs -> results` or `inputs to results`. Without either word the types are those of
/// the results, if any are named, and else of the operands. A single type goes to both.
pub(super) fn signature<'a>(matcher: &mut Matcher<'a, '_>) -> Option<()> {
    let first = List::read(matcher)?;
    if matcher.eat("->") || matcher.eat("to") {
        first.give(matcher, OPERANDS);
        return result_list(matcher);
    }
    let has_results = matcher.site.results > 0;
    if has_results {
        first.give(matcher, RESULTS);
    }
    if !has_results || first.types.len() == 1 {
        first.give(matcher, OPERANDS);
    }
    if !has_results && !first.types.is_empty() && matcher.operands_read() == 0 {
        let message = "it has a type but no operands and no named results";
        matcher.push(Role::Problem, first.at, message);
    }
    Some(())
}

pub(super) fn result_list(matcher: &mut Matcher) -> Option<()> {
    List::read(matcher)?.give(matcher, RESULTS);
    Some(())
}

pub(super) fn write_signature(writer: &mut Writer, _: &[String]) -> Option<()> {
    let parts = writer.parts;
    let (inputs, results) = (parts.operand_type_list(), parts.result_type_list());
    match results[..] {
        [only] if !only.starts_with('(') && inputs.iter().all(|ty| *ty == only) => {
            writer.word(only);
        }
        _ => writer.word(&function_type(&inputs, &results)),
    }
    Some(())
}

/// Reads the colon too, since it is left out with the operands.
fn operand_types<'a>(matcher: &mut Matcher<'a, '_>, _: &'a [String]) -> Option<()> {
    if matcher.operands_read() == 0 && !matcher.cursor.at(b':') {
        return Some(());
    }
    matcher.token(":")?;
    if matcher.cursor.at(b'(') && matcher.cursor.clone().type_().is_none() {
        matcher.listed_types(OPERANDS)
    } else {
        matcher.types(OPERANDS, Arity::Single)
    }
}

fn write_operand_types(writer: &mut Writer, _: &[String]) -> Option<()> {
    if !writer.parts.operands.is_empty() {
        writer.word(":");
        write_paired_types(writer, &[])?;
    }
    Some(())
}

/// A type for each operand, which is also that of the result in its position.
fn paired_types<'a>(matcher: &mut Matcher<'a, '_>, _: &'a [String]) -> Option<()> {
    matcher.types(BOTH, Arity::Single)
}

pub(super) fn write_paired_types(writer: &mut Writer, _: &[String]) -> Option<()> {
    writer.word(&join(writer.parts.operand_type_list()));
    Some(())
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
