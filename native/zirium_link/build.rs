//! Lets the NIF find the MLIR that it was built against.

use std::env;

fn main() -> Result<(), env::VarError> {
    println!("cargo::rerun-if-changed=build.rs");
    for argument in env::var("DEP_ZIRIUM_SHIM_LINK_ARGS")?.split('\t') {
        println!("cargo::rustc-link-arg={argument}");
    }
    // Worker threads outlive a purge of the NIF's module, so its code must never be unmapped.
    // macOS never unmaps a library that has thread-locals, as this one has.
    if env::var("CARGO_CFG_TARGET_OS")? != "macos" {
        println!("cargo::rustc-link-arg=-Wl,-z,nodelete");
    }
    Ok(())
}
