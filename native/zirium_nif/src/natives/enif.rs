//! Compiled code that takes and gives terms, and the functions of the VM that it calls.
//!
//! That code is trusted, as a NIF is: nothing can check what it passes to these functions.
#![allow(unsafe_code)]

use super::execution::Slot;
use rustler::sys::{self, ErlNifBinary, ErlNifEnv, ErlNifTerm as Raw};
use rustler::{Env, Error, NifResult, ResourceArc, Term};
use std::ffi::{CString, c_char, c_int, c_void};
use std::io::Write;
use std::mem::{MaybeUninit, transmute};
use std::ptr::null_mut;

rustler::atoms! { zirium_refused }

unsafe extern "C" {
    fn dlsym(library: *mut c_void, symbol: *const c_char) -> *mut c_void;
}

/// Only the caller's own environment makes `enif_self` and exceptions work, so this is no job.
#[rustler::nif(schedule = "DirtyCpu")]
fn invoke_cpu_bound<'a>(
    env: Env<'a>,
    engine: ResourceArc<Slot>,
    name: &str,
    terms: Vec<Term<'a>>,
) -> NifResult<Term<'a>> {
    invoke(env, &engine, name, &terms)
}

#[rustler::nif(schedule = "DirtyIo")]
fn invoke_io_bound<'a>(
    env: Env<'a>,
    engine: ResourceArc<Slot>,
    name: &str,
    terms: Vec<Term<'a>>,
) -> NifResult<Term<'a>> {
    invoke(env, &engine, name, &terms)
}

fn invoke<'a>(env: Env<'a>, slot: &Slot, name: &str, terms: &[Term<'a>]) -> NifResult<Term<'a>> {
    let refuse = |why: String| Error::RaiseTerm(Box::new((zirium_refused(), why)));
    let engine = slot
        .engine()
        .ok_or_else(|| refuse("the engine was destroyed".into()))?;
    // SAFETY: a term is one word.
    let word_of = |term: &Term| unsafe { transmute::<Raw, usize>(term.as_c_arg()) };
    let words: Vec<_> = terms.iter().map(word_of).collect();
    let result = engine.call_with_words(name, env.as_c_arg().expose_provenance(), &words);
    let word = result.map_err(|error| refuse(error.to_string()))?;
    // SAFETY: the code vouches that it is a term of this environment, or the mark of an exception,
    // and it goes straight to the VM.
    Ok(unsafe { Term::new(env, transmute::<usize, Raw>(word)) })
}

/// What to bind a symbol to that nothing else defines. MLIR's C wrappers add the prefix.
pub fn symbol(name: &str) -> Option<*const ()> {
    let wrapped = name.strip_prefix("_mlir_ciface_");
    // Only a wrapper passes a memref's descriptor by its address.
    match wrapped {
        Some("inspect_binary_as_memref") => Some(inspect_binary_as_memref as _),
        Some("make_new_binary_as_memref") => Some(make_new_binary_as_memref as _),
        _ => function(wrapped.unwrap_or(name)),
    }
}

fn function(name: &str) -> Option<*const ()> {
    macro_rules! printer {
        ($format:literal $(, $number:ident: $ty:ty)?) => {{
            extern "C" fn print($($number: $ty)?) {
                _ = write!(std::io::stderr(), $format $(, $number)?);
            }
            Some(print as *const ())
        }};
    }
    match name {
        "print_i32" => printer!("{}", number: i32),
        "print_u32" => printer!("{}", number: u32),
        "print_i64" => printer!("{}", number: i64),
        "print_u64" => printer!("{}", number: u64),
        "print_f32" => printer!("{}", number: f32),
        "print_f64" => printer!("{}", number: f64),
        "print_open" => printer!("( "),
        "print_close" => printer!(" )"),
        "print_comma" => printer!(", "),
        "print_newline" => printer!("\n"),
        // The rest are macros in the header.
        "enif_get_int64" => exported("enif_get_long"),
        "enif_get_uint64" => exported("enif_get_ulong"),
        "enif_make_int64" => exported("enif_make_long"),
        "enif_make_uint64" => exported("enif_make_ulong"),
        "enif_compare_pids" => Some(compare_pids as _),
        _ => maker(name).or_else(|| exported(name)),
    }
}

fn exported(name: &str) -> Option<*const ()> {
    let name = CString::new(name)
        .ok()
        .filter(|_| name.starts_with("enif_"))?;
    // SAFETY: the name ends in a zero, and the null library is the process.
    let address = unsafe { dlsym(null_mut(), name.as_ptr()) };
    (!address.is_null()).then_some(address as _)
}

/// `enif_make_tuple1` to `9`, and `enif_make_list1` to `9`.
fn maker(name: &str) -> Option<*const ()> {
    macro_rules! makers {
        () => { None };
        ($($item:ident)+) => { makers!(@split [$($item)+] $($item)+) };
        (@split [$($item:ident)+] $first:ident $($rest:ident)*) => {{
            const COUNT: u32 = [$(stringify!($item)),+].len() as u32;
            unsafe extern "C" fn tuple(env: *mut ErlNifEnv, $($item: Raw),+) -> Raw {
                // SAFETY: the array has that many terms.
                unsafe { sys::enif_make_tuple_from_array(env, [$($item),+].as_ptr(), COUNT) }
            }
            unsafe extern "C" fn list(env: *mut ErlNifEnv, $($item: Raw),+) -> Raw {
                // SAFETY: the array has that many terms.
                unsafe { sys::enif_make_list_from_array(env, [$($item),+].as_ptr(), COUNT) }
            }
            match name.strip_suffix(&COUNT.to_string()) {
                Some("enif_make_tuple") => Some(tuple as *const ()),
                Some("enif_make_list") => Some(list as *const ()),
                _ => makers!($($rest)*),
            }
        }};
    }
    makers!(a b c d e f g h i)
}

unsafe extern "C" fn compare_pids(left: &Raw, right: &Raw) -> c_int {
    // SAFETY: an `ErlNifPid` holds one term.
    unsafe { sys::enif_compare(*left, *right) }
}

/// A `memref<?xi8>`: where it was allocated, its data, offset, size and stride.
#[repr(C)]
struct View(*mut u8, *mut u8, usize, usize, usize);

/// Any other term than a binary has no bytes.
unsafe extern "C" fn inspect_binary_as_memref(
    view: &mut MaybeUninit<View>,
    env: *mut ErlNifEnv,
    term: Raw,
) {
    let mut binary = MaybeUninit::<ErlNifBinary>::zeroed();
    // SAFETY: zeroes are a binary without bytes, which the VM fills in or leaves.
    let binary = unsafe {
        sys::enif_inspect_binary(env, term, binary.as_mut_ptr());
        binary.assume_init()
    };
    view.write(View(binary.data, binary.data, 0, binary.size, 1));
}

unsafe extern "C" fn make_new_binary_as_memref(
    view: &mut MaybeUninit<View>,
    env: *mut ErlNifEnv,
    size: usize,
    term: *mut Raw,
) {
    // SAFETY: the code vouches for its environment, and for the place of the term.
    let data = unsafe { sys::enif_make_new_binary(env, size, term) };
    view.write(View(data, data, 0, size, 1));
}
