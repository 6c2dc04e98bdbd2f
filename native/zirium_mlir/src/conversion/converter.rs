//! Type conversions, and the ops that bridge old types and new.

use super::progress::Progress;
use super::{Answer, Converter, Materialization};
use crate::ffi::conversion::OwnedConverter;

use crate::{Diagnostic, Type, Value};
use std::rc::Rc;

/// Gives the types that replace one, or declines.
pub type Convert = Box<dyn Fn(Type) -> Answer<Option<Vec<Type>>>>;
/// Gives values of the wanted types, or declines.
pub type Materialize = Box<dyn Fn(&Materialization<'_>) -> Answer<Option<Vec<Value>>>>;

/// In each list the last entry is asked first.
#[derive(Default)]
pub struct ConverterRules {
    pub conversions: Vec<Convert>,
    pub sources: Vec<Materialize>,
    pub targets: Vec<Materialize>,
}

impl Converter {
    pub fn is_legal(self, ty: Type) -> bool {
        self.convert(ty).is_some_and(|converted| converted == [ty])
    }
}

impl OwnedConverter {
    pub(super) fn new(rules: ConverterRules, progress: &Rc<Progress>) -> Self {
        let materializer = |rules: Vec<Materialize>| {
            let progress = Rc::clone(progress);
            move |request: &Materialization<'_>| {
                materialize(&rules, request, &progress).unwrap_or_default()
            }
        };
        let (conversions, progress) = (rules.conversions, Rc::clone(progress));
        let convert = move |ty| convert(&conversions, ty, &progress);
        Self::create(
            convert,
            materializer(rules.sources),
            materializer(rules.targets),
        )
    }
}

fn convert(conversions: &[Convert], ty: Type, progress: &Progress) -> Option<Vec<Type>> {
    if conversions.is_empty() {
        return Some(vec![ty]);
    }
    let mut answers = conversions.iter().rev();
    let converted = answers.find_map(|convert| progress.ask(|| convert(ty)).flatten());
    if converted.is_none() {
        progress.note_declined(ty);
    }
    converted
}

fn materialize(
    rules: &[Materialize],
    request: &Materialization<'_>,
    progress: &Progress,
) -> Option<Vec<Value>> {
    if progress.is_doomed() {
        return None;
    }
    // The driver's own cast, which the outputs replace.
    let cast = request.rewriter.point().and_then(|point| point.before);
    let mut answers = rules.iter().rev();
    let outputs = answers.find_map(|rule| progress.ask(|| rule(request)).flatten())?;
    let types: Vec<_> = outputs.iter().map(|value| value.ty()).collect();
    let problem = if types != request.types {
        let (found, wanted) = (list(&types), list(request.types));
        format!("a materialization gave ({found}), but ({wanted}) was asked for")
    } else if cast.is_some() && outputs.iter().any(|value| value.defining_op() == cast) {
        "a materialization gave the very cast that it is to replace".into()
    } else {
        progress.props.hold(request.inputs, request.location);
        return Some(outputs);
    };
    progress.stop_with(Diagnostic::error(request.location, problem));
    None
}

fn list(types: &[Type]) -> String {
    let texts: Vec<_> = types.iter().map(Type::to_string).collect();
    texts.join(", ")
}
