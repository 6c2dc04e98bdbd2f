//! The one place where text and bytecode become IR.

use super::{foreign, seal};
use crate::dialect::{irdl, properties};
use crate::{Attribute, Context, Diagnostic, Error, Location, Node, Op, Result, Type, limits};
use std::borrow::Cow;
use zirium_syntax::data;
use zirium_syntax::text::{Lines, portable_artifact};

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
            let parsed =
                checked_text(self, source, name).and_then(|text| self.read_module(&text, name));
            parsed.map_err(|error| self.explained(error, source, name))
        } else if seal::check(source)? {
            self.read_module(source, name)
        } else {
            let text = foreign::to_text(self, source, name);
            let text = text.map_err(|error| self.explained(error, source, name))?;
            self.read_module(&checked_text(self, &text, name)?, name)
        }
    }

    /// What MLIR says of StableHLO's bytecode does not tell what the file is.
    fn explained(self, error: Error, source: &[u8], name: &[u8]) -> Error {
        let place = Location::file(self, name, 0, 0);
        portable_artifact(source).map_or(error, |message| refusal(place, message))
    }

    /// Gives `source` to MLIR as it is.
    pub(crate) fn read_module(self, source: &[u8], name: &[u8]) -> Result<(Op, Vec<Diagnostic>)> {
        let module = Op::create_module(Location::file(self, name, 0, 0));
        let body = module.body().expect("a new module has a body");
        let mut resources = Vec::new();
        let mut read = |alignment| self.parse_into(source, alignment, name, body, &mut resources);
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
        let top = match body.first_op() {
            Some(written) if written.is_module() && written.next().is_none() => {
                written.unlink();
                module.free();
                written
            }
            _ => module,
        };
        top.keep_external_resources(&resources);
        Ok((top, warnings))
    }

    pub fn parse_type(self, text: &[u8]) -> Result<Type> {
        let text = checked_text(self, text, b"-")?;
        let parsed = self.capture_failure(|| self.read_type(&text));
        parsed.map_err(|diagnostics| Error::refused("fail to parse type", diagnostics))
    }

    pub fn parse_attribute(self, text: &[u8]) -> Result<Attribute> {
        let text = checked_text(self, text, b"-")?;
        let parsed = self.capture_failure(|| self.read_attribute(&text));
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

fn refusal(place: Location, message: &str) -> Error {
    Error::refused(
        "fail to parse module",
        vec![Diagnostic::error(place, message)],
    )
}

/// The text as MLIR can safely read it. Everything in it keeps its position.
pub(super) fn checked_text<'a>(
    context: Context,
    source: &'a [u8],
    name: &[u8],
) -> Result<Cow<'a, [u8]>> {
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
    if !data::has_hex(text) {
        return Ok(text.into());
    }
    let view = data::view(text);
    if let Some((at, message)) = data::bad_alignment(&view, limits.input_bytes) {
        let position = Lines::new(&view).position(at);
        let place = Location::file(context, name, position.line as u32, position.column as u32);
        return Err(refusal(place, &message));
    }
    Ok(data::with_packed_booleans(text, &view))
}
