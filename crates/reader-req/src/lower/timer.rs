//! The built-in `tick`, whose body moves the clock and fires the timers:
//!
//! ```text
//! now += duration
//! var put_off = {}                                   // for each timer
//! while any instance is due {
//!     let instant = the least `at` of those
//!     either {                                       // for each timer that has one at that instant
//!         choose an instance that is due at it
//!         if now >= instant + within, or by choice { fired += {(instant, instance)}; body }
//!         else { put_off += {(instant, instance)} }
//!     }
//! }
//! ```
//!
//! An instance is due if `when` holds, `at <= now`, and it is in neither set. `fired` is state.

use reqwright_model::syntax::{
    Builtin, Clause, Declared, Definition, DefinitionKind, Expr, ExprKind, Gather, Module, Name,
    Operation, OperationKind, Primitive, Stmt, StmtKind,
};
use reqwright_model::{Diagnostic, Span};

use super::build::{
    all_of, assign, block, builtin, declare, field, if_else, let_in, named, not, skip, tagged,
    truth, while_loop,
};
use super::condition::Part;
use super::names::TICK;
use super::{Lowerer, Place};
use crate::ast::{self, StmtKind as Written};

pub struct Timer {
    name: Name,
    /// The instances that are due.
    due: Vec<Clause>,
    at: Expr,
    /// The instant, and then the instance.
    key: Expr,
    fired: Name,
    /// How long it may be put off, and the keys that have been in this tick.
    leeway: Option<(Expr, Name)>,
    body: Stmt,
}

fn now(span: Span) -> Expr {
    Expr { kind: ExprKind::Now, span }
}

fn empty(span: Span) -> Expr {
    builtin(Builtin::SetOf, [], span)
}

fn over(gather: Gather, clauses: Vec<Clause>, body: Expr) -> Expr {
    Expr { span: body.span, kind: ExprKind::Over { gather, clauses, body: body.into() } }
}

impl Timer {
    fn instants(&self) -> Expr {
        over(Gather::Set, self.due.clone(), self.at.clone())
    }

    fn with_key(&self, keys: Expr) -> Expr {
        let span = self.name.span;
        builtin(Builtin::Add, [keys, builtin(Builtin::SetOf, [self.key.clone()], span)], span)
    }
}

impl Lowerer<'_> {
    pub(super) fn fits_timer(&mut self, statement: &ast::Stmt, is_in_loop: bool) -> bool {
        let word = match statement.kind {
            Written::Return(_) => "return",
            Written::Break if !is_in_loop => "break",
            Written::Requires(_) => "requires",
            Written::Fails(..) => "fails",
            _ => return true,
        };
        let message = format!("a timer cannot have `{word}`, as nobody calls it");
        self.refuse("misplaced", statement.span, &message, "use `when` or `if` instead");
        false
    }

    pub(super) fn timer(
        &mut self,
        written: &ast::Timer,
        tags: &[Name],
        earlier: &[Timer],
    ) -> Timer {
        let (name, span) = (written.name.clone(), written.name.span);
        if let Some(first) = earlier.iter().find(|other| other.name.text == name.text) {
            let error = Diagnostic::error(
                "duplicate-name",
                span,
                format!("two timers are called `{}`", name.text),
            );
            self.report(error.with_label(first.name.span, "this is the first"));
        }
        self.use_time(span);
        self.place = Place::Timer { is_in_loop: false };
        let mut due = self.clauses(&written.instances);
        if due.is_empty() {
            due.push(Clause::For(
                self.invent(span),
                builtin(Builtin::SetOf, [truth(true, span)], span),
            ));
        }
        let when = written.when.iter().flat_map(|when| self.condition(when));
        due.extend(when.filter_map(Part::into_clause));
        let at = self.instant(&written.at);
        let mut instance: Vec<_> = (due.iter())
            .filter_map(
                |clause| if let Clause::For(name, _) = clause { Some(named(name)) } else { None },
            )
            .collect();
        let instance = if instance.len() == 1 {
            instance.remove(0)
        } else {
            builtin(Builtin::Tuple, instance, span)
        };
        let key = builtin(Builtin::Tuple, [at.clone(), instance], span);
        let fired = Name { text: format!("_{}_fired", name.text), span };
        let leeway = written.within.as_ref().map(|within| (self.value(within), self.invent(span)));
        due.push(Clause::Where(builtin(Builtin::LessEqual, [at.clone(), now(at.span)], at.span)));
        for done in [&fired].into_iter().chain(leeway.as_ref().map(|(_, put_off)| put_off)) {
            due.push(Clause::Where(not(builtin(Builtin::In, [key.clone(), named(done)], span))));
        }
        let body = tagged(tags, self.block(&written.body));
        self.place = Place::Routine;
        Timer { name, due, at, key, fired, leeway, body }
    }

    /// Has the checker see to it that the value is an `Instant`.
    fn instant(&mut self, written: &ast::Expr) -> Expr {
        let (name, span) = (self.invent(written.span), written.span);
        let (set, body) =
            (Some(Expr { kind: ExprKind::All(Primitive::Instant), span }), named(&name));
        let_in(Declared { name, set }, self.value(written), body)
    }

    pub(super) fn add_tick(&mut self, timers: Vec<Timer>, module: &mut Module) {
        let Some(span) = timers.first().map(|timer| timer.name.span).or(self.first_use_of_time)
        else {
            return;
        };
        if let Some(own) = self.globals.routines.get(TICK) {
            let error = Diagnostic::error(
                "duplicate-name",
                own.name.span,
                "`tick` is built in, in a model that uses time",
            );
            self.report(error.with_label(span, "this uses time").with_hint("choose another name"));
            return;
        }
        // The timers' bodies see the parameter, so it must hide nothing that they could mean.
        let hides = self.is_value("duration") || self.globals.is_member("duration");
        let duration = Name { text: if hides { "_duration" } else { "duration" }.to_owned(), span };
        let later = builtin(Builtin::Add, [now(span), named(&duration)], span);
        let mut body =
            vec![Stmt { kind: StmtKind::Assign { target: now(span), value: later }, span }];
        for timer in &timers {
            let kind = DefinitionKind::Var {
                set: None,
                value: Some(empty(timer.name.span)),
                tags: Vec::new(),
            };
            module.definitions.push(Definition { name: timer.fired.clone(), kind });
            body.extend(
                timer
                    .leeway
                    .iter()
                    .map(|(_, put_off)| declare(put_off, empty(timer.name.span), true)),
            );
        }
        body.extend(self.firings(timers, span));
        let least = Expr { kind: ExprKind::Duration(1.into()), span };
        module.operations.push(Operation {
            name: Name { text: TICK.to_owned(), span },
            span,
            description: None,
            kind: OperationKind::Tick,
            parameters: vec![Declared {
                name: duration,
                set: Some(builtin(Builtin::Range, [least], span)),
            }],
            results: Vec::new(),
            errors: Vec::new(),
            guard: None,
            body: block(body, span),
        });
    }

    fn firings(&mut self, timers: Vec<Timer>, span: Span) -> Option<Stmt> {
        let join = |all, more| builtin(Builtin::Add, [all, more], span);
        let instants = timers.iter().map(Timer::instants).reduce(join)?;
        let (instant, is_alone) = (self.invent(span), timers.len() == 1);
        let mut firings: Vec<_> =
            timers.into_iter().map(|timer| self.firing(timer, &instant, is_alone)).collect();
        let firing = if is_alone {
            firings.remove(0)
        } else {
            Stmt { kind: StmtKind::Choice(firings), span }
        };
        let least = declare(&instant, builtin(Builtin::Min, [instants.clone()], span), false);
        let any_due = not(builtin(Builtin::IsEmpty, [instants], span));
        Some(Stmt { kind: while_loop(any_due, block([least, firing], span)), span })
    }

    /// Fires or puts off one instance that is due at the instant.
    fn firing(&mut self, timer: Timer, instant: &Name, is_alone: bool) -> Stmt {
        let span = timer.name.span;
        let condition = builtin(Builtin::In, [named(instant), timer.instants()], span);
        let mut due = timer.due.clone();
        due.push(Clause::Where(builtin(Builtin::Equal, [timer.at.clone(), named(instant)], span)));
        let mut statements = vec![Stmt { kind: StmtKind::Choose(due), span }];
        let remember = assign(&timer.fired, timer.with_key(self.still_wanted(&timer)));
        let put_off = timer
            .leeway
            .as_ref()
            .map(|(within, keys)| (within.clone(), assign(keys, timer.with_key(named(keys)))));
        let fire = block([remember, timer.body], span);
        match put_off {
            None => statements.push(fire),
            Some((within, put_off)) => {
                let (fires, span) = (self.invent(within.span), within.span);
                let deadline = builtin(Builtin::Add, [named(instant), within], span);
                let choice = StmtKind::Choice(vec![skip(span), assign(&fires, truth(false, span))]);
                statements.extend([
                    declare(&fires, truth(true, span), true),
                    if_else(
                        builtin(Builtin::Less, [now(span), deadline], span),
                        Stmt { kind: choice, span },
                        None,
                        span,
                    ),
                    if_else(named(&fires), fire, Some(put_off), span),
                ]);
            }
        }
        let body = block(statements, span);
        if is_alone {
            return body;
        }
        Stmt { kind: StmtKind::Any { variables: Vec::new(), condition, body: body.into() }, span }
    }

    /// The keys that have fired, without the instance's earlier ones: a timer that repeats would
    /// otherwise leave one behind each time.
    fn still_wanted(&mut self, timer: &Timer) -> Expr {
        let span = timer.name.span;
        let old = self.invent(span);
        let compare = |how, part| {
            builtin(how, [named(&old), timer.key.clone()].map(|key| field(key, part, span)), span)
        };
        let is_earlier = all_of(vec![compare(Builtin::Equal, 1), compare(Builtin::Less, 0)], span);
        let clauses =
            vec![Clause::For(old.clone(), named(&timer.fired)), Clause::Where(not(is_earlier))];
        over(Gather::Set, clauses, named(&old))
    }
}
