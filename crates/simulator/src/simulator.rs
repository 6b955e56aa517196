//! The model as an [`Implementation`].

use fastrand::Rng;
use reqwright_engine::{Machine, State, Step, Trouble};
use reqwright_model::{
    Breakdown, BreakdownKind, Call, Environment, Implementation, OperationKind, Results, Value,
    VarId,
};

use crate::conduct::Conduct;
use crate::deviation::keys;
use crate::moves::{Moves, is_violation, next_states};
use crate::start::{has_values, initial_states, open_variables};
use crate::values::{others, replaced};
use crate::{Deviation, DeviationKind};

/// How many states of a scripted model are followed at once.
const MOST_STATES: usize = 64;
const MOST_CALL_OUTS: usize = 1_000_000;

pub struct Simulator<'m> {
    machine: &'m Machine<'m>,
    moves: Moves<'m>,
    conduct: Conduct<'m>,
    random: Rng,
    deviation: Option<Deviation>,
    /// The open call has passed the deviation's place.
    is_astray: bool,
    initial: Vec<State>,
    settable: Vec<VarId>,
    /// Empty until a reset, and after a call has been broken off.
    pub(crate) states: Vec<State>,
}

fn thrown(message: impl Into<String>) -> Breakdown {
    Breakdown { kind: BreakdownKind::Exception, message: message.into(), detail: None }
}

impl<'m> Simulator<'m> {
    /// With a deviation, the machine is that of the model which [`Deviation::apply`] gives.
    pub fn new(machine: &'m Machine<'m>, deviation: Option<Deviation>, seed: u64) -> Self {
        let (mut random, (initial, _)) = (Rng::with_seed(seed), initial_states(machine, &[]));
        Simulator {
            machine,
            moves: Moves::new(machine, random.u64(..)),
            conduct: Conduct::new(machine),
            random,
            deviation,
            is_astray: false,
            settable: open_variables(machine, &initial),
            initial,
            states: Vec::new(),
        }
    }

    fn stuck(&self, trouble: Trouble) -> Breakdown {
        thrown(format!("the model cannot go on: {}", trouble.describe(self.machine.model)))
    }

    /// Moves by the chosen step, and by those that look the same from outside.
    fn take(&mut self, chosen: &Step, steps: &[Step]) {
        let model = self.machine.model;
        let alike = steps.iter().filter(|step| {
            step.same_call(chosen)
                && step.results() == chosen.results()
                && !is_violation(model, step)
        });
        let alike = alike.take(if model.is_scripted() { MOST_STATES } else { 0 });
        self.states = next_states([chosen].into_iter().chain(alike));
        self.is_astray |= self.deviation.as_ref().is_some_and(|it| chosen.marks.contains(&it.mark));
    }

    /// Takes a call with the results that the test gave it, and returns all its results.
    fn take_call(&mut self, call: &Call, seen: &[Value]) -> Result<Option<Vec<Value>>, Breakdown> {
        let steps = self.moves.of_call(call, seen, &self.states).map_err(|it| self.stuck(it))?;
        let chosen = self.conduct.outcome(&steps, &mut self.random);
        chosen.inspect(|chosen| self.take(chosen, &steps));
        Ok(chosen.map(|chosen| self.machine.results(chosen)))
    }

    /// Makes requests and signals until it returns. Gives the results if the return has them.
    fn finish(
        &mut self,
        environment: &mut dyn Environment,
    ) -> Result<Option<Vec<Value>>, Breakdown> {
        let (machine, model) = (self.machine, self.machine.model);
        self.conduct.begin_call();
        for _ in 0..MOST_CALL_OUTS {
            let steps = self.moves.all(&self.states).map_err(|trouble| self.stuck(trouble))?;
            let chosen = self.conduct.next(&self.states, &steps, &mut self.random);
            let chosen = chosen.ok_or_else(|| thrown("the model gives this call no way to end"))?;
            if let OperationKind::Return(of) = model[chosen.operation].kind {
                self.take(chosen, &steps);
                return Ok(of.map(|_| machine.results(chosen)));
            }
            let (call, ways) =
                (machine.call(chosen), steps.iter().filter(|it| it.same_call(chosen)));
            let answer = self.call_out(&call, &ways.collect::<Vec<_>>(), environment)?;
            if self.take_call(&call, &answer)?.is_none() {
                let answer = Vec::from_iter(answer.into_iter().map(Some));
                let answer = model.show_results(call.operation, &answer);
                let call = model.show_call(&call);
                return Err(thrown(format!(
                    "the model does not let `{call}` answer `{answer}` here"
                )));
            }
        }
        Err(thrown(format!("the call has not ended after {MOST_CALL_OUTS} requests and signals")))
    }

    fn call_out(
        &mut self,
        call: &Call,
        ways: &[&Step],
        environment: &mut dyn Environment,
    ) -> Result<Vec<Value>, Breakdown> {
        let (machine, model) = (self.machine, self.machine.model);
        let mut ask = |call: &Call| {
            let message = format!("`{}` got no answer", model.show_call(call));
            let kind = BreakdownKind::Abandoned;
            environment.answer(call).ok_or(Breakdown { kind, message, detail: None })
        };
        let astray = self.deviation.as_ref().and_then(|deviation| {
            Some((deviation.kind, ways.iter().find(|it| it.marks.contains(&deviation.mark))?))
        });
        let keys = keys(model, call.operation);
        let places = match astray {
            Some((DeviationKind::Omit(_), step)) => return Ok(machine.results(step)),
            Some((DeviationKind::Repeat(_), _)) => return ask(call).and_then(|_| ask(call)),
            Some((DeviationKind::WrongAddress(_), _)) => 0..keys,
            Some((DeviationKind::WrongArgument(_), _)) => keys..call.arguments.len(),
            _ => return ask(call),
        };
        let parameters = &model[call.operation].parameters;
        let wrong = places.into_iter().find_map(|at| {
            let others = others(&call.arguments[at], &model[parameters[at]].ty, machine.sizes());
            Some(replaced(&call.arguments, at, others.into_iter().next()?))
        });
        ask(&Call { arguments: wrong.unwrap_or(call.arguments.clone()), ..*call })
    }

    /// The results as the deviation has them. `before` are the states in which the call was made.
    fn falsify(&mut self, call: &Call, results: Vec<Value>, before: &[State]) -> Vec<Value> {
        let (machine, operation) = (self.machine, &self.machine.model[call.operation]);
        match (self.deviation.as_ref().map(|deviation| deviation.kind), results.first()) {
            (Some(DeviationKind::NoRefusal(_)), Some(&Value::Member(outcomes, _))) => {
                replaced(&results, 0, Value::Member(outcomes, 0))
            }
            (Some(DeviationKind::WrongResult(result)), _) => {
                let Some(at) = operation.results.iter().position(|&id| id == result) else {
                    return results;
                };
                let others = others(&results[at], &machine.model[result].ty, machine.sizes());
                let mut wrong = others.into_iter().map(|other| replaced(&results, at, other));
                let is_wrong = |results: &Vec<_>| {
                    !self.moves.of_call(call, results, before).is_ok_and(|it| !it.is_empty())
                };
                wrong.find(is_wrong).unwrap_or(results.clone())
            }
            _ => results,
        }
    }
}

impl Implementation for Simulator<'_> {
    fn settable(&self) -> &[VarId] {
        &self.settable
    }

    /// It chooses the values that are not given.
    fn reset(
        &mut self,
        given: &[(VarId, Value)],
        _: &mut dyn Environment,
    ) -> Result<(), Breakdown> {
        let machine = self.machine;
        self.states.clear();
        let known = self.initial.iter().filter(|state| has_values(machine, state, given));
        let mut states: Vec<_> = known.cloned().collect();
        if states.is_empty() {
            states = initial_states(machine, given).0;
        }
        let Some(chosen) = self.random.choice(&states).cloned() else {
            let values = given.iter().map(|(id, value)| machine.model.show_binding(*id, value));
            let values = Vec::from_iter(values.map(|it| format!(" with `{it}`"))).join(" and");
            return Err(thrown(format!("the model has no initial state{values}")));
        };
        states.retain(|it| self.settable.iter().all(|&id| machine.agree(it, &chosen, id)));
        states.truncate(MOST_STATES);
        self.states = states;
        Ok(())
    }

    /// A call that breaks its precondition throws, and changes nothing.
    fn call(
        &mut self,
        call: &Call,
        environment: &mut dyn Environment,
    ) -> Result<Results, Breakdown> {
        let (model, before) = (self.machine.model, self.states.clone());
        if before.is_empty() {
            return Err(thrown("it must be reset before this call"));
        }
        self.is_astray = false;
        let mut results = self.take_call(call, &[])?.ok_or_else(|| {
            thrown(format!("`{}` breaks its precondition", model.show_call(call)))
        })?;
        if self.machine.is_open(&self.states[0]) {
            let returned = self.finish(environment).inspect_err(|_| self.states.clear())?;
            results = returned.unwrap_or(results);
        }
        if self.is_astray {
            results = self.falsify(call, results, &before);
        }
        Ok(results.into_iter().map(Some).collect())
    }
}
