//! The formats of Slang ops.

use crate::session::{Call, Plain};
use crate::terms::Result;
use rustler::{NifMap, NifUnitEnum};
use zirium_mlir::{Context, refuse};
use zirium_syntax::format::{
    Arity, AttributeField, Constraint, Field, Fields, Format, FormatError, Vocabulary,
};
use zirium_syntax::registry::Config;

natives!(early: [format_check / 1], job: [format_attach / 2, format_export / 1]);

#[derive(Clone, Copy, NifUnitEnum)]
enum Count {
    Single,
    Optional,
    Variadic,
    Mixed,
}

#[derive(Clone, Copy, NifUnitEnum)]
enum Inference {
    Exact,
    Built,
    Same,
    Holding,
    Other,
}

/// An op's formats, with what they need to know of it.
#[derive(NifMap)]
struct Syntax {
    name: String,
    formats: Vec<String>,
    constraints: Vec<(Inference, Vec<usize>)>,
    operands: Vec<(String, usize, Count)>,
    results: Vec<(String, usize, Count)>,
    /// Each with its constraint, whether it is optional, and whether it is a unit attribute.
    attributes: Vec<(String, usize, bool, bool)>,
    regions: Vec<String>,
    successors: Vec<(String, Count)>,
    has_one_type: bool,
    is_constant: bool,
}

impl From<Count> for Arity {
    fn from(count: Count) -> Self {
        match count {
            Count::Single => Self::Single,
            Count::Optional => Self::Optional,
            Count::Variadic | Count::Mixed => Self::Variadic,
        }
    }
}

impl Syntax {
    fn fields(&self) -> Fields {
        let field = |(name, constraint, count): &(String, usize, Count)| Field {
            name: name.clone(),
            arity: (*count).into(),
            is_mixed: matches!(count, Count::Mixed),
            constraint: *constraint,
        };
        let attributes = self.attributes.iter().cloned();
        let constraints = self.constraints.iter().cloned();
        let constraints = constraints.map(|(inference, parts)| match inference {
            Inference::Exact => Constraint::Exact,
            Inference::Built => Constraint::Built(parts),
            Inference::Same => Constraint::Same(parts),
            Inference::Holding => Constraint::Holding(parts),
            Inference::Other => Constraint::Other,
        });
        let attribute = |(name, constraint, is_optional, is_unit)| AttributeField {
            name,
            is_optional,
            is_unit,
            constraint,
        };
        Fields {
            constraints: constraints.collect(),
            operands: self.operands.iter().map(field).collect(),
            results: self.results.iter().map(field).collect(),
            attributes: attributes.map(attribute).collect(),
            regions: self.regions.clone(),
            successors: (self
                .successors
                .iter()
                .map(|(name, count)| (name.clone(), (*count).into())))
            .collect(),
            has_one_type: self.has_one_type,
            is_constant: self.is_constant,
        }
    }

    /// An error comes with the index of its format.
    fn compile(&self, fields: &Fields) -> std::result::Result<Vec<Format>, (usize, FormatError)> {
        let compile = |(index, text): (usize, &String)| {
            Format::compile(text, Vocabulary::Declared(fields), "callee")
                .map_err(|error| (index, error))
        };
        self.formats.iter().enumerate().map(compile).collect()
    }

    fn compiled(&self) -> Result<(Fields, Vec<Format>)> {
        let fields = self.fields();
        match self.compile(&fields) {
            Ok(formats) => Ok((fields, formats)),
            Err((_, error)) => refuse!("invalid format for '{}', {error}", self.name),
        }
    }
}

/// The index, the column and the rule of the first mistake.
fn format_check(
    _: &mut Call,
    Plain(syntax): Plain<Syntax>,
) -> Result<Option<(usize, usize, String)>> {
    let mistake = syntax.compile(&syntax.fields()).err();
    Ok(mistake.map(|(index, error)| (index, error.column, error.rule)))
}

fn format_attach(_: &mut Call, context: Context, Plain(syntax): Plain<Syntax>) -> Result<()> {
    let (fields, formats) = syntax.compiled()?;
    match context
        .registered_op(&syntax.name)
        .and_then(|name| name.model())
    {
        Some(model) => Ok(model.set_formats(&fields, formats)?),
        None => refuse!("'{}' was not loaded from a schema", syntax.name),
    }
}

/// Registry JSON with the formats that a registry can express.
fn format_export(_: &mut Call, ops: Vec<Plain<Syntax>>) -> Result<String> {
    let mut config = Config::default();
    for Plain(syntax) in ops {
        let (fields, formats) = syntax.compiled()?;
        let portable: Vec<_> = formats
            .iter()
            .filter_map(|it| it.portable(&fields))
            .collect();
        if !portable.is_empty() {
            config.add_formats(syntax.name, portable);
        }
    }
    Ok(config.to_json())
}
