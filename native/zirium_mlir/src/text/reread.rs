//! Reads text back, to tell whether it is the IR that it should be.

use super::lower::lower_as;
use crate::ir::PrintOptions;
use crate::{Node, Op};
use zirium_syntax::data::{SourceNames, renamed_resources, view, without_resources};
use zirium_syntax::lower::Mode;
use zirium_syntax::tree::Tree;

pub(super) const GENERIC: PrintOptions = PrintOptions {
    generic: true,
    debug_info: false,
    local_scope: false,
    skip_regions: false,
    assume_verified: true,
};

/// Unless `options` ask for the generic form, the module must have verified.
pub(super) fn printed(module: Op, options: PrintOptions) -> Vec<u8> {
    let options = PrintOptions {
        assume_verified: true,
        ..options
    };
    let mut text = Node::Op(module).print(&options);
    text.truncate(text.trim_ascii_end().len());
    text.push(b'\n');
    text
}

/// The generic form of a module, by which two are compared.
pub(super) struct Outline {
    text: String,
    /// Where the operations end, and the data of the resources begins.
    end: usize,
}

impl Outline {
    pub fn of(module: Op) -> Self {
        let text = view(&printed(module, GENERIC)).into_owned();
        let end = without_resources(&text).trim_end().len();
        Self { text, end }
    }

    pub fn whole(&self) -> &str {
        &self.text
    }

    pub fn operations(&self) -> &str {
        &self.text[..self.end]
    }

    pub fn resources(&self) -> &str {
        &self.text[self.end..]
    }
}

/// A module that lasts for one call.
pub(super) struct Scratch(pub Op);

impl Drop for Scratch {
    fn drop(&mut self) {
        Node::free_all(&[self.0.into()]);
    }
}

/// Text that a context has read before, read again. The context would keep the data of its
/// resources for good, so that is left out. Their names are all taken, so each gains a suffix.
pub(super) struct Reread {
    pub module: Scratch,
    pub verifies: bool,
}

impl Reread {
    pub fn lower(like: Op, tree: &Tree, file: &str, mode: Mode) -> Option<Self> {
        let module = Scratch(lower_as(like.context(), tree, file, mode, without_resources).module?);
        // Verifying changes some ops: `linalg` leaves its indexing maps in an attribute.
        let verifies = module.0.verify().is_ok();
        Some(Self { module, verifies })
    }

    /// `Outline::operations`, with the names that the resources have in the text.
    pub fn operations(&self) -> String {
        without_suffixes(Outline::of(self.module.0).operations())
    }
}

pub(super) fn without_suffixes(printed: &str) -> String {
    renamed_resources(printed, |name| SourceNames::stem(name).into()).into_owned()
}
