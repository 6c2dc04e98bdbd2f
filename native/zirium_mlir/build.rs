//! Compiles the C++ shim, generates its bindings, and tells the linker where MLIR is.

use bindgen::callbacks::{
    DeriveInfo, DeriveTrait, EnumVariantValue, ImplementsTrait, ParseCallbacks,
};
use std::collections::BTreeSet;
use std::collections::hash_map::DefaultHasher;
use std::error::Error;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::{env, fs, thread};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// Ours. Those that must agree with MLIR's own come from `mix compile`.
const CXX_FLAGS: &[&str] = &[
    "-O2",
    "-Wall",
    "-Werror=return-type",
    "-Werror=switch",
    "-Iinclude",
];

const HEADER: &str = "include/zirium.h";

struct Llvm {
    bin_dir: PathBuf,
    include_dir: String,
    lib_dir: PathBuf,
    version: String,
    /// Trait TypeIDs come from compiler-made type names, so the shim needs MLIR's own compiler.
    compiler: String,
    flags: String,
}

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=cpp");
    println!("cargo::rerun-if-changed=include");

    let llvm = Llvm::find()?;
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    let bindings = generate_bindings(&llvm)?;
    check_all_defined(&bindings)?;
    fs::write(out_dir.join("zirium.rs"), bindings)?;
    cc::Build::new()
        .objects(compile_shim(&llvm, &out_dir)?)
        .compile("zirium_shim");
    provide_c_api(&llvm, &out_dir)?;

    let mut arguments = vec![format!("-Wl,-rpath,{}", llvm.lib_dir.display())];
    if is_for_macos() {
        // Room for the names that a bundle gives the libraries.
        arguments.push("-Wl,-headerpad_max_install_names".into());
    }
    for argument in &arguments {
        println!("cargo::rustc-link-arg={argument}");
    }
    println!("cargo::metadata=link_args={}", arguments.join("\t"));
    Ok(())
}

fn is_for_macos() -> bool {
    env::var("CARGO_CFG_TARGET_OS").is_ok_and(|it| it == "macos")
}

fn setting(name: &str) -> Result<String> {
    println!("cargo::rerun-if-env-changed={name}");
    Ok(env::var(name).map_err(|_| format!("{name} is not set: build with `mix compile`"))?)
}

impl Llvm {
    fn find() -> Result<Self> {
        let llvm_config = Path::new(&setting("MLIR_SYS_220_PREFIX")?).join("bin/llvm-config");
        let ask = |flag: &str| -> Result<String> {
            let output = Command::new(&llvm_config).arg(flag).output()?;
            Ok(String::from_utf8(output.stdout)?.trim().to_owned())
        };
        Ok(Self {
            bin_dir: ask("--bindir")?.into(),
            include_dir: ask("--includedir")?,
            lib_dir: ask("--libdir")?.into(),
            version: ask("--version")?,
            compiler: setting("ZIRIUM_CXX")?,
            flags: setting("ZIRIUM_CXX_FLAGS")?,
        })
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.compiler);
        command
            .args(CXX_FLAGS)
            .args(self.flags.split('\t'))
            .arg("-c");
        command
    }
}

/// mlir-c's types are left to mlir-sys.
fn generate_bindings(llvm: &Llvm) -> Result<String> {
    let bindings = bindgen::builder()
        .header(HEADER)
        .header(format!("{}/llvm-c/ErrorHandling.h", llvm.include_dir))
        .clang_arg(format!("-I{}", llvm.include_dir))
        .allowlist_item("zirium_.*|Zirium.*|LLVM.*FatalErrorHandler")
        .allowlist_recursively(false)
        .rustified_enum("Zirium.*")
        .derive_default(true)
        .layout_tests(false)
        .parse_callbacks(Box::new(Naming))
        .generate()?;
    Ok(bindings.to_string())
}

#[derive(Debug)]
struct Naming;

impl ParseCallbacks for Naming {
    /// `ZiriumTraitPure` becomes `ZiriumTrait::Pure`.
    fn enum_variant_name(
        &self,
        owner: Option<&str>,
        name: &str,
        _: EnumVariantValue,
    ) -> Option<String> {
        Some(
            name.strip_prefix(owner?.trim_start_matches("enum "))?
                .into(),
        )
    }

    fn add_derives(&self, item: &DeriveInfo<'_>) -> Vec<String> {
        Vec::from_iter((item.name == "ZiriumPrintOptions").then(|| "PartialEq".into()))
    }

    fn blocklisted_type_implements_trait(
        &self,
        name: &str,
        wanted: DeriveTrait,
    ) -> Option<ImplementsTrait> {
        let is_number = name.ends_with("_t");
        (is_number || matches!(wanted, DeriveTrait::Copy | DeriveTrait::Debug))
            .then_some(ImplementsTrait::Yes)
    }
}

/// The linker lets a NIF leave symbols undefined, so this would otherwise show only when it loads.
fn check_all_defined(bindings: &str) -> Result<()> {
    let sources = sources()?.into_iter().map(fs::read_to_string);
    let code = sources.collect::<std::io::Result<String>>()?;
    let defined: Vec<_> = shim_functions(&code).collect();
    match shim_functions(bindings).find(|name| !defined.contains(name)) {
        Some(name) => Err(format!("{HEADER} declares {name}, which cpp/ does not define").into()),
        None => Ok(()),
    }
}

fn shim_functions(code: &str) -> impl Iterator<Item = &str> {
    let words = code.split(|it: char| !it.is_alphanumeric() && it != '_');
    words.filter(|word| word.starts_with("zirium_"))
}

fn sources() -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir("cpp")?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|found| found == "cpp"));
    paths.sort();
    Ok(paths)
}

/// The file's text, and that of each header beside it that it includes.
fn with_includes(source: &Path) -> Result<String> {
    let code = fs::read_to_string(source)?;
    let names = code
        .lines()
        .filter_map(|it| it.strip_prefix("#include \"")?.strip_suffix('"'));
    let own = names
        .map(|it| source.with_file_name(it))
        .filter(|it| it.exists());
    let included = own
        .map(|it| with_includes(&it))
        .collect::<Result<String>>()?;
    Ok(code + &included)
}

/// MLIR's headers make each file slow to compile. So they are precompiled, and objects are kept by
/// content and shared between `cargo build`, `test` and `clippy`.
fn compile_shim(llvm: &Llvm, out_dir: &Path) -> Result<Vec<PathBuf>> {
    let cache = out_dir.ancestors().nth(4).ok_or("no target folder")?;
    let cache = cache.join("zirium-shim");
    fs::create_dir_all(&cache)?;

    let upstream = fs::read_to_string("cpp/upstream.h")?;
    let place = |texts: &[&str], extension| {
        let mut hasher = DefaultHasher::new();
        (
            CXX_FLAGS,
            &llvm.compiler,
            &llvm.flags,
            &llvm.version,
            &upstream,
            texts,
        )
            .hash(&mut hasher);
        cache.join(format!("{:016x}.{extension}", hasher.finish()))
    };
    let header = fs::read_to_string(HEADER)?;
    let mut units = Vec::new();
    for source in sources()? {
        let code = with_includes(&source)?;
        let mut texts = vec![&*code];
        texts.extend(declarations_used(&header, &[&code]));
        units.push((source, place(&texts, "o")));
    }

    let missing: Vec<_> = units.iter().filter(|unit| !unit.1.exists()).collect();
    // Both compilers look for this file beside one that `-include` names.
    let (prelude, precompiled) = (place(&[], "h"), place(&[], "h.gch"));
    if !missing.is_empty() && !precompiled.exists() {
        fs::write(&prelude, &upstream)?;
        let mut command = llvm.command();
        if cc::Build::new()
            .compiler(&llvm.compiler)
            .try_get_compiler()?
            .is_like_clang()
        {
            // A restored cache has the same headers with other dates.
            command.args([
                "-fpch-instantiate-templates",
                "-Xclang",
                "-fno-pch-timestamp",
            ]);
        }
        compile(command.args(["-x", "c++-header"]), &prelude, &precompiled)?;
    }
    let queue = Mutex::new(missing.into_iter());
    let work = || {
        let next = || queue.lock().ok()?.next();
        std::iter::from_fn(next).try_for_each(|(source, object)| {
            compile(llvm.command().arg("-include").arg(&prelude), source, object)
        })
    };
    let jobs: usize = env::var("NUM_JOBS")?.parse()?;
    thread::scope(|scope| {
        let compilers: Vec<_> = (0..jobs).map(|_| scope.spawn(work)).collect();
        compilers
            .into_iter()
            .try_for_each(|compiler| compiler.join().map_err(|_| "the compiler thread failed")?)
    })?;
    Ok(units.into_iter().map(|unit| unit.1).collect())
}

/// The header's opening, which all share, and each of its sections that declares something which
/// `code` names, directly or through another section. A change elsewhere cannot matter to `code`.
fn declarations_used<'a>(header: &'a str, code: &[&'a str]) -> Vec<&'a str> {
    let names = |text: &'a str| {
        let words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
        words.filter(|it| it.starts_with("zirium_") || it.starts_with("Zirium"))
    };
    let sections: Vec<_> = header.split("\n// --- ").collect();
    let mut used = BTreeSet::from([0]);
    let mut pending: Vec<_> = code.iter().flat_map(|text| names(text)).collect();
    while let Some(name) = pending.pop() {
        // C declares before it uses, so the first mention is the declaration.
        match sections
            .iter()
            .position(|it| names(it).any(|it| it == name))
        {
            Some(index) if used.insert(index) => pending.extend(names(sections[index])),
            Some(_) => {}
            None => return vec![header],
        }
    }
    used.into_iter().map(|index| sections[index]).collect()
}

fn compile(command: &mut Command, source: &Path, output: &Path) -> Result<()> {
    let unfinished = output.with_extension(format!("{}.part", std::process::id()));
    let ended = command.arg(source).arg("-o").arg(&unfinished).output()?;
    let messages = String::from_utf8_lossy(&ended.stderr);
    if !ended.status.success() {
        eprintln!("{messages}");
        return Err(format!("{} does not compile", source.display()).into());
    }
    for line in messages.lines() {
        println!("cargo::warning={line}");
    }
    Ok(fs::rename(unfinished, output)?)
}

/// mlir-sys links `MLIR-C`, which few builds of MLIR have. The static archives of the C API, joined
/// under that name, stand in for it.
fn provide_c_api(llvm: &Llvm, out_dir: &Path) -> Result<()> {
    // The JIT is the one part of MLIR that its shared library leaves out.
    println!("cargo::rustc-link-search=native={}", llvm.lib_dir.display());
    println!("cargo::rustc-link-lib=static:-bundle=MLIRExecutionEngine");
    let extension = if is_for_macos() { "dylib" } else { "so" };
    if llvm.lib_dir.join(format!("libMLIR-C.{extension}")).exists() {
        return Ok(());
    }
    let mut archives = Vec::new();
    for entry in fs::read_dir(&llvm.lib_dir)? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with("libMLIRCAPI") && name.ends_with(".a") {
            archives.push(path);
        }
    }
    archives.sort();
    let joined = out_dir.join("libMLIR-C.a");
    // `q` adds to what is there.
    fs::write(&joined, "!<arch>\n")?;
    let mut join = Command::new(llvm.bin_dir.join("llvm-ar"));
    join.arg("qcsL").arg(joined);
    if archives.is_empty() || !join.args(&archives).status()?.success() {
        let place = llvm.lib_dir.display();
        return Err(format!("{place} has neither MLIR-C nor usable libMLIRCAPI archives").into());
    }
    println!("cargo::rustc-link-search={}", out_dir.display());
    Ok(())
}
