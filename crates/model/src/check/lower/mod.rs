//! Builds the typed model from the syntax tree and what inference learnt of it.
//!
//! What is in error becomes `true` or `skip`. Such a model serves only to find further errors.

mod assignment;
mod block;
mod body;
mod build;
mod builtin;
mod change;
mod comprehension;
mod contract;
mod exits;
mod expr;
mod frame;
mod inline;
mod interaction;
mod mention;
mod number;
mod operation;
mod sets;
mod state;
mod stmt;
mod tidy;
mod timers;

use std::collections::{HashMap, HashSet};

use super::Report;
use super::infer::{DeclarationId, Facts, Resolver};
use crate::syntax::{self, Name};
use crate::{
    Actor, CarrierId, Claim, Expr, Mark, MarkId, MarkKind, Model, OperationId, Role, Scenario,
    ScenarioId, Span, Stmt, Type, VarId, Variable,
};

pub struct Lowered {
    pub model: Model,
    /// The operations, and `None` for the initialisation, that need not set all that they should.
    pub incomplete: HashSet<Option<OperationId>>,
    /// The places of the conditions of the `if` expressions that the author wrote.
    pub conditions: HashSet<Span>,
}

pub fn lower<'a>(module: &'a syntax::Module, facts: Facts<'a>, report: &mut Report) -> Lowered {
    let lowering = Lowering {
        module,
        report,
        facts,
        // An unknown that is left belongs to no value, as in `{} = {}`, so any type will do.
        resolver: Resolver::new(Type::Bool),
        variables: Vec::new(),
        variable_ids: HashMap::new(),
        values: HashMap::new(),
        sets: HashMap::new(),
        growth: inline::Growth::default(),
        clock: None,
        used_values: Vec::new(),
        outcomes: None,
        headings: HashMap::new(),
        scenarios: Vec::new(),
        marks: Vec::new(),
        body: body::Body::default(),
        enclosing_mark: None,
        incomplete: HashSet::new(),
        conditions: HashSet::new(),
    };
    lowering.model()
}

struct Lowering<'a, 'r> {
    module: &'a syntax::Module,
    report: &'r mut Report,
    facts: Facts<'a>,
    resolver: Resolver,
    variables: Vec<Variable>,
    /// A binder that is lowered twice gets new variables each time; these are the latest.
    variable_ids: HashMap<DeclarationId, VarId>,
    /// The names that stand for an expression instead.
    values: HashMap<DeclarationId, Expr>,
    /// The types that are written for variables.
    sets: HashMap<VarId, &'a syntax::Expr>,
    growth: inline::Growth,
    clock: Option<VarId>,
    /// For each opaque type, the variable that holds what `fresh` has given.
    used_values: Vec<(&'a str, VarId)>,
    outcomes: Option<CarrierId>,
    headings: HashMap<OperationId, operation::Heading>,
    scenarios: Vec<Scenario>,
    marks: Vec<Mark>,
    body: body::Body,
    enclosing_mark: Option<MarkId>,
    incomplete: HashSet<Option<OperationId>>,
    conditions: HashSet<Span>,
}

impl<'a> Lowering<'a, '_> {
    fn model(mut self) -> Lowered {
        let module = self.module;
        self.declare_all(&module.constants);
        self.declare_all(&module.variables);
        let givens = self.declare_definitions();
        self.declare_outcomes();
        let (mut properties, mut invariants) = self.claims_of_definitions();
        properties.extend(self.claims(&module.properties));
        invariants.extend(self.claims(&module.invariants));
        let assertions = self.claims(&module.assertions);
        let initialisation = self.initialisation();
        // An operation needs to know what its episodes write.
        let scenarios = (0..).map(ScenarioId).zip(&module.scenarios);
        self.scenarios = scenarios.map(|(id, scenario)| self.scenario(id, scenario)).collect();
        let operations = (0..).map(OperationId).zip(&module.operations);
        let operations = operations.map(|(id, operation)| self.operation(id, operation)).collect();
        let named = |&(name, ty): &(&str, _)| {
            (name.to_owned(), self.resolver.resolve(&self.facts.types, ty))
        };
        let model = Model {
            name: module.name.clone(),
            span: module.span,
            description: module.description.clone(),
            spelling: module.spelling,
            named_types: self.facts.records.iter().map(named).collect(),
            requirements: self.facts.requirements.table,
            carriers: self.facts.carriers,
            variables: self.variables,
            properties,
            invariants,
            assertions,
            initialisation,
            operations,
            actors: module.actors.iter().map(actor).collect(),
            scenarios: self.scenarios,
            clock: self.clock,
            control: None,
            givens,
            marks: self.marks,
            probes: Vec::new(),
        };
        Lowered { model, incomplete: self.incomplete, conditions: self.conditions }
    }

    fn claims(&mut self, claims: &'a [syntax::Claim]) -> Vec<Claim> {
        let lower = |claim: &'a syntax::Claim| Claim {
            predicate: self.expr(&claim.predicate),
            requirements: self.facts.requirements.resolve(&claim.tags, self.report),
        };
        claims.iter().map(lower).collect()
    }

    fn declare_all(&mut self, names: &'a [Name]) -> Vec<VarId> {
        names.iter().filter_map(|name| self.declare(name)).collect()
    }

    fn declare(&mut self, name: &'a Name) -> Option<VarId> {
        let id = self.facts.declared_by.get(name)?;
        let declaration = self.facts.declarations[id.0];
        let ty = self.resolver.resolve(&self.facts.types, declaration.ty);
        let variable = self.add_variable(name.text.clone(), name.span, ty, declaration.role);
        self.variable_ids.insert(id, variable);
        self.values.remove(&id);
        Some(variable)
    }

    fn declare_typed(&mut self, name: &'a Name, set: Option<&'a syntax::Expr>) -> Option<VarId> {
        let variable = self.declare(name)?;
        self.sets.extend(set.map(|set| (variable, set)));
        Some(variable)
    }

    fn add_variable(&mut self, name: String, span: Span, ty: Type, role: Role) -> VarId {
        self.variables.push(Variable { name, span, ty, role });
        VarId(self.variables.len() as u32 - 1)
    }

    fn role(&self, variable: VarId) -> Role {
        self.variables[variable.index()].role
    }

    fn add_mark(&mut self, kind: MarkKind, span: Span) -> MarkId {
        let body::Body { operation, scenario, .. } = self.body;
        self.marks.push(Mark { kind, span, operation, scenario, parent: self.enclosing_mark });
        MarkId(self.marks.len() as u32 - 1)
    }

    /// Numbers the mark before those that `body` makes, which it encloses.
    fn marked(&mut self, kind: MarkKind, span: Span, body: impl FnOnce(&mut Self) -> Stmt) -> Stmt {
        let id = self.add_mark(kind, span);
        let parent = self.enclosing_mark.replace(id);
        let body = body(self);
        self.enclosing_mark = parent;
        Stmt { kind: crate::StmtKind::Marked(id, Box::new(body)), span }
    }

    /// A mark that encloses nothing.
    fn passed(&mut self, kind: MarkKind, span: Span) -> Stmt {
        self.marked(kind, span, |_| build::skip(span))
    }

    fn tagged(&mut self, tags: &[Name], span: Span, body: impl FnOnce(&mut Self) -> Stmt) -> Stmt {
        if tags.is_empty() {
            return body(self);
        }
        let requirements = self.facts.requirements.resolve(tags, self.report);
        self.marked(MarkKind::Tag(requirements), span, body)
    }
}

fn actor(actor: &syntax::Actor) -> Actor {
    let Name { text: name, span } = actor.name.clone();
    Actor { name, span, description: actor.description.clone(), keys: actor.parameters.len() }
}
