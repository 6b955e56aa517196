//! Random well-typed machines, as B text. Equal seeds give equal text.

mod expression;
mod machine;
mod predicate;
mod typed;

pub use typed::Typed;

/// The sizes of `AA` and `BB`. Their sets, relations and sets of sets lie on both sides of 64 bits.
const SIZES: [[usize; 2]; 10] =
    [[2, 3], [2, 2], [3, 3], [1, 2], [2, 6], [3, 7], [8, 8], [5, 13], [1, 64], [2, 65]];
const CARRIERS: [&str; 2] = ["AA", "BB"];
/// Integers near these powers of two change their representation.
const EDGES: [u32; 8] = [20, 30, 31, 40, 62, 63, 64, 70];

#[derive(Clone, Debug, PartialEq)]
enum Ty {
    Bool,
    Int,
    Text,
    Carrier(usize),
    Pair(Box<Ty>, Box<Ty>),
    Set(Box<Ty>),
    /// Its fields are `f0`, `f1` and so on.
    Record(Vec<Ty>),
}

fn pair(left: &Ty, right: &Ty) -> Ty {
    Ty::Pair(Box::new(left.clone()), Box::new(right.clone()))
}

fn set(element: &Ty) -> Ty {
    Ty::Set(Box::new(element.clone()))
}

fn relation(from: &Ty, to: &Ty) -> Ty {
    set(&pair(from, to))
}

fn sequence(item: &Ty) -> Ty {
    relation(&Ty::Int, item)
}

fn fields(values: impl IntoIterator<Item = String>) -> String {
    let fields = values.into_iter().enumerate().map(|(at, value)| format!("f{at}: {value}"));
    fields.collect::<Vec<_>>().join(", ")
}

impl Ty {
    /// The set of all its values.
    fn whole(&self) -> String {
        match self {
            Ty::Bool => "BOOL".into(),
            Ty::Int => "INTEGER".into(),
            Ty::Text => "STRING".into(),
            Ty::Carrier(id) => CARRIERS[*id].into(),
            Ty::Pair(left, right) => format!("({} * {})", left.whole(), right.whole()),
            Ty::Set(element) => format!("POW({})", element.whole()),
            Ty::Record(types) => format!("struct({})", fields(types.iter().map(Ty::whole))),
        }
    }
}

pub struct Random {
    state: u64,
    sizes: [usize; 2],
    /// The variables that may be read.
    scope: Vec<(String, Ty)>,
    names: usize,
    /// Whether to use operators that may be undefined.
    partial: bool,
    /// Whether to use integers near [`EDGES`].
    large: bool,
}

impl Random {
    pub fn new(seed: u64) -> Random {
        let mut random = Random {
            state: seed,
            sizes: SIZES[0],
            scope: Vec::new(),
            names: 0,
            partial: true,
            large: false,
        };
        random.sizes = random.pick(&SIZES);
        random
    }

    /// SplitMix64.
    fn below(&mut self, count: usize) -> usize {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % count as u64) as usize
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|at| items.swap(at, self.below(at + 1)));
    }

    /// From `least` to `most` things.
    fn several<T>(
        &mut self,
        least: usize,
        most: usize,
        mut make: impl FnMut(&mut Self) -> T,
    ) -> Vec<T> {
        (0..least + self.below(most - least + 1)).map(|_| make(self)).collect()
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn declare(&mut self, prefix: &str, ty: &Ty) -> String {
        let name = self.name(prefix);
        self.scope.push((name.clone(), ty.clone()));
        name
    }

    /// Forgets afterwards what `make` declares.
    fn nested<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.len();
        let made = make(self);
        self.scope.truncate(outer);
        made
    }

    fn total<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let partial = std::mem::replace(&mut self.partial, false);
        let made = make(self);
        self.partial = partial;
        made
    }

    fn ty(&mut self, depth: usize) -> Ty {
        match self.below(if depth == 0 { 8 } else { 16 }) {
            0 => Ty::Bool,
            1..=3 => Ty::Int,
            4 => Ty::Text,
            5..=7 => Ty::Carrier(self.below(2)),
            8 => pair(&self.ty(depth - 1), &self.ty(depth - 1)),
            9 => Ty::Record(self.several(1, 3, |random| random.ty(depth - 1))),
            10..=12 => set(&self.ty(depth - 1)),
            13 => sequence(&self.ty(depth - 1)),
            14 => relation(&self.ty(depth - 1), &self.ty(depth - 1)),
            _ => {
                let ty = self.ty(0);
                relation(&ty, &ty)
            }
        }
    }

    /// A type for an operand: mostly one that the variables have to do with.
    fn operand_type(&mut self) -> Ty {
        if self.scope.is_empty() || self.one_in(4) {
            return self.ty(1);
        }
        let at = self.below(self.scope.len());
        let mut ty = self.scope[at].1.clone();
        loop {
            ty = match ty {
                Ty::Set(element) if !self.one_in(4) => *element,
                Ty::Pair(left, right) if !self.one_in(4) => *self.pick(&[left, right]),
                ty => return ty,
            };
        }
    }

    fn literal(&mut self, ty: &Ty) -> String {
        match ty {
            Ty::Bool => self.pick(&["TRUE", "FALSE"]).into(),
            Ty::Int if self.large && self.one_in(3) => {
                let number = (1_i128 << self.pick(&EDGES)) + self.pick(&[-2, -1, 0, 1]);
                format!("({})", number * self.pick(&[1, 1, -1]))
            }
            Ty::Int => self.pick(&["(-1)", "0", "1", "1", "2", "2", "3", "4"]).into(),
            Ty::Text => format!("{:?}", self.pick(&["", "b", "a", "ab", "é"])),
            Ty::Carrier(id) => {
                let size = self.sizes[*id];
                let at = self.pick(&[0, 1 % size, size / 2, size - 1]);
                format!("{}{at}", CARRIERS[*id].to_lowercase())
            }
            Ty::Pair(left, right) => {
                format!("({} |-> {})", self.literal(left), self.literal(right))
            }
            Ty::Record(types) => {
                format!("rec({})", fields(types.iter().map(|ty| self.literal(ty))))
            }
            Ty::Set(element) => match &**element {
                _ if self.one_in(8) => format!("({{{0}}} - {{{0}}})", self.literal(element)),
                Ty::Pair(key, item) if **key == Ty::Int && !self.one_in(4) => {
                    format!("[{}]", self.several(1, 4, |random| random.literal(item)).join(", "))
                }
                _ => format!(
                    "{{{}}}",
                    self.several(1, 4, |random| random.literal(element)).join(", ")
                ),
            },
        }
    }
}
