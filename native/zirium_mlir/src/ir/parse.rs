//! The one place where text and bytecode become IR.

use super::{foreign, seal};
use crate::dialect::{irdl, properties};
use crate::{Attribute, Context, Diagnostic, Error, Location, Node, Op, Result, Type, limits};

const BYTECODE_MAGIC: &[u8] = b"ML\xEFR";
const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

impl Context {
    /// Reads text or bytecode into a module that the caller owns, and does not verify it.
    /// `name` is the file name in its locations.
    pub fn parse_module(self, source: &[u8], name: &[u8]) -> Result<Op> {
        let (module, warnings) = self.parse_with_warnings(source, name)?;
        warnings.iter().for_each(Diagnostic::emit);
        Ok(module)
    }

    /// Like `parse_module`, but gives what the parser said about IR that it accepted.
    pub fn parse_with_warnings(self, source: &[u8], name: &[u8]) -> Result<(Op, Vec<Diagnostic>)> {
        limits::get().check_size(source)?;
        if !source.starts_with(BYTECODE_MAGIC) {
            self.read_module(checked_text(source)?, name)
        } else if seal::check(source)? {
            self.read_module(source, name)
        } else {
            let text = foreign::to_text(self, source, name)?;
            self.read_module(checked_text(&text)?, name)
        }
    }

    /// Gives `source` to MLIR as it is.
    pub(crate) fn read_module(self, source: &[u8], name: &[u8]) -> Result<(Op, Vec<Diagnostic>)> {
        let module = Op::create_module(Location::file(self, name, 0, 0));
        let body = module.body().expect("a new module has a body");
        let read = |alignment| self.parse_into(source, alignment, name, body);
        let parse = || match source.starts_with(BYTECODE_MAGIC) {
            // A resource must be as aligned in memory as it is in the file, which bounds how much that is.
            true => read(1 << source.len().ilog2()),
            false => properties::collect(body.into(), || read(1)),
        };
        let parsed = match self.capture(parse) {
            (true, warnings) => check_bytecode_depth(source, module)
                .and_then(|()| irdl::guard::check_parsed(module))
                .map(|()| warnings),
            (false, diagnostics) => Err(Error::refused("fail to parse module", diagnostics)),
        };
        let warnings = parsed.inspect_err(|_| Node::free_all(&[module.into()]))?;
        match body.first_op() {
            Some(written) if written.is_module() && written.next().is_none() => {
                written.unlink();
                module.free();
                Ok((written, warnings))
            }
            _ => Ok((module, warnings)),
        }
    }

    pub fn parse_type(self, text: &[u8]) -> Result<Type> {
        let text = checked_text(text)?;
        let parsed = self.capture_failure(|| self.read_type(text));
        parsed.map_err(|diagnostics| Error::refused("fail to parse type", diagnostics))
    }

    pub fn parse_attribute(self, text: &[u8]) -> Result<Attribute> {
        let text = checked_text(text)?;
        let parsed = self.capture_failure(|| self.read_attribute(text));
        parsed.map_err(|diagnostics| Error::refused("fail to parse attribute", diagnostics))
    }
}

/// MLIR reads the regions of bytecode without recursion, so those can be measured afterwards.
fn check_bytecode_depth(source: &[u8], module: Op) -> Result<()> {
    if !source.starts_with(BYTECODE_MAGIC) {
        return Ok(());
    }
    let height = Node::Op(module).height(usize::MAX).unwrap_or(0);
    // The outermost block is ours.
    limits::get().check_depth("the input", height.saturating_sub(1))
}

fn checked_text(source: &[u8]) -> Result<&[u8]> {
    let limits = limits::get();
    limits.check_size(source)?;
    crate::ensure!(
        !source.starts_with(BYTECODE_MAGIC),
        "expected text, but this is bytecode"
    );
    crate::ensure!(
        !source.starts_with(b"\xFF\xFE") && !source.starts_with(b"\xFE\xFF"),
        "the input is UTF-16: save it as UTF-8"
    );
    let text = source.strip_prefix(BYTE_ORDER_MARK).unwrap_or(source);
    limits.check_nesting(text)?;
    Ok(text)
}
