//! How deep and how large that is which was built piece by piece.

use crate::dialect::{ElementModel, Subject, parameters_of};
use crate::{Node, Result, ensure};
use rustc_hash::FxHashMap;

/// About what a type or an attribute takes in print, leaving out those inside it.
const BYTES_PER_PART: usize = 16;
/// Something with fewer parts is measured again rather than remembered.
const FEW_PARTS: usize = 8;

#[derive(Clone, Copy)]
struct Measure {
    depth: usize,
    /// Each is counted as often as it is printed.
    parts: usize,
}

/// The measures of one context's types and attributes.
#[derive(Default)]
pub struct Measures(FxHashMap<Subject, Measure>);

struct Visit {
    subject: Subject,
    unseen: Vec<Subject>,
    so_far: Measure,
}

impl Measures {
    /// Refuses a type, an attribute or a location that could not be printed or read back.
    pub fn check(&mut self, subject: Subject) -> Result<()> {
        let (limits, Measure { depth, parts }) = (super::get(), self.measure(subject));
        limits.check_depth("the type, attribute or location", depth)?;
        ensure!(
            parts <= limits.input_bytes / BYTES_PER_PART,
            "the type, attribute or location has {parts} parts, too many to print in {} bytes \
             (`max_input_bytes`)",
            limits.input_bytes
        );
        Ok(())
    }

    /// Does not recurse, since it may run on a small stack.
    fn measure(&mut self, subject: Subject) -> Measure {
        if let Some(&known) = self.0.get(&subject) {
            return known;
        }
        let (mut visit, mut around) = (Visit::new(subject), Vec::new());
        loop {
            let part = match visit.unseen.pop() {
                Some(part) => match self.0.get(&part) {
                    Some(&known) => known,
                    None => {
                        // A recursive type then meets itself as a leaf. Only dialects have those.
                        if around.len() >= FEW_PARTS {
                            self.0.insert(part, Measure::LEAF);
                        }
                        around.push(std::mem::replace(&mut visit, Visit::new(part)));
                        continue;
                    }
                },
                None => {
                    let done = visit.so_far;
                    if done.parts > FEW_PARTS || around.len() > FEW_PARTS {
                        self.0.insert(visit.subject, done);
                    }
                    let Some(outer) = around.pop() else {
                        return done;
                    };
                    visit = outer;
                    done
                }
            };
            visit.so_far.depth = visit.so_far.depth.max(part.depth + 1);
            visit.so_far.parts = visit.so_far.parts.saturating_add(part.parts);
        }
    }
}

impl Measure {
    const LEAF: Self = Self { depth: 0, parts: 1 };
}

impl Visit {
    fn new(subject: Subject) -> Self {
        let (mut attributes, mut types) = (Vec::new(), Vec::new());
        match subject {
            Subject::Type(ty) => ty.parts(&mut attributes, &mut types),
            Subject::Attribute(it) => it.parts(&mut attributes, &mut types),
        }
        // MLIR does not walk the parameters of run-time types and attributes.
        if attributes.is_empty() && ElementModel::of(subject).is_some() {
            attributes.extend(parameters_of(subject).iter());
        }
        let attributes = attributes.into_iter().map(Subject::Attribute);
        Self {
            subject,
            unseen: attributes
                .chain(types.into_iter().map(Subject::Type))
                .collect(),
            so_far: Measure::LEAF,
        }
    }
}

impl Node {
    /// The blocks around this node, and the node itself if it is one.
    pub fn depth(self) -> usize {
        let blocks = self.ancestry().filter(|it| matches!(it, Node::Block(_)));
        blocks.count()
    }

    /// The most blocks that nest in this subtree. `None` if it has more than `budget` ops and blocks.
    pub fn height(self, mut budget: usize) -> Option<usize> {
        let (mut height, mut pending) = (0, vec![(self, 0)]);
        while let Some((node, above)) = pending.pop() {
            let depth = above + usize::from(matches!(node, Node::Block(_)));
            height = height.max(depth);
            let mut note = |child: Node| {
                budget = budget.checked_sub(1)?;
                if matches!(child, Node::Block(_)) || !child.is_leaf() {
                    pending.push((child, depth));
                }
                Some(())
            };
            match node {
                Node::Op(op) => op.regions().try_for_each(|it| note(it.into()))?,
                Node::Region(region) => region.blocks().try_for_each(|it| note(it.into()))?,
                Node::Block(block) => block.ops().try_for_each(|it| note(it.into()))?,
                Node::Value(_) => {}
            }
        }
        Some(height)
    }
}
