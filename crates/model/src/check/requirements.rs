//! The table of requirements, goals and scenarios, and the tags that point into it.

use std::collections::{HashMap, HashSet};

use super::Report;
use crate::syntax::{self, Module, Name};
use crate::{Diagnostic, Refinement, Requirement, RequirementId, RequirementKind, ScenarioId};

pub struct Requirements<'a> {
    pub table: Vec<Requirement>,
    ids: HashMap<&'a str, RequirementId>,
    traced: HashSet<RequirementId>,
}

impl<'a> Requirements<'a> {
    pub fn new(module: &'a Module, report: &mut Report) -> Self {
        let stated =
            module.requirements.iter().map(|it| (&it.id, &*it.text, RequirementKind::Stated));
        let goals = module.goals.iter().map(|it| (&it.id, &*it.text, RequirementKind::Goal(None)));
        let scenarios = (0..).map(ScenarioId).zip(&module.scenarios).map(|(id, it)| {
            (&it.name, it.description.as_deref().unwrap_or_default(), RequirementKind::Scenario(id))
        });
        let mut sorted: Vec<_> = stated.chain(goals).chain(scenarios).collect();
        sorted.sort_by_cached_key(|(id, ..)| natural_key(&id.text));
        let mut this = Self { table: Vec::new(), ids: HashMap::new(), traced: HashSet::new() };
        for (id, text, kind) in sorted {
            if let Some(first) = this.ids.get(id.text.as_str()) {
                report.duplicate(id, this.table[first.index()].span);
                continue;
            }
            this.ids.insert(&id.text, RequirementId(this.table.len() as u32));
            this.table.push(Requirement {
                id: id.text.clone(),
                text: text.to_owned(),
                span: id.span,
                kind,
            });
        }
        this.refine(&module.goals, report);
        this
    }

    fn refine(&mut self, goals: &'a [syntax::Goal], report: &mut Report) {
        let mut parts_of = Vec::new();
        for (goal, parts) in goals.iter().filter_map(|it| Some((&it.id, it.parts.as_ref()?))) {
            let mut names = Vec::new();
            let (id, parts) =
                (self.ids[goal.text.as_str()], self.refinement(parts, &mut names, report));
            self.table[id.index()].kind = RequirementKind::Goal(Some(parts));
            self.traced.insert(id);
            parts_of.push((goal, names));
        }
        super::cycles::report(&parts_of, "is a part of itself", report);
    }

    fn refinement(
        &self,
        parts: &'a syntax::Refinement,
        names: &mut Vec<&'a Name>,
        report: &mut Report,
    ) -> Refinement {
        let mut all =
            |parts: &'a [_]| parts.iter().map(|it| self.refinement(it, names, report)).collect();
        match parts {
            syntax::Refinement::All(parts) => Refinement::All(all(parts)),
            syntax::Refinement::Any(parts) => Refinement::Any(all(parts)),
            syntax::Refinement::Part(name) => {
                names.push(name);
                self.find(name, report).map_or(Refinement::All(Vec::new()), Refinement::Part)
            }
        }
    }

    fn find(&self, name: &Name, report: &mut Report) -> Option<RequirementId> {
        let found = self.ids.get(name.text.as_str()).copied();
        if found.is_none() {
            let message = format!("unknown requirement `{}`", name.text);
            let error = Diagnostic::error("unknown-requirement", name.span, message);
            report.unknown(error, &name.text, self.ids.keys().copied(), "declare it");
        }
        found
    }

    pub fn warn_of_untraced(&self, report: &mut Report) {
        for (id, Requirement { id: name, span, kind, .. }) in
            (0..).map(RequirementId).zip(&self.table)
        {
            if !self.traced.contains(&id) && !matches!(kind, RequirementKind::Scenario(_)) {
                let warning =
                    Diagnostic::warning("untraced", *span, format!("nothing traces to `{name}`"));
                report.add(warning.with_hint(format!("write `@{name}` before what meets it")));
            }
        }
    }

    /// Each requirement that the tags name, once.
    pub fn resolve(&mut self, tags: &[Name], report: &mut Report) -> Vec<RequirementId> {
        let mut seen = HashSet::new();
        let distinct = tags.iter().filter(|tag| seen.insert(&tag.text));
        let found: Vec<_> = distinct.filter_map(|tag| self.find(tag, report)).collect();
        self.traced.extend(&found);
        found
    }
}

/// Runs of digits compare as numbers, by length and then by text, so none is too long.
fn natural_key(id: &str) -> Vec<(Option<usize>, &[u8])> {
    let runs = id.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| {
        if !run[0].is_ascii_digit() {
            return (None, run);
        }
        let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
        (Some(digits.len()), digits)
    })
    .collect()
}
