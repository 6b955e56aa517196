//! The requirements that are traced to a place, also through the episodes that lead to it.

use std::collections::{BTreeSet, HashMap};

use reqwright_model::{Interaction, MarkId, Model, RequirementId, ScenarioId, Stmt, StmtKind};

pub struct Tracing<'m> {
    model: &'m Model,
    /// For each episode, the innermost mark around each of its calls.
    calls: HashMap<ScenarioId, Vec<MarkId>>,
    known: HashMap<ScenarioId, BTreeSet<RequirementId>>,
}

impl<'m> Tracing<'m> {
    pub fn new(model: &'m Model) -> Self {
        let bodies = model.scenarios.iter().map(|it| &it.body);
        let bodies = bodies.chain(model.operations.iter().map(|it| &it.body));
        let mut pending: Vec<(&Stmt, _)> = bodies.map(|body| (body, None)).collect();
        let mut calls = HashMap::<_, Vec<_>>::new();
        while let Some((statement, mut around)) = pending.pop() {
            if let StmtKind::Marked(mark, _) = statement.kind {
                around = Some(mark);
            } else if let Some(Interaction::Episode { scenario, .. }) = statement.as_interaction() {
                calls.entry(*scenario).or_default().extend(around);
            }
            pending.extend(statement.children().into_iter().map(|child| (child, around)));
        }
        Tracing { model, calls, known: HashMap::new() }
    }

    /// Those of the tags around it, and those that every call of its episode has.
    pub fn of(&mut self, mark: MarkId) -> BTreeSet<RequirementId> {
        let model = self.model;
        let own = model.enclosing(mark).flat_map(|it| model[it].kind.requirements()).copied();
        own.chain(model[mark].scenario.into_iter().flat_map(|id| self.of_calls(id))).collect()
    }

    fn of_calls(&mut self, episode: ScenarioId) -> BTreeSet<RequirementId> {
        if !self.known.contains_key(&episode) {
            let calls = self.calls.remove(&episode).unwrap_or_default();
            let common = calls.into_iter().map(|call| self.of(call)).reduce(|a, b| &a & &b);
            self.known.insert(episode, common.unwrap_or_default());
        }
        self.known[&episode].clone()
    }
}
