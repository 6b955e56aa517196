//! The meaning of an expression or a call that the user has typed. The model is checked again with
//! the phrase in it, and cut down to one state and one operation, which the engine then runs.

use reqwright_engine::{Machine, Settings, State, Trouble};
use reqwright_model::{
    Call, Expr, ExprKind, Model, Op, Operation, OperationId, Role, Stmt, StmtKind, Type, Value,
    VarId, nearest_name,
};
use reqwright_simulator::fix_constants;

use super::offer::{BREADTH, Offer};
use super::phrase::Phrase;
use crate::{Error, Session};

impl Session<'_> {
    /// The value as people read it, and as JSON.
    pub(super) fn evaluate(
        &self,
        text: &str,
        state: &State,
    ) -> Result<(String, serde_json::Value), Error> {
        let (value, ty) = self.value_of(text, None, state)?;
        Ok((self.model.show(&value, &ty), self.codec.encode(&value, &ty)))
    }

    /// A value for the constant or variable with this name.
    pub(super) fn typed_value(
        &self,
        name: &str,
        text: &str,
        state: &State,
    ) -> Result<(VarId, Value), Error> {
        let model = self.model;
        let known = model.givens.iter().chain(self.machine.variables()).copied();
        let known = known.filter(|&id| !model.is_internal(id));
        let Some(variable) = known.clone().find(|&id| model[id].name == name) else {
            let near = nearest_name(name, known.map(|id| model[id].name.as_str()));
            let advice = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
            return Err(Error::new(format!("`{name}` is no given or variable{advice}")));
        };
        let (value, ty) = self.value_of(text, Some(name), state)?;
        // The phrase may be a wider number than the variable can hold.
        let value = self.codec.decode(&self.codec.encode(&value, &ty), &model[variable].ty);
        Ok((variable, value.map_err(|mismatch| Error::new(format!("for `{name}`, {mismatch}")))?))
    }

    /// The steps that fit a typed call.
    pub(super) fn typed_steps(&self, text: &str, states: &[State]) -> Result<Offer, Error> {
        if text == "return" {
            return Ok(self.offer(states, |stepper, state, out| {
                let returns = self.model.operation_ids().filter(|&id| self.model[id].is_return());
                returns
                    .filter_map(|id| stepper.steps_of(id, state, out))
                    .max_by_key(Trouble::is_fault)
            }));
        }
        let (phrase, condition, has_answer) = Phrase::of_call(self, text)?;
        let asked = &phrase.model[phrase.operation];
        let (read, mut conjuncts) =
            (condition.free_variables(), vec![condition, asked.guard.clone()]);
        let is_seen = |id: &VarId| has_answer && (read.contains(id) || asked.answers.is_some());
        let is_unknown = |id: &VarId| read.contains(id) || is_seen(id);
        let results: Vec<_> = asked.results.iter().copied().filter(is_unknown).collect();
        conjuncts.extend(asked.answers.clone().filter(|_| has_answer));
        let body = Stmt { kind: StmtKind::Skip, span: asked.span };
        let solver = Operation {
            parameters: [&asked.parameters[..], &results].concat(),
            guard: Expr::predicate(Op::And, conjuncts, asked.span),
            ..Operation::of(body, Vec::new())
        };
        let (rows, trouble) = self.solve(&phrase, solver, &states[0]);
        if let Some(fault) = trouble.as_ref().filter(|it| it.is_fault() && phrase.holds(it.span)) {
            return Err(phrase.trouble(fault));
        }
        let operation = self.model.operation_ids().find(|&id| self.model[id].name == asked.name);
        let operation = operation.expect("the phrase adds no operation that a call can name");
        Ok(self.offer(states, |stepper, state, out| {
            let troubles = rows.iter().filter_map(|row| {
                let (arguments, values) = row.split_at(asked.parameters.len());
                let value = |id| Some(values[results.iter().position(|it| it == id)?].clone());
                // As in a scenario, a request with no `fails` is one that succeeds.
                let succeeds = asked.can_fail && asked.actor().is_some() && !has_answer;
                let ok = |id: &VarId| {
                    (succeeds && *id == asked.results[0])
                        .then(|| Value::blank(&phrase.model[*id].ty))
                };
                let seen = asked
                    .results
                    .iter()
                    .map(|id| value(id).filter(|_| is_seen(id)).or_else(|| ok(id)));
                let call = Call { operation, arguments: arguments.to_vec() };
                stepper.steps_for(&call, &seen.collect::<Vec<_>>(), state, out)
            });
            let own =
                trouble.clone().map(|it| Trouble { span: asked.span, witness: Vec::new(), ..it });
            own.into_iter().chain(troubles).max_by_key(Trouble::is_fault)
        }))
    }

    /// With `like`, the phrase takes the type of that variable.
    fn value_of(
        &self,
        text: &str,
        like: Option<&str>,
        state: &State,
    ) -> Result<(Value, Type), Error> {
        let phrase = Phrase::of_expression(self, text, like)?;
        let asked = &phrase.model[phrase.operation];
        let (ty, results) = (phrase.model[asked.results[0]].ty.clone(), asked.results.clone());
        let query = Operation { results, ..Operation::of(asked.body.clone(), Vec::new()) };
        match self.solve(&phrase, query, state) {
            (_, Some(trouble)) => Err(phrase.trouble(&trouble)),
            (rows, None) => (rows.into_iter().flatten().next().map(|value| (value, ty)))
                .ok_or_else(|| Error::new(format!("`{text}` has no value here"))),
        }
    }

    /// The arguments and results of each step that an operation over the phrase's model has.
    fn solve(
        &self,
        phrase: &Phrase,
        operation: Operation,
        state: &State,
    ) -> (Vec<Vec<Value>>, Option<Trouble>) {
        let is_search = !operation.parameters.is_empty();
        let model = self.frozen(phrase, operation, state);
        let set_sizes = model.carrier_ids().zip(self.machine.sizes().iter().copied()).collect();
        let machine = Machine::new(&model, &Settings { set_sizes, ..Settings::default() });
        let (mut stepper, mut initial, mut steps) = (machine.stepper(), Vec::new(), Vec::new());
        let mut trouble = stepper.initial(&mut initial);
        if let Some((state, _)) = initial.first() {
            stepper = if is_search { stepper.sampling(BREADTH) } else { stepper };
            trouble = stepper.steps_of(OperationId(0), state, &mut steps);
        }
        let row = |step| [machine.call(step).arguments, machine.results(step)].concat();
        (steps.iter().map(row).collect(), trouble)
    }

    /// The phrase's model with this operation alone, and this state as its only initial one.
    fn frozen(&self, phrase: &Phrase, operation: Operation, state: &State) -> Model {
        let value = |id: VarId| {
            let variable = &phrase.model[id];
            let same = self
                .model
                .with_role(variable.role)
                .find(|&it| self.model[it].name == variable.name);
            self.machine.value(state, same?)
        };
        let start = phrase.model.with_role(Role::State).map(|id| {
            let (ty, span) = (phrase.model[id].ty.clone(), phrase.model[id].span);
            let kind = ExprKind::Literal(value(id).unwrap_or_else(|| Value::blank(&ty)));
            Stmt { kind: StmtKind::Assign(id, Expr { kind, ty, span }), span }
        });
        let mut model = Model {
            initialisation: Stmt {
                kind: StmtKind::Sequence(start.collect()),
                span: self.model.span,
            },
            operations: vec![operation],
            invariants: Vec::new(),
            assertions: Vec::new(),
            scenarios: Vec::new(),
            probes: Vec::new(),
            control: None,
            ..phrase.model.clone()
        };
        let constants = phrase.model.with_role(Role::Constant).filter_map(|id| {
            let member = phrase.members.iter().find(|(name, _)| *name == phrase.model[id].name);
            Some((id, value(id).or(member.map(|(_, member)| member.clone()))?))
        });
        fix_constants(&mut model, &constants.collect::<Vec<_>>());
        model
    }
}
