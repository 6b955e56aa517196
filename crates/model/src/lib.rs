//! What every stage shares. A reader lowers its notation to the untyped [`syntax`] tree, and
//! [`check`] turns that into the typed [`Model`]. Nothing after it knows the notation.

mod cases;
mod check;
mod choice;
mod diagnostic;
mod event;
mod expr;
mod flow;
mod interaction;
mod model;
mod operation;
mod operator;
mod probe;
mod script;
mod show;
mod source;
mod stmt;
pub mod syntax;
mod types;
mod value;

pub use check::{Checked, check};
pub use diagnostic::{Diagnostic, Severity, nearest_name};
pub use event::{Breakdown, BreakdownKind, Call, Environment, Implementation, NoActors, Results};
pub use expr::{Binding, Expr, ExprKind};
pub use interaction::*;
pub use model::*;
pub use operation::{Operation, OperationKind};
pub use operator::{Binder, Op, RelationKind, SequenceKind};
pub use show::{TIME_UNITS, show_decimal};
pub use source::{FileId, Position, SourceFile, Sources, Span};
pub use stmt::{Stmt, StmtKind};
pub use types::{Form, Type, Union, Variant};
pub use value::{Integer, Rational, Value};
