//! Types as people read them.

use crate::{CarrierId, Form, Model, Type};

impl Model {
    /// A type as B spells it, such as `POW(PID*INTEGER)` or `seq(BOOL)`.
    pub fn show_type(&self, ty: &Type) -> String {
        spell(ty, &|carrier| &self[carrier].name)
    }
}

pub(super) fn spell<'a>(ty: &Type, name_of: &impl Fn(CarrierId) -> &'a str) -> String {
    let inner = |ty| spell(ty, name_of);
    match ty {
        Type::Bool => "BOOL".to_owned(),
        Type::Int => "INTEGER".to_owned(),
        Type::String => "STRING".to_owned(),
        Type::Carrier(carrier) => name_of(*carrier).to_owned(),
        Type::Pair(sides) => match &**sides {
            (left, right @ Type::Pair(_)) => format!("{}*({})", inner(left), inner(right)),
            (left, right) => format!("{}*{}", inner(left), inner(right)),
        },
        Type::Set(element, form) => match element.sides() {
            Some((Type::Int, item)) if *form == Form::Sequence => format!("seq({})", inner(item)),
            _ => format!("POW({})", inner(element)),
        },
        Type::Record(fields) => {
            let fields = fields.iter().map(|(name, ty)| format!("{name}: {}", inner(ty)));
            format!("struct({})", fields.collect::<Vec<_>>().join(", "))
        }
        _ => unimplemented!(),
    }
}
