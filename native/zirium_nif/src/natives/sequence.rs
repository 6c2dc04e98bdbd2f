//! Transform sequences.

use crate::session::{Call, Plain};
use crate::terms::Result;
use rustler::{Atom, NifMap};
use zirium_mlir::rewrite::Oversight;
use zirium_mlir::sequence::{Outcome, Sequence};
use zirium_mlir::{Diagnostic, Op, ensure, watch};

natives!(job: [sequence_apply / 4]);

rustler::atoms! { ok, invalid_schedule, silenceable_failure, definite_failure }

#[derive(NifMap)]
struct Settings {
    expensive_checks: bool,
    enforce_single_top_level_transform_op: bool,
    time_limit: Option<u64>,
}

fn sequence_apply(
    call: &mut Call,
    payload: Op,
    schedule: Op,
    name: &str,
    Plain(settings): Plain<Settings>,
) -> Result<(Atom, Vec<Diagnostic>)> {
    let found = call
        .ensure_verified(schedule)
        .and_then(|()| Ok(call.read(schedule, || Sequence::find(schedule, name))??));
    let sequence = match super::checked(found, schedule.location())? {
        Ok(sequence) => sequence,
        Err(diagnostics) => return Ok((invalid_schedule(), diagnostics)),
    };
    // A transform may replace any op that it is given, unless that is a module.
    let stays_inside = payload.is_module() && !sequence.may_climb();
    let root = if stays_inside {
        payload
    } else {
        payload.outermost()
    };
    ensure!(
        root.name().is_isolated_from_above(),
        "a sequence is applied to IR in a module or a function, and '{}' is in none",
        root.name()
    );
    if let Err(diagnostics) = super::checked(call.ensure_verified(root), root.location())? {
        return Ok((definite_failure(), diagnostics));
    }
    let run = || {
        let (checks, single) = (
            settings.expensive_checks,
            settings.enforce_single_top_level_transform_op,
        );
        let oversight = Oversight::new(None);
        let apply = || sequence.apply(payload, checks, single);
        let (outcome, mut diagnostics) = super::lent_patterns::under(&oversight, apply);
        let cancelled = watch::why_cancelled().map(|why| Diagnostic::error(root.location(), why));
        let status = match outcome {
            _ if oversight.is_broken() || cancelled.is_some() => definite_failure(),
            Outcome::Success => ok(),
            Outcome::Silenceable => silenceable_failure(),
            Outcome::Definite => definite_failure(),
        };
        diagnostics.extend(cancelled);
        (status, diagnostics)
    };
    call.within(settings.time_limit, |call| call.drive(root, run))
}
