//! Blocks and statements.

use reqwright_model::Span;
use reqwright_model::syntax::{Deadline, Declared, Expr, Order, Stmt, StmtKind};

use super::build::{after, block, builtin, enclosed, integer, skip, tagged, truth, while_loop};
use super::condition::{Part, conjunction, lets, runs};
use super::expression::arithmetic;
use super::{Lowerer, Place};
use crate::ast::{self, Arithmetic, ExprKind, Generator, StmtKind as Written};

impl Lowerer<'_> {
    pub(super) fn block(&mut self, written: &ast::Block) -> Stmt {
        let statements = self.scoped(|lowerer| lowerer.statements(&written.statements));
        tagged(&written.tags, block(statements, written.span))
    }

    pub(super) fn statements(&mut self, written: &[ast::Stmt]) -> Vec<Stmt> {
        written.iter().map(|statement| self.statement(statement)).collect()
    }

    pub(super) fn statement(&mut self, written: &ast::Stmt) -> Stmt {
        let span = written.span;
        if let Written::Step(step) = &written.kind
            && let Some(meant) = step.as_keyword()
            && self.callee(&step.call).is_none()
        {
            return tagged(&written.tags, self.statement(&meant));
        }
        let fits = match self.place {
            Place::Function => self.fits_function(written),
            Place::Timer { is_in_loop } => self.fits_timer(written, is_in_loop),
            Place::Routine => true,
        };
        if !fits {
            return Stmt { kind: StmtKind::Invalid, span };
        }
        let statement =
            self.with_hoisted(span, |lowerer| lowerer.statement_kind(&written.kind, span));
        tagged(&written.tags, statement)
    }

    /// A statement, after what is hoisted out of it.
    pub(super) fn with_hoisted(
        &mut self,
        span: Span,
        lower: impl FnOnce(&mut Self) -> StmtKind,
    ) -> Stmt {
        let inner = (self.place != Place::Function).then(Vec::new);
        let outer = std::mem::replace(&mut self.hoisted, inner);
        let kind = lower(self);
        after(std::mem::replace(&mut self.hoisted, outer).unwrap_or_default(), Stmt { kind, span })
    }

    fn statement_kind(&mut self, written: &Written, span: Span) -> StmtKind {
        match written {
            Written::Assign { target, operator, value } => {
                self.assignment(target, *operator, value, span)
            }
            Written::Let { target, is_mutable, ty, value } => {
                self.local(target, *is_mutable, ty.as_deref(), value)
            }
            Written::If { condition, then, otherwise } => {
                let (parts, then) =
                    self.scoped(|lowerer| (lowerer.condition(condition), lowerer.block(then)));
                let otherwise = otherwise.as_ref().map(|otherwise| self.block(otherwise));
                self.branch(parts, condition.span, then, otherwise).kind
            }
            Written::Match(subject, arms) => self.match_statement(subject, arms).kind,
            Written::While(condition, body) => {
                self.scoped(|lowerer| lowerer.while_loop(condition, body))
            }
            Written::For { generator, order, body } => {
                self.scoped(|lowerer| lowerer.for_loop(generator, *order, body))
            }
            Written::Break => StmtKind::Break,
            Written::Return(value) => {
                StmtKind::Return(value.as_ref().map(|value| self.value(value)))
            }
            Written::Requires(condition) => StmtKind::Requires(self.value(condition)),
            Written::Fails(error, condition) => {
                StmtKind::Fails { error: error.clone(), condition: self.value(condition) }
            }
            Written::Check(condition) => StmtKind::Check(self.value(condition)),
            Written::Ensures(condition) => StmtKind::Ensures(self.value(condition)),
            Written::Choose(generators) => StmtKind::Choose(self.clauses(generators)),
            Written::Either(blocks) => {
                StmtKind::Choice(blocks.iter().map(|each| self.block(each)).collect())
            }
            Written::Optional(body) => StmtKind::Choice(vec![self.block(body), skip(span)]),
            Written::Repeat(count, body) => {
                let (least, most) = self.rounds(count.as_ref(), span);
                StmtKind::Repeat { least, most, body: self.loop_body(body).into() }
            }
            Written::Parallel { parts, relations } => self.parallel(parts, relations),
            Written::Until { body, trigger, handler } => {
                let body = self.block(body).into();
                self.scoped(|lowerer| {
                    let Some(trigger) = lowerer.awaited(trigger) else { return StmtKind::Invalid };
                    let handler = handler
                        .as_ref()
                        .map_or(skip(trigger.span), |handler| lowerer.block(handler));
                    StmtKind::Interrupt { body, trigger, handler: handler.into() }
                })
            }
            Written::Never { forbidden, until } => {
                let steps =
                    self.scoped(|lowerer| lowerer.awaited(forbidden)).zip(self.awaited(until));
                steps.map_or(StmtKind::Invalid, |(forbidden, until)| StmtKind::Never {
                    forbidden,
                    until,
                })
            }
            Written::Owed { body, deadline, is_detached } => {
                self.owed(body, deadline, *is_detached)
            }
            Written::Step(step) => self.step_statement(step),
        }
    }

    fn assignment(
        &mut self,
        target: &ast::Expr,
        operator: Option<Arithmetic>,
        value: &ast::Expr,
        span: Span,
    ) -> StmtKind {
        if !is_place(target) {
            let hint = "assign to a name, `m[key]`, `xs[i]` or `r.field`; a comparison is `==`";
            self.refuse("bad-target", target.span, "this cannot be assigned to", hint);
            return StmtKind::Invalid;
        }
        let (target, mut value) = (self.value(target), self.value(value));
        if let Some(operator) = operator {
            value = builtin(arithmetic(operator), [target.clone(), value], span);
        }
        StmtKind::Assign { target, value }
    }

    fn local(
        &mut self,
        target: &ast::Expr,
        may_change: bool,
        ty: Option<&ast::Type>,
        value: &ast::Expr,
    ) -> StmtKind {
        let owner = if let ExprKind::Let(name) = &target.kind { Some(name) } else { None };
        if let (Some(name), ExprKind::Fresh(of), None, false) = (owner, &value.kind, ty, may_change)
            && self.hoisted.is_some()
        {
            self.declare(&name.text);
            return StmtKind::Fresh { variable: name.clone(), of: of.clone() };
        }
        let (set, value) = (ty.map(|ty| self.ty(ty, owner)), self.value(value));
        let (name, parts) = self.target(target);
        let whole = StmtKind::Let { variable: Declared { name, set }, value, may_change };
        if parts.is_empty() {
            return whole;
        }
        let whole = Stmt { kind: whole, span: target.span };
        StmtKind::Sequence([whole].into_iter().chain(lets(&parts, may_change)).collect())
    }

    fn loop_body(&mut self, body: &ast::Block) -> Stmt {
        let outer = self.place;
        if let Place::Timer { is_in_loop } = &mut self.place {
            *is_in_loop = true;
        }
        let body = self.block(body);
        self.place = outer;
        body
    }

    fn while_loop(&mut self, condition: &ast::Expr, body: &ast::Block) -> StmtKind {
        let test = condition.span;
        let (first, parts) = self.collecting(|lowerer| lowerer.condition(condition));
        let body = self.loop_body(body);
        if first.is_empty() && !runs(&parts) {
            let body = enclosed(lets(&parts, false), body);
            return while_loop(conjunction(parts, test), body);
        }
        let round =
            self.branch(parts, test, body, Some(Stmt { kind: StmtKind::Break, span: test }));
        while_loop(truth(true, test), enclosed(first, round))
    }

    fn for_loop(
        &mut self,
        generator: &Generator,
        order: ast::Order,
        body: &ast::Block,
    ) -> StmtKind {
        let items = self.collection(&generator.source);
        let (variable, parts) = self.target(&generator.target);
        let mut first = lets(&parts, false);
        let body = match &generator.filter {
            Some(filter) => {
                let (hoisted, parts): (_, Vec<Part>) =
                    self.collecting(|lowerer| lowerer.condition(filter));
                first.extend(hoisted);
                let body = self.loop_body(body);
                self.branch(parts, filter.span, body, None)
            }
            None => self.loop_body(body),
        };
        let order = match order {
            ast::Order::Rising => Order::Fixed,
            ast::Order::Any => Order::Any,
            ast::Order::Interleaved => Order::Interleaved,
        };
        StmtKind::For { variable, items, order, body: enclosed(first, body).into() }
    }

    fn rounds(&mut self, count: Option<&ast::Expr>, span: Span) -> (Expr, Option<Expr>) {
        let Some(count) = count else { return (integer(0, span), None) };
        if let ExprKind::Range(least, most) = &count.kind {
            return (self.value(least), most.as_ref().map(|most| self.value(most)));
        }
        let count = self.value(count);
        (count.clone(), Some(count))
    }

    fn owed(&mut self, body: &ast::Block, deadline: &ast::Deadline, is_detached: bool) -> StmtKind {
        let deadline = match deadline {
            ast::Deadline::Before(step) => {
                self.scoped(|lowerer| lowerer.awaited(step)).map(Deadline::Before)
            }
            ast::Deadline::Within(duration) => {
                self.use_time(duration.span);
                Some(Deadline::Within(self.value(duration)))
            }
        };
        let body = match &body.statements[..] {
            [step] if !is_detached => self.statement(step),
            _ => self.block(body),
        };
        deadline.map_or(StmtKind::Invalid, |deadline| StmtKind::Owed {
            body: body.into(),
            deadline,
            is_detached,
        })
    }
}

fn is_place(target: &ast::Expr) -> bool {
    match &target.kind {
        ExprKind::Name(_) => true,
        ExprKind::Field(of, _) => is_place(of),
        ExprKind::Index(of, index) => is_place(of) && !matches!(index.kind, ExprKind::Range(..)),
        _ => false,
    }
}
