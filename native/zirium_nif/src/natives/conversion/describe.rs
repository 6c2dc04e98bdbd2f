//! A conversion's entries as they come from Elixir, and the check of the names in them.

use super::hooks::Hooks;
use crate::bridge::Callback;
use crate::natives::declared::Source;
use crate::natives::rewrite::RewritePattern;
use crate::session::{Call, FromTerm, Plain};
use crate::terms::{Error, Result, tag_of};
use rustler::{NifUnitEnum, Term};
use zirium_mlir::conversion::{
    Action, Body, ConverterRules, Family, Pattern, Rename, Rule, Subject,
};
use zirium_mlir::{Context, Identifier, NamedAttribute};

#[derive(NifUnitEnum)]
pub enum Scope {
    Op,
    Dialect,
    Unknown,
}

#[derive(NifUnitEnum)]
pub enum Standing {
    Legal,
    Illegal,
    Dynamic,
    Recursive,
}

#[derive(NifUnitEnum)]
pub enum Role {
    Conversion,
    Value,
    Source,
    Target,
    OneToNTarget,
}

#[derive(NifUnitEnum)]
enum Kind {
    Convert,
    Rewrite,
    Declared,
    Rename,
    Structural,
    Llvm,
}

#[derive(NifUnitEnum)]
pub enum Dialect {
    Func,
    Cf,
    Scf,
}

/// `{scope, name, standing, callback}`.
pub struct RuleEntry(Scope, String, Standing, Option<Callback>);

pub type ConverterEntry = (Plain<Role>, Callback);

/// The pattern's name, its root, its benefit, and the index of its converter.
type Head = (Identifier, String, u32, Option<usize>);
type Renamed = Vec<(Identifier, Option<Identifier>)>;

pub enum PatternEntry {
    /// `{:convert, head, one_to_n, callback}`.
    Convert(Head, bool, Callback),
    /// `{:rewrite, pattern}`.
    Rewrite(RewritePattern),
    /// `{:declared, converter, source}`, for converted operands.
    Declared(usize, Source),
    /// `{:rename, head, to, renamed, added}`.
    Rename(Head, String, Renamed, Vec<NamedAttribute>),
    /// `{:structural, converter, dialect}`.
    Structural(usize, Dialect),
    /// `{:llvm, converter, dialects}`.
    Llvm(usize, Vec<String>),
}

impl<'a> FromTerm<'a> for RuleEntry {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let (Plain(scope), name, Plain(standing), callback) = call.decode(term)?;
        Ok(Self(scope, name, standing, callback))
    }
}

impl<'a> FromTerm<'a> for PatternEntry {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let tag = tag_of(term).ok_or_else(|| Error::expected("a pattern"))?;
        Ok(match call.decode::<Plain<Kind>>(tag)?.0 {
            Kind::Convert => {
                let ((), head, one_to_n, callback) = call.decode(term)?;
                Self::Convert(head, one_to_n, callback)
            }
            Kind::Rewrite => Self::Rewrite(call.decode::<((), _)>(term)?.1),
            Kind::Declared => {
                let ((), converter, source) = call.decode(term)?;
                Self::Declared(converter, source)
            }
            Kind::Rename => {
                let ((), head, to, renamed, added) = call.decode(term)?;
                Self::Rename(head, to, renamed, added)
            }
            Kind::Llvm => {
                let ((), converter, dialects) = call.decode(term)?;
                Self::Llvm(converter, dialects)
            }
            Kind::Structural => {
                let ((), converter, Plain(dialect)) = call.decode(term)?;
                Self::Structural(converter, dialect)
            }
        })
    }
}

impl RuleEntry {
    pub fn resolve(self, context: Context, hooks: &Hooks) -> Result<Rule> {
        let Self(scope, name, standing, callback) = self;
        let subject = match scope {
            Scope::Op => Subject::Op(context.op_name(&name)?),
            Scope::Dialect => {
                if !context.load_dialect(&name) && !context.allows_unregistered() {
                    context.require_dialect(&name)?;
                }
                Subject::Dialect(name)
            }
            Scope::Unknown => Subject::Unknown,
        };
        let action = match (standing, callback.map(|it| hooks.judge(it))) {
            (Standing::Legal, _) => Action::Legal,
            (Standing::Illegal, _) => Action::Illegal,
            (Standing::Recursive, judge) => Action::Recursive(judge),
            (Standing::Dynamic, judge) => {
                Action::Dynamic(judge.ok_or_else(|| Error::expected("a callback"))?)
            }
        };
        Ok(Rule(subject, action))
    }
}

pub fn converter(entries: Vec<ConverterEntry>, hooks: &Hooks) -> ConverterRules {
    let mut rules = ConverterRules::default();
    for (Plain(role), callback) in entries {
        match role {
            Role::Conversion => rules.conversions.push(hooks.conversion(callback)),
            Role::Value => rules
                .value_conversions
                .push(hooks.value_conversion(callback)),
            Role::Source => rules.sources.push(hooks.materialization(callback, true)),
            Role::Target => rules.targets.push(hooks.materialization(callback, true)),
            Role::OneToNTarget => rules.targets.push(hooks.materialization(callback, false)),
        }
    }
    rules
}

impl PatternEntry {
    pub fn resolve(self, context: Context, hooks: &Hooks) -> Result<Pattern> {
        let (name, root, benefit, body) = match self {
            Self::Convert((name, root, benefit, converter), one_to_n, callback) => {
                let hook = hooks.convert(callback, one_to_n);
                (
                    name,
                    root,
                    benefit,
                    Body::Convert {
                        converter,
                        one_to_n,
                        hook,
                    },
                )
            }
            Self::Rename((name, root, benefit, converter), to, renamed, added) => {
                let to = context.op_name(&to)?;
                let rename = Rename { to, renamed, added };
                (name, root, benefit, Body::Rename { converter, rename })
            }
            Self::Rewrite(RewritePattern::Elixir {
                name,
                root,
                benefit,
                callback,
            }) => (name, root, benefit, Body::Rewrite(hooks.rewrite(callback))),
            Self::Rewrite(RewritePattern::Declared(source)) => {
                return hooks.declared(source, None, context);
            }
            Self::Declared(converter, source) => {
                return hooks.declared(source, Some(converter), context);
            }
            Self::Llvm(converter, dialects) => {
                return Ok(Pattern::Llvm {
                    converter,
                    dialects,
                });
            }
            Self::Structural(converter, dialect) => {
                let family = match dialect {
                    Dialect::Func => Family::Func,
                    Dialect::Cf => Family::Cf,
                    Dialect::Scf => Family::Scf,
                };
                return Ok(Pattern::Structural { converter, family });
            }
        };
        let root = context.op_name(&root)?;
        Ok(Pattern::Rooted {
            name,
            root,
            benefit,
            body,
        })
    }
}
