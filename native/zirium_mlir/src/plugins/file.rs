//! What can be learnt about a plugin's file without running any of it.

use super::{Kind, Reason, Refusal, Result};
use std::hash::{DefaultHasher, Hasher};
use std::path::Path;
use std::time::SystemTime;
use std::{fs, io};

/// How this system's 64-bit little-endian libraries start, and how much of one the loader maps.
type Format = (&'static [u8], fn(&[u8]) -> Option<usize>);
const FORMAT: Format = match cfg!(target_os = "macos") {
    true => (b"\xcf\xfa\xed\xfe", mach_o_length),
    false => (b"\x7fELF\x02\x01", elf_length),
};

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
    let (magic, mapped_length) = FORMAT;
    if !bytes.starts_with(magic) {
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

fn number(file: &[u8], start: usize, width: usize) -> Option<usize> {
    let bytes = file.get(start..)?.get(..width)?.iter();
    Some(bytes.rfold(0, |sum, &byte| sum << 8 | usize::from(byte)))
}

/// Where the last of the program headers' segments ends.
fn elf_length(file: &[u8]) -> Option<usize> {
    let number = |start, width| number(file, start, width);
    let (table, entry_size, count) = (number(32, 8)?, number(54, 2)?, number(56, 2)?);
    (0..count).try_fold(0, |end: usize, index| {
        let entry = table.checked_add(index * entry_size)?;
        let offset = number(entry.checked_add(8)?, 8)?;
        Some(end.max(offset.checked_add(number(entry + 32, 8)?)?))
    })
}

/// Where the last of the load commands' segments ends.
fn mach_o_length(file: &[u8]) -> Option<usize> {
    const LC_SEGMENT_64: usize = 0x19;
    let number = |start, width| number(file, start, width);
    let (mut command, mut end) = (32, 0);
    for _ in 0..number(16, 4)? {
        if number(command, 4)? == LC_SEGMENT_64 {
            end = end.max(number(command + 40, 8)?.checked_add(number(command + 48, 8)?)?);
        }
        command += number(command + 4, 4).filter(|&size| size > 0)?;
    }
    Some(end)
}

#[cfg(test)]
mod tests {
    use super::mach_o_length;

    #[test]
    fn a_mach_o_file_is_as_long_as_its_last_segment() {
        let header = [0xfeed_facf, 0, 0, 6, 3, 0, 0, 0];
        let segment = |start, size| [0x19, 56, 0, 0, 0, 0, 0, 0, 0, 0, start, 0, size, 0];
        let words = [&header[..], &segment(4096, 100), &[2, 8], &segment(0, 4096)].concat();
        let file: Vec<_> = words.into_iter().flat_map(u32::to_le_bytes).collect();
        assert_eq!(mach_o_length(&file), Some(4196));
        assert_eq!(mach_o_length(&file[..100]), None);
    }
}
