//! Dialect conversion, as `Beaver.MLIR.Conversion.Runner` describes it.

mod describe;
mod hooks;
mod rewriter;

use crate::bridge::relay::relayed;
use crate::session::{Call, Erasures, Failure, IntoTerm, Plain, Turn};
use crate::terms::{Error, Result};
use describe::{ConverterEntry, PatternEntry, RuleEntry};
use hooks::Hooks;
use rustler::{NifMap, NifUnitEnum, Term};
use zirium_mlir::conversion::{
    Attempt, Conversion, Fate, Folding, Options, Outcome, PatternStats, Verdict,
};
use zirium_mlir::rewrite::Trial;
use zirium_mlir::{Diagnostic, Node, Op};

natives!(job: [conversion_run / 5]);

rustler::atoms! { legal, converted, illegal, unknown, invalid_ir, invalid_plan, conversion_failed }

#[derive(NifUnitEnum)]
enum FoldingMode {
    Never,
    BeforePatterns,
    AfterPatterns,
}

#[derive(NifMap)]
struct Settings {
    full: bool,
    rollback: bool,
    build_materializations: bool,
    folding_mode: FoldingMode,
    verify: bool,
    time_limit: Option<u64>,
    report: bool,
    analysis: bool,
    trace: bool,
}

/// `{status, diagnostics, callback_failure, fates, stats, trace}`, where the status is `:ok` or a reason.
type Report = (
    rustler::Atom,
    Vec<Diagnostic>,
    Option<Failure>,
    Vec<Fate>,
    Vec<PatternStats>,
    Vec<Trial>,
);

fn conversion_run<'a>(
    call: &mut Call<'a>,
    root: Op,
    Plain(settings): Plain<Settings>,
    rules: Vec<RuleEntry>,
    converters: Vec<Vec<ConverterEntry>>,
    patterns: Vec<PatternEntry>,
) -> Result<Report> {
    let refused = |reason, error: Error| {
        let diagnostics = error.into_refusal()?.into_diagnostics(root.location());
        Ok((
            reason,
            diagnostics,
            None,
            Vec::new(),
            Vec::new(),
            Vec::new(),
        ))
    };
    if let Err(error) = call.ensure_verified(root) {
        return refused(invalid_ir(), error);
    }
    let (context, hooks) = (call.context(), Hooks::default());
    let dialects_call_back = call.session().may_call_back();
    let described = || {
        let rules = rules.into_iter().map(|it| it.resolve(context, &hooks));
        let patterns = patterns.into_iter().map(|it| it.resolve(context, &hooks));
        let converters = converters
            .into_iter()
            .map(|it| describe::converter(it, &hooks));
        Ok(Conversion {
            options: options(&settings),
            may_use_threads: || {
                Turn::current().is_some_and(|it| it.shared.lock().may_use_threads())
            },
            rules: rules.collect::<Result<_>>()?,
            converters: converters.collect(),
            patterns: patterns.collect::<Result<_>>()?,
            is_observed: dialects_call_back || hooks.sees_ir(),
        })
    };
    let outcome = call.within(settings.time_limit, |call| {
        let conversion: Result<_> = described();
        match (conversion?, settings.analysis) {
            (it, true) => analyze(call, root, it),
            (it, false) => {
                let erasures = Erasures::Reported {
                    rollback: settings.rollback,
                };
                Ok(call.drive_with(root, erasures, || relayed(|step| it.run(root, step)))??)
            }
        }
    });
    let outcome = match outcome {
        Ok(outcome) => outcome,
        Err(error) => return refused(invalid_plan(), error),
    };
    if outcome.succeeded && settings.verify && !settings.analysis {
        call.mark_verified(root);
    }
    let status = if outcome.succeeded {
        crate::terms::atoms::ok()
    } else {
        conversion_failed()
    };
    Ok((
        status,
        outcome.diagnostics,
        hooks.take_failure(),
        outcome.fates,
        outcome.stats,
        outcome.trace,
    ))
}

fn options(settings: &Settings) -> Options {
    Options {
        full: settings.full,
        rollback: settings.rollback,
        build_materializations: settings.build_materializations,
        folding: match settings.folding_mode {
            FoldingMode::Never => Folding::Never,
            FoldingMode::BeforePatterns => Folding::BeforePatterns,
            FoldingMode::AfterPatterns => Folding::AfterPatterns,
        },
        verify: settings.verify,
        timed: settings.report,
        analysis: settings.analysis,
        trace: settings.trace,
    }
}

/// Converts a copy of the whole tree, so that callbacks can look around `root` as they would.
fn analyze(call: &mut Call, root: Op, conversion: Conversion) -> Result<Outcome> {
    let top = root.outermost();
    zirium_mlir::ensure!(
        Node::Op(top).uses_of_outside().is_empty(),
        "cannot analyze IR that uses values from outside itself"
    );
    Node::Op(top).check_whole()?;
    let copy = top.deep_copy();
    let ops_of = |op: Op| {
        let mut ops = Vec::new();
        op.walk(|op| ops.push(op));
        ops
    };
    let mut twins = ops_of(top).into_iter().zip(ops_of(copy));
    let twin = twins
        .find(|(original, _)| *original == root)
        .map_or(copy, |it| it.1);

    call.adopt(copy);
    call.mark_verified(twin);
    let outcome = call.drive(twin, || conversion.run(twin, Box::new(drop)));
    call.destroy(copy.into(), true)?;
    Ok(outcome??)
}

/// `{name, location, verdict, pattern, attempts}`.
impl<'a> IntoTerm<'a> for Fate {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        let (verdict, pattern, attempts) = match self.verdict {
            Verdict::Legal => (legal(), None, Vec::new()),
            Verdict::Converted(pattern) => (converted(), pattern, Vec::new()),
            Verdict::Illegal(attempts) => (illegal(), None, attempts),
            Verdict::Unknown(attempts) => (unknown(), None, attempts),
        };
        (
            self.name.identifier(),
            self.location,
            verdict,
            pattern,
            attempts,
        )
            .into_term(call)
    }
}

impl<'a> IntoTerm<'a> for Attempt {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        (self.pattern, self.refusal.to_string()).into_term(call)
    }
}

/// `{name, root, calls, applied, nanoseconds}`.
impl<'a> IntoTerm<'a> for PatternStats {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        let time = u64::try_from(self.time.as_nanos()).unwrap_or(u64::MAX);
        let root = self.root.map(|root| root.identifier());
        (self.name, root, self.calls, self.applied, time).into_term(call)
    }
}
