//! IRDL schemas as plain data, from which `mix zirium.gen.dialect` writes Slang.

use super::{Checked, checked};
use crate::session::{Call, Plain};
use crate::terms::{Error, Result};
use rustler::NifMap;
use zirium_mlir::dialect::schema::{
    AttributeSlot, Constraint, Count, Definition, Id, Named, OpShape, Reference, Shape, Slot,
};
use zirium_mlir::dialect::{Subject, irdl};
use zirium_mlir::{Context, Location};

natives!(job: [irdl_describe / 3]);

/// A name, a constraint and a count.
type Part = (String, Id, String);

/// A name, the arguments, the number of blocks, and whether it is variadic.
type Region = (String, Option<Vec<Part>>, Option<usize>, bool);

#[derive(NifMap)]
struct Described {
    kind: String,
    name: String,
    symbol: String,
    /// A kind, the texts that it names, and its parts.
    constraints: Vec<(String, Vec<String>, Vec<Id>)>,
    /// An op's operands, or the parameters of a type or attribute.
    arguments: Vec<Part>,
    results: Vec<Part>,
    attributes: Vec<(String, Id, bool, Option<Id>)>,
    regions: Vec<Region>,
    successors: Vec<(String, bool, Option<String>)>,
    traits: Vec<String>,
    /// Those of parameters.
    defaults: Vec<(String, Id)>,
    format: Option<String>,
    /// Those of an enum, and whether they are bits.
    cases: Option<(Vec<(String, i64)>, bool)>,
    separator: Option<String>,
    implicit_terminator: Option<String>,
    default_dialect: Option<String>,
    parents: Vec<String>,
    symbol_uses: Vec<String>,
}

type Dialects = Plain<Vec<(String, Vec<Described>)>>;

fn irdl_describe(
    call: &mut Call,
    context: Context,
    source: &[u8],
    name: &[u8],
) -> Result<Checked<Dialects>> {
    let schemas = call.with_callbacks(|| irdl::parse(context, source, name))?;
    let described = schemas.map_err(Error::from).map(|schemas| {
        let dialects = schemas
            .into_iter()
            .map(|it| (it.name, it.definitions.iter().map(describe).collect()));
        Plain(dialects.collect())
    });
    checked(described, Location::file(context, name, 0, 0))
}

fn describe(definition: &Definition) -> Described {
    let op = match &definition.shape {
        Shape::Op(op) => op.clone(),
        Shape::Element(it) => {
            let slot = |it: &AttributeSlot| Slot {
                name: it.name.clone(),
                constraint: it.constraint,
                count: if it.optional {
                    Count::Optional
                } else {
                    Count::Single
                },
            };
            OpShape {
                operands: it.parameters.iter().map(slot).collect(),
                ..OpShape::default()
            }
        }
    };
    let element = match &definition.shape {
        Shape::Element(it) => Some(it),
        Shape::Op(_) => None,
    };
    let parameters = element.iter().flat_map(|it| &it.parameters);
    let in_memref = element
        .filter(|it| it.is_memref_element)
        .map(|_| "memref_element");
    let in_vector = element
        .filter(|it| it.is_vector_element)
        .map(|_| "vector_element");
    let constraints = definition.constraints.iter();
    let attributes = op.attributes.into_iter();
    let regions = op.regions.into_iter();
    let successors = op.successors.into_iter();
    Described {
        kind: definition.noun().into(),
        name: definition.name().into(),
        symbol: definition.symbol.clone(),
        constraints: constraints.map(|it| constraint(&it.0)).collect(),
        arguments: parts(op.operands),
        results: parts(op.results),
        attributes: attributes
            .map(|it| (it.name, it.constraint, it.optional, it.default))
            .collect(),
        regions: regions
            .map(|it| (it.name, it.arguments.map(parts), it.blocks, it.variadic))
            .collect(),
        successors: successors
            .map(|it| (it.name, it.variadic, it.arguments))
            .collect(),
        traits: op
            .traits
            .iter()
            .map(|it| it.name())
            .chain(in_memref)
            .chain(in_vector)
            .map(String::from)
            .collect(),
        defaults: parameters
            .filter_map(|it| Some((it.name.clone(), it.default?)))
            .collect(),
        format: element.and_then(|it| it.format.clone()).or(op.format),
        separator: element.and_then(|it| Some(it.cases.as_ref()?.separator.clone())),
        implicit_terminator: op.implicit_terminator,
        default_dialect: op.default_dialect,
        cases: element
            .and_then(|it| it.cases.clone())
            .map(|it| (it.all, it.are_bits)),
        parents: op.parents,
        symbol_uses: op.symbol_uses,
    }
}

fn parts(slots: Vec<Slot>) -> Vec<Part> {
    let part = |it: Slot| (it.name, it.constraint, it.count.name().into());
    slots.into_iter().map(part).collect()
}

fn constraint(constraint: &Constraint) -> (String, Vec<String>, Vec<Id>) {
    let target = |it: &Reference| vec![it.dialect.clone(), it.symbol.clone()];
    let (kind, texts) = match constraint {
        Constraint::Any => ("any", vec![]),
        Constraint::Is(value) => match Subject::from(*value) {
            Subject::Type(ty) => ("type", vec![ty.to_string()]),
            Subject::Attribute(attribute) => ("attribute", vec![attribute.to_string()]),
        },
        Constraint::BaseName(name) => ("base_name", vec![name.clone()]),
        Constraint::Base(reference) => ("base", target(reference)),
        Constraint::Parametric(reference, _) => ("parametric", target(reference)),
        Constraint::AnyOf(_) => ("any_of", vec![]),
        Constraint::AllOf(_) => ("all_of", vec![]),
        Constraint::ShapedOf(_) => ("shaped_of", vec![]),
        Constraint::ArrayOf(_) => ("array_of", vec![]),
        Constraint::Typed(_) => ("typed", vec![]),
        Constraint::Composite(kind, _) => (kind.name(), vec![]),
        Constraint::Plain(_) => ("plain", vec![]),
    };
    (kind.into(), texts, constraint.parts().to_vec())
}
