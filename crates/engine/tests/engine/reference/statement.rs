//! Statements and operations, as the sets of their outcomes.

use std::collections::BTreeSet;

use reqwright_model::{Expr, MarkId, Operation, Role, Stmt, StmtKind, Value, VarId};

use super::{Answer, Env, NoValue, Reference, int, small, with};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    Undefined,
    Assertion,
    /// The reference gave up.
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Step {
    pub arguments: Vec<Value>,
    pub results: Vec<Value>,
    /// The constants and the state variables.
    pub next: Env,
    pub marks: BTreeSet<MarkId>,
}

/// The steps that end well, and the faults on which the other paths end.
#[derive(Debug, Default)]
pub struct Steps {
    pub steps: BTreeSet<Step>,
    pub faults: BTreeSet<Fault>,
}

#[derive(Clone)]
struct Path {
    env: Env,
    marks: BTreeSet<MarkId>,
}

struct Run<'r> {
    reference: &'r Reference<'r>,
    faults: BTreeSet<Fault>,
}

impl Reference<'_> {
    pub fn initial(&self) -> Steps {
        let constants: Vec<_> = self.model.with_role(Role::Constant).collect();
        let properties = self.model.properties.iter().flat_map(|claim| claim.predicate.conjuncts());
        let starts = self.solutions(&constants, &properties.collect::<Vec<_>>(), &Env::new());
        self.run(starts, &self.model.initialisation, &[], &[])
    }

    pub fn steps(&self, operation: &Operation, state: &Env) -> Steps {
        let Operation { parameters, results, guard, body, .. } = operation;
        self.run(self.solutions(parameters, &guard.conjuncts(), state), body, parameters, results)
    }

    fn run(
        &self,
        starts: Answer<Vec<Env>>,
        body: &Stmt,
        inputs: &[VarId],
        outputs: &[VarId],
    ) -> Steps {
        let mut run = Run { reference: self, faults: BTreeSet::new() };
        let starts = run.checked(starts).into_iter().flatten();
        let paths = run.after_each(body, starts.map(|env| Path { env, marks: BTreeSet::new() }));
        let step = |Path { mut env, marks }| {
            let mut take = |variables: &[VarId]| -> Answer<Vec<_>> {
                variables.iter().map(|id| env.remove(id).ok_or(NoValue::Undefined)).collect()
            };
            let (arguments, results) = run.checked(take(inputs)).zip(run.checked(take(outputs)))?;
            Some(Step { arguments, results, next: env, marks })
        };
        Steps { steps: paths.into_iter().filter_map(step).collect(), faults: run.faults }
    }
}

impl Run<'_> {
    fn checked<T>(&mut self, answer: Answer<T>) -> Option<T> {
        self.faults.extend(answer.as_ref().err().map(|reason| match reason {
            NoValue::Undefined => Fault::Undefined,
            NoValue::TooLarge => Fault::Unknown,
        }));
        answer.ok()
    }

    fn value(&mut self, expression: &Expr, path: &Path) -> Option<Value> {
        self.checked(self.reference.value(expression, &path.env))
    }

    fn holds(&mut self, predicate: &Expr, path: &Path) -> Option<bool> {
        self.checked(self.reference.holds(predicate, &path.env))
    }

    fn assert(&mut self, truth: bool) -> Option<()> {
        self.faults.extend((!truth).then_some(Fault::Assertion));
        truth.then_some(())
    }

    fn require(&mut self, predicate: &Expr, path: &Path) -> Option<()> {
        self.holds(predicate, path).and_then(|truth| self.assert(truth))
    }

    fn after_each(&mut self, statement: &Stmt, paths: impl IntoIterator<Item = Path>) -> Vec<Path> {
        let ends = paths.into_iter().filter_map(|path| self.after(statement, path));
        let ends: Vec<_> = ends.flatten().collect();
        self.checked(small(ends.len())).map_or(Vec::new(), |()| ends)
    }

    fn after(&mut self, statement: &Stmt, mut path: Path) -> Option<Vec<Path>> {
        let forget = |mut paths: Vec<Path>, variables: &[VarId]| {
            paths.iter_mut().for_each(|path| path.env.retain(|id, _| !variables.contains(id)));
            paths
        };
        Some(match &statement.kind {
            StmtKind::Skip => vec![path],
            StmtKind::Assign(target, value) => {
                vec![Path { env: with(&path.env, *target, self.value(value, &path)?), ..path }]
            }
            StmtKind::Marked(mark, body) => {
                path.marks.insert(*mark);
                self.after(body, path)?
            }
            StmtKind::Sequence(parts) => {
                parts.iter().fold(vec![path], |paths, part| self.after_each(part, paths))
            }
            StmtKind::Parallel(parts) => {
                let mut paths = vec![path.clone()];
                for part in parts {
                    let (ends, writes) = (self.after(part, path.clone())?, part.writes());
                    let merged = |so_far: &Path, end: &Path| {
                        let written =
                            end.env.clone().into_iter().filter(|(id, _)| writes.contains(id));
                        let env = so_far.env.clone().into_iter().chain(written).collect();
                        Path { env, marks: &so_far.marks | &end.marks }
                    };
                    paths = paths.iter().flat_map(|a| ends.iter().map(|b| merged(a, b))).collect();
                    if paths.is_empty() {
                        break;
                    }
                }
                paths
            }
            StmtKind::If { condition, then, otherwise } => {
                let side = if self.holds(condition, &path)? { then } else { otherwise };
                self.after(side, path)?
            }
            StmtKind::Any { variables, condition, body } => {
                let chosen = self.reference.solutions(variables, &condition.conjuncts(), &path.env);
                let chosen = self.checked(chosen)?.into_iter();
                let starts = chosen.map(|env| Path { env, marks: path.marks.clone() });
                forget(self.after_each(body, starts), variables)
            }
            StmtKind::Choice(parts) => {
                parts.iter().filter_map(|part| self.after(part, path.clone())).flatten().collect()
            }
            StmtKind::Assert { condition, body } => {
                self.require(condition, &path)?;
                self.after(body, path)?
            }
            StmtKind::Local { variables, body } => forget(self.after(body, path)?, variables),
            StmtKind::While { condition, body, invariant, variant } => {
                invariant.iter().try_for_each(|invariant| self.require(invariant, &path))?;
                if !self.holds(condition, &path)? {
                    return Some(vec![path]);
                }
                let variant = variant.as_ref().expect("a random loop has a variant");
                let before = self.value(variant, &path)?;
                let mut ends = self.after(body, path)?;
                ends.retain(|end| {
                    let falls = |now: Value| Value::int(0) <= before && int(&now) < int(&before);
                    self.value(variant, end).and_then(|now| self.assert(falls(now))).is_some()
                });
                self.after_each(statement, ends)
            }
            StmtKind::Required(choice) => {
                let StmtKind::Any { variables, condition, .. } = &choice.kind else { panic!() };
                let chosen = self.reference.solutions(variables, &condition.conjuncts(), &path.env);
                self.checked(chosen).and_then(|chosen| self.assert(!chosen.is_empty()))?;
                self.after(choice, path)?
            }
            StmtKind::Interaction(_) | StmtKind::Break | StmtKind::Return => {
                panic!("only a scenario has {statement:?}")
            }
        })
    }
}
