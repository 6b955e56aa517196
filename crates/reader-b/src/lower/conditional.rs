//! Turns a list of arms into nested two-way conditionals, of bounded depth however long it is.

use reqwright_model::syntax::Expr;
use reqwright_model::{Op, Span};

use super::build;

/// Longer lists are split, at the price of a decision that the source does not have.
const MAX_ARMS: usize = 1_000;

pub struct Arm<Body> {
    pub condition: Expr,
    pub body: Body,
    /// From this arm to the end of the whole conditional.
    pub span: Span,
}

/// How many levels [`nest`] puts above the arms.
pub fn depth(arms: usize) -> usize {
    arms.min(MAX_ARMS) + arms / MAX_ARMS
}

pub fn nest<Body>(
    mut arms: Vec<Arm<Body>>,
    otherwise: Option<Body>,
    make_if: &impl Fn(Arm<Body>, Option<Body>) -> Body,
) -> Option<Body> {
    if arms.len() <= MAX_ARMS {
        return arms.into_iter().rev().fold(otherwise, |rest, arm| Some(make_if(arm, rest)));
    }
    let rest = nest(arms.split_off(MAX_ARMS), otherwise, make_if);
    let span = arms[0].span;
    let condition = build::junction(Op::Or, arms.iter().map(|arm| arm.condition.clone()), span);
    // Once one of these arms is known to apply, the last needs no test.
    let last = arms.pop().map(|arm| arm.body);
    let body = nest(arms, last, make_if)?;
    Some(make_if(Arm { condition, body, span }, rest))
}
