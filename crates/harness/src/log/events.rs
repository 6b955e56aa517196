//! From one line of JSON to one entry.

use reqwright_model::{Call, Model, OperationId, Results, Value, VarId, Variable};

use crate::binding::Answers;
use crate::codec::{Decoder, Entries, Json, LogNames, repeated_key};
use crate::error::{excerpt, listed};
use crate::names::{Ambiguous, alike, find, find_beside};
use crate::{BindingConfig, Codec, LogEntry, Mismatch, SetupError};

const EVENT: &str = "event";
const RESULT: &str = "result";
const TIME: &str = "time";
const ERRORS: [&str; 2] = ["error", "throw"];

pub struct Events<'m> {
    codec: Codec<'m>,
    pub names: LogNames,
    /// Each operation under the name of its method, and under its own.
    event_names: Vec<(String, OperationId)>,
    layouts: Vec<Layout<'m>>,
}

/// The fields of one operation's lines.
struct Layout<'m> {
    parameters: Vec<Field<'m>>,
    /// Without the outcome of an operation that can fail.
    results: Vec<Field<'m>>,
    /// For such an operation, what names its errors, and the outcome `ok`.
    outcome: Option<(Answers<'m>, Value)>,
    /// Whether `result` and `time` have their usual meaning, and are not the model's own names.
    has_result: bool,
    has_time: bool,
}

struct Field<'m> {
    /// As configured, or else the variable's.
    name: String,
    variable: &'m Variable,
}

impl<'m> Events<'m> {
    pub fn new(
        model: &'m Model,
        sizes: &[u32],
        config: &BindingConfig,
    ) -> Result<Self, SetupError> {
        let codec = config.codec(model, sizes)?;
        let (mut event_names, mut layouts) = (Vec::new(), Vec::new());
        for (id, operation) in model.operation_ids().zip(&model.operations) {
            let own = config.operation(operation);
            let field = |&id: &VarId| {
                let variable = &model[id];
                let renamed =
                    own.parameters.get(&variable.name).or(own.results.get(&variable.name));
                Field { name: renamed.unwrap_or(&variable.name).clone(), variable }
            };
            let parameters: Vec<_> = operation.parameters.iter().map(field).collect();
            let (outcome, results) = operation.results.split_at(usize::from(operation.can_fail));
            let results: Vec<_> = results.iter().map(field).collect();
            let outcome = match outcome {
                &[it] => {
                    Some((Answers::new(model, operation, config)?, Value::blank(&model[it].ty)))
                }
                _ => None,
            };
            let is_free = |name| !parameters.iter().chain(&results).any(|f| alike(&f.name, name));
            let (has_result, has_time) = (is_free(RESULT), is_free(TIME));
            layouts.push(Layout { parameters, results, outcome, has_result, has_time });
            let actor = operation.actor().map(|actor| format!("{}.", model[actor].name));
            event_names.extend(own.method.map(|method| (actor.unwrap_or_default() + &method, id)));
        }
        for id in model.operation_ids().filter(|&id| !model[id].is_return()) {
            if !event_names.iter().any(|(name, other)| {
                *name == model[id].name || (*other == id && alike(name, &model[id].name))
            }) {
                event_names.push((model[id].name.clone(), id));
            }
        }
        // A method's name alone will do, unless something else has it. Sharing it is an error later.
        let of_actors = event_names.iter().filter(|&&(_, id)| model[id].actor().is_some());
        let bare =
            of_actors.filter_map(|(name, id)| Some((name.split_once('.')?.1.to_owned(), *id)));
        let bare = bare.filter(|(bare, _)| !event_names.iter().any(|(name, _)| alike(name, bare)));
        event_names.extend(bare.collect::<Vec<_>>());
        Ok(Self { names: LogNames::new(&codec), codec, event_names, layouts })
    }

    pub fn read(&mut self, text: &str) -> LogEntry {
        let entry = self.entry(text).unwrap_or_else(LogEntry::Unreadable);
        match entry {
            LogEntry::Event { .. } | LogEntry::WrongResult { .. } => self.names.keep(),
            _ => self.names.forget_recent(),
        }
        entry
    }

    /// The operations whose names stand in quotes in a line that may not be JSON.
    pub fn mentioned(&self, text: &str) -> Vec<OperationId> {
        let is_quoted = |name: &str| text.split('"').any(|part| alike(part, name));
        self.event_names.iter().filter(|(name, _)| is_quoted(name)).map(|&(_, id)| id).collect()
    }

    fn entry(&mut self, text: &str) -> Result<LogEntry, String> {
        let line: Entries = serde_json::from_str(text).map_err(|error| not_json(text, &error))?;
        repeated_key(&line).map_or(Ok(()), Err)?;
        let event = usual_field(&line, EVENT)?.ok_or("the line has no `event` field")?;
        let event = event.as_str().ok_or_else(|| format!("`event` is {event}, not a string"))?;
        let Some(operation) = self.operation(&event)? else {
            return Ok(LogEntry::Undeclared(event.into_owned()));
        };
        let layout = &self.layouts[operation.index()];
        let time = if layout.has_time { usual_field(&line, TIME)? } else { None };
        let time = time.filter(|time| !time.is_null()).map(seconds).transpose()?;

        let mut decoder = Decoder::for_log(&self.codec, &mut self.names);
        let mut arguments = Vec::with_capacity(layout.parameters.len());
        let mut refusal = None;
        for parameter in &layout.parameters {
            let json = layout.find(&line, parameter).map_err(|miss| miss.to_string())?;
            let json = json.ok_or_else(|| missing(&event, parameter))?;
            match parameter.decode(&mut decoder, json) {
                Ok(value) => arguments.push(value),
                Err(mismatch) => drop(refusal.get_or_insert(wrong_type(mismatch)?)),
            }
        }
        if let Some(why) = refusal {
            return Ok(LogEntry::Refused { operation, why });
        }
        let call = Call { operation, arguments };
        Ok(match layout.results(&line, &mut decoder) {
            Ok(results) => LogEntry::Event { call, results, time },
            Err(mismatch) => LogEntry::WrongResult { call, why: wrong_type(mismatch)?, time },
        })
    }

    fn operation(&self, event: &str) -> Result<Option<OperationId>, String> {
        let names = self.event_names.iter().map(|(name, _)| name.as_str());
        let ambiguous = |candidates: Vec<&str>| {
            format!("the event `{}` could be any of {}", excerpt(event), listed(candidates))
        };
        let found = find(event, names)
            .map_err(|Ambiguous(names)| ambiguous(names.iter().map(String::as_str).collect()))?;
        let Some(at) = found else { return Ok(None) };
        let (name, operation) = &self.event_names[at];
        // Several operations may be bound to one method.
        let sharing = self.event_names[at..].iter().filter(|(other, _)| other == name);
        if sharing.clone().nth(1).is_some() {
            return Err(ambiguous(sharing.map(|&(_, id)| &*self.codec.model[id].name).collect()));
        }
        Ok(Some(*operation))
    }
}

impl Layout<'_> {
    fn find<'a>(&self, line: &Entries<'a>, field: &Field) -> Result<Option<Json<'a>>, Mismatch> {
        let siblings = self.parameters.iter().chain(&self.results).map(|f| f.name.as_str());
        for name in field.names() {
            // The event's own name is never an argument or a result.
            let found = find_beside(name, siblings.clone().chain([EVENT]), line.keys())?;
            if let Some(at) = found.filter(|_| name != EVENT) {
                return Ok(Some(line.0[at].1));
            }
        }
        Ok(None)
    }

    fn results(&self, line: &Entries, decoder: &mut Decoder) -> Result<Results, Mismatch> {
        let Some((answers, ok)) = &self.outcome else { return self.values(line, decoder) };
        let field = |name: &str| -> Result<_, Mismatch> {
            let mut own =
                self.parameters.iter().chain(self.results.iter().filter(|_| name != RESULT));
            let at = find(name, line.keys())?.filter(|_| !own.any(|it| alike(&it.name, name)));
            Ok(at.map(|at| line.0[at].1))
        };
        let mut is_normal = false;
        for name in ERRORS {
            match field(name)? {
                Some(json) if matches!(json.text(), "null" | "false" | "\"\"") => is_normal = true,
                Some(json) => {
                    let unknown = || Mismatch::new("an error of the model", json).within(name);
                    return answers.refusal(json, false).ok_or_else(unknown);
                }
                None => {}
            }
        }
        let (values, result) = (self.values(line, decoder), field(RESULT)?);
        let is_seen = values.as_ref().is_ok_and(|values| values.iter().any(Option::is_some));
        if let Some(refusal) = result.and_then(|json| answers.refusal(json, is_seen)) {
            return Ok(refusal);
        }
        is_normal |= is_seen || result.is_some_and(|json| !json.is_null());
        Ok([is_normal.then(|| ok.clone())].into_iter().chain(values?).collect())
    }

    fn values(&self, line: &Entries, decoder: &mut Decoder) -> Result<Results, Mismatch> {
        if self.results.is_empty() {
            return Ok(Vec::new());
        }
        let whole = if self.has_result { find(RESULT, line.keys())? } else { None };
        let whole = whole.map(|at| line.0[at].1);
        let parts = whole
            .filter(|json| self.results.len() > 1 && !json.is_null())
            .map(|json| self.spread(json));
        let parts = parts.transpose()?;
        let mut results = Vec::with_capacity(self.results.len());
        for (at, result) in self.results.iter().enumerate() {
            let mut decode = |json: Option<Json>| {
                let is_seen =
                    |json: &Json| !json.is_null() || result.variable.ty.optional().is_some();
                json.filter(is_seen).map(|json| result.decode(decoder, json)).transpose()
            };
            let alone = whole.filter(|_| self.results.len() == 1);
            let inside = decode(parts.as_ref().map_or(alone, |parts| parts[at]))?;
            let beside = decode(self.find(line, result)?)?;
            if inside.is_some() && beside.is_some() && inside != beside {
                let why = format!("the fields `{RESULT}` and `{}` disagree", result.name);
                return Err(Mismatch::unreadable(why));
            }
            results.push(inside.or(beside));
        }
        Ok(results)
    }

    fn spread<'a>(&self, json: Json<'a>) -> Result<Vec<Option<Json<'a>>>, Mismatch> {
        let names: Vec<_> = self.results.iter().map(|result| result.name.as_str()).collect();
        let spread = json.spread(&names)?;
        if spread.has_others && spread.parts.iter().all(Option::is_none) {
            return Err(Mismatch::new(format!("fields named {}", listed(names)), json));
        }
        Ok(spread.parts)
    }
}

impl Field<'_> {
    /// A log may use the implementation's name, or the model's if that has no other meaning.
    fn names(&self) -> impl Iterator<Item = &str> {
        let own = Some(self.variable.name.as_str()).filter(|&own| own != self.name);
        let own = own.filter(|own| ![RESULT, TIME].iter().any(|usual| alike(own, usual)));
        std::iter::once(self.name.as_str()).chain(own)
    }

    fn decode(&self, decoder: &mut Decoder, json: Json) -> Result<Value, Mismatch> {
        decoder.decode(json, &self.variable.ty).map_err(|miss| miss.within(&self.name))
    }
}

fn usual_field<'a>(line: &Entries<'a>, name: &str) -> Result<Option<Json<'a>>, String> {
    let at = find(name, line.keys()).map_err(|names| Mismatch::from(names).to_string())?;
    Ok(at.map(|at| line.0[at].1))
}

/// What is wrong with the type, or an error if the text could not be understood at all.
fn wrong_type(mismatch: Mismatch) -> Result<String, String> {
    if mismatch.is_unreadable { Err(mismatch.to_string()) } else { Ok(mismatch.to_string()) }
}

fn missing(event: &str, parameter: &Field) -> String {
    match parameter.name.as_str() {
        EVENT => format!(
            "the parameter `{EVENT}` of `{event}` needs a field of its own; rename it under \
             `[bindings.operations]` in reqwright.toml"
        ),
        name => format!("the event `{event}` has no field for its parameter `{name}`"),
    }
}

fn seconds(time: Json) -> Result<f64, String> {
    let seconds = match time.as_str() {
        Some(text) => text.parse::<jiff::Timestamp>().ok().map(|at| at.as_duration().as_secs_f64()),
        None => time.text().parse().ok().filter(|number: &f64| number.is_finite()),
    };
    seconds.ok_or_else(|| {
        format!("`time` is {time}; give a number, or a date such as \"2024-05-01T12:00:00Z\"")
    })
}

fn not_json(text: &str, error: &serde_json::Error) -> String {
    let is_object = text.starts_with('{');
    if is_object && error.is_eof() {
        "the line is cut off; each line must hold one whole JSON object".to_owned()
    } else if is_object {
        format!("the line is not valid JSON at column {}", error.column())
    } else if text.contains([',', ';', '\t']) && !text.contains(['{', '}', '[']) {
        "the line looks like CSV; write the log as JSON Lines, one object a line".to_owned()
    } else {
        format!("the line is not a JSON object: `{}`", excerpt(text))
    }
}
