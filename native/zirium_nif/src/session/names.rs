//! The names that a context has been asked for, since MLIR is slow to look one up.

use super::Call;
use crate::terms::{Error, Result};
use rustc_hash::FxHashMap;
use rustler::{Atom, Term};
use zirium_mlir::{Identifier, Location, OpName};

#[derive(Default)]
pub struct Names {
    /// Only registered ones, which stay so.
    ops: FxHashMap<Box<[u8]>, OpName>,
    atoms: FxHashMap<Atom, Identifier>,
    /// The latest file in which an op was built at each line.
    lines: FxHashMap<u32, (Box<[u8]>, Location)>,
}

impl<'a> Call<'a> {
    /// The name for an op that may be created here.
    #[inline]
    pub fn op_name(&mut self, name: Term<'a>) -> Result<OpName> {
        let bytes: &[u8] = self.decode(name)?;
        match self.session().names.ops.get(bytes) {
            Some(&known) => Ok(known),
            None => self.look_op_up(name),
        }
    }

    #[cold]
    fn look_op_up(&mut self, name: Term<'a>) -> Result<OpName> {
        let (name, context): (&str, _) = (self.decode(name)?, self.context());
        let Some(registered) = context.registered_op(name) else {
            // Loading a dialect takes milliseconds.
            self.needs_worker_if(true)?;
            return Ok(context.op_name(name)?);
        };
        let ops = &mut self.session().names.ops;
        ops.insert(name.as_bytes().into(), registered);
        Ok(registered)
    }

    pub fn line(&mut self, file: &[u8], line: u32) -> Location {
        let context = self.context();
        let lines = &mut self.session().names.lines;
        match lines.get(&line) {
            Some((known, location)) if **known == *file => *location,
            _ => {
                let location = Location::file(context, file, line, 0);
                lines.insert(line, (file.into(), location));
                location
            }
        }
    }

    /// From an atom or a binary.
    pub fn identifier(&mut self, name: Term<'a>) -> Result<Identifier> {
        let Ok(atom) = Atom::from_term(name) else {
            let text = self.decode(name)?;
            return Ok(self.context().identifier(text));
        };
        if let Some(&known) = self.session().names.atoms.get(&atom) {
            return Ok(known);
        }
        // Before OTP 26 the VM spells out only the atoms of Latin-1.
        let text = name.atom_to_string().or_else(|_| atom_text(name))?;
        let identifier = self.context().identifier(text.as_bytes());
        let atoms = &mut self.session().names.atoms;
        atoms.insert(atom, identifier);
        Ok(identifier)
    }
}

/// In the external format an atom beyond Latin-1 is a version, a tag, its length and its UTF-8.
fn atom_text(atom: Term) -> Result<String> {
    const SHORT: u8 = 119;
    let external = atom.to_binary();
    let text = match external.as_slice() {
        [_, SHORT, _, text @ ..] | [_, _, _, _, text @ ..] => str::from_utf8(text).ok(),
        _ => None,
    };
    text.map(str::to_owned)
        .ok_or_else(|| Error::expected("a name"))
}
