//! Predicates, and the conjunctions that bind variables.

use super::expression::{SEQUENCE_SPACES, SPACES, fill, forms};
use super::{Random, Ty, fields, pair, set};

/// Each keeps `#` within the reference's window. `@` is a predicate on other variables.
const BOUNDS: [&[&str]; 11] = [
    &["(@ => # = 1)", "(not(@) => # : 2 .. 3)"],
    &["# : (-2) .. 3"],
    &["# : 0 .. 4"],
    &["# >= (-1)", "# < 4"],
    &["# : NATURAL", "3 * # <= 10"],
    &["(-2) * # < 7", "not(# + 1 > 3)"],
    &["# : INTEGER", "(# = 1 or # = (-3) or # : 2 .. 4)"],
    &["# : INT", "# : {0, 2, (-1), 5}"],
    &["# + 1 : {0, 2, 3}", "# : INTEGER"],
    &["(# /= 1 => # : (-2) .. 0)", "# : INTEGER"],
    &["# : NAT", "# - 2 : (-5) .. 1"],
];

impl Random {
    pub(super) fn predicate(&mut self, depth: usize) -> String {
        let (ty, inner) = (self.operand_type(), depth.saturating_sub(1));
        let (int, sets) = (&Ty::Int, &set(&ty));
        let options = match self.below(if depth == 0 { 6 } else { 12 }) {
            0 | 1 => forms(&["$ = $", "$ /= $"], &[&ty, &ty]),
            2 => forms(&["$ < $", "$ <= $", "$ > $"], &[int, int]),
            3 | 4 => forms(&["$ : $", "$ /: $"], &[&ty, sets]),
            5 => forms(&["$ <: $", "$ <<: $"], &[sets, sets]),
            6 => {
                return format!(
                    "{} : {}",
                    self.expression(&ty, depth),
                    self.description(&ty, depth)
                );
            }
            7 => {
                return format!(
                    "{} <: {}",
                    self.expression(sets, depth),
                    self.description(&ty, depth)
                );
            }
            8 | 9 => {
                let text =
                    self.pick(&["($ & $)", "($ or $)", "($ => $)", "(($) <=> ($))", "not($ & $)"]);
                return fill(text, [0; 2].map(|_| self.predicate(inner)));
            }
            roll => {
                let types = self.several(1, 2, Random::operand_type);
                return self.nested(|random| match random.condition(&types, inner) {
                    (names, condition) if roll == 10 => format!("#({names}).({condition})"),
                    (names, condition) => {
                        format!("!({names}).({condition} => {})", random.predicate(inner))
                    }
                });
            }
        };
        let (text, operands) = self.pick(&options);
        fill(text, operands.iter().map(|ty| self.expression(ty, depth)))
    }

    /// A set to test membership in, which may be far too large to list.
    fn description(&mut self, element: &Ty, depth: usize) -> String {
        let inner = depth.saturating_sub(1);
        let (text, parts) = match (self.below(8), element) {
            (0, _) => return element.whole(),
            (1, _) if depth > 0 => {
                (self.pick(&["($ \\/ $)", "($ /\\ $)", "($ - $)"]), vec![element, element])
            }
            (3 | 4, Ty::Int) => return self.pick(&["NATURAL", "NATURAL1", "NAT", "INT"]).into(),
            (5.., Ty::Int) => {
                return fill(
                    self.pick(&["($ .. MAXINT)", "(MININT .. $)"]),
                    [self.expression(element, inner)],
                );
            }
            (3.., Ty::Pair(left, right)) => ("($ * $)", vec![&**left, right]),
            (3.., Ty::Record(types)) => {
                return format!(
                    "struct({})",
                    fields(types.iter().map(|ty| self.description(ty, inner)))
                );
            }
            (roll @ 3.., Ty::Set(member)) => match &**member {
                Ty::Pair(key, item) if roll > 5 && **key == Ty::Int => {
                    (self.pick(&SEQUENCE_SPACES), vec![&**item])
                }
                Ty::Pair(from, to) if roll > 3 => (self.pick(&SPACES), vec![&**from, to]),
                member => (self.pick(&["POW($)", "POW1($)"]), vec![member]),
            },
            _ => return self.expression(&set(element), inner),
        };
        fill(text, parts.into_iter().map(|ty| self.description(ty, inner)))
    }

    /// Declares variables, and gives their names and a conjunction on them.
    ///
    /// The integers that no set binds are bounded in a shuffled opening that cannot be undefined.
    /// Any conjunct after it may be.
    pub(super) fn condition(&mut self, types: &[Ty], depth: usize) -> (String, String) {
        let (mut opening, mut rest) = (Vec::new(), Vec::new());
        let mut names = vec![String::new(); types.len()];
        let (mut by_set, case) = (Vec::new(), self.total(|random| random.predicate(0)));
        for (at, ty) in types.iter().enumerate() {
            if (*ty != Ty::Int && self.count(ty) > 16.0) || self.one_in(3) {
                by_set.push(at);
                continue;
            }
            names[at] = self.declare("x", ty);
            match ty {
                Ty::Int => opening.extend(
                    self.pick(&BOUNDS)
                        .iter()
                        .map(|b| b.replace('#', &names[at]).replace('@', &case)),
                ),
                _ => self.pick_mut(&mut opening, &mut rest).push(format!(
                    "{} : {}",
                    names[at],
                    ty.whole()
                )),
            }
        }
        let open: Vec<_> = (0..types.len()).filter(|at| !by_set.contains(at)).collect();
        let about = |random: &mut Self, among: &[usize]| {
            let among: Vec<_> =
                among.iter().map(|&at| (names[at].clone(), types[at].clone())).collect();
            random.several(0, 2, |random| random.conjunct(&among, depth))
        };
        if !open.is_empty() {
            opening.extend(self.total(|random| about(random, &open)));
            rest.extend(about(self, &open));
        }
        self.shuffle(&mut opening);
        self.shuffle(&mut rest);
        for at in by_set {
            let (text, source) =
                if self.one_in(4) { ("=", types[at].clone()) } else { (":", set(&types[at])) };
            let source = self.expression(&source, depth);
            names[at] = self.declare("x", &types[at]);
            rest.push(format!("{} {text} {source}", names[at]));
        }
        let all: Vec<_> = names.iter().cloned().zip(types.iter().cloned()).collect();
        rest.extend(self.several(0, 2, |random| random.conjunct(&all, depth)));
        (names.join(", "), [opening, rest].concat().join(" & "))
    }

    fn pick_mut<'a, T>(&mut self, first: &'a mut T, second: &'a mut T) -> &'a mut T {
        if self.one_in(2) { first } else { second }
    }

    /// Mostly of a shape from which a plan can bind one of the variables.
    fn conjunct(&mut self, variables: &[(String, Ty)], depth: usize) -> String {
        let ((x, ty), (y, other)) = (self.pick(variables), self.pick(variables));
        let (both, depth) = (pair(&ty, &other), depth.min(1));
        match (self.below(12), &ty) {
            (0, _) => format!("{x} = {}", self.expression(&ty, depth)),
            (1, _) => format!("{x} : {}", self.expression(&set(&ty), depth)),
            (2, _) => format!("({x} |-> {y}) : {}", self.expression(&set(&both), depth)),
            (3, _) => format!("{} = ({x} |-> {y})", self.expression(&both, depth)),
            (4, _) => fill("($ or $)", [0; 2].map(|_| self.conjunct(variables, 0))),
            (5, _) => format!("{x} : {}", self.description(&ty, depth)),
            (6 | 7, Ty::Set(_)) => {
                format!("{x} {} {}", self.pick(&["<:", "<<:"]), self.expression(&ty, depth))
            }
            (6, Ty::Int) => {
                let [a, b] = [0; 2].map(|_| self.expression(&ty, 0));
                format!("{} * {x} + {a} {} {b}", self.literal(&ty), self.pick(&["<", ">=", "="]))
            }
            (7 | 8, Ty::Int) if self.partial => {
                format!("6 / ({x} - {}) < 3", self.expression(&ty, 0))
            }
            (8 | 9, _) if self.partial => {
                let function = self.expression(&set(&both), 0);
                format!("({function})({x}) {} {y}", self.pick(&["=", "/="]))
            }
            _ => self.predicate(depth),
        }
    }
}
