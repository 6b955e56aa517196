//! What a method's return or exception means as the results of an operation.

use std::collections::BTreeMap;

use reqwright_model::{Model, Operation, Results, Type, Value, Variable};

use crate::codec::{Decoder, Json, Shape, Spread};
use crate::config::constants_of;
use crate::error::listed;
use crate::names::{alike, find, only, stem};
use crate::protocol::Thrown;
use crate::{BindingConfig, Codec, Mismatch, SetupError};

pub struct Answers<'m> {
    /// The first result of an operation that can fail. `results` has the others.
    outcome: Option<Expected<'m>>,
    results: Vec<Expected<'m>>,
    exceptions: BTreeMap<String, String>,
    /// How many levels of the returned value matter; 0 if none does.
    pub depth: usize,
}

struct Expected<'m> {
    variable: &'m Variable,
    /// What the implementation calls it.
    field: String,
    /// The values that a name can stand for.
    members: Vec<(String, Value)>,
    /// The members that reqwright.toml says are returned as something else.
    literals: Vec<(serde_json::Value, Value)>,
    /// The member that a normal return stands for.
    normal: Option<Value>,
}

impl Expected<'_> {
    fn member(&self, index: usize) -> Option<Value> {
        Some(self.members.get(index)?.1.clone())
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.members.iter().position(|(member, _)| member == name)
    }

    fn literal(&self, json: Json) -> Option<Value> {
        let is_it = |literal| json.parse::<serde_json::Value>().as_ref() == Some(literal);
        self.literals.iter().find(|(literal, _)| is_it(literal)).map(|(_, value)| value.clone())
    }

    /// The member that a string or an enum member names.
    fn named_by(&self, json: Json) -> Option<Value> {
        match json.shape().ok()? {
            Shape::String(name) => self.member(self.named_like(&name)?),
            Shape::Enum(name, value) => self.named_by(name).or_else(|| self.named_by(value)),
            _ => None,
        }
    }

    /// The member that an exception's class is named after.
    fn named_like(&self, class: &str) -> Option<usize> {
        let members = self.members.iter().map(|(name, _)| name.as_str());
        let whole = find(class, members.clone()).ok()?;
        whole.or_else(|| find(stem(class), members.map(stem)).ok()?)
    }

    fn decode(&self, codec: &Codec, json: Option<Json>) -> Result<Option<Value>, Mismatch> {
        let mut decoder = Decoder::new(codec);
        let value = match (json, &self.normal) {
            (_, Some(normal)) if json.is_none_or(Json::is_null) => Ok(normal.clone()),
            (Some(json), _) => match self.literal(json) {
                Some(value) => Ok(value),
                None => decoder.decode(json, &self.variable.ty),
            },
            (None, _) => Err(decoder.absent(&self.variable.ty)),
        };
        match value {
            // The model has no member left to say whether it is right.
            Err(miss) if miss.is_surplus => Ok(None),
            _ => value.map(Some).map_err(|miss| miss.within(&self.variable.name)),
        }
    }
}

impl<'m> Answers<'m> {
    pub fn new(
        model: &'m Model,
        operation: &Operation,
        config: &BindingConfig,
    ) -> Result<Self, SetupError> {
        let own = config.operation(operation);
        let (mut outcome, mut results) = (None, Vec::new());
        for variable in operation.results.iter().map(|&id| &model[id]) {
            let field = own.results.get(&variable.name).unwrap_or(&variable.name).clone();
            let members = constants_of(model, &variable.ty);
            let literal =
                |(name, value): &(String, Value)| Some((own.literal(name)?, value.clone()));
            let literals = members.iter().filter_map(literal).collect();
            let mut expected = Expected { variable, field, members, literals, normal: None };
            if operation.can_fail && outcome.is_none() {
                expected.normal = Some(expected.members.remove(0).1);
                outcome = Some(expected);
                continue;
            }
            let members = &expected.members;
            let mut configured = own.normal_outcome.iter().chain(&config.normal_outcome);
            let configured = configured.find_map(|name| expected.position(name));
            let is_usual = |name: &str| alike(name, "ok") || alike(name, "success");
            let usual: Vec<_> = (0..members.len()).filter(|&at| is_usual(&members[at].0)).collect();
            if configured.is_none() && usual.len() > 1 && operation.is_by_test() {
                return Err(SetupError::new(format!(
                    "a normal return from `{}` could be any of {}; set `bindings.normal_outcome` \
                     in reqwright.toml",
                    operation.name,
                    listed(usual.iter().map(|&at| members[at].0.as_str()))
                )));
            }
            expected.normal =
                configured.or(usual.first().copied()).and_then(|m| expected.member(m));
            results.push(expected);
        }
        let deepest = results.iter().map(|result| depth(&result.variable.ty)).max();
        let depth =
            deepest.unwrap_or(usize::from(outcome.is_some())) + usize::from(results.len() > 1);
        let exceptions = config.exceptions.clone().into_iter().chain(own.exceptions).collect();
        Ok(Self { outcome, results, exceptions, depth })
    }

    pub fn unseen(&self) -> Results {
        vec![None; self.outcome.iter().len() + self.results.len()]
    }

    fn only_seen(&self, at: usize, value: Option<Value>) -> Results {
        let mut results = self.unseen();
        results[at] = value;
        results
    }

    pub fn returned(&self, codec: &Codec, json: Json) -> Result<Results, Mismatch> {
        let Some(outcome) = &self.outcome else { return self.values(codec, json) };
        let values = self.values(codec, json);
        let has_values = values.as_ref().is_ok_and(|values| !values.is_empty());
        match self.refusal(json, has_values) {
            Some(refusal) => Ok(refusal),
            None => Ok([outcome.normal.clone()].into_iter().chain(values?).collect()),
        }
    }

    /// The results, if a returned value stands for an error. A name does only if it is no result.
    pub fn refusal(&self, json: Json, is_result: bool) -> Option<Results> {
        let outcome = self.outcome.as_ref()?;
        let configured =
            || outcome.member(outcome.position(self.exceptions.get(&*json.as_str()?)?)?);
        let named = || (!is_result).then(|| configured().or_else(|| outcome.named_by(json)))?;
        Some(self.only_seen(0, Some(outcome.literal(json).or_else(named)?)))
    }

    fn values(&self, codec: &Codec, json: Json) -> Result<Results, Mismatch> {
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
        Some(self.only_seen(at, self.all().nth(at)?.member(member)))
    }

    fn all(&self) -> impl Iterator<Item = &Expected<'m>> {
        self.outcome.iter().chain(&self.results)
    }

    fn outcome_of(&self, class: &str) -> Option<(usize, usize)> {
        let matches = |member: &dyn Fn(&Expected) -> Option<usize>| -> Vec<_> {
            self.all().enumerate().filter_map(|(at, r)| Some((at, member(r)?))).collect()
        };
        let mut found = matches(&|result| result.position(self.exceptions.get(class)?));
        // Every crash has these as base classes.
        if found.is_empty() && !matches!(class, "Exception" | "BaseException") {
            found = matches(&|result| result.named_like(class));
        }
        let is_outcome = |at| self.all().nth(at).is_some_and(|result| result.normal.is_some());
        only(found.iter().copied())
            .or_else(|| only(found.into_iter().filter(|&(at, _)| is_outcome(at))))
    }
}

/// How many levels a value of the type may have.
pub fn depth(ty: &Type) -> usize {
    let deepest = |fields: &[(String, Type)]| fields.iter().map(|(_, ty)| depth(ty)).max();
    1 + match ty {
        Type::Pair(sides) => depth(&sides.0).max(depth(&sides.1)),
        Type::Set(element, _) => depth(element),
        Type::Record(fields) => deepest(fields).unwrap_or(0),
        Type::Union(_) if let Some(payload) = ty.optional() => {
            depth(payload) - usize::from(payload.optional().is_none())
        }
        Type::Union(union) => {
            1 + union.variants.iter().filter_map(|it| deepest(&it.fields)).max().unwrap_or(0)
        }
        _ => 0,
    }
}
