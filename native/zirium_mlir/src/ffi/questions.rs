//! Lets Rust answer the questions of upstream's op interfaces. C++ trusts each answer to lie within
//! the op that it is about.

use super::interfaces::Upstream;
use super::op_model::{Folded, SymbolTables};
use super::*;
use std::ops::Range;
use std::sync::Once;

pub use crate::sys::{
    ZiriumFact as Fact, ZiriumListing as Listing, ZiriumPart as Which, ZiriumTest as Test,
};

own_twin!(ZiriumRange);
list!(ZiriumRange, ZiriumRanges, ZiriumRangeSink);

/// A run of an op's operands, results, regions or entry arguments.
#[derive(Clone, Default, PartialEq, Debug)]
pub struct Span {
    pub range: Range<usize>,
    /// Entries of arrays of sizes that change with the run.
    pub segments: [Option<(Identifier, usize)>; 2],
}

/// The bits of an integer's least and greatest value, read both ways.
#[derive(Clone, Copy, Debug)]
pub struct Bits {
    pub width: u32,
    pub unsigned: [u128; 2],
    pub signed: [u128; 2],
}

/// A method that fails has reported why, and gives the conservative answer.
pub trait Answers {
    fn part(op: Op, which: Which, index: usize) -> Option<Span>;
    fn fact(op: Op, which: Fact) -> Vec<Folded>;
    fn listing(op: Op, which: Listing, index: usize, constants: &[Option<Attribute>])
    -> Vec<usize>;
    fn test(op: Op, which: Test, index: usize, other: Option<Op>) -> bool;
    /// One for each result, of its width, or none at all.
    fn ranges(op: Op, operands: Vec<Option<Bits>>) -> Vec<Option<Bits>>;
    fn verify_symbol_uses(op: Op, tables: SymbolTables) -> bool;
    /// A detached op with one result, of this type.
    fn make_initial(op: Op, ty: Type) -> Op;
    /// Likewise.
    fn make_cast(dialect: &[u8], input: Value, ty: Type, at: Location) -> Option<Op>;
    /// One value for each result.
    fn bufferize(op: Op, rewriter: Rewriter, buffers: &[Value]) -> Option<Vec<Value>>;
}

impl callback::Fallback for ZiriumSpan {
    const ANSWER: Self = Self {
        known: false,
        start: 0,
        count: 0,
        segments: [ZiriumSegment {
            attribute: MlirIdentifier {
                ptr: std::ptr::null(),
            },
            index: 0,
        }; 2],
    };
}

impl ToC<ZiriumSpan> for Option<Span> {
    fn c(self) -> ZiriumSpan {
        self.map_or(callback::Fallback::ANSWER, |span| ZiriumSpan {
            known: true,
            start: span.range.start,
            count: span.range.len(),
            segments: span.segments.map(|it| ZiriumSegment {
                attribute: it.map(|it| it.0).c(),
                index: it.map_or(0, |it| it.1),
            }),
        })
    }
}

impl ToC<ZiriumRange> for Option<Bits> {
    fn c(self) -> ZiriumRange {
        let words = |bits: u128| [bits as u64, (bits >> 64) as u64];
        self.map_or_else(ZiriumRange::default, |it| {
            let ([umin, umax], [smin, smax]) = (it.unsigned.map(words), it.signed.map(words));
            ZiriumRange {
                width: it.width,
                umin,
                umax,
                smin,
                smax,
            }
        })
    }
}

fn unpack(range: &ZiriumRange) -> Option<Bits> {
    let bits = |[low, high]: [u64; 2]| u128::from(high) << 64 | u128::from(low);
    (range.width > 0).then(|| Bits {
        width: range.width,
        unsigned: [range.umin, range.umax].map(bits),
        signed: [range.smin, range.smax].map(bits),
    })
}

fn answers<A: Answers>() -> ZiriumAnswers {
    // SAFETY: the arguments last for each call, and the closures hold nothing.
    unsafe {
        ZiriumAnswers {
            part: callback!(ZiriumAskPart, move |op, which, index| {
                A::part(op.rust(), which, index).c()
            }),
            fact: callback!(ZiriumAskFact, move |op, which, found| {
                for fact in A::fact(op.rust(), which) {
                    found.append(&[fact.c()]);
                }
            }),
            listing: callback!(
                ZiriumAskListing,
                move |op, which, index, constants, found| {
                    for number in A::listing(op.rust(), which, index, constants.rust()) {
                        found.append(&[number as u64]);
                    }
                }
            ),
            test: callback!(ZiriumAskTest, move |op, which, index, other| {
                A::test(op.rust(), which, index, other.rust())
            }),
            ranges: callback!(ZiriumAskRanges, move |op, operands, found| {
                let operands: &[ZiriumRange] = operands.rust();
                for range in A::ranges(op.rust(), operands.iter().map(unpack).collect()) {
                    found.append(&[range.c()]);
                }
            }),
            verify_symbol_uses: callback!(ZiriumVerifySymbolUses, move |op, tables| {
                A::verify_symbol_uses(op.rust(), tables.rust())
            }),
            make_initial: callback!(ZiriumMakeInitial, move |op, ty| {
                A::make_initial(op.rust(), ty.rust()).c()
            }),
            make_cast: callback!(ZiriumMakeCast, move |dialect, input, ty, at| {
                A::make_cast(dialect.rust(), input.rust(), ty.rust(), at.rust()).c()
            }),
            bufferize: callback!(ZiriumBufferize, move |op, rewriter, buffers, results| {
                let made = A::bufferize(op.rust(), rewriter.rust(), buffers.rust());
                made.inspect(|it| results.append(it)).is_some()
            }),
        }
    }
}

/// Only the first `A` counts.
fn prepare<A: Answers>(name: OpName) {
    static ONCE: Once = Once::new();
    assert!(name.is_registered());
    // SAFETY: nothing asks before this has returned.
    ONCE.call_once(|| unsafe { zirium_set_answers(answers::<A>()) });
}

/// Does nothing unless [`Answers`] serves the interface. A function must be a symbol.
pub fn attach<A: Answers>(name: OpName, interface: Upstream) {
    prepare::<A>(name);
    // SAFETY: the op is registered, and the answers are set.
    unsafe { zirium_attach_interface(name.c(), interface) }
}

/// False if the op's dialect has an inliner interface of its own.
pub fn attach_inliner<A: Answers>(name: OpName) -> bool {
    prepare::<A>(name);
    // SAFETY: the op is registered, and the answers are set.
    unsafe { zirium_attach_inliner(name.c()) }
}

impl Op {
    /// The function type of a callable op, which must verify if it is one of C++'s.
    pub fn callable_type(self) -> Option<Type> {
        // SAFETY: the op is live.
        unsafe { zirium_op_callable_type(self.c()).rust() }
    }

    /// The op must have the interface from [`attach`].
    pub(crate) fn verify_interface(self, interface: Upstream) -> bool {
        // SAFETY: the op is live, and the answers are set.
        unsafe { zirium_verify_interface(self.c(), interface) }
    }
}
