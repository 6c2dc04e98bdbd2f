//! What can be learnt about a plugin's file without running any of it.

use super::{Kind, Reason, Refusal, Result};
use std::hash::{DefaultHasher, Hasher};
use std::path::Path;
use std::time::SystemTime;
use std::{fs, io};

const ELF_64_LITTLE_ENDIAN: &[u8] = b"\x7fELF\x02\x01";

/// A file as it was when it was opened.
pub struct Stamp {
    outline: (u64, SystemTime),
    contents: u64,
}

pub fn unreadable(error: io::Error) -> Refusal {
    Refusal(Reason::NotAPlugin, format!("it cannot be read: {error}"))
}

/// Refuses what is not worth opening: that would run a stranger's initializers, and a truncated
/// library is a bus error.
pub fn inspect(path: &Path, kind: Kind) -> Result<Stamp> {
    let outline = outline(path).map_err(unreadable)?;
    let bytes = fs::read(path).map_err(unreadable)?;
    let refuse = |text: &str| Err(Refusal(Reason::NotAPlugin, text.into()));
    if !bytes.starts_with(ELF_64_LITTLE_ENDIAN) {
        return refuse("it is not a shared library for this machine");
    }
    if mapped_length(&bytes).is_none_or(|length| length > bytes.len()) {
        return refuse("the file is truncated");
    }
    let mentions = |name: &str| bytes.windows(name.len()).any(|it| it == name.as_bytes());
    if !mentions(kind.entry()) {
        return Err(kind.missing_entry(mentions));
    }
    Ok(Stamp {
        outline,
        contents: digest(&bytes),
    })
}

impl Stamp {
    /// The system would hand out the old code again, and say nothing.
    pub fn check(&mut self, path: &Path) -> Result<()> {
        let outline = outline(path).map_err(unreadable)?;
        if outline != self.outline && digest(&fs::read(path).map_err(unreadable)?) != self.contents
        {
            let text = "the file has changed since this VM loaded it; restart the VM";
            return Err(Refusal(Reason::Changed, text.into()));
        }
        self.outline = outline;
        Ok(())
    }
}

fn outline(path: &Path) -> io::Result<(u64, SystemTime)> {
    let metadata = fs::metadata(path)?;
    Ok((metadata.len(), metadata.modified()?))
}

fn digest(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

/// Where the last of the program headers' segments ends.
fn mapped_length(elf: &[u8]) -> Option<usize> {
    let number = |start: usize, width: usize| {
        let bytes = elf.get(start..)?.get(..width)?.iter();
        Some(bytes.rfold(0, |sum, &byte| sum << 8 | usize::from(byte)))
    };
    let (table, entry_size, count) = (number(32, 8)?, number(54, 2)?, number(56, 2)?);
    (0..count).try_fold(0, |end: usize, index| {
        let entry = table.checked_add(index * entry_size)?;
        let offset = number(entry.checked_add(8)?, 8)?;
        Some(end.max(offset.checked_add(number(entry + 32, 8)?)?))
    })
}
