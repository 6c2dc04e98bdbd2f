//! Pass pipelines.

use crate::bridge::Callback;
use crate::session::{Access, Bytes, Call, Erasures, Failure, FromTerm, Grant, Plain};
use crate::terms::{Result, tag_of};
use rustler::{NifMap, NifUnitEnum, Term};
use std::cell::{Cell, RefCell};
use zirium_mlir::passes::{Pipeline, Printing, Selection, Step};
use zirium_mlir::rewrite::{Oversight, Trial};
use zirium_mlir::{Context, Diagnostic, Op, Severity, watch};

natives!(job: [pipeline_text / 3, pipeline_run / 5]);

#[derive(NifUnitEnum)]
enum Kind {
    Text,
    Pass,
    FunctionPass,
    Callback,
    Enter,
    Leave,
}

#[derive(NifMap)]
struct Flags {
    module_scope: bool,
    only_on_change: bool,
    only_on_failure: bool,
    generic: bool,
    debug_info: bool,
}

#[derive(NifMap)]
struct Settings {
    verifier: bool,
    timing: bool,
    trace: bool,
    max_rewrites: Option<u64>,
    time_limit: Option<u64>,
}

fn pipeline_text(
    _: &mut Call,
    context: Context,
    root: &str,
    steps: Vec<Step>,
) -> Result<std::result::Result<String, String>> {
    let pipeline = Pipeline {
        steps,
        ..Pipeline::default()
    };
    Ok(pipeline
        .to_text(context, root)
        .map_err(|error| error.to_string()))
}

/// Whether it succeeded, its diagnostics, the printed IR and timing, whether the callbacks' process
/// hung or died, and the trials of patterns that no callback was told of.
type Ran = (bool, Vec<Diagnostic>, Bytes<Vec<u8>>, bool, Vec<Trial>);

/// `{:error, text}` is a pipeline that could not be built.
fn pipeline_run(
    call: &mut Call,
    root: Op,
    steps: Vec<Step>,
    callbacks: Vec<(usize, Callback)>,
    Plain(settings): Plain<Settings>,
    printing: Option<Printing>,
) -> Result<std::result::Result<Ran, String>> {
    let pipeline = Pipeline {
        steps,
        skip_verifier: !settings.verifier,
        timing: settings.timing,
        printing,
    };
    // Before `drive`, which would make handles stale for nothing.
    let text = pipeline.to_text(root.context(), &root.name().text());
    let erasures = erasures(&pipeline.steps, text.as_deref().unwrap_or_default());
    if let Err(error) = text.and_then(|text| check_stays_inside(&text, root)) {
        return Ok(Err(error.to_string()));
    }
    if let Err(error) = call.ensure_verified(root) {
        let diagnostics = error.into_refusal()?.into_diagnostics(root.location());
        return Ok(Ok((
            false,
            diagnostics,
            Bytes(Vec::new()),
            false,
            Vec::new(),
        )));
    }

    let oversight = Oversight::new(settings.max_rewrites);
    if settings.trace {
        oversight.trace().start();
    }
    // A pass that is a plan or a list of patterns hands on that run's diagnostics.
    let (lost, handed_on) = (Cell::new(false), RefCell::new(Vec::new()));
    let run_pass = |id: usize, op: Op| {
        let mut grant = Grant {
            access: Access::Edit(op),
            loan: None,
        };
        let found = callbacks.iter().find(|it| it.0 == id);
        let (_, callback) = found.expect("each pass has its callback");
        let answer = callback.call_with((id, op, oversight.trace().take()), &mut grant);
        answer
            .inspect_err(|failure| {
                lost.update(|lost| {
                    lost || matches!(
                        failure,
                        Failure::Timeout(_) | Failure::TimeLimit(_) | Failure::HostDown
                    )
                });
                let message = format!("pass '{}' failed: {failure}", pipeline.callback_name(id));
                op.location().emit(Severity::Error, &message);
            })
            .is_ok_and(|(passed, diagnostics): (bool, Vec<Diagnostic>)| {
                handed_on.borrow_mut().extend(diagnostics);
                passed
            })
    };
    let run_all = || {
        let mut report = super::lent_patterns::under(&oversight, || pipeline.run(root, &run_pass))?;
        if !report.succeeded {
            oversight.blame(root, &mut report.diagnostics);
        }
        report.diagnostics.splice(..0, handed_on.take());
        // MLIR's passes do not fail for a pattern, or for the steps that they skipped.
        let cancelled = watch::why_cancelled().map(|why| Diagnostic::error(root.location(), why));
        report.succeeded &= !oversight.is_broken() && cancelled.is_none();
        report.diagnostics.extend(cancelled);
        zirium_mlir::Result::Ok(report)
    };
    let run = |call: &mut Call| call.drive_with(root, erasures, run_all);
    let report = call.within(settings.time_limit, |call| {
        match pipeline.needs_one_thread() {
            true => run(call),
            false => call.with_threads(run),
        }
    })??;
    if report.succeeded && settings.verifier {
        call.mark_verified(root);
    }
    let text = Bytes([report.dumps, report.timing].concat());
    Ok(Ok((
        report.succeeded,
        report.diagnostics,
        text,
        lost.get(),
        oversight.trace().take(),
    )))
}

/// MLIR's passes do not say what they erase, but these make nothing that could take its address.
const MAKE_NOTHING: [&str; 8] = [
    "control-flow-sink",
    "cse",
    "llvm-request-c-wrappers",
    "loop-invariant-code-motion",
    "reconcile-unrealized-casts",
    "strip-debuginfo",
    "symbol-dce",
    "symbol-privatize",
];

fn erasures(steps: &[Step], text: &str) -> Erasures {
    let is_callback = |step: &Step| matches!(step, Step::Callback { .. });
    let mut passes = steps
        .iter()
        .filter(|it| !matches!(it, Step::Enter(_) | Step::Leave));
    // In `a(b,c(d{e=f}))` the passes are b and d.
    let flags = text
        .split([',', ')'])
        .filter_map(|it| it.split('{').next()?.rsplit('(').next());
    let makes_nothing = |flag: &str| flag.is_empty() || MAKE_NOTHING.contains(&flag);
    if passes.all(is_callback) {
        Erasures::Direct
    } else if !steps.iter().any(is_callback) && flags.map(str::trim).all(makes_nothing) {
        Erasures::Evident
    } else {
        Erasures::Unknown
    }
}

/// Only the handles beneath `root` go stale, so a transform script must not reach above it.
fn check_stays_inside(pipeline: &str, root: Op) -> zirium_mlir::Result<()> {
    if root.block().is_none() || !pipeline.contains("transform-interpreter") {
        return Ok(());
    }
    let mut may_climb = pipeline.contains("transform-preload-library");
    root.walk(|op| may_climb |= op.name().text() == "transform.get_parent_op");
    zirium_mlir::ensure!(
        !may_climb,
        "this transform script may reach above the '{}' that it runs on: run it on the outermost op",
        root.name()
    );
    Ok(())
}

impl<'a> FromTerm<'a> for Step {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let kind = tag_of(term).unwrap_or(term);
        Ok(match call.decode::<Plain<Kind>>(kind)?.0 {
            Kind::Text => Step::Text(call.decode::<((), _)>(term)?.1),
            Kind::Pass => Step::Pass(call.decode::<((), _)>(term)?.1),
            Kind::FunctionPass => Step::FunctionPass(call.decode::<((), _)>(term)?.1),
            Kind::Enter => Step::Enter(call.decode::<((), _)>(term)?.1),
            Kind::Leave => Step::Leave,
            Kind::Callback => {
                let ((), id, name, options, anchor) = call.decode(term)?;
                Step::Callback {
                    id,
                    name,
                    options,
                    anchor,
                }
            }
        })
    }
}

/// `{before, after, flags}`.
impl<'a> FromTerm<'a> for Printing {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let (before, after, Plain(flags)): (_, _, Plain<Flags>) = call.decode(term)?;
        Ok(Printing {
            before,
            after,
            module_scope: flags.module_scope,
            only_on_change: flags.only_on_change,
            only_on_failure: flags.only_on_failure,
            generic: flags.generic,
            debug_info: flags.debug_info,
        })
    }
}

/// A boolean, or a list of pass names.
impl<'a> FromTerm<'a> for Selection {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        match term.decode() {
            Ok(true) => Ok(Selection::All),
            Ok(false) => Ok(Selection::None),
            Err(_) => call.decode(term).map(Selection::Named),
        }
    }
}
