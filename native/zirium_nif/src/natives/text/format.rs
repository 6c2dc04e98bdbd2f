//! The formats of Slang ops, types and attributes.

use crate::session::{Call, Plain};
use crate::terms::Result;
use rustler::{NifMap, NifTaggedEnum, NifUnitEnum};
use zirium_mlir::{Context, refuse};
use zirium_syntax::format::{
    Arity, AttributeField, Constraint, Field, Fields, Format, FormatError, Grammar, Outline,
    Parameter, ParameterFormat, Spelling, Vocabulary,
};
use zirium_syntax::registry::Config;

natives!(early: [format_check / 1, format_check_element / 3], job: [format_attach / 2, format_export / 1]);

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

/// As [`Outline`].
#[derive(Clone, NifTaggedEnum)]
enum Look {
    Any,
    Named(String),
    Declared(String, Vec<String>),
    Typed,
    DenseArray,
    Either(Vec<usize>),
    Both(Vec<usize>),
}

fn spellings(looks: &[Look]) -> Vec<Spelling> {
    Spelling::all(looks.iter().cloned().map(|it| match it {
        Look::Any => Outline::Any,
        Look::Named(name) => Outline::Named(name),
        Look::Declared(name, keywords) => Outline::Declared(name, keywords),
        Look::DenseArray => Outline::DenseArray,
        Look::Typed => Outline::Typed,
        Look::Either(parts) => Outline::Either(parts),
        Look::Both(parts) => Outline::Both(parts),
    }))
}

/// An op's formats, with what they need to know of it.
#[derive(NifMap)]
struct Syntax {
    name: String,
    formats: Vec<String>,
    constraints: Vec<(Inference, Vec<usize>)>,
    operands: Vec<(String, usize, Count)>,
    results: Vec<(String, usize, Count)>,
    looks: Vec<Look>,
    /// Each with its constraint, and whether it is optional, a unit attribute, and printed short.
    attributes: Vec<(String, usize, bool, bool, bool)>,
    regions: Vec<(String, Count)>,
    successors: Vec<(String, Count)>,
    has_one_type: bool,
    is_constant: bool,
    computes_results: bool,
    has_implicit_terminator: bool,
    lacks_functions: bool,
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
        let spellings = spellings(&self.looks);
        let groups =
            |all: &[(String, Count)]| all.iter().map(|it| (it.0.clone(), it.1.into())).collect();
        let attribute =
            |(name, constraint, is_optional, is_unit, is_short): (_, usize, _, _, _)| {
                AttributeField {
                    is_short,
                    spelling: spellings[constraint].clone(),
                    name,
                    is_optional,
                    is_unit,
                    constraint,
                }
            };
        Fields {
            constraints: constraints.collect(),
            operands: self.operands.iter().map(field).collect(),
            results: self.results.iter().map(field).collect(),
            attributes: attributes.map(attribute).collect(),
            regions: groups(&self.regions),
            successors: groups(&self.successors),
            has_one_type: self.has_one_type,
            is_constant: self.is_constant,
            computes_results: self.computes_results,
            lacks_functions: self.lacks_functions,
            has_implicit_terminator: self.has_implicit_terminator,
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

#[derive(NifTaggedEnum)]
enum Finding {
    /// The index of the format, the column and the rule.
    Mistake(usize, usize, String),
    /// The index of the format, the explanation, and whether it is an error.
    Ambiguity(usize, String, bool),
    /// A custom directive's name, and how many arguments it has.
    Directive(String, usize),
}

fn format_check(_: &mut Call, Plain(syntax): Plain<Syntax>) -> Result<Plain<Vec<Finding>>> {
    let fields = syntax.fields();
    let grammar = match syntax.compile(&fields) {
        Ok(formats) => Grammar::new(formats),
        Err((index, error)) => {
            return Ok(Plain(vec![Finding::Mistake(
                index,
                error.column,
                error.rule,
            )]));
        }
    };
    let customs = grammar.formats.iter().flat_map(Format::customs);
    let customs = customs.map(|it| Finding::Directive(it.name.clone(), it.arguments.len()));
    let ambiguity = grammar
        .ambiguity(&fields)
        .map(|it| Finding::Ambiguity(it.format, it.explanation, it.is_error));
    Ok(Plain(customs.chain(ambiguity).collect()))
}

/// Each parameter has its constraint, and whether it is optional.
fn format_check_element(
    _: &mut Call,
    format: &str,
    Plain(looks): Plain<Vec<Look>>,
    Plain(parameters): Plain<Vec<(String, usize, bool)>>,
) -> Result<Plain<Vec<Finding>>> {
    let spellings = spellings(&looks);
    let parameter = |(name, id, is_optional): (_, usize, _)| Parameter {
        name,
        is_optional,
        spelling: spellings[id].clone(),
    };
    let directive =
        |(name, members): (&str, &[usize])| Finding::Directive(name.into(), members.len());
    Ok(Plain(
        match ParameterFormat::compile(format, parameters.into_iter().map(parameter).collect()) {
            Ok(format) => format.customs().map(directive).collect(),
            Err(error) => vec![Finding::Mistake(0, error.column, error.rule)],
        },
    ))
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
