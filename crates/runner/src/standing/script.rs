//! What counts as evidence in a scenario.

use super::Judge;
use reqwright_coverage::Reach;
use reqwright_model::{MarkId, MarkKind, Role, Stmt, StmtKind, VarId};
use std::collections::BTreeSet;

impl Judge<'_> {
    /// The marks that a tag encloses, and those of the episodes that are used there.
    pub(super) fn under(&self, tag: MarkId) -> Vec<MarkId> {
        let model = self.model;
        let (mut marks, mut episodes): (Vec<_>, _) = (model.within(tag).collect(), BTreeSet::new());
        if !model.is_in_script(tag) {
            marks.extend(model.arms_in(tag));
            return marks;
        }
        let uses = model.episode_uses();
        let is_used = |marks: &[MarkId], site| {
            marks.contains(&site)
                && !self.is_declined(site, Some(tag))
                && !matches!(self.survey.reach(site), Reach::Infeasible)
        };
        while let Some(&(_, episode)) = uses
            .iter()
            .find(|&&(site, episode)| is_used(&marks, site) && !episodes.contains(&episode))
        {
            episodes.insert(episode);
            marks.extend(
                model
                    .mark_ids()
                    .filter(|&mark| model[mark].scenario == Some(episode) && !model.is_probe(mark)),
            );
        }
        self.without_bookkeeping(marks)
    }

    /// Beside steps and checks, a scenario's assignments only keep track of what it has seen, unless
    /// a query reads them.
    pub(super) fn without_bookkeeping(&self, mut marks: Vec<MarkId>) -> Vec<MarkId> {
        let model = self.model;
        let queries = model.operations.iter().filter(|operation| operation.is_query());
        let shown: BTreeSet<_> = queries.flat_map(|query| query.body.reads()).collect();
        let is_kept = |mark: MarkId| model.state_write(mark).is_some_and(|id| !shown.contains(&id));
        if marks.iter().any(|&mark| self.is_observation(mark)) {
            marks.retain(|&mark| !(is_kept(mark) && model.is_in_script(mark)));
        }
        marks
    }

    /// Whether the system could contradict the mark of a scenario by itself.
    pub(super) fn is_observation(&self, mark: MarkId) -> bool {
        match self.model[mark].kind {
            _ if self.watchful.contains(&mark) => true,
            MarkKind::Step(id) => {
                !self.model.actors.is_empty() || !self.model[id].results.is_empty()
            }

            _ => false,
        }
    }

    pub(super) fn internal_event(&self, mark: MarkId) -> Option<MarkId> {
        self.model.enclosing(mark).find(|&it| matches!(self.model[it].kind, MarkKind::Internal(_)))
    }

    /// Whether the statement under a mark of a scenario only works out what nothing uses, or checks
    /// what cannot be false.
    pub(super) fn is_inert(&self, mark: MarkId) -> bool {
        let statements = || self.model.scripts().flat_map(Stmt::descendants);
        let Some(own) = statements().find(|it| it.mark() == Some(mark)) else { return false };
        let read: BTreeSet<_> =
            statements().flat_map(Stmt::expressions).flat_map(|it| it.free_variables()).collect();
        let is_used = |id: &VarId| read.contains(id) || self.model[*id].role == Role::Result;
        let is_work = |it: &Stmt| {
            matches!(it.kind, StmtKind::Assign(..))
                || it.mark().is_some_and(|it| self.model[it].kind == MarkKind::Check)
        };
        let steers = |it: &Stmt| {
            matches!(
                it.kind,
                StmtKind::Break
                    | StmtKind::Return
                    | StmtKind::Any { .. }
                    | StmtKind::Interaction(_)
            )
        };
        own.descendants().any(is_work)
            && !own.descendants().any(steers)
            && !own.writes().iter().any(is_used)
    }
}
