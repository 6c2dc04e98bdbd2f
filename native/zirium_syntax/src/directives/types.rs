//! The ways in which an operation's types follow its colon.

use crate::format::{Arity, Directive, Matcher, Role, Slot, Writer};
use crate::text::{Cursor, function_type, join};
use smallvec::SmallVec;

pub(crate) const DIRECTIVES: &[Directive] = &[
    Directive::new("Types", 0, |matcher, _| signature(matcher), write_signature),
    Directive::new("OperandTypes", 0, operand_types, write_operand_types),
];

pub(crate) const OPERANDS: &[Slot] = &[Slot::Operands];
pub(crate) const RESULTS: &[Slot] = &[Slot::Results];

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

pub(crate) fn write_paired_types(writer: &mut Writer, _: &[String]) -> Option<()> {
    writer.word(&join(writer.parts.operand_type_list()));
    Some(())
}
