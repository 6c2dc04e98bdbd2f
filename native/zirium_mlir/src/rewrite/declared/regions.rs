//! New ops that take the regions of matched ones.

use super::matching::{Bindings, Outcome};
use super::{Declared, Miss, Setting, Slot, Variable};
use crate::{Node, Op, Result, ensure};

/// The op that gives a new one its regions, and what is to become of each.
pub(super) struct Gift<Plan> {
    pub taker: Slot,
    pub donor: Op,
    pub plans: Vec<Plan>,
}

impl Declared {
    /// Each new op that takes regions, with the op that has them.
    fn takers(&self) -> impl Iterator<Item = (Slot, Slot)> {
        (self.rewrite..self.variables.len()).filter_map(|slot| match &self.variables[slot] {
            Variable::Op(shape) => Some((slot, shape.regions_of?)),
            _ => None,
        })
    }

    pub(super) fn is_donor(&self, op: Slot) -> bool {
        self.takers().any(|it| it.1 == op)
    }

    pub(super) fn check_donors(&self) -> Result<()> {
        for (taker, donor) in self.takers() {
            ensure!(
                self.removals.iter().any(|it| it.op() == donor),
                "a pattern must replace or erase the op whose regions it takes"
            );
            ensure!(
                self.takers().all(|it| it.0 == taker || it.1 != donor),
                "a pattern gives the regions of one op to two others"
            );
        }
        Ok(())
    }
}

impl Bindings<'_> {
    #[inline(always)]
    pub(super) fn plan_gifts<S: Setting>(&self, setting: &S) -> Outcome<Vec<Gift<S::RegionPlan>>> {
        let mut gifts = Vec::new();
        for (taker, donor) in self.pattern.takers() {
            let donor = self.op(donor).expect("the structure has matched");
            // Converting a region frees its arguments, which such an op may have bound.
            let mut others = self
                .pattern
                .matched_ops
                .iter()
                .filter_map(|&it| self.op(it));
            if others.any(|it| it != donor && Node::Op(donor).contains(it.into())) {
                return Err(Miss::Part(
                    donor.name(),
                    "would give away an op that has matched",
                ));
            }
            let plans = donor.regions().map(|it| setting.plan_region(it));
            let plans = plans.collect::<std::result::Result<_, _>>();
            let unconverted = |ty| Miss::Said(format!("no type conversion accepts {ty}"));
            gifts.push(Gift {
                taker,
                donor,
                plans: plans.map_err(unconverted)?,
            });
        }
        Ok(gifts)
    }
}
