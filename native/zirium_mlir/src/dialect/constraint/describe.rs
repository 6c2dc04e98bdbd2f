//! Constraints in words, for error messages.

use super::{Matcher, Program, Test};
use crate::dialect::schema::{Composite, Id, Named};

/// A description beyond this many constraints would not be read.
const BUDGET: usize = 32;

impl Program {
    pub fn describe(&self, id: Id) -> String {
        self.matcher().describe(id)
    }
}

impl Matcher<'_> {
    /// What the constraint accepts, given what has matched so far.
    pub fn describe(&self, id: Id) -> String {
        let mut budget = BUDGET;
        self.words(id, "'", &mut budget)
    }

    fn words(&self, id: Id, quote: &str, budget: &mut usize) -> String {
        *budget = budget.saturating_sub(1);
        let mut list = |parts: &[Id], quote, separator| {
            let mut words = Vec::new();
            for &part in parts {
                if *budget == 0 {
                    words.push("...".into());
                    break;
                }
                words.push(self.words(part, quote, budget));
            }
            words.join(separator)
        };
        match (self.bound[id], &self.program.tests[id]) {
            (Some(value), _) | (_, &Test::Is(value)) => format!("{quote}{value}{quote}"),
            (_, Test::Any) => "anything".into(),
            (_, Test::AnyType) => "any type".into(),
            (_, Test::Base(_, _, name, _)) if quote.is_empty() => name.clone(),
            (_, Test::Base(kind, _, name, _)) => format!("base {} '{}'", kind.name(), &name[1..]),
            (_, Test::Parametric(element, parts)) if parts.is_empty() => {
                format!("{quote}{element}{quote}")
            }
            (_, Test::Parametric(element, parts)) => {
                format!("{quote}{element}<{}>{quote}", list(parts, "", ", "))
            }
            (_, Test::AnyOf(parts)) => format!("one of ({})", list(parts, quote, ", ")),
            (_, Test::AllOf(parts)) => format!("all of ({})", list(parts, quote, ", ")),
            (_, &Test::Plain(part)) => list(&[part], quote, ""),
            (_, &Test::ShapedOf(part)) => format!("a shaped type of {}", list(&[part], quote, "")),
            (_, Test::Composite(kind, parts)) => match kind {
                Composite::Tensor
                    if self.bound[parts[1]].is_none()
                        && matches!(self.program.tests[parts[1]], Test::Any) =>
                {
                    format!("a ranked tensor of {}", list(&parts[..1], quote, ""))
                }
                Composite::Tensor => {
                    format!("a tensor of {}", list(parts, quote, " with the shape "))
                }
                Composite::Complex => format!("a complex number of {}", list(parts, quote, "")),
                Composite::DenseArray => format!("a dense array of {}", list(parts, quote, "")),
            },
            (_, &Test::ArrayOf(part)) => format!("an array of {}", list(&[part], quote, "")),
            (_, &Test::Typed(part)) => format!("an attribute typed {}", list(&[part], quote, "")),
        }
    }
}
