//! Builtin types, attributes and locations as plain data.
//!
//! Each has a `Form`: `of` takes an entity apart, and `build` checks the parts and makes one.

mod attribute;
mod container;
mod dense;
mod foreign;
mod location;
mod number;
mod types;

pub use crate::ffi::attribute::{AffineMap, AffineTerm};
pub use crate::ffi::types::Signedness;
pub use attribute::AttributeForm;
pub use container::Element;
pub use dense::{DenseArray, DenseElements};
pub use foreign::{LlvmType, opaque_type};
pub use location::LocationForm;
pub use number::{float_attribute, integer_attribute, small_integer_attribute};
pub use types::strides_and_offset;
pub use types::{Extent, TypeForm};

use crate::{Context, Location, Result, refuse};

/// Bytes that a context owns, or that are about to go into one.
pub type Text = std::borrow::Cow<'static, [u8]>;

/// What one part of a form weighs, in bytes.
const PART_WEIGHT: usize = 128;

/// Calls one of MLIR's checked constructors, and turns its diagnostic into the error.
fn checked<T>(context: Context, make: impl FnOnce(Location) -> Option<T>) -> Result<T> {
    match context.capture_failure(|| make(Location::unknown(context))) {
        Ok(made) => Ok(made),
        Err(diagnostics) => {
            let reasons: Vec<_> = diagnostics.into_iter().map(|it| it.message).collect();
            refuse!("{}", reasons.join("; "))
        }
    }
}
