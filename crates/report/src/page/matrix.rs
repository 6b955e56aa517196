//! The grid of requirements against tests, which is drawn only while it is small enough to read.

use super::trace::Trace;
use crate::{Requirement, RunResults, Test};

const MAX_ROWS: usize = 100;
/// As many as fit across a printed page.
const MAX_COLUMNS: usize = 32;

pub struct Matrix<'a> {
    pub columns: Vec<&'a Test>,
    pub rows: Vec<Row<'a>>,
    /// Whether the tests added during the run are counted in a last column, for want of room.
    pub suite_only: bool,
}

pub struct Row<'a> {
    pub requirement: &'a Requirement,
    /// For each column, its test if that is evidence for the requirement.
    pub cells: Vec<Option<&'a Test>>,
    pub tests_without_column: usize,
}

impl<'a> Matrix<'a> {
    pub fn new(results: &'a RunResults, trace: &Trace) -> Option<Self> {
        let suite_only = results.tests.len() > MAX_COLUMNS;
        let columns: Vec<_> =
            results.tests.iter().filter(|test| test.in_suite || !suite_only).collect();
        if !(1..=MAX_ROWS).contains(&results.requirements.len())
            || !(1..=MAX_COLUMNS).contains(&columns.len())
        {
            return None;
        }
        let rows = results.requirements.iter().map(|it| Row::new(it, &columns, trace)).collect();
        Some(Matrix { columns, rows, suite_only })
    }
}

impl<'a> Row<'a> {
    fn new(requirement: &'a Requirement, columns: &[&'a Test], trace: &Trace) -> Self {
        let tests = trace.tests_of(requirement);
        let cells: Vec<_> =
            columns.iter().map(|&test| tests.contains(&test.id.as_str()).then_some(test)).collect();
        let tests_without_column = tests.len().saturating_sub(cells.iter().flatten().count());
        Row { requirement, cells, tests_without_column }
    }

    pub fn is_blank(&self) -> bool {
        self.cells.iter().all(Option::is_none)
    }
}
