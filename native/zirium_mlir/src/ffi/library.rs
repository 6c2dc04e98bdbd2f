//! Shared libraries, and calls into the plugins in them. A plugin is trusted to be what MLIR's
//! plugin interface says.

use parking_lot::Mutex;
use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::null_mut;
use std::sync::mpsc::{Sender, channel};
use std::thread;

/// Never closed: MLIR's registries keep pointers into it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Library(usize);

/// The layout of both `DialectPluginLibraryInfo` and `PassPluginLibraryInfo`.
#[repr(C)]
struct RawInfo {
    api_version: u32,
    name: *const c_char,
    version: *const c_char,
    register: *const c_void,
}

pub struct PluginInfo {
    pub name: String,
    pub version: String,
    register: usize,
}

pub enum BadEntry {
    Missing,
    ApiVersion(u32),
    NoCallback,
}

unsafe extern "C" {
    fn LLVMInstallFatalErrorHandler(handler: extern "C" fn(*const c_char));
}

impl Library {
    /// Binds every symbol now, because a lazy binding that fails ends the process.
    pub fn open(path: &Path) -> Result<Self, String> {
        Self::open_with(path, libc::RTLD_NOW | libc::RTLD_LOCAL)
    }

    /// Lets libraries that are opened later bind to one that is open already.
    pub fn share(path: &Path) -> Result<Self, String> {
        Self::open_with(path, libc::RTLD_NOW | libc::RTLD_NOLOAD | libc::RTLD_GLOBAL)
    }

    fn open_with(path: &Path, flags: c_int) -> Result<Self, String> {
        let path = CString::new(path.as_os_str().as_bytes()).map_err(|it| it.to_string())?;
        // SAFETY: the path ends in a NUL, and the library's initializers are trusted.
        match unsafe { libc::dlopen(path.as_ptr(), flags) } {
            // SAFETY: the message is this thread's, and is copied before the next call.
            handle if handle.is_null() => Err(unsafe { text(libc::dlerror()) }),
            handle => Ok(Self(handle.expose_provenance())),
        }
    }

    /// The file from which this code would get the symbol.
    pub fn file_of(symbol: &CStr) -> Option<String> {
        // SAFETY: the name ends in a NUL, `Dl_info` may be all zeros, and `dladdr` fills it with
        // strings that live as long as the library.
        unsafe {
            let address = libc::dlsym(libc::RTLD_DEFAULT, symbol.as_ptr());
            let mut info: libc::Dl_info = std::mem::zeroed();
            (libc::dladdr(address, &mut info) != 0).then(|| text(info.dli_fname))
        }
    }

    fn symbol(self, name: &str) -> *mut c_void {
        let handle = std::ptr::with_exposed_provenance_mut(self.0);
        // SAFETY: the handle is open, and the name ends in a NUL.
        CString::new(name).map_or(null_mut(), |it| unsafe { libc::dlsym(handle, it.as_ptr()) })
    }

    pub fn defines(self, name: &str) -> bool {
        !self.symbol(name).is_null()
    }

    /// Calls one of MLIR's two plugin entry points.
    pub fn plugin_info(self, entry: &str, api_version: u32) -> Result<PluginInfo, BadEntry> {
        type Entry = Option<unsafe extern "C" fn() -> RawInfo>;
        // SAFETY: a function of this name has this type, and null becomes `None`.
        let entry = unsafe { std::mem::transmute::<*mut c_void, Entry>(self.symbol(entry)) };
        // SAFETY: it takes nothing. Only the version is read until that is known to be ours.
        let raw = unsafe { entry.ok_or(BadEntry::Missing)?() };
        if raw.api_version != api_version {
            return Err(BadEntry::ApiVersion(raw.api_version));
        }
        if raw.register.is_null() {
            return Err(BadEntry::NoCallback);
        }
        // SAFETY: in this version both are C strings.
        let (name, version) = unsafe { (text(raw.name), text(raw.version)) };
        Ok(PluginInfo {
            name,
            version,
            register: raw.register.expose_provenance(),
        })
    }
}

thread_local! {
    static OUTCOME: RefCell<Option<Sender<Result<(), String>>>> = const { RefCell::new(None) };
}

impl PluginInfo {
    /// Runs the plugin's callback: a dialect plugin's with the address of a `DialectRegistry`,
    /// and a pass plugin's with nothing.
    ///
    /// MLIR answers a name that is registered twice by ending the process. So the callback gets
    /// a thread of its own, which on such an error gives up the message and sleeps for ever.
    pub fn register(&self, registry: Option<usize>) -> Result<(), String> {
        static ONE_HANDLER: Mutex<()> = Mutex::new(());
        let _only = ONE_HANDLER.lock();
        let (sender, outcome) = channel();
        let address = self.register;
        let run = move || {
            OUTCOME.set(Some(sender.clone()));
            let callback = std::ptr::with_exposed_provenance::<c_void>(address);
            type ForDialects = unsafe extern "C" fn(usize);
            type ForPasses = unsafe extern "C" fn();
            // SAFETY: these are the types of the callback in the two kinds of plugin.
            unsafe {
                match registry {
                    Some(it) => std::mem::transmute::<*const c_void, ForDialects>(callback)(it),
                    None => std::mem::transmute::<*const c_void, ForPasses>(callback)(),
                }
            }
            let _ = sender.send(Ok(()));
        };

        // SAFETY: the handler is a plain function, and the lock keeps it the only one.
        unsafe { LLVMInstallFatalErrorHandler(on_fatal_error) };
        let outcome = match thread::Builder::new().stack_size(8 << 20).spawn(run) {
            Ok(_) => outcome.recv().unwrap_or_else(|it| Err(it.to_string())),
            Err(error) => Err(error.to_string()),
        };
        super::crash::catch_fatal_errors();
        outcome
    }
}

/// LLVM ends the process if this returns, as it must for any other thread.
extern "C" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a C string.
    let reason = unsafe { text(reason) };
    let Some(outcome) = OUTCOME.take() else {
        return eprintln!("LLVM ERROR: {reason}");
    };
    let _ = outcome.send(Err(reason));
    loop {
        thread::park();
    }
}

/// # Safety
///
/// The pointer is null or a C string.
unsafe fn text(pointer: *const c_char) -> String {
    if pointer.is_null() {
        return String::new();
    }
    // SAFETY: the caller's promise.
    let text = unsafe { CStr::from_ptr(pointer) };
    text.to_string_lossy().into_owned()
}
