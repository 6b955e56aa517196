//! Putting tags into the result, and accounting for those that never get there.

use std::collections::HashSet;

use reqwright_model::Diagnostic;
use reqwright_model::syntax::{Name, Stmt, StmtKind};

use super::Lowerer;
use crate::annotations::Tag;

pub fn ids(tags: &[Tag]) -> Vec<Name> {
    tags.iter().flat_map(|tag| tag.ids.iter().cloned()).collect()
}

impl Lowerer<'_> {
    /// The result of `lower`, and the tags that it met on the way.
    pub(super) fn gathering<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (T, Vec<Name>) {
        let outer = std::mem::take(&mut self.met_tags);
        let lowered = lower(self);
        (lowered, std::mem::replace(&mut self.met_tags, outer))
    }

    pub(super) fn meet(&mut self, tags: &[Tag]) {
        self.met_tags.extend(ids(tags));
    }

    /// Notes that these tags have a place, and leaves one for each requirement.
    pub(super) fn trace(&mut self, mut tags: Vec<Name>) -> Vec<Name> {
        self.traced.extend(tags.iter().map(|id| id.span));
        let mut seen = HashSet::new();
        tags.retain(|id| seen.insert(id.text.clone()));
        tags
    }

    pub(super) fn tagged(&mut self, mut tags: Vec<Name>, statement: Stmt) -> Stmt {
        if tags.is_empty() {
            return statement;
        }
        let span = statement.span;
        let body = match statement.kind {
            StmtKind::Tagged { tags: inner, body } => {
                tags.extend(inner);
                body
            }
            _ => Box::new(statement),
        };
        Stmt { kind: StmtKind::Tagged { tags: self.trace(tags), body }, span }
    }

    pub(super) fn warn_of_untraced_tags(&mut self) {
        // The place of a tag may lie in what an error has made us skip.
        if self.diagnostics.iter().any(Diagnostic::is_error) {
            return;
        }
        for tag in self.annotations.tags() {
            if tag.ids.iter().all(|id| self.traced.contains(&id.span)) {
                continue;
            }
            let ids: Vec<_> = tag.ids.iter().map(|id| format!("`{}`", id.text)).collect();
            let message = format!("this tag traces {} to no behaviour", ids.join(", "));
            let hint = "put it before an operation, a substitution or a conjunct that is in use";
            self.diagnostics
                .push(Diagnostic::warning("untraced-tag", tag.span, message).with_hint(hint));
        }
    }
}
