//! Where each requirement stands after a run.

use std::collections::BTreeSet;

use reqwright_coverage::{Reach, Survey};
use reqwright_engine::Limit;
use reqwright_model::{MarkId, MarkKind, Model, RequirementId, Role, VarId};

use crate::{Evidence, Run};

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

/// Whether a mark needs evidence. An implementation need not keep a variable that others give.
pub(crate) fn counts(model: &Model, mark: MarkId) -> bool {
    model.state_write(mark).is_none_or(|variable| !model.is_derived(variable))
}

pub fn standings(model: &Model, survey: &Survey, run: &Run) -> Vec<Standing> {
    let judge =
        Judge { model, survey, evidence: &run.evidence, visible: model.visible_variables() };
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
        let suspected =
            run.failures.iter().position(|failure| failure.blame.suspected.contains(&requirement));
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
    let judge =
        Judge { model, survey, evidence: &run.evidence, visible: model.visible_variables() };
    let marks = model
        .mark_ids()
        .filter(|&mark| counts(model, mark) && !matches!(judge.gap(mark), Gap::Hidden(_)));
    match judge.weigh(marks.map(|mark| (mark, None)).collect()) {
        Standing::Partial(gap) | Standing::Untested(gap) | Standing::Untestable(gap) => Some(gap),
        Standing::Passed | Standing::Failed(_) => None,
    }
}

struct Judge<'j> {
    model: &'j Model,
    survey: &'j Survey,
    evidence: &'j Evidence,
    visible: BTreeSet<VarId>,
}

impl Judge<'_> {
    /// The marks that bear out a requirement, each with the tag that it is under: all that its
    /// tags enclose, and every assignment to a variable that its invariants read.
    fn marks_for(
        &self,
        requirement: RequirementId,
        tags: &[MarkId],
    ) -> Vec<(MarkId, Option<MarkId>)> {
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
        for claim in model.invariants.iter().filter(|claim| {
            matches!(claim.predicate.as_op(), Some((reqwright_model::Op::Equal, _)))
        }) {
            let variables = claim.predicate.free_variables();
            if variables
                .iter()
                .any(|&variable| read.contains(&variable) && model.is_derived(variable))
            {
                read.extend(variables);
            }
        }
        let writes = model.mark_ids().filter(|&mark| {
            !read.is_empty() && model.state_write(mark).is_some_and(|id| read.contains(&id))
        });
        let tagged =
            tags.iter().flat_map(|&tag| model.within(tag).map(move |mark| (mark, Some(tag))));
        tagged
            .chain(writes.map(|mark| (mark, None)))
            .filter(|&(mark, _)| counts(model, mark))
            .collect()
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

    fn gap(&self, mark: MarkId) -> Gap {
        let hidden =
            self.model.state_write(mark).filter(|variable| !self.visible.contains(variable));
        match (hidden, self.survey.reach(mark)) {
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
        let (confirmed, open): (Vec<_>, Vec<_>) =
            marks.iter().partition(|(mark, _)| self.evidence.is_confirmed(*mark));
        let open = open
            .iter()
            .filter(|&&(mark, tag)| confirmed.is_empty() || !self.is_declined(mark, tag));
        let gaps: Vec<_> = open.map(|&(mark, _)| self.gap(mark)).collect();
        let is_write =
            |&(mark, _): &(MarkId, _)| matches!(self.model[mark].kind, MarkKind::Write(_));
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
