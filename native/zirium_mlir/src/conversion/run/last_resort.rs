//! What becomes of the ops that no pattern converts.

use super::Run;
use crate::conversion::{Attempt, Fate, Folding, Refusal, Verdict};
use crate::edit::can_be_walked;
use crate::rewrite::Match;
use crate::{Diagnostic, Op, Type};
use rustc_hash::FxHashMap;

impl Run {
    /// Runs when no pattern converts an op. Left to itself the driver would stop at the first such
    /// op, or abort the process if it cannot roll back.
    pub(super) fn last_resort(&self, &Match { op, rewriter }: &Match) -> bool {
        // Deeper down, a pattern of the retry has changed the op in place and waits for it.
        let retry = (op, self.progress.depth());
        if self.retrying.borrow().last() == Some(&retry) {
            return false;
        }
        if self.progress.is_stopped() {
            return true;
        }
        // The driver folds after patterns only if they all fail, this one included.
        if self.options.folding == Folding::AfterPatterns && can_be_walked(op) {
            self.retrying.borrow_mut().push(retry);
            let folded = rewriter.legalize(op);
            self.retrying.borrow_mut().pop();
            if folded {
                return true;
            }
        }
        if self.progress.depth() == 0 && self.round.borrow().began_with(op) {
            self.give_up_on(op, None);
            return true;
        }
        if self.options.rollback {
            self.progress.refuse(Refusal::Produced(op.name()));
            return false;
        }
        let name = op.name();
        let message = format!("failed to legalize new operation '{name}', and rollback is off");
        self.progress
            .stop_with(Diagnostic::error(op.location(), message));
        true
    }

    pub(super) fn give_up_on(&self, op: Op, reason: Option<Refusal>) {
        let mut attempts = self.progress.take_attempts();
        let unconverted = self.unconverted_operand_type(op);
        for attempt in &mut attempts {
            if let (Refusal::NotCalled, found) = (&attempt.refusal, unconverted) {
                attempt.refusal = found.map_or(Refusal::Declined, Refusal::Unconverted);
            }
        }
        attempts.extend(reason.map(|refusal| Attempt {
            pattern: "any".into(),
            refusal,
        }));

        let is_illegal = self.in_hand.borrow().first() == Some(&(op, true));
        let verdict = if is_illegal || self.options.full {
            self.progress.doom();
            Verdict::Illegal(attempts)
        } else if self.options.analysis {
            Verdict::Unknown(attempts)
        } else {
            return;
        };
        let (name, location) = (op.name(), op.location());
        self.stuck.borrow_mut().push((
            op,
            Fate {
                name,
                location,
                verdict,
            },
        ));
    }

    /// The driver does not call a pattern whose operand types do not convert.
    fn unconverted_operand_type(&self, op: Op) -> Option<Type> {
        let mut types = op.operands().chain(op.results()).map(|value| value.ty());
        types.find(|ty| self.progress.was_declined(*ty))
    }

    pub(super) fn fates(&self) -> Vec<Fate> {
        let stuck = self.stuck.take();
        if !self.options.analysis {
            return stuck.into_iter().map(|(_, fate)| fate).collect();
        }
        let mut stuck: FxHashMap<_, _> = stuck.into_iter().collect();
        let answers = self.first_answers.borrow();
        let fate = |(op, name, location)| {
            stuck.remove(&op).unwrap_or_else(|| {
                let verdict = match (self.progress.converted_by(op), answers.get(&op)) {
                    // The driver never asks about what is inside a recursively legal op.
                    (None, None | Some(Some(true))) => Verdict::Legal,
                    (pattern, _) => Verdict::Converted(pattern),
                };
                Fate {
                    name,
                    location,
                    verdict,
                }
            })
        };
        self.originals.ops().map(fate).collect()
    }
}
