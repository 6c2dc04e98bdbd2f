//! Guards, and computed attributes and types. The operators are Elixir's, with its meanings.

use super::matching::{Bindings, Outcome};
use super::{Bound, Miss, Slot};
use crate::builtin::{AttributeForm, DenseElements, Signedness, TypeForm};
use crate::builtin::{float_attribute, integer_attribute};
use crate::{Attribute, Context, Result, Type, refuse};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};
use std::cmp::Ordering;

/// A shift or a power beyond this many bits would take too long.
const MOST_BITS: u64 = 1 << 20;

#[derive(Clone, PartialEq, Debug)]
pub enum Datum {
    Bool(bool),
    Integer(BigInt),
    Float(f64),
    Type(Type),
    Attribute(Attribute),
    Other(Bound),
}

pub(super) enum Expression {
    Variable(Slot),
    Unary(Unary, Box<Self>),
    Binary(Binary, Box<[Self; 2]>),
    Not(Box<Self>),
    /// `or` if the flag is set, and otherwise `and`: the truth of the left side that decides.
    Either(bool, Box<[Self; 2]>),
    Call(usize, Vec<Slot>),
}

/// These give `None` for operands that they do not take.
type Unary = fn(&Datum) -> Option<Datum>;
type Binary = fn(&Datum, &Datum) -> Option<Datum>;

impl Expression {
    /// A tree is the position of an argument, or an array of an operator's name and its trees.
    pub fn read(tree: Attribute, arguments: &[Slot]) -> Result<Self> {
        match Self::try_read(tree, arguments) {
            Some(expression) => Ok(expression),
            None => refuse!("{tree} is not an expression"),
        }
    }

    fn try_read(tree: Attribute, arguments: &[Slot]) -> Option<Self> {
        let number = |&it: &Attribute| match AttributeForm::of(it) {
            AttributeForm::Integer(_, value) => value.to_usize(),
            _ => None,
        };
        let argument = |it: &Attribute| arguments.get(number(it)?).copied();
        let Some((name, parts)) = tree.as_array().and_then(<[_]>::split_first) else {
            return argument(&tree).map(Self::Variable);
        };
        let read = |&part: &Attribute| Self::try_read(part, arguments);
        Some(match (str::from_utf8(name.as_string()?).ok()?, parts) {
            ("call", [function, rest @ ..]) => Self::Call(
                number(function)?,
                rest.iter().map(argument).collect::<Option<_>>()?,
            ),
            ("not", [it]) => Self::Not(Box::new(read(it)?)),
            (name @ ("and" | "or"), [a, b]) => {
                Self::Either(name == "or", Box::new([read(a)?, read(b)?]))
            }
            (name, [it]) => Self::Unary(unary(name)?, Box::new(read(it)?)),
            (name, [a, b]) => Self::Binary(binary(name)?, Box::new([read(a)?, read(b)?])),
            _ => return None,
        })
    }

    pub fn evaluate(&self, bindings: &Bindings<'_>) -> Outcome<Datum> {
        let said = |problem: &str| Miss::Said(problem.into());
        let undefined = || said("is not defined for what was matched");
        let get = |&slot: &Slot| {
            bindings
                .get(slot)
                .ok_or_else(|| said("uses what was never matched"))
        };
        match self {
            Self::Variable(slot) => Ok(match get(slot)? {
                Bound::Attribute(attribute) => Datum::Attribute(attribute),
                Bound::Type(ty) => Datum::Type(ty),
                other => Datum::Other(other),
            }),
            Self::Unary(apply, it) => apply(&it.evaluate(bindings)?).ok_or_else(undefined),
            Self::Binary(apply, sides) => {
                let left = sides[0].evaluate(bindings)?.reduced();
                apply(&left, &sides[1].evaluate(bindings)?.reduced()).ok_or_else(undefined)
            }
            Self::Not(it) => Ok(Datum::Bool(!it.evaluate(bindings)?.is_true())),
            Self::Either(decisive, sides) => match sides[0].evaluate(bindings)? {
                left if left.is_true() == *decisive => Ok(left),
                _ => sides[1].evaluate(bindings),
            },
            Self::Call(function, arguments) => {
                let Some(call) = &bindings.pattern.functions else {
                    return Err(Miss::Broke(
                        "its Elixir functions did not come with it".into(),
                    ));
                };
                let arguments = arguments.iter().map(get).collect::<Outcome<_>>()?;
                call(*function, arguments)?.ok_or_else(|| said("is nil"))
            }
        }
    }
}

fn unary(name: &str) -> Option<Unary> {
    Some(match name {
        "-" => |it| {
            arithmetic(
                &Datum::Integer(0.into()),
                &it.reduced(),
                |a, b| a - b,
                |_, b| -b,
            )
        },
        "abs" => |it| arithmetic(&it.reduced(), &it.reduced(), |a, _| a.abs(), |a, _| a.abs()),
        "bnot" => |it| integers(&it.reduced(), &it.reduced(), |a, _| Some(!a)),
        "value" => |it| matches!(it, Datum::Attribute(_)).then(|| it.reduced()),
        "type" => |it| match it {
            Datum::Attribute(attribute) => attribute.ty().map(Datum::Type),
            Datum::Other(Bound::Value(value)) => Some(Datum::Type(value.ty())),
            _ => None,
        },
        "width" => |it| match it.reduced() {
            Datum::Type(ty) => match TypeForm::of(ty) {
                TypeForm::Integer(width, _) | TypeForm::Float(width) => {
                    Some(Datum::Integer(width.into()))
                }
                _ => None,
            },
            _ => None,
        },
        _ => return None,
    })
}

fn binary(name: &str) -> Option<Binary> {
    Some(match name {
        "+" => |a, b| arithmetic(a, b, |a, b| a + b, |a, b| a + b),
        "-" => |a, b| arithmetic(a, b, |a, b| a - b, |a, b| a - b),
        "*" => |a, b| arithmetic(a, b, |a, b| a * b, |a, b| a * b),
        "/" => |a, b| {
            Some(Datum::Float(
                a.float()? / b.float().filter(|&it| it != 0.0)?,
            ))
        },
        "**" => power,
        "min" => |a, b| Some(if order(a, b)?.is_le() { a } else { b }.clone()),
        "max" => |a, b| Some(if order(a, b)?.is_ge() { a } else { b }.clone()),
        "div" => |a, b| integers(a, b, |a, b| (!b.is_zero()).then(|| a / b)),
        "rem" => |a, b| integers(a, b, |a, b| (!b.is_zero()).then(|| a % b)),
        "floor_div" => |a, b| integers(a, b, |a, b| (!b.is_zero()).then(|| a.div_floor(b))),
        "mod" => |a, b| integers(a, b, |a, b| (!b.is_zero()).then(|| a.mod_floor(b))),
        "band" => |a, b| integers(a, b, |a, b| Some(a & b)),
        "bor" => |a, b| integers(a, b, |a, b| Some(a | b)),
        "bxor" => |a, b| integers(a, b, |a, b| Some(a ^ b)),
        "bsl" => |a, b| integers(a, b, shift),
        "bsr" => |a, b| integers(a, b, |a, b| shift(a, &-b)),
        "==" => |a, b| Some(Datum::Bool(is_equal(a, b))),
        "!=" => |a, b| Some(Datum::Bool(!is_equal(a, b))),
        "<" => |a, b| Some(Datum::Bool(order(a, b)?.is_lt())),
        "<=" => |a, b| Some(Datum::Bool(order(a, b)?.is_le())),
        ">" => |a, b| Some(Datum::Bool(order(a, b)?.is_gt())),
        ">=" => |a, b| Some(Datum::Bool(order(a, b)?.is_ge())),
        _ => return None,
    })
}

fn integers(a: &Datum, b: &Datum, apply: fn(&BigInt, &BigInt) -> Option<BigInt>) -> Option<Datum> {
    match (a, b) {
        (Datum::Integer(a), Datum::Integer(b)) => apply(a, b).map(Datum::Integer),
        _ => None,
    }
}

fn arithmetic(
    a: &Datum,
    b: &Datum,
    exact: fn(&BigInt, &BigInt) -> BigInt,
    rounded: fn(f64, f64) -> f64,
) -> Option<Datum> {
    Some(match (a, b) {
        (Datum::Integer(a), Datum::Integer(b)) => Datum::Integer(exact(a, b)),
        _ => Datum::Float(rounded(a.float()?, b.float()?)),
    })
}

fn power(base: &Datum, exponent: &Datum) -> Option<Datum> {
    match (base, exponent) {
        (Datum::Integer(base), Datum::Integer(exponent)) if !exponent.is_negative() => {
            let is_small = |&it: &u32| base.bits().saturating_mul(it.into()) <= MOST_BITS;
            Some(Datum::Integer(
                base.pow(exponent.to_u32().filter(is_small)?),
            ))
        }
        _ => Some(Datum::Float(base.float()?.powf(exponent.float()?))),
    }
}

fn shift(value: &BigInt, left: &BigInt) -> Option<BigInt> {
    let bits = left.abs().to_u64()?;
    match left.is_negative() {
        true => Some(value >> bits),
        false => (bits <= MOST_BITS).then(|| value << bits),
    }
}

/// Only numbers have an order, and NaN has none.
fn order(a: &Datum, b: &Datum) -> Option<Ordering> {
    match (a, b) {
        (Datum::Integer(a), Datum::Integer(b)) => Some(a.cmp(b)),
        _ => a.float()?.partial_cmp(&b.float()?),
    }
}

fn is_equal(a: &Datum, b: &Datum) -> bool {
    order(a, b).map_or_else(|| a == b, Ordering::is_eq)
}

impl Datum {
    /// An attribute that holds a number, a boolean or a type stands for that.
    pub(super) fn reduced(&self) -> Self {
        let &Self::Attribute(attribute) = self else {
            return self.clone();
        };
        match AttributeForm::of(attribute) {
            AttributeForm::Bool(value) => Self::Bool(value),
            AttributeForm::Integer(_, value) => Self::Integer(value),
            AttributeForm::Float(_, value) => Self::Float(value),
            AttributeForm::Type(ty) => Self::Type(ty),
            _ => self.clone(),
        }
    }

    pub(super) fn is_true(&self) -> bool {
        self.reduced() != Self::Bool(false)
    }

    fn float(&self) -> Option<f64> {
        match self {
            Self::Integer(value) => value.to_f64(),
            Self::Float(value) => Some(*value),
            _ => None,
        }
    }

    /// Without a type, an integer is an `i64` and a float an `f64`.
    pub(super) fn into_attribute(self, ty: Option<Type>, context: Context) -> Outcome<Attribute> {
        let made = match (&self, ty) {
            (&Self::Attribute(it), ty) if ty.is_none() || it.ty() == ty => Ok(it),
            (_, Some(ty)) => self.reduced().of_type(ty),
            (&Self::Bool(value), None) => Ok(Attribute::boolean(context, value)),
            (&Self::Type(ty), None) => Ok(Attribute::of_type(ty)),
            (Self::Integer(value), None) => {
                integer_attribute(Type::integer(context, 64, Signedness::Signless), value)
            }
            _ => TypeForm::Float(64)
                .build(context)
                .and_then(|ty| self.of_type(ty)),
        };
        made.map_err(|error| Miss::Said(format!("gives no attribute: {error}")))
    }

    /// An integer wraps round in a signless type, as `arith` computes. A shaped type gets a splat.
    fn of_type(&self, ty: Type) -> Result<Attribute> {
        let wrapped = |value: &BigInt, width: u32| value.mod_floor(&(BigInt::from(1) << width));
        match (TypeForm::of(ty), self, self.float()) {
            (TypeForm::Tensor { element, .. } | TypeForm::Vector { element, .. }, ..) => {
                DenseElements::of_type(ty)?.with_attributes(&[self.of_type(element)?])
            }
            (TypeForm::Integer(width, Signedness::Signless), Self::Integer(value), _) => {
                integer_attribute(ty, &wrapped(value, width))
            }
            (TypeForm::Index, Self::Integer(value), _) => integer_attribute(
                ty,
                &(wrapped(value, 64).to_u64().unwrap_or(0) as i64).into(),
            ),
            (TypeForm::Integer(..), Self::Integer(value), _) => integer_attribute(ty, value),
            (TypeForm::Integer(1, _), &Self::Bool(value), _) => {
                integer_attribute(ty, &u8::from(value).into())
            }
            (TypeForm::Float(_), _, Some(value)) => float_attribute(ty, value),
            _ => refuse!("it is not a value of type {ty}"),
        }
    }
}
