//! The last resort against a fault in MLIR: its work stops for good, and the process goes on.
//!
//! Nothing is unwound or freed, so no pointer dangles. A thread that has someone to
//! [`report_to`] sleeps for ever. One that cannot be stopped, such as a scheduler of the VM, jumps
//! back to its [`survive`]. Until [`install`] is called, nothing here has any effect.
//!
//! The signal handler neither allocates, locks, nor reads a thread-local. It notes the frames, and
//! leaves the rest to the reporter thread or to `survive`.

use super::*;
use libc::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP, c_char, c_int, c_void, siginfo_t};
use parking_lot::RwLock;
use std::cell::{Cell, OnceCell};
use std::ffi::CStr;
use std::io::{self, PipeReader, PipeWriter, Read};
use std::mem::{ManuallyDrop, MaybeUninit, zeroed};
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::{null, null_mut};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

const SIGNALS: [(c_int, &str); 6] = [
    (SIGSEGV, "SIGSEGV"),
    (SIGBUS, "SIGBUS"),
    (SIGFPE, "SIGFPE"),
    (SIGILL, "SIGILL"),
    (SIGTRAP, "SIGTRAP"),
    (SIGABRT, "SIGABRT"),
];

/// The ways into the C library that leave it sound if they never return. A fault beneath any
/// other may be its allocator finding the heap corrupt, under whatever name this version has for it.
const HARMLESS: [&CStr; 14] = [
    c"abort",
    c"raise",
    c"__assert_fail",
    c"memchr",
    c"memcmp",
    c"bcmp",
    c"memcpy",
    c"memmove",
    c"memset",
    c"strcmp",
    c"strlen",
    c"pthread_mutex_lock",
    c"pthread_rwlock_rdlock",
    c"pthread_rwlock_wrlock",
];

/// The odd size tells our handler stacks from those of others.
const STACK_BYTES: usize = (256 << 10) + 48;

static PROCESS: OnceLock<Process> = OnceLock::new();

thread_local! {
    /// Has no destructor, so that a quick call reads it at once.
    static THREAD: Cell<Option<&'static Thread>> = const { Cell::new(None) };
    static STACK: OnceCell<HandlerStack> = const { OnceCell::new() };
}

/// What the handler must know, found before it is installed.
struct Process {
    /// For each signal, the earlier action, and whether one that asked to run once has.
    earlier: [(libc::sigaction, AtomicBool); SIGNALS.len()],
    /// The code of the C library, of the allocator and of the VM, whose state we cannot give up.
    system: Vec<Range<usize>>,
    loader: Range<usize>,
    harmless: [usize; HARMLESS.len()],
    /// Takes the address of each stopped [`Thread`] to the reporter.
    stopped: PipeWriter,
}

/// Told why its thread will never run again. The thread's context must not be used or freed.
pub type Report = Box<dyn FnOnce(&str) + Send>;

/// The handler finds it through the first word of its own stack.
struct Thread {
    landing: Cell<*mut c_void>,
    report: Cell<Option<Report>>,
    reading: Cell<Option<&'static RwLock<()>>>,
    what: Cell<&'static str>,
    trace: Cell<ZiriumTrace>,
}

/// Where the handler runs, since the fault may be that the thread's own stack is full.
struct HandlerStack(Box<Thread>, #[allow(dead_code)] Vec<usize>);

/// Starts to contain crashes, for the life of the process.
pub fn install() -> io::Result<()> {
    let (reports, stopped) = io::pipe()?;
    if PROCESS.set(Process::survey(stopped)).is_err() {
        return Ok(());
    }
    let reporter = std::thread::Builder::new().name("zirium_crashes".into());
    reporter.spawn(|| report_stopped(reports))?;
    // The unwinder sets itself up on first use, which a signal handler must not do.
    backtrace(false);
    catch_fatal_errors();
    for (signal, _) in SIGNALS {
        // SAFETY: zeros are a valid `sigaction`, and the library is never unloaded.
        unsafe {
            let mut action: libc::sigaction = zeroed();
            action.sa_sigaction = on_signal as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
            libc::sigaction(signal, &action, null_mut());
        }
    }
    Ok(())
}

/// LLVM has one handler for these, so this also takes it back from another.
pub(super) fn catch_fatal_errors() {
    // SAFETY: the handler is a plain function.
    unsafe {
        LLVMResetFatalErrorHandler();
        if PROCESS.get().is_some() {
            LLVMInstallFatalErrorHandler(Some(on_fatal_error));
        }
    }
}

/// Sets who is told if this thread crashes, and gives the one before.
pub fn report_to(report: Option<Report>) -> Option<Report> {
    Thread::current()?.report.replace(report)
}

/// Runs `work` under a read lock, which a crash in it releases.
pub(super) fn reading<R>(lock: &'static RwLock<()>, work: impl FnOnce() -> R) -> R {
    let (_guard, thread) = (lock.read(), THREAD.get());
    thread.inspect(|it| it.reading.set(Some(lock)));
    let result = work();
    thread.inspect(|it| it.reading.set(None));
    result
}

/// Runs `work`, or says why MLIR crashed in it. What it was using must then never be used again.
#[inline(always)]
pub fn survive<R, F: FnOnce() -> R>(work: F) -> Result<R, String> {
    type Task<F, R> = (ManuallyDrop<F>, MaybeUninit<std::thread::Result<R>>);

    unsafe extern "C" fn run<R, F: FnOnce() -> R>(task: *mut c_void) {
        // SAFETY: this is the task below, and it is run once.
        let (work, outcome) = unsafe {
            let (work, outcome) = &mut *task.cast::<Task<F, R>>();
            (ManuallyDrop::take(work), outcome)
        };
        outcome.write(catch_unwind(AssertUnwindSafe(work)));
    }

    let mut task: Task<F, R> = (ManuallyDrop::new(work), MaybeUninit::uninit());
    let data = std::ptr::from_mut(&mut task).cast();
    // SAFETY: `run` is made for this task, and has written its outcome if it returned.
    let outcome = unsafe {
        match Thread::current() {
            None => run::<R, F>(data),
            Some(thread) => {
                let outer = thread.landing.get();
                let returned = zirium_attempt(thread.landing.as_ptr(), Some(run::<R, F>), data);
                thread.landing.set(outer);
                if !returned {
                    mask(libc::SIG_UNBLOCK, SIGNALS.map(|it| it.0));
                    return Err(thread.settle());
                }
            }
        }
        task.1.assume_init()
    };
    Ok(outcome.unwrap_or_else(|panic| resume_unwind(panic)))
}

extern "C" fn on_signal(signal: c_int, info: *mut siginfo_t, machine: *mut c_void) {
    let index = SIGNALS.iter().position(|it| it.0 == signal);
    let (Some(index), Some(process)) = (index, PROCESS.get()) else {
        return;
    };
    // SAFETY: the kernel passes a valid `info`, which names a sender if a thread sent the signal.
    // The other calls are async-signal-safe.
    unsafe {
        let errno = *system::errno();
        let is_raised = (*info).si_code == system::RAISED && (*info).si_pid() == libc::getpid();
        if !system::was_sent(&*info) || is_raised {
            process.contain(SIGNALS[index].1, true);
        }
        *system::errno() = errno;
        process.pass_on(index, info, machine);
    }
}

/// LLVM ends the process if this returns.
unsafe extern "C" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a C string.
    let reason = unsafe { CStr::from_ptr(reason) }.to_string_lossy();
    let what = &*format!("LLVM ERROR: {}", reason.trim()).leak();
    PROCESS
        .get()
        .inspect(|process| process.contain(what, false));
    eprintln!("{what}");
}

impl Process {
    fn survey(stopped: PipeWriter) -> Self {
        // SAFETY: zeros are a valid `sigaction`, the names end in a NUL, and all of this only asks.
        unsafe {
            let earlier = SIGNALS.map(|(signal, _)| {
                let mut action = zeroed();
                libc::sigaction(signal, null(), &mut action);
                (action, AtomicBool::new(false))
            });
            // These find the code that runs, also where it is chosen for the CPU or replaced.
            let address = |name: &CStr| libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()).addr();
            let code = |name: &CStr| system::code_around(address(name));
            let system = system::C_LIBRARY.iter().chain(&[c"malloc", c"enif_alloc"]);
            Self {
                earlier,
                system: system.map(|name| code(name)).collect(),
                loader: code(system::LOADER),
                harmless: HARMLESS.map(address),
                stopped,
            }
        }
    }

    /// Returns only if the fault is not ours to contain.
    fn contain(&self, what: &'static str, in_handler: bool) {
        let Some(thread) = Thread::of_handler_stack() else {
            return;
        };
        // SAFETY: only this thread changes it, and this only looks.
        let is_watched = unsafe { (*thread.report.as_ptr()).is_some() };
        if !is_watched && thread.landing.get().is_null() {
            return;
        }
        let trace = backtrace(in_handler);
        let in_system =
            |it: &&ZiriumFrame| self.system.iter().any(|code| code.contains(&it.address));
        let way_in = trace.frames[..trace.count]
            .iter()
            .take_while(in_system)
            .last();
        if way_in.is_some_and(|frame| !self.harmless.contains(&frame.function)) {
            return;
        }
        thread.what.set(what);
        thread.trace.set(trace);
        let address = std::ptr::from_ref(thread).expose_provenance().to_ne_bytes();
        // SAFETY: a landing is in a frame that is still on this thread's stack. A stopped thread
        // never touches its record again, so the reporter may have it.
        unsafe {
            if !is_watched {
                zirium_land(thread.landing.get());
            }
            while libc::write(
                self.stopped.as_raw_fd(),
                address.as_ptr().cast(),
                address.len(),
            ) < 0
                && *system::errno() == libc::EINTR
            {}
            loop {
                libc::pause();
            }
        }
    }

    /// Does what the kernel would have done without us, and stays installed.
    ///
    /// # Safety
    /// The arguments must be those of the running handler.
    unsafe fn pass_on(&self, index: usize, info: *mut siginfo_t, machine: *mut c_void) {
        type Detailed = unsafe extern "C" fn(c_int, *mut siginfo_t, *mut c_void);
        type Plain = unsafe extern "C" fn(c_int);
        let (signal, (action, is_spent)) = (SIGNALS[index].0, &self.earlier[index]);
        let has = |flag| action.sa_flags & flag != 0;
        let handler = match has(libc::SA_RESETHAND) && is_spent.swap(true, Relaxed) {
            true => libc::SIG_DFL,
            false => action.sa_sigaction,
        };
        // SAFETY: the flags tell the handler's type. The kernel puts the mask back when we return.
        unsafe {
            match handler {
                libc::SIG_IGN if system::was_sent(&*info) => {}
                // A fault cannot be ignored. The signal ends the process once we return.
                libc::SIG_DFL | libc::SIG_IGN => {
                    libc::signal(signal, libc::SIG_DFL);
                    libc::raise(signal);
                }
                _ => {
                    if has(libc::SA_NODEFER) {
                        mask(libc::SIG_UNBLOCK, [signal]);
                    }
                    libc::pthread_sigmask(libc::SIG_BLOCK, &action.sa_mask, null_mut());
                    match has(libc::SA_SIGINFO) {
                        true => {
                            std::mem::transmute::<usize, Detailed>(handler)(signal, info, machine)
                        }
                        false => std::mem::transmute::<usize, Plain>(handler)(signal),
                    }
                }
            }
        }
    }
}

fn report_stopped(mut stopped: PipeReader) {
    let mut address = [0; size_of::<usize>()];
    while stopped.read_exact(&mut address).is_ok() {
        let address = usize::from_ne_bytes(address);
        // SAFETY: the record's thread sleeps for ever, and has left it to this one.
        let thread = unsafe { &*std::ptr::with_exposed_provenance::<Thread>(address) };
        let cause = thread.settle();
        if let Some(report) = thread.report.take() {
            callback::contain(|| report(&cause));
        }
    }
}

impl Thread {
    /// `None` unless crashes are contained.
    #[inline(always)]
    fn current() -> Option<&'static Self> {
        THREAD
            .get()
            .or_else(|| PROCESS.get().and_then(|_| Self::prepare()))
    }

    #[cold]
    fn prepare() -> Option<&'static Self> {
        STACK
            .try_with(|it| _ = it.get_or_init(HandlerStack::new))
            .ok()?;
        THREAD.get()
    }

    fn of_handler_stack() -> Option<&'static Self> {
        // SAFETY: zeros are a valid `stack_t`, and one of this size starts with its thread's record.
        unsafe {
            let mut stack: libc::stack_t = zeroed();
            libc::sigaltstack(null(), &mut stack);
            (stack.ss_size == STACK_BYTES).then(|| &**stack.ss_sp.cast::<*const Self>())
        }
    }

    /// Releases the lock that the abandoned work held, and says where that work was.
    #[cold]
    fn settle(&self) -> String {
        if let Some(lock) = self.reading.take() {
            // SAFETY: the guard is in a frame that will never run again.
            unsafe { lock.force_unlock_read() };
        }
        let (what, trace) = (self.what.get(), self.trace.get());
        let addresses = trace.frames[..trace.count].iter().map(|it| it.address);
        // Names come from the loader, which such a thread has left locked.
        let in_loader = |address| PROCESS.get().is_some_and(|it| it.loader.contains(&address));
        if addresses.clone().any(in_loader) {
            return format!("{what} while a library was being loaded");
        }
        let places: Vec<_> = addresses.filter_map(upstream_function).take(3).collect();
        match places.is_empty() {
            true => what.to_owned(),
            false => format!("{what} in {}", places.join(", from ")),
        }
    }
}

impl HandlerStack {
    fn new() -> Self {
        let thread = Box::new(Thread {
            landing: Cell::new(null_mut()),
            report: Cell::new(None),
            reading: Cell::new(None),
            what: Cell::new(""),
            trace: Cell::default(),
        });
        let mut memory = Vec::with_capacity(STACK_BYTES / size_of::<usize>());
        memory.push(std::ptr::from_ref(&*thread).expose_provenance());
        Self::register(memory.as_mut_ptr().cast(), 0);
        let stack = Self(thread, memory);
        // SAFETY: the reference is withdrawn before the record is freed.
        THREAD.set(Some(unsafe { &*std::ptr::from_ref(&*stack.0) }));
        // A thread inherits its maker's mask, and a blocked fault ends the process.
        mask(libc::SIG_UNBLOCK, SIGNALS.map(|it| it.0));
        stack
    }

    fn register(ss_sp: *mut c_void, ss_flags: c_int) {
        let stack = libc::stack_t {
            ss_sp,
            ss_flags,
            ss_size: STACK_BYTES,
        };
        // SAFETY: the memory is unregistered before it is freed.
        unsafe { libc::sigaltstack(&stack, null_mut()) };
    }
}

impl Drop for HandlerStack {
    fn drop(&mut self) {
        THREAD.set(None);
        Self::register(null_mut(), libc::SS_DISABLE);
    }
}

fn mask<const N: usize>(how: c_int, signals: [c_int; N]) {
    // SAFETY: zeros are an empty set, and only this thread's mask changes.
    unsafe {
        let mut set: libc::sigset_t = zeroed();
        for signal in signals {
            libc::sigaddset(&mut set, signal);
        }
        libc::pthread_sigmask(how, &set, null_mut());
    }
}

fn backtrace(in_handler: bool) -> ZiriumTrace {
    let mut trace = ZiriumTrace {
        in_handler,
        ..ZiriumTrace::default()
    };
    // SAFETY: it writes no more frames than the trace holds.
    unsafe { zirium_backtrace(&mut trace) };
    trace
}

/// The exported function of MLIR at `address`, without its template arguments and parameters.
fn upstream_function(address: usize) -> Option<String> {
    // SAFETY: zeros are a valid `Dl_info`, and a symbol's name lasts as long as its library.
    let mut name: Vec<u8> = unsafe {
        let mut found: libc::Dl_info = zeroed();
        libc::dladdr(address as *const c_void, &mut found);
        let symbol = CStr::from_ptr(found.dli_sname.as_ref().map(|_| found.dli_sname)?)
            .to_str()
            .ok();
        let symbol = symbol.filter(|it| it.contains("4mlir"))?;
        gather(|name| zirium_demangle(symbol.c(), name.c()))
    };
    let mut depth = 0;
    name.retain(|&byte| {
        depth += i32::from(matches!(byte, b'<' | b'('));
        let is_outside = depth == 0;
        depth -= i32::from(matches!(byte, b'>' | b')'));
        is_outside
    });
    let name = String::from_utf8_lossy(&name);
    Some(
        name.trim_end_matches(" const")
            .rsplit(' ')
            .next()?
            .to_owned(),
    )
}
