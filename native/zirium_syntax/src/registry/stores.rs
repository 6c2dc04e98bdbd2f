//! The places that registry files are read from.

use super::error::{self, Reason};
use super::imports::Store;
use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};
use zip::ZipArchive;

/// The file system. A file is known by its canonical path.
pub struct Files;

/// The resources beneath a directory.
pub struct Directory(pub PathBuf);

/// The resources in a zip archive, read without extracting it.
pub struct Archive(ZipArchive<BufReader<File>>);

fn invalid(message: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidInput, message)
}

/// Opening a pipe or a device could wait for ever.
fn open_regular(path: &Path) -> io::Result<File> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    File::open(path)
}

/// Resources are known by their `/`-separated path without `.` and `..`.
fn normalize(parent: Option<&str>, reference: &str) -> io::Result<String> {
    if reference.starts_with('/') || reference.contains('\\') {
        return Err(invalid("a resource has a relative, /-separated name"));
    }
    let mut parts: Vec<_> = parent.into_iter().flat_map(|it| it.split('/')).collect();
    parts.pop();
    for part in reference.split('/') {
        match part {
            "" | "." => {}
            ".." => {
                _ = parts
                    .pop()
                    .ok_or(invalid("it is outside the package's root"))?
            }
            _ => parts.push(part),
        }
    }
    Ok(parts.join("/"))
}

impl Store for Files {
    fn resolve(&self, parent: Option<&str>, reference: &str) -> io::Result<String> {
        let directory = parent.and_then(|file| Path::new(file).parent());
        let path = fs::canonicalize(directory.unwrap_or(Path::new("")).join(reference))?;
        (path.into_os_string().into_string()).map_err(|_| invalid("its path is not UTF-8"))
    }

    fn open(&mut self, name: &str) -> io::Result<impl Read> {
        open_regular(Path::new(name))
    }
}

impl Store for Directory {
    fn resolve(&self, parent: Option<&str>, reference: &str) -> io::Result<String> {
        normalize(parent, reference)
    }

    fn open(&mut self, name: &str) -> io::Result<impl Read> {
        open_regular(&self.0.join(name))
    }
}

impl Archive {
    pub fn new(path: &Path) -> error::Result<Self> {
        let archive =
            open_regular(path).and_then(|file| Ok(ZipArchive::new(BufReader::new(file))?));
        archive.map(Self).or_else(|error| {
            Reason::Io.refuse(format!(
                "cannot read the zip archive {}: {error}",
                path.display()
            ))
        })
    }
}

impl Store for Archive {
    fn resolve(&self, parent: Option<&str>, reference: &str) -> io::Result<String> {
        normalize(parent, reference)
    }

    fn open(&mut self, name: &str) -> io::Result<impl Read> {
        Ok(self.0.by_name(name)?)
    }
}
