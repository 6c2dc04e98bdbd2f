//! Rewrite patterns from Elixir, and the greedy driver.

use super::declared::Source;
use crate::bridge::Callback;
use crate::session::{Access, Call, Erasures, Failure, FromTerm, Grant, IntoTerm, Lent, Plain};
use crate::terms::{Result, kinds};
use rustler::{NifMap, Term};
use zirium_mlir::edit::Editor;
use zirium_mlir::rewrite::declared::Miss;
use zirium_mlir::rewrite::{
    Ending, GreedyOptions, Match, Oversight, OwnedPatterns, PatternSet, Reply, Snapshot, Trial,
};
use zirium_mlir::{Context, Diagnostic, Identifier, Op, watch};

natives!(job: [rewrite_greedily / 3]);

rustler::atoms! { applied, no_match, failed }

/// `{name, root, benefit, callback}`, or what [`Source`] is read from.
pub enum RewritePattern {
    Elixir {
        name: Identifier,
        root: String,
        benefit: u32,
        callback: Callback,
    },
    Declared(Source),
}

#[derive(NifMap)]
struct Config {
    max_iterations: i64,
    max_num_rewrites: i64,
    use_top_down_traversal: bool,
    enable_folding: bool,
    enable_constant_cse: bool,
    most_rewrites: Option<u64>,
    verify: bool,
    trace: bool,
    time_limit: Option<u64>,
}

impl<'a> FromTerm<'a> for RewritePattern {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        if term.decode::<(Term, Term)>().is_ok() {
            return call.decode(term).map(Self::Declared);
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
        oversight: &Oversight,
    ) -> zirium_mlir::Result<()> {
        match self {
            Self::Declared(source) => {
                let mut patterns = source.read(context, |failure| miss(&failure))?.into_iter();
                patterns.try_for_each(|pattern| set.add_declared(pattern, oversight))
            }
            Self::Elixir {
                name,
                root,
                benefit,
                callback,
            } => {
                let (root, oversight) = (context.op_name(&root)?, oversight.clone());
                let rewrite = move |found: &Match| {
                    oversight.attempt(name, found, |editor| rewrite(&callback, found.op, editor))
                };
                set.add(Some(root), benefit, name, rewrite)
            }
        }
    }
}

fn rewrite(callback: &Callback, op: Op, editor: Box<Editor>) -> (Box<Editor>, Reply) {
    let mut grant = Grant {
        access: Access::Rewrite(editor),
        loan: None,
    };
    let answer = callback.call_with((op, Lent(kinds::pattern_rewriter())), &mut grant);
    let Access::Rewrite(editor) = grant.access else {
        unreachable!("the bridge gives the grant back");
    };
    let reply = match answer {
        Ok(true) => Reply::Rewrote,
        Ok(false) => Reply::Declined,
        Err(failure) => Reply::Missed(miss(&failure)),
    };
    (editor, reply)
}

/// The host has logged what a function raised, and that counts as no match.
pub fn miss(failure: &Failure) -> Miss {
    match failure {
        Failure::Raised { .. } => Miss::Raised(failure.to_string()),
        _ => Miss::Broke(failure.to_string()),
    }
}

/// `{pattern, op, location, depth, outcome, reason}`.
impl<'a> IntoTerm<'a> for Trial {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        let (outcome, reason) = match self.ending {
            Ending::Applied => (applied(), None),
            Ending::NoMatch(reason) => (no_match(), reason),
            Ending::Failed(reason) => (failed(), Some(reason)),
        };
        let op = self.op.identifier();
        (self.pattern, op, self.location, self.depth, outcome, reason).into_term(call)
    }
}

/// Says whether the IR converged. If the run broke, or its result is invalid, the IR is as it was.
fn rewrite_greedily(
    call: &mut Call,
    root: Op,
    patterns: Vec<RewritePattern>,
    Plain(config): Plain<Config>,
) -> Result<(bool, Vec<Diagnostic>, Vec<Trial>)> {
    let options = GreedyOptions {
        max_iterations: config.max_iterations,
        max_rewrites: config.max_num_rewrites,
        top_down: config.use_top_down_traversal,
        fold: config.enable_folding,
        cse_constants: config.enable_constant_cse,
    };
    if let Err(diagnostics) = super::checked(call.ensure_verified(root), root.location())? {
        return Ok((false, diagnostics, Vec::new()));
    }
    let oversight = Oversight::new(config.most_rewrites);
    if config.trace {
        oversight.trace().start();
    }
    let (context, may_break) = (call.context(), !patterns.is_empty());
    let set = OwnedPatterns::new(context);
    for pattern in patterns {
        pattern.add_to(set.get(), context, &oversight)?;
    }
    let run = || {
        let keeps_input = may_break || config.verify || config.time_limit.is_some();
        let snapshot = keeps_input.then(|| Snapshot::take(root));
        let (converged, mut diagnostics) = context.capture(|| set.apply_greedily(root, &options));
        let converged = converged?;
        let mut is_sound = !oversight.is_broken();
        if let Some(why) = watch::why_cancelled().filter(|_| is_sound) {
            is_sound = false;
            diagnostics.push(Diagnostic::error(root.location(), why));
        }
        if is_sound && config.verify {
            diagnostics.extend(root.verify().unwrap_or_else(|error| {
                is_sound = false;
                let mut found = error.into_diagnostics(root.location());
                oversight.blame(root, &mut found);
                found
            }));
        }
        snapshot.filter(|_| !is_sound).inspect(Snapshot::restore);
        zirium_mlir::Result::Ok((converged && is_sound, diagnostics))
    };
    let (succeeded, diagnostics) = call.within(config.time_limit, |call| {
        call.drive_with(root, Erasures::Reported { rollback: false }, run)
    })??;
    if succeeded && config.verify {
        call.mark_verified(root);
    }
    Ok((succeeded, diagnostics, oversight.trace().take()))
}
