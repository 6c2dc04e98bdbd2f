//! Transform ops and pattern descriptors that are implemented in Elixir.

use crate::session::{Call, FromTerm, IntoTerm, Lent, Loan, Tag};
use crate::terms::Result;
use rustler::Term;
use zirium_mlir::dialect::interfaces::{LentResults, LentState, Mapping, Outcome, Payload};
use zirium_mlir::{Attribute, Op, Value};

rustler::atoms! {
    results = "Elixir.Beaver.MLIR.TransformOpInterface.Results",
    state = "Elixir.Beaver.MLIR.TransformOpInterface.State",
}

natives!(quick: [transform_payload_ops / 2, transform_payload_values / 2, transform_params / 2]);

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

impl<'a> IntoTerm<'a> for LentResults {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        Lent(results()).into_term(call)
    }
}

impl<'a> IntoTerm<'a> for LentState {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        Lent(state()).into_term(call)
    }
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
