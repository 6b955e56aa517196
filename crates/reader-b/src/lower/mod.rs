//! Translates a parsed machine to the shared syntax tree.

mod assignment;
mod build;
mod builtin;
mod chain;
mod claim;
mod conditional;
mod definition;
mod formula;
mod infix;
mod limits;
mod scope;
mod settings;
mod statement;
mod tracing;

use std::collections::{HashMap, HashSet};

use reqwright_model::syntax::{self, Carrier, Expr, ExprKind, Module, Name};
use reqwright_model::{Diagnostic, Integer, Op, Span};

use crate::Options;
use crate::annotations::Annotations;
use crate::ast::{Clauses, Definition, Formula, Machine, Members, Operation, Set};
use limits::Limits;
use scope::Scope;
use statement::Position;

/// Fills in the declarations and the behaviour of `module`, and translates a formula that stands
/// beside the machine.
pub fn lower(
    machine: &Machine,
    formula: Option<&Formula>,
    annotations: &Annotations,
    options: &Options,
    module: &mut Module,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Expr> {
    let clauses = &machine.clauses;
    let mut lowerer = Lowerer {
        annotations,
        definitions: HashMap::new(),
        recursive: HashSet::new(),
        declared: HashSet::new(),
        max_int: Integer::ZERO,
        min_int: Integer::ZERO,
        limits: Limits::for_source(machine.span),
        invented_names: 0,
        guard: None,
        met_tags: Vec::new(),
        traced: HashSet::new(),
        diagnostics,
    };
    lowerer.learn_definitions(&clauses.definitions);
    lowerer.choose_integer_bounds(options);
    lowerer.declarations(clauses, module);
    lowerer.behaviour(clauses, module);
    lowerer.find_unused_recursion(&clauses.definitions);
    lowerer.warn_of_untraced_tags();
    formula.map(|formula| lowerer.formula(formula, formula::Sort::Either, &Scope::Machine))
}

struct Lowerer<'a> {
    annotations: &'a Annotations,
    definitions: HashMap<&'a str, &'a Definition>,
    /// The definitions that have been reported as recursive.
    recursive: HashSet<&'a str>,
    /// The machine's sets, members, constants and variables.
    declared: HashSet<String>,
    max_int: Integer,
    min_int: Integer,
    limits: Limits,
    invented_names: usize,
    /// The guard of the operation in hand, once it has been met.
    guard: Option<Expr>,
    /// Tags of the definitions used in the current phrase.
    met_tags: Vec<Name>,
    /// The ids of tags that have found their place in the result.
    traced: HashSet<Span>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl Lowerer<'_> {
    fn declarations(&mut self, clauses: &Clauses, module: &mut Module) {
        let (sets, scalars): (Vec<_>, Vec<_>) = (clauses.parameters.iter().cloned())
            .partition(|parameter| !parameter.text.contains(char::is_lowercase));
        if let ([scalar, ..], []) = (scalars.as_slice(), clauses.constraints.as_slice()) {
            let message = format!("the parameter `{}` needs a `CONSTRAINTS` clause", scalar.text);
            let error = Diagnostic::error("missing-clause", scalar.span, message);
            let hint = format!("give its type there, as in `CONSTRAINTS {} : NAT`", scalar.text);
            self.diagnostics.push(error.with_hint(hint));
        }
        let sets: Vec<_> =
            sets.into_iter().map(|name| Set { name, members: Members::Deferred }).collect();
        module.carriers = sets.iter().chain(&clauses.sets).map(|set| self.carrier(set)).collect();
        module.constants = [scalars, clauses.constants.clone()].concat();
        module.variables = clauses.variables.clone();
        let of_carriers = (module.carriers.iter())
            .flat_map(|carrier| carrier.members.iter().flatten().chain([&carrier.name]));
        let names = of_carriers.chain(&module.constants).chain(&module.variables);
        self.declared = names.map(|name| name.text.clone()).collect();
    }

    fn carrier(&mut self, set: &Set) -> Carrier {
        let members = match &set.members {
            Members::Deferred => None,
            Members::Listed(members) => Some(members.clone()),
            Members::Defined(definition) => self.defined_members(definition),
        };
        let size = if members.is_none() { self.deferred_size(&set.name) } else { None };
        Carrier { name: set.name.clone(), members, size, is_opaque: false }
    }

    fn defined_members(&mut self, definition: &Name) -> Option<Vec<Name>> {
        let members = match self.expression_named(definition).kind {
            ExprKind::Invalid => return None,
            ExprKind::Op(Op::SetOf, items) if !items.is_empty() => {
                items.into_iter().map(build::as_name).collect()
            }
            _ => None,
        };
        if members.is_none() {
            let message = format!("`{}` is not a definition that lists names", definition.text);
            let error = Diagnostic::error("invalid-set", definition.span, message);
            self.diagnostics.push(error.with_hint("list the members in braces: `{red, green}`"));
        }
        members
    }

    fn behaviour(&mut self, clauses: &Clauses, module: &mut Module) {
        module.properties = self.claims(clauses.constraints.iter().chain(&clauses.properties));
        module.invariants = self.claims(&clauses.invariant);
        module.assertions = self.claims(&clauses.assertions);
        module.initialisation = (clauses.initialisation.as_ref())
            .map(|branch| self.branch(branch, Vec::new(), Position::Inner, &Scope::Machine));
        module.operations = clauses.operations.iter().map(|each| self.operation(each)).collect();
    }

    fn operation(&mut self, operation: &Operation) -> syntax::Operation {
        let Operation { name, parameters, results, definition } = operation;
        let names = [parameters.as_slice(), results].concat();
        let scope = Scope::Locals { names: &names, outer: &Scope::Machine };
        let body = self.branch(definition, Vec::new(), Position::Outermost, &scope);
        let span = definition.head.to(definition.body.span);
        syntax::Operation {
            name: name.clone(),
            span,
            description: self.annotations.description_of(span),
            kind: syntax::OperationKind::Inferred,
            parameters: parameters.iter().cloned().map(Into::into).collect(),
            results: results.iter().cloned().map(Into::into).collect(),
            errors: Vec::new(),
            guard: self.guard.take(),
            body,
        }
    }

    fn invalid(&mut self, error: Diagnostic) -> Expr {
        let span = error.span;
        self.diagnostics.push(error);
        build::invalid(span)
    }

    /// A variable that no name in the source can capture.
    fn invent_name(&mut self, span: Span) -> Name {
        self.invented_names += 1;
        Name { text: format!("${}", self.invented_names), span }
    }
}
