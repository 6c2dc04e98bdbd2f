//! Memory effects and speculation.

use super::with_patience;
use crate::session::{Call, Choice, FromTerm, Tag};
use crate::terms::Result;
use rustler::Term;
use std::time::Duration;
use zirium_mlir::dialect::interfaces::{self, Effect, FixedEffects, Speculatability, Target};
use zirium_mlir::{Diagnostic, Op};

natives!(job: [op_speculatability / 2]);

fn op_speculatability(
    call: &mut Call,
    op: Op,
    timeout: Option<u64>,
) -> Result<(Choice<Speculatability>, Vec<Diagnostic>)> {
    let (answer, failures) = call.read(op, || {
        op.verify_shallow()?;
        let query = || op.context().capture(|| interfaces::speculatability(op));
        zirium_mlir::Result::Ok(with_patience(timeout.map(Duration::from_millis), query))
    })??;
    Ok((Choice(answer), failures))
}

impl<'a> FromTerm<'a> for Speculatability {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        call.decode(term).map(|Choice(answer)| answer)
    }
}

impl<'a> FromTerm<'a> for FixedEffects {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        Ok(Self::new(call.decode(term)?)?)
    }
}

impl<'a> FromTerm<'a> for Effect {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let (Choice(kind), target, Choice(resource), stage, on_full_region, parameters) =
            call.decode(term)?;
        let target = match target {
            None => Target::Unknown,
            Some((Tag(part), which)) => match part.as_str() {
                "operand" => Target::Operand(call.decode(which)?),
                "result" => Target::Result(call.decode(which)?),
                "symbol" => Target::Symbol(call.decode(which)?),
                _ => Target::Value(call.decode(which)?),
            },
        };
        Ok(Self {
            kind,
            target,
            resource,
            stage,
            on_full_region,
            parameters,
        })
    }
}
