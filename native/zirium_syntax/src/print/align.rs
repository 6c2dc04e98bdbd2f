//! Finds a source's operations again in what MLIR printed of it.

use crate::tree::Tree;

/// Pairs operations of `printed` with those of the `source` that it was lowered from. MLIR may
/// have added some, such as terminators, or left those out.
pub(crate) fn align(source: &Tree, printed: &Tree) -> Vec<Option<usize>> {
    align_from(source, printed, top_region(source, printed))
}

/// `top` is the region of `printed` that holds what the source has at its top.
pub(super) fn align_from(source: &Tree, printed: &Tree, top: usize) -> Vec<Option<usize>> {
    let mut counterparts = vec![None; printed.operations().len()];
    let mut pending = vec![(0, top)];
    while let Some((written, region)) = pending.pop() {
        let candidates: Vec<_> = printed.children(region).collect();
        let mut next = 0;
        for index in source.children(written) {
            let operation = &source.operations()[index];
            let is_same =
                |&it: &usize| printed.name(&printed.operations()[it]) == source.name(operation);
            let Some(skipped) = candidates[next..].iter().take(4).position(is_same) else {
                continue;
            };
            let found = candidates[next + skipped];
            next += skipped + 1;
            counterparts[found] = Some(index);
            let (ours, theirs) = (operation.regions(), printed.operations()[found].regions());
            if ours.len() <= theirs.len() {
                pending.extend(ours.zip(theirs));
            }
        }
    }
    counterparts
}

/// The region of `printed` that holds what the source has at its top.
pub(super) fn top_region(source: &Tree, printed: &Tree) -> usize {
    let module = printed.operations().first();
    let body = module.and_then(|module| module.regions().next());
    body.filter(|_| !source.has_own_module()).unwrap_or(0)
}
