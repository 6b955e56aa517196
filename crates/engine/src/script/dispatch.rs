//! Which steps the scenarios allow together, and what each step does to them.

use reqwright_model::{MarkId, OperationId, OperationKind};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::code::Script;
use super::thread::{Control, Locals, Thread};
use super::walk::{Aim, Outcome, Status, World};
use crate::stepper::{Label, Question, graver};
use crate::value::Store;
use crate::{Cause, State, Step, Stepper, Trouble};

/// How many instructions the scenarios may run to answer one question.
const FUEL: u64 = 5_000_000;
/// A search does not go on from a state in which more than this is owed.
const MOST_OWED: usize = 256;

pub(crate) struct Interpreter<'i, 'm> {
    pub(super) stepper: &'i mut Stepper<'m>,
    pub(super) script: &'m Script,
    pub(super) fuel: u64,
    pub(super) nesting: usize,
    pub(super) is_in_one_order: bool,
    /// What [`Aim::List`] has found.
    pub(super) listed: Vec<(OperationId, Label)>,
    /// What [`Aim::Watch`] has found.
    pub(super) forbidden: Vec<MarkId>,
    pub(super) is_awaited: bool,
    trouble: Option<Trouble>,
}

/// One way for a step to go through the scenarios.
#[derive(Clone)]
pub(super) struct Way {
    pub world: World,
    roots: Vec<(usize, Thread)>,
    /// The owners that have taken the step.
    takers: SmallVec<[usize; 2]>,
}

impl Way {
    fn new(state: &State, control: &Control) -> Way {
        Way {
            world: World::new(state.clone()),
            roots: control.roots.clone(),
            takers: SmallVec::new(),
        }
    }

    fn add(&mut self, owner: usize, thread: Thread) {
        self.roots.insert(self.roots.partition_point(|root| root.0 <= owner), (owner, thread));
    }

    /// This way after an outcome of an owner's thread: the root with this index, or a new one.
    fn after(
        mut self,
        owner: usize,
        root: Option<usize>,
        Outcome { world, thread, status }: Outcome,
    ) -> Way {
        match (root, status) {
            (Some(root), Status::Ended) => drop(self.roots.remove(root)),
            (Some(root), _) => self.roots[root].1 = thread,
            (None, _) => self.add(owner, thread),
        }
        self.world = world;
        std::mem::take(&mut self.world.detached)
            .into_iter()
            .for_each(|thread| self.add(owner, thread));
        self.takers.extend((status == Status::Took).then_some(owner));
        self
    }
}

impl<'i, 'm> Interpreter<'i, 'm> {
    /// Adds the steps that answer the question, and gives the reason if there may be more.
    pub fn answer(
        stepper: &'i mut Stepper<'m>,
        script: &'m Script,
        question: Question,
        state: &State,
        out: &mut Vec<Step>,
    ) -> Option<Trouble> {
        let is_in_one_order = stepper.is_in_one_order && question.arguments.is_none();
        let mut interpreter = Interpreter {
            stepper,
            script,
            fuel: FUEL,
            nesting: 0,
            is_in_one_order,
            listed: Vec::new(),
            forbidden: Vec::new(),
            is_awaited: false,
            trouble: None,
        };
        interpreter.steps(question, state, out);
        interpreter.trouble
    }

    pub(super) fn store(&self) -> &'m Store {
        &self.stepper.machine.terms.store
    }

    pub(super) fn note(&mut self, trouble: Option<Trouble>) {
        if trouble.is_some() {
            self.trouble = graver(self.trouble.take(), trouble);
        }
    }

    fn steps(&mut self, question: Question, state: &State, out: &mut Vec<Step>) {
        let (machine, first) = (self.stepper.machine, out.len());
        let control =
            Control::read(self.script, self.store(), machine.word(state, self.script.variable));
        if let Some((_, thread)) =
            control.roots.get(MOST_OWED).filter(|_| question.operation.is_none())
        {
            return self.fault(
                Cause::Limit("ever more is owed at once"),
                self.script.lines[thread.at].span,
            );
        }
        let here = Way::new(state, &control);
        for bare in self.bare_steps(question, &here, control.is_open) {
            self.dispatch(&bare, &here, control.is_open, out);
        }
        let asks_for_return = question.operation.is_none_or(|id| machine.model[id].is_return());
        if asks_for_return && (control.is_open || question.arguments.is_some()) {
            let returns = self.returns(here, control.is_open).into_iter();
            out.extend(returns.filter(|step| question.is_answered_by(step)));
        }
        if out.len() > first + 1 {
            let (found, mut seen) = (out.split_off(first), FxHashSet::default());
            let is_new: Vec<_> = found.iter().map(|step| seen.insert(step)).collect();
            out.extend(
                found.into_iter().zip(is_new).filter_map(|(step, is_new)| is_new.then_some(step)),
            );
        }
    }

    /// The root at which an owner's own thread is, if it is running.
    fn own_root(&self, way: &Way, owner: usize) -> Option<usize> {
        way.roots
            .iter()
            .position(|root| root.0 == owner && !self.script.lines[root.1.at].is_detached)
    }

    fn run_root(&mut self, aim: Aim, way: &Way, root: usize) -> Vec<Outcome> {
        self.run(aim, way.world.clone(), way.roots[root].1.clone(), 0)
    }

    /// The ways for one of an owner's threads to take a step, or for a new one once it has ended.
    pub(super) fn attempt(&mut self, aim: Aim, way: &Way, owner: usize) -> Vec<Way> {
        let (own, mut taken, mut ended) = (self.own_root(way, owner), Vec::new(), Vec::new());
        // Of obligations that are just alike, it makes no difference which is met.
        let is_distinct = |&root: &usize| root == 0 || way.roots[root - 1] != way.roots[root];
        for root in
            (0..way.roots.len()).filter(|&root| way.roots[root].0 == owner).filter(is_distinct)
        {
            for outcome in self.run_root(aim, way, root) {
                match outcome.status {
                    Status::Took => taken.push(way.clone().after(owner, Some(root), outcome)),
                    Status::Ended if own == Some(root) => {
                        ended.push(way.clone().after(owner, own, outcome))
                    }
                    _ => {}
                }
            }
        }
        let declared = &self.script.owners[owner];
        if declared.operation.is_none() && !declared.starts_at_once {
            for idle in ended.iter().chain(own.is_none().then_some(way)) {
                let outcomes = self.run(
                    aim,
                    idle.world.clone(),
                    Thread::new(declared.entry, Locals::new()),
                    0,
                );
                let started = outcomes.into_iter().filter(|it| it.status == Status::Took);
                taken.extend(started.map(|outcome| idle.clone().after(owner, None, outcome)));
            }
        }
        taken
    }

    /// Runs each root in turn, and those that they leave behind.
    fn run_roots(&mut self, aim: Aim, way: Way) -> Vec<Way> {
        let (mut pending, mut done) = (vec![(way, 0)], Vec::new());
        while let Some((mut way, root)) = pending.pop() {
            let Some((owner, thread)) = way.roots.get_mut(root) else {
                done.push(way);
                continue;
            };
            let (owner, thread) = (*owner, std::mem::take(thread));
            let outcomes = self.run(aim, way.world.clone(), thread, 0);
            for (way, outcome) in
                std::iter::repeat_n(way, outcomes.len()).zip(outcomes.into_iter().rev())
            {
                let next = root + usize::from(outcome.status != Status::Ended);
                pending.push((way.after(owner, Some(root), outcome), next));
            }
        }
        done
    }

    fn dispatch(&mut self, bare: &Step, here: &Way, is_open: bool, out: &mut Vec<Step>) {
        let (script, id) = (self.script, bare.operation);
        let operation = &self.stepper.machine.model[id];
        (self.is_awaited, self.forbidden) = (false, Vec::new());
        let mut ways = match script.watched.contains(&id) {
            true => self.run_roots(Aim::Watch { step: bare, lazily: false }, here.clone()),
            false => vec![here.clone()],
        };
        let is_concerned = |&owner: &usize| {
            script.owners[owner].names.contains(&id) || script.watched.contains(&id)
        };
        for owner in (0..script.owners.len()).filter(is_concerned) {
            for way in std::mem::take(&mut ways) {
                let taken = self.attempt(Aim::Take(bare), &way, owner);
                ways.extend(taken.is_empty().then_some(way).into_iter().chain(taken));
            }
        }
        let is_refused = operation.is_by_test() && operation.can_fail && bare.results()[0] != 0;
        for way in ways {
            let is_taken = !way.takers.is_empty() || self.is_awaited;
            let mut way = Some(way);
            for owner in (0..script.owners.len()).filter(is_concerned) {
                way = way.and_then(|way| self.pass_by(way, owner, bare, is_refused));
            }
            let is_allowed = match operation.actor() {
                Some(_) => script.is_free[id.index()] || !self.forbidden.is_empty(),
                None => is_refused || script.is_unbidden[id.index()],
            };
            if let Some(way) = way.filter(|_| is_taken || is_allowed) {
                let opens = is_taken || (operation.is_by_test() && !operation.is_query());
                self.complete(way, bare, &here.world.state, is_open || opens, out);
            }
        }
    }

    /// What becomes of a running scenario that has not taken the step; `None` if it rules it out.
    fn pass_by(
        &mut self,
        mut way: Way,
        owner: usize,
        bare: &Step,
        is_refused: bool,
    ) -> Option<Way> {
        let (declared, id) = (&self.script.owners[owner], bare.operation);
        let operation = &self.stepper.machine.model[id];
        let Some(root) = self.own_root(&way, owner).filter(|_| !way.takers.contains(&owner)) else {
            return Some(way);
        };
        if self.script.watched.contains(&id) {
            let known = self.forbidden.len();
            self.run_root(Aim::Watch { step: bare, lazily: true }, &way, root);
            way.world.marks.extend_from_slice(&self.forbidden[known..]);
        }
        let is_exempt = is_refused && way.takers.is_empty() || self.script.is_free[id.index()];
        if is_exempt || declared.operation.is_some() || !declared.names.contains(&id) {
            return Some(way);
        }
        let may_differ =
            !operation.results.is_empty() && (operation.is_by_test() || !way.takers.is_empty());
        if may_differ
            && self
                .run_root(Aim::Expect(bare), &way, root)
                .iter()
                .any(|it| it.status == Status::Took)
        {
            way.roots.remove(root);
            return (!way.takers.is_empty()).then_some(way);
        } else if !matches!(operation.kind, OperationKind::Operation | OperationKind::Event) {
            return Some(way);
        }
        let end = self
            .run_root(Aim::Finish, &way, root)
            .into_iter()
            .find(|it| it.status == Status::Ended);
        Some(way.after(owner, Some(root), end?))
    }

    /// Gives the step the effect of its operation, and lets the scenarios run on.
    fn complete(
        &mut self,
        mut way: Way,
        bare: &Step,
        before: &State,
        is_open: bool,
        out: &mut Vec<Step>,
    ) {
        let mut owners = self.script.owners.iter().enumerate();
        if let Some((at, owner)) = owners.find(|(_, owner)| owner.operation == Some(bare.operation))
        {
            way.add(at, Thread::new(owner.entry, Locals::from_slice(bare.arguments())));
        }
        let mut effects = Vec::new();
        match way.world.state == *before {
            true => effects.push(bare.clone()),
            false => {
                self.add_bare_with(bare.operation, &bare.label, &way.world.state, &mut effects)
            }
        }
        for (mut way, effect) in std::iter::repeat_n(way, effects.len()).zip(effects) {
            way.world.state = effect.next;
            way.world.marks.extend(effect.marks);
            let ways = self.run_roots(Aim::Advance, way).into_iter();
            out.extend(ways.map(|way| self.step(way, bare.operation, bare.label.clone(), is_open)));
        }
    }

    fn step(
        &self,
        Way { world, roots, .. }: Way,
        operation: OperationId,
        label: Label,
        is_open: bool,
    ) -> Step {
        let machine = self.stepper.machine;
        let control = Control { is_open, roots }.word(self.script, self.store());
        let next = machine.with_word(&world.state, self.script.variable, control);
        Step {
            operation,
            next,
            marks: world.marks,
            label,
            arity: machine.model[operation].parameters.len() as u32,
        }
    }

    /// The steps by which the open call returns. With none open, that changes nothing.
    fn returns(&mut self, here: Way, is_open: bool) -> Vec<Step> {
        let (model, owners) = (self.stepper.machine.model, &self.script.owners);
        let called = (0..owners.len()).find_map(|owner| {
            Some((owners[owner].operation?, owner, self.own_root(&here, owner)?))
        });
        let id = model.return_from(called.map(|(id, ..)| id));
        let mut ways = Vec::new();
        match called {
            _ if !is_open => return vec![self.step(here, id, Label::new(), false)],
            None => ways.push((here, Label::new())),
            Some((called, owner, root)) => {
                for end in self
                    .run_root(Aim::Rest, &here, root)
                    .into_iter()
                    .filter(|it| it.status == Status::Ended)
                {
                    let results =
                        Label::from_slice(&end.thread.locals[model[called].parameters.len()..]);
                    ways.push((here.clone().after(owner, Some(root), end), results));
                }
            }
        }
        let mut steps = Vec::new();
        for (way, results) in ways {
            let rested = self.run_roots(Aim::Rest, way).into_iter();
            steps.extend(rested.map(|way| self.step(way, id, results.clone(), false)));
        }
        steps
    }
}
