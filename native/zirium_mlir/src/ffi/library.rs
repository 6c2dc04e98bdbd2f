//! Shared libraries, and calls into the plugins in them. A plugin is trusted to be what MLIR's
//! plugin interface says.

use super::*;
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

pub struct PluginInfo {
    pub name: String,
    pub version: String,
    register: usize,
    for_dialects: bool,
}

pub enum BadEntry {
    Missing,
    /// The plugin's, and ours.
    ApiVersion(u32, u32),
    NoCallback,
}

impl Library {
    /// Opens `path` as one of the libraries that `scope`, the bytes of another, needs. Binds every
    /// symbol now, because a lazy binding that fails ends the process.
    #[cfg(target_os = "linux")]
    pub fn open(path: &Path, scope: &[u8]) -> Result<Self, String> {
        use std::fs::File;
        use std::io::Write;
        use std::os::fd::{AsRawFd, FromRawFd};

        // SAFETY: the name ends in a NUL.
        let mut file =
            match unsafe { libc::memfd_create(c"zirium_plugin".as_ptr(), libc::MFD_CLOEXEC) } {
                -1 => return Err(std::io::Error::last_os_error().to_string()),
                // SAFETY: nothing else owns the new file.
                descriptor => unsafe { File::from_raw_fd(descriptor) },
            };
        file.write_all(scope).map_err(|it| it.to_string())?;
        let name = format!("/proc/self/fd/{}", file.as_raw_fd());
        Self::open_with(name.as_ref(), libc::RTLD_NOW | libc::RTLD_LOCAL)?;
        // The loader knows a library by its name, which no other may get.
        std::mem::forget(file);
        Self::open_with(path, libc::RTLD_NOW | libc::RTLD_NOLOAD)
    }

    /// Opens `path` after making the symbols of `visible` global. Other libraries are not affected,
    /// since here each names the file that it takes a symbol from.
    #[cfg(target_os = "macos")]
    pub fn open(path: &Path, visible: &[&Path]) -> Result<Self, String> {
        for library in visible {
            Self::open_with(library, libc::RTLD_NOW | libc::RTLD_GLOBAL)?;
        }
        Self::open_with(path, libc::RTLD_NOW | libc::RTLD_LOCAL)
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
    pub fn plugin_info(self, for_dialects: bool) -> Result<PluginInfo, BadEntry> {
        let entry = self.symbol(entry_name(for_dialects));
        if entry.is_null() {
            return Err(BadEntry::Missing);
        }
        // SAFETY: a function of this name has the type that the shim gives it.
        let raw = unsafe { zirium_plugin_info(entry, for_dialects) };
        if raw.api_version != raw.our_api_version {
            return Err(BadEntry::ApiVersion(raw.api_version, raw.our_api_version));
        }
        if raw.enlist.is_null() {
            return Err(BadEntry::NoCallback);
        }
        // SAFETY: in this version both are C strings.
        let (name, version) = unsafe { (text(raw.name), text(raw.version)) };
        Ok(PluginInfo {
            name,
            version,
            register: raw.enlist.expose_provenance(),
            for_dialects,
        })
    }
}

pub fn entry_name(for_dialects: bool) -> &'static str {
    match for_dialects {
        true => "mlirGetDialectPluginInfo",
        false => "mlirGetPassPluginInfo",
    }
}

entity!(
    /// The dialects of a plugin. It is never destroyed.
    Registry = MlirDialectRegistry
);

impl Registry {
    pub fn names(self) -> Vec<String> {
        // SAFETY: the registry owns the names.
        unsafe { context::strings(|names| zirium_registry_names(self.c(), names)) }
    }

    /// A name that the context has must stand for the same dialect in both.
    pub fn append_to(self, context: Context) {
        // SAFETY: both are live, and agree on their names.
        unsafe { mlirContextAppendDialectRegistry(context.c(), self.c()) }
    }
}

thread_local! {
    static OUTCOME: RefCell<Option<Sender<Result<(), String>>>> = const { RefCell::new(None) };
}

impl PluginInfo {
    /// Runs the plugin's callback, and gives the dialects that it has registered.
    ///
    /// MLIR answers a name that is registered twice by ending the process. So the callback gets
    /// a thread of its own, which on such an error gives up the message and sleeps for ever.
    pub fn register(&self) -> Result<Registry, String> {
        // A dialect plugin may register passes too. The lock also keeps our handler the only one.
        let _passes = passes::REGISTRY.write();
        // SAFETY: it only allocates.
        let registry: Registry = unsafe { mlirDialectRegistryCreate().rust() };
        let given = self.for_dialects.then_some(registry);
        let (sender, outcome) = channel();
        let address = self.register;
        let run = move || {
            OUTCOME.set(Some(sender.clone()));
            let callback = std::ptr::with_exposed_provenance_mut(address);
            // SAFETY: only a dialect plugin's callback gets a registry.
            unsafe { zirium_plugin_enlist(callback, given.c()) };
            let _ = sender.send(Ok(()));
        };

        // SAFETY: the handler is a plain function.
        unsafe {
            LLVMResetFatalErrorHandler();
            LLVMInstallFatalErrorHandler(Some(on_fatal_error));
        }
        let outcome = match thread::Builder::new().stack_size(8 << 20).spawn(run) {
            Ok(_) => outcome.recv().unwrap_or_else(|it| Err(it.to_string())),
            Err(error) => Err(error.to_string()),
        };
        crash::catch_fatal_errors();
        outcome.map(|()| registry)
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
