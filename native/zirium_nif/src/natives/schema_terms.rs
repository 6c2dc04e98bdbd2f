//! Dialect schemas, from the terms that `Beaver.Slang.Loader` makes.

use crate::session::{Call, Choice, FromTerm, IntoTerm, Tag};
use crate::terms::{Parts, Result, kinds};
use rustler::Term;
use zirium_mlir::dialect::schema::{
    AttributeSlot, Cases, Constraint, Definition, DialectSchema, ElementShape, Id, Kind, Named,
    OpShape, Place, Reference, RegionSlot, Shape, Slot, SuccessorSlot,
};
use zirium_mlir::dialect::{ConstantOp, Subject};
use zirium_mlir::{Location, refuse};

impl<'a> FromTerm<'a> for Subject {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        if Parts::read(term, &[kinds::ty(), kinds::attribute()])?.kind == kinds::ty() {
            return call.decode(term).map(Subject::Type);
        }
        call.decode::<zirium_mlir::Attribute>(term)
            .map(Subject::from)
    }
}

impl<'a> IntoTerm<'a> for Subject {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        match self {
            Subject::Type(ty) => ty.into_term(call),
            Subject::Attribute(attribute) => attribute.into_term(call),
        }
    }
}

impl<'a> FromTerm<'a> for DialectSchema {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let (name, place, definitions) = call.decode(term)?;
        Ok(Self {
            name,
            place,
            definitions,
        })
    }
}

impl<'a> FromTerm<'a> for Place {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let (file, line) = call.decode(term)?;
        Ok(Self(Location::file(call.context(), file, line, 0)))
    }
}

impl<'a> FromTerm<'a> for Definition {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let (Tag(kind), symbol, place, constraints, shape): (_, _, _, Vec<_>, _) =
            call.decode(term)?;
        let shape = match Kind::named(&kind) {
            Some(kind) => {
                let (parameters, format, cases, is_memref_element, is_vector_element) =
                    call.decode(shape)?;
                Shape::Element(ElementShape {
                    kind,
                    parameters,
                    format,
                    cases,
                    is_memref_element,
                    is_vector_element,
                })
            }
            None => Shape::Op(call.decode(shape)?),
        };
        let constraints = constraints.into_iter().map(|it| (it, place)).collect();
        Ok(Self {
            symbol,
            place,
            constraints,
            shape,
        })
    }
}

impl<'a> FromTerm<'a> for Constraint {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let (Tag(kind), argument, parts): (_, Term, Vec<Id>) = call.decode(term)?;
        Ok(match (kind.as_str(), &parts[..]) {
            ("any", _) => Self::Any,
            ("is", _) => Self::Is(call.decode::<Subject>(argument)?.into_attribute()),
            ("base_name", _) => Self::BaseName(call.decode(argument)?),
            ("base", _) => Self::Base(call.decode(argument)?),
            ("parametric", _) => Self::Parametric(call.decode(argument)?, parts),
            ("any_of", _) => Self::AnyOf(parts),
            ("all_of", _) => Self::AllOf(parts),
            ("shaped_of", &[part]) => Self::ShapedOf(part),
            ("array_of", &[part]) => Self::ArrayOf(part),
            ("plain", &[part]) => Self::Plain(part),
            ("typed", &[part]) => Self::Typed(part),
            _ => match Named::named(&kind) {
                Some(kind) => Self::Composite(kind, parts),
                None => refuse!("{kind} is not a constraint"),
            },
        })
    }
}

impl<'a> FromTerm<'a> for OpShape {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let (
            operands,
            results,
            attributes,
            regions,
            successors,
            (traits, parents, symbol_uses, reads_properties, syntax),
        ) = call.decode::<(_, _, _, _, _, (Vec<Choice<_>>, _, _, _, _))>(term)?;
        let (format, implicit_terminator, default_dialect) = syntax;
        let traits = traits.into_iter().map(|it| it.0).collect();
        Ok(Self {
            operands,
            results,
            attributes,
            regions,
            successors,
            traits,
            parents,
            symbol_uses,
            reads_properties,
            format,
            implicit_terminator,
            default_dialect,
        })
    }
}

impl<'a> FromTerm<'a> for Slot {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let (name, constraint, Choice(count)) = call.decode(term)?;
        Ok(Self {
            name,
            constraint,
            count,
        })
    }
}

/// Structs that are read from a tuple of their fields.
macro_rules! tuple_structs {
    ($($Struct:ident { $($field:ident),+ })+) => {$(
        impl<'a> FromTerm<'a> for $Struct {
            fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
                let ($($field),+) = call.decode(term)?;
                Ok(Self { $($field),+ })
            }
        }
    )+};
}

tuple_structs! {
    Cases { all, are_bits, separator }
    Reference { dialect, symbol }
    AttributeSlot { name, constraint, optional, default }
    RegionSlot { name, arguments, blocks, variadic }
    SuccessorSlot { name, variadic, arguments }
    ConstantOp { name, attributes, results }
}
