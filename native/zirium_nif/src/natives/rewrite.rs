//! Rewrite patterns from Elixir, and the greedy driver.

use crate::bridge::Callback;
use crate::session::{Access, Call, Failure, FromTerm, Grant, Lent, Module, Plain};
use crate::terms::{Result, kinds};
use rustler::{NifMap, Term};
use std::cell::Cell;
use std::rc::Rc;
use zirium_mlir::edit::{Editor, Mode};
use zirium_mlir::rewrite::{GreedyOptions, Match, OwnedPatterns, PatternSet, Snapshot};
use zirium_mlir::{Context, Diagnostic, Identifier, Op, Severity};

natives!(job: [rewrite_greedily / 3]);

/// `{name, root, benefit, callback}`, or a module of PDL patterns.
pub enum RewritePattern {
    Elixir {
        name: Identifier,
        root: String,
        benefit: u32,
        callback: Callback,
    },
    Pdl(Op),
}

/// Set once a pattern has timed out or left the IR unsound. The others then match nothing.
#[derive(Clone, Default)]
pub struct Broken(Rc<Cell<bool>>);

#[derive(NifMap)]
struct Config {
    max_iterations: i64,
    max_num_rewrites: i64,
    use_top_down_traversal: bool,
    enable_folding: bool,
    enable_constant_cse: bool,
}

impl<'a> FromTerm<'a> for RewritePattern {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        if term.is_map() {
            let Module(module) = call.decode(term)?;
            call.ensure_verified(module)?;
            return Ok(Self::Pdl(module));
        }
        let (name, root, benefit, callback) = call.decode(term)?;
        Ok(Self::Elixir {
            name,
            root,
            benefit,
            callback,
        })
    }
}

impl RewritePattern {
    /// For a driver that makes each change at once. It must run inside `Call::drive`.
    pub fn add_to(
        self,
        set: PatternSet,
        context: Context,
        broken: &Broken,
    ) -> zirium_mlir::Result<()> {
        match self {
            Self::Pdl(module) => set.add_reviewed_pdl(module, Rc::clone(&broken.0)),
            Self::Elixir {
                name,
                root,
                benefit,
                callback,
            } => {
                let (root, broken) = (context.op_name(&root)?, broken.clone());
                let rewrite = move |found: &Match| rewrite(&callback, found, name, &broken);
                set.add(Some(root), benefit, name, rewrite)
            }
        }
    }
}

impl Broken {
    pub fn get(&self) -> bool {
        self.0.get()
    }
}

fn rewrite(
    callback: &Callback,
    &Match { op, rewriter }: &Match,
    name: Identifier,
    broken: &Broken,
) -> bool {
    if broken.get() {
        return false;
    }
    let location = op.location();
    // The driver's root is this op, or lies around it.
    let mut around = std::iter::successors(op.parent(), |op| op.parent());
    let root = around
        .find(|it| it.name().is_isolated_from_above())
        .unwrap_or(op);
    let mut editor = Box::new(Editor::watched(rewriter, Mode::Immediate));
    editor.begin(op);
    editor.begin_greedy(root);
    let mut grant = Grant {
        access: Access::Rewrite(editor),
        loan: None,
    };
    let answer = callback.call_with((op, Lent(kinds::pattern_rewriter())), &mut grant);
    let Access::Rewrite(mut editor) = grant.access else {
        unreachable!("the bridge gives the grant back");
    };

    let mut problems = match &answer {
        // The host has logged it, and it counts as no match.
        Ok(_) | Err(Failure::Raised { .. }) => Vec::new(),
        Err(failure) => vec![Diagnostic::error(location, failure.to_string())],
    };
    problems.extend(
        editor
            .finish_greedy()
            .err()
            .into_iter()
            .flat_map(|it| it.into_diagnostics(location)),
    );
    for problem in problems {
        broken.0.set(true);
        let message = format!("pattern \"{}\" failed: {}", name.text(), problem.message);
        problem.location.emit(Severity::Error, &message);
    }
    // After a failure the driver would go on with the op, which may be gone.
    answer.unwrap_or(false) || editor.matched().is_none()
}

/// Says whether the IR converged. If a pattern broke the run, the IR is as it was.
fn rewrite_greedily(
    call: &mut Call,
    root: Op,
    patterns: Vec<RewritePattern>,
    Plain(config): Plain<Config>,
) -> Result<(bool, Vec<Diagnostic>)> {
    let options = GreedyOptions {
        max_iterations: config.max_iterations,
        max_rewrites: config.max_num_rewrites,
        top_down: config.use_top_down_traversal,
        fold: config.enable_folding,
        cse_constants: config.enable_constant_cse,
    };
    if let Err(diagnostics) = super::checked(call.ensure_verified(root), root.location())? {
        return Ok((false, diagnostics));
    }
    let (context, broken) = (call.context(), Broken::default());
    let (set, may_break) = (OwnedPatterns::new(context), !patterns.is_empty());
    for pattern in patterns {
        pattern.add_to(set.get(), context, &broken)?;
    }
    let (converged, diagnostics) = call.drive(root, || {
        let snapshot = may_break.then(|| Snapshot::take(root));
        let outcome = context.capture(|| set.apply_greedily(root, &options));
        if let Some(snapshot) = snapshot.filter(|_| broken.get()) {
            snapshot.restore();
        }
        outcome
    })?;
    Ok((converged? && !broken.get(), diagnostics))
}
