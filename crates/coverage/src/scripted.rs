//! Tests for a scripted model. Each is one run: the calls, the requests that they should bring, and
//! the answers.

use std::collections::BTreeSet;

use reqwright_model::MarkId;

use crate::generate::planned;
use crate::rehearsal::Rehearsal;
use crate::{Generator, Objective, Phase, Plan, Route, Thoroughness, queries_after};

impl Generator<'_> {
    pub(crate) fn scripted_suite(
        &mut self,
        objectives: &[Objective],
    ) -> Vec<(Option<usize>, Plan)> {
        let marks = objectives.iter().filter_map(Objective::mark).collect();
        let mut plans = self.runs_for(marks);
        if let Some(start) =
            self.survey.starts().next().filter(|_| plans.is_empty() && !objectives.is_empty())
        {
            plans.push(self.plan_of(&Rehearsal {
                route: Route { start, steps: Vec::new() },
                marks: Vec::new(),
                fault: None,
            }));
        }
        // A test is named after the last objective that no other test has.
        let covers = |objective: &Objective| {
            plans.iter().filter(|plan| objective.is_covered_by(plan)).count()
        };
        let sole: Vec<_> =
            objectives.iter().map(|it| it.mark().is_some() && covers(it) == 1).collect();
        let name = |plan: Plan| {
            let own =
                (0..objectives.len()).rfind(|&at| sole[at] && objectives[at].is_covered_by(&plan));
            (own, Plan { goal: own.and_then(|at| objectives[at].mark()), ..plan })
        };
        plans.into_iter().map(name).collect()
    }

    /// Few runs that hit all of these marks that any is known to.
    pub fn runs_for(&mut self, marks: BTreeSet<MarkId>) -> Vec<Plan> {
        let hits = |run: &Rehearsal| -> BTreeSet<_> {
            run.marks.iter().map(|&(_, mark)| mark).filter(|mark| marks.contains(mark)).collect()
        };
        let runs: Vec<_> = self.survey.rehearsals.iter().map(|run| (run, hits(run))).collect();
        let (mut chosen, mut covered) = (Vec::new(), BTreeSet::new());
        loop {
            let gain = |hits: &BTreeSet<MarkId>| hits.difference(&covered).count();
            let best = runs.iter().rev().max_by_key(|(_, hits)| gain(hits));
            let Some(best) = best.filter(|(_, hits)| gain(hits) > 0) else { break };
            covered.extend(&best.1);
            chosen.push(best);
        }
        for at in (0..chosen.len()).rev() {
            let others = || chosen.iter().enumerate().filter(|(other, _)| *other != at);
            if chosen[at].1.iter().all(|mark| others().any(|(_, run)| run.1.contains(mark))) {
                chosen.remove(at);
            }
        }
        let plan = |(run, hits): &(&Rehearsal, BTreeSet<MarkId>)| Plan {
            goal: hits.last().copied(),
            ..self.plan_of(run)
        };
        chosen.into_iter().map(plan).collect()
    }

    fn plan_of(&mut self, Rehearsal { route, marks, .. }: &Rehearsal) -> Plan {
        let machine = self.machine;
        let mut steps: Vec<_> =
            route.steps.iter().map(|step| planned(machine, Phase::Body, step)).collect();
        steps.iter_mut().for_each(|step| step.marks.clear());
        marks.iter().for_each(|&(at, mark)| steps[at].marks.push(mark));
        let queries = queries_after(&mut self.stepper, route.end(), None, Thoroughness::Brief);
        let queries = queries.iter().filter(|query| query.next == *route.end());
        steps.extend(queries.map(|query| planned(machine, Phase::Observation, query)));
        let ways = self.survey.initial.iter().find(|(state, _)| *state == route.start);
        Plan {
            goal: None,
            start: route.start.clone(),
            start_marks: ways.map(|(_, marks)| marks.clone()).unwrap_or_default(),
            steps,
            ends_with_reset: *route.end() != route.start,
            ends_in_scenario: !machine.is_idle(route.end()),
        }
    }
}
