//! Pass managers, and the registry of passes.

use super::*;
use parking_lot::RwLock;
use std::marker::PhantomData;

pub use crate::sys::ZiriumRunOptions as RunOptions;

/// MLIR's pass registry has no lock of its own.
pub static REGISTRY: RwLock<()> = RwLock::new(());

own_twin!(MlirPassManager);
list!(MlirPassManager, ZiriumPassManagers);

/// Root managers that run one after another. Their callback passes borrow for `'a`.
#[derive(Default)]
pub struct Stages<'a>(Vec<MlirPassManager>, PhantomData<fn(&'a ()) -> &'a ()>);

/// A root manager, or one nested in it. It goes with its [`Stages`].
#[derive(Clone, Copy)]
pub struct Manager<'a>(MlirOpPassManager, PhantomData<fn(&'a ()) -> &'a ()>);

impl<'a> Stages<'a> {
    pub fn add(&mut self, context: Context, anchor: &str) -> Manager<'a> {
        // SAFETY: the context is live, and MLIR copies the anchor.
        unsafe {
            let root = mlirPassManagerCreateOnOperation(context.c(), anchor.c());
            self.0.push(root);
            Manager(mlirPassManagerGetAsOpPassManager(root), PhantomData)
        }
    }

    /// `op` must verify. `should_dump` is given a pass, and whether it has run.
    pub fn run(
        self,
        op: Op,
        options: RunOptions,
        should_dump: impl Fn(&[u8], bool) -> bool + Sync,
        dumps: &mut Vec<u8>,
        timing: &mut Vec<u8>,
    ) -> bool {
        // SAFETY: the managers run this once, and the shim drops the closure before it returns.
        unsafe {
            let should_dump = callback!(ZiriumShouldDump, move |pass, after| should_dump(
                pass.rust(),
                after
            ));
            zirium_passes_run(
                self.0.c(),
                op.c(),
                options,
                should_dump,
                dumps.c(),
                timing.c(),
            )
        }
    }
}

impl Drop for Stages<'_> {
    fn drop(&mut self) {
        for &root in &self.0 {
            // SAFETY: this is the root's one owner.
            unsafe { mlirPassManagerDestroy(root) }
        }
    }
}

impl<'a> Manager<'a> {
    pub fn nest(self, anchor: &str) -> Self {
        // SAFETY: the manager's root is live, and owns the new one.
        Self(
            unsafe { zirium_passes_nest(self.0, anchor.c()) },
            PhantomData,
        )
    }

    pub fn parse(self, text: &str, error: &mut Vec<u8>) -> bool {
        // SAFETY: the manager's root is live, and the registry is locked.
        crash::reading(&REGISTRY, || unsafe {
            zirium_passes_parse(self.0, text.c(), error.c())
        })
    }

    /// The anchor must be the manager's, or one of them `any`. The context must run it on one thread.
    pub fn add_callback(self, name: &'a str, anchor: &'a str, run: impl Fn(Op) -> bool + 'a) {
        // SAFETY: the pass keeps all three, which outlast the stages.
        unsafe {
            let run = callback!(ZiriumOpTest, move |op| run(op.rust()));
            zirium_passes_add_callback(self.0, name.c(), anchor.c(), run);
        }
    }
}

/// Empty unless the flag is that of one pass, for one kind of op.
pub fn pass_anchor(flag: &str) -> Vec<u8> {
    crash::reading(&REGISTRY, || {
        // SAFETY: the registry is locked.
        gather(|anchor| unsafe { zirium_pass_anchor(flag.c(), anchor.c()) })
    })
}

/// Whether a pass or a pipeline has this flag.
pub fn has_pass(flag: &str) -> bool {
    // SAFETY: the registry is locked.
    crash::reading(&REGISTRY, || unsafe { zirium_pass_is_registered(flag.c()) })
}

/// Registers upstream's passes, once.
pub fn register_upstream() {
    melior::utility::register_all_passes();
}
