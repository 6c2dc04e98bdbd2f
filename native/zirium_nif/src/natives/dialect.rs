//! Dialects that are defined at run time, in IRDL or Slang.

use super::{Checked, checked};
use crate::session::{Bytes, Call, Choice, FromTerm, IntoTerm, Module, Plain};
use crate::terms::{Error, Parts, Result, atoms, kinds};
use rustler::{NifUnitEnum, Term};
use zirium_mlir::builtin::TypeForm;
use zirium_mlir::dialect::schema::{Count, DialectSchema, Kind};
use zirium_mlir::dialect::{
    self, DialectModel, Directive, ElementModel, Field, Fields, Item, Part, Subject, irdl,
};
use zirium_mlir::{Attribute, Context, Diagnostic, Location, Op, refuse};

natives! {
    quick: [element_create / 5, declared_field / 3, declared_fields / 1, declared_operands / 2, declared_attributes / 2, attribute_cases / 1],
    job: [irdl_write / 2, irdl_problems / 2, irdl_load / 2, irdl_to_cpp / 3],
}

/// IRDL as `{text_or_bytecode, file_name}`, or as IR.
enum Source<'a> {
    Bytes(&'a [u8], &'a [u8]),
    Ir(Op),
}

impl<'a> FromTerm<'a> for Source<'a> {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        if term.is_tuple() {
            return call
                .decode(term)
                .map(|(bytes, name)| Self::Bytes(bytes, name));
        }
        call.decode(term).map(Self::Ir)
    }
}

impl Source<'_> {
    /// Makes MLIR's refusal of the schemas, or of what `work` does with them, a result.
    fn with_schemas<T>(
        self,
        call: &mut Call,
        work: impl FnOnce(Location, Vec<DialectSchema>) -> zirium_mlir::Result<T>,
    ) -> Result<Checked<T>> {
        let context = call.context();
        let (location, schemas) = match self {
            Self::Ir(op) => (op.location(), irdl::read(op)),
            Self::Bytes(bytes, name) => {
                let schemas = call.with_callbacks(|| irdl::parse(context, bytes, name))?;
                (Location::file(context, name, 0, 0), schemas)
            }
        };
        let outcome = call.with_callbacks(|| work(location, schemas?))?;
        checked(outcome.map_err(Error::from), location)
    }
}

fn irdl_write(call: &mut Call, context: Context, schemas: Vec<DialectSchema>) -> Result<Module> {
    let location = schemas
        .first()
        .map_or(Location::unknown(context), |it| it.place.0);
    let module = irdl::write(location, &schemas)?;
    call.adopt(module);
    Ok(Module(module))
}

fn irdl_problems(
    call: &mut Call,
    context: Context,
    schema: DialectSchema,
) -> Result<Checked<Plain<Vec<Option<String>>>>> {
    let found = call.with_callbacks(|| dialect::problems(context, &schema))?;
    checked(found.map(Plain).map_err(Error::from), schema.place.0)
}

fn irdl_load(call: &mut Call, context: Context, source: Source) -> Result<Checked<Vec<String>>> {
    source.with_schemas(call, |_, schemas| {
        dialect::load(context, &schemas)?;
        Ok(schemas.into_iter().map(|schema| schema.name).collect())
    })
}

type Translation = (Bytes<Vec<u8>>, Vec<Diagnostic>);

fn irdl_to_cpp(
    call: &mut Call,
    _: Context,
    source: Source,
    skeleton: bool,
) -> Result<Checked<Translation>> {
    source.with_schemas(call, |location, schemas| {
        let (code, warnings) = irdl::to_cpp(location, schemas, skeleton)?;
        Ok((Bytes(code), warnings))
    })
}

pub fn loaded(context: Context, dialect: &str) -> Result<&'static DialectModel> {
    match context.dialect_model(dialect) {
        Some(model) => Ok(model),
        None => refuse!(
            "the dialect \"{dialect}\" is not loaded in this context: call Beaver.Slang.load/2 first"
        ),
    }
}

fn element_create(
    call: &mut Call,
    context: Context,
    Choice(kind): Choice<Kind>,
    dialect: &str,
    name: &str,
    parameters: Vec<Subject>,
) -> Result<Subject> {
    let model = loaded(context, dialect)?.element(kind, name)?;
    let parameters: Vec<_> = parameters
        .into_iter()
        .map(Subject::into_attribute)
        .collect();
    // Wording a refusal prints the parameters, which may be large and deep.
    let element = match model.is_light() && model.accepts(&parameters) {
        true => model.create(&parameters)?,
        false => call.with_callbacks(|| model.create(&parameters))??,
    };
    call.check_built(element)?;
    Ok(element)
}

impl<'a> IntoTerm<'a> for Part {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        match self {
            Part::Value(value) => value.into_term(call),
            Part::Type(ty) => ty.into_term(call),
            Part::Attribute(attribute) => attribute.into_term(call),
            Part::Plain(attribute) => (atoms::plain(), attribute).into_term(call),
            Part::Operand(position) => format!("%{position}").into_term(call),
            Part::Region(region) => region.into_term(call),
            Part::Block(block) => block.into_term(call),
        }
    }
}

impl<'a> IntoTerm<'a> for Field {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        match self {
            Field::One(part) => part.into_term(call),
            Field::Many(parts) => parts.into_term(call),
        }
    }
}

impl<'a> IntoTerm<'a> for Directive {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        let arguments = self
            .arguments
            .into_iter()
            .map(|it| (it.0, Choice(it.1), it.2));
        (self.owner, self.name, arguments.collect::<Vec<_>>()).into_term(call)
    }
}

impl<'a> FromTerm<'a> for Fields {
    fn from_term(call: &mut Call<'a>, subject: Term<'a>) -> Result<Self> {
        let kinds = [kinds::operation(), kinds::ty(), kinds::attribute()];
        Ok(
            if Parts::read(subject, &kinds)?.kind == kinds::operation() {
                Fields::of_op(call.decode(subject)?)
            } else {
                Fields::of_element(call.decode(subject)?)
            }?,
        )
    }
}

fn declared_field<'a>(
    call: &mut Call<'a>,
    fields: Fields,
    name: &str,
    owner: Option<&str>,
) -> Result<Term<'a>> {
    if let Some(owner) = owner.filter(|&owner| owner != fields.owner) {
        refuse!("expected '{owner}', got '{}'", fields.owner);
    }
    Ok(match fields.take(name)? {
        Field::One(part) => part.into_term(call),
        Field::Many(parts) => call.collect(parts.into_iter())?.into_term(call),
    })
}

fn declared_fields(call: &mut Call, fields: Fields) -> Result<Vec<(&'static str, Field)>> {
    let parts = fields.entries.iter().flat_map(|it| match &it.1 {
        Field::One(part) => part.as_slice(),
        Field::Many(parts) => parts,
    });
    call.collect(parts)?;
    Ok(fields.entries)
}

/// The operand groups of a declared op, and whether it keeps their sizes in an attribute.
type Operands = (Vec<(&'static str, Choice<Count>)>, bool);

fn declared_operands(_: &mut Call, context: Context, name: &str) -> Result<Option<Operands>> {
    Ok(context
        .registered_op(name)
        .and_then(|name| name.model())
        .map(|model| {
            let slots = model.shape().operands.iter();
            let stock = |count| {
                if count == Count::Mixed {
                    Count::Variadic
                } else {
                    count
                }
            };
            let groups = slots.map(|slot| (slot.name.as_str(), Choice(stock(slot.count))));
            (groups.collect(), model.has_operand_segments())
        }))
}

/// As in `Beaver.MLIR.ODS.AttributeRecord`.
#[derive(NifUnitEnum)]
enum ValueKind {
    Any,
    Array,
    Boolean,
    DenseArray,
    Elements,
    Enum,
    Float,
    Integer,
    String,
    Symbol,
    Unit,
}

/// What each attribute of a declared op takes, for making it of a plain value.
fn declared_attributes<'a>(
    call: &mut Call<'a>,
    context: Context,
    name: &str,
) -> Result<Option<Vec<(&'static str, Term<'a>)>>> {
    let Some(model) = context.registered_op(name).and_then(|name| name.model()) else {
        return Ok(None);
    };
    let all = model.attributes().map(|(slot, notation)| {
        let item = value_kind(call, &notation.item);
        let kind =
            (0..notation.lists).fold(item, |it, _| (Plain(ValueKind::Array), it).into_term(call));
        (slot.name.as_str(), kind)
    });
    Ok(Some(all.collect()))
}

fn value_kind<'a>(call: &mut Call<'a>, item: &Item) -> Term<'a> {
    let bare = match item {
        Item::Typed(ty) => match TypeForm::of(*ty) {
            TypeForm::Integer(1, _) => ValueKind::Boolean,
            TypeForm::Integer(..) | TypeForm::Index => {
                return (Plain(ValueKind::Integer), *ty).into_term(call);
            }
            TypeForm::Float(_) => return (Plain(ValueKind::Float), *ty).into_term(call),
            TypeForm::Tensor { .. } | TypeForm::Vector { .. } => {
                return (Plain(ValueKind::Elements), *ty).into_term(call);
            }
            _ => ValueKind::Any,
        },
        Item::DenseArray(ty) => return (Plain(ValueKind::DenseArray), *ty).into_term(call),
        Item::Enum(element) => {
            let cases = element
                .cases
                .as_ref()
                .map(|it| (it.all.clone(), it.are_bits));
            return (
                Plain(ValueKind::Enum),
                &*element.dialect,
                &*element.name,
                cases,
            )
                .into_term(call);
        }
        Item::String => ValueKind::String,
        Item::Symbol => ValueKind::Symbol,
        Item::Unit => ValueKind::Unit,
        Item::Any | Item::Named(_) => ValueKind::Any,
    };
    Plain(bare).into_term(call)
}

/// For an enum of a run-time dialect: whether it is one of bits, and the cases that it has.
fn attribute_cases(
    _: &mut Call,
    attribute: Attribute,
) -> Result<Option<(bool, Vec<&'static str>)>> {
    let instance = Subject::Attribute(attribute);
    Ok(ElementModel::of(instance).and_then(|it| it.cases_of(instance)))
}
