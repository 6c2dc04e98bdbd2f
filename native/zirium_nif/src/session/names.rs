//! The names that a context has been asked for, since MLIR is slow to look one up.

use super::Call;
use crate::terms::{Error, Result, Word};
use rustc_hash::FxHashMap;
use rustler::Term;
use rustler::sys::ErlNifTerm;
use zirium_mlir::{Identifier, Location, OpName};

#[derive(Default)]
pub struct Names {
    /// Only registered ones, which stay so.
    ops: FxHashMap<Box<[u8]>, OpName>,
    /// These two are by the bits of an atom.
    op_atoms: FxHashMap<ErlNifTerm, OpName>,
    atoms: FxHashMap<ErlNifTerm, Identifier>,
    sites: FxHashMap<u64, Location>,
}

impl<'a> Call<'a> {
    /// The name for an op that may be created here, from an atom or a binary.
    #[inline(always)]
    pub fn op_name(&mut self, name: Term<'a>) -> Result<OpName> {
        match self.session().names.op_atoms.get(&Word::of(name).bits()) {
            Some(&known) => Ok(known),
            None => self.spelled_op_name(name),
        }
    }

    fn spelled_op_name(&mut self, name: Term<'a>) -> Result<OpName> {
        if name.is_atom() {
            let found = self.look_op_up(&atom_text(name)?)?;
            let known = found
                .is_registered()
                .then_some((Word::of(name).bits(), found));
            self.session().names.op_atoms.extend(known);
            return Ok(found);
        }
        let bytes: &[u8] = self.decode(name)?;
        match self.session().names.ops.get(bytes) {
            Some(&known) => Ok(known),
            None => {
                let text = self.decode(name)?;
                self.look_op_up(text)
            }
        }
    }

    #[cold]
    fn look_op_up(&mut self, name: &str) -> Result<OpName> {
        let context = self.context();
        let Some(registered) = context.registered_op(name) else {
            // Loading a dialect takes milliseconds.
            self.needs_worker_if(true)?;
            return Ok(context.op_name(name)?);
        };
        let ops = &mut self.session().names.ops;
        ops.insert(name.as_bytes().into(), registered);
        Ok(registered)
    }

    /// The location of a `{digest, file, line}`.
    #[inline(always)]
    pub fn site(&mut self, digest: u64, site: Term<'a>) -> Result<Location> {
        if let Some(&known) = self.session().names.sites.get(&digest) {
            return Ok(known);
        }
        let ((), file, line) = self.decode(site)?;
        let location = Location::file(self.context(), file, line, 0);
        self.session().names.sites.insert(digest, location);
        Ok(location)
    }

    /// From an atom or a binary.
    #[inline(always)]
    pub fn identifier(&mut self, name: Term<'a>) -> Result<Identifier> {
        match self.session().names.atoms.get(&Word::of(name).bits()) {
            Some(&known) => Ok(known),
            None => self.spelled_identifier(name),
        }
    }

    fn spelled_identifier(&mut self, name: Term<'a>) -> Result<Identifier> {
        if !name.is_atom() {
            let text = self.decode(name)?;
            return Ok(self.context().identifier(text));
        }
        let identifier = self.context().identifier(atom_text(name)?.as_bytes());
        let atoms = &mut self.session().names.atoms;
        atoms.insert(Word::of(name).bits(), identifier);
        Ok(identifier)
    }
}

/// Before OTP 26 the VM spells out only the atoms of Latin-1. In the external format any other is a
/// version, a tag, its length and its UTF-8.
fn atom_text(atom: Term) -> Result<String> {
    const SHORT: u8 = 119;
    if let Ok(text) = atom.atom_to_string() {
        return Ok(text);
    }
    let external = atom.to_binary();
    let text = match external.as_slice() {
        [_, SHORT, _, text @ ..] | [_, _, _, _, text @ ..] => str::from_utf8(text).ok(),
        _ => None,
    };
    text.map(str::to_owned)
        .ok_or_else(|| Error::expected("a name"))
}
