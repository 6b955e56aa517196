//! The HTML report: one page that fetches nothing and runs no script.
//!
//! Equal results give equal pages, and a page grows in step with its results. The modules here
//! arrange plain text; only the templates write markup, and they escape all that they are given.

mod diagram;
mod goals;
mod links;
mod listing;
mod matrix;
mod scenarios;
mod shading;
mod steps;
mod summary;
mod trace;
mod wording;

use askama::Template;

use crate::{Objective, ObjectiveStatus, Outcome, RunResults, Test};
use diagram::Diagram;
use goals::Graph;
use links::{Kind, Links};
use listing::Listing;
use matrix::Matrix;
use trace::Trace;
pub use wording::{counted, number};

const STYLE: &str = concat!(
    include_str!("../../styles/base.css"),
    include_str!("../../styles/layout.css"),
    include_str!("../../styles/diagram.css"),
    include_str!("../../styles/evidence.css"),
    include_str!("../../styles/goals.css"),
    include_str!("../../styles/print.css"),
);

/// With more tests than this in a group, their steps start folded, which keeps the page quick.
const MAX_UNFOLDED_TESTS: usize = 40;

/// Renders the results as a self-contained HTML page.
pub fn html(results: &RunResults) -> String {
    let trace = Trace::new(results);
    Page {
        results,
        links: Links::new(results),
        diagrams: results.failures.iter().map(Diagram::new).collect(),
        matrix: Matrix::new(results, &trace),
        listings: (results.sources.iter().enumerate())
            .map(|(index, source)| Listing::new(index, source))
            .collect(),
        trace,
    }
    .to_string()
}

#[derive(Template)]
#[template(path = "page.html", whitespace = "minimize")]
struct Page<'a> {
    results: &'a RunResults,
    links: Links<'a>,
    trace: Trace<'a>,
    diagrams: Vec<Diagram<'a>>,
    matrix: Option<Matrix<'a>>,
    listings: Vec<Listing<'a>>,
}

struct Section {
    anchor: &'static str,
    title: &'static str,
}

struct TestGroup<'a> {
    in_suite: bool,
    tests: Vec<&'a Test>,
}

impl TestGroup<'_> {
    fn has_phases(&self) -> bool {
        self.tests.iter().flat_map(|test| &test.steps).any(|step| step.phase.is_some())
    }

    fn starts_unfolded(&self, test: &Test) -> bool {
        self.tests.len() <= MAX_UNFOLDED_TESTS && (self.in_suite || test.outcome != Outcome::Passed)
    }
}

impl Page<'_> {
    /// The sections that have something to show, in the order of the page.
    fn sections(&self) -> Vec<Section> {
        let results = self.results;
        [
            ("failures", "Failures", !results.failures.is_empty()),
            ("findings", "Findings in the model", !results.exploration.findings.is_empty()),
            ("goals", "Goals", !results.goals.is_empty()),
            ("requirements", "Requirements", !results.requirements.is_empty()),
            ("scenarios", "Scenarios", !results.scenarios.is_empty()),
            ("matrix", "Matrix", self.matrix.is_some()),
            ("tests", "Tests", !results.tests.is_empty() || results.walks.count > 0),
            ("objectives", "Objectives", !results.objectives.is_empty()),
            ("refusals", "Untested refusals", !results.untested_refusals.is_empty()),
            ("bindings", "Bindings", !results.bindings.is_empty()),
            ("source", "Model source", !results.sources.is_empty()),
            ("run", "About this run", true),
        ]
        .into_iter()
        .filter_map(|(anchor, title, shown)| shown.then_some(Section { anchor, title }))
        .collect()
    }

    fn test_groups(&self) -> Vec<TestGroup<'_>> {
        [true, false]
            .into_iter()
            .map(|in_suite| TestGroup {
                in_suite,
                tests: self.results.tests.iter().filter(|test| test.in_suite == in_suite).collect(),
            })
            .filter(|group| !group.tests.is_empty())
            .collect()
    }

    /// The objectives of each status that occurs, starting with those that need attention.
    fn objective_groups(&self) -> Vec<(ObjectiveStatus, Vec<&Objective>)> {
        let objectives = &self.results.objectives;
        [ObjectiveStatus::Unknown, ObjectiveStatus::Infeasible, ObjectiveStatus::Covered]
            .into_iter()
            .map(|status| (status, objectives.iter().filter(|it| it.status == status).collect()))
            .filter(|(_, group): &(_, Vec<_>)| !group.is_empty())
            .collect()
    }
}
