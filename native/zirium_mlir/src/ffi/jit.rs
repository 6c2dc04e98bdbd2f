//! LLVM's code generator and JIT, and the memory of compiled code. That code is trusted, as any
//! native code is.
//!
//! A module must be a `builtin.module` that verifies, and a level at most 3. A step that fails says
//! why in `error`, or through diagnostics.

use super::*;
use std::ffi::c_void;

entity!(Engine = MlirExecutionEngine);

pub struct Jit(Engine);

/// A function that takes a pointer to each argument, and then one to its result. Keep it with its
/// [`Jit`].
pub struct Entry(unsafe extern "C" fn(*mut *mut c_void));

pub fn load_library(path: &str, error: &mut Vec<u8>) -> bool {
    // SAFETY: the library's initializers are trusted.
    unsafe { zirium_load_library(path.c(), error.c()) }
}

pub fn translate(
    module: Op,
    opt_level: u32,
    object: bool,
    output: &mut Vec<u8>,
    error: &mut Vec<u8>,
) -> bool {
    // SAFETY: the module verifies, and the level is one of LLVM's.
    unsafe { zirium_export(module.c(), opt_level, object, output.c(), error.c()) }
}

impl Jit {
    pub fn create(
        module: Op,
        opt_level: u32,
        libraries: &[String],
        error: &mut Vec<u8>,
    ) -> Option<Self> {
        let libraries: Vec<MlirStringRef> = libraries.iter().map(|it| it.as_str().c()).collect();
        // SAFETY: the module verifies, and the level is one of LLVM's.
        let engine: Option<Engine> = unsafe {
            zirium_jit_create(module.c(), opt_level, libraries[..].c(), error.c()).rust()
        };
        engine.map(Self)
    }

    /// The first of the module's own symbols compiles them all.
    fn lookup(&self, symbol: &str, error: &mut Vec<u8>) -> *mut c_void {
        // SAFETY: the engine is live.
        unsafe { zirium_jit_lookup(self.0.c(), symbol.c(), error.c()) }
    }

    /// The module must not define the symbol, and the function must have the type that it expects.
    pub fn provide(&self, symbol: &str, function: *const ()) {
        // SAFETY: the engine is live, and has no such symbol.
        unsafe {
            mlirExecutionEngineRegisterSymbol(self.0.c(), symbol.c(), function.cast_mut().cast())
        }
    }

    pub fn defines(&self, symbol: &str) -> bool {
        !self.lookup(symbol, &mut Vec::new()).is_null()
    }

    /// `wrapper` must name the twin that MLIR makes of a function.
    pub fn entry(&self, wrapper: &str, error: &mut Vec<u8>) -> Option<Entry> {
        type Nullable = Option<unsafe extern "C" fn(*mut *mut c_void)>;
        let address = self.lookup(wrapper, error);
        // SAFETY: the twin has this type, and null is `None`.
        unsafe { std::mem::transmute::<*mut c_void, Nullable>(address) }.map(Entry)
    }

    pub fn run_constructors(&self) {
        // SAFETY: the engine is live.
        unsafe { mlirExecutionEngineInitialize(self.0.c()) }
    }
}

impl Drop for Jit {
    fn drop(&mut self) {
        // SAFETY: this is the engine's one owner.
        unsafe { mlirExecutionEngineDestroy(self.0.c()) }
    }
}

impl Entry {
    /// The slots must match the function's signature.
    pub fn call<'a>(&self, slots: impl Iterator<Item = &'a mut Memory>) {
        let mut pointers: Vec<_> = slots.map(|slot| slot.address() as *mut c_void).collect();
        // SAFETY: there is a slot of the right size for each argument, and one for the results.
        unsafe { self.0(pointers.as_mut_ptr()) }
    }
}

/// The bytes must be inside a memref that compiled code returned.
pub fn read_returned(start: usize, count: usize, bytes: &mut Vec<u8>) {
    // SAFETY: compiled code vouches for its memref.
    unsafe { bytes.extend_from_slice(convert::slice(start as *const u8, count)) }
}

/// Takes the "allocated" pointer of a returned memref, once.
pub fn free_returned(address: usize) {
    // SAFETY: by MLIR's convention it is from `malloc`, and is the caller's.
    unsafe { libc::free(address as *mut c_void) }
}

/// Zeroed memory, aligned for any vector load.
pub struct Memory {
    lines: Vec<Line>,
    size: usize,
}

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line([u8; 64]);

impl Memory {
    pub fn new(size: usize) -> Self {
        let lines = vec![Line([0; 64]); size / 64 + 1];
        Self { lines, size }
    }

    pub fn holding(bytes: &[u8]) -> Self {
        let mut memory = Self::new(bytes.len());
        for (line, chunk) in memory.lines.iter_mut().zip(bytes.chunks(64)) {
            line.0[..chunk.len()].copy_from_slice(chunk);
        }
        memory
    }

    pub fn address(&mut self) -> usize {
        self.lines.as_mut_ptr().expose_provenance()
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the lines are plain bytes without padding, and there are more than `size`.
        unsafe { std::slice::from_raw_parts(self.lines.as_ptr().cast(), self.size) }
    }
}
