//! What every stage shares. A reader lowers its notation to the untyped [`syntax`] tree, and
//! [`check`] turns that into the typed [`Model`]. Nothing after it knows the notation.

mod check;
mod diagnostic;
mod event;
mod expr;
mod flow;
mod model;
mod operator;
mod source;
mod stmt;
pub mod syntax;
mod types;
mod value;

pub use check::{Checked, check};
pub use diagnostic::{Diagnostic, Severity, nearest_name};
pub use event::{Breakdown, BreakdownKind, Call, Implementation, Results};
pub use expr::{Binding, Expr, ExprKind};
pub use model::*;
pub use operator::{Binder, Op, RelationKind, SequenceKind};
pub use source::{FileId, Position, SourceFile, Sources, Span};
pub use stmt::{Stmt, StmtKind};
pub use types::{Form, Type};
pub use value::{Integer, Value};
