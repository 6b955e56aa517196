//! Chains of `||` and `;`, and how far each tag in one reaches.

use reqwright_model::Span;
use reqwright_model::syntax::{Name, Stmt, StmtKind};

use super::Lowerer;
use super::scope::Scope;
use super::statement::Position;
use super::tracing::ids;
use crate::ast::{Branch, Chain};

/// Neighbouring statements, and the tags that cover them all.
struct Run {
    cover: Vec<Name>,
    statements: Vec<Stmt>,
    /// Where they are written. The span of a statement may lie in a definition.
    span: Span,
}

impl Run {
    fn joined(mut self, make: fn(Vec<Stmt>) -> StmtKind) -> Run {
        if self.statements.len() > 1 {
            self.statements = vec![Stmt { kind: make(self.statements), span: self.span }];
        }
        self
    }
}

impl Lowerer<'_> {
    /// The body of a branch, traced to the tags in its head and to those `met` in its condition.
    pub(super) fn branch(
        &mut self,
        branch: &Branch,
        met: Vec<Name>,
        position: Position,
        scope: &Scope,
    ) -> Stmt {
        let body = self.chain(&branch.body, position, scope);
        self.tagged([ids(self.annotations.around(branch.head)), met].concat(), body)
    }

    pub(super) fn chain(&mut self, chain: &Chain, position: Position, scope: &Scope) -> Stmt {
        let statements = || chain.steps.iter().flatten();
        let position = if statements().nth(1).is_none() { position } else { Position::Inner };
        let annotations = self.annotations;
        let all_tags = annotations.around(chain.span);
        let has_only_trailing_tags = statements()
            .any(|statement| annotations.trailing(statement.span).len() == all_tags.len());
        let mut cover = if has_only_trailing_tags { ids(all_tags) } else { Vec::new() };

        let mut steps = Vec::new();
        for step in &chain.steps {
            let mut parts = Vec::new();
            for statement in step {
                let mut lowered = self.statement(statement, position, scope);
                let leading = annotations.leading(statement.span);
                let trailing = annotations.trailing(statement.span);
                if !has_only_trailing_tags && (!leading.is_empty() || !trailing.is_empty()) {
                    cover = ids(leading);
                    lowered = self.tagged(ids(trailing), lowered);
                }
                parts.push(Run {
                    cover: cover.clone(),
                    statements: vec![lowered],
                    span: statement.span,
                });
            }
            steps.push(self.combine(parts, StmtKind::Parallel));
        }
        let whole = self.combine(steps, StmtKind::Sequence);
        self.covered(whole)
    }

    /// Joins the parts, with one `Tagged` around each run that shares its tags. Tags that all
    /// share are handed back, since they may reach further.
    fn combine(&mut self, parts: Vec<Run>, make: fn(Vec<Stmt>) -> StmtKind) -> Run {
        let span = parts[0].span.to(parts[parts.len() - 1].span);
        let mut runs: Vec<Run> = Vec::new();
        for part in parts {
            match runs.last_mut() {
                Some(run) if run.cover == part.cover => {
                    run.statements.extend(part.statements);
                    run.span = run.span.to(part.span);
                }
                _ => runs.push(part),
            }
        }
        if runs.len() == 1 {
            return runs.remove(0).joined(make);
        }
        let mut statements = Vec::new();
        for run in runs {
            match run.cover.is_empty() {
                true => statements.extend(run.statements),
                false => statements.push(self.covered(run.joined(make))),
            }
        }
        Run { cover: Vec::new(), statements, span }.joined(make)
    }

    /// The one statement of a joined run, with its tags.
    fn covered(&mut self, mut run: Run) -> Stmt {
        self.tagged(run.cover, run.statements.remove(0))
    }
}
