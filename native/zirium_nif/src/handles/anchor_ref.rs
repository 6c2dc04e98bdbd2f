//! A counted reference to an [`Anchor`], as a resource of the VM.
//!
//! Every call reads one, and `ResourceArc` would hash its type's id each time.
#![allow(unsafe_code)]

use super::Anchor;
use crate::terms::Word;
use rustler::sys::{
    ErlNifEnv, ErlNifResourceFlags, ErlNifResourceType, c_void, enif_alloc_resource,
    enif_get_resource, enif_keep_resource, enif_make_resource, enif_open_resource_type,
    enif_release_resource,
};
use rustler::{Encoder, Env, Term};
use std::mem::MaybeUninit;
use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::{NonNull, null, null_mut};
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

/// The VM aligns resources to a word.
const _: () = assert!(align_of::<Anchor>() <= size_of::<usize>());

const _: fn() = || {
    fn is_shareable<T: Send + Sync>() {}
    is_shareable::<Anchor>();
};

static RESOURCE_TYPE: AtomicPtr<ErlNifResourceType> = AtomicPtr::new(null_mut());

pub struct AnchorRef(NonNull<Anchor>);

// SAFETY: the VM counts references atomically, and this gives only shared access.
unsafe impl Send for AnchorRef {}
// SAFETY: as above.
unsafe impl Sync for AnchorRef {}

impl AnchorRef {
    /// Call it while the library loads.
    pub fn register(env: Env) -> bool {
        unsafe extern "C" fn destroy(_: *mut ErlNifEnv, anchor: *mut c_void) {
            // SAFETY: the VM calls this once, with what `new` wrote.
            let work = || unsafe { anchor.cast::<Anchor>().drop_in_place() };
            _ = catch_unwind(AssertUnwindSafe(work));
        }
        let (name, create) = (c"Anchor".as_ptr(), ErlNifResourceFlags::ERL_NIF_RT_CREATE);
        // SAFETY: the environment is that of the load, and the name ends in a NUL.
        let opened = unsafe {
            enif_open_resource_type(
                env.as_c_arg(),
                null(),
                name,
                Some(destroy),
                create,
                null_mut(),
            )
        };
        RESOURCE_TYPE.store(opened.cast_mut(), Relaxed);
        !opened.is_null()
    }

    pub fn new(anchor: Anchor) -> Self {
        // SAFETY: the type was opened at the load, and the memory has room for an anchor.
        unsafe {
            let memory = enif_alloc_resource(RESOURCE_TYPE.load(Relaxed), size_of::<Anchor>());
            let place = NonNull::new(memory.cast::<Anchor>()).expect("the VM gave no memory");
            place.write(anchor);
            Self(place)
        }
    }

    /// The anchor behind a term, which keeps it alive.
    #[inline(always)]
    pub fn peek<'a>(env: Env<'a>, term: Word<'a>) -> Option<&'a Anchor> {
        let (kind, mut place) = (RESOURCE_TYPE.load(Relaxed), MaybeUninit::uninit());
        // SAFETY: on success the VM has written the address of a resource that `new` made.
        unsafe {
            let found = enif_get_resource(env.as_c_arg(), term.raw(), kind, place.as_mut_ptr());
            (found != 0).then(|| &*place.assume_init().cast())
        }
    }

    pub fn keep<'a>(env: Env<'a>, term: Word<'a>) -> Option<Self> {
        Self::peek(env, term).map(Self::count)
    }

    /// The anchor must be in a resource.
    fn count(anchor: &Anchor) -> Self {
        // SAFETY: the resource is alive, and `drop` gives this reference back.
        unsafe { enif_keep_resource(std::ptr::from_ref(anchor).cast()) };
        Self(anchor.into())
    }
}

impl Deref for AnchorRef {
    type Target = Anchor;

    #[inline(always)]
    fn deref(&self) -> &Anchor {
        // SAFETY: this reference keeps the resource alive.
        unsafe { self.0.as_ref() }
    }
}

impl Clone for AnchorRef {
    fn clone(&self) -> Self {
        Self::count(self)
    }
}

impl Drop for AnchorRef {
    fn drop(&mut self) {
        // SAFETY: this reference was counted.
        unsafe { enif_release_resource(self.0.as_ptr().cast()) };
    }
}

impl Encoder for AnchorRef {
    fn encode<'a>(&self, env: Env<'a>) -> Term<'a> {
        // SAFETY: the resource is alive, and the term is made in `env`.
        unsafe {
            Term::new(
                env,
                enif_make_resource(env.as_c_arg(), self.0.as_ptr().cast()),
            )
        }
    }
}
