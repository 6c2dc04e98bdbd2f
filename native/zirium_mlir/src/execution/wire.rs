//! The messages between an isolated engine and its process. Each is a length and that many bytes.
//! A negative length is the complement of the signal that ended the process.

use super::{Answer, Datum, Impatience, Outcome, Signature, Signatures};
use crate::ffi::process::FAULTS;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;

/// The first message. The module and the types are text.
#[derive(Serialize, Deserialize)]
pub(super) struct Source {
    pub stack_bytes: usize,
    pub module: Vec<u8>,
    pub opt_level: u32,
    pub libraries: Vec<String>,
    pub signatures: Vec<(String, String)>,
    pub imports: Vec<String>,
}

/// The answer to it. A failure is a summary, and each error's location and message.
pub(super) type Compilation = Result<Signatures, (String, Vec<(String, String)>)>;

#[derive(Serialize, Deserialize)]
pub(super) enum Request<'a> {
    Call(String, Vec<Datum<'a>>),
    Answer(Answer),
}

#[derive(Serialize, Deserialize)]
pub(super) enum Response {
    CallOut(String, Signature, Vec<Datum<'static>>),
    Returned(Result<Outcome, String>),
}

pub(super) struct Wire(BufReader<UnixStream>);

/// Asks after each of the socket's timeouts whether to go on.
struct Waiting<'a>(&'a mut BufReader<UnixStream>, Impatience<'a>);

impl Read for Waiting<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match (self.0.read(buffer), self.1()) {
                (_, Some(why)) => return Err(io::Error::other(why)),
                (Err(error), _) if error.kind() == ErrorKind::WouldBlock => {}
                (read, _) => return read,
            }
        }
    }
}

impl Wire {
    pub fn new(socket: UnixStream) -> Self {
        Self(BufReader::new(socket))
    }

    pub fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        let mut bytes = postcard::to_extend(message, vec![0; 8]).map_err(io::Error::other)?;
        let length = bytes.len() as i64 - 8;
        bytes[..8].copy_from_slice(&length.to_le_bytes());
        self.0.get_mut().write_all(&bytes).map_err(explain)
    }

    pub fn receive<T: DeserializeOwned>(&mut self, impatience: Impatience<'_>) -> io::Result<T> {
        let (mut input, mut header, mut bytes) =
            (Waiting(&mut self.0, impatience), [0; 8], Vec::new());
        input.read_exact(&mut header).map_err(explain)?;
        let length = i64::from_le_bytes(header);
        if let Some((_, deed)) = FAULTS.iter().find(|it| i64::from(it.0) == !length) {
            return Err(io::Error::other(format!("the code {deed}")));
        }
        input
            .take(length.cast_unsigned())
            .read_to_end(&mut bytes)
            .map_err(explain)?;
        postcard::from_bytes(&bytes).map_err(|_| io::Error::other("its process answered nonsense"))
    }
}

fn explain(error: io::Error) -> io::Error {
    match error.kind() {
        ErrorKind::UnexpectedEof | ErrorKind::BrokenPipe | ErrorKind::ConnectionReset => {
            io::Error::other("its process exited, or was killed")
        }
        _ => error,
    }
}
