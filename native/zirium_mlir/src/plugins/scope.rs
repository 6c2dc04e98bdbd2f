//! A shared library that is nothing but a list of others.
//!
//! A plugin names no library, and so binds only to global symbols and to those of the libraries
//! that are opened together with it. Making MLIR's global would have every later NIF bind to them.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::{fs::File, io, io::Read};

const HEADER_BYTES: usize = 64;
const SEGMENT_BYTES: usize = 56;
const SEGMENTS: usize = 3;
const TAG_BYTES: usize = 16;
const SYMBOL_BYTES: usize = 24;
const LARGEST_PAGE: usize = 1 << 16;

const DT_NULL: usize = 0;
const DT_NEEDED: usize = 1;
const DT_STRTAB: usize = 5;
const DT_SYMTAB: usize = 6;

/// A 64-bit little-endian ELF file that needs these libraries, for the machine of the first.
pub fn library_of(members: &[&Path]) -> io::Result<Vec<u8>> {
    let (mut names, mut tags) = (vec![0], Vec::new());
    for member in members {
        tags.push([DT_NEEDED, names.len()]);
        names.extend(member.as_os_str().as_bytes().iter().chain(&[0]));
    }
    let tags_start = HEADER_BYTES + SEGMENTS * SEGMENT_BYTES;
    let tags_size = (tags.len() + 3) * TAG_BYTES;
    let symbols_start = tags_start + tags_size;
    let names_start = symbols_start + SYMBOL_BYTES;
    tags.extend([
        [DT_SYMTAB, symbols_start],
        [DT_STRTAB, names_start],
        [DT_NULL, 0],
    ]);

    let mut file = vec![0; HEADER_BYTES];
    File::open(members[0])?.read_exact(&mut file)?;
    // No entry point and no sections. The segments follow the header.
    file[24..48].copy_from_slice([0, HEADER_BYTES, 0].map(usize::to_le_bytes).as_flattened());
    file[56..].copy_from_slice(&SEGMENTS.to_le_bytes());

    let segment = |kind: u32, start, size, alignment| {
        let flags = (libc::PF_R | libc::PF_W) as usize;
        [
            kind as usize | flags << 32,
            start,
            start,
            start,
            size,
            size,
            alignment,
        ]
    };
    let segments: [_; SEGMENTS] = [
        segment(libc::PT_LOAD, 0, names_start + names.len(), LARGEST_PAGE),
        segment(libc::PT_DYNAMIC, tags_start, tags_size, 8),
        // Without this one the loader makes every stack executable.
        segment(libc::PT_GNU_STACK, 0, 0, 16),
    ];
    let words = segments.as_flattened().iter().chain(tags.as_flattened());
    file.extend(words.flat_map(|word| word.to_le_bytes()));
    file.resize(names_start, 0);
    file.extend(names);
    Ok(file)
}
