//! The types of other dialects that programs build from parts: opaque ones, and LLVM's.

use crate::{Context, Result, Type, ensure};
use rustc_hash::FxHashSet;

pub enum LlvmType {
    Pointer,
    /// Its name if it is identified, and its members.
    Struct(Option<&'static [u8]>, Vec<Type>),
}

pub fn opaque_type(context: Context, dialect: &str, data: &[u8]) -> Result<Type> {
    let is_letter = |it: char| it.is_ascii_alphabetic() || it == '_';
    let is_later = |it: char| is_letter(it) || it.is_ascii_digit() || it == '$';
    ensure!(
        dialect.starts_with(is_letter) && dialect.chars().all(is_later),
        "{dialect:?} cannot be the name of a dialect"
    );
    ensure!(
        !context.load_dialect(dialect),
        "the dialect '{dialect}' is known, so its types cannot be opaque: use Type.get/2"
    );
    // MLIR prints the data as it is, so only some can be read again.
    let ty = Type::opaque(context, dialect, data);
    let text = [b"!", dialect.as_bytes(), b"<", data, b">"].concat();
    let read = context.allowing_unregistered(|| context.parse_type(&text));
    ensure!(
        read.is_ok_and(|it| it == ty),
        "an opaque type's data must have balanced brackets and quotes, and no NUL"
    );
    Ok(ty)
}

impl LlvmType {
    pub fn of(ty: Type) -> Option<Self> {
        let members = ty
            .as_llvm_struct()
            .map(|it| Self::Struct(ty.llvm_struct_name(), it.1));
        members.or(ty.is_llvm_pointer().then_some(Self::Pointer))
    }

    pub fn struct_named(context: Context, name: &[u8]) -> Result<Type> {
        context.require_dialect("llvm")?;
        Ok(Type::llvm_struct_named(context, name))
    }

    /// False if the struct has another body already.
    pub fn set_body(ty: Type, members: &[Type], packed: bool) -> Result<bool> {
        ensure!(
            ty.llvm_struct_name().is_some(),
            "{ty} is not an identified LLVM struct"
        );
        for member in members {
            let text = member.to_string();
            let kinds = ["void", "label", "metadata", "token", "func<"];
            let has_no_size = |name: &str| kinds.iter().any(|it| name.starts_with(it));
            ensure!(
                !text.strip_prefix("!llvm.").is_some_and(has_no_size),
                "a struct cannot hold {text}"
            );
        }
        let (mut pending, mut seen) = (members.to_vec(), FxHashSet::default());
        while let Some(part) = pending.pop() {
            ensure!(part != ty, "{ty} cannot hold itself");
            if seen.insert(part) {
                part.parts(&mut Vec::new(), &mut pending);
            }
        }
        Ok(ty.set_llvm_struct_body(members, packed))
    }
}
