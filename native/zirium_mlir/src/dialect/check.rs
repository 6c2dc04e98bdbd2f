//! The rules that a schema must meet by itself, whatever else its context holds.

use super::schema::{
    Constraint, Count, Definition, DialectSchema, ElementShape, Kind, OpShape, Shape, Slot,
};
use super::{fault, listing};
use crate::{Result, limits};
use rustc_hash::FxHashSet;
use std::hash::Hash;

/// Keeps loading, which is quadratic at worst, under a few seconds.
const MAX_CONSTRAINTS: usize = 1 << 15;

/// A failed alternative is tried again wherever it recurs, so the work of an `any_of` is that of
/// its whole tree.
const MAX_ANY_OF_EXPANSION: usize = 1 << 16;

const NAME_RULE: &str = "a name starts with a lowercase letter and goes on with lowercase \
    letters, digits and single underscores";

const MNEMONIC_RULE: &str = "a name starts with a letter or an underscore, and goes on with \
    those, digits, dashes, dollars and single dots";

pub fn dialect(schema: &DialectSchema) -> Result<()> {
    if !is_name(&schema.name) {
        let message = format!("invalid dialect name {:?}: {NAME_RULE}", schema.name);
        return Err(fault(schema.place.0, message));
    }
    let (mut symbols, mut names) = (FxHashSet::default(), FxHashSet::default());
    for it in &schema.definitions {
        if !(symbols.insert(&it.symbol) && names.insert((it.kind(), it.name()))) {
            let message = format!("dialect '{}' defines '{}' twice", schema.name, it.name());
            return Err(fault(it.place.0, message));
        }
        definition(it)?;
        implicit_terminator(schema, it)?;
    }
    Ok(())
}

fn definition(definition: &Definition) -> Result<()> {
    let (noun, name) = (definition.noun(), definition.name());
    let checked = match &definition.shape {
        // MLIR reads an op's name whole, with its dialect, so that may start with a digit.
        Shape::Op(shape) if is_mnemonic(&name.replacen(|it: char| it.is_ascii_digit(), "_", 1)) => {
            op(shape)
        }
        Shape::Element(shape) if is_mnemonic(name) => element(shape),
        _ => {
            let message = format!("invalid {noun} name {name:?}: {MNEMONIC_RULE}");
            return Err(fault(definition.place.0, message));
        }
    };
    checked
        .and_then(|()| sizes(definition))
        .map_err(|problem| fault(definition.place.0, format!("{noun} '{name}' {problem}")))
}

fn implicit_terminator(schema: &DialectSchema, definition: &Definition) -> Result<()> {
    let Shape::Op(OpShape {
        implicit_terminator: Some(name),
        ..
    }) = &definition.shape
    else {
        return Ok(());
    };
    let is_it =
        |it: &Definition| it.kind().is_none() && format!("{}.{}", schema.name, it.name()) == *name;
    if schema.definitions.iter().any(is_it) {
        return Ok(());
    }
    let message = format!(
        "the implicit terminator '{name}' is not an op of '{}'",
        schema.name
    );
    Err(fault(definition.place.0, message))
}

type Problem = std::result::Result<(), String>;

fn element(shape: &ElementShape) -> Problem {
    slot_names(shape.parameters.iter().map(|it| &it.name))?;
    if shape.is_memref_element && shape.kind != Kind::Type {
        return Err("is not a type, so it cannot be a memref's element".into());
    }
    if shape.is_vector_element && shape.kind != Kind::Type {
        return Err("is not a type, so it cannot be a vector's element".into());
    }
    let Some(cases) = &shape.cases else {
        return Ok(());
    };
    if shape.kind != Kind::Attribute || !matches!(&shape.parameters[..], [only] if !only.optional) {
        return Err("has cases, so it must be an attribute with one parameter".into());
    }
    let name = duplicate(cases.names()).map(|it| format!("has the case '{it}' twice"));
    let value = duplicate(cases.all.iter().map(|it| it.1))
        .map(|it| format!("has two cases with the value {it}"));
    cases.problem().or(name).or(value).map_or(Ok(()), Err)
}

fn op(shape: &OpShape) -> Problem {
    let values = shape.operands.iter().chain(&shape.results);
    let regions = shape.regions.iter().map(|it| &it.name);
    let successors = shape.successors.iter().map(|it| &it.name);
    slot_names(values.map(|it| &it.name).chain(regions).chain(successors))?;

    if shape.default_dialect.is_some() && shape.format.is_none() {
        return Err("has a default dialect, so it needs a format".into());
    }

    let attributes = || shape.attributes.iter().map(|it| &it.name);
    if let Some(name) = duplicate(attributes()) {
        return Err(format!("has a duplicate attribute '{name}'"));
    }
    if attributes().any(String::is_empty) {
        return Err("has an attribute with an empty name".into());
    }
    if let Some(name) = shape
        .symbol_uses
        .iter()
        .find(|&it| attributes().all(|name| name != it))
    {
        let known = listing(attributes());
        return Err(format!(
            "has no attribute '{name}' to name a symbol; it has {known}"
        ));
    }
    for region in &shape.regions {
        if open_count(region.arguments.as_deref().unwrap_or_default()) > 1 {
            let name = &region.name;
            return Err(format!(
                "has more than one optional or variadic argument in '{name}'"
            ));
        }
    }
    if shape.regions.iter().filter(|it| it.variadic).count() > 1 {
        return Err("has more than one variadic region".into());
    }
    if shape.successors.iter().filter(|it| it.variadic).count() > 1 {
        return Err("has more than one variadic successor".into());
    }
    for name in shape
        .successors
        .iter()
        .filter_map(|it| it.arguments.as_ref())
    {
        if shape.operands.iter().all(|it| &it.name != name) {
            let known = listing(shape.operands.iter().map(|it| &it.name));
            return Err(format!(
                "has no operand '{name}' to pass to a successor; it has {known}"
            ));
        }
    }
    Ok(())
}

pub fn open_count(slots: &[Slot]) -> usize {
    slots.iter().filter(|it| it.count != Count::Single).count()
}

/// Looser than IRDL's own rule, since TableGen's names are in camel case.
fn slot_names<'a>(names: impl Iterator<Item = &'a String> + Clone) -> Problem {
    let is_word = |name: &str| {
        name.bytes()
            .all(|it| it.is_ascii_alphanumeric() || it == b'_')
    };
    if let Some(name) = names.clone().find(|it| it.is_empty() || !is_word(it)) {
        return Err(format!(
            "has the invalid name {name:?}: use letters, digits and underscores"
        ));
    }
    duplicate(names).map_or(Ok(()), |name| Err(format!("has a duplicate name '{name}'")))
}

fn sizes(definition: &Definition) -> Problem {
    let max_depth = limits::get().constraint_depth;
    let mut measures: Vec<(usize, usize)> = Vec::new();
    for (constraint, _) in &definition.constraints {
        let parts: FxHashSet<_> = constraint.parts().iter().copied().collect();
        let (mut depth, mut expansion) = (1, 1_usize);
        for part in parts {
            let (part_depth, part_expansion) = measures[part];
            depth = depth.max(part_depth + 1);
            expansion = expansion.saturating_add(part_expansion);
        }
        if depth > max_depth {
            return Err(format!(
                "nests constraints more than {max_depth} levels deep (`max_constraint_depth`)"
            ));
        }
        if matches!(constraint, Constraint::AnyOf(_)) && expansion > MAX_ANY_OF_EXPANSION {
            return Err(format!(
                "has an any_of that expands to more than {MAX_ANY_OF_EXPANSION} constraints"
            ));
        }
        measures.push((depth, expansion));
    }
    if measures.len() > MAX_CONSTRAINTS {
        return Err(format!("has more than {MAX_CONSTRAINTS} constraints"));
    }
    Ok(())
}

fn is_name(name: &str) -> bool {
    let allowed = |it: u8| it.is_ascii_lowercase() || it.is_ascii_digit() || it == b'_';
    name.starts_with(|first: char| first.is_ascii_lowercase())
        && name.bytes().all(allowed)
        && !name.contains("__")
}

fn is_mnemonic(name: &str) -> bool {
    let allowed = |it: u8| it.is_ascii_alphanumeric() || b"_$-".contains(&it);
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && !name.ends_with('-')
        && name
            .split('.')
            .all(|part| !part.is_empty() && part.bytes().all(allowed))
}

fn duplicate<T: Copy + Eq + Hash>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let mut seen = FxHashSet::default();
    items.find(|&item| !seen.insert(item))
}
