//! Values and calls as people read them, in the spelling of their model.

use crate::{
    Call, Form, Integer, Model, OperationId, OperationKind, Spelling, Type, Value, VarId, Variant,
};

/// The units of time, from the longest, in milliseconds.
pub const TIME_UNITS: [(&str, u32); 5] =
    [("d", 86_400_000), ("h", 3_600_000), ("min", 60_000), ("s", 1_000), ("ms", 1)];

/// A number of units of the last place, written with its point.
pub fn show_decimal(units: &Integer, places: u8) -> String {
    let (text, places) = (units.to_string(), usize::from(places));
    let (sign, digits) = text.split_at(usize::from(text.starts_with('-')));
    let digits = format!("{digits:0>width$}", width = places + 1);
    let (whole, fraction) = digits.split_at(digits.len() - places);
    format!("{sign}{whole}{}{fraction}", if places == 0 { "" } else { "." })
}

fn show_duration(milliseconds: &Integer) -> String {
    let fits = |&(_, size): &(&str, u32)| {
        !milliseconds.is_zero() && (milliseconds % Integer::from(size)).is_zero()
    };
    let (unit, size) = TIME_UNITS.into_iter().find(fits).unwrap_or(("s", 1));
    format!("{}{unit}", milliseconds / size)
}

fn list(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().collect::<Vec<_>>().join(", ")
}

impl Model {
    pub fn show(&self, value: &Value, ty: &Type) -> String {
        let in_words = self.spelling == Spelling::Words;
        match (value, ty) {
            (Value::Bool(truth), _) if in_words => truth.to_string(),
            (Value::Bool(truth), _) => truth.to_string().to_uppercase(),
            (Value::Int(units), Type::Decimal(places)) => show_decimal(units, *places),
            (Value::Int(time), Type::Duration | Type::Instant) => show_duration(time),
            (Value::Int(number), _) => number.to_string(),
            (Value::Real(number), _) => number.to_string(),
            (Value::String(text), _) => format!("{text:?}"),
            (Value::Member(carrier, index), _) => self[*carrier].member_name(*index),
            (Value::Pair(pair), Type::Pair(sides)) => {
                let (left, right) = (self.show(&pair.0, &sides.0), self.show(&pair.1, &sides.1));
                format!("({left}{}{right})", if in_words { ", " } else { " |-> " })
            }
            (Value::Set(set), Type::Set(element, form)) => self
                .show_in_form(value, element, *form)
                .unwrap_or_else(|| format!("{{{}}}", self.show_all(set, element))),
            (Value::Record(values), Type::Record(fields)) => {
                let shown = self.show_fields(values, fields);
                match self.name_of(ty) {
                    _ if ty.is_tuple() => format!("({shown})"),
                    _ if !in_words => format!("rec({shown})"),
                    Some(name) => format!("{name} {{ {shown} }}"),
                    None => format!("{{ {shown} }}"),
                }
            }
            (Value::Variant(index, values), Type::Union(union)) => {
                match &union.variants[*index as usize] {
                    Variant { name, fields } if fields.is_empty() => name.clone(),
                    Variant { name, fields } => {
                        format!("{name}({})", self.show_fields(values, fields))
                    }
                }
            }
            _ => format!("{value:?}"),
        }
    }

    fn show_in_form(&self, set: &Value, element: &Type, form: Form) -> Option<String> {
        let (keys, items) = element.sides()?;
        match form {
            Form::Sequence => Some(format!("[{}]", self.show_all(set.as_sequence()?, items))),
            Form::Function if self.spelling == Spelling::Words => {
                let entry =
                    |(key, item)| format!("{}: {}", self.show(key, keys), self.show(item, items));
                Some(format!("{{{}}}", list(set.as_function()?.into_iter().map(entry))))
            }
            Form::Function | Form::Set => None,
        }
    }

    fn show_all<'a>(&self, values: impl IntoIterator<Item = &'a Value>, ty: &Type) -> String {
        list(values.into_iter().map(|value| self.show(value, ty)))
    }

    fn show_fields(&self, values: &[Value], fields: &[(String, Type)]) -> String {
        list(fields.iter().zip(values).map(|((name, ty), value)| {
            let shown = self.show(value, ty);
            if name.starts_with(|c: char| c.is_ascii_digit()) {
                shown
            } else {
                format!("{name}: {shown}")
            }
        }))
    }

    /// A variable with its value, such as `count = 3`.
    pub fn show_binding(&self, variable: VarId, value: &Value) -> String {
        format!("{} = {}", self[variable].name, self.show(value, &self[variable].ty))
    }

    /// A call such as `admit(p1)` or `sensor(North).read()`.
    pub fn show_call(&self, call: &Call) -> String {
        let arguments = call.arguments.iter().zip(&self[call.operation].parameters);
        let arguments: Vec<_> = arguments.map(|(v, &p)| self.show(v, &self[p].ty)).collect();
        self.spell_call(call.operation, &arguments)
    }

    /// A call with these texts for its arguments.
    pub fn spell_call(&self, operation: OperationId, arguments: &[String]) -> String {
        let operation = &self[operation];
        let Some(actor) = operation.actor().map(|actor| &self[actor]) else {
            return match operation.kind {
                OperationKind::Return(_) => "return".to_owned(),
                _ => format!("{}({})", operation.name, arguments.join(", ")),
            };
        };
        let (keys, own) = arguments.split_at(actor.keys);
        let keys = if keys.is_empty() { String::new() } else { format!("({})", keys.join(", ")) };
        format!("{}{keys}.{}({})", actor.name, operation.method(), own.join(", "))
    }

    /// One result alone, several with their names, none as empty text, a refusal as `fails E`.
    pub fn show_results(&self, operation: OperationId, results: &[Option<Value>]) -> String {
        let operation = &self[operation];
        if let Some(refusal) = operation.refusal(results) {
            return format!("fails {}", self.show(refusal, &self[operation.results[0]].ty));
        }
        let first = usize::from(operation.can_fail);
        let seen = operation.results.iter().zip(results).skip(first);
        let shown = list(seen.filter_map(|(&result, value)| {
            let shown = self.show(value.as_ref()?, &self[result].ty);
            let is_alone = results.len() == first + 1;
            Some(if is_alone { shown } else { format!("{} = {shown}", self[result].name) })
        }));
        match results.first() {
            Some(Some(outcome)) if shown.is_empty() => {
                self.show(outcome, &self[operation.results[0]].ty)
            }
            _ => shown,
        }
    }
}
