//! The kinds of pattern, and the checks around each one's work.

use super::progress::{Progress, Refusal};
use super::{Answer, Converter, Family, Operands, Rename};
use crate::edit::{Editor, Rewriter};
use crate::rewrite::PatternSet;
use crate::rewrite::declared::Declared;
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
    /// With a converter they work on converted operands.
    Declared {
        patterns: Vec<Declared>,
        converter: Option<usize>,
    },
    Structural {
        converter: usize,
        family: Family,
    },
    /// Upstream's patterns for these dialects. They make the converter LLVM's.
    Llvm {
        converter: usize,
        dialects: Vec<String>,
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

/// Runs a hook, and gives the answer that the driver can safely go on from.
pub(super) fn attempt(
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
