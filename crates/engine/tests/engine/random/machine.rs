//! Statements and whole machines.

use super::expression::fill;
use super::{CARRIERS, Random, Ty, pair, relation, set};

type Variable = (String, Ty);

fn clause(keyword: &str, parts: &[String], separator: &str) -> String {
    if parts.is_empty() { String::new() } else { format!("{keyword} {}\n", parts.join(separator)) }
}

impl Random {
    /// One state, and operations that each give the value of an expression.
    pub fn expressions(mut self) -> String {
        self.large = self.one_in(2);
        let types = self.several(7, 9, |random| random.ty(2));
        self.machine(&types, |random, _| {
            let [a, b, c] = [0; 3].map(|_| random.operand_type());
            let ty = match random.below(12) {
                0..=2 => Ty::Bool,
                3..=5 => a,
                6 | 7 => set(&a),
                8 => relation(&a, &a),
                9 => relation(&Ty::Int, &a),
                10 => set(&relation(&random.pick(&[a, Ty::Int]), &b)),
                _ => relation(&random.pick(&[pair(&a, &c), a]), &pair(&b, &c)),
            };
            let depth = random.pick(&[1, 2, 2, 3]);
            format!("r <-- {} = r := {}", random.name("op"), random.expression(&ty, depth))
        })
    }

    /// One state, and operations with nothing but a guard.
    pub fn guards(mut self) -> String {
        let mut types = self.several(3, 5, |random| random.ty(1));
        types.push(Ty::Int);
        self.machine(&types, |random, _| {
            let types = random.several(1, 3, Random::operand_type);
            let (names, guard) = random.condition(&types, 1);
            format!("{}({names}) = PRE {guard} THEN skip END", random.name("op"))
        })
    }

    /// Operations that change the state, with every kind of statement.
    pub fn statements(mut self) -> String {
        self.large = self.one_in(6);
        let (a, int) = (Ty::Carrier(0), Ty::Int);
        let common = [set(&a), set(&int), relation(&a, &Ty::Bool), Ty::Carrier(1), Ty::Bool, int];
        let mut types = self.several(1, 3, |random| random.pick(&common));
        types.extend([self.ty(1), Ty::Int]);
        let partial = self.one_in(3);
        self.machine(&types, |random, variables| {
            random.partial = partial;
            let mut header = random.name("op");
            let types = random.several(0, 2, Random::operand_type);
            let guard = if types.is_empty() {
                random.predicate(0)
            } else {
                let (names, guard) = random.condition(&types, 0);
                header = format!("{header}({names})");
                guard
            };
            let body = match ("r".to_owned(), random.operand_type()) {
                _ if random.one_in(2) => random.statement(variables, 3),
                result => {
                    header = format!("r <-- {header}");
                    random.with_result(variables, result)
                }
            };
            format!("{header} = PRE {guard} THEN {body} END")
        })
    }

    /// The first of the types are for constants, and the others for variables.
    fn machine(
        &mut self,
        types: &[Ty],
        operation: impl Fn(&mut Self, &[Variable]) -> String,
    ) -> String {
        let carrier = |(name, size): (&str, usize)| {
            let members: Vec<_> =
                (0..size).map(|at| format!("{}{at}", name.to_lowercase())).collect();
            format!("{name} = {{{}}}", members.join(", "))
        };
        let carriers: Vec<_> = CARRIERS.into_iter().zip(self.sizes).map(carrier).collect();
        let (constants, variables) = types.split_at(self.below(types.len() / 2 + 1));
        let (mut properties, mut invariants, mut starts) = (Vec::new(), Vec::new(), Vec::new());
        for ty in constants {
            let text = self.pick(&["$ = $", "$ = $", "$ = $", "$ = $", "$ : {$, $}"]);
            let parts = [self.declare("c", ty), self.literal(ty), self.literal(ty)];
            properties.push(fill(text, parts.into_iter().take(text.matches('$').count())));
        }
        for ty in variables {
            let name = self.declare("v", ty);
            let range = if *ty == Ty::Int && self.one_in(2) { "0 .. 3".into() } else { ty.whole() };
            invariants.push(format!("{name} : {range}"));
            starts.push(format!("{name} := {}", self.literal(ty)));
        }
        invariants.extend(self.several(0, 1, |random| random.predicate(1)));
        let (names, variables) = (self.scope.clone(), self.scope[constants.len()..].to_vec());
        let names: Vec<_> = names.into_iter().map(|(name, _)| name).collect();
        let operations =
            self.several(2, 5, |random| random.nested(|random| operation(random, &variables)));
        [
            "MACHINE Random\n".to_owned(),
            clause("SETS", &carriers, "; "),
            clause("CONSTANTS", &names[..constants.len()], ", "),
            clause("PROPERTIES", &properties, " & "),
            clause("VARIABLES", &names[constants.len()..], ", "),
            clause("INVARIANT", &invariants, " & "),
            clause("INITIALISATION", &starts, " || "),
            clause("OPERATIONS\n", &operations, ";\n "),
            "END".to_owned(),
        ]
        .concat()
    }

    fn with_result(&mut self, variables: &[Variable], result: Variable) -> String {
        let first = format!("r := {}", self.expression(&result.1, 1));
        let all = [variables, std::slice::from_ref(&result)].concat();
        match self.below(4) {
            0 => format!("{first}; {}", self.statement(&all, 2)),
            1 => format!("{}; {first}", self.statement(&all, 2)),
            2 => format!("{first} || {}", self.statement(variables, 2)),
            _ => self.nested(|random| {
                let (name, condition) = random.condition(std::slice::from_ref(&result.1), 0);
                format!(
                    "ANY {name} WHERE {condition} THEN r := {name} || {} END",
                    random.statement(variables, 2)
                )
            }),
        }
    }

    /// It writes only `targets`.
    fn statement(&mut self, targets: &[Variable], depth: usize) -> String {
        if targets.is_empty() {
            return "skip".into();
        }
        let (name, ty) = self.pick(targets);
        let inner = |random: &mut Self| random.statement(targets, depth - 1);
        match self.below(if depth == 0 { 3 } else { 15 }) {
            0 if self.one_in(2) => format!("{name} :: {}", self.expression(&set(&ty), 1)),
            // Most integers wrap around, so that the states are few.
            0 | 1 if ty == Ty::Int => {
                let value = self.expression(&ty, 1);
                format!("{name} := (IF {value} : (-1) .. 4 THEN {value} + 1 ELSE 0 END)")
            }
            0..=2 => {
                format!("{name} := {}", self.expression(&ty, usize::from(self.count(&ty) < 1e3)))
            }
            3 | 4 => {
                let mut targets = targets.to_vec();
                self.shuffle(&mut targets);
                let (left, right) = targets.split_at(targets.len() / 2);
                fill("BEGIN $ || $ END", [left, right].map(|part| self.statement(part, depth - 1)))
            }
            5 | 6 => format!("BEGIN {} END", self.several(2, 3, inner).join("; ")),
            7 => format!("IF {} THEN {} END", self.predicate(1), inner(self)),
            8 => format!("IF {} THEN {} ELSE {} END", self.predicate(0), inner(self), inner(self)),
            9 => format!("CHOICE {} END", self.several(2, 3, inner).join(" OR ")),
            10 => self.nested(|random| {
                let types = random.several(1, 2, Random::operand_type);
                let (names, condition) = random.condition(&types, 0);
                format!("ANY {names} WHERE {condition} THEN {} END", inner(random))
            }),
            11 => {
                let keyword =
                    if self.partial { self.pick(&["SELECT", "ASSERT"]) } else { "SELECT" };
                format!("{keyword} {} THEN {} END", self.predicate(0), inner(self))
            }
            12 => self.nested(|random| {
                let start = random.expression(&ty, 1);
                let local = random.declare("l", &ty);
                let body = random.statement(&[targets, &[(local.clone(), ty)]].concat(), depth - 1);
                format!("VAR {local} IN {local} := {start}; {body} END")
            }),
            _ => self.nested(|random| {
                let (rounds, i) = (random.below(3), random.declare("i", &Ty::Int));
                let faulty = random.partial && random.one_in(4);
                let invariant = if faulty { random.predicate(0) } else { format!("{i} >= 0") };
                let variant =
                    if random.partial && random.one_in(4) { format!("{i} - 2") } else { i.clone() };
                format!(
                    "VAR {i} IN {i} := {rounds}; WHILE {i} > 0 DO {}; {i} := {i} - 1 \
                     INVARIANT {invariant} VARIANT {variant} END END",
                    inner(random)
                )
            }),
        }
    }
}
