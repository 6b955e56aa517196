//! Finds the parts of scenarios that cannot happen, from types and the conditions around them
//! alone. That holds however many states the model has.

use std::collections::BTreeSet;

use reqwright_model::{
    Binder, Binding, Expr, ExprKind, Interaction, MarkId, Model, Op, Role, Stmt, StmtKind, Value,
    VarId,
};

use crate::Machine;

impl Machine<'_> {
    /// The marks that no run can hit. Others may be out of reach too.
    pub fn impossible_marks(&self) -> BTreeSet<MarkId> {
        let model = self.model;
        let about_one = |fact: &&Expr| fact.free_variables().len() == 1;
        // Only declared types are taken on trust: a run that breaks one is reported.
        let is_type = |fact: &&Expr| matches!(fact.as_op(), Some((Op::Member, [left, _])) if left.as_var().is_some());
        let invariants = model.invariants.iter().flat_map(|claim| claim.predicate.conjuncts());
        let properties = model.properties.iter().flat_map(|claim| claim.predicate.conjuncts());
        let lasting =
            invariants.filter(is_type).filter(about_one).chain(properties).cloned().collect();
        let mut prover = Prover {
            machine: self,
            model,
            lasting,
            shared: BTreeSet::new(),
            impossible: BTreeSet::new(),
        };
        for scenario in &model.scenarios {
            let is_known =
                |it: &&Expr| scenario.result.is_none_or(|id| !it.free_variables().contains(&id));
            prover.statement(
                &scenario.body,
                &mut scenario.typings.iter().filter(is_known).flat_map(conjuncts).collect(),
            );
        }
        for operation in model.operations.iter().filter(|it| it.body.interacts()) {
            let mut facts = conjuncts(&operation.guard);
            prover.wait(&mut facts);
            prover.statement(&operation.body, &mut facts);
        }
        prover.impossible
    }
}

fn conjuncts(predicate: &Expr) -> Vec<Expr> {
    predicate.conjuncts().into_iter().cloned().collect()
}

fn not(predicate: &Expr) -> Expr {
    Expr::predicate(Op::Not, vec![predicate.clone()], predicate.span)
}

struct Prover<'p> {
    machine: &'p Machine<'p>,
    model: &'p Model,
    /// What holds everywhere.
    lasting: Vec<Expr>,
    /// The local variables that a part running beside this one may change.
    shared: BTreeSet<VarId>,
    impossible: BTreeSet<MarkId>,
}

impl Prover<'_> {
    /// Whether the claim is known to be false wherever the facts hold.
    fn refutes(&self, facts: &[Expr], claim: &Expr) -> bool {
        let terms = &self.machine.terms;
        // Leaving a conjunct out can only make it harder to refute, and keeps the search small.
        let unknowns = |it: &Expr| -> Option<BTreeSet<_>> {
            let term = terms.lower(self.model, it);
            let is_small = |id: &VarId| !self.machine.layouts[id.index()].is_list();
            (!term.partial && term.free.iter().all(is_small))
                .then(|| term.free.iter().copied().collect())
        };
        let facts = self.lasting.iter().chain(facts).map(|it| (it, false));
        let all = facts.chain(claim.conjuncts().into_iter().map(|it| (it, true)));
        let mut pending: Vec<_> =
            all.filter_map(|(it, is_used)| Some((it, unknowns(it)?, is_used))).collect();
        let mut variables: BTreeSet<_> =
            pending.iter().filter(|it| it.2).flat_map(|it| it.1.clone()).collect();
        while let Some(next) = pending.iter_mut().find(|it| !it.2 && !it.1.is_disjoint(&variables))
        {
            variables.extend(&next.1);
            next.2 = true;
        }
        let bearing = pending.into_iter().filter(|it| it.2).map(|it| it.0);
        let condition = Expr::predicate(Op::And, bearing.cloned().collect(), claim.span);
        let binding = Binding {
            variables: Vec::from_iter(variables),
            condition,
            body: Expr::truth(claim.span),
        };
        let exists = match binding.variables.is_empty() {
            true => binding.condition,
            false => Expr {
                kind: ExprKind::Bind(Binder::Exists, Box::new(binding)),
                ..Expr::truth(claim.span)
            },
        };
        terms.lower(self.model, &exists).as_const() == Some(0)
    }

    fn leaves_no_round(&self, facts: &[Expr], least: &Expr, most: &Expr) -> bool {
        let one = Expr { kind: ExprKind::Literal(Value::int(1)), ..most.clone() };
        let reaches = |count: &Expr| {
            Expr::predicate(Op::LessEqual, vec![count.clone(), most.clone()], most.span)
        };
        self.refutes(
            facts,
            &Expr::predicate(Op::And, vec![reaches(&one), reaches(least)], most.span),
        )
    }

    fn rule_out(&mut self, statement: &Stmt) {
        for part in statement.descendants() {
            let patterns = part.as_interaction().into_iter().flat_map(Interaction::patterns);
            let own = if let StmtKind::Marked(mark, _) = part.kind { Some(mark) } else { None };
            for mark in patterns.map(|it| it.mark).chain(own) {
                self.impossible.extend(self.model.within(mark));
                let probes = self
                    .model
                    .probes
                    .iter()
                    .filter(|it| it.decision == mark && !std::ptr::eq(part, statement));
                self.impossible.extend(probes.map(|it| it.mark));
            }
        }
    }

    fn forget(&self, facts: &mut Vec<Expr>, is_changed: impl Fn(VarId) -> bool) {
        facts.retain(|fact| !fact.free_variables().into_iter().any(&is_changed));
    }

    /// Forgets all that a statement may change.
    fn pass_over(&self, facts: &mut Vec<Expr>, statement: &Stmt) {
        let written = statement.writes();
        self.forget(facts, |id| written.contains(&id));
        let chooses = |part: &Stmt| matches!(part.kind, StmtKind::Choice(_) | StmtKind::Any { .. });
        if statement.interacts() || statement.descendants().any(chooses) {
            self.wait(facts);
        }
    }

    /// Forgets what others may change while a thread waits for a step, or at a choice.
    fn wait(&self, facts: &mut Vec<Expr>) {
        self.forget(facts, |id| self.model[id].role == Role::State || self.shared.contains(&id));
    }

    fn outcome(&mut self, facts: &[Expr], condition: &Expr, body: &Stmt) {
        if self.refutes(facts, condition) {
            return self.rule_out(body);
        }
        self.statement(body, &mut [facts, &conjuncts(condition)].concat());
    }

    fn probe(&mut self, facts: &[Expr], first: &Stmt) {
        let decision = self.model.decision_of(first);
        let probes = self.model.probes.iter().filter(|it| Some(it.decision) == decision);
        let refuted: Vec<_> =
            probes.filter(|it| self.refutes(facts, &it.predicate)).map(|it| it.mark).collect();
        self.impossible.extend(refuted);
    }

    fn assign(&self, facts: &mut Vec<Expr>, target: VarId, value: &Expr) {
        self.forget(facts, |id| id == target);
        let variable = Expr { kind: ExprKind::Var(target), ..value.clone() };
        let equation = Expr::predicate(Op::Equal, vec![variable, value.clone()], value.span);
        facts.extend((!value.free_variables().contains(&target)).then_some(equation));
    }

    /// Brings the facts past a statement, and says whether it may be passed at all.
    fn statement(&mut self, statement: &Stmt, facts: &mut Vec<Expr>) -> bool {
        match &statement.kind {
            StmtKind::Break | StmtKind::Return => return false,
            StmtKind::Assign(target, value) => self.assign(facts, *target, value),
            StmtKind::Marked(_, body) | StmtKind::Local { body, .. } | StmtKind::Required(body) => {
                return self.statement(body, facts);
            }
            StmtKind::Any { condition, body, .. } | StmtKind::Assert { condition, body } => {
                if matches!(&statement.kind, StmtKind::Any { variables, .. } if !variables.is_empty())
                {
                    self.wait(facts);
                }
                if self.refutes(facts, condition) {
                    self.rule_out(body);
                    return false;
                }
                facts.extend(conjuncts(condition));
                return self.statement(body, facts);
            }
            StmtKind::Sequence(parts) => {
                let passes = |&(at, part): &(usize, &Stmt)| {
                    let is_passed = self.statement(part, facts);
                    // The mark of a loop's false condition comes after it.
                    if let (StmtKind::While { condition, .. }, Some(end)) =
                        (&part.kind, parts.get(at + 1))
                        && self.model.decision_of(end).is_some()
                    {
                        self.outcome(facts, &not(condition), end);
                    }
                    is_passed
                };
                let passed = parts.iter().enumerate().take_while(passes).count();
                parts.iter().skip(passed + 1).for_each(|part| self.rule_out(part));
                return passed == parts.len();
            }
            StmtKind::If { condition, then, otherwise } => {
                self.probe(facts, then);
                self.outcome(facts, condition, then);
                self.outcome(facts, &not(condition), otherwise);
                self.pass_over(facts, statement);
            }
            StmtKind::While { condition, body, .. } => {
                self.pass_over(facts, statement);
                self.probe(facts, body);
                self.outcome(facts, condition, body);
            }
            StmtKind::Choice(alternatives) => {
                self.wait(facts);
                alternatives.iter().for_each(|it| _ = self.statement(it, &mut facts.clone()));
                self.pass_over(facts, statement);
            }
            StmtKind::Interaction(interaction) => {
                return self.interaction(interaction, statement, facts);
            }
            StmtKind::Skip | StmtKind::Parallel(_) => self.pass_over(facts, statement),
        }
        true
    }

    fn interaction(
        &mut self,
        interaction: &Interaction,
        statement: &Stmt,
        facts: &mut Vec<Expr>,
    ) -> bool {
        let model = self.model;
        self.pass_over(facts, statement);
        match interaction {
            Interaction::Step(pattern) => {
                let operation = &model[pattern.operation];
                self.forget(facts, |id| {
                    operation.parameters.contains(&id) || operation.results.contains(&id)
                });
                facts.extend(
                    [&operation.guard].into_iter().chain(&operation.answers).flat_map(conjuncts),
                );
                if self.refutes(facts, &pattern.condition) {
                    self.rule_out(statement);
                    return false;
                }
                facts.extend(conjuncts(&pattern.condition));
                pattern
                    .bindings
                    .iter()
                    .for_each(|(target, value)| self.assign(facts, *target, value));
                self.wait(facts);
            }
            &Interaction::Episode { scenario, result: Some(target), .. } => {
                let result = model[scenario].result;
                let is_about_result = |typing: &&Expr| {
                    typing
                        .free_variables()
                        .into_iter()
                        .all(|id| Some(id) == result || model[id].role == Role::Constant)
                };
                for mut typing in model[scenario].typings.iter().filter(is_about_result).cloned() {
                    let renamed = |it: &Expr| Expr { kind: ExprKind::Var(target), ..it.clone() };
                    typing.replace(&mut |it| {
                        it.as_var().filter(|&id| Some(id) == result).map(|_| renamed(it))
                    });
                    facts.extend(conjuncts(&typing));
                }
            }
            Interaction::Repeat { least, most: Some(most), body, .. }
                if self.leaves_no_round(facts, least, most) =>
            {
                self.rule_out(body);
            }
            _ => {
                let outer = self.shared.clone();
                if let Interaction::Parallel { .. }
                | Interaction::ForEach { is_interleaved: true, .. } = interaction
                {
                    self.shared.extend(statement.writes());
                }
                statement
                    .children()
                    .into_iter()
                    .for_each(|it| _ = self.statement(it, &mut facts.clone()));
                self.shared = outer;
            }
        }
        true
    }
}
