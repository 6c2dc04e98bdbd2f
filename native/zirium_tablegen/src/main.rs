//! `zirium_tablegen LLVM_TBLGEN ARGUMENTS...` writes TableGen's JSON as an Erlang term, or the
//! error as a binary. It is a program because Elixir needs the records while it compiles.

use eetf::{Atom, BigInteger, Binary, FixInteger, List, Map, Term};
use serde_json::Value;
use std::error::Error;
use std::io::{BufWriter, Write, stdout};
use std::process::Command;

fn main() -> Result<(), Box<dyn Error>> {
    let answer = dump().unwrap_or_else(|error| error.to_string().into());
    let mut output = BufWriter::new(stdout().lock());
    term(answer).encode(&mut output)?;
    Ok(output.flush()?)
}

fn dump() -> Result<Value, Box<dyn Error>> {
    let mut arguments = std::env::args_os().skip(1);
    let mut tblgen = Command::new(arguments.next().ok_or("expected the path of llvm-tblgen")?);
    let output = tblgen.arg("--dump-json").args(arguments).output()?;
    if !output.status.success() {
        let messages = String::from_utf8_lossy(&output.stderr);
        return Err(format!("{messages}llvm-tblgen ended with {}", output.status).into());
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn term(value: Value) -> Term {
    match value {
        Value::Null => Atom::from("nil").into(),
        Value::Bool(value) => Atom::from(value.to_string()).into(),
        Value::Number(number) => {
            // TableGen's only numbers are integers of 64 bits.
            let number = number.as_i64().unwrap_or_default();
            match i32::try_from(number) {
                Ok(small) => FixInteger::from(small).into(),
                Err(_) => BigInteger::from(number).into(),
            }
        }
        Value::String(text) => Binary::from(text.into_bytes()).into(),
        Value::Array(items) => List::from(items.into_iter().map(term).collect::<Vec<_>>()).into(),
        Value::Object(fields) => {
            let entry = |(name, value): (String, Value)| (term(name.into()), term(value));
            let map = fields.into_iter().map(entry).collect();
            Map { map }.into()
        }
    }
}
