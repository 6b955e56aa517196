//! The reasons why an expression of `.req` may have no value.

use crate::{Binder, Expr, ExprKind, Form, Model, Op, Spelling, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    MissingKey,
    IndexOutOfRange,
    UnwrapNone,
    OutsideType,
    ResultOutsideType,
    RepeatedKey,
    NoArm,
}

impl Fault {
    const ALL: [Fault; 7] = [
        Fault::MissingKey,
        Fault::IndexOutOfRange,
        Fault::UnwrapNone,
        Fault::OutsideType,
        Fault::ResultOutsideType,
        Fault::RepeatedKey,
        Fault::NoArm,
    ];

    pub fn words(self) -> &'static str {
        match self {
            Fault::MissingKey => "the key is not in the map",
            Fault::IndexOutOfRange => "the index is out of range",
            Fault::UnwrapNone => "`unwrap` is given `None`",
            Fault::OutsideType => "the value is outside the type of its parameter or name",
            Fault::ResultOutsideType => "the value is outside the function's result type",
            Fault::RepeatedKey => "the map gets two values for one key",
            Fault::NoArm => "no arm of the `match` fits",
        }
    }

    /// The fault that a lookup may have, or that an expression always has. The checker writes the
    /// latter as a `Let` that nothing satisfies, whose variable is named by the fault's words.
    pub fn of(model: &Model, expr: &Expr) -> Option<Fault> {
        match &expr.kind {
            _ if model.spelling != Spelling::Words => None,
            ExprKind::Op(Op::Apply, operands) => Some(match operands[0].ty {
                Type::Set(_, Form::Sequence) => Fault::IndexOutOfRange,
                _ => Fault::MissingKey,
            }),
            ExprKind::Bind(Binder::Let, binding) => {
                let name = &model[*binding.variables.first()?].name;
                Fault::ALL.into_iter().find(|fault| fault.words() == name)
            }
            _ => None,
        }
    }
}
