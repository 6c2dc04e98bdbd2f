//! Which `any_of` constraints upstream's loader takes.
//!
//! It wants to tell alternatives apart by their bases, and judges an `all_of` by its first part.

use crate::dialect::schema::{Constraint, Definition, Id, Reference};

/// The parametric bases that a constraint may match, or `None` if it may match anything.
type Bases<'a> = Option<Vec<&'a Reference>>;

pub struct StockView<'a> {
    bases: Vec<Bases<'a>>,
}

impl<'a> StockView<'a> {
    pub fn of(definition: &'a Definition) -> Self {
        let mut view = Self { bases: Vec::new() };
        for (constraint, _) in &definition.constraints {
            let bases = match constraint {
                Constraint::Is(_) | Constraint::Base(_) | Constraint::BaseName(_) => {
                    Some(Vec::new())
                }
                Constraint::Parametric(reference, _) => Some(vec![reference]),
                Constraint::AnyOf(parts) => view.disjoint_bases(parts),
                Constraint::AllOf(parts) => parts.iter().find_map(|&part| view.bases[part].clone()),
                Constraint::Plain(part) => view.bases[*part].clone(),
                _ => None,
            };
            view.bases.push(bases);
        }
        view
    }

    fn disjoint_bases(&self, alternatives: &[Id]) -> Bases<'a> {
        let mut all = Vec::new();
        for &alternative in alternatives {
            let bases = self.bases[alternative].as_ref()?;
            if bases.iter().any(|base| all.contains(base)) {
                return None;
            }
            all.extend(bases);
        }
        Some(all)
    }

    pub fn takes_any_of(&self, id: Id) -> bool {
        self.bases[id].is_some()
    }

    /// The parts of an `all_of`, led by one that has a base if there is such a part.
    pub fn base_first(&self, parts: &[Id]) -> Vec<Id> {
        let mut parts = parts.to_vec();
        if let Some(first) = parts.iter().position(|&part| self.bases[part].is_some()) {
            parts[..=first].rotate_right(1);
        }
        parts
    }
}
