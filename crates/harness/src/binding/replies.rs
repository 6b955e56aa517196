//! What a stand-in returns or raises for each answer that the test gives.

use reqwright_model::{Operation, Type, Value};
use serde_json::json;

use super::variants::Ways;
use super::{Dialect, Writer};
use crate::config::{OperationConfig, constants_of};
use crate::constants::errors;
use crate::description::{Hint, Scalar};
use crate::names::{alike, mentions, stem, words};
use crate::protocol::Answer;
use crate::{SetupError, error};

pub struct Replies<'m> {
    operation: &'m Operation,
    hint: Option<Hint>,
    /// The errors, and the results that are not simply returned.
    special: Vec<(Value, Answer)>,
    /// How each is given, for people to read.
    pub notes: Vec<String>,
}

impl<'m> Replies<'m> {
    pub fn bind(
        writer: &Writer<'m>,
        operation: &'m Operation,
        config: &OperationConfig,
        hint: Option<&Hint>,
    ) -> Result<Self, SetupError> {
        let model = writer.codec.model;
        let mut this =
            Self { operation, hint: hint.cloned(), special: Vec::new(), notes: Vec::new() };
        let errors = errors(model, operation);
        let (result, constants) = match operation.results[usize::from(operation.can_fail)..] {
            [only] => (Some(&model[only].ty), constants_of(model, &model[only].ty)),
            _ => (None, Vec::new()),
        };
        let is_lone = errors.len() + constants.len() == 1;
        for (index, name) in errors {
            let Type::Carrier(carrier) = model[operation.results[0]].ty else { continue };
            let (answer, note) = configured(writer, config, &name)?
                .or_else(|| this.exception(writer, &name, is_lone))
                .unwrap_or_else(|| {
                    let answer = Answer::Throw { throw: name.clone(), class: None };
                    (answer, format!("raises a new exception `{name}`"))
                });
            this.add(Value::Member(carrier, index), &name, answer, note);
        }
        for (name, value) in constants {
            if let Some((answer, note)) = configured(writer, config, &name)? {
                this.add(value, &name, answer, note);
            }
        }
        if let Some(ty @ Type::Union(union)) = result
            && ty.optional().is_none()
            && writer.dialect == Dialect::Tagged
        {
            let surroundings = &writer.surroundings;
            this.variants(writer, &Ways { union, hint, surroundings, may_be_none: true }, is_lone)?;
        }
        Ok(this)
    }

    fn add(&mut self, value: Value, name: &str, answer: Answer, note: String) {
        self.special.push((value, answer));
        self.notes.push(format!("`{name}` {note}"));
    }

    fn variants(&mut self, writer: &Writer, ways: &Ways, is_lone: bool) -> Result<(), SetupError> {
        for (at, variant) in ways.union.variants.iter().enumerate() {
            let (name, value) = (&variant.name, Value::Variant(at as u32, Vec::new()));
            if self.special.iter().any(|(special, _)| *special == value) {
                continue;
            }
            if variant.fields.is_empty() && ways.declared(at).is_none() {
                if let Some((answer, note)) = self.exception(writer, name, is_lone) {
                    self.add(value, name, answer, note);
                    continue;
                }
                let leaves_no_room = |hint: &Hint| hint.scalar().is_some_and(|s| s != Scalar::Str);
                if ways.hint.is_some_and(|hint| hint.options().iter().all(leaves_no_room)) {
                    return Err(SetupError::new(format!(
                        "the return annotation for `{operation}` has no room for `{name}`, and no \
                         exception is named like it; set `raises` or `returns` under \
                         `[bindings.operations.\"{operation}\"]` in reqwright.toml",
                        operation = self.operation.name
                    )));
                }
            }
            self.notes.push(format!("`{name}` is {}", ways.of(at).describe()));
        }
        Ok(())
    }

    /// The exception of the target's own that is named most like `name`.
    fn exception(&self, writer: &Writer, name: &str, is_lone: bool) -> Option<(Answer, String)> {
        let context = words(&self.operation.name);
        let roots = |name: &str, without: &[String]| -> String {
            let words = words(stem(name));
            words.iter().filter(|word| !without.contains(word)).map(|word| root(word)).collect()
        };
        let (whole, wanted) = (roots(name, &[]), roots(name, &context));
        let rank = |class: &str| {
            let own = roots(class, &context);
            let names_source = self.operation.name.split('.').any(|part| mentions(class, part));
            let signs = [
                alike(stem(class), stem(name)),
                names_source && own == wanted,
                roots(class, &[]) == whole,
                // `SensorError`, if a sensor has only one way to go wrong.
                names_source && is_lone && matches!(&*own, "" | "fail" | "fault"),
            ];
            signs.iter().position(|&holds| holds)
        };
        let exceptions = writer.surroundings.exceptions.iter();
        let ranked = exceptions.filter_map(|exception| Some((rank(&exception.0)?, exception)));
        let (_, (own, class)) = ranked.min_by_key(|&(rank, _)| rank)?;
        let answer = Answer::Throw { throw: name.to_owned(), class: Some(class.clone()) };
        Some((answer, format!("raises `{own}`")))
    }

    pub fn answer(&self, writer: &Writer, results: &[Value]) -> Answer {
        let model = writer.codec.model;
        let first = usize::from(self.operation.can_fail);
        let error = results[..first].iter().find(|it| !matches!(it, Value::Member(_, 0)));
        let decisive = error.or(results.get(first));
        if let Some((_, answer)) = self.special.iter().find(|(it, _)| Some(it) == decisive) {
            return answer.clone();
        }
        if let Some(&Value::Member(carrier, index)) = error {
            return Answer::Throw { throw: model[carrier].member_name(index), class: None };
        }
        let variables = self.operation.results[first..].iter().map(|&result| &model[result]);
        let parts: Vec<_> = results[first..].iter().zip(variables).collect();
        let value = match parts[..] {
            [] => json!(null),
            [(value, variable)] => writer.write(value, &variable.ty, self.hint.as_ref()),
            _ => {
                let parts = parts.iter().map(|&(value, it)| (it.name.as_str(), value, &it.ty));
                writer.write_several(&parts.collect::<Vec<_>>(), self.hint.as_ref())
            }
        };
        Answer::Return { value }
    }
}

/// What `Failed` and `Failure` have in common.
fn root(word: &str) -> &str {
    let shorter = ["ed", "ure", "ing", "e"].iter().find_map(|ending| word.strip_suffix(ending));
    shorter.filter(|root| root.len() > 2).unwrap_or(word)
}

fn configured(
    writer: &Writer,
    config: &OperationConfig,
    name: &str,
) -> Result<Option<(Answer, String)>, SetupError> {
    if let Some(value) = config.literal(name) {
        let note = if value.is_null() { "`None`".to_owned() } else { format!("`{value}`") };
        return Ok(Some((Answer::Return { value }, format!("is {note}, as in reqwright.toml"))));
    }
    let Some(throw) = config.raises.get(name).cloned() else { return Ok(None) };
    let class = writer.surroundings.named.get(&throw).cloned();
    if class.is_none() && writer.dialect == Dialect::Tagged {
        let known = writer.surroundings.exceptions.iter().map(|(name, _)| name.as_str());
        return Err(SetupError::new(format!(
            "`raises` in reqwright.toml names `{throw}`, which is no exception that the target \
             has; {}",
            error::suggest(&throw, known, "write it with its module, as in `socket.timeout`")
        )));
    }
    let note = format!("raises `{throw}`, as in reqwright.toml");
    Ok(Some((Answer::Throw { throw, class }, note)))
}
