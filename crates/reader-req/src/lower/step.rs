//! Steps and episodes.

use reqwright_model::Span;
use reqwright_model::syntax::{Expr, ExprKind, Name, Step, Stmt, StmtKind};

use super::Lowerer;
use super::build::named;
use super::condition::{Part, conjunction, lets};
use super::names::{TICK, builtin_named};
use crate::ast::{self, ExprKind as Written, Results, Routine, RoutineKind};
use crate::words;

pub enum Callee<'a, 'w> {
    /// An operation, a query, an event or a scenario, and its arguments.
    Own(&'a Routine, &'w [ast::Expr]),
    Actor(Call<'w>),
    /// An error has been reported.
    Invalid,
}

/// What a step waits for.
pub struct Call<'w> {
    operation: Name,
    /// An actor's come first.
    arguments: Vec<&'w ast::Expr>,
    has_result: bool,
}

impl<'a> Lowerer<'a> {
    pub(super) fn callee<'w>(&mut self, written: &'w ast::Expr) -> Option<Callee<'a, 'w>> {
        let Written::Call { receiver, name, arguments } = &written.kind else { return None };
        let Some(receiver) = receiver else {
            return Some(Callee::Own(self.globals.routines.get(name.text.as_str())?, arguments));
        };
        let (actor, keys) = match &receiver.kind {
            Written::Name(actor) => (actor, &[][..]),
            Written::Call { receiver: None, name, arguments } => (&name.text, &arguments[..]),
            _ => return None,
        };
        let declared = self.globals.actors.get(actor.as_str())?;
        let (parameters, members) = (declared.parameters, declared.members.clone());
        let Some(member) = members.iter().find(|member| member.name.text == name.text) else {
            if self.is_value(actor) || self.globals.functions.contains_key(actor.as_str()) {
                return None;
            }
            let message = format!("`{actor}` has no request or signal `{}`", name.text);
            self.unknown(name, message, members.iter().map(|member| member.name.text.as_str()));
            return Some(Callee::Invalid);
        };
        if keys.len() != parameters.len() {
            let names: Vec<_> = parameters.iter().map(|field| field.name.text.as_str()).collect();
            let keys =
                if names.is_empty() { String::new() } else { format!("({})", names.join(", ")) };
            let message = format!("this does not fit the parameters of the actor `{actor}`");
            self.refuse(
                "arity",
                receiver.span,
                &message,
                &format!("write `{actor}{keys}.{}(…)`", name.text),
            );
            return Some(Callee::Invalid);
        }
        Some(Callee::Actor(Call {
            operation: Name {
                text: format!("{actor}.{}", name.text),
                span: receiver.span.to(name.span),
            },
            arguments: keys.iter().chain(arguments).collect(),
            has_result: member.has_result(),
        }))
    }

    /// A request in an expression.
    pub(super) fn answer(&mut self, call: &Call, span: Span) -> ExprKind {
        if !call.has_result {
            let message = format!("`{}` has no result", call.operation.text);
            return self.refuse("misplaced", span, &message, "write it as a step of its own");
        }
        let (mut step, answer, value) =
            (self.arguments(call, span), self.invent(span), self.invent(span));
        self.settle(&step);
        step.bindings.push((value.clone(), named(&answer)));
        step.answer = Some(answer);
        self.hoisted_value("a request", Stmt { kind: StmtKind::Step(step), span }, &value)
    }

    pub(super) fn episode(
        &mut self,
        call: &ast::Expr,
        arguments: &[ast::Expr],
        result: Option<&Name>,
    ) -> Stmt {
        let kind = match &call.kind {
            Written::Call { name, .. } => {
                self.episodes.insert(name.text.clone());
                let arguments = self.values(arguments);
                StmtKind::Episode { scenario: name.clone(), arguments, result: result.cloned() }
            }
            _ => StmtKind::Invalid,
        };
        Stmt { kind, span: call.span }
    }

    pub(super) fn step_statement(&mut self, written: &ast::Step) -> StmtKind {
        match self.callee(&written.call) {
            Some(Callee::Own(routine, arguments)) if routine.kind == RoutineKind::Scenario => {
                self.episode_step(routine, written, arguments)
            }
            Some(Callee::Own(routine, arguments)) if routine.kind == RoutineKind::Internal => {
                if !written.is_bare() {
                    let hint = "no test can see it, so it takes no `->`, `fails` or `where`";
                    self.refuse("misplaced", written.span, "this is an internal event", hint);
                }
                let event = Name { span: written.call.span, ..routine.name.clone() };
                StmtKind::Internal { event, arguments: self.values(arguments) }
            }
            _ => self.step(written).map_or(StmtKind::Invalid, StmtKind::Step),
        }
    }

    fn episode_step(
        &mut self,
        scenario: &Routine,
        written: &ast::Step,
        arguments: &[ast::Expr],
    ) -> StmtKind {
        if let Some(error) = &written.error {
            self.refuse(
                "misplaced",
                error.span,
                "an episode cannot fail",
                "give it a result instead",
            );
        }
        let answer = written
            .answer
            .as_ref()
            .filter(|answer| self.has_answer(scenario.has_result(), &scenario.name, answer));
        let result = answer.map(|answer| self.invent(answer.span));
        let mut statements = vec![self.episode(&written.call, arguments, result.as_ref())];
        let mut parts = Vec::new();
        self.without_hoisting(|lowerer| {
            if let Some((result, answer)) = result.zip(answer) {
                lowerer.add_pattern(named(&result), answer, false, &mut parts);
            }
            written
                .condition
                .iter()
                .for_each(|condition| lowerer.add_condition(condition, &mut parts));
        });
        let names = lets(&parts, false);
        if parts.len() > names.len() {
            let kind = StmtKind::Requires(conjunction(parts, written.span));
            statements.push(Stmt { kind, span: written.span });
        }
        statements.extend(names);
        if statements.len() == 1 {
            statements.remove(0).kind
        } else {
            StmtKind::Sequence(statements)
        }
    }

    fn has_answer(&mut self, has_result: bool, of: &Name, answer: &ast::Expr) -> bool {
        if !has_result {
            let message = format!("`{}` has no result", of.text);
            self.refuse("misplaced", answer.span, &message, "remove `->` and the pattern");
        }
        has_result
    }

    /// A step that is watched for while other things happen.
    pub(super) fn awaited(&mut self, written: &ast::Step) -> Option<Box<Step>> {
        self.without_hoisting(|lowerer| lowerer.step(written))
    }

    /// Declares the names that it binds.
    pub(super) fn step(&mut self, written: &ast::Step) -> Option<Box<Step>> {
        let call = self.call_of(&written.call)?;
        let mut step = self.arguments(&call, written.span);
        step.error = written.error.clone();
        self.without_hoisting(|lowerer| {
            if let Some(pattern) = &written.answer
                && lowerer.has_answer(call.has_result, &call.operation, pattern)
            {
                let answer = lowerer.invent(pattern.span);
                step.filter = lowerer.tests(&answer, pattern, &mut step.bindings);
                step.answer = Some(answer);
            }
            lowerer.settle(&step);
            step.filter
                .extend(written.condition.as_ref().map(|condition| lowerer.value(condition)));
        });
        Some(step)
    }

    fn call_of<'w>(&mut self, written: &'w ast::Expr) -> Option<Call<'w>> {
        let (name, arguments) = match &written.kind {
            Written::Call { name, arguments, .. } => (name, arguments),
            _ => return self.not_a_call(written),
        };
        let own = |has_result| Call {
            operation: name.clone(),
            arguments: arguments.iter().collect(),
            has_result,
        };
        match self.callee(written) {
            Some(Callee::Own(routine, _))
                if matches!(routine.kind, RoutineKind::Scenario | RoutineKind::Internal) =>
            {
                let hint = "name one operation, query, event, request or signal";
                let message = format!("`{}` is not one step that a test can see", name.text);
                self.refuse("misplaced", name.span, &message, hint);
                None
            }
            Some(Callee::Own(routine, _)) => Some(own(routine.has_result())),
            Some(Callee::Actor(call)) => Some(call),
            Some(Callee::Invalid) => None,
            None if matches!(&written.kind, Written::Call { receiver: None, .. })
                && name.text == TICK =>
            {
                self.use_time(name.span);
                Some(own(false))
            }
            None => {
                self.unknown_step(written, name);
                None
            }
        }
    }

    fn not_a_call<T>(&mut self, written: &ast::Expr) -> Option<T> {
        let hint = match &written.kind {
            Written::Name(name) if let Some(advice) = words::statement_advice(name) => advice,
            Written::Name(_) | Written::Field(..) => "a step has brackets, as in `door.open()`",
            Written::Compare(..) => {
                "assign with `=`, or state a condition with `check` or `requires`"
            }
            _ => "use the value in an assignment, a `let`, a `check` or a `return`",
        };
        self.refuse(
            "not-a-statement",
            written.span,
            "this value is neither a statement nor a step",
            hint,
        );
        None
    }

    fn unknown_step(&mut self, written: &ast::Expr, name: &Name) {
        let text = name.text.as_str();
        let receiver = match &written.kind {
            Written::Call { receiver, .. } => receiver.as_deref(),
            _ => None,
        };
        let actor = receiver.and_then(|receiver| match &receiver.kind {
            Written::Name(actor) if !self.is_value(actor) => {
                Some(Name { text: actor.clone(), span: receiver.span })
            }
            Written::Call { receiver: None, name, .. } => Some(name.clone()),
            _ => None,
        });
        let owner = self
            .globals
            .actors
            .iter()
            .find(|(_, actor)| actor.members.iter().any(|member| member.name.text == text));
        let message = format!("there is no operation, event or scenario `{text}`");
        let advice = if receiver.is_some() {
            words::name_advice(text)
        } else {
            words::statement_advice(text)
        };
        if let Some(actor) = actor {
            let known: Vec<_> = self.globals.actors.keys().copied().collect();
            self.unknown(&actor, format!("there is no actor `{}`", actor.text), known);
        } else if let Some((owner, _)) = owner.filter(|_| receiver.is_none()) {
            self.refuse(
                "unknown-name",
                name.span,
                &message,
                &format!("name its actor: `{owner}.{text}(…)`"),
            );
        } else if let Some(advice) = advice {
            self.refuse(
                "not-a-statement",
                name.span,
                &format!("there is no statement `{text}`"),
                advice,
            );
        } else if receiver.is_some()
            || self.globals.functions.contains_key(text)
            || builtin_named(text).is_some()
        {
            self.not_a_call::<()>(written);
        } else {
            let known: Vec<_> = self.globals.routines.keys().copied().collect();
            self.unknown(name, message, known);
        }
    }

    /// A step with no more than its arguments.
    fn arguments(&mut self, call: &Call, span: Span) -> Box<Step> {
        let (mut parameters, mut bindings, mut arguments) = (Vec::new(), Vec::new(), Vec::new());
        for pattern in &call.arguments {
            let parameter = self.invent(pattern.span);
            arguments.extend(self.tests(&parameter, pattern, &mut bindings));
            parameters.push(parameter);
        }
        let (operation, filter) = (call.operation.clone(), Vec::new());
        Box::new(Step {
            operation,
            span,
            parameters,
            answer: None,
            error: None,
            bindings,
            arguments,
            filter,
        })
    }

    fn tests(
        &mut self,
        value: &Name,
        pattern: &ast::Expr,
        bindings: &mut Vec<(Name, Expr)>,
    ) -> Vec<Expr> {
        let (mut parts, mut tests) = (Vec::new(), Vec::new());
        self.add_pattern(named(value), pattern, true, &mut parts);
        for part in parts {
            match part {
                Part::Test(test) => tests.push(test),
                Part::Bind(name, value) => bindings.push((name, value)),
                Part::Run(statements) => self.hoist(statements),
            }
        }
        tests
    }

    /// From here on, what the step binds goes by its own name.
    fn settle(&mut self, step: &Step) {
        step.bindings.iter().for_each(|(name, _)| self.declare(&name.text));
    }
}

impl Routine {
    pub fn has_result(&self) -> bool {
        !matches!(self.results, Results::None) || matches!(self.body, Some(ast::Body::Value(_)))
    }
}
