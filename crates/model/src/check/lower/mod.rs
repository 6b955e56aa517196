//! Builds the typed model from the syntax tree and what inference learnt of it.
//!
//! What is in error becomes `true` or `skip`. Such a model serves only to find further errors.

mod assignment;
mod expr;
mod stmt;

use std::collections::{HashMap, HashSet};

use super::Report;
use super::infer::{DeclarationId, Facts, Resolver};
use super::requirements::Requirements;
use crate::syntax::{self, Name};
use crate::{
    Carrier, Claim, Expr, Mark, MarkId, MarkKind, Members, Model, Operation, OperationId, Role,
    Span, Stmt, Type, VarId, Variable,
};

pub struct Lowered {
    pub model: Model,
    /// The operations, and `None` for the initialisation, that lost a statement to an error.
    pub incomplete: HashSet<Option<OperationId>>,
}

pub fn lower<'a>(module: &'a syntax::Module, facts: Facts<'a>, report: &mut Report) -> Lowered {
    let lowering = Lowering {
        requirements: Requirements::new(&module.requirements, report),
        report,
        facts,
        // An unknown that is left belongs to no value, as in `{} = {}`, so any type will do.
        resolver: Resolver::new(Type::Bool),
        variables: Vec::new(),
        variable_ids: HashMap::new(),
        marks: Vec::new(),
        operation: None,
        enclosing_mark: None,
        incomplete: HashSet::new(),
    };
    lowering.module(module)
}

struct Lowering<'a, 'r> {
    report: &'r mut Report,
    facts: Facts<'a>,
    resolver: Resolver,
    requirements: Requirements<'a>,
    variables: Vec<Variable>,
    /// A binder that is lowered twice gets new variables each time; these are the latest.
    variable_ids: HashMap<DeclarationId, VarId>,
    marks: Vec<Mark>,
    operation: Option<OperationId>,
    enclosing_mark: Option<MarkId>,
    incomplete: HashSet<Option<OperationId>>,
}

impl<'a> Lowering<'a, '_> {
    fn module(mut self, module: &'a syntax::Module) -> Lowered {
        self.declare_all(&module.constants);
        self.declare_all(&module.variables);
        let properties = self.claims(&module.properties);
        let invariants = self.claims(&module.invariants);
        let assertions = self.claims(&module.assertions);
        let initialisation =
            self.marked_or_skip(MarkKind::Body, module.initialisation.as_ref(), module.span);
        let operations = (0..).map(OperationId).zip(&module.operations);
        let operations = operations.map(|(id, operation)| self.operation(id, operation)).collect();
        let model = Model {
            name: module.name.clone(),
            span: module.span,
            description: module.description.clone(),
            requirements: self.requirements.table,
            carriers: module.carriers.iter().map(carrier).collect(),
            variables: self.variables,
            properties,
            invariants,
            assertions,
            initialisation,
            operations,
            marks: self.marks,
            spelling: Default::default(),
            actors: Vec::new(),
            scenarios: Vec::new(),
            clock: None,
            control: None,
            givens: Vec::new(),
            named_types: Vec::new(),
            probes: Vec::new(),
        };
        Lowered { model, incomplete: self.incomplete }
    }

    fn claims(&mut self, claims: &'a [syntax::Claim]) -> Vec<Claim> {
        let lower = |claim: &'a syntax::Claim| Claim {
            predicate: self.expr(&claim.predicate),
            requirements: self.requirements.resolve(&claim.tags, self.report),
        };
        claims.iter().map(lower).collect()
    }

    fn operation(&mut self, id: OperationId, operation: &'a syntax::Operation) -> Operation {
        self.operation = Some(id);
        let parameters = self.declare_all(operation.parameters.iter().map(|it| &it.name));
        let results = self.declare_all(operation.results.iter().map(|it| &it.name));
        let span = operation.name.span;
        let guard = operation.guard.as_ref().map_or(Expr::truth(span), |guard| self.expr(guard));
        let body = self.marked_stmt(MarkKind::Body, &operation.body);
        let writes: Vec<_> =
            body.writes().into_iter().filter(|&v| self.role(v) == Role::State).collect();
        Operation {
            name: operation.name.text.clone(),
            span,
            description: operation.description.clone(),
            kind: if writes.is_empty() && !results.is_empty() {
                crate::OperationKind::Query
            } else {
                crate::OperationKind::Operation
            },
            can_fail: false,
            answers: None,
            parameters,
            results,
            guard,
            body,
            writes,
        }
    }

    fn declare_all(&mut self, names: impl IntoIterator<Item = &'a Name>) -> Vec<VarId> {
        names.into_iter().filter_map(|name| self.declare(name)).collect()
    }

    fn declare(&mut self, name: &'a Name) -> Option<VarId> {
        let id = self.facts.declared_by.get(name)?;
        let declaration = self.facts.declarations[id.0];
        let ty = self.resolver.resolve(&self.facts.types, declaration.ty);
        let variable = self.add_variable(name.text.clone(), name.span, ty, declaration.role);
        self.variable_ids.insert(id, variable);
        Some(variable)
    }

    fn add_variable(&mut self, name: String, span: Span, ty: Type, role: Role) -> VarId {
        self.variables.push(Variable { name, span, ty, role });
        VarId(self.variables.len() as u32 - 1)
    }

    fn role(&self, variable: VarId) -> Role {
        self.variables[variable.index()].role
    }

    /// Numbers the mark before those that `body` makes, which it encloses.
    fn marked(&mut self, kind: MarkKind, span: Span, body: impl FnOnce(&mut Self) -> Stmt) -> Stmt {
        let id = MarkId(self.marks.len() as u32);
        let parent = self.enclosing_mark.replace(id);
        self.marks.push(Mark { kind, span, operation: self.operation, scenario: None, parent });
        let body = body(self);
        self.enclosing_mark = parent;
        Stmt { kind: crate::StmtKind::Marked(id, Box::new(body)), span }
    }
}

fn carrier(carrier: &syntax::Carrier) -> Carrier {
    let members = match &carrier.members {
        Some(names) => Members::Named(names.iter().map(|name| name.text.clone()).collect()),
        None => Members::Deferred { size: carrier.size },
    };
    Carrier { name: carrier.name.text.clone(), span: carrier.name.span, members, is_opaque: false }
}
