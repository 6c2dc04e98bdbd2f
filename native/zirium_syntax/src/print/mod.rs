//! Ways of writing IR back as text.

mod align;
mod custom;
mod formatter;
mod mask;
mod naming;
mod preserve;
mod splice;

pub(crate) use align::align;
pub use custom::{custom, without_argument_locations};
pub use formatter::format;
pub use mask::{mask, unmask};
pub use preserve::{Merged, preserve};
pub use splice::{Splice, changed_operations};
