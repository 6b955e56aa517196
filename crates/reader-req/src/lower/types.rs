//! Types, as the sets of their values.

use reqwright_model::Span;
use reqwright_model::syntax::{Declared, Expr, ExprKind, Former, Name, Primitive};

use super::Lowerer;
use super::build::named;
use crate::ast::{self, ExprKind as Written};
use crate::words;

const VALUE: &str = "value";

impl Lowerer<'_> {
    /// An expression in a place that takes a collection, where `(A, B)` is a type.
    pub(super) fn collection(&mut self, written: &ast::Expr) -> Expr {
        let Written::Tuple(parts) = &written.kind else { return self.value(written) };
        let parts = parts.iter().map(|part| self.collection(part)).collect();
        Expr { kind: ExprKind::Type(Former::Tuple, parts), span: written.span }
    }

    pub(super) fn generic(&mut self, name: &Name, arguments: &[ast::Expr], span: Span) -> ExprKind {
        let (former, count, form) = match name.text.as_str() {
            "Option" => (Former::Option, 1, "write `Option<T>`"),
            "Set" => (Former::Set, 1, "write `Set<T>`"),
            "Seq" => (Former::Sequence, 1, "write `Seq<T>`"),
            "Map" => (Former::Map, 2, "write `Map<K, V>`"),
            other => {
                let hint = words::name_advice(other)
                    .unwrap_or("the types that take others are `Option`, `Set`, `Seq` and `Map`");
                let message = format!("there is no type `{other}<…>`");
                return self.refuse("unknown-name", name.span, &message, hint);
            }
        };
        if arguments.len() != count {
            let message = format!("`{}` takes {}", name.text, ["one type", "two types"][count - 1]);
            return self.refuse("arity", span, &message, form);
        }
        ExprKind::Type(former, arguments.iter().map(|part| self.collection(part)).collect())
    }

    pub(super) fn decimal_type(&mut self, arguments: &[ast::Expr], span: Span) -> ExprKind {
        if let [ast::Expr { kind: Written::Int(places), .. }] = arguments
            && let Ok(places) = u8::try_from(places)
        {
            return ExprKind::All(Primitive::Decimal(places));
        }
        let message = "`Decimal` takes its number of places, in digits and at most 255";
        self.refuse("bad-type", span, message, "write `Decimal(2)`")
    }

    /// In its `where`, the value is called `value`, and also `owner` if that is given.
    pub(super) fn ty(&mut self, ty: &ast::Type, owner: Option<&Name>) -> Expr {
        let variable = Name { text: VALUE.to_owned(), span: ty.values.span };
        self.narrowed(ty, variable, owner.map(|owner| owner.text.as_str()))
    }

    /// Declares a field or a parameter, for those after it.
    pub(super) fn field(&mut self, ast::Field { name, ty }: &ast::Field) -> (Name, Expr) {
        if name.text.starts_with(|letter: char| letter.is_ascii_digit()) {
            return (name.clone(), self.ty(ty, None));
        }
        let set = self.narrowed(ty, name.clone(), Some(VALUE).filter(|name| !self.is_value(name)));
        self.declare(&name.text);
        (name.clone(), set)
    }

    pub(super) fn fields(&mut self, fields: &[ast::Field]) -> Vec<(Name, Expr)> {
        self.scoped(|lowerer| fields.iter().map(|field| lowerer.field(field)).collect())
    }

    pub(super) fn parameters(&mut self, fields: &[ast::Field]) -> Vec<Declared> {
        let fields = fields.iter().map(|field| self.field(field));
        fields.map(|(name, set)| Declared { name, set: Some(set) }).collect()
    }

    fn narrowed(&mut self, ty: &ast::Type, variable: Name, alias: Option<&str>) -> Expr {
        let set = self.without_hoisting(|lowerer| lowerer.collection(&ty.values));
        let Some(condition) = &ty.narrowing else { return set };
        let condition = self.scoped(|lowerer| {
            if let Some(alias) = alias {
                lowerer.alias(alias, named(&variable));
            }
            lowerer.declare(&variable.text);
            lowerer.without_hoisting(|lowerer| lowerer.value(condition))
        });
        let span = set.span.to(condition.span);
        Expr {
            kind: ExprKind::Where { variable, set: set.into(), condition: condition.into() },
            span,
        }
    }
}
