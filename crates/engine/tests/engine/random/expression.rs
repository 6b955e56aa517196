//! Expressions of a given type.

use super::{Random, Ty, fields, pair, relation, sequence, set};

/// Text with a `$` for each operand, and the types of the operands.
pub(super) type Form = (&'static str, Vec<Ty>);

/// A form with one of these in it may be undefined.
const PARTIAL: [&str; 17] = [
    " / ", "mod", "**", "min", "max", "inter", ")($)", "iterate", "size", "first", "last", "front",
    "tail", "rev", "^", "conc", "|\\",
];
pub(super) const SPACES: [&str; 12] = [
    "($ <-> $)",
    "($ <<-> $)",
    "($ <->> $)",
    "($ <<->> $)",
    "($ +-> $)",
    "($ --> $)",
    "($ >+> $)",
    "($ >-> $)",
    "($ +->> $)",
    "($ -->> $)",
    "($ >+>> $)",
    "($ >->> $)",
];
pub(super) const SEQUENCE_SPACES: [&str; 5] =
    ["seq($)", "seq1($)", "iseq($)", "iseq1($)", "perm($)"];

pub(super) fn forms(texts: &[&'static str], operands: &[&Ty]) -> Vec<Form> {
    texts.iter().map(|&text| (text, operands.iter().copied().cloned().collect())).collect()
}

pub(super) fn fill(text: &str, operands: impl IntoIterator<Item = String>) -> String {
    let operands = operands.into_iter().chain([String::new()]);
    text.split('$').zip(operands).map(|(text, operand)| format!("{text}{operand}")).collect()
}

fn of_integers(other: &Ty) -> Vec<Form> {
    let int = &Ty::Int;
    [
        forms(&["($ + $)", "($ - $)", "($ * $)", "($ / $)", "($ mod $)", "($ ** $)"], &[int, int]),
        forms(&["(-$)"], &[int]),
        forms(&["min($)", "max($)"], &[&set(int)]),
        forms(&["card($)"], &[&set(other)]),
        forms(&["size($)"], &[&sequence(other)]),
        forms(&["size($)"], &[&Ty::Text]),
    ]
    .concat()
}

fn of_sets(element: &Ty, other: &Ty) -> Vec<Form> {
    let ty = &set(element);
    let special = match element {
        Ty::Int => forms(&["($ .. $)"; 3], &[element, element]),
        Ty::Pair(from, to) => of_relations(from, to, other),
        Ty::Set(inner) => {
            let mut spaces = forms(&["POW($)", "POW1($)"], &[element]);
            if let Ty::Pair(from, to) = &**inner {
                spaces.extend(forms(&SPACES, &[&set(from), &set(to)]));
                if **from == Ty::Int {
                    spaces.extend(forms(&SEQUENCE_SPACES[2..], &[&set(to)]));
                }
            }
            spaces
        }
        _ => Vec::new(),
    };
    [
        special,
        forms(&["($ \\/ $)", "($ /\\ $)", "($ - $)"], &[ty, ty]),
        forms(&["{$}"], &[element]),
        forms(&["{$, $}"], &[element, element]),
        forms(&["union($)", "inter($)"], &[&set(ty)]),
        forms(&["dom($)"], &[&relation(element, other)]),
        forms(&["ran($)"], &[&relation(other, element)]),
        forms(&["($)[$]"], &[&relation(other, element), &set(other)]),
    ]
    .concat()
}

fn of_relations(from: &Ty, to: &Ty, other: &Ty) -> Vec<Form> {
    let ty = &relation(from, to);
    let mut all = vec![
        forms(&["($ * $)"], &[&set(from), &set(to)]),
        forms(&["($)~"], &[&relation(to, from)]),
        forms(&["($ <+ $)"], &[ty, ty]),
        forms(&["($ <| $)", "($ <<| $)"], &[&set(from), ty]),
        forms(&["($ |> $)", "($ |>> $)"], &[ty, &set(to)]),
        forms(&["($ ; $)"], &[&relation(from, other), &relation(other, to)]),
    ];
    if from == to {
        all.push(forms(&["id($)"], &[&set(from)]));
        all.push(forms(&["closure1($)", "closure($)"], &[ty]));
        all.push(forms(&["iterate($, $)"], &[ty, &Ty::Int]));
    }
    if *from == Ty::Int {
        all.push(forms(&["[$, $]"], &[to, to]));
        all.push(forms(&["front($)", "tail($)", "rev($)"], &[ty]));
        all.push(forms(&["($ ^ $)"], &[ty, ty]));
        all.push(forms(&["conc($)"], &[&sequence(ty)]));
        all.push(forms(&["($ /|\\ $)", "($ \\|/ $)"], &[ty, &Ty::Int]));
    }
    if let Ty::Pair(y, w) = to {
        all.push(forms(&["($ >< $)"; 3], &[&relation(from, y), &relation(from, w)]));
        if let Ty::Pair(x, v) = from {
            all.push(forms(&["($ || $)"; 9], &[&relation(x, y), &relation(v, w)]));
        }
    }
    all.concat()
}

impl Random {
    pub(super) fn expression(&mut self, ty: &Ty, depth: usize) -> String {
        if depth == 0 || self.one_in(8) {
            return self.atom(ty);
        }
        let (depth, other) = (depth - 1, self.operand_type());
        let options = match (self.below(10), ty) {
            (0, _) => return self.binder(ty, depth),
            (1, _) => {
                let [then, otherwise] = [0; 2].map(|_| self.expression(ty, depth));
                return format!("(IF {} THEN {then} ELSE {otherwise} END)", self.predicate(depth));
            }
            (2, _) | (_, Ty::Carrier(_)) => vec![
                ("($)($)", vec![relation(&other, ty), other.clone()]),
                (self.pick(&["first($)", "last($)"]), vec![sequence(ty)]),
                ("prj1($)", vec![pair(ty, &other)]),
                ("prj2($)", vec![pair(&other, ty)]),
                ("($)'f0", vec![Ty::Record(vec![ty.clone(), other.clone()])]),
                ("($)'f1", vec![Ty::Record(vec![other.clone(), ty.clone(), Ty::Int])]),
            ],
            (_, Ty::Bool) => return format!("bool({})", self.predicate(depth)),
            (_, Ty::Int) => of_integers(&other),
            (_, Ty::Text) => forms(&["($ ^ $)"], &[ty, ty]),
            (_, Ty::Pair(left, right)) => forms(&["($ |-> $)"], &[left, right]),
            (_, Ty::Record(types)) => {
                return format!(
                    "rec({})",
                    fields(types.iter().map(|ty| self.expression(ty, depth)))
                );
            }
            (3, Ty::Set(element)) if self.count(element) <= 200.0 => return element.whole(),
            (roll, Ty::Set(element)) => match &**element {
                Ty::Record(types) if roll < 6 => {
                    let sets = types.iter().map(|ty| self.expression(&set(ty), depth));
                    return format!("struct({})", fields(sets));
                }
                _ => of_sets(element, &other),
            },
        };
        let (text, operands) = self.pick(&options);
        if !self.partial && PARTIAL.iter().chain(&["\\|"]).any(|part| text.contains(part)) {
            return self.atom(ty);
        }
        fill(text, operands.iter().map(|ty| self.expression(ty, depth)))
    }

    /// The number of values of a type.
    pub(super) fn count(&self, ty: &Ty) -> f64 {
        match ty {
            Ty::Bool => 2.0,
            Ty::Int | Ty::Text => f64::INFINITY,
            Ty::Carrier(id) => self.sizes[*id] as f64,
            Ty::Pair(left, right) => self.count(left) * self.count(right),
            Ty::Set(element) => self.count(element).exp2(),
            Ty::Record(types) => types.iter().map(|ty| self.count(ty)).product(),
        }
    }

    fn atom(&mut self, ty: &Ty) -> String {
        let fitting = self.scope.iter().filter(|(_, other)| other == ty);
        let names: Vec<_> = fitting.map(|(name, _)| name.clone()).collect();
        match ty {
            _ if self.one_in(5) => self.literal(ty),
            _ if !names.is_empty() => self.pick(&names),
            Ty::Pair(left, right) => format!("({} |-> {})", self.atom(left), self.atom(right)),
            Ty::Set(element) if self.one_in(2) => {
                format!("{{{}}}", self.several(1, 3, |random| random.atom(element)).join(", "))
            }
            _ => self.literal(ty),
        }
    }

    fn binder(&mut self, ty: &Ty, depth: usize) -> String {
        let mut types = self.several(1, 2, Random::operand_type);
        let (text, body) = match (self.below(4), ty) {
            (1.., Ty::Int) => (self.pick(&["SIGMA($).($ | $)", "PI($).($ | $)"]), Some(ty)),
            (1, Ty::Set(_)) if self.partial && self.one_in(3) => ("INTER($).($ | $)", Some(ty)),
            (1, Ty::Set(_)) => ("UNION($).($ | $)", Some(ty)),
            (2.., Ty::Set(element)) => match &**element {
                Ty::Pair(key, value) if self.one_in(2) => {
                    types = vec![(**key).clone()];
                    ("%($).($ | $)", Some(&**value))
                }
                Ty::Pair(left, right) if self.one_in(2) => {
                    types = vec![(**left).clone(), (**right).clone()];
                    ("{$ | $}", None)
                }
                element => {
                    types = vec![element.clone()];
                    ("{$ | $}", None)
                }
            },
            _ if !self.partial => return self.atom(ty),
            _ => {
                let value = self.expression(&types[0], depth);
                return self.nested(|random| {
                    let name = random.declare("x", &types[0]);
                    format!(
                        "(LET {name} BE {name} = {value} IN {} END)",
                        random.expression(ty, depth)
                    )
                });
            }
        };
        self.nested(|random| {
            let (names, condition) = random.condition(&types, depth);
            let body = body.map(|ty| random.expression(ty, depth));
            fill(text, [names, condition].into_iter().chain(body))
        })
    }
}
