use crate::{Context, Identifier, OpName, Result, refuse, suggest};
use std::borrow::Cow;

impl Context {
    /// Loads a dialect, or says which name was meant.
    pub fn require_dialect(self, name: &str) -> Result<()> {
        if !self.load_dialect(name) {
            let hint = suggest::hint(name, self.dialect_names());
            refuse!("this context has no dialect \"{name}\"{hint}");
        }
        Ok(())
    }

    /// Runs `work` as if unregistered dialects were allowed.
    pub(crate) fn allowing_unregistered<R>(self, work: impl FnOnce() -> R) -> R {
        let allowed = self.allows_unregistered();
        self.allow_unregistered(true);
        let result = work();
        self.allow_unregistered(allowed);
        result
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
}

fn dialect_of(op_name: &str) -> &str {
    op_name.split('.').next().unwrap_or_default()
}

impl Identifier {
    pub fn text(self) -> Cow<'static, str> {
        String::from_utf8_lossy(self.bytes())
    }
}

impl OpName {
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
