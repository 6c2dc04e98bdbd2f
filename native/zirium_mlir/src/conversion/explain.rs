//! What to tell the user about ops that stayed illegal.

use super::{Attempt, Fate, Refusal, Verdict};
use crate::Diagnostic;
use std::fmt;

/// The rest are in the outcome's list, and would bury the first.
const MOST_EXPLAINED: usize = 20;

pub(super) fn diagnostics(fates: &[Fate]) -> Vec<Diagnostic> {
    let illegal: Vec<_> = fates.iter().filter_map(as_illegal).collect();
    let mut diagnostics: Vec<_> = illegal.iter().take(MOST_EXPLAINED).map(explain).collect();
    if let Some((next, _)) = illegal.get(MOST_EXPLAINED) {
        let message = format!("{} more ops stayed illegal", illegal.len() - MOST_EXPLAINED);
        diagnostics.push(Diagnostic::error(next.location, message));
    }
    diagnostics
}

fn as_illegal(fate: &Fate) -> Option<(&Fate, &[Attempt])> {
    match &fate.verdict {
        Verdict::Illegal(attempts) => Some((fate, attempts)),
        _ => None,
    }
}

fn explain(&(fate, attempts): &(&Fate, &[Attempt])) -> Diagnostic {
    let (name, location) = (fate.name, fate.location);
    let error = Diagnostic::error(location, format!("failed to legalize operation '{name}'"));
    if attempts.is_empty() {
        return error.with_note(location, "it is not legal, and no pattern matches it");
    }
    attempts
        .iter()
        .fold(error, |error, Attempt { pattern, refusal }| {
            error.with_note(location, format!("pattern \"{pattern}\" {refusal}"))
        })
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Refusal::Declined | Refusal::NotCalled => formatter.write_str("declined"),
            Refusal::Missed(miss) => write!(formatter, "declined: {miss}"),
            Refusal::Unconverted(ty) => {
                write!(
                    formatter,
                    "could not apply: no type conversion accepts {ty}"
                )
            }
            Refusal::NeedsOneToN => formatter.write_str(
                "could not apply: an operand converts to other than one value, which needs \
                 `one_to_n: true`",
            ),
            Refusal::Produced(name) => {
                write!(formatter, "produced '{name}', which could not be legalized")
            }
            Refusal::Root => formatter.write_str(
                "cannot replace the op that the conversion was called on: call it on the parent",
            ),
        }
    }
}
