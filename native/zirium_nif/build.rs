//! Lets the NIF find the MLIR that it was built against.

fn main() -> Result<(), std::env::VarError> {
    let lib_dir = std::env::var("DEP_ZIRIUM_SHIM_LIB_DIR")?;
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{lib_dir}");
    // Worker threads outlive a purge of the NIF's module, so its code must never be unmapped.
    println!("cargo::rustc-link-arg=-Wl,-z,nodelete");
    Ok(())
}
