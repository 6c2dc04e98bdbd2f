//! Loads schemas into a context: all of them, or none.

use super::constraint::{Catalog, Entry, Program};
use super::element::Element;
use super::schema::{Constraint, Definition, DialectSchema, Kind, Reference, Shape};
use super::{DialectModel, ElementModel, OpModel, check, fault};
use crate::ffi::dialect::Draft;

use crate::{Context, Error, Result};
use std::sync::Arc;

/// Registers each dialect that the context does not have already, once all have passed.
pub fn load(context: Context, schemas: &[DialectSchema]) -> Result<()> {
    let schemas = &by_reference(context, schemas);
    let mut fresh: Vec<&DialectSchema> = Vec::new();
    for schema in schemas {
        check::dialect(schema)?;
        check_no_opaque(schema)?;
        if is_new(context, schema)? {
            fresh.push(schema);
        }
    }

    let (drafts, entries): (Vec<_>, Vec<_>) = fresh.iter().map(|it| draft(context, it)).unzip();
    let names = fresh.iter().map(|it| it.name.as_str());
    let catalog = Catalog {
        context,
        drafts: &names
            .zip(entries.iter().map(Vec::as_slice))
            .collect::<Vec<_>>(),
        loads_dialects: true,
    };
    let compiled = fresh
        .iter()
        .zip(&entries)
        .map(|(it, entries)| compile(&catalog, it, entries));
    let compiled: Vec<_> = compiled.collect::<Result<_>>()?;

    let elements: Vec<_> = compiled
        .iter()
        .flat_map(|it| &it.0)
        .map(Arc::as_ref)
        .collect();
    for (schema, (own, ops)) in fresh.iter().zip(&compiled) {
        let (first, last): (Vec<_>, Vec<_>) = schema
            .definitions
            .iter()
            .partition(|it| it.kind().is_some());
        let programs = own
            .iter()
            .map(|it| &it.program)
            .chain(ops.iter().map(|it| &it.signature.program));
        for (definition, program) in first.into_iter().chain(last).zip(programs) {
            check_defaults(context, definition, program, &elements)
                .map_err(|it| fault(definition.place.0, it))?;
        }
    }

    let parts = drafts.into_iter().zip(entries).zip(compiled);
    for (schema, ((draft, entries), (elements, ops))) in fresh.into_iter().zip(parts) {
        register(
            draft,
            DialectModel::new(schema.clone(), entries, elements, ops),
        )?;
    }
    // A default may be an attribute of any of the dialects, so they come last.
    for model in schemas
        .iter()
        .filter_map(|it| context.dialect_model(&it.name))
    {
        model.ops.iter().for_each(|op| op.create_defaults());
    }
    Ok(())
}

/// Spells each base in a run-time dialect as a reference. An export spells it by name where that
/// dialect is not part of it, and is still the same definition.
fn by_reference(context: Context, schemas: &[DialectSchema]) -> Vec<DialectSchema> {
    let known = |dialect: &str| {
        let loaded = || Some(&context.dialect_model(dialect)?.schema);
        schemas.iter().find(|it| it.name == dialect).or_else(loaded)
    };
    let mut schemas = schemas.to_vec();
    let definitions = schemas.iter_mut().flat_map(|it| &mut it.definitions);
    for (constraint, _) in definitions.flat_map(|it| &mut it.constraints) {
        if let Constraint::BaseName(name) = constraint
            && let Some(reference) = Reference::named(name, known)
        {
            *constraint = Constraint::Base(reference);
        }
    }
    schemas
}

fn is_new(context: Context, schema: &DialectSchema) -> Result<bool> {
    let name = &schema.name;
    let problem = match context.dialect_model(name) {
        Some(loaded) if &loaded.schema == schema => return Ok(false),
        Some(_) => "is already loaded in this context with a different definition",
        None if context.dialect_names().contains(name) => {
            "is already taken by a dialect that is registered in this context"
        }
        None => return Ok(true),
    };
    Err(fault(
        schema.place.0,
        format!("the dialect name '{name}' {problem}"),
    ))
}

/// An opaque type is text, and never equals the type that the same text gives after the load.
fn check_no_opaque(schema: &DialectSchema) -> Result<()> {
    for (constraint, place) in schema.definitions.iter().flat_map(|it| &it.constraints) {
        if let &Constraint::Is(value) = constraint
            && value.holds_opaque()
        {
            let message = format!(
                "irdl.is names '{value}', whose dialect is not loaded, so it would never match; \
                 use irdl.parametric for a type or attribute of the same schema"
            );
            return Err(fault(place.0, message));
        }
    }
    Ok(())
}

fn draft(context: Context, schema: &DialectSchema) -> (Draft, Vec<Entry>) {
    let dialect = Draft::new(context, &schema.name);
    let entries = schema.definitions.iter().filter_map(|it| {
        let Shape::Element(shape) = &it.shape else {
            return None;
        };
        let definition = dialect.add_element(it.name(), shape.kind == Kind::Type);
        Some(Entry {
            symbol: it.symbol.clone(),
            parameters: shape.parameters.len(),
            element: Element::new(definition, shape, &schema.name, it.name()),
        })
    });
    let entries = entries.collect();
    (dialect, entries)
}

type Models = (Vec<Arc<ElementModel>>, Vec<Arc<OpModel>>);

enum Model {
    Element(ElementModel),
    Op(OpModel),
}

/// One for each definition.
fn models(catalog: &Catalog<'_>, schema: &DialectSchema, entries: &[Entry]) -> Vec<Result<Model>> {
    let mut elements = entries.iter().map(|it| it.element.clone());
    let model = |definition: &Definition| {
        let element = definition.kind().and_then(|_| elements.next());
        let (context, program) = (catalog.context, catalog.compile(definition)?);
        let (noun, name) = (definition.noun(), definition.name());
        match &definition.shape {
            Shape::Element(shape) => {
                let element = element.expect("each element has an entry");
                ElementModel::new(context, element, shape, program).map(Model::Element)
            }
            Shape::Op(shape) => {
                let op = OpModel::new(context, format!("{}.{name}", schema.name), shape, program);
                op.adopt_format().map(|()| Model::Op(op))
            }
        }
        .map_err(|problem| fault(definition.place.0, format!("{noun} '{name}' {problem}")))
    };
    schema.definitions.iter().map(model).collect()
}

fn compile(catalog: &Catalog<'_>, schema: &DialectSchema, entries: &[Entry]) -> Result<Models> {
    let (mut elements, mut ops) = (Vec::new(), Vec::new());
    for model in models(catalog, schema, entries) {
        match model? {
            Model::Element(it) => elements.push(Arc::new(it)),
            Model::Op(it) => ops.push(Arc::new(it)),
        }
    }
    Ok((elements, ops))
}

/// What is wrong with the constraints or the format of each definition. Nothing is registered.
pub fn problems(context: Context, schema: &DialectSchema) -> Result<Vec<Option<String>>> {
    check::dialect(schema)?;
    let (_draft, entries) = draft(context, schema);
    let catalog = Catalog {
        context,
        drafts: &[(&schema.name, &entries)],
        loads_dialects: true,
    };
    let message = |error: Error| error.into_diagnostics(schema.place.0).remove(0).message;
    let models = models(&catalog, schema, &entries).into_iter();
    Ok(models.map(|it| it.err().map(message)).collect())
}

fn check_defaults(
    context: Context,
    definition: &Definition,
    program: &Program,
    drafts: &[&ElementModel],
) -> std::result::Result<(), String> {
    for slot in definition.attributes() {
        for (element, values) in slot
            .default
            .into_iter()
            .flat_map(|it| program.literal_elements(it))
        {
            let draft = drafts
                .iter()
                .copied()
                .find(|it| it.element.id == element.id);
            if let Some(Err(problem)) = draft.or(element.model(context)).map(|it| it.check(&values))
            {
                return Err(format!(
                    "the default of '{}' is invalid: '{element}' {problem}",
                    slot.name
                ));
            }
        }
    }
    Ok(())
}

fn register(draft: Draft, model: DialectModel) -> Result<()> {
    let model = Arc::new(model);
    draft.register(&model);
    model.elements.iter().for_each(|it| it.register());
    model
        .ops
        .iter()
        .for_each(|op| op.register(&model.schema.name));
    model.ops.iter().try_for_each(|op| op.state_interfaces())
}
