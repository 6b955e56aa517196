//! Types as people read them.

use crate::{Carrier, Form, Model, Spelling, Type};

impl Model {
    /// A type in the model's spelling, such as `POW(PID*INTEGER)` or `Seq<Bool>`.
    pub fn show_type(&self, ty: &Type) -> String {
        let Model { spelling, carriers, named_types, .. } = self;
        Speller { spelling: *spelling, carriers, named_types }.spell(ty)
    }
}

pub(super) struct Speller<'a> {
    pub spelling: Spelling,
    pub carriers: &'a [Carrier],
    pub named_types: &'a [(String, Type)],
}

impl Speller<'_> {
    /// A carrier that does not exist is spelt `?`.
    pub fn spell(&self, ty: &Type) -> String {
        let inner = |ty| self.spell(ty);
        let in_words = self.spelling == Spelling::Words;
        let either = |words: &str, symbols| if in_words { words } else { symbols }.to_owned();
        match ty {
            Type::Bool => either("Bool", "BOOL"),
            Type::Int => either("Int", "INTEGER"),
            Type::String => either("String", "STRING"),
            Type::Decimal(places) => format!("Decimal({places})"),
            Type::Real => "Real".to_owned(),
            Type::Duration => "Duration".to_owned(),
            Type::Instant => "Instant".to_owned(),
            Type::Carrier(id) => {
                self.carriers.get(id.index()).map_or("?", |it| &it.name).to_owned()
            }
            Type::Union(union) => match ty.optional() {
                Some(payload) => format!("Option<{}>", inner(payload)),
                None => union.name.clone(),
            },
            Type::Pair(sides) => match &**sides {
                (left, right) if in_words => format!("({}, {})", inner(left), inner(right)),
                (left, right @ Type::Pair(_)) => format!("{}*({})", inner(left), inner(right)),
                (left, right) => format!("{}*{}", inner(left), inner(right)),
            },
            Type::Set(element, form) => match (form, element.sides()) {
                (Form::Sequence, Some((_, item))) if in_words => format!("Seq<{}>", inner(item)),
                (Form::Function, Some((key, value))) if in_words => {
                    format!("Map<{}, {}>", inner(key), inner(value))
                }
                _ if in_words => format!("Set<{}>", inner(element)),
                (Form::Sequence, Some((Type::Int, item))) => format!("seq({})", inner(item)),
                _ => format!("POW({})", inner(element)),
            },
            Type::Record(fields) => {
                if let Some((name, _)) = self.named_types.iter().find(|(_, named)| named == ty) {
                    return name.clone();
                }
                let fields = fields.iter().map(|(name, field)| match ty.is_tuple() {
                    true => self.spell(field),
                    false => format!("{name}: {}", self.spell(field)),
                });
                format!("{}({})", either("", "struct"), fields.collect::<Vec<_>>().join(", "))
            }
        }
    }
}
