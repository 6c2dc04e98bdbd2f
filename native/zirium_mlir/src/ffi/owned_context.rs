use super::Context;
use super::c_api::Wraps;
use melior::dialect::DialectRegistry;

/// Destroys its context when dropped. All IR in the context must be destroyed first.
pub struct OwnedContext(melior::Context);

// SAFETY: an MLIR context is tied to no thread, and without `Sync` one thread has it at a time.
unsafe impl Send for OwnedContext {}

impl OwnedContext {
    /// Upstream dialects are registered, and load on first use. Threading starts off.
    pub fn new(upstream_dialects: bool) -> Self {
        let registry = DialectRegistry::new();
        if upstream_dialects {
            melior::utility::register_all_dialects(&registry);
        }
        let context = Self(melior::Context::new_with_registry(&registry, false));
        crate::threads::attach(context.get());
        crate::watch::allow_cancelling(context.get());
        crate::dialect::irdl::replace_collect_matching(context.get());
        context
    }

    pub fn get(&self) -> Context {
        Context::wrap(self.0.to_raw()).expect("MLIR made a null context")
    }

    pub fn as_melior(&self) -> &melior::Context {
        &self.0
    }
}
