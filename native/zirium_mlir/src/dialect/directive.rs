//! `custom<Name>(...)`, whose text the dialect's callbacks read and write.

use crate::dialect::interfaces::Methods;
use crate::dialect::interfaces::table::{ParseDirective, ParseParameters, PrintDirective};
use crate::dialect::schema::Count;
use crate::dialect::{Field, Subject};
use crate::{Context, Error, Result, ensure};
use zirium_syntax::format::{Arity, Custom, CustomArgument, Format};

/// What a callback is told of the directive that it serves.
pub struct Directive {
    /// The op, or the type or attribute with its sigil.
    pub owner: String,
    pub name: String,
    /// `operands`, `types`, `attribute` or `parameter`; how many; and the name of those two.
    pub arguments: Vec<(&'static str, Count, Option<String>)>,
}

/// For each argument: the names of its operands, or else its types or its attribute.
pub type Values = Vec<(Vec<String>, Vec<Subject>)>;

impl Directive {
    pub(super) fn of_op(op: &str, format: &Format, custom: &Custom) -> Self {
        let count = |arity| match arity {
            Arity::Single => Count::Single,
            Arity::Optional => Count::Optional,
            Arity::Variadic => Count::Variadic,
        };
        let arguments = custom.arguments.iter().map(|&it| match it {
            CustomArgument::Operands(_, arity) => ("operands", count(arity), None),
            CustomArgument::Types(_, arity) => ("types", count(arity), None),
            CustomArgument::Attribute(index) => (
                "attribute",
                Count::Optional,
                Some(format.attributes()[index].name.clone()),
            ),
        });
        Self {
            owner: op.into(),
            name: custom.name.clone(),
            arguments: arguments.collect(),
        }
    }

    /// The values at the start of `text`, and how many bytes they take. `None` if it declines.
    pub(super) fn parse(self, context: Context, text: &str) -> Result<Option<(Values, usize)>> {
        let (name, arguments) = (self.name.clone(), self.arguments.clone());
        let (methods, is_of_op) = (self.methods(context), !self.owner.starts_with(['!', '#']));
        let ask = || match is_of_op {
            true => methods.consult::<ParseDirective>((context, self, text.into())),
            false => methods.consult::<ParseParameters>((context, self, text.into())),
        };
        let Some((values, length)) = super::properties::suspended(ask)?.flatten() else {
            return Ok(None);
        };
        let fits = |((kind, count, _), (names, subjects)): (
            &(&str, Count, _),
            &(Vec<_>, Vec<Subject>),
        )| {
            count.allows(names.len() + subjects.len())
                && (*kind != "types" || subjects.iter().all(|it| it.as_type().is_some()))
        };
        ensure!(
            values.len() == arguments.len() && arguments.iter().zip(&values).all(fits),
            "custom<{name}> gave values that do not fit its arguments"
        );
        Ok(Some((values, length)))
    }

    pub(super) fn print(self, context: Context, values: Vec<Field>) -> Result<String> {
        let text = super::properties::suspended(|| {
            self.methods(context)
                .consult::<PrintDirective>((context, self, values))
        })?;
        text.ok_or_else(|| Error::invalid("its dialect has no custom directives"))
    }

    fn methods(&self, context: Context) -> &'static Methods {
        let name = self.owner.trim_start_matches(['!', '#']);
        let dialect = context.dialect_model(name.split('.').next().unwrap_or_default());
        &dialect.expect("its owner is registered").methods
    }
}
