//! MLIR's parser and printer, for text and for bytecode.

use super::*;
use std::ffi::c_void;
use std::fmt;

pub use crate::sys::ZiriumPrintOptions as PrintOptions;

/// These report through diagnostics.
impl Context {
    pub(crate) fn parse_into(
        self,
        source: &[u8],
        alignment: usize,
        name: &[u8],
        block: Block,
        resources: &mut Vec<u8>,
    ) -> bool {
        assert!(alignment.is_power_of_two());
        // SAFETY: the block is live, and the shim copies the source.
        unsafe {
            zirium_parse_into(
                self.c(),
                source.c(),
                alignment,
                name.c(),
                block.c(),
                resources.c(),
            )
        }
    }

    pub(crate) fn read_type(self, source: &[u8]) -> Option<Type> {
        // SAFETY: MLIR copies the source.
        unsafe { mlirTypeParseGet(self.c(), source.c()).rust() }
    }

    pub(crate) fn read_attribute(self, source: &[u8]) -> Option<Attribute> {
        // SAFETY: MLIR copies the source.
        unsafe { mlirAttributeParseGet(self.c(), source.c()).rust() }
    }
}

/// For a block's argument, which is printed without its name.
pub fn print_value(value: Value, options: &PrintOptions, text: &mut Vec<u8>) {
    // SAFETY: it is live, and the sink is lent for the call.
    unsafe { zirium_value_print(value.c(), *options, text.c()) }
}

/// `resources` must have passed the checks of any text. Errors in it are diagnostics.
pub fn print_with_resources(
    op: Op,
    options: &PrintOptions,
    resources: &[u8],
    text: &mut Vec<u8>,
) -> bool {
    // SAFETY: it is live, and the sink is lent for the call.
    unsafe { zirium_op_print_with_resources(op.c(), *options, resources.c(), text.c()) }
}

/// The op must verify, and nothing outside it may use its values.
pub fn write_bytecode(
    op: Op,
    version: i64,
    producer: &str,
    resources: &[u8],
    bytes: &mut Vec<u8>,
) -> bool {
    // SAFETY: it is live, and the sink is lent for the call.
    unsafe { zirium_op_write_bytecode(op.c(), version, producer.c(), resources.c(), bytes.c()) }
}

/// Each op must be an `irdl.dialect` that verifies.
pub fn irdl_to_cpp(dialects: &[Op], code: &mut Vec<u8>) -> bool {
    // SAFETY: the ops are of the kind that the shim casts them to.
    unsafe { zirium_irdl_to_cpp(dialects.c(), code.c()) }
}

pub fn crc32(so_far: u32, bytes: &[u8]) -> u32 {
    // SAFETY: it only reads the bytes.
    unsafe { zirium_crc32(so_far, bytes.c()) }
}

/// melior's own printing fails on bytes that are not UTF-8.
///
/// # Safety
/// `subject` must be live.
pub(super) unsafe fn printed<T>(
    subject: T,
    print: unsafe extern "C" fn(T, MlirStringCallback, *mut c_void),
) -> String {
    unsafe extern "C" fn append(piece: MlirStringRef, text: *mut c_void) {
        // SAFETY: `text` is the vector below, and the piece lasts for this call.
        unsafe { (*text.cast::<Vec<u8>>()).extend_from_slice(piece.rust()) }
    }
    // SAFETY: the caller's promise.
    let text = gather(|text: &mut Vec<u8>| unsafe {
        print(subject, Some(append), std::ptr::from_mut(text).cast())
    });
    String::from_utf8(text).unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into())
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: the type is live.
        formatter.write_str(&unsafe { printed(self.c(), mlirTypePrint) })
    }
}

impl fmt::Display for Attribute {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: the attribute is live.
        formatter.write_str(&unsafe { printed(self.c(), mlirAttributePrint) })
    }
}
