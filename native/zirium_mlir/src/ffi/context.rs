//! Contexts, and the names that they know.

use super::*;
use melior::dialect::DialectRegistry;

/// Destroys its context when dropped. All IR in the context must be destroyed first.
pub struct OwnedContext(melior::Context);

// SAFETY: an MLIR context is tied to no thread, and without `Sync` one thread has it at a time.
unsafe impl Send for OwnedContext {}

impl OwnedContext {
    pub(crate) fn bare(upstream_dialects: bool) -> Self {
        let registry = DialectRegistry::new();
        if upstream_dialects {
            melior::utility::register_all_dialects(&registry);
        }
        Self(melior::Context::new_with_registry(&registry, false))
    }

    pub fn get(&self) -> Context {
        (&self.0).ours()
    }
}

impl Context {
    pub fn allows_unregistered(self) -> bool {
        self.lend(|it| it.allow_unregistered_dialects())
    }

    pub fn allow_unregistered(self, allow: bool) {
        self.lend(|it| it.set_allow_unregistered_dialects(allow));
    }

    /// Lets MLIR use several threads. No callback can reach the BEAM from those.
    pub fn enable_threading(self, enable: bool) {
        self.lend(|it| it.enable_multi_threading(enable));
    }

    /// False when the context knows no such dialect.
    pub fn load_dialect(self, name: &str) -> bool {
        // SAFETY: the context is live.
        unsafe {
            !mlirContextGetOrLoadDialect(self.c(), name.c())
                .ptr
                .is_null()
        }
    }

    /// Works also in a context that has no upstream dialects.
    pub(crate) fn load_irdl(self) {
        // SAFETY: the context is live.
        unsafe {
            mlirDialectHandleLoadDialect(mlirGetDialectHandle__irdl__(), self.c());
        }
    }

    /// Loads a dialect that takes any op, type and attribute, unless the name is taken.
    pub(crate) fn load_opaque_dialect(self, name: &str) {
        if !self.load_dialect(name) {
            // SAFETY: no dialect has this name.
            unsafe { zirium_load_opaque_dialect(self.c(), name.c()) }
        }
    }

    pub fn identifier(self, text: &[u8]) -> Identifier {
        // SAFETY: the context is live.
        unsafe { mlirIdentifierGet(self.c(), text.c()).rust() }
    }

    pub fn has_loaded(self, dialect: &str) -> bool {
        // SAFETY: the context is live.
        unsafe { zirium_context_has_loaded(self.c(), dialect.c()) }
    }

    /// Looks among loaded dialects only.
    pub fn registered_op(self, name: &str) -> Option<OpName> {
        // SAFETY: the context is live.
        unsafe { zirium_context_registered_op(self.c(), name.c()).rust() }
    }

    pub(crate) fn any_op(self, name: &str) -> OpName {
        // SAFETY: the context is live.
        unsafe { zirium_context_any_op(self.c(), name.c()).rust() }
    }

    pub(crate) fn allows_unknown_ops(self, dialect: &str) -> bool {
        // SAFETY: the context is live.
        unsafe { zirium_context_allows_unknown_ops(self.c(), dialect.c()) }
    }

    /// The ops of the loaded dialects.
    pub fn op_names(self) -> Vec<OpName> {
        // SAFETY: the context is live.
        gather(|found| unsafe { zirium_context_op_names(self.c(), found.c()) })
    }

    /// Every dialect that is loaded or can be, sorted.
    pub fn dialect_names(self) -> Vec<String> {
        // SAFETY: the context is live, and owns the names.
        let mut names = unsafe { strings(|names| zirium_context_dialects(self.c(), names)) };
        names.sort();
        names.dedup();
        names
    }

    /// Loads the dialect.
    pub(crate) fn dialect_identity(self, name: &str) -> Option<TypeId> {
        // SAFETY: the context is live.
        unsafe { zirium_dialect_identity(self.c(), name.c()).rust() }
    }

    /// Of the type or attribute with a name such as `builtin.integer`.
    pub(crate) fn base_id(self, name: &str, is_type: bool) -> Option<TypeId> {
        // SAFETY: the context is live.
        unsafe { zirium_base_id(self.c(), name.c(), is_type).rust() }
    }
}

/// # Safety
/// The names that `fill` gives must outlast it.
pub(super) unsafe fn strings(fill: impl FnOnce(ZiriumStringSink)) -> Vec<String> {
    let names = gather(|names: &mut Vec<MlirStringRef>| fill(names.c()));
    // SAFETY: the caller's promise.
    names.into_iter().map(|it| unsafe { it.rust() }).collect()
}

impl Identifier {
    pub fn context(self) -> Context {
        // SAFETY: the context is live.
        unsafe { mlirIdentifierGetContext(self.c()).rust() }
    }

    pub fn bytes(self) -> &'static [u8] {
        // SAFETY: the bytes live as long as the context.
        unsafe { mlirIdentifierStr(self.c()).rust() }
    }
}

impl OpName {
    pub fn identifier(self) -> Identifier {
        // SAFETY: the context is live.
        unsafe { zirium_op_name_identifier(self.c()).rust() }
    }

    fn has(self, quality: ZiriumQuality) -> bool {
        // SAFETY: the context is live.
        unsafe { zirium_op_name_has(self.c(), quality) }
    }

    pub fn is_registered(self) -> bool {
        self.has(ZiriumQuality::Registration)
    }

    pub fn is_terminator(self) -> bool {
        self.has(ZiriumQuality::Terminator)
    }

    /// Whether it is elementwise, or has one type throughout.
    pub(crate) fn is_uniform(self) -> bool {
        self.has(ZiriumQuality::Uniformity)
    }

    pub(crate) fn is_commutative(self) -> bool {
        self.has(ZiriumQuality::Commutative)
    }

    pub fn is_return_like(self) -> bool {
        self.has(ZiriumQuality::ReturnLike)
    }

    pub fn is_isolated_from_above(self) -> bool {
        self.has(ZiriumQuality::Isolation)
    }

    pub fn is_symbol_table(self) -> bool {
        self.has(ZiriumQuality::SymbolTable)
    }

    pub fn can_gain_operands(self) -> bool {
        !self.has(ZiriumQuality::ZeroOperands)
    }

    pub fn needs_terminators(self) -> bool {
        self.is_registered() && !self.has(ZiriumQuality::NoTerminator)
    }

    pub fn infers_result_types(self) -> bool {
        self.has(ZiriumQuality::TypeInference)
    }

    pub(crate) fn is_constant_like(self) -> bool {
        self.has(ZiriumQuality::ConstantLike)
    }
}
