//! Declarative patterns in a conversion.

use super::patterns::attempt;
use super::progress::{Progress, Refusal};
use super::{Converter, Hook, Operands, Retyping, Step, Stop};
use crate::edit::{Editor, Rewriter};
use crate::rewrite::PatternSet;
use crate::rewrite::declared::{Declared, Miss, Setting, Unconverted};
use crate::{Diagnostic, Op, Region, Result, Type, Value, refuse};
use smallvec::SmallVec;
use std::cell::Cell;
use std::rc::Rc;

/// The rewrite gets the converted form of each value and type that was matched.
struct Converted<'a> {
    run_root: Op,
    op: Op,
    operands: Operands<'a>,
    converter: Converter,
    rewriter: Rewriter,
    /// A pattern mostly meets one type, whose conversion never changes. It saves 900 instructions.
    last_type: &'a Cell<Option<(Type, Type)>>,
}

impl Converted<'_> {
    /// What the driver gave for it, if it is an operand of the pattern's root.
    fn operand(&self, value: Value) -> Option<&[Value]> {
        let index = self.op.operands().position(|it| it == value)?;
        let start: usize = self.operands.counts[..index].iter().sum();
        Some(&self.operands.values[start..start + self.operands.counts[index]])
    }
}

impl Setting for Converted<'_> {
    type RegionPlan = Retyping;

    fn boundary(&self) -> Option<Op> {
        Some(self.run_root)
    }

    fn ty(&self, matched: Type) -> Option<Type> {
        if let Some((from, to)) = self.last_type.get()
            && from == matched
        {
            return Some(to);
        }
        let [only] = self.converter.convert(matched)?[..] else {
            return None;
        };
        self.last_type.set(Some((matched, only)));
        Some(only)
    }

    fn admits(&self, matched: Value, in_range: bool) -> bool {
        match self.operand(matched) {
            Some(values) => in_range || values.len() == 1,
            None => self
                .converter
                .convert_value(matched)
                .is_some_and(|it| it.len() == 1),
        }
    }

    fn add_values(&self, matched: Value, values: &mut SmallVec<[Value; 4]>) {
        match self.operand(matched) {
            Some(given) => given.iter().for_each(|&it| values.push(it)),
            None => {
                let mut current = Vec::new();
                self.rewriter.remap(matched, &mut current);
                values.extend(current);
            }
        }
    }

    fn plan_region(&self, matched: Region) -> std::result::Result<Retyping, Type> {
        Retyping::of(matched, |argument| self.converter.convert_value(argument))
    }

    fn carry_out(&self, plan: Retyping, region: Region, editor: &mut Editor) -> Result<()> {
        editor.retype_region(&plan.moved_to(region), self.converter, &mut |_| {})
    }
}

/// With a converter the pattern works on converted operands.
pub(super) fn add(
    pattern: Declared,
    set: PatternSet,
    converter: Option<Converter>,
    progress: &Rc<Progress>,
    run_root: Op,
) -> Result<()> {
    let (name, root, benefit) = (pattern.name, pattern.root_name(), pattern.benefit);
    let (shared, progress) = (Rc::clone(progress), Rc::clone(progress));
    let last_type = Cell::new(None);
    let hook: Hook = Box::new(move |step: Step<'_>| {
        let Step { op, operands, .. } = step;
        let location = op.location();
        let editor = step.editor.as_mut().expect("the editor is lent to us");
        let applied = match converter {
            Some(converter) => {
                let rewriter = editor.rewriter();
                let setting = Converted {
                    run_root,
                    op,
                    operands,
                    converter,
                    rewriter,
                    last_type: &last_type,
                };
                pattern.apply(op, editor, &setting)
            }
            None => pattern.apply(op, editor, &Unconverted(Some(run_root))),
        };
        match applied {
            Ok(()) => Ok(true),
            Err(Miss::Raised(problem) | Miss::Broke(problem)) => {
                let message = format!("pattern \"{}\" failed: {problem}", name.text());
                progress.stop_with(Diagnostic::error(location, message));
                Err(Stop)
            }
            Err(miss) => {
                progress.refuse(Refusal::Missed(miss));
                Ok(false)
            }
        }
    });
    match (converter, root) {
        (None, _) => set.add(root, benefit, name, move |found| {
            let input = (found.op, Operands::default(), None);
            attempt(&hook, input, found.rewriter, name, &shared)
        }),
        (Some(_), Some(root)) => {
            PatternSet::check_benefit(benefit)?;
            set.push_conversion(
                converter,
                (name, root, benefit),
                move |op, rewriter, operands| {
                    attempt(&hook, (op, operands, converter), rewriter, name, &shared)
                },
            );
            Ok(())
        }
        _ => refuse!("a conversion pattern must name its root op"),
    }
}
