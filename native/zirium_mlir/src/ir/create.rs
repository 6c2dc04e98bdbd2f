//! The one place where ops are made.

use crate::{
    Block, Diagnostic, Error, Location, NamedAttribute, Node, Op, OpName, Region, Result, Type,
    Value, ensure,
};
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::hash::Hash;

/// Everything that makes up a new op.
#[derive(Clone, Copy)]
pub struct OpState<'a> {
    pub name: OpName,
    pub location: Location,
    pub operands: &'a [Value],
    /// `None` infers them.
    pub results: Option<&'a [Type]>,
    pub attributes: &'a [NamedAttribute],
    pub successors: &'a [Block],
    /// The op takes their blocks, and leaves them empty.
    pub regions: &'a [Region],
}

/// How upstream's generated verifiers begin a complaint about what inference reads.
const ABOUT_INPUTS: &[&str] = &[
    "operand #",
    "operand group",
    "operand count",
    "attribute '",
    "'operandSegmentSizes'",
    "requires attribute",
    "requires a single operand",
    "requires zero operands",
    "requires one region",
    "expected ",
];

impl<'a> OpState<'a> {
    pub fn new(name: OpName, location: Location) -> Self {
        Self {
            name,
            location,
            operands: &[],
            results: Some(&[]),
            attributes: &[],
            successors: &[],
            regions: &[],
        }
    }

    /// Makes a detached op, which the caller owns. On failure the regions keep their blocks.
    pub fn create(&self) -> Result<Op> {
        ensure!(
            first_repeat(self.regions.iter()).is_none(),
            "a region is given twice"
        );
        let Some(model) = self.name.model().filter(|model| model.completes(self)) else {
            return self.create_as_given();
        };
        let (results, attributes) = model.complete(self)?;
        let (results, attributes) = (Some(results.as_slice()), attributes.as_slice());
        OpState {
            results,
            attributes,
            ..*self
        }
        .create_as_given()
    }

    /// Like `create`, with so many empty regions in place of those that it has.
    #[inline]
    pub(crate) fn create_with_empty_regions(&self, count: usize) -> Result<Op> {
        let empty: Vec<_> = (0..count).map(|_| Region::create()).collect();
        let regions = &empty;
        let created = OpState { regions, ..*self }.create();
        empty.into_iter().for_each(Region::free);
        created
    }

    fn create_as_given(&self) -> Result<Op> {
        self.check_attribute_names()?;
        let op = match self.results {
            Some(results) => self.assemble(results),
            None => self.assemble(&self.infer_results()?),
        };
        let mut attributes = self.attributes.iter();
        attributes
            .try_for_each(|&attribute| op.check_stored(attribute))
            .inspect_err(|_| self.take_apart(op))?;
        op.regions()
            .for_each(|it| self.name.end_region(it, self.location));
        Ok(op)
    }

    fn check_attribute_names(&self) -> Result<()> {
        let names = self.attributes.iter().map(|it| it.name);
        ensure!(
            names.clone().all(|name| !name.bytes().is_empty()),
            "an attribute's name cannot be empty"
        );
        match first_repeat(names) {
            Some(name) => Err(Error::invalid(format!(
                "attribute \"{}\" is given twice",
                name.text()
            ))),
            None => Ok(()),
        }
    }

    /// An op with empty regions, made without any check.
    pub(crate) fn allocate(&self, results: &[Type], regions: usize) -> Op {
        let kind = (self.name, self.location);
        Op::allocate(
            kind,
            self.operands,
            results,
            self.attributes,
            self.successors,
            regions,
        )
    }

    fn assemble(&self, results: &[Type]) -> Op {
        let op = self.allocate(results, self.regions.len());
        for (index, &source) in self.regions.iter().enumerate() {
            op.region(index).inspect(|region| region.take_body(source));
        }
        op
    }

    fn take_apart(&self, op: Op) {
        for (region, source) in op.regions().zip(self.regions) {
            source.take_body(region);
        }
        Node::free_all(&[op.into()]);
    }

    fn infer_results(&self) -> Result<Vec<Type>> {
        let name = self.name;
        let computer = name.methods().filter(|it| it.computes_results());
        ensure!(
            name.infers_result_types() || computer.is_some(),
            "'{name}' cannot infer its result types: give them"
        );
        let summary = || format!("cannot infer the result types of '{name}'");
        if let Some(complaint) = self.complaint_about_inputs() {
            return Err(Error::refused(summary(), vec![complaint]));
        }
        if let Some(methods) = computer {
            let operands = self.operands.iter().map(|it| it.ty()).collect();
            let types = methods.compute_results(
                self.location.context(),
                operands,
                self.attributes.to_vec(),
            );
            return types.map_err(|cause| Error::invalid(format!("{}: {cause}", summary())));
        }
        let probe = self.assemble(&[]);
        let mut types = Vec::new();
        let infer = || probe.infer_types(&mut types).then_some(());
        let inferred = probe.context().capture_failure(infer);
        self.take_apart(probe);
        inferred.map_err(|diagnostics| Error::refused(summary(), diagnostics))?;
        Ok(types)
    }

    /// Upstream infers from operands and attributes as if they had verified. Its generated
    /// verifiers count the results first, and look at their types last.
    fn complaint_about_inputs(&self) -> Option<Diagnostic> {
        const MOST_FIXED_RESULTS: usize = 4;
        let placeholders = [Type::none(self.location.context()); MOST_FIXED_RESULTS];
        let complaint = |count| {
            let probe = self.assemble(&placeholders[..count]);
            let error = probe.verify_shallow().err();
            self.take_apart(probe);
            error?.into_diagnostics(self.location).into_iter().next()
        };
        let says = |complaint: &Diagnostic, openings: &[&str]| {
            let text = complaint.message.split_once("' op ").map_or("", |it| it.1);
            openings.iter().any(|opening| text.starts_with(opening))
        };
        let counts_results = |it: &Diagnostic| {
            says(it, &["requires one result", "requires zero results"])
                || (says(it, &["expected "]) && it.message.contains(" results"))
        };
        let mut complaints = [1, 2, 0, 3, MOST_FIXED_RESULTS].into_iter().map(complaint);
        let first = complaints.find(|it| !it.as_ref().is_some_and(counts_results))??;
        says(&first, ABOUT_INPUTS).then_some(first)
    }
}

fn first_repeat<T: Copy + Eq + Hash>(mut items: impl ExactSizeIterator<Item = T>) -> Option<T> {
    if items.len() < 2 {
        return None;
    }
    let mut seen = FxHashSet::with_capacity_and_hasher(items.len(), FxBuildHasher);
    items.find(|&item| !seen.insert(item))
}

impl Op {
    /// An empty `builtin.module`, which the caller owns.
    pub fn create_module(location: Location) -> Op {
        let name = location.context().registered_op("builtin.module");
        let state = OpState::new(name.expect("builtin is always loaded"), location);
        let body = Region::create();
        body.push(Block::create(&[]));
        let regions = &[body];
        let module = OpState { regions, ..state }.assemble(&[]);
        body.free();
        module
    }

    /// A detached copy, which the caller owns. It uses the same values from above.
    pub fn deep_copy(self) -> Op {
        self.copy_with(&[], &[], true)
    }
}
