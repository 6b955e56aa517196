//! The types that each operator takes and gives.

use super::unify::{Term, Ty, Types};
use crate::Op;
use Operands::{Each, Exactly};
use Shape::{Fixed, Generic, Pair, Set};

#[derive(Clone, Copy)]
enum Shape {
    Fixed(Ty),
    Generic(usize),
    Pair(&'static Shape, &'static Shape),
    Set(&'static Shape),
}

#[derive(Clone, Copy)]
enum Operands {
    Exactly(&'static [Shape]),
    /// Any number, all of one type.
    Each(Shape),
}

const BOOL: Shape = Fixed(Ty::BOOL);
const INT: Shape = Fixed(Ty::INT);
const STRING: Shape = Fixed(Ty::STRING);
const A: Shape = Generic(0);
const B: Shape = Generic(1);
const C: Shape = Generic(2);
const D: Shape = Generic(3);
const SET_A: Shape = Set(&A);
const SET_B: Shape = Set(&B);
const A_TO_A: Shape = Set(&Pair(&A, &A));
const A_TO_B: Shape = Set(&Pair(&A, &B));
const A_TO_C: Shape = Set(&Pair(&A, &C));
const SEQUENCE: Shape = Set(&Pair(&INT, &A));

/// One way to read an operator.
#[derive(Clone, Copy)]
pub struct Signature {
    pub op: Op,
    operands: Operands,
    result: Shape,
}

/// A signature with unknowns of its own.
pub struct Instance {
    pub operands: Vec<Ty>,
    pub result: Ty,
}

impl Signature {
    /// The ways to read the operator on so many operands, the usual one first.
    pub fn all(op: Op, count: usize) -> impl Iterator<Item = Signature> {
        let usual = usual(op).map(|(operands, result)| Signature { op, operands, result });
        let length = Signature { op, operands: Exactly(&[STRING]), result: INT };
        let all = [usual, (op == Op::Size).then_some(length)];
        all.into_iter().flatten().filter(move |signature| match signature.operands {
            Exactly(shapes) => shapes.len() == count,
            Each(_) => true,
        })
    }

    pub fn instantiate(&self, count: usize, types: &mut Types) -> Instance {
        let mut generics = [None; 4];
        let mut build = |shape: &Shape| shape.instantiate(&mut generics, types);
        let operands = match &self.operands {
            Exactly(shapes) => shapes.iter().map(&mut build).collect(),
            Each(shape) => vec![build(shape); count],
        };
        Instance { operands, result: build(&self.result) }
    }
}

impl Shape {
    fn instantiate(&self, generics: &mut [Option<Ty>], types: &mut Types) -> Ty {
        let term = match *self {
            Fixed(ty) => return ty,
            Generic(index) => return *generics[index].get_or_insert_with(|| types.unknown()),
            Pair(left, right) => {
                Term::Pair(left.instantiate(generics, types), right.instantiate(generics, types))
            }
            Set(element) => Term::Set(element.instantiate(generics, types)),
        };
        types.add(term)
    }
}

/// `None` for an operator that only the checker itself writes.
fn usual(op: Op) -> Option<(Operands, Shape)> {
    Some(match op {
        Op::And | Op::Or => (Each(BOOL), BOOL),
        Op::Implies => (Exactly(&[BOOL, BOOL]), BOOL),
        Op::Not => (Exactly(&[BOOL]), BOOL),
        Op::If => (Exactly(&[BOOL, A, A]), A),
        Op::Equal => (Exactly(&[A, A]), BOOL),
        Op::Less | Op::LessEqual => (Exactly(&[INT, INT]), BOOL),
        Op::Member => (Exactly(&[A, SET_A]), BOOL),
        Op::Subset | Op::StrictSubset => (Exactly(&[SET_A, SET_A]), BOOL),

        Op::Negate => (Exactly(&[INT]), INT),
        Op::Add | Op::Subtract | Op::Multiply | Op::Divide | Op::Modulo | Op::Power => {
            (Exactly(&[INT, INT]), INT)
        }
        Op::Min | Op::Max => (Exactly(&[Set(&INT)]), INT),
        Op::Card => (Exactly(&[SET_A]), INT),

        Op::Pair => (Exactly(&[A, B]), Pair(&A, &B)),
        Op::Left => (Exactly(&[Pair(&A, &B)]), A),
        Op::Right => (Exactly(&[Pair(&A, &B)]), B),

        Op::Universe => (Exactly(&[]), SET_A),
        Op::SetOf => (Each(A), SET_A),
        Op::Interval => (Exactly(&[INT, INT]), Set(&INT)),
        Op::AtLeast => (Exactly(&[INT]), Set(&INT)),
        Op::Union | Op::Intersection | Op::Difference => (Exactly(&[SET_A, SET_A]), SET_A),
        Op::Product => (Exactly(&[SET_A, SET_B]), A_TO_B),
        Op::PowerSet | Op::NonEmptyPowerSet => (Exactly(&[SET_A]), Set(&SET_A)),
        Op::UnionOfAll | Op::IntersectionOfAll => (Exactly(&[Set(&SET_A)]), SET_A),

        Op::Relations(_) => (Exactly(&[SET_A, SET_B]), Set(&A_TO_B)),
        Op::Domain => (Exactly(&[A_TO_B]), SET_A),
        Op::Range => (Exactly(&[A_TO_B]), SET_B),
        Op::Inverse => (Exactly(&[A_TO_B]), Set(&Pair(&B, &A))),
        Op::Image => (Exactly(&[A_TO_B, SET_A]), SET_B),
        Op::Apply => (Exactly(&[A_TO_B, A]), B),
        Op::Override => (Exactly(&[A_TO_B, A_TO_B]), A_TO_B),
        Op::KeepDomain | Op::DropDomain => (Exactly(&[SET_A, A_TO_B]), A_TO_B),
        Op::KeepRange | Op::DropRange => (Exactly(&[A_TO_B, SET_B]), A_TO_B),
        Op::Compose => (Exactly(&[A_TO_B, Set(&Pair(&B, &C))]), A_TO_C),
        Op::DirectProduct => (Exactly(&[A_TO_B, A_TO_C]), Set(&Pair(&A, &Pair(&B, &C)))),
        Op::ParallelProduct => {
            (Exactly(&[A_TO_B, Set(&Pair(&C, &D))]), Set(&Pair(&Pair(&A, &C), &Pair(&B, &D))))
        }
        Op::Identity => (Exactly(&[SET_A]), A_TO_A),
        Op::TransitiveClosure => (Exactly(&[A_TO_A]), A_TO_A),
        Op::Iterate => (Exactly(&[A_TO_A, INT]), A_TO_A),

        Op::Sequences(_) => (Exactly(&[SET_A]), Set(&SEQUENCE)),
        Op::SequenceOf => (Each(A), SEQUENCE),
        Op::Size => (Exactly(&[SEQUENCE]), INT),
        Op::First | Op::Last => (Exactly(&[SEQUENCE]), A),
        Op::Front | Op::Tail | Op::Reverse => (Exactly(&[SEQUENCE]), SEQUENCE),
        Op::Concat => (Exactly(&[SEQUENCE, SEQUENCE]), SEQUENCE),
        Op::Flatten => (Exactly(&[Set(&Pair(&INT, &SEQUENCE))]), SEQUENCE),
        Op::Take | Op::Drop => (Exactly(&[SEQUENCE, INT]), SEQUENCE),

        Op::Join => (Exactly(&[STRING, STRING]), STRING),
        _ => return None,
    })
}
