//! Upstream's changes to one op, which tell no driver what they do.
//!
//! Each is checked when it is planned, so that a refusal comes before any change.

use crate::ffi::utilities::{CallSite, Loop};
use crate::{Error, Node, Op, Region, Result, ensure, refuse};

/// Unrolling stops short of making more ops than this.
const MOST_OPS: u64 = 1 << 22;

pub struct Unrolling {
    op: Op,
    target: Loop,
    factor: Option<u64>,
}

impl Unrolling {
    /// `op` must verify. Without a factor the loop is unrolled in full.
    pub fn plan(op: Op, factor: Option<u64>) -> Result<Self> {
        let name = op.name();
        let Some(target) = Loop::of(op) else {
            refuse!(
                "only an 'scf.for' or an 'affine.for' in a block can be unrolled, got '{name}'"
            );
        };
        let trips = target.trip_count();
        // Past the trip count `affine.for` is refused, and `scf.for` stays as it is.
        let factor = factor.filter(|&factor| trips.is_none_or(|trips| factor < trips));
        let Some(copies) = factor.or(trips) else {
            refuse!("the trip count of this '{name}' is not constant, so it needs a factor");
        };
        let mut size = 0u64;
        op.walk(|_| size += 1);
        ensure!(
            copies.saturating_mul(size - 1) <= MOST_OPS,
            "{copies} copies of this '{name}' would be more than {MOST_OPS} ops"
        );
        Ok(Self { op, target, factor })
    }

    /// May free the loop, and anything in it.
    pub fn apply(self) -> Result<()> {
        let (name, factor) = (self.op.name(), self.factor.unwrap_or(0));
        let unroll = || self.target.unroll(factor).then_some(());
        let unrolled = self.op.context().capture_failure(unroll);
        unrolled.map_err(|found| Error::refused(format!("MLIR cannot unroll this '{name}'"), found))
    }
}

pub struct Inlining {
    op: Op,
    site: CallSite,
    body: Region,
    pub callee: Op,
}

impl Inlining {
    /// `op` must verify.
    pub fn plan(op: Op) -> Result<Self> {
        let name = op.name();
        let (Some(site), Some(parent)) = (CallSite::of(op), op.parent()) else {
            refuse!("only a call inside another op can be inlined, got '{name}'");
        };
        ensure!(
            !name.is_terminator(),
            "'{name}' ends its block, so it cannot be inlined"
        );
        let body = site.body().filter(|it| it.first_block().is_some());
        let Some((body, callee)) = body.and_then(|it| Some((it, it.parent()?))) else {
            refuse!("the callee of this '{name}' is not known, or has no body");
        };
        ensure!(
            !Node::Op(callee).contains(op.into()),
            "this '{name}' calls the function that it is in"
        );
        ensure!(
            body.blocks().count() == 1 || parent.may_have_many_blocks(),
            "the callee has several blocks, and the '{}' around the call may have only one",
            parent.name()
        );
        Ok(Self {
            op,
            site,
            body,
            callee,
        })
    }

    /// The callee must verify. Frees nothing, and leaves the call without uses.
    pub fn apply(self) -> Result<()> {
        let inline = || self.site.inline(self.body).then_some(());
        let why = "the call cannot be inlined: its types differ from the callee's, or the dialect \
                   of the call or of an op in the callee forbids it";
        let inlined = self.op.context().capture_failure(inline);
        inlined.map_err(|found| Error::refused(why, found))
    }
}
