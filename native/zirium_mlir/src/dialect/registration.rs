//! Loads schemas into a context: all of them, or none.

use super::constraint::{Catalog, Entry};
use super::element::{Element, ElementDefinition};
use super::schema::{Constraint, DialectSchema, Kind, Reference, Shape};
use super::{DialectModel, ElementModel, OpModel, builtin, check, fault};
use crate::ffi::{Closure, Kept, Sink, Slice};
use crate::rewrite::PatternSet;
use crate::{Attribute, Context, Location, Op, Result, Type};
use std::sync::Arc;

entity!(DraftDialect);

#[repr(C)]
struct UnknownName<'a> {
    name: Slice<'a, u8>,
    is_type: bool,
    message: Sink<'a, u8>,
}

#[repr(C)]
struct Materialization {
    value: Attribute,
    ty: Type,
    location: Location,
}

impl DraftDialect {
    shim! {
        fn create(context: Context, name: &str) -> DraftDialect = zirium_dialect_draft;
        fn discard(self) = zirium_dialect_discard;
        fn add_element(self, name: &str, is_type: bool) -> ElementDefinition
            = zirium_dialect_draft_element;
        fn register(
            self,
            model: Kept<DialectModel>,
            explain: Closure<'static, UnknownName<'_>>,
            materialize: Closure<'static, Materialization, Option<Op>>,
            add_patterns: Closure<'static, PatternSet>,
        ) = zirium_dialect_register;
    }
}

/// A dialect whose types and attributes have identities, but which its context does not know.
struct Draft(Option<DraftDialect>);

impl Drop for Draft {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(DraftDialect::discard);
    }
}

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
    for (schema, (_, ops)) in fresh.iter().zip(&compiled) {
        let definitions = schema.definitions.iter().filter(|it| it.kind().is_none());
        for (definition, op) in definitions.zip(ops) {
            check_defaults(context, op, &elements).map_err(|it| fault(definition.place.0, it))?;
        }
    }

    let parts = drafts.into_iter().zip(entries).zip(compiled);
    for (schema, ((draft, entries), (elements, ops))) in fresh.into_iter().zip(parts) {
        register(
            draft,
            DialectModel::new(schema.clone(), entries, elements, ops),
        );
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
            && builtin::holds_opaque(value)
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
    let dialect = DraftDialect::create(context, &schema.name);
    let entries = schema.definitions.iter().filter_map(|it| {
        let Shape::Element(kind, parameters) = &it.shape else {
            return None;
        };
        let definition = dialect.add_element(it.name(), *kind == Kind::Type);
        Some(Entry {
            symbol: it.symbol.clone(),
            parameters: parameters.len(),
            element: Element::new(definition, *kind, &schema.name, it.name()),
        })
    });
    (Draft(Some(dialect)), entries.collect())
}

type Models = (Vec<Arc<ElementModel>>, Vec<Arc<OpModel>>);

fn compile(catalog: &Catalog<'_>, schema: &DialectSchema, entries: &[Entry]) -> Result<Models> {
    let (mut elements, mut ops) = (Vec::new(), Vec::new());
    for definition in &schema.definitions {
        let program = catalog.compile(definition)?;
        match &definition.shape {
            Shape::Element(_, parameters) => {
                let element = entries[elements.len()].element.clone();
                elements.push(ElementModel::new(element, parameters, program));
            }
            Shape::Op(shape) => {
                let name = format!("{}.{}", schema.name, definition.name());
                ops.push(Arc::new(OpModel::new(
                    catalog.context,
                    name,
                    shape,
                    program,
                )));
            }
        }
    }
    Ok((elements, ops))
}

fn check_defaults(
    context: Context,
    op: &OpModel,
    drafts: &[&ElementModel],
) -> std::result::Result<(), String> {
    for slot in &op.shape().attributes {
        let program = &op.signature.program;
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

fn register(mut draft: Draft, model: DialectModel) {
    let model = Arc::new(model);
    let [explainer, materializer, canonicalizer] = [(); 3].map(|()| model.clone());
    let explain = Closure::shared(move |unknown: &UnknownName<'_>| {
        let kind = if unknown.is_type {
            Kind::Type
        } else {
            Kind::Attribute
        };
        let message = explainer.explain_unknown(kind, &unknown.name.to_text());
        unknown.message.append(message.as_bytes());
    });
    let materialize = Closure::shared(move |it: &Materialization| {
        materializer.materialize(it.value, it.ty, it.location)
    });
    let add_patterns = Closure::shared(move |&set: &PatternSet| {
        canonicalizer.ops.iter().for_each(|op| op.add_patterns(set));
    });
    let dialect = draft.0.take().expect("a draft is registered once");
    dialect.register(Kept::new(&model), explain, materialize, add_patterns);
    model
        .ops
        .iter()
        .for_each(|op| op.register(&model.schema.name));
}
