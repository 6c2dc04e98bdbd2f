//! The kinds of pattern, and the checks around each one's work.

use super::progress::{Progress, Refusal};
use super::{Answer, Converter, Family, Operands, Rename};
use crate::edit::{Editor, Rewriter};
use crate::rewrite::PatternSet;
use crate::{Diagnostic, Identifier, Op, OpName, Result};
use std::rc::Rc;

/// A pattern's work on one op. The hook may take the editor, if it puts it back.
pub struct Step<'a> {
    pub op: Op,
    pub operands: Operands<'a>,
    pub converter: Option<Converter>,
    pub editor: &'a mut Option<Box<Editor>>,
}

/// Says whether it rewrote the op.
pub type Hook = Box<dyn Fn(Step<'_>) -> Answer<bool>>;

pub enum Body {
    /// Gets converted operands. `converter` indexes the conversion's converters.
    Convert {
        converter: Option<usize>,
        one_to_n: bool,
        hook: Hook,
    },
    /// Gets no operands.
    Rewrite(Hook),
    Rename {
        converter: Option<usize>,
        rename: Rename,
    },
}

pub enum Pattern {
    Rooted {
        name: Identifier,
        root: OpName,
        benefit: u32,
        body: Body,
    },
    Pdl(Op),
    Structural {
        converter: usize,
        family: Family,
    },
}

impl Body {
    /// `run_root` is the op that the conversion is called on.
    pub(super) fn add_to(
        self,
        set: PatternSet,
        (name, root, benefit): (Identifier, OpName, u32),
        converters: &[Converter],
        progress: &Rc<Progress>,
        run_root: Op,
    ) -> Result<()> {
        let shared = Rc::clone(progress);
        let (converter, one_to_n, hook): (_, _, Hook) = match self {
            Body::Convert {
                converter,
                one_to_n,
                hook,
            } => (converter, one_to_n, hook),
            Body::Rename { converter, rename } => {
                let progress = Rc::clone(progress);
                let hook = move |step: Step<'_>| Ok(rename.apply(step, run_root, &progress));
                (converter, true, Box::new(hook))
            }
            Body::Rewrite(hook) => {
                return set.add(Some(root), benefit, name, move |found| {
                    let input = (found.op, Operands::default(), None);
                    attempt(&hook, input, found.rewriter, name, &shared)
                });
            }
        };
        PatternSet::check_benefit(benefit)?;
        let converter = converter.map(|index| converters[index]);
        let rewrite = move |op, rewriter, operands: Operands<'_>| {
            if !one_to_n && operands.counts.iter().any(|&count| count != 1) {
                shared.refuse(Refusal::NeedsOneToN);
                return false;
            }
            attempt(&hook, (op, operands, converter), rewriter, name, &shared)
        };
        set.push_conversion(converter, (name, root, benefit), rewrite);
        Ok(())
    }
}

pub(super) fn add_pdl(set: PatternSet, module: Op, progress: &Rc<Progress>) -> Result<()> {
    let (asking, counting) = (Rc::clone(progress), Rc::clone(progress));
    let may_remove = move |rewriter, op| {
        (asking.asked_about.get() == Some(op) || asking.probe.may_remove(rewriter, op))
            && !feeds_itself(rewriter, op)
    };
    let fits = move |op: Op, values| {
        let (name, results) = (op.name(), op.result_count());
        if values != results {
            let problem = format!(
                "a PDL pattern replaces the {results} results of '{name}' with {values} values"
            );
            counting.stop_with(Diagnostic::error(op.location(), problem));
        }
        values == results
    };
    set.add_pdl(module, may_remove, fits)
}

/// Replacing such an op with its operand would send the driver round in a circle for ever.
fn feeds_itself(rewriter: Rewriter, op: Op) -> bool {
    let mut current = Vec::new();
    for operand in op.operands() {
        rewriter.remap(operand, &mut current);
    }
    // For an operand that became no value MLIR gives a wild one, so these are only compared.
    op.results().any(|result| current.contains(&result))
}

/// Runs a hook, and gives the answer that the driver can safely go on from.
fn attempt(
    hook: &Hook,
    (op, operands, converter): (Op, Operands<'_>, Option<Converter>),
    rewriter: Rewriter,
    name: Identifier,
    progress: &Progress,
) -> bool {
    if progress.is_repeat() {
        return false;
    }
    progress.refuse(Refusal::Declined);
    let (op_name, location) = (op.name(), op.location());
    let mut editor = progress.take_editor(rewriter);
    editor.begin(rewriter, name, op);
    let mut lent = Some(editor);
    let answer = progress.ask(|| {
        let editor = &mut lent;
        hook(Step {
            op,
            operands,
            converter,
            editor,
        })
    });
    let mut editor = lent.expect("the hook put the editor back");
    let soundness = editor.finish_pattern();
    let (changed, handled) = (editor.changed(), editor.matched_changed());
    progress.return_editor(editor);

    let cannot_be_undone = changed && !progress.rollback;
    if let Err(problem) = soundness
        && (cannot_be_undone || answer == Some(true))
    {
        let message = format!("after pattern \"{}\", {problem}", name.text());
        progress.stop_with(Diagnostic::error(location, message));
        return cannot_be_undone;
    }
    let misdeed = match answer {
        Some(true) if handled => return true,
        Some(true) => "reported success, but did not replace, erase or modify",
        Some(false) if cannot_be_undone => "changed the IR without rollback, and then declined",
        _ => return cannot_be_undone,
    };
    let message = format!("pattern \"{}\" {misdeed} '{op_name}'", name.text());
    progress.stop_with(Diagnostic::error(location, message));
    cannot_be_undone
}
