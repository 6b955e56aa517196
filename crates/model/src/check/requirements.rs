//! The table of requirements, and the tags that point into it.

use std::collections::{HashMap, HashSet};

use super::Report;
use crate::{Diagnostic, Requirement, RequirementId, syntax};

pub struct Requirements<'a> {
    pub table: Vec<Requirement>,
    ids: HashMap<&'a str, RequirementId>,
}

impl<'a> Requirements<'a> {
    pub fn new(declared: &'a [syntax::Requirement], report: &mut Report) -> Self {
        let mut sorted: Vec<_> = declared.iter().collect();
        sorted.sort_by_cached_key(|requirement| natural_key(&requirement.id.text));
        let mut this = Self { table: Vec::new(), ids: HashMap::new() };
        for syntax::Requirement { id, text } in sorted {
            if let Some(first) = this.ids.get(id.text.as_str()) {
                report.duplicate(id, this.table[first.index()].span);
                continue;
            }
            this.ids.insert(&id.text, RequirementId(this.table.len() as u32));
            this.table.push(Requirement {
                id: id.text.clone(),
                text: text.clone(),
                span: id.span,
                kind: crate::RequirementKind::Stated,
            });
        }
        this
    }

    /// Each requirement that the tags name, once.
    pub fn resolve(&self, tags: &[syntax::Name], report: &mut Report) -> Vec<RequirementId> {
        let mut seen = HashSet::new();
        let mut found = Vec::new();
        for tag in tags.iter().filter(|tag| seen.insert(&tag.text)) {
            match self.ids.get(tag.text.as_str()) {
                Some(&id) => found.push(id),
                None => {
                    let message = format!("unknown requirement `{}`", tag.text);
                    let error = Diagnostic::error("unknown-requirement", tag.span, message);
                    report.unknown(error, &tag.text, self.ids.keys().copied(), "declare it");
                }
            }
        }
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
