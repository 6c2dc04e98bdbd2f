//! Some of MLIR's custom forms do not read back as what was printed. This finds those operations,
//! and takes their headers from the generic form.

use super::align::align_from;
use crate::text::Span;
use crate::tree::Tree;
use std::collections::VecDeque;

/// The search stops once it has tried this much text, but not before `MIN_ATTEMPTS`.
const SEARCH_BYTES: usize = 32 << 20;
const MIN_ATTEMPTS: usize = 32;
const MAX_ATTEMPTS: usize = 512;

/// The operations that differ between two modules in generic form, if both have as many.
pub fn changed_operations(first: &Tree, second: &Tree) -> Vec<usize> {
    if first.operations().len() != second.operations().len() {
        return Vec::new();
    }
    let pairs = first.operations().iter().zip(second.operations());
    let changed = pairs.enumerate().filter(|(_, (ours, theirs))| {
        let ours = first.header(ours).map(|it| first.slice(it));
        !ours.eq(second.header(theirs).map(|it| second.slice(it)))
    });
    changed.map(|(index, _)| index).collect()
}

/// One module in both forms, with the same names for its values.
pub struct Splice<'a> {
    custom: &'a Tree,
    generic: &'a Tree,
    /// For each operation of `generic`, the one of `custom`.
    counterparts: Vec<Option<usize>>,
}

impl<'a> Splice<'a> {
    pub fn new(custom: &'a Tree, generic: &'a Tree) -> Self {
        let counterparts = align_from(custom, generic, 0);
        Self {
            custom,
            generic,
            counterparts,
        }
    }

    /// The text with as many custom forms as `reads_back` allows, or `None` if it allows none.
    /// `changed` are the operations that are known to read back as something else.
    pub fn search(&self, changed: &[usize], reads_back: impl Fn(&str) -> bool) -> Option<String> {
        let operations = self.generic.operations();
        let attempts = SEARCH_BYTES / (self.generic.text().len() + 1);
        let mut attempts = attempts.clamp(MIN_ATTEMPTS, MAX_ATTEMPTS);
        let (mut is_custom, mut best) = (vec![false; operations.len()], None);
        // Makes a group custom if that reads back, and says if nothing more is to be done for it.
        let mut settle = |group: &[usize], is_custom: &mut Vec<bool>| {
            if attempts == 0 || group.iter().all(|&it| is_custom[it]) {
                return true;
            }
            attempts -= 1;
            let mut tried = is_custom.clone();
            group.iter().for_each(|&it| tried[it] = true);
            let text = self.text(&tried).filter(|it| reads_back(it));
            text.map(|text| (*is_custom, best) = (tried, Some(text)))
                .is_some()
        };

        // Ever smaller groups, in which operations of one name stay together.
        let is_suspect =
            |it: &usize| self.counterparts[*it].is_some() && changed.binary_search(it).is_err();
        let mut suspects: Vec<_> = (0..operations.len()).filter(is_suspect).collect();
        suspects.sort_by_key(|&it| self.generic.slice(operations[it].name));
        let mut groups = VecDeque::from([&suspects[..]]);
        while let Some(group) = groups.pop_front() {
            if !settle(group, &mut is_custom) && group.len() > 1 {
                let (first, second) = group.split_at(self.middle(group));
                groups.extend([first, second]);
            }
        }
        // A custom form may rename the arguments of a region, and then needs all that is in it.
        for index in (0..operations.len()).filter(is_suspect) {
            if !is_custom[index] && !operations[index].regions().is_empty() {
                let subtree = (index..operations[index].subtree_end()).filter(is_suspect);
                settle(&subtree.collect::<Vec<_>>(), &mut is_custom);
            }
        }
        best
    }

    /// Between two names if the group has several.
    fn middle(&self, group: &[usize]) -> usize {
        let name = |it: &usize| self.generic.slice(self.generic.operations()[*it].name);
        let runs: Vec<_> = group
            .chunk_by(|a, b| name(a) == name(b))
            .map(<[_]>::len)
            .collect();
        match runs.len() {
            1 => group.len() / 2,
            count => runs[..count / 2].iter().sum(),
        }
    }

    fn text(&self, is_custom: &[bool]) -> Option<String> {
        let (text, top) = (self.custom.text(), self.custom.operations().first()?.span);
        let mut out = text[..top.start()].to_owned();
        self.write(0, true, is_custom, &mut out);
        Some(out + &text[top.end()..])
    }

    /// A name is short only within the custom form that it was printed in.
    fn write(&self, index: usize, may_be_short: bool, is_custom: &[bool], out: &mut String) {
        let generic = &self.generic.operations()[index];
        let own = self.counterparts[index].filter(|_| is_custom[index]);
        let (tree, operation) = own.map_or((self.generic, generic), |it| {
            (self.custom, &self.custom.operations()[it])
        });
        let place = |child: usize| match own {
            Some(_) => Some((tree.operations()[self.counterparts[child]?].span, child)),
            None => Some((tree.operations()[child].span, child)),
        };
        let mut copied = operation.span.start();
        if own.is_some() && !may_be_short {
            out.push_str(tree.slice(Span::new(copied, operation.name.start())));
            out.push_str(&tree.name(operation));
            copied = operation.name.end();
        }
        let children = generic.regions().flat_map(|it| self.generic.children(it));
        for (span, child) in children.filter_map(place) {
            out.push_str(tree.slice(Span::new(copied, span.start())));
            self.write(child, own.is_some(), is_custom, out);
            copied = span.end();
        }
        out.push_str(tree.slice(Span::new(copied, operation.span.end())));
    }
}
