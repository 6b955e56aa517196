//! Statements that run one after another.

use reqwright_model::{Stmt, StmtKind, VarId};

use super::stmt::{Block, Setting};
use super::{Compiler, Next, Places, Scope};

/// Whether it is made of marks and assignments only.
fn is_straight(statement: &Stmt) -> bool {
    use StmtKind::*;
    statement
        .descendants()
        .all(|it| matches!(it.kind, Skip | Assign(..) | Parallel(_) | Marked(..)))
}

impl Compiler<'_> {
    pub(super) fn sequence(
        &mut self,
        setting: Setting,
        parts: &[Stmt],
        scope: &Scope,
        to: &Places,
        next: Next,
    ) -> Next {
        let mut seen = vec![setting.seen.to_vec(); parts.len()];
        for at in (1..parts.len()).rev() {
            seen[at - 1] = self.seen_before(Setting { seen: &seen[at], ..setting }, &parts[at]);
        }
        let writes: Vec<_> = parts.iter().map(Stmt::writes).collect();
        let (mut scope, mut block, mut stages) = (scope.clone(), Block::default(), Vec::new());
        for (at, part) in parts.iter().enumerate() {
            let is_final = |id: &VarId| !writes[at + 1..].iter().any(|later| later.contains(id));
            let (finals, others): (Vec<_>, Vec<_>) = writes[at].iter().copied().partition(is_final);
            let mut places = self.places(others, &scope);
            places.extend(finals.into_iter().map(|variable| (variable, to[&variable])));
            let after = scope.with(places.clone());
            if is_straight(part) {
                let mut pending = vec![part];
                while let Some(next) = pending.pop() {
                    self.absorb(setting, &mut block, next, &mut pending, &scope, &places);
                }
            } else {
                stages.push((std::mem::take(&mut block), at, scope, places));
            }
            scope = after;
        }
        let next = block.before(next, setting.marked);
        stages.into_iter().rfold(next, |next, (block, at, scope, places)| {
            let setting = Setting { seen: &seen[at], ..setting };
            let next = self.statement(setting, &parts[at], &scope, &places, next);
            block.before(next, setting.marked)
        })
    }
}
