//! The typed model. Everything in it is named by its index in one of the model's tables.

use crate::{Expr, Span, Stmt, Type};

#[derive(Clone, Debug)]
pub struct Model {
    pub name: String,
    pub span: Span,
    pub description: Option<String>,
    /// In natural order of id: `REQ2` comes before `REQ10`.
    pub requirements: Vec<Requirement>,
    pub carriers: Vec<Carrier>,
    /// Every variable of every role. Each binder has variables of its own.
    pub variables: Vec<Variable>,
    pub properties: Vec<Claim>,
    pub invariants: Vec<Claim>,
    pub assertions: Vec<Claim>,
    pub initialisation: Stmt,
    pub operations: Vec<Operation>,
    /// A mark comes after the mark that encloses it.
    pub marks: Vec<Mark>,
}

macro_rules! table {
    ($id:ident, $item:ty, $field:ident, $ids:ident) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub u32);

        impl $id {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl std::ops::Index<$id> for Model {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }

        impl Model {
            pub fn $ids(&self) -> impl Iterator<Item = $id> + Clone + use<> {
                (0..self.$field.len() as u32).map($id)
            }
        }
    };
}

table!(RequirementId, Requirement, requirements, requirement_ids);
table!(CarrierId, Carrier, carriers, carrier_ids);
table!(VarId, Variable, variables, variable_ids);
table!(OperationId, Operation, operations, operation_ids);
table!(MarkId, Mark, marks, mark_ids);

impl Model {
    pub fn with_role(&self, role: Role) -> impl Iterator<Item = VarId> {
        self.variable_ids().filter(move |&variable| self[variable].role == role)
    }

    /// The mark and those that enclose it, from the inside out.
    pub fn enclosing(&self, mark: MarkId) -> impl Iterator<Item = MarkId> {
        std::iter::successors(Some(mark), |&inner| self[inner].parent)
    }
}

#[derive(Clone, Debug)]
pub struct Requirement {
    pub id: String,
    pub text: String,
    pub span: Span,
}

/// A finite set that is also a type.
#[derive(Clone, Debug)]
pub struct Carrier {
    pub name: String,
    pub span: Span,
    pub members: Members,
}

#[derive(Clone, Debug)]
pub enum Members {
    Named(Vec<String>),
    /// The engine settles the size, starting from the one that the model asks for.
    Deferred {
        size: Option<u32>,
    },
}

impl Carrier {
    /// A deferred set's members are called `PID1`, `PID2` and so on.
    pub fn member_name(&self, index: u32) -> String {
        match &self.members {
            Members::Named(names) => names[index as usize].clone(),
            Members::Deferred { .. } => format!("{}{}", self.name, index + 1),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub span: Span,
    pub ty: Type,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Constant,
    State,
    Parameter,
    Result,
    /// Declared by [`crate::StmtKind::Local`].
    Local,
    /// Bound by a [`crate::Binder`] or by [`crate::StmtKind::Any`].
    Bound,
}

#[derive(Clone, Debug)]
pub struct Claim {
    pub predicate: Expr,
    pub requirements: Vec<RequirementId>,
}

#[derive(Clone, Debug)]
pub struct Operation {
    pub name: String,
    /// The place of its name.
    pub span: Span,
    pub description: Option<String>,
    pub parameters: Vec<VarId>,
    pub results: Vec<VarId>,
    /// When it may be called; `true` if the model gives no guard.
    pub guard: Expr,
    /// Marked as a whole with [`MarkKind::Body`].
    pub body: Stmt,
    /// The write frame: the state variables that it may change.
    pub writes: Vec<VarId>,
}

impl Operation {
    /// A query answers and changes nothing.
    pub fn is_query(&self) -> bool {
        self.writes.is_empty() && !self.results.is_empty()
    }
}

/// A place in an operation that a step may pass. Coverage and evidence are counted in marks.
#[derive(Clone, Debug)]
pub struct Mark {
    pub kind: MarkKind,
    /// The statement that it covers; for an unwritten branch, the condition.
    pub span: Span,
    /// `None` in the initialisation.
    pub operation: Option<OperationId>,
    pub parent: Option<MarkId>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MarkKind {
    /// A whole operation, or the whole initialisation.
    Body,
    /// One outcome of an `If`, or the body of a `While`. `written` is false for a missing `else`.
    Branch {
        condition: Span,
        outcome: bool,
        written: bool,
    },
    /// One of the alternatives of a `Choice`, counted from 0.
    Alternative(usize),
    Tag(Vec<RequirementId>),
    /// An assignment to a state variable or a result.
    Write(VarId),
}

impl MarkKind {
    /// The requirements that a tag names.
    pub fn requirements(&self) -> &[RequirementId] {
        match self {
            MarkKind::Tag(requirements) => requirements,
            _ => &[],
        }
    }
}
