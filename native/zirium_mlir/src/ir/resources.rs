//! A file's `external_resources` belong to no op, so MLIR leaves them to the tool that read it.
//! Here they stay with the module, as the text of an attribute. That follows the module through
//! copies and passes, and is taken off while the module is written.

use super::parse::checked_text;
use crate::{Attribute, Identifier, Op};

const ATTRIBUTE: &[u8] = b"zirium.external_resources";

impl Op {
    fn resources_attribute(self) -> Identifier {
        self.context().identifier(ATTRIBUTE)
    }

    /// `printed` is what the parser gave.
    pub(super) fn keep_external_resources(self, printed: &[u8]) {
        if let Some(start) = printed.windows(3).position(|it| it == b"{-#") {
            let text = Attribute::string(self.context(), &printed[start..]);
            self.store_attribute(self.resources_attribute(), text);
        }
    }

    /// Gives the text of the resources to `write`. It is `None` if there are none, or if the
    /// attribute has been given some other value, which is then written as any attribute is.
    pub(super) fn with_external_resources<T>(
        self,
        write: impl FnOnce(&[u8]) -> Option<T>,
    ) -> Option<T> {
        let name = self.is_module().then(|| self.resources_attribute())?;
        let kept = self.attribute_named(name)?;
        let text = checked_text(self.context(), kept.as_string()?, ATTRIBUTE).ok()?;
        self.remove_attribute(name);
        let written = self.context().capture_failure(|| write(&text));
        self.store_attribute(name, kept);
        written.ok()
    }
}
