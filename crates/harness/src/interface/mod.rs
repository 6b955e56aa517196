//! A Python module to code against. What is written against it binds with no configuration.

mod names;
mod types;

use std::collections::BTreeMap;

use reqwright_model::{
    ActorId, Model, OperationId, OperationKind, Role, Type, Value, VarId, Variable,
};

use crate::binding::{keys_of, operations_of, request_that_reads};
use crate::constants::{Constants, equations, errors};
use crate::names::{alike, stem};
use names::{Scope, class_case, docstring, quoted, recased, snake_case};
use types::Types;

const BODY: &str = "        ";

/// `sizes` holds the number of members of each carrier.
pub fn python_interface(model: &Model, sizes: &[u32]) -> String {
    let constants = Constants::fixed(model, sizes);
    let mut module =
        Module { model, constants, types: Types::new(model), exceptions: BTreeMap::new() };
    module.define_types();
    module.define_exceptions();
    let constants = module.scalar_constants();
    let mut classes = Vec::new();
    let actors = model.actor_ids().filter(|&actor| operations_of(model, actor).next().is_some());
    let mut parameters: Vec<_> = actors.map(|actor| module.actor(actor, &mut classes)).collect();
    parameters.extend(module.clock(&mut classes));
    classes.push(module.system(parameters));

    let mut imports = BTreeMap::<_, Vec<_>>::new();
    for &(from, name) in &module.types.imports {
        imports.entry(from).or_default().push(name);
    }
    let imports =
        imports.iter().map(|(from, all)| format!("from {from} import {}\n", all.join(", ")));
    let title = format!("The interface of {}, as its model gives it.", model.name);
    let head = format!(
        "{}\nfrom __future__ import annotations\n\n{}{constants}",
        docstring(&title, ""),
        imports.collect::<String>()
    );
    [vec![head], module.types.definitions, classes].concat().join("\n\n")
}

struct Module<'m> {
    model: &'m Model,
    constants: Constants<'m>,
    types: Types<'m>,
    /// The class for each error.
    exceptions: BTreeMap<String, String>,
}

/// A parameter's name and annotation.
type Annotated = (String, String);

impl Module<'_> {
    /// The constants that no equation fixes.
    fn chosen(&self) -> Vec<VarId> {
        let is_fixed = |id| equations(self.model).any(|(constant, _)| constant == id);
        self.model.with_role(Role::Constant).filter(|&id| !is_fixed(id)).collect()
    }

    fn results(&self, id: OperationId) -> &[VarId] {
        let operation = &self.model[id];
        &operation.results[usize::from(operation.can_fail)..]
    }

    /// They come first, so that no method or parameter takes the name of one.
    fn define_types(&mut self) {
        let model = self.model;
        let steps = model.operation_ids().filter(|&id| !model[id].is_return());
        let used = steps.flat_map(|id| [&model[id].parameters[..], self.results(id)].concat());
        for variable in used.chain(self.chosen()).collect::<Vec<_>>() {
            self.types.annotation(&model[variable].ty);
        }
    }

    fn define_exceptions(&mut self) {
        for (_, error) in self.model.operations.iter().flat_map(|it| errors(self.model, it)) {
            if !self.exceptions.contains_key(&error) {
                let mut class = format!("{}Error", class_case(stem(&error)));
                if self.types.scope.has(&class) || class == "ErrorError" {
                    class.clone_from(&error);
                }
                let class = self.types.scope.take(&class);
                self.types.definitions.push(format!("class {class}(Exception):\n    pass\n"));
                self.exceptions.insert(error, class);
            }
        }
    }

    fn scalar_constants(&mut self) -> String {
        let mut lines = String::new();
        for (&id, value) in &self.constants.values {
            let Variable { name, ty, .. } = &self.model[id];
            let literal = match (value, ty) {
                (Value::Int(number), Type::Int) => number.to_string(),
                (Value::Int(time), Type::Duration) => {
                    format!("{}(milliseconds={time})", self.types.annotation(ty))
                }
                (_, Type::Decimal(_)) => {
                    format!("{}(\"{}\")", self.types.annotation(ty), self.model.show(value, ty))
                }
                (Value::Bool(truth), _) => class_case(&truth.to_string()),
                (Value::String(text), _) => quoted(text),
                _ => continue,
            };
            let name = self.types.scope.take(&snake_case(name).to_uppercase());
            lines += &format!("{name}: {} = {literal}\n", self.types.import("typing", "Final"));
        }
        if lines.is_empty() { lines } else { format!("\n{lines}") }
    }

    fn protocol(&mut self, name: &str, about: Option<&str>, methods: &[String]) -> String {
        let about = about.map(|text| docstring(text, "    "));
        let body: Vec<_> = about.iter().chain(methods).map(String::as_str).collect();
        format!("class {name}({}):\n{}", self.types.import("typing", "Protocol"), body.join("\n"))
    }

    fn actor(&mut self, id: ActorId, classes: &mut Vec<String>) -> Annotated {
        let (model, actor) = (self.model, &self.model[id]);
        let class = self.types.scope.take(&class_case(&actor.name));
        let operations: Vec<_> = operations_of(model, id).collect();
        let methods = self.methods(&operations);
        classes.push(self.protocol(&class, actor.description.as_deref(), &methods));
        let (mut annotation, sampled) = (class, self.constants.clone().sampled());
        for (at, &key) in keys_of(model, id).iter().enumerate().rev() {
            let key = self.types.within(&model[key].ty, true);
            annotation = match sampled.domain(&model[operations[0]], at) {
                Some(_) => {
                    format!(
                        "{}[{key}, {annotation}]",
                        self.types.import("collections.abc", "Mapping")
                    )
                }
                None => format!(
                    "{}[[{key}], {annotation}]",
                    self.types.import("collections.abc", "Callable")
                ),
            };
        }
        (snake_case(&actor.name), annotation)
    }

    fn clock(&mut self, classes: &mut Vec<String>) -> Option<Annotated> {
        let now = self.model.clock?;
        let is_declared = self.model.actors.iter().any(|actor| alike(&actor.name, "clock"));
        if is_declared || request_that_reads(self.model, &[now]).is_some() {
            return None;
        }
        let class = self.types.scope.take("Clock");
        let instant = self.types.annotation(&Type::Instant);
        let now = self.method("now", &[], &instant, "");
        classes.push(self.protocol(&class, Some("The only source of the time."), &[now]));
        Some(("clock".to_owned(), class))
    }

    fn system(&mut self, mut parameters: Vec<Annotated>) -> String {
        let model = self.model;
        parameters.extend(self.annotated(&self.chosen()));
        let class = self.types.scope.take(&class_case(&model.name));
        let steps: Vec<_> = model.operation_ids().filter(|&id| model[id].is_by_test()).collect();
        let mut methods = vec![self.method("__init__", &parameters, "None", "")];
        methods.extend(self.methods(&steps));
        self.protocol(&class, model.description.as_deref(), &methods)
    }

    fn annotated(&mut self, variables: &[VarId]) -> Vec<Annotated> {
        let names: Vec<_> = variables.iter().map(|&id| self.model[id].name.as_str()).collect();
        let annotations = variables.iter().map(|&id| self.types.annotation(&self.model[id].ty));
        recased(&names, snake_case).into_iter().zip(annotations).collect()
    }

    fn methods(&mut self, operations: &[OperationId]) -> Vec<String> {
        let model = self.model;
        let names: Vec<_> = operations.iter().map(|&id| model[id].method()).collect();
        let mut scope = self.types.scope.clone();
        let methods = operations.iter().zip(recased(&names, snake_case)).map(|(&id, name)| {
            let operation = &model[id];
            let keys = operation.actor().map_or(0, |actor| model[actor].keys);
            let parameters = self.annotated(&operation.parameters[keys..]);
            let results: Vec<_> = self.results(id).iter().map(|&result| &model[result]).collect();
            let mut about: Vec<_> = operation.description.iter().cloned().collect();
            let returns = match results[..] {
                [] => "None".to_owned(),
                [only] => self.types.annotation(&only.ty),
                _ => {
                    let names: Vec<_> = results.iter().map(|it| it.name.as_str()).collect();
                    about.push(format!("Returns: {}.", names.join(", ")));
                    self.types.tuple(results.iter().map(|it| &it.ty), false)
                }
            };
            let raised = errors(model, operation);
            let raised: Vec<_> =
                raised.iter().map(|(_, it)| self.exceptions[it].as_str()).collect();
            if !raised.is_empty() {
                about.push(format!("Raises: {}.", raised.join(", ")));
            }
            if operation.kind == OperationKind::Tick {
                about = vec!["The clock has moved on by this much. Do what is due.".to_owned()];
            }
            self.method(&scope.take(&name), &parameters, &returns, &about.join("\n\n"))
        });
        methods.collect()
    }

    fn method(
        &mut self,
        name: &str,
        parameters: &[Annotated],
        returns: &str,
        about: &str,
    ) -> String {
        let mut scope = Scope::new();
        let parameters = parameters.iter().map(|(it, ty)| format!(", {}: {ty}", scope.take(it)));
        let parameters: String = parameters.collect();
        let body = match about {
            "" => " ...\n".to_owned(),
            _ => format!("\n{}", docstring(about, BODY)),
        };
        let decorator = self.types.import("abc", "abstractmethod");
        format!("    @{decorator}\n    def {name}(self{parameters}) -> {returns}:{body}")
    }
}
