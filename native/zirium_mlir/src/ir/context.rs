use crate::ffi::Slice;
use crate::{Context, Identifier, OpName, Result, TypeId, refuse, suggest};
use std::borrow::Cow;

entity!(Dialect = MlirDialect);

impl Context {
    c_api! {
        pub fn allows_unregistered(self) -> bool = mlirContextGetAllowUnregisteredDialects;
        pub fn allow_unregistered(self, allow: bool) = mlirContextSetAllowUnregisteredDialects;
        /// Lets MLIR use several threads. No callback can reach the BEAM from those.
        pub fn enable_threading(self, enable: bool) = mlirContextEnableMultithreading;
        pub fn identifier(self, text: &[u8]) -> Identifier = mlirIdentifierGet;
        fn get_or_load(self, name: &str) -> Option<Dialect> = mlirContextGetOrLoadDialect;
        fn has_interface(op: &str, context: Context, interface: TypeId) -> bool
            = mlirOperationImplementsInterfaceStatic;
    }

    shim! {
        pub fn has_loaded(self, dialect: &str) -> bool = zirium_context_has_loaded;
        /// Looks among loaded dialects only.
        pub fn registered_op(self, name: &str) -> Option<OpName> = zirium_context_registered_op;
        fn any_op(self, name: &str) -> OpName = zirium_context_any_op;
        fn allows_unknown_ops(self, dialect: &str) -> bool = zirium_context_allows_unknown_ops;
        fn list_dialects(self, names: &mut Vec<Slice<'static, u8>>) = zirium_context_dialects;
        fn list_ops(self, names: &mut Vec<OpName>) = zirium_context_op_names;
    }

    /// False when the context knows no such dialect.
    pub fn load_dialect(self, name: &str) -> bool {
        self.get_or_load(name).is_some()
    }

    /// Loads a dialect, or says which name was meant.
    pub fn require_dialect(self, name: &str) -> Result<()> {
        if !self.load_dialect(name) {
            let hint = suggest::hint(name, self.dialect_names());
            refuse!("this context has no dialect \"{name}\"{hint}");
        }
        Ok(())
    }

    /// Every dialect that is loaded or can be, sorted.
    pub fn dialect_names(self) -> Vec<String> {
        let mut views = Vec::new();
        self.list_dialects(&mut views);
        let mut names: Vec<_> = views.iter().map(Slice::to_text).collect();
        names.sort();
        names.dedup();
        names
    }

    /// The ops of the loaded dialects.
    pub fn op_names(self) -> Vec<OpName> {
        let mut names = Vec::new();
        self.list_ops(&mut names);
        names
    }

    /// Looks an op up, loading its dialect if need be.
    pub fn find_op(self, name: &str) -> Option<OpName> {
        self.registered_op(name).or_else(|| {
            self.load_dialect(dialect_of(name));
            self.registered_op(name)
        })
    }

    /// The name for an op that may be created here, registered or not.
    pub fn op_name(self, name: &str) -> Result<OpName> {
        if let Some(registered) = self.find_op(name) {
            return Ok(registered);
        }
        let dialect = dialect_of(name);
        if name.is_empty() || name.contains('\0') {
            refuse!("{name:?} is not an op name");
        }
        if self.allows_unknown_ops(dialect) {
            return Ok(self.any_op(name));
        }
        if !self.has_loaded(dialect) {
            let hint = suggest::hint(dialect, self.dialect_names());
            refuse!("unknown op \"{name}\": this context has no dialect \"{dialect}\"{hint}");
        }
        let hint = suggest::hint(name, self.op_names().into_iter().map(OpName::text));
        refuse!("dialect \"{dialect}\" has no op \"{name}\"{hint}")
    }

    pub fn op_implements(self, name: &str, interface: TypeId) -> bool {
        self.find_op(name).is_some() && Self::has_interface(name, self, interface)
    }
}

fn dialect_of(op_name: &str) -> &str {
    op_name.split('.').next().unwrap_or_default()
}

impl Identifier {
    c_api! {
        pub fn bytes(self) -> &'static [u8] = mlirIdentifierStr;
    }

    pub fn text(self) -> Cow<'static, str> {
        String::from_utf8_lossy(self.bytes())
    }
}

impl OpName {
    shim! {
        pub fn identifier(self) -> Identifier = zirium_op_name_identifier;
        pub fn is_registered(self) -> bool = zirium_op_name_is_registered;
        pub fn is_terminator(self) -> bool = zirium_op_name_is_terminator;
        pub fn is_isolated_from_above(self) -> bool = zirium_op_name_is_isolated;
        pub fn is_symbol_table(self) -> bool = zirium_op_name_is_symbol_table;
        pub fn can_gain_operands(self) -> bool = zirium_op_name_can_gain_operands;
        pub fn needs_terminators(self) -> bool = zirium_op_name_needs_terminators;
        pub fn infers_result_types(self) -> bool = zirium_op_name_infers_types;
    }

    pub fn text(self) -> Cow<'static, str> {
        self.identifier().text()
    }

    pub fn dialect(self) -> String {
        dialect_of(&self.text()).to_owned()
    }
}

impl std::fmt::Display for OpName {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.text())
    }
}
