//! Lets the NIF find the MLIR that it was built against.

fn main() -> Result<(), std::env::VarError> {
    let lib_dir = std::env::var("DEP_ZIRIUM_SHIM_LIB_DIR")?;
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{lib_dir}");
    Ok(())
}
