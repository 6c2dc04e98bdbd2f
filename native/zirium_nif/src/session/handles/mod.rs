//! What stands behind a handle: its anchor keeps things alive, and its id names one of them.

mod anchor;
mod resolve;
mod table;

pub use anchor::{Anchor, AnchorRef};
pub use resolve::Origins;
pub use table::{Arena, BORROWED, Held, Owner, Table};
