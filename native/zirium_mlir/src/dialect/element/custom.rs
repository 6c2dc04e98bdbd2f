//! The custom directives in the format of a type or an attribute.

use super::{ElementModel, parameters_of};
use crate::dialect::directive::Directive;
use crate::dialect::interfaces::Interface;
use crate::dialect::schema::Count;
use crate::dialect::{Field, Subject};
use crate::{Attribute, Result, ensure};
use zirium_syntax::format::ParameterFormat;

impl ElementModel {
    pub(super) fn has_directives(&self) -> bool {
        self.format.iter().any(|it| it.customs().next().is_some())
    }

    /// A dialect from IRDL has no functions for directives, and so uses the standard form.
    pub(super) fn format(&self) -> Option<&ParameterFormat> {
        let dialect = || self.context.dialect_model(&self.element.dialect);
        let is_served = || dialect().is_some_and(|it| it.methods.implements(Interface::Directives));
        self.format
            .as_ref()
            .filter(|_| !self.has_directives() || is_served())
    }

    fn directive(&self, name: &str, members: &[usize]) -> Directive {
        let argument = |&it: &usize| {
            (
                "parameter",
                Count::Single,
                Some(self.shape.parameters[it].name.clone()),
            )
        };
        Directive {
            owner: self.element.to_string(),
            name: name.into(),
            arguments: members.iter().map(argument).collect(),
        }
    }

    /// The parameters at the start of `text`, and how many bytes they take.
    pub(super) fn read_custom(
        &self,
        name: &str,
        members: &[usize],
        text: &str,
    ) -> Result<(Vec<Attribute>, usize)> {
        let Some((values, length)) = self.directive(name, members).parse(self.context, text)?
        else {
            crate::refuse!("expected {name}");
        };
        let values = values.into_iter().flat_map(|it| it.1);
        Ok((values.map(Subject::into_attribute).collect(), length))
    }

    /// The text of each directive. It is kept from when the instance is made, since printing happens
    /// in places that can neither call back nor fail.
    pub(super) fn custom_texts(&self, instance: Subject) -> Result<Vec<String>> {
        if let Some(texts) = self.texts.lock().get(&instance) {
            return Ok(texts.clone());
        }
        let text = |(name, members): (&str, &[usize])| {
            let fields = members
                .iter()
                .map(|&it| Field::One(self.parameter(instance, it)));
            let text = self
                .directive(name, members)
                .print(self.context, fields.collect())?;
            let (text, own) = (
                text.trim(),
                members.iter().map(|&it| parameters_of(instance)[it]),
            );
            let read = self.read_custom(name, members, text);
            ensure!(
                read.is_ok_and(|it| own.eq(it.0) && it.1 == text.len()),
                "custom<{name}> of '{}' does not read back what it prints: {text}",
                self.element
            );
            Ok(text.to_owned())
        };
        let Some(format) = self.format() else {
            return Ok(Vec::new());
        };
        let texts: Vec<_> = format.customs().map(text).collect::<Result<_>>()?;
        self.texts.lock().insert(instance, texts.clone());
        Ok(texts)
    }
}
