//! The last resort against a fault in MLIR: the thread stops for good, and the process goes on.
//!
//! Nothing is unwound or freed, so no pointer dangles. The thread's [`Watcher`](crate::watch::Watcher)
//! must see to it that nobody waits for the thread or touches its context again. A thread that
//! cannot be stopped [lands](super::landing) instead.

use super::{Closure, landing};
use crate::watch;
use libc::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP, c_char, c_int, c_void, siginfo_t};
use std::ffi::CStr;
use std::mem::zeroed;
use std::ptr::null_mut;
use std::sync::OnceLock;

const SIGNALS: [(c_int, &str); 6] = [
    (SIGSEGV, "SIGSEGV"),
    (SIGBUS, "SIGBUS"),
    (SIGFPE, "SIGFPE"),
    (SIGILL, "SIGILL"),
    (SIGTRAP, "SIGTRAP"),
    (SIGABRT, "SIGABRT"),
];

/// A fault beneath one of these means that memory is corrupt, and nothing can be trusted.
const CORRUPTION: [&str; 9] = [
    "malloc",
    "calloc",
    "realloc",
    "free",
    "cfree",
    "memalign",
    "aligned_alloc",
    "posix_memalign",
    "__stack_chk_fail",
];

/// A fault in one of these has left the VM itself halfway.
const VM_API: &str = "enif_";

const HANDLER_STACK_BYTES: usize = 256 << 10;

static PREVIOUS: OnceLock<[libc::sigaction; SIGNALS.len()]> = OnceLock::new();

shim! {
    fn on_fatal_error(report: Closure<'static, super::Slice<'static, u8>>) = zirium_on_fatal_error;
    fn demangle(symbol: &str, name: &mut Vec<u8>) = zirium_demangle;
}

/// LLVM has one handler for these, so this also takes it back from another.
pub(super) fn catch_fatal_errors() {
    on_fatal_error(Closure::shared(|reason: &super::Slice<'static, u8>| {
        let reason = format!("LLVM ERROR: {}", reason.to_text().trim());
        stop_if_watched(&reason);
        eprintln!("{reason}");
    }));
}

pub(crate) fn install() {
    PREVIOUS.get_or_init(|| {
        // The first backtrace loads a library, which a signal handler must not do.
        symbols();
        catch_fatal_errors();
        // SAFETY: zeros are a valid `sigaction`, and the library is never unloaded.
        SIGNALS.map(|(signal, _)| unsafe {
            let (mut action, mut previous): (libc::sigaction, _) = (zeroed(), zeroed());
            action.sa_sigaction = on_signal as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
            libc::sigaction(signal, &action, &mut previous);
            previous
        })
    });
}

extern "C" fn on_signal(signal: c_int, info: *mut siginfo_t, _: *mut c_void) {
    let index = SIGNALS.iter().position(|it| it.0 == signal).unwrap_or(0);
    // SAFETY: the kernel passes a valid `info`, which names a sender if a process sent the signal.
    let is_ours = unsafe { (*info).si_code > 0 || (*info).si_pid() == libc::getpid() };
    if is_ours && HandlerStack::is_in_use() {
        stop_if_watched(SIGNALS[index].1);
    }
    // SAFETY: this restores what was there. The signal is delivered again once the handler returns.
    unsafe {
        match PREVIOUS.get() {
            Some(previous) => _ = libc::sigaction(signal, &previous[index], null_mut()),
            None => _ = libc::signal(signal, libc::SIG_DFL),
        }
        libc::raise(signal);
    }
}

/// The fault is the thread's own and outside the allocator, so it is free to allocate and lock.
fn stop_if_watched(what: &str) {
    let watcher = watch::current();
    if watcher.is_none() && !landing::is_set() {
        return;
    }
    let symbols = symbols().into_iter().flatten();
    let symbols = symbols.filter_map(|symbol| symbol.to_str().ok());
    let mut plain = symbols.clone().map(|it| it.trim_start_matches("__libc_"));
    if plain.any(|name| CORRUPTION.contains(&name) || name.starts_with(VM_API)) {
        return;
    }
    let upstream = symbols.filter(|symbol| symbol.contains("4mlir"));
    let places: Vec<_> = upstream.take(3).map(function_name).collect();
    let cause = match places.is_empty() {
        true => what.to_owned(),
        false => format!("{what} in {}", places.join(", from ")),
    };
    let Some(watcher) = watcher else {
        return landing::land(cause);
    };
    watcher.crashed(&cause);
    loop {
        // SAFETY: it only sleeps.
        unsafe { libc::pause() };
    }
}

/// The exported functions on this thread's stack, innermost first.
fn symbols() -> [Option<&'static CStr>; 48] {
    let mut frames = [null_mut(); 48];
    // SAFETY: the buffer has that length, and symbol names last as long as their library.
    unsafe {
        libc::backtrace(frames.as_mut_ptr(), frames.len() as c_int);
        frames.map(|frame| {
            let mut found: libc::Dl_info = zeroed();
            libc::dladdr(frame, &mut found);
            let name: *const c_char = found.dli_sname;
            (!name.is_null()).then(|| CStr::from_ptr(name))
        })
    }
}

/// Without its template arguments and parameters.
fn function_name(symbol: &str) -> String {
    let mut name = Vec::new();
    demangle(symbol, &mut name);
    let mut depth = 0;
    name.retain(|&byte| {
        depth += i32::from(matches!(byte, b'<' | b'('));
        let is_outside = depth == 0;
        depth -= i32::from(matches!(byte, b'>' | b')'));
        is_outside
    });
    let name = String::from_utf8_lossy(&name);
    let function = name.trim_end_matches(" const").rsplit(' ').next();
    function.unwrap_or_default().to_owned()
}

pub(super) fn unblock_signals() {
    // SAFETY: zeros are an empty set, and only this thread's mask changes.
    unsafe {
        let mut set: libc::sigset_t = zeroed();
        for (signal, _) in SIGNALS {
            libc::sigaddset(&mut set, signal);
        }
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &set, null_mut());
    }
}

/// Where the handler runs, since the fault may be that the thread's own stack is full.
pub(crate) struct HandlerStack(#[allow(dead_code)] Vec<u8>);

impl HandlerStack {
    /// Gives this thread one, for as long as it lives.
    #[cold]
    pub(crate) fn provide() {
        thread_local!(static STACK: HandlerStack = HandlerStack::new());
        STACK.with(|_| ());
    }

    fn new() -> Self {
        let mut memory = Vec::<u8>::with_capacity(HANDLER_STACK_BYTES);
        Self::register(memory.as_mut_ptr().cast(), 0);
        // A thread that the handler started has inherited its blocked signal.
        unblock_signals();
        Self(memory)
    }

    fn register(ss_sp: *mut c_void, ss_flags: c_int) {
        let stack = libc::stack_t {
            ss_sp,
            ss_flags,
            ss_size: HANDLER_STACK_BYTES,
        };
        // SAFETY: the memory is unregistered before it is freed.
        unsafe { libc::sigaltstack(&stack, null_mut()) };
    }

    /// Tells the threads that run our code from the rest without touching thread-local storage, which may allocate.
    fn is_in_use() -> bool {
        // SAFETY: zeros are a valid `stack_t`, and this only asks.
        unsafe {
            let mut stack: libc::stack_t = zeroed();
            libc::sigaltstack(std::ptr::null(), &mut stack);
            stack.ss_size == HANDLER_STACK_BYTES
        }
    }
}

impl Drop for HandlerStack {
    fn drop(&mut self) {
        Self::register(null_mut(), libc::SS_DISABLE);
    }
}
