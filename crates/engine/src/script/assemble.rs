//! Compiles scenarios to [`Line`]s.

use std::collections::BTreeSet;
use std::sync::Arc;

use reqwright_model::{
    Deadline, Expr, Interaction, MarkId, MarkKind, Model, Operation, OperationId, OperationKind,
    ScenarioId, Span, Stmt, StmtKind, VarId,
};

use super::code::{Address, AnyOrder, Due, Instruction, Line, Owner, Parts, Script, Slot};
use super::openings::Openings;
use crate::state::Packing;
use crate::term::Terms;

impl Script {
    pub fn compile(model: &Model, terms: &Terms, packing: &Arc<Packing>) -> Option<Script> {
        let variable = model.control?;
        let mut assembler = Assembler {
            model,
            terms,
            packing,
            lines: Vec::new(),
            scope: Vec::new(),
            around: Around::default(),
            watched: BTreeSet::new(),
        };
        let (mut owners, mut entries) = (Vec::new(), Vec::new());
        for (id, scenario) in model.scenario_ids().zip(&model.scenarios) {
            let locals = scenario.parameters.iter().chain(&scenario.result).copied().collect();
            let entry = assembler.routine(Some(id), locals, &scenario.body, Instruction::End);
            entries.push(entry);
            if !scenario.is_episode {
                let first = model.statements_of(&scenario.body).find_map(|part| {
                    use Interaction::{Never, Step};
                    part.as_interaction().filter(|it| matches!(it, Step(_) | Never { .. }))
                });
                let starts_at_once = matches!(first, Some(Interaction::Never { .. }));
                let names = model.steps_in(&scenario.body);
                owners.push(Owner { entry, operation: None, names, starts_at_once });
            }
        }
        for id in model.operation_ids().filter(|&id| model[id].body.interacts()) {
            let Operation { parameters, results, body, .. } = &model[id];
            let locals = [&parameters[..], results].concat();
            let entry = assembler.routine(None, locals, body, Instruction::Yield);
            let names = model.steps_in(body);
            owners.push(Owner { entry, operation: Some(id), names, starts_at_once: false });
        }
        let is_free = |id: OperationId| {
            let operation = &model[id];
            let only_answers =
                matches!(operation.kind, OperationKind::Request(_)) && operation.writes.is_empty();
            let is_named = owners.iter().any(|owner| owner.names.contains(&id));
            operation.actor().is_some()
                && operation.answers.is_none()
                && (only_answers || !is_named)
        };
        let is_free = model.operation_ids().map(is_free).collect();
        let Assembler { lines, watched, .. } = assembler;
        let is_unbidden = |id: OperationId| {
            let Operation { kind, writes, results, body, .. } = &model[id];
            // If its body says nothing, the `never` that it ends is all that the model says of it.
            let ends_a_never = |line: &Line| matches!(&line.instruction, Instruction::Never { until, .. } if until.operation == id);
            let is_only_an_end = writes.is_empty()
                && results.is_empty()
                && !body.interacts()
                && lines.iter().any(ends_a_never);
            *kind != OperationKind::Operation
                || !(is_only_an_end || owners.iter().any(|it| it.names.contains(&id)))
        };
        let is_unbidden = model.operation_ids().map(is_unbidden).collect();
        Some(Script { variable, lines, owners, entries, is_free, is_unbidden, watched })
    }
}

pub(super) struct Assembler<'a> {
    pub model: &'a Model,
    pub terms: &'a Terms,
    pub packing: &'a Arc<Packing>,
    lines: Vec<Line>,
    /// The variable in each slot; `None` for one that only an instruction uses.
    pub scope: Vec<Option<VarId>>,
    around: Around,
    pub watched: BTreeSet<OperationId>,
}

/// What encloses the statement at hand.
#[derive(Default)]
struct Around {
    scenario: Option<ScenarioId>,
    mark: Option<MarkId>,
    interrupts: Vec<Address>,
    /// The jumps that leave the innermost loop, and the routine.
    breaks: Vec<Address>,
    returns: Vec<Address>,
}

impl Assembler<'_> {
    fn emit(&mut self, instruction: Instruction, span: Span) -> Address {
        let Around { scenario, mark, ref interrupts, .. } = self.around;
        let (depth, interrupts) = (self.scope.len(), interrupts.clone());
        let (target, is_detached) = (0, false);
        let line =
            Line { instruction, target, depth, interrupts, is_detached, span, mark, scenario };
        self.lines.push(line);
        self.lines.len() - 1
    }

    /// Makes the next line the target of these.
    fn land(&mut self, lines: impl IntoIterator<Item = Address>) {
        let here = self.lines.len();
        lines.into_iter().for_each(|line| self.lines[line].target = here);
    }

    fn emit_back(&mut self, instruction: Instruction, target: Address, span: Span) {
        let line = self.emit(instruction, span);
        self.lines[line].target = target;
    }

    fn routine(
        &mut self,
        scenario: Option<ScenarioId>,
        locals: Vec<VarId>,
        body: &Stmt,
        end: Instruction,
    ) -> Address {
        self.around = Around { scenario, ..Around::default() };
        self.scope = locals.into_iter().map(Some).collect();
        let entry = self.lines.len();
        self.statement(body);
        let returns = std::mem::take(&mut self.around.returns);
        self.land(returns);
        self.emit(end, body.span);
        entry
    }

    fn scoped(
        &mut self,
        locals: impl IntoIterator<Item = Option<VarId>>,
        span: Span,
        body: impl FnOnce(&mut Self, Slot),
    ) {
        // This drops the variables of an earlier scope, so that the new ones start blank.
        self.emit(Instruction::Pass, span);
        let first = self.scope.len();
        self.scope.extend(locals);
        body(self, first);
        self.scope.truncate(first);
    }

    fn branch(&mut self, condition: &Expr, then: &Stmt) -> Address {
        let decision = self.model.decision_of(then);
        let probes = self.model.probes.iter().filter(|probe| Some(probe.decision) == decision);
        let probes = probes.map(|probe| (self.formula(&probe.predicate), probe.mark)).collect();
        let instruction =
            Instruction::Branch { condition: self.formula(condition), decision, probes };
        self.emit(instruction, condition.span)
    }

    /// Compiles a loop, and gives the jumps that leave it.
    fn looping(&mut self, body: impl FnOnce(&mut Self)) -> Vec<Address> {
        let outer = std::mem::take(&mut self.around.breaks);
        body(self);
        std::mem::replace(&mut self.around.breaks, outer)
    }

    /// `ending` runs only if the condition is what ends the loop.
    fn repetition(&mut self, condition: &Expr, body: &Stmt, ending: Option<&Stmt>) {
        let breaks = self.looping(|this| {
            let head = this.branch(condition, body);
            this.statement(body);
            this.emit_back(Instruction::Jump, head, condition.span);
            this.land([head]);
        });
        ending.iter().for_each(|ending| self.statement(ending));
        self.land(breaks);
    }

    fn sequence(&mut self, parts: &[Stmt]) {
        let (model, mut parts) = (self.model, parts.iter().peekable());
        while let Some(part) = parts.next() {
            let StmtKind::While { condition, body, .. } = &part.kind else {
                self.statement(part);
                continue;
            };
            let is_its_end = |next: &&Stmt| {
                let is_false = |mark: MarkId| {
                    matches!(model[mark].kind, MarkKind::Branch { outcome: false, .. })
                };
                model.decision_of(next).is_some_and(is_false)
            };
            self.repetition(condition, body, parts.next_if(is_its_end));
        }
    }

    fn choice(&mut self, statement: &Stmt, is_required: bool) {
        let StmtKind::Any { variables, condition, body } = &statement.kind else {
            return self.statement(statement);
        };
        let skip = Stmt { kind: StmtKind::Skip, span: statement.span };
        let (fragment, count) = (self.fragment(condition, &skip, variables, 0), variables.len());
        self.emit(Instruction::Choose { fragment, count, is_required }, statement.span);
        self.scope.extend(variables.iter().map(|&id| Some(id)));
        self.statement(body);
        self.scope.truncate(self.scope.len() - count);
    }

    fn statement(&mut self, statement: &Stmt) {
        let span = statement.span;
        match &statement.kind {
            StmtKind::Skip => {}
            StmtKind::Assign(target, value) if let Some(slot) = self.slot(*target) => {
                self.emit(Instruction::Set(slot, self.formula(value)), span);
            }
            StmtKind::Assign(..) | StmtKind::Parallel(_) => {
                let fragment = self.fragment(&Expr::truth(span), statement, &[], 0);
                self.emit(Instruction::Do(fragment), span);
            }
            StmtKind::Sequence(parts) => self.sequence(parts),
            StmtKind::If { condition, then, otherwise } => {
                let branch = self.branch(condition, then);
                self.statement(then);
                let jump = self.emit(Instruction::Jump, span);
                self.land([branch]);
                self.statement(otherwise);
                self.land([jump]);
            }
            StmtKind::Any { .. } => self.choice(statement, false),
            StmtKind::Required(any) => self.choice(any, true),
            StmtKind::Choice(alternatives) => {
                let fork = self.emit(Instruction::Pass, span);
                let (entries, jumps): (Vec<_>, Vec<_>) = (alternatives.iter())
                    .map(|alternative| -> (Address, Address) {
                        let entry = self.lines.len();
                        self.statement(alternative);
                        (entry, self.emit(Instruction::Jump, span))
                    })
                    .unzip();
                self.lines[fork].instruction = Instruction::Fork(entries);
                self.land(jumps);
            }
            StmtKind::Assert { condition, body } => {
                self.emit(Instruction::Assert(self.formula(condition)), condition.span);
                self.statement(body);
            }
            StmtKind::Local { variables, body } => {
                self.scoped(variables.iter().map(|&id| Some(id)), span, |this, _| {
                    this.statement(body)
                });
            }
            StmtKind::While { condition, body, .. } => self.repetition(condition, body, None),
            StmtKind::Marked(mark, body) => {
                let outer = self.around.mark.replace(*mark);
                self.emit(Instruction::Mark(*mark), span);
                self.statement(body);
                self.around.mark = outer;
            }
            StmtKind::Break => {
                let jump = self.emit(Instruction::Jump, span);
                self.around.breaks.push(jump);
            }
            StmtKind::Return => {
                let jump = self.emit(Instruction::Jump, span);
                self.around.returns.push(jump);
            }
            StmtKind::Interaction(interaction) => self.interaction(interaction, span),
        }
    }

    /// The code of a thread that runs beside its parent.
    fn part(&mut self, body: &Stmt) -> Address {
        let (entry, interrupts) = (self.lines.len(), std::mem::take(&mut self.around.interrupts));
        self.statement(body);
        self.emit(Instruction::End, body.span);
        self.around.interrupts = interrupts;
        entry
    }

    fn spawn(&mut self, parts: &[Stmt], wait: Instruction, span: Span) -> Address {
        let (spawn, wait) = (self.emit(Instruction::Pass, span), self.emit(wait, span));
        self.lines[spawn].instruction =
            Instruction::Spawn(parts.iter().map(|part| self.part(part)).collect());
        self.land([wait]);
        wait
    }

    fn interaction(&mut self, interaction: &Interaction, span: Span) {
        match interaction {
            Interaction::Step(pattern) => {
                _ = self.emit(Instruction::Await(self.matcher(pattern)), span)
            }
            Interaction::Never { forbidden, until } => {
                let (forbidden, until) = (self.watcher(forbidden), self.watcher(until));
                self.emit(Instruction::Never { forbidden, until }, span);
            }
            &Interaction::Episode { scenario, ref arguments, result } => {
                let arguments = arguments.iter().map(|argument| self.formula(argument)).collect();
                self.emit(Instruction::Episode { scenario, arguments }, span);
                self.emit(Instruction::Resume(result.and_then(|id| self.slot(id))), span);
            }
            Interaction::Repeat { least, most, body, rounds } => {
                self.scoped([None; 3], span, |this, count| {
                    for (slot, bound) in (count + 1..).zip([least].into_iter().chain(most)) {
                        this.emit(Instruction::Set(slot, this.formula(bound)), bound.span);
                    }
                    let marks = rounds.iter().filter_map(|&mark| match this.model[mark].kind {
                        MarkKind::Rounds(rounds) => Some((rounds, mark)),
                        _ => None,
                    });
                    let (marks, is_bounded) = (marks.collect(), most.is_some());
                    let head = this.emit(Instruction::Round { count, is_bounded, marks }, span);
                    let breaks = this.looping(|this| this.statement(body));
                    this.emit(Instruction::Count { count, is_bounded }, span);
                    this.emit_back(Instruction::Jump, head, span);
                    this.land(breaks.into_iter().chain([head]));
                });
            }
            Interaction::ForEach { variable, items, is_interleaved: false, body } => {
                self.scoped([None, None, Some(*variable)], span, |this, first| {
                    let slots = AnyOrder(first);
                    this.emit(Instruction::List(slots, this.formula(items)), span);
                    let (head, openings) =
                        (this.lines.len(), Openings::of(this.model, *variable, body));
                    if openings.may_pass {
                        this.emit(Instruction::Sweep(slots), span);
                    }
                    let pick = this.emit(Instruction::Pick(slots, openings), span);
                    let breaks = this.looping(|this| this.statement(body));
                    this.emit_back(Instruction::Picked(slots), head, span);
                    this.land(breaks.into_iter().chain([pick]));
                });
            }
            Interaction::ForEach { variable, items, body, .. } => {
                let start = self.emit(Instruction::Interleave(self.formula(items)), span);
                let join = self.emit(
                    Instruction::Join(Parts { relations: Vec::new(), may_take_turns: true }),
                    span,
                );
                self.land([start]);
                self.scope.push(Some(*variable));
                self.part(body);
                self.scope.pop();
                self.land([join]);
            }
            Interaction::Parallel { parts, relations } => {
                let rules =
                    Parts { relations: relations.clone(), may_take_turns: !relations.is_empty() };
                self.spawn(parts, Instruction::Join(rules), span);
            }
            Interaction::Interrupt { body, trigger, handler } => {
                let line = self.emit(Instruction::Interruptible(self.matcher(trigger)), span);
                self.around.interrupts.push(line);
                self.statement(body);
                self.around.interrupts.pop();
                let jump = self.emit(Instruction::Jump, span);
                self.land([line]);
                self.statement(handler);
                self.land([jump]);
            }
            Interaction::Owed { body, deadline, is_detached } => {
                self.scoped([None], span, |this, slot| {
                    let due = match deadline {
                        Deadline::Before(pattern) => Due::Before(this.watcher(pattern)),
                        Deadline::At(instant, violation) => {
                            this.emit(Instruction::Set(slot, this.formula(instant)), span);
                            Due::At(slot, *violation)
                        }
                    };
                    let body = std::slice::from_ref(body);
                    if !is_detached {
                        this.spawn(body, Instruction::Owe(due), span);
                        return;
                    }
                    let detach = this.emit(Instruction::Detach, span);
                    let interrupts = std::mem::take(&mut this.around.interrupts);
                    let wait = this.spawn(body, Instruction::Owe(due), span);
                    this.lines[detach + 1..=wait]
                        .iter_mut()
                        .for_each(|line| line.is_detached = true);
                    this.emit(Instruction::End, span);
                    this.around.interrupts = interrupts;
                    this.land([detach]);
                });
            }
        }
    }
}
