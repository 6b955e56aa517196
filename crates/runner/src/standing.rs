//! Where each requirement stands after a run.

use std::collections::BTreeSet;

use reqwright_coverage::{Reach, Survey};
use reqwright_engine::Limit;
use reqwright_model::{MarkId, MarkKind, Model, Op, RequirementId, Role, VarId};

use crate::evidence::asks_for_no_change;
use crate::{Evidence, Failure, Run};

#[derive(Clone, Debug)]
pub enum Standing {
    Passed,
    /// With the indices of the failures.
    Failed(Vec<usize>),
    Partial(Gap),
    Untested(Gap),
    Untestable(Gap),
}

/// The first thing that the evidence for a requirement lacks.
#[derive(Clone, Debug)]
pub enum Gap {
    /// The model has no behaviour for it.
    Untraced,
    /// No reachable state leads to this mark.
    Infeasible(MarkId),
    /// No result depends on this variable.
    Hidden(VarId),
    /// The mark was hit, and nothing that was seen afterwards could have contradicted it.
    NotShown(MarkId),
    /// It is for the implementation to choose this mark, and it never did.
    NotChosen(MarkId),
    /// The search for a way to the mark hit a limit.
    NotFound(MarkId, Limit),
    /// No test got to the mark and was accepted there.
    NotReached(MarkId),
    /// It may be what is behind the failure with this index.
    Suspected(usize),
}

pub fn standings(model: &Model, survey: &Survey, run: &Run) -> Vec<Standing> {
    let judge = Judge { model, survey, evidence: &run.evidence };
    let mut tags = vec![Vec::new(); model.requirements.len()];
    for mark in model.mark_ids() {
        model[mark].kind.requirements().iter().for_each(|id| tags[id.index()].push(mark));
    }
    let standing = |(requirement, tags): (RequirementId, Vec<MarkId>)| {
        let failures = run.failures.iter().enumerate();
        let failed: Vec<_> = failures
            .filter(|(_, failure)| failure.blame.failed.contains(&requirement))
            .map(|(at, _)| at)
            .collect();
        // A fault in an operation that writes an invariant's variables may break the invariant.
        let read = judge.variables_claimed(requirement);
        let suspected = run.failures.iter().position(|Failure { blame, .. }| {
            let endangers = blame
                .operation
                .map_or(!read.is_empty(), |id| model[id].writes.iter().any(|id| read.contains(id)));
            endangers || blame.suspected.contains(&requirement)
        });
        match (judge.weigh(judge.marks_for(requirement, &tags)), suspected) {
            _ if !failed.is_empty() => Standing::Failed(failed),
            (Standing::Passed, Some(failure)) => Standing::Partial(Gap::Suspected(failure)),
            (standing, _) => standing,
        }
    };
    model.requirement_ids().zip(tags).map(standing).collect()
}

/// What the evidence lacks for the model as a whole, apart from effects that nothing can show.
pub fn gap_in_whole(model: &Model, survey: &Survey, run: &Run) -> Option<Gap> {
    let judge = Judge { model, survey, evidence: &run.evidence };
    let marks = model.mark_ids().filter(|&mark| !matches!(judge.gap(mark), Gap::Hidden(_)));
    match judge.weigh(marks.map(|mark| (mark, None)).collect()) {
        Standing::Partial(gap) | Standing::Untested(gap) | Standing::Untestable(gap) => Some(gap),
        Standing::Passed | Standing::Failed(_) => None,
    }
}

struct Judge<'j> {
    model: &'j Model,
    survey: &'j Survey,
    evidence: &'j Evidence,
}

impl Judge<'_> {
    /// The state variables that a requirement's invariants rest on.
    fn variables_claimed(&self, requirement: RequirementId) -> BTreeSet<VarId> {
        let model = self.model;
        let claims = model
            .invariants
            .iter()
            .chain(&model.assertions)
            .filter(|claim| claim.requirements.contains(&requirement));
        let mut read: BTreeSet<_> =
            claims.flat_map(|claim| claim.predicate.free_variables()).collect();
        read.retain(|&variable| model[variable].role == Role::State);
        // A derived variable is borne out by those that its equation reads.
        for claim in model
            .invariants
            .iter()
            .filter(|claim| matches!(claim.predicate.as_op(), Some((Op::Equal, _))))
        {
            let variables = claim.predicate.free_variables();
            if variables
                .iter()
                .any(|&variable| read.contains(&variable) && model.is_derived(variable))
            {
                read.extend(variables);
            }
        }
        read
    }

    /// The marks that bear out a requirement, each with the tag that it is under: all that its tags
    /// enclose, and for its invariants each assignment to their variables, with the other branches
    /// of those operations, which may be what keeps the invariant.
    fn marks_for(
        &self,
        requirement: RequirementId,
        tags: &[MarkId],
    ) -> Vec<(MarkId, Option<MarkId>)> {
        let (model, read) = (self.model, self.variables_claimed(requirement));
        let guards = |&mark: &MarkId| match (model.state_write(mark), &model[mark].kind) {
            (Some(variable), _) => read.contains(&variable),
            (None, MarkKind::Branch { .. }) => model[mark]
                .operation
                .is_some_and(|id| model[id].writes.iter().any(|id| read.contains(id))),
            _ => false,
        };
        let claimed = model.mark_ids().take_while(|_| !read.is_empty()).filter(guards);
        let tagged =
            tags.iter().flat_map(|&tag| model.within(tag).map(move |mark| (mark, Some(tag))));
        tagged.chain(claimed.map(|mark| (mark, None))).collect()
    }

    /// Whether the mark lies in an alternative that the requirement leaves open, and that the
    /// implementation never took.
    fn is_declined(&self, mark: MarkId, tag: Option<MarkId>) -> bool {
        self.model.enclosing(mark).take_while(|&outer| Some(outer) != tag).any(|outer| {
            let is_open = matches!(self.survey.reach(outer), Reach::Found { forced: false, .. });
            is_open
                && matches!(self.model[outer].kind, MarkKind::Alternative(_))
                && self.evidence.hits(outer) == 0
        })
    }

    /// A variable that no result depends on, and that the mark writes or must leave alone.
    fn hidden(&self, mark: MarkId) -> Option<VarId> {
        let model = self.model;
        let frame = model[mark]
            .operation
            .filter(|_| asks_for_no_change(model, mark))
            .map(|id| &model[id].writes);
        let kept =
            frame.into_iter().flatten().copied().filter(|&variable| !model.is_derived(variable));
        model
            .state_write(mark)
            .into_iter()
            .chain(kept)
            .find(|variable| !self.survey.visible.contains(variable))
    }

    fn gap(&self, mark: MarkId) -> Gap {
        match (self.hidden(mark), self.survey.reach(mark)) {
            (Some(variable), _) => Gap::Hidden(variable),
            _ if self.evidence.hits(mark) > 0 => Gap::NotShown(mark),
            (_, Reach::Unknown(limit)) => Gap::NotFound(mark, limit.clone()),
            (_, Reach::Found { forced: false, route, .. }) if !route.steps.is_empty() => {
                Gap::NotChosen(mark)
            }
            _ => Gap::NotReached(mark),
        }
    }

    fn weigh(&self, mut marks: Vec<(MarkId, Option<MarkId>)>) -> Standing {
        let Some(&(first, _)) = marks.first() else { return Standing::Untestable(Gap::Untraced) };
        marks.retain(|&(mark, _)| !matches!(self.survey.reach(mark), Reach::Infeasible));
        if marks.is_empty() {
            return Standing::Untestable(Gap::Infeasible(first));
        }
        let is_write =
            |&(mark, _): &(MarkId, _)| matches!(self.model[mark].kind, MarkKind::Write(_));
        // An implementation need not keep a variable that others give, unless that is all there is.
        let is_derived = |&(mark, _): &(MarkId, _)| {
            self.model.state_write(mark).is_some_and(|id| self.model.is_derived(id))
        };
        if marks.iter().any(|mark| is_write(mark) && !is_derived(mark)) {
            marks.retain(|mark| !is_derived(mark));
        }
        let is_borne_out =
            |mark: MarkId| self.evidence.is_confirmed(mark) && self.hidden(mark).is_none();
        let (confirmed, open): (Vec<_>, Vec<_>) =
            marks.iter().partition(|(mark, _)| is_borne_out(*mark));
        let open = open
            .iter()
            .filter(|&&(mark, tag)| confirmed.is_empty() || !self.is_declined(mark, tag));
        let gaps: Vec<_> = open.map(|&(mark, _)| self.gap(mark)).collect();
        // Having been there is no evidence for effects of which none was seen.
        let has_evidence = confirmed.iter().any(is_write)
            || (!confirmed.is_empty() && !marks.iter().any(is_write));
        let hidden = gaps.iter().find(|gap| matches!(gap, Gap::Hidden(_)));
        let are_all_hidden = marks
            .iter()
            .filter(|mark| is_write(mark))
            .all(|&(mark, _)| matches!(self.gap(mark), Gap::Hidden(_)));
        match (gaps.first(), hidden) {
            (None, _) => Standing::Passed,
            (Some(gap), _) if has_evidence => Standing::Partial(gap.clone()),
            (_, Some(hidden)) if are_all_hidden => Standing::Untestable(hidden.clone()),
            (Some(gap), _) => Standing::Untested(gap.clone()),
        }
    }
}
