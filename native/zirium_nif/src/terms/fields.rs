//! Reads the three fields of a handle struct in one step, where the documented way takes three.
//!
//! `erl_nif.h` shows that an iterator over a small map points at its keys and its values, and says
//! that this may change. So it is tried when the library loads, and not used unless it holds.
#![allow(unsafe_code)]

use super::raw::{Word, make_map};
use crate::atoms;
use rustler::sys::{
    ErlNifMapIteratorEntry, ErlNifTerm, enif_map_iterator_create, enif_map_iterator_destroy,
};
use rustler::{Env, Term};
use std::mem::MaybeUninit;
use std::sync::OnceLock;

const COUNT: usize = 3;

/// `ErlNifMapIterator`, whose size the header keeps fixed.
#[repr(C)]
struct Cursor<'a> {
    map: Word<'a>,
    size: usize,
    index: usize,
    keys: *const [ErlNifTerm; COUNT],
    values: *const [Word<'a>; COUNT],
    spare: [usize; 2],
}

struct Layout {
    /// In the order that this VM keeps them in.
    keys: [ErlNifTerm; COUNT],
    /// Of `__struct__`, `id` and `ref`.
    positions: [usize; COUNT],
}

static LAYOUT: OnceLock<Layout> = OnceLock::new();

pub fn learn_handle_layout(env: Env) {
    let names = [atoms::struct_key(), atoms::id(), atoms::ref_key()];
    let map = make_map(env, names, names.map(|name| name.to_term(env)));
    if let Some(layout) = probe(map, names.map(|name| name.as_c_arg())) {
        _ = LAYOUT.set(layout);
    }
}

/// `map` has just been made, and each name in it is its own value.
fn probe(map: Term, names: [ErlNifTerm; COUNT]) -> Option<Layout> {
    let mut place = MaybeUninit::zeroed();
    // SAFETY: the cursor is all zeros or what the VM wrote. A term is one machine word.
    let (cursor, address) = unsafe {
        open(map.get_env(), map.into(), &mut place).then_some(())?;
        let address = std::mem::transmute::<ErlNifTerm, usize>(map.as_c_arg());
        (place.assume_init(), address)
    };
    let is_beside_map =
        |pointer: usize| pointer.is_multiple_of(8) && pointer.abs_diff(address) < 128;
    let is_as_shown = cursor.map == map.into()
        && cursor.size == COUNT
        && is_beside_map(cursor.keys.addr())
        && is_beside_map(cursor.values.addr());
    // SAFETY: both point into the memory that the map was made in.
    let (keys, values) = is_as_shown.then(|| unsafe { (*cursor.keys, *cursor.values) })?;
    let position = |name| (0..COUNT).find(|&at| keys[at] == name && values[at].raw() == name);
    let [kind, id, anchor] = names.map(position);
    let positions = [kind?, id?, anchor?];
    Some(Layout { keys, positions })
}

#[inline(always)]
fn open<'a>(env: Env<'a>, map: Word<'a>, place: &mut MaybeUninit<Cursor<'a>>) -> bool {
    let (cursor, first) = (
        place.as_mut_ptr(),
        ErlNifMapIteratorEntry::ERL_NIF_MAP_ITERATOR_HEAD,
    );
    // SAFETY: the term belongs to `env`, and the cursor has the size of an iterator.
    unsafe { enif_map_iterator_create(env.as_c_arg(), map.raw(), cursor.cast(), first) != 0 }
}

/// `__struct__`, `id` and `ref` of a map that has these alone. After `None`, ask the slow way.
#[inline(always)]
pub fn handle_fields<'a>(env: Env<'a>, term: Word<'a>) -> Option<[Word<'a>; COUNT]> {
    let (layout, mut place) = (LAYOUT.get()?, MaybeUninit::uninit());
    open(env, term, &mut place).then_some(())?;
    let cursor = place.as_mut_ptr();
    // SAFETY: the probe has shown what the VM writes for a map of this size. Only an iterator over
    // a large map owns memory.
    unsafe {
        if (*cursor).size != COUNT {
            enif_map_iterator_destroy(env.as_c_arg(), cursor.cast());
            return None;
        }
        let (keys, values) = (&*(*cursor).keys, &*(*cursor).values);
        let is_handle = (0..COUNT).all(|at| keys[at] == layout.keys[at]);
        let value = |index: usize| *values.get_unchecked(layout.positions[index]);
        is_handle.then(|| [value(0), value(1), value(2)])
    }
}
