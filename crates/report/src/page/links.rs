//! Anchors, and links to them. A reference to something that is not on the page stays plain text.

use std::collections::{HashMap, HashSet};

use crate::{Location, RunResults};

/// The kinds of thing that have an id, and an anchor made from it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Requirement,
    Goal,
    Scenario,
    Objective,
    Test,
    Failure,
}

impl Kind {
    /// Distinct ids give distinct anchors, and none needs escaping in an attribute or a URL.
    pub fn anchor(self, id: &str) -> String {
        let mut anchor = String::from(match self {
            Kind::Requirement => "req-",
            Kind::Goal => "goal-",
            Kind::Scenario => "scenario-",
            Kind::Objective => "objective-",
            Kind::Test => "test-",
            Kind::Failure => "failure-",
        });
        for character in id.chars() {
            if character.is_ascii_alphanumeric() || matches!(character, '-' | '.') {
                anchor.push(character);
            } else {
                anchor.push_str(&format!("_{:x}_", u32::from(character)));
            }
        }
        anchor
    }
}

/// `source` counts from 0, and `line` from 1.
pub fn line_anchor(source: usize, line: usize) -> String {
    format!("source-{}-L{line}", source + 1)
}

pub struct Link {
    pub label: String,
    pub anchor: Option<String>,
}

pub struct Links<'a> {
    ids: HashSet<(Kind, &'a str)>,
    files: HashMap<&'a str, ListedFile>,
}

struct ListedFile {
    source: usize,
    lines: usize,
}

impl<'a> Links<'a> {
    pub fn new(results: &'a RunResults) -> Self {
        let requirements = results.requirements.iter().map(|it| (Kind::Requirement, &*it.id));
        let tests = results.tests.iter().map(|it| (Kind::Test, &*it.id));
        let failures = results.failures.iter().map(|it| (Kind::Failure, &*it.id));
        let goals = results.goals.iter().map(|it| (Kind::Goal, &*it.id));
        let scenarios = results.scenarios.iter().map(|it| (Kind::Scenario, &*it.name));
        let objectives = results.objectives.iter().map(|it| (Kind::Objective, &*it.id));
        let ids = requirements.chain(goals).chain(scenarios).chain(objectives);
        let files = results.sources.iter().enumerate().map(|(index, source)| {
            (&*source.file, ListedFile { source: index, lines: source.text.lines().count() })
        });
        Links { ids: ids.chain(tests).chain(failures).collect(), files: files.collect() }
    }

    /// A goal or a scenario may stand wherever a requirement does.
    pub fn to(&self, kind: Kind, id: &str) -> Link {
        let kinds = match kind {
            Kind::Requirement => &[Kind::Goal, Kind::Scenario, kind][..],
            _ => &[kind],
        };
        let listed = kinds.iter().find(|&&kind| self.ids.contains(&(kind, id)));
        let anchor = listed.map(|kind| kind.anchor(id));
        Link { label: id.to_owned(), anchor }
    }

    pub fn to_each(&self, kind: Kind, ids: &[impl AsRef<str>]) -> Vec<Link> {
        ids.iter().map(|id| self.to(kind, id.as_ref())).collect()
    }

    pub fn to_line(&self, Location { file, line }: &Location) -> Link {
        let listed = self.files.get(file.as_str());
        let anchor = listed
            .filter(|listed| (1..=listed.lines).contains(line))
            .map(|listed| line_anchor(listed.source, *line));
        let is_only_file = listed.is_some() && self.files.len() == 1;
        let label = if is_only_file { format!("line {line}") } else { format!("{file}:{line}") };
        Link { label, anchor }
    }
}
