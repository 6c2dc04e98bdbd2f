//! A conversion's hooks, as calls over the bridge.

use super::rewriter::Types;
use crate::bridge::Callback;
use crate::natives::declared::Source;
use crate::natives::rewrite::miss;
use crate::session::{Access, Call, Failure, Grant, IntoTerm, Lent};
use crate::terms::kinds;
use rustler::Term;
use smallvec::SmallVec;
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use zirium_mlir::conversion::{
    Answer, Convert, Hook, Judge, Materialization, Materialize, Pattern, Step, Stop,
};
use zirium_mlir::edit::{Editor, Mode};
use zirium_mlir::{Context, Location, Op, Severity, Type, Value};

#[derive(Clone, Default)]
pub struct Hooks {
    /// The first, of any callback in the run.
    failure: Rc<RefCell<Option<Failure>>>,
    sees_values: Rc<Cell<bool>>,
    sees_ir: Rc<Cell<bool>>,
}

enum Operands {
    Each(SmallVec<[Value; 4]>),
    Lists(Vec<Vec<Value>>),
}

impl<'a> IntoTerm<'a> for Operands {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        match self {
            Operands::Each(values) => values.into_term(call),
            Operands::Lists(lists) => lists.into_term(call),
        }
    }
}

impl Hooks {
    pub fn take_failure(&self) -> Option<Failure> {
        self.failure.take()
    }

    /// Whether any of the hooks that were made gives its function more than types.
    pub fn sees_ir(&self) -> bool {
        self.sees_ir.get()
    }

    /// A copy for a hook that does.
    fn seeing_ir(&self) -> Self {
        self.sees_ir.set(true);
        self.clone()
    }

    fn settle<T>(&self, answer: Result<T, Failure>, what: &str, location: Location) -> Answer<T> {
        answer.map_err(|failure| {
            location.emit(Severity::Error, &format!("{what} failed: {failure}"));
            self.failure.borrow_mut().get_or_insert(failure);
            Stop
        })
    }

    pub fn judge(&self, callback: Callback) -> Judge {
        let (hooks, callback) = (self.seeing_ir(), callback.relaying());
        Rc::new(move |op: Op| hooks.settle(callback.call(op), "a legality callback", op.location()))
    }

    pub fn conversion(&self, callback: Callback) -> Convert<Type> {
        let hooks = self.clone();
        Box::new(move |ty: Type| {
            let location = Location::unknown(ty.context());
            hooks.settle(callback.call(ty), "a type conversion", location)
        })
    }

    pub fn value_conversion(&self, callback: Callback) -> Convert<Value> {
        self.sees_values.set(true);
        let hooks = self.seeing_ir();
        Box::new(move |value: Value| {
            hooks.settle(callback.call(value), "a value conversion", value.location())
        })
    }

    /// With `single`, it is asked only for one value at a time.
    pub fn materialization(&self, callback: Callback, single: bool) -> Materialize {
        let hooks = self.seeing_ir();
        Box::new(move |request: &Materialization<'_>| {
            if single && request.types.len() != 1 {
                return Ok(None);
            }
            let editor = Editor::watched(request.rewriter, Mode::InsertOnly);
            let mut grant = Grant {
                access: Access::Rewrite(Box::new(editor)),
                loan: None,
            };
            let (types, inputs) = (request.types.to_vec(), request.inputs.to_vec());
            let rewriter = Lent(kinds::rewriter_base());
            let arguments = (rewriter, types, inputs, request.location, request.original);
            let answer = callback.call_with(arguments, &mut grant);
            hooks.settle(answer, "a materialization", request.location)
        })
    }

    pub fn convert(&self, callback: Callback, one_to_n: bool) -> Hook {
        let callback = callback.relaying();
        let (hooks, types) = (self.seeing_ir(), RefCell::new(None::<Box<dyn Any + Send>>));
        Box::new(move |step: Step<'_>| {
            let mut values = step.operands.values.iter().copied();
            let operands = if one_to_n {
                let list = |&count: &usize| values.by_ref().take(count).collect();
                Operands::Lists(step.operands.counts.iter().map(list).collect())
            } else {
                Operands::Each(values.collect())
            };
            let arguments = (
                step.op,
                operands,
                Lent(kinds::conversion_pattern_rewriter()),
            );
            let make = || {
                Box::new(Types::new(step.converter, hooks.sees_values.get())) as Box<dyn Any + Send>
            };
            let mut loan = Some(types.take().unwrap_or_else(make));
            let answer = hooks.lend(&callback, arguments, step, &mut loan);
            types.replace(loan);
            answer
        })
    }

    pub fn rewrite(&self, callback: Callback) -> Hook {
        let (hooks, callback) = (self.seeing_ir(), callback.relaying());
        Box::new(move |step: Step<'_>| {
            let arguments = (step.op, Lent(kinds::pattern_rewriter()));
            hooks.lend(&callback, arguments, step, &mut None)
        })
    }

    pub fn declared(
        &self,
        source: Source,
        converter: Option<usize>,
        context: Context,
    ) -> crate::terms::Result<Pattern> {
        let hooks = match source.has_functions() {
            true => self.seeing_ir(),
            false => self.clone(),
        };
        let patterns = source.read(context, move |failure| {
            let miss = miss(&failure);
            hooks.failure.borrow_mut().get_or_insert(failure);
            miss
        })?;
        Ok(Pattern::Declared {
            patterns,
            converter,
        })
    }

    fn lend(
        &self,
        callback: &Callback,
        arguments: impl for<'a> IntoTerm<'a> + Send + 'static,
        step: Step<'_>,
        loan: &mut Option<Box<dyn Any + Send>>,
    ) -> Answer<bool> {
        let location = step.op.location();
        let mut grant = Grant {
            access: step.editor.take().map_or(Access::Read, Access::Rewrite),
            loan: loan.take(),
        };
        let answer = callback.call_with(arguments, &mut grant);
        if let Access::Rewrite(editor) = grant.access {
            *step.editor = Some(editor);
        }
        *loan = grant.loan;
        self.settle(answer, "a pattern", location)
    }
}
