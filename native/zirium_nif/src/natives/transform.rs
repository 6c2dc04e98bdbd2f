//! Transform ops and pattern descriptors that are implemented in Elixir.

use super::hooks::{Hook, interface_error};
use super::lent_patterns;
use crate::session::{Access, Call, FromTerm, Grant, Lent, Loan, Tag};
use crate::terms::{Result, kinds};
use rustler::Term;
use zirium_mlir::dialect::interfaces::{self, Application, Mapping, Outcome, Payload};
use zirium_mlir::{Attribute, Op, OpName, Value};

rustler::atoms! {
    results = "Elixir.Beaver.MLIR.TransformOpInterface.Results",
    state = "Elixir.Beaver.MLIR.TransformOpInterface.State",
}

natives!(quick: [transform_payload_ops / 2, transform_payload_values / 2, transform_params / 2]);

pub fn attach_transform_op(name: OpName, hook: Hook) {
    let Hook { main, second, .. } = hook;
    let apply = move |application: &Application| {
        let mut grant = Grant {
            access: Access::Rewrite(Box::new(application.editor())),
            loan: Some(Box::new(application.payload())),
        };
        let (rewriter, results, state) =
            (Lent(kinds::rewriter_base()), Lent(results()), Lent(state()));
        let outcome = main.call_with((application.op, rewriter, results, state), &mut grant);
        if let Access::Rewrite(editor) = &mut grant.access {
            editor.finish(application.payload_root())?;
        }
        outcome.map_err(interface_error)
    };
    let allows_repeated = move |op| {
        second
            .as_ref()
            .map_or(Ok(false), |it| it.call(op).map_err(interface_error))
    };
    interfaces::attach_transform_op(name, apply, allows_repeated);
}

pub fn attach_pattern_descriptor(name: OpName, hook: Hook) {
    interfaces::attach_pattern_descriptor(name, move |population| {
        let payload = population.payload();
        let mut grant = Grant {
            access: Access::Read,
            loan: payload.map(|it| Box::new(it) as _),
        };
        let arguments = (population.op, payload.map(|_| Lent(state())));
        let patterns = hook
            .main
            .call_with(arguments, &mut grant)
            .map_err(interface_error)?;
        lent_patterns::add_all(patterns, population.patterns, population.op.context())
    });
}

fn transform_payload_ops(call: &mut Call, state: Loan, handle: Value) -> Result<Vec<Op>> {
    let ops = call.loan::<Payload>(state)?.ops(handle)?;
    call.collect(ops.into_iter())
}

fn transform_payload_values(call: &mut Call, state: Loan, handle: Value) -> Result<Vec<Value>> {
    let values = call.loan::<Payload>(state)?.values(handle)?;
    call.collect(values.into_iter())
}

fn transform_params(call: &mut Call, state: Loan, handle: Value) -> Result<Vec<Attribute>> {
    let params = call.loan::<Payload>(state)?.params(handle)?;
    call.collect(params.into_iter())
}

impl<'a> FromTerm<'a> for Outcome {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let (Tag(outcome), mappings): (_, Vec<(usize, Tag, Term)>) = call.decode(term)?;
        let mappings = mappings.into_iter().map(|(index, Tag(kind), items)| {
            let mapping = match kind.as_str() {
                "ops" => Mapping::Ops(call.decode(items)?),
                "values" => Mapping::Values(call.decode(items)?),
                _ => Mapping::Params(call.decode(items)?),
            };
            Ok((index, mapping))
        });
        Ok(match outcome.as_str() {
            "success" => Outcome::Success(mappings.collect::<Result<_>>()?),
            "silenceable" => Outcome::Silenceable,
            _ => Outcome::Definite,
        })
    }
}
