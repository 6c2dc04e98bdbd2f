//! The data that declarations and answers are made of.

use super::registered;
use crate::session::{Call, Choice, FromTerm, IntoTerm, Tag};
use crate::terms::{Error, Result};
use rustler::Term;
use zirium_mlir::OpName;
use zirium_mlir::dialect::interfaces::{
    Alias, Condition, Content, Forwarding, IntRange, Likeness, Part, PartKind, Permission, Pick,
    TypeRule, TypeRules,
};

/// The name of a registered op.
impl<'a> FromTerm<'a> for OpName {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let name = call.decode(term)?;
        registered(call.context(), name)
    }
}

/// `{kinds, how, which}`. A name comes with its op, or with `nil` to be looked up when it is used.
impl<'a> FromTerm<'a> for Part {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let (kinds, Tag(how), which): (Vec<Choice<PartKind>>, _, Term) = call.decode(term)?;
        let kinds: Vec<_> = kinds.into_iter().map(|it| it.0).collect();
        let kind = *kinds.first().ok_or(Error::expected("a kind of part"))?;
        let pick = match how.as_str() {
            "named" => match call.decode(which)? {
                (Some(op), name) => return Ok(Self::named(op, &kinds, name)?),
                (None, name) => Pick::Named(name),
            },
            "between" => {
                let (first, last): (i32, i32) = call.decode(which)?;
                Pick::Between(first.into(), last.into())
            }
            _ => return Ok(Self::PARENT),
        };
        Ok(Self { kind, pick })
    }
}

impl<'a> FromTerm<'a> for Condition {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let (operand, then, otherwise) = call.decode(term)?;
        Ok(Self {
            operand,
            then,
            otherwise,
        })
    }
}

impl<'a> FromTerm<'a> for Forwarding {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let (successor, operands, sizes) = call.decode(term)?;
        Ok(Self {
            successor,
            operands,
            sizes,
        })
    }
}

impl<'a> FromTerm<'a> for Alias {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let (operands, results, is_equivalent) = call.decode(term)?;
        Ok(Self {
            operands,
            results,
            is_equivalent,
        })
    }
}

/// A boolean, or the name of the attribute that refuses.
impl<'a> FromTerm<'a> for Permission {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        match term.decode() {
            Ok(answer) => Ok(Self::Always(answer)),
            Err(_) => call.decode(term).map(Self::Unless),
        }
    }
}

impl<'a> FromTerm<'a> for Likeness {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let Tag(likeness) = call.decode(term)?;
        Ok(if likeness == "any" {
            Self::Any
        } else {
            Self::Shape
        })
    }
}

impl<'a> FromTerm<'a> for Content {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let (Tag(source), which): (_, Term) = call.decode(term)?;
        Ok(match source.as_str() {
            "attribute" => Self::Attribute(call.decode(which)?),
            "parameter" => Self::Parameter(call.decode(which)?),
            _ => Self::Element,
        })
    }
}

impl<'a> FromTerm<'a> for TypeRule {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let (Tag(rule), source): (_, Term) = call.decode(term)?;
        Ok(match rule.as_str() {
            "type_of" => Self::TypeOf(call.decode(source)?),
            "element_of" => Self::ElementOf(call.decode(source)?),
            _ => Self::Fixed(call.decode(source)?),
        })
    }
}

impl<'a> FromTerm<'a> for TypeRules {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        call.decode(term).map(|(op, rules)| Self(op, rules))
    }
}

/// `{signed, unsigned}`, each `{least, greatest}` or `nil`.
impl<'a> FromTerm<'a> for IntRange {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let (signed, unsigned) = call.decode(term)?;
        Ok(Self { signed, unsigned })
    }
}

impl<'a> IntoTerm<'a> for IntRange {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        (self.signed, self.unsigned).into_term(call)
    }
}
