//! How a list of operands, results or arguments divides among its declared groups.

use crate::dialect::schema::{Count, Slot};
use crate::dialect::{builtin, check, listing};
use crate::{Attribute, Context, Identifier};
use smallvec::SmallVec;

pub type Sizes = SmallVec<[usize; 8]>;

/// Gives up on guessing sizes beyond this many ways to divide a list.
const MAX_DIVISIONS: usize = 256;

/// The operands or the results of an op.
pub struct Segments {
    pub noun: &'static str,
    /// Holds the sizes, where more than one group may vary.
    pub attribute: Option<Identifier>,
}

impl Segments {
    pub fn new(context: Context, noun: &'static str, slots: &[Slot], are_equal: bool) -> Self {
        let name = || builtin::identifier(context, &format!("{noun}SegmentSizes"));
        let attribute = (check::open_count(slots) > 1 && !are_equal).then(name);
        Self { noun, attribute }
    }

    #[inline]
    pub fn sizes(
        &self,
        find: impl Fn(Identifier) -> Option<Attribute>,
        slots: &[Slot],
        total: usize,
    ) -> Result<Sizes, String> {
        match self.attribute {
            None => by_count(self.noun, slots, total),
            Some(name) => self.stored(name, find(name), slots, total),
        }
    }

    fn stored(
        &self,
        name: Identifier,
        value: Option<Attribute>,
        slots: &[Slot],
        total: usize,
    ) -> Result<Sizes, String> {
        let noun = self.noun;
        let problem = |problem: String| format!("attribute '{}' {problem}", name.text());
        let value = value.ok_or_else(|| {
            let groups = names(slots);
            problem(format!(
                "is expected but not provided: it divides the {noun}s among {groups}"
            ))
        })?;
        let stored = value
            .as_sizes()
            .filter(|stored| stored.len() == slots.len())
            .ok_or_else(|| {
                let (count, groups) = (slots.len(), names(slots));
                problem(format!(
                    "must be an array<i32> of {count} sizes ({groups}) but is '{value}'"
                ))
            })?;

        let mut sizes = Sizes::new();
        for (slot, &size) in slots.iter().zip(stored.iter()) {
            if !usize::try_from(size).is_ok_and(|size| slot.count.allows(size)) {
                let expected = match slot.count {
                    Count::Single => "1",
                    Count::Optional => "0 or 1",
                    Count::Variadic | Count::Mixed => "0 or more",
                };
                let name = &slot.name;
                return Err(problem(format!(
                    "must give '{name}' {expected} {noun}(s) but gives {size}"
                )));
            }
            sizes.push(size as usize);
        }
        match sizes.iter().sum::<usize>() {
            sum if sum == total => Ok(sizes),
            sum => Err(problem(format!(
                "must add up to the {total} {noun}(s) but gives {sum}"
            ))),
        }
    }
}

/// For lists in which the groups that vary are of one size.
#[inline]
pub fn by_count(noun: &str, slots: &[Slot], total: usize) -> Result<Sizes, String> {
    if check::open_count(slots) > 1 {
        return evenly(noun, slots, total);
    }
    let open = slots
        .iter()
        .map(|it| it.count)
        .find(|&it| it != Count::Single);
    let fixed = slots.len() - usize::from(open.is_some());
    let (bound, expected) = match (open, total.checked_sub(fixed)) {
        (None, Some(0))
        | (Some(Count::Optional), Some(0 | 1))
        | (Some(Count::Variadic | Count::Mixed), Some(_)) => {
            let size = |slot: &Slot| {
                if slot.count == Count::Single {
                    1
                } else {
                    total - fixed
                }
            };
            return Ok(slots.iter().map(size).collect());
        }
        (None, _) => ("exactly", fixed),
        (Some(_), None) => ("at least", fixed),
        (Some(_), Some(_)) => ("at most", slots.len()),
    };
    let groups = if slots.is_empty() {
        String::new()
    } else {
        format!(" ({})", names(slots))
    };
    Err(format!(
        "expects {bound} {expected} {noun}s{groups}, but got {total}"
    ))
}

#[cold]
fn evenly(noun: &str, slots: &[Slot], total: usize) -> Result<Sizes, String> {
    let open = check::open_count(slots);
    let each = total.saturating_sub(slots.len() - open) / open;
    let size = |slot: &Slot| if slot.count == Count::Single { 1 } else { each };
    let sizes: Sizes = slots.iter().map(size).collect();
    match sizes.iter().sum::<usize>() == total && slots.iter().all(|it| it.count.allows(size(it))) {
        true => Ok(sizes),
        false => Err(format!(
            "cannot divide {total} {noun}s evenly among {}",
            names(slots)
        )),
    }
}

/// Every way to divide the list, unless there are too many.
pub fn divisions(slots: &[Slot], total: usize) -> Option<Vec<Sizes>> {
    let mut partial = vec![(Sizes::new(), total)];
    for (index, slot) in slots.iter().enumerate() {
        let rest = slots[index + 1..].iter().map(|it| bounds(it.count, total));
        let (least_after, most_after) = rest.fold((0, 0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
        let mut longer = Vec::new();
        for (sizes, left) in partial {
            let (least, most) = bounds(slot.count, total);
            let Some(room) = left.checked_sub(least_after) else {
                continue;
            };
            for size in least.max(left.saturating_sub(most_after))..=most.min(room) {
                if longer.len() == MAX_DIVISIONS {
                    return None;
                }
                longer.push((sizes.iter().copied().chain([size]).collect(), left - size));
            }
        }
        partial = longer;
    }
    Some(partial.into_iter().map(|(sizes, _)| sizes).collect())
}

fn bounds(count: Count, total: usize) -> (usize, usize) {
    match count {
        Count::Single => (1, 1),
        Count::Optional => (0, 1),
        Count::Variadic | Count::Mixed => (0, total),
    }
}

fn names(slots: &[Slot]) -> String {
    listing(slots.iter().map(|it| &it.name))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ways(counts: &[Count], total: usize) -> Option<Vec<Vec<usize>>> {
        let slot = |&count| Slot {
            name: String::new(),
            constraint: 0,
            count,
        };
        let slots: Vec<_> = counts.iter().map(slot).collect();
        Some(
            divisions(&slots, total)?
                .iter()
                .map(|it| it.to_vec())
                .collect(),
        )
    }

    #[test]
    fn divisions_respect_each_group_and_the_total() {
        let counts = [Count::Variadic, Count::Single, Count::Optional];
        assert_eq!(ways(&counts, 0), Some(vec![]));
        assert_eq!(ways(&counts, 1), Some(vec![vec![0, 1, 0]]));
        assert_eq!(
            ways(&counts, 900),
            Some(vec![vec![898, 1, 1], vec![899, 1, 0]])
        );
        assert_eq!(ways(&[Count::Variadic, Count::Mixed], 900), None);
    }
}
