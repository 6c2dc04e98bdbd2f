//! Type conversions, and the ops that bridge old types and new.

use super::Answer;
use super::progress::Progress;
use crate::edit::Rewriter;
use crate::ffi::{Closure, Sink, Slice};
use crate::{Diagnostic, Location, Type, Value};
use std::rc::Rc;

entity!(
    /// `TypeConverter` in C++.
    pub Converter
);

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

#[repr(C)]
pub struct Materialization<'a> {
    pub rewriter: Rewriter,
    pub types: Slice<'a, Type>,
    pub inputs: Slice<'a, Value>,
    pub location: Location,
    pub original: Option<Type>,
    outputs: Sink<'a, Value>,
}

#[repr(C)]
struct TypeRequest<'a> {
    ty: Type,
    converted: Sink<'a, Type>,
}

pub(super) struct OwnedConverter(pub Converter);

impl Converter {
    shim! {
        fn create(
            convert: Closure<'static, TypeRequest<'static>, bool>,
            source: Closure<'static, Materialization<'static>>,
            target: Closure<'static, Materialization<'static>>,
        ) -> Converter = zirium_converter_create;
        fn destroy(self) = zirium_converter_destroy;
        fn convert_into(self, ty: Type, converted: &mut Vec<Type>) -> bool = zirium_converter_convert;
    }

    /// `None` if every conversion declines. Only the first use of a type asks the conversions.
    pub fn convert(self, ty: Type) -> Option<Vec<Type>> {
        let mut converted = Vec::new();
        self.convert_into(ty, &mut converted).then_some(converted)
    }

    pub fn is_legal(self, ty: Type) -> bool {
        self.convert(ty).is_some_and(|converted| converted == [ty])
    }
}

impl OwnedConverter {
    pub fn new(rules: ConverterRules, progress: &Rc<Progress>) -> Self {
        let materializer = |rules: Vec<Materialize>| {
            let progress = Rc::clone(progress);
            Closure::new(move |request| materialize(&rules, request, &progress))
        };
        let (conversions, progress) = (rules.conversions, Rc::clone(progress));
        Self(Converter::create(
            Closure::new(move |request| convert(&conversions, request, &progress)),
            materializer(rules.sources),
            materializer(rules.targets),
        ))
    }
}

impl Drop for OwnedConverter {
    fn drop(&mut self) {
        self.0.destroy();
    }
}

fn convert(conversions: &[Convert], request: &TypeRequest<'_>, progress: &Progress) -> bool {
    if conversions.is_empty() {
        request.converted.append(&[request.ty]);
        return true;
    }
    let mut answers = conversions.iter().rev();
    let converted = answers.find_map(|convert| progress.ask(|| convert(request.ty)).flatten());
    match &converted {
        Some(types) => request.converted.append(types),
        None => progress.note_declined(request.ty),
    }
    converted.is_some()
}

fn materialize(rules: &[Materialize], request: &Materialization<'_>, progress: &Progress) {
    if progress.is_doomed() {
        return;
    }
    // The driver's own cast, which the outputs replace.
    let cast = request.rewriter.point().and_then(|point| point.before);
    let mut answers = rules.iter().rev();
    let Some(outputs) = answers.find_map(|rule| progress.ask(|| rule(request)).flatten()) else {
        return;
    };
    let types: Vec<_> = outputs.iter().map(|value| value.ty()).collect();
    let problem = if types != *request.types {
        let (found, wanted) = (list(&types), list(&request.types));
        format!("a materialization gave ({found}), but ({wanted}) was asked for")
    } else if cast.is_some() && outputs.iter().any(|value| value.defining_op() == cast) {
        "a materialization gave the very cast that it is to replace".into()
    } else {
        progress.props.hold(&request.inputs, request.location);
        return request.outputs.append(&outputs);
    };
    progress.stop_with(Diagnostic::error(request.location, problem));
}

fn list(types: &[Type]) -> String {
    let texts: Vec<_> = types.iter().map(Type::to_string).collect();
    texts.join(", ")
}
