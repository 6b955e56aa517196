//! `parallel`, and Allen's relations between its parts.

use reqwright_model::Diagnostic;
use reqwright_model::Endpoint::{End, Start};
use reqwright_model::Relation::{self, Precedes, SameTick};
use reqwright_model::syntax::{Name, StmtKind};

use super::Lowerer;
use crate::ast::Block;

type Meaning = fn(usize, usize) -> Vec<Relation>;

/// Each relation, its converse, and what it says of two parts.
const RELATIONS: [(&str, &str, Meaning); 7] = [
    ("before", "after", |a, b| vec![Precedes(End(a), Start(b))]),
    ("meets", "met_by", |a, b| vec![SameTick(End(a), Start(b))]),
    ("overlaps", "overlapped_by", |a, b| {
        vec![Precedes(Start(a), Start(b)), Precedes(Start(b), End(a)), Precedes(End(a), End(b))]
    }),
    ("starts", "started_by", |a, b| vec![SameTick(Start(a), Start(b)), Precedes(End(a), End(b))]),
    ("during", "contains", |a, b| vec![Precedes(Start(b), Start(a)), Precedes(End(a), End(b))]),
    ("finishes", "finished_by", |a, b| {
        vec![Precedes(Start(b), Start(a)), SameTick(End(a), End(b))]
    }),
    ("equals", "equals", |a, b| vec![SameTick(Start(a), Start(b)), SameTick(End(a), End(b))]),
];

impl Lowerer<'_> {
    pub(super) fn parallel(
        &mut self,
        parts: &[(Option<Name>, Block)],
        relations: &[[Name; 3]],
    ) -> StmtKind {
        let names: Vec<_> = parts.iter().map(|(name, _)| name.as_ref()).collect();
        for (index, name) in names.iter().enumerate() {
            let Some(name) = name else { continue };
            if let Some(first) =
                names[..index].iter().flatten().find(|other| other.text == name.text)
            {
                let message = format!("two parts are called `{}`", name.text);
                let error = Diagnostic::error("duplicate-name", name.span, message);
                self.report(error.with_label(first.span, "this is the first"));
            }
        }
        let relations = relations.iter().filter_map(|relation| self.relation(relation, &names));
        let relations = relations.flatten().collect();
        StmtKind::Concurrent {
            parts: parts.iter().map(|(_, part)| self.block(part)).collect(),
            relations,
        }
    }

    fn relation(
        &mut self,
        [left, relation, right]: &[Name; 3],
        names: &[Option<&Name>],
    ) -> Option<Vec<Relation>> {
        let [a, b] = [left, right].map(|part| {
            let index =
                names.iter().position(|name| name.is_some_and(|name| name.text == part.text));
            if index.is_none() {
                let message = format!("no part of this `parallel` is called `{}`", part.text);
                self.unknown(part, message, names.iter().flatten().map(|name| name.text.as_str()));
            }
            index
        });
        let word = relation.text.as_str();
        let Some((name, _, meaning)) =
            RELATIONS.into_iter().find(|&(name, converse, _)| [name, converse].contains(&word))
        else {
            let known = RELATIONS.into_iter().flat_map(|(name, converse, _)| [name, converse]);
            self.unknown(relation, format!("`{word}` is not one of Allen's relations"), known);
            return None;
        };
        let (a, b) = (a?, b?);
        if a == b {
            self.refuse(
                "misplaced",
                right.span,
                "a part has no relation to itself",
                "name another part",
            );
            return None;
        }
        Some(if name == word { meaning(a, b) } else { meaning(b, a) })
    }
}
