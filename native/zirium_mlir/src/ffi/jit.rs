//! LLVM's code generator and JIT, and the memory of compiled code. That code is trusted, as any
//! native code is.
//!
//! A module must be a `builtin.module` that verifies, and a level at most 3. A step that fails says
//! why in `error`, or through diagnostics.

use super::*;
use std::cell::Cell;
use std::ffi::c_void;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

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

/// What compiled code calls out through. It must stay where it is, and outlive that code.
#[derive(Default)]
pub struct Door {
    missed: AtomicBool,
}

/// Whoever answers a door: gets an index and two addresses, and says whether the code may go on.
pub type Answerer<'a> = (&'a Door, &'a dyn Fn(usize, usize, usize) -> bool);

struct Running<'a> {
    entry: &'a Entry,
    pointers: *mut *mut c_void,
    answerer: Answerer<'a>,
    landing: Cell<*mut c_void>,
}

thread_local! {
    /// The innermost [`Running`] of this thread.
    static RUNNING: Cell<*const c_void> = const { Cell::new(std::ptr::null()) };
}

impl Door {
    /// That of a function `(door, index, address, address)`, and the door's own.
    pub fn addresses(&self) -> (usize, usize) {
        (
            (knock as *const ()).expose_provenance(),
            std::ptr::from_ref(self).expose_provenance(),
        )
    }

    /// Whether code has knocked from outside any call, when no one could answer.
    pub fn take_missed(&self) -> bool {
        self.missed.swap(false, Relaxed)
    }
}

extern "C" fn knock(door: &Door, index: usize, slots: usize, results: usize) {
    // SAFETY: `Entry::call` keeps its `Running` there for as long as it lasts.
    let running = unsafe { RUNNING.get().cast::<Running<'_>>().as_ref() };
    let Some(running) = running.filter(|it| std::ptr::eq(it.answerer.0, door)) else {
        return door.missed.store(true, Relaxed);
    };
    if !callback::contain(|| running.answerer.1(index, slots, results)) {
        // SAFETY: the call is still running, and the frames up to it own nothing to drop.
        unsafe { zirium_land(running.landing.get()) }
    }
}

impl Entry {
    /// The slots must match the function's signature. False if the answerer ended the call.
    pub fn call(&self, slots: &mut [Memory], answerer: Answerer<'_>) -> bool {
        unsafe extern "C" fn run(running: *mut c_void) {
            // SAFETY: it is the `Running` below, which has a slot of the right size for each
            // argument, and one for the results.
            unsafe {
                let running = &*running.cast::<Running<'_>>();
                running.entry.0(running.pointers);
            }
        }

        let mut pointers: Vec<_> = slots
            .iter_mut()
            .map(|it| it.address() as *mut c_void)
            .collect();
        let running = Running {
            entry: self,
            pointers: pointers.as_mut_ptr(),
            answerer,
            landing: Cell::new(std::ptr::null_mut()),
        };
        let address = std::ptr::from_ref(&running).cast::<c_void>();
        let outer = RUNNING.replace(address);
        // SAFETY: `run` is made for this data, and only reads it.
        let returned =
            unsafe { zirium_attempt(running.landing.as_ptr(), Some(run), address.cast_mut()) };
        RUNNING.set(outer);
        returned
    }
}

/// The bytes must be inside what compiled code has pointed to.
pub fn read_lent(start: usize, count: usize, bytes: &mut Vec<u8>) {
    // SAFETY: compiled code vouches for them.
    unsafe { bytes.extend_from_slice(convert::slice(start as *const u8, count)) }
}

/// Compiled code must have made room for the bytes there.
pub fn write_lent(start: usize, bytes: &[u8]) {
    // SAFETY: there is room, which nothing else refers to.
    unsafe { std::ptr::copy_nonoverlapping(bytes.as_ptr(), start as *mut u8, bytes.len()) }
}

/// The address of a copy, which compiled code may `free`.
pub fn give_away(bytes: &[u8]) -> usize {
    // SAFETY: it only allocates.
    let address = unsafe { libc::malloc(bytes.len().max(1)) }.expose_provenance();
    assert_ne!(address, 0, "out of memory");
    write_lent(address, bytes);
    address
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
