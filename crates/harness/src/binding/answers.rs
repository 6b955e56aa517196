//! What a method's return or exception means as the results of an operation.

use std::collections::BTreeMap;

use reqwright_model::{Model, Operation, Results, Type, Value, Variable};

use crate::codec::{Decoder, Json, Spread};
use crate::config::named_members;
use crate::error::listed;
use crate::names::{alike, find};
use crate::protocol::Thrown;
use crate::{BindingConfig, Codec, Mismatch, SetupError};

pub struct Answers<'m> {
    results: Vec<Expected<'m>>,
    exceptions: BTreeMap<String, String>,
    /// How many levels of the returned value matter; 0 if none does.
    pub depth: usize,
}

struct Expected<'m> {
    variable: &'m Variable,
    /// What the implementation calls it.
    field: String,
    members: &'m [String],
    /// The member that a normal return stands for.
    normal: Option<Value>,
}

impl Expected<'_> {
    fn member(&self, index: usize) -> Option<Value> {
        let Type::Carrier(carrier) = self.variable.ty else { return None };
        Some(Value::Member(carrier, index as u32))
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.members.iter().position(|member| member == name)
    }

    /// The member that an exception's class is named after.
    fn named_like(&self, class: &str) -> Option<usize> {
        let members = self.members.iter().map(String::as_str);
        let whole = find(class, members.clone()).ok()?;
        whole.or_else(|| find(stem(class), members.map(stem)).ok()?)
    }

    fn decode(&self, codec: &Codec, json: Option<Json>) -> Result<Option<Value>, Mismatch> {
        let mut decoder = Decoder::new(codec);
        let value = match (json, &self.normal) {
            (_, Some(normal)) if json.is_none_or(Json::is_null) => Ok(normal.clone()),
            (Some(json), _) => decoder.decode(json, &self.variable.ty),
            (None, _) => Err(decoder.absent(&self.variable.ty)),
        };
        value.map(Some).map_err(|miss| miss.within(&self.variable.name))
    }
}

impl<'m> Answers<'m> {
    pub(super) fn new(
        model: &'m Model,
        operation: &Operation,
        config: &BindingConfig,
    ) -> Result<Self, SetupError> {
        let own = config.operation(operation);
        let mut results = Vec::new();
        for variable in operation.results.iter().map(|&id| &model[id]) {
            let field = own.results.get(&variable.name).unwrap_or(&variable.name).clone();
            let members = named_members(model, &variable.ty);
            let mut expected = Expected { variable, field, members, normal: None };
            let mut configured = own.normal_outcome.iter().chain(&config.normal_outcome);
            let configured = configured.find_map(|name| expected.position(name));
            let is_usual = |name: &str| alike(name, "ok") || alike(name, "success");
            let usual: Vec<_> = (0..members.len()).filter(|&at| is_usual(&members[at])).collect();
            if configured.is_none() && usual.len() > 1 {
                return Err(SetupError::new(format!(
                    "a normal return from `{}` could be any of {}; set `bindings.normal_outcome` \
                     in reqwright.toml",
                    operation.name,
                    listed(usual.iter().map(|&at| members[at].as_str()))
                )));
            }
            expected.normal =
                configured.or(usual.first().copied()).and_then(|m| expected.member(m));
            results.push(expected);
        }
        let deepest = results.iter().map(|result| depth(&result.variable.ty)).max();
        let depth = deepest.unwrap_or(0) + usize::from(results.len() > 1);
        let exceptions = config.exceptions.clone().into_iter().chain(own.exceptions).collect();
        Ok(Self { results, exceptions, depth })
    }

    pub fn returned(&self, codec: &Codec, json: Json) -> Result<Results, Mismatch> {
        match self.results.as_slice() {
            [] => Ok(Vec::new()),
            [only] => Ok(vec![only.decode(codec, Some(json))?]),
            _ => self.several(codec, json),
        }
    }

    fn several(&self, codec: &Codec, json: Json) -> Result<Results, Mismatch> {
        let mut fields: Vec<_> = self.results.iter().map(|result| result.field.as_str()).collect();
        let whole = json.spread(&fields);
        let Some(outcome) = self.sole_outcome() else {
            return self.decode_all(codec, json, whole?);
        };
        let gives_outcome = whole.as_ref().is_ok_and(|spread| spread.parts[outcome].is_some());
        let mismatch = match whole.and_then(|spread| self.decode_all(codec, json, spread)) {
            Ok(results) => return Ok(results),
            Err(mismatch) => mismatch,
        };

        // The method may have left the outcome out, and then one other result needs no tuple.
        fields.remove(outcome);
        let without_outcome = |mut spread: Spread| {
            spread.parts.insert(outcome, None);
            self.decode_all(codec, json, spread)
        };
        let as_tuple = || json.spread(&fields).and_then(without_outcome);
        let shorter = match fields.len() {
            // A record would ignore the outcome as a spare field.
            1 if gives_outcome
                && matches!(self.results[1 - outcome].variable.ty, Type::Record(_)) =>
            {
                return Err(mismatch);
            }
            1 => without_outcome(Spread { parts: vec![Some(json)], has_others: false })
                .or_else(|bare| as_tuple().or(Err(bare))),
            _ => as_tuple(),
        };
        shorter.map_err(|other| if gives_outcome { mismatch } else { other })
    }

    fn decode_all(&self, codec: &Codec, json: Json, spread: Spread) -> Result<Results, Mismatch> {
        let decode = |(result, part): (&Expected, Option<Json>)| match part {
            // The outcome may be there under another name, and be a failure.
            None if spread.has_others => {
                Err(Mismatch::new(format!("a field `{}`", result.field), json))
            }
            _ => result.decode(codec, part),
        };
        self.results.iter().zip(spread.parts).map(decode).collect()
    }

    fn sole_outcome(&self) -> Option<usize> {
        only((0..self.results.len()).filter(|&at| self.results[at].normal.is_some()))
    }

    /// The results, if the exception stands for an outcome. The most specific class decides.
    pub fn threw(&self, thrown: &Thrown) -> Option<Results> {
        let (at, member) = thrown.classes.iter().find_map(|class| self.outcome_of(class))?;
        let mut results = vec![None; self.results.len()];
        results[at] = self.results[at].member(member);
        Some(results)
    }

    fn outcome_of(&self, class: &str) -> Option<(usize, usize)> {
        let matches = |member: &dyn Fn(&Expected) -> Option<usize>| -> Vec<_> {
            self.results.iter().enumerate().filter_map(|(at, r)| Some((at, member(r)?))).collect()
        };
        let mut found = matches(&|result| result.position(self.exceptions.get(class)?));
        // Every crash has these as base classes.
        if found.is_empty() && !matches!(class, "Exception" | "BaseException") {
            found = matches(&|result| result.named_like(class));
        }
        only(found.iter().copied()).or_else(|| {
            only(found.into_iter().filter(|&(at, _)| self.results[at].normal.is_some()))
        })
    }
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

/// A name without `Error` or `Exception` at its end, unless that is all of it.
fn stem(name: &str) -> &str {
    let without = |suffix: &str| {
        let (start, end) = name.split_at_checked(name.len().checked_sub(suffix.len())?)?;
        (!start.is_empty() && end.eq_ignore_ascii_case(suffix)).then_some(start)
    };
    without("error").or_else(|| without("exception")).unwrap_or(name)
}

fn depth(ty: &Type) -> usize {
    1 + match ty {
        Type::Bool | Type::Int | Type::String | Type::Carrier(_) => 0,
        Type::Pair(sides) => depth(&sides.0).max(depth(&sides.1)),
        Type::Set(element, _) => depth(element),
        Type::Record(fields) => fields.iter().map(|(_, ty)| depth(ty)).max().unwrap_or(0),
        _ => unimplemented!(),
    }
}
