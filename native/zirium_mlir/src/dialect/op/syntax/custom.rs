//! `custom<Name>(...)`, whose text the dialect's callbacks read and write.

use super::OpModel;
use crate::dialect::interfaces::Methods;
use crate::dialect::interfaces::table::{ParseDirective, PrintDirective};
use crate::dialect::schema::Count;
use crate::dialect::{Field, Subject};
use crate::{Error, Result, ensure};
use zirium_syntax::format::{Arity, Custom, CustomArgument, Format};

/// What a callback is told of the directive that it serves.
pub struct Directive {
    pub op: String,
    pub name: String,
    /// `operands`, `types` or `attribute`; how many; and an attribute's name.
    pub arguments: Vec<(&'static str, Count, Option<String>)>,
}

/// For each argument: the names of its operands, or else its types or its attribute.
pub type Values = Vec<(Vec<String>, Vec<Subject>)>;

impl Directive {
    pub(super) fn new(model: &OpModel, format: &Format, custom: &Custom) -> Self {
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
            op: model.name.clone(),
            name: custom.name.clone(),
            arguments: arguments.collect(),
        }
    }

    /// The values at the start of `text`, and how many bytes they take. `None` if it declines.
    pub(super) fn parse(self, model: &OpModel, text: &str) -> Result<Option<(Values, usize)>> {
        let (name, arguments) = (self.name.clone(), self.arguments.clone());
        let ask = || methods(model).consult::<ParseDirective>((model.context, self, text.into()));
        let Some((values, length)) = super::super::properties::suspended(ask)?.flatten() else {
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

    pub(super) fn print(self, model: &OpModel, values: Vec<Field>) -> Result<String> {
        let text = methods(model).consult::<PrintDirective>((model.context, self, values))?;
        text.ok_or_else(|| Error::invalid("its dialect has no custom directives"))
    }
}

fn methods(model: &OpModel) -> &'static Methods {
    let dialect = model.name.split('.').next().unwrap_or_default();
    &model
        .context
        .dialect_model(dialect)
        .expect("the op is registered")
        .methods
}
