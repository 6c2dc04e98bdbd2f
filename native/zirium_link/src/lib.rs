//! Links `zirium_nif` as the library that the VM loads.
//!
//! Cargo starts a crate that links only when all that it needs is finished. With the linking here,
//! `zirium_nif` compiles while `zirium_mlir` is still being optimized.

use zirium_nif as _;
