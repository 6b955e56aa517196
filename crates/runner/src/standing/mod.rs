//! Where each requirement stands after a run.

mod script;

use std::collections::BTreeSet;

use reqwright_coverage::{Reach, Survey};
use reqwright_engine::Limit;
use reqwright_model::{
    Expr, Interaction, MarkId, MarkKind, Model, Op, RequirementId, Role, Stmt, StmtKind, VarId,
};

use crate::evidence::asks_for_no_change;
use crate::{Evidence, Failure, Outcome, Run, TestRun};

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
    /// It is an internal event, which no test can see.
    Internal(MarkId),
    /// A test ended with a step still owed there, and could not move the clock to its deadline.
    LeftOwing(MarkId),
    /// The system can do nothing that would contradict it.
    Unobservable,
    /// It may be what is behind the failure with this index.
    Suspected(usize),
}

pub fn standings(model: &Model, survey: &Survey, run: &Run) -> Vec<Standing> {
    let judge = Judge::new(model, survey, run);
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
    let judge = Judge::new(model, survey, run);
    // Only its assignments can show that the initialisation has run.
    let is_start = |mark: MarkId| {
        model.is_scripted() && model[mark].is_initial() && model.state_write(mark).is_none()
    };
    let is_needed = |&mark: &MarkId| {
        !is_start(mark) && !model.is_detail(mark) && !matches!(judge.gap(mark), Gap::Hidden(_))
    };
    let marks = judge.without_bookkeeping(model.mark_ids().filter(is_needed).collect());
    match judge.weigh(marks.into_iter().map(|mark| (mark, None)).collect()) {
        Standing::Partial(gap) | Standing::Untested(gap) | Standing::Untestable(gap) => Some(gap),
        Standing::Passed | Standing::Failed(_) => None,
    }
}

struct Judge<'j> {
    model: &'j Model,
    survey: &'j Survey,
    evidence: &'j Evidence,
    /// Nothing cut the run short, so the implementation had every chance to make each choice.
    was_thorough: bool,
    left_owing: &'j BTreeSet<MarkId>,
    avoidable: BTreeSet<MarkId>,
    /// The checks of scenarios that could be false, and the ends of a `never` that forbids a result.
    watchful: BTreeSet<MarkId>,
}

impl<'j> Judge<'j> {
    fn new(model: &'j Model, survey: &'j Survey, run: &'j Run) -> Self {
        let has_passed = |test: &TestRun| matches!(test.outcome, Outcome::Passed);
        let was_thorough = run.stop.is_none() && run.tests.iter().all(has_passed);
        let watchful = |part: &Stmt| match (&part.kind, part.as_interaction()) {
            (StmtKind::If { then, otherwise, .. }, _) => {
                let may_fail = |mark: MarkId| {
                    model[mark].kind == MarkKind::Violation && !survey.impossible.contains(&mark)
                };
                then.mark().filter(|_| otherwise.mark().is_some_and(may_fail))
            }
            (_, Some(Interaction::Never { forbidden, until })) => {
                (!model[forbidden.operation].results.is_empty()).then_some(until.mark)
            }
            _ => None,
        };
        let watchful = model.scripts().flat_map(Stmt::descendants).filter_map(watchful).collect();
        Judge {
            model,
            survey,
            evidence: &run.evidence,
            was_thorough,
            left_owing: &run.left_owing,
            avoidable: model.avoidable_marks(),
            watchful,
        }
    }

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
            (None, MarkKind::Branch { .. } | MarkKind::Arm { .. }) => model[mark]
                .operation
                .is_some_and(|id| model[id].writes.iter().any(|id| read.contains(id))),
            _ => false,
        };
        let claimed = model.mark_ids().take_while(|_| !read.is_empty()).filter(guards);
        let tagged = tags
            .iter()
            .flat_map(|&tag| self.under(tag).into_iter().map(move |mark| (mark, Some(tag))));
        tagged.chain(claimed.map(|mark| (mark, None))).collect()
    }

    /// Whether the mark lies in an alternative that the requirement leaves open, and that the
    /// implementation never took.
    fn is_declined(&self, mark: MarkId, tag: Option<MarkId>) -> bool {
        self.model.enclosing(mark).take_while(|&outer| Some(outer) != tag).any(|outer| {
            let is_choice =
                matches!(self.model[outer].kind, MarkKind::Alternative(_) | MarkKind::Rounds(_));
            let is_open = matches!(self.survey.reach(outer), Reach::Found { forced: false, .. });
            let is_left_open = match self.model.is_in_script(outer) {
                true => {
                    self.was_thorough && (is_open || (is_choice && self.avoidable.contains(&outer)))
                }
                false => is_open && is_choice,
            };
            is_left_open && self.evidence.hits(outer) == 0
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

    /// Whether the mark lies in an operation of a `.req` model that assigns nothing and has no say in
    /// its results, so that any behaviour meets it.
    fn says_nothing(&self, mark: MarkId) -> bool {
        let model = self.model;
        model[mark].operation.is_some_and(|id| {
            let is_plain = |it: &Stmt| it.mark().is_none_or(|it| matches!(model[it].kind, MarkKind::Body | MarkKind::Tag(_)));
            let is_typing = |it: &Expr| matches!(it.as_op(), Some((Op::Member, [_, set])) if matches!(set.as_op(), Some((Op::Universe, _))));
            let chooses_freely = |it: &Stmt| match &it.kind {
                StmtKind::Any { condition, .. } => condition.conjuncts().into_iter().all(is_typing),
                _ => true,
            };
            let mut parts = model[id].body.descendants();
            !model.is_scripted() && !model[id].results.is_empty() && parts.all(|it| is_plain(it) && chooses_freely(it))
        })
    }

    fn gap(&self, mark: MarkId) -> Gap {
        match (self.hidden(mark), self.survey.reach(mark)) {
            (Some(variable), _) => Gap::Hidden(variable),
            _ if self.left_owing.contains(&mark) => Gap::LeftOwing(mark),
            _ if let Some(event) = self.internal_event(mark) => Gap::Internal(event),
            _ if self.evidence.hits(mark) > 0 => Gap::NotShown(mark),
            (_, Reach::Unknown(limit)) => Gap::NotFound(mark, limit.clone()),
            (_, Reach::Found { forced: false, .. }) if !self.model[mark].is_initial() => {
                Gap::NotChosen(mark)
            }
            _ => Gap::NotReached(mark),
        }
    }

    fn weigh(&self, mut marks: Vec<(MarkId, Option<MarkId>)>) -> Standing {
        let Some(&(first, _)) = marks.first() else { return Standing::Untestable(Gap::Untraced) };
        let is_internal = |mark| {
            self.model
                .state_write(mark)
                .is_some_and(|id| self.model.is_internal(id) || Some(id) == self.model.clock)
        };
        marks.retain(|&(mark, _)| {
            !matches!(self.survey.reach(mark), Reach::Infeasible) && !is_internal(mark)
        });
        if marks.is_empty() {
            return Standing::Untestable(Gap::Infeasible(first));
        }
        let is_write =
            |&(mark, _): &(MarkId, _)| matches!(self.model[mark].kind, MarkKind::Write(_));
        let is_scripted = marks.iter().all(|&(mark, _)| self.model.is_in_script(mark));
        let has_observation = marks.iter().any(|&(mark, _)| self.is_observation(mark));
        let mut events = marks.iter().map(|&(mark, _)| self.internal_event(mark));
        if let Some(event) = events.clone().flatten().next().filter(|_| {
            events.all(|it| it.is_some()) || !(has_observation || marks.iter().any(is_write))
        }) {
            return Standing::Untestable(Gap::Internal(event));
        } else if is_scripted && !has_observation && !marks.iter().any(is_write) {
            let is_inert = |&(mark, tag): &(MarkId, _)| tag != Some(mark) || self.is_inert(mark);
            if self.model.actors.is_empty()
                || (marks.iter().any(|it| it.1.is_some()) && marks.iter().all(is_inert))
            {
                return Standing::Untestable(Gap::Unobservable);
            }
        } else if marks.iter().all(|&(mark, _)| self.says_nothing(mark)) {
            return Standing::Untestable(Gap::Unobservable);
        }
        // An implementation need not keep a variable that others give, unless that is all there is.
        let is_derived = |&(mark, _): &(MarkId, _)| {
            self.model.state_write(mark).is_some_and(|id| self.model.is_derived(id))
        };
        if marks.iter().any(|mark| is_write(mark) && !is_derived(mark)) {
            marks.retain(|mark| !is_derived(mark));
        }
        let is_borne_out = |mark: MarkId| {
            self.evidence.is_confirmed(mark)
                && self.hidden(mark).is_none()
                && self.internal_event(mark).is_none()
                && !self.left_owing.contains(&mark)
        };
        let (confirmed, open): (Vec<_>, Vec<_>) =
            marks.iter().partition(|(mark, _)| is_borne_out(*mark));
        let open = open
            .iter()
            .filter(|&&(mark, tag)| confirmed.is_empty() || !self.is_declined(mark, tag));
        let gaps: Vec<_> = open.map(|&(mark, _)| self.gap(mark)).collect();
        // Having been there is no evidence for effects of which none was seen.
        let has_evidence = confirmed.iter().any(|it| is_write(it) || self.is_observation(it.0))
            || (!confirmed.is_empty() && !marks.iter().any(is_write) && !has_observation);
        let hidden = gaps.iter().find(|gap| matches!(gap, Gap::Hidden(_)));
        let are_all_hidden = marks
            .iter()
            .filter(|mark| is_write(mark))
            .all(|&(mark, _)| matches!(self.gap(mark), Gap::Hidden(_)));
        match (gaps.first(), hidden) {
            (None, _)
                if let Some(&(step, _)) =
                    marks.iter().find(|it| self.is_observation(it.0) && !has_evidence) =>
            {
                Standing::Untested(Gap::NotChosen(step))
            }
            (None, _) => Standing::Passed,
            (Some(gap), _) if has_evidence => Standing::Partial(gap.clone()),
            (_, Some(hidden)) if are_all_hidden => Standing::Untestable(hidden.clone()),
            (Some(gap), _) => Standing::Untested(gap.clone()),
        }
    }
}
