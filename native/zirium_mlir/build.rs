//! Compiles the C++ shim and tells the linker where MLIR is.

use std::collections::hash_map::DefaultHasher;
use std::error::Error;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// MLIR is built without exceptions or assertions, and the shim must match its layouts.
const CXX_FLAGS: &[&str] = &[
    "-std=c++17",
    "-O2",
    "-fPIC",
    "-fno-exceptions",
    "-DNDEBUG",
    "-Wall",
    "-Werror=return-type",
];

struct Llvm {
    prefix: PathBuf,
    include_dir: String,
    lib_dir: PathBuf,
    version: String,
}

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=cpp");
    println!("cargo::rerun-if-env-changed=MLIR_SYS_220_PREFIX");
    println!("cargo::rerun-if-env-changed=ZIRIUM_CXX");

    let llvm = Llvm::find()?;
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    cc::Build::new()
        .objects(compile_shim(&llvm, &out_dir)?)
        .compile("zirium_shim");
    provide_c_api(&llvm, &out_dir)?;

    let lib_dir = llvm.lib_dir.display();
    println!("cargo::rustc-link-arg=-Wl,-rpath,{lib_dir}");
    println!("cargo::metadata=lib_dir={lib_dir}");
    Ok(())
}

impl Llvm {
    fn find() -> Result<Self> {
        let prefix = env::var_os("MLIR_SYS_220_PREFIX")
            .map(PathBuf::from)
            .ok_or("MLIR_SYS_220_PREFIX is not set: build with `mix compile`")?;
        let ask = |flag: &str| -> Result<String> {
            let output = Command::new(prefix.join("bin/llvm-config"))
                .arg(flag)
                .output()?;
            Ok(String::from_utf8(output.stdout)?.trim().to_owned())
        };
        Ok(Self {
            include_dir: ask("--includedir")?,
            lib_dir: ask("--libdir")?.into(),
            version: ask("--version")?,
            prefix,
        })
    }

    /// Trait TypeIDs come from compiler-made type names, so the shim needs MLIR's own compiler.
    fn compiler(&self) -> PathBuf {
        env::var_os("ZIRIUM_CXX").map_or_else(|| self.prefix.join("bin/clang++"), PathBuf::from)
    }
}

/// MLIR's headers make each file slow to compile, so objects are kept by content and shared
/// between `cargo build`, `test` and `clippy`.
fn compile_shim(llvm: &Llvm, out_dir: &Path) -> Result<Vec<PathBuf>> {
    let cache = out_dir.ancestors().nth(4).ok_or("no target folder")?;
    let cache = cache.join("zirium-shim");
    fs::create_dir_all(&cache)?;

    let mut units = Vec::new();
    for entry in fs::read_dir("cpp")? {
        let source = entry?.path();
        if source.extension().is_some_and(|found| found == "cpp") {
            let mut hasher = DefaultHasher::new();
            (CXX_FLAGS, llvm.compiler(), &llvm.version).hash(&mut hasher);
            hash_with_local_headers(&source, &mut hasher)?;
            units.push((source, cache.join(format!("{:016x}.o", hasher.finish()))));
        }
    }
    units.sort();

    let missing: Vec<_> = units.iter().filter(|unit| !unit.1.exists()).collect();
    let jobs: usize = env::var("NUM_JOBS")?.parse()?;
    thread::scope(|scope| {
        let compilers: Vec<_> = (0..jobs)
            .map(|job| {
                let mut share = missing.iter().skip(job).step_by(jobs);
                scope.spawn(move || share.try_for_each(|unit| compile(llvm, &unit.0, &unit.1)))
            })
            .collect();
        compilers
            .into_iter()
            .try_for_each(|compiler| compiler.join().map_err(|_| "the compiler thread failed")?)
    })?;
    Ok(units.into_iter().map(|unit| unit.1).collect())
}

fn hash_with_local_headers(file: &Path, hasher: &mut impl Hasher) -> Result<()> {
    let text = fs::read_to_string(file)?;
    text.hash(hasher);
    text.lines()
        .filter_map(|line| line.strip_prefix("#include \"")?.strip_suffix('"'))
        .map(|header| Path::new("cpp").join(header))
        .filter(|header| header.exists())
        .try_for_each(|header| hash_with_local_headers(&header, hasher))
}

fn compile(llvm: &Llvm, source: &Path, object: &Path) -> Result<()> {
    let unfinished = object.with_extension("part");
    let output = Command::new(llvm.compiler())
        .args(CXX_FLAGS)
        .args(["-isystem", &llvm.include_dir, "-c"])
        .arg(source)
        .arg("-o")
        .arg(&unfinished)
        .output()?;
    let messages = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() {
        eprintln!("{messages}");
        return Err(format!("{} does not compile", source.display()).into());
    }
    for line in messages.lines() {
        println!("cargo::warning={line}");
    }
    Ok(fs::rename(unfinished, object)?)
}

/// mlir-sys links `libMLIR-C`, which Debian does not ship. A linker script of that name stands in
/// for it with the static C API archives.
fn provide_c_api(llvm: &Llvm, out_dir: &Path) -> Result<()> {
    if llvm.lib_dir.join("libMLIR-C.so").exists() {
        return Ok(());
    }
    let mut archives = Vec::new();
    for entry in fs::read_dir(&llvm.lib_dir)? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_c_api = name.starts_with("libMLIRCAPI") && name.ends_with(".a");
        // The JIT is the one part of MLIR that libMLIR.so leaves out.
        if is_c_api || name == "libMLIRExecutionEngine.a" {
            archives.push(format!("\"{}\"", path.display()));
        }
    }
    archives.sort();
    let script = format!("GROUP({} -lMLIR)\n", archives.join(" "));
    fs::write(out_dir.join("libMLIR-C.so"), script)?;
    println!("cargo::rustc-link-search={}", out_dir.display());
    Ok(())
}
