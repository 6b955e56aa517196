//! The types of expressions.

use std::collections::BTreeMap;

use super::Inference;
use super::deferred::Question;
use super::mismatch::Typed;
use super::scope::Symbol;
use super::signature::Signature;
use super::unify::{Term, Ty};
use super::widening::Operand;
use crate::syntax::{Expr, ExprKind, Former, Name, Primitive};
use crate::{Binder, Diagnostic, Op, Role, Span};

impl<'a> Inference<'a, '_> {
    pub(super) fn predicate(&mut self, expr: &'a Expr) {
        self.expr_of_type(expr, Ty::BOOL);
    }

    pub(super) fn expr_of_type(&mut self, expr: &'a Expr, expected: Ty) {
        let found = self.operand(expr, Some(expected));
        self.convert(found, expected, None);
    }

    pub(super) fn expr(&mut self, expr: &'a Expr) -> Typed {
        self.operand(expr, None).typed()
    }

    /// `hint` is the type that its place suggests, which literals and members take if they can.
    pub(super) fn operand(&mut self, expr: &'a Expr, hint: Option<Ty>) -> Operand<'a> {
        let hint = hint.filter(|&hint| !self.facts.types.is_unknown(hint));
        self.depth += 1;
        let ty = self.infer(expr, hint).unwrap_or_else(|| self.facts.types.unknown());
        self.depth -= 1;
        self.facts.type_of.insert(expr, ty);
        self.revisit_deferred();
        Operand { expr, ty }
    }

    /// `None` after an error.
    fn infer(&mut self, expr: &'a Expr, hint: Option<Ty>) -> Option<Ty> {
        match &expr.kind {
            ExprKind::Invalid => {
                self.report.failed = true;
                None
            }
            ExprKind::Bool(_) => Some(Ty::BOOL),
            ExprKind::Int(_) => Some(Ty::INT),
            ExprKind::String(_) => Some(Ty::STRING),
            ExprKind::Name(name) if self.means_member(name, hint) => {
                self.member(expr, None, name, expr.span, &[], hint)
            }
            ExprKind::Name(name) => self.look_up(name, expr.span).map(|s| self.refer(expr, s)),
            ExprKind::Old(name) => self.old_value(name, expr.span).map(|s| self.refer(expr, s)),
            ExprKind::All(primitive) => {
                let element = match *primitive {
                    Primitive::Bool => Ty::BOOL,
                    Primitive::Int => Ty::INT,
                    Primitive::String | Primitive::Char => Ty::STRING,
                    Primitive::Decimal(places) => self.facts.types.decimal(places),
                    Primitive::Real => Ty::REAL,
                    Primitive::Duration => Ty::DURATION,
                    Primitive::Instant => Ty::INSTANT,
                };
                Some(self.facts.types.set(element))
            }
            ExprKind::Op(op, operands) => self.operator(expr, &[*op], operands),
            ExprKind::Overloaded(ops, operands) => self.operator(expr, ops, operands),
            ExprKind::Record(fields) => self.record(fields, |this, value| this.expr(value).ty),
            ExprKind::Records(fields) => {
                let record = self.record(fields, |this, set| this.element_of(set))?;
                Some(self.facts.types.set(record))
            }
            ExprKind::Field(record, field) => {
                let record = self.expr(record);
                Some(self.ask(expr, Question::Field { record, field }))
            }
            ExprKind::Bind { binder, variables, condition, body } => {
                Some(self.scoped(|this| this.binding(*binder, variables, condition, body)))
            }
            ExprKind::Decimal(_, places) => Some(self.facts.types.decimal(*places)),
            ExprKind::Duration(_) => Some(Ty::DURATION),
            ExprKind::Now => Some(Ty::INSTANT),
            ExprKind::Undefined => None,
            ExprKind::AtCall(value) => {
                if !self.context.has_old_values {
                    let message = "`old` stands only in the body of an operation or an event";
                    let error = Diagnostic::error("misplaced-old-value", expr.span, message);
                    self.report
                        .add(error.with_hint("keep the earlier value with `let`, or pass it in"));
                }
                Some(self.operand(value, hint).ty)
            }
            ExprKind::Builtin(builtin, operands) => self.builtin(expr, *builtin, operands, hint),
            ExprKind::Call(name, arguments) => self.call(expr, name, arguments, hint),
            ExprKind::Member(member, fields) => {
                let Name { text, span } = &member.name;
                self.member(expr, member.of.as_ref(), text, *span, fields, hint)
            }
            ExprKind::Is(value, member, count) => {
                let fields = self.fields_of_matched(expr, value, member)?.len();
                let Name { text, span } = &member.name;
                self.count(text, *span, fields, count.unwrap_or(fields), "field")
                    .then_some(Ty::BOOL)
            }
            ExprKind::Tupled(value, count) => {
                let value = self.expr(value);
                Some(self.ask(expr, Question::Tuple { value, count: *count }))
            }
            ExprKind::Payload { value, member, index, count } => {
                let fields = self.fields_of_matched(expr, value, member)?;
                let Name { text, span } = &member.name;
                self.count(text, *span, fields.len(), *count, "field").then(|| fields[*index].1)
            }
            ExprKind::Construct { record, base, fields } => {
                self.construct(record, base.as_deref(), fields)
            }
            ExprKind::Let { variable, value, body } => self.scoped(|this| {
                let ty = this.type_of_value(variable.set.as_ref(), value);
                this.bind(&variable.name, ty);
                Some(this.operand(body, hint).ty)
            }),
            ExprKind::Over { gather, clauses, body } => self.scoped(|this| {
                this.clauses(clauses);
                this.gather(*gather, body, hint)
            }),
            ExprKind::Type(former, parts) => self.former(*former, parts, expr.span),
            ExprKind::Where { variable, set, condition } => self.scoped(|this| {
                let element = this.element_of(set);
                this.bind(variable, element);
                this.predicate(condition);
                Some(this.facts.types.set(element))
            }),
        }
    }

    /// An unknown if no type is written.
    pub(super) fn written_type(&mut self, set: Option<&'a Expr>) -> Ty {
        match set {
            Some(set) => self.element_of(set),
            None => self.facts.types.unknown(),
        }
    }

    /// The type that is written, which the value must fit, or else that of the value.
    pub(super) fn type_of_value(&mut self, set: Option<&'a Expr>, value: &'a Expr) -> Ty {
        let ty = self.written_type(set);
        self.expr_of_type(value, ty);
        ty
    }

    fn former(&mut self, former: Former, parts: &'a [Expr], span: Span) -> Option<Ty> {
        let parts: Vec<_> = parts.iter().map(|part| self.element_of(part)).collect();
        let types = &mut self.facts.types;
        let element = match (former, &parts[..]) {
            (Former::Set, &[element]) => types.set(element),
            (Former::Sequence, &[item]) => types.add(Term::Sequence(item)),
            (Former::Map, &[key, value]) => types.add(Term::Map(key, value)),
            (Former::Option, &[payload]) => types.option(payload),
            (Former::Tuple, _) => types.tuple(parts),
            _ => {
                let expected = if former == Former::Map { "two types" } else { "one type" };
                let message = format!("this takes {expected} between `<` and `>`");
                self.report.add(Diagnostic::error("operand-count", span, message));
                return None;
            }
        };
        Some(types.set(element))
    }

    fn refer(&mut self, expr: &'a Expr, symbol: Symbol) -> Ty {
        self.facts.meaning_of.insert(expr, symbol.meaning);
        symbol.ty
    }

    fn old_value(&mut self, name: &str, span: Span) -> Option<Symbol> {
        if let Some(&symbol) = self.old_values.get(name) {
            return symbol;
        }
        let message = format!("`{name}` has no old value here");
        let hint = format!(
            "an old value belongs in a predicate that gives `{name}` its new one; \
             elsewhere, write plain `{name}`"
        );
        self.report.add(Diagnostic::error("misplaced-old-value", span, message).with_hint(hint));
        None
    }

    /// The type of the set's elements.
    pub(super) fn element_of(&mut self, set: &'a Expr) -> Ty {
        let found = self.expr(set);
        let element = self.facts.types.unknown();
        let expected = self.facts.types.set(element);
        if !self.in_words() {
            self.expect(expected, found, None);
        } else if !self.facts.types.unify(expected, found.ty) {
            let message = format!("expected a type, found a value of {}", self.describe(found.ty));
            let error = Diagnostic::error("type-mismatch", found.span, message);
            self.report.add(error.with_hint("a range such as `0..9` is a type, and so is any set"));
        }
        element
    }

    fn operator(&mut self, expr: &'a Expr, ops: &[Op], operands: &'a [Expr]) -> Option<Ty> {
        if let [op @ (Op::And | Op::Or)] = ops {
            // Each part types the next, and each may have a fault of its own.
            operands.iter().for_each(|operand| self.predicate(operand));
            self.facts.op_of.insert(expr, *op);
            return Some(Ty::BOOL);
        }
        let operands = operands.iter().map(|operand| self.expr(operand)).collect();
        self.choose_signature(expr, ops, operands)
    }

    fn choose_signature(&mut self, expr: &'a Expr, ops: &[Op], operands: Vec<Typed>) -> Option<Ty> {
        let count = operands.len();
        let signatures: Vec<_> = ops.iter().flat_map(|&op| Signature::all(op, count)).collect();
        match signatures[..] {
            [] => {
                let message = format!("this operator does not take {count} operands");
                self.report.add(Diagnostic::error("operand-count", expr.span, message));
                None
            }
            [only] => self.apply(expr, only, &operands),
            _ => Some(self.ask(expr, Question::Overload { signatures, operands })),
        }
    }

    /// The result's type; `None` after reporting the first operand that does not fit.
    pub(super) fn apply(
        &mut self,
        expr: &'a Expr,
        signature: Signature,
        operands: &[Typed],
    ) -> Option<Ty> {
        self.facts.op_of.insert(expr, signature.op);
        let instance = signature.instantiate(operands.len(), &mut self.facts.types);
        let mut pairs: Vec<_> = instance.operands.into_iter().zip(operands).collect();
        if signature.op == Op::Member {
            // People take the set as given, and the member as the slip.
            pairs.reverse();
        }
        let mut previous = None;
        for (expected, &found) in pairs {
            let fixed = [Ty::BOOL, Ty::INT, Ty::STRING].contains(&expected);
            if !self.expect(expected, found, previous.filter(|_| !fixed)) {
                return None;
            }
            previous = Some(found);
        }
        Some(instance.result)
    }

    fn record(
        &mut self,
        fields: &'a [(Name, Expr)],
        field_type: impl Fn(&mut Self, &'a Expr) -> Ty,
    ) -> Option<Ty> {
        let mut sorted = BTreeMap::new();
        for (name, value) in fields {
            let ty = field_type(self, value);
            if let Some((_, first)) = sorted.insert(&name.text, (ty, name.span)) {
                self.report.duplicate(name, first);
            }
        }
        let distinct = sorted.len() == fields.len();
        let sorted = sorted.into_iter().map(|(name, (ty, _))| (name.clone(), ty)).collect();
        distinct.then(|| self.facts.types.add(Term::Record(sorted)))
    }

    fn binding(
        &mut self,
        binder: Binder,
        variables: &'a [Name],
        condition: &'a Expr,
        body: &'a Expr,
    ) -> Ty {
        self.declare_all(variables, Role::Bound);
        self.predicate(condition);
        let body = self.expr(body);
        let ty = match binder {
            Binder::Let => return body.ty,
            Binder::Collect => return self.facts.types.set(body.ty),
            Binder::ForAll | Binder::Exists => Ty::BOOL,
            Binder::Sum | Binder::Product => Ty::INT,
        };
        self.expect(ty, body, None);
        ty
    }
}
