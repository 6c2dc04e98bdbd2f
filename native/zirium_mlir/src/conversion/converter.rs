//! Type conversions, and the ops that bridge old types and new.

use super::progress::Progress;
use super::{Answer, Converter, Materialization};
use crate::ffi::conversion::OwnedConverter;

use crate::edit::is_cast;
use crate::{Diagnostic, Op, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// Gives the types that replace a type, or those for a value, or declines.
pub type Convert<T> = Box<dyn Fn(T) -> Answer<Option<Vec<Type>>>>;
/// Gives values of the wanted types, or declines.
pub type Materialize = Box<dyn Fn(&Materialization<'_>) -> Answer<Option<Vec<Value>>>>;

/// In each list the last entry is asked first.
#[derive(Default)]
pub struct ConverterRules {
    pub conversions: Vec<Convert<Type>>,
    pub value_conversions: Vec<Convert<Value>>,
    pub sources: Vec<Materialize>,
    pub targets: Vec<Materialize>,
}

struct Conversions {
    of_types: Vec<Convert<Type>>,
    of_values: Vec<Convert<Value>>,
    progress: Rc<Progress>,
    /// MLIR keeps no answers once a conversion sees values.
    answers: RefCell<FxHashMap<Type, Option<Vec<Type>>>>,
    /// Those that the IR came with, if conversions see values.
    first_casts: FxHashSet<Op>,
    /// The converter itself, if it is LLVM's.
    llvm: Cell<Option<Converter>>,
}

impl OwnedConverter {
    pub(super) fn new(
        rules: ConverterRules,
        root: Op,
        is_llvm: bool,
        progress: &Rc<Progress>,
    ) -> Self {
        let materializer = |rules: Vec<Materialize>| {
            let progress = Rc::clone(progress);
            move |request: &Materialization<'_>| {
                materialize(&rules, request, &progress).unwrap_or_default()
            }
        };
        let (llvm, mut first_casts) = (is_llvm.then(|| root.context()), FxHashSet::default());
        if !rules.value_conversions.is_empty() {
            root.walk(|op| first_casts.extend(is_cast(op).then_some(op)));
        }
        let conversions = Rc::new(Conversions {
            first_casts,
            of_types: rules.conversions,
            of_values: rules.value_conversions,
            progress: Rc::clone(progress),
            answers: RefCell::default(),
            llvm: Cell::new(None),
        });
        let shared = Rc::clone(&conversions);
        let (sources, targets) = (materializer(rules.sources), materializer(rules.targets));
        let converter = Self::create(llvm, move |ty| shared.of_type(ty), sources, targets);
        conversions.llvm.set(llvm.map(|_| converter.get()));
        if !conversions.of_values.is_empty() {
            converter.see_values(move |value| conversions.of_value(value));
        }
        converter
    }
}

impl Conversions {
    fn of_type(&self, ty: Type) -> Option<Vec<Type>> {
        if let Some(known) = self.answers.borrow().get(&ty) {
            return known.clone();
        }
        // So a type that comes round again, as one that is kept does, is left to LLVM's converter.
        self.answers.borrow_mut().insert(ty, None);
        let converted = match self.of_types.is_empty() {
            true => Some(vec![ty]),
            false => self.ask(&self.of_types, ty),
        };
        let converted = converted.and_then(|it| self.onward(it));
        if converted.is_none() && self.llvm.get().is_none() {
            self.progress.note_declined(ty);
        }
        self.answers.borrow_mut().insert(ty, converted.clone());
        converted
    }

    fn of_value(&self, value: Value) -> Option<Vec<Type>> {
        let types = match value
            .defining_op()
            .filter(|&it| self.stands_in(it, value.ty()))
        {
            Some(cast) => cast.operands().map(Value::ty).collect(),
            None => self.ask(&self.of_values, value)?,
        };
        self.onward(types)
    }

    /// Without rollback a replaced value has gone, and a cast of its replacements is in its place.
    /// The driver's other casts go the opposite way, to a type that their input converts to.
    fn stands_in(&self, op: Op, ty: Type) -> bool {
        let converts_to_it = |input: Value| {
            let converted = self.of_value(input).or_else(|| self.of_type(input.ty()));
            converted.is_some_and(|it| it.contains(&ty))
        };
        !self.progress.rollback
            && is_cast(op)
            && !self.first_casts.contains(&op)
            && !op.operands().any(converts_to_it)
    }

    fn ask<T: Copy>(&self, conversions: &[Convert<T>], subject: T) -> Option<Vec<Type>> {
        let mut latest_first = conversions.iter().rev();
        latest_first.find_map(|convert| self.progress.ask(|| convert(subject)).flatten())
    }

    /// LLVM's converter takes what the conversions gave the rest of the way.
    fn onward(&self, types: Vec<Type>) -> Option<Vec<Type>> {
        let Some(llvm) = self.llvm.get() else {
            return Some(types);
        };
        let lists = types.into_iter().map(|ty| llvm.convert(ty));
        Some(lists.collect::<Option<Vec<_>>>()?.concat())
    }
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
