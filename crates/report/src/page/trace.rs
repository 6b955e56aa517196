//! Which tests are evidence for which requirements. A link recorded at either end shows at both.

use std::collections::{HashMap, HashSet};

use crate::{Requirement, RequirementKind, RunResults, Test};

pub struct Trace<'a> {
    tests: HashMap<&'a str, Vec<&'a str>>,
    requirements: HashMap<&'a str, Vec<&'a str>>,
}

impl<'a> Trace<'a> {
    pub fn new(results: &'a RunResults) -> Self {
        // `INVAR` and `INIT` already say "every test"; spelling that out would be quadratic.
        let spells_out_every_test = |requirement: &Requirement| {
            !blanket_kinds(requirement).is_empty() && requirement.tests.len() == results.tests.len()
        };
        let from_requirements = (results.requirements.iter())
            .filter(|requirement| !spells_out_every_test(requirement))
            .flat_map(|requirement| requirement.tests.iter().map(|test| (&requirement.id, test)));
        let from_tests = (results.tests.iter())
            .flat_map(|test| test.requirements.iter().map(|requirement| (requirement, &test.id)));

        let mut trace = Trace { tests: HashMap::new(), requirements: HashMap::new() };
        let mut seen = HashSet::new();
        for (requirement, test) in from_requirements.chain(from_tests) {
            if seen.insert((requirement, test)) {
                trace.tests.entry(requirement).or_default().push(test);
                trace.requirements.entry(test).or_default().push(requirement);
            }
        }
        trace
    }

    pub fn tests_of(&self, requirement: &Requirement) -> &[&'a str] {
        self.tests.get(requirement.id.as_str()).map_or(&[], Vec::as_slice)
    }

    pub fn requirements_of(&self, test: &Test) -> &[&'a str] {
        self.requirements.get(test.id.as_str()).map_or(&[], Vec::as_slice)
    }
}

/// The kinds through which every test exercises the requirement.
pub fn blanket_kinds(requirement: &Requirement) -> Vec<RequirementKind> {
    use RequirementKind::{Initialisation, Invariant};
    requirement
        .kinds
        .iter()
        .copied()
        .filter(|kind| matches!(kind, Invariant | Initialisation))
        .collect()
}
