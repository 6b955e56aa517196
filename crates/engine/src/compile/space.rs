//! Goes through a space of subsets, relations or sequences, building one member at a time.

use fastrand::Rng;
use reqwright_model::{Op, RelationKind, SequenceKind};

use super::frame::FULL_BREADTH;
use super::sample::DRAWS;
use super::search::{Rest, Target};
use super::{Compiler, Frame, Halt, Next, Scope, then};
use crate::term::Term;
use crate::value::{Bits, Heap, Word};

/// How many members of an endless space of sets or sequences are tried.
const ENDLESS_BREADTH: u64 = 64;
/// A member with more elements than this is charged for them, since it may be interned.
const FREE_ELEMENTS: usize = 32;
/// About how many elements a random member has at most, if it is free to have fewer.
const MAX_DRAWN_ELEMENTS: f64 = 64.0;
/// How many elements a small member is drawn from, so that some repeat.
const POOL: usize = 3;

/// For each of a space's sets, whether a member uses all of it.
fn needs_every_element(op: Op) -> [bool; 2] {
    match op {
        Op::Relations(kind) => [kind.total, kind.surjective],
        Op::Sequences(kind) => [kind.surjective, false],
        _ => [false; 2],
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn each_of_space(
        &mut self,
        variable: &Term,
        op: Op,
        parts: &[Term],
        scope: &Scope,
        rest: Rest<'_, 'a>,
    ) -> Next {
        let layouts: Vec<_> = parts.iter().map(|part| part.layout.clone()).collect();
        let parts: Vec<_> = parts.iter().map(|part| self.sampled(part, scope)).collect();
        let target = self.target(variable, scope, rest);
        then(move |frame| {
            let mut lists = [Vec::new(), Vec::new()];
            let (mut allowed, mut possible) = (frame.breadth, true);
            for (at, (part, layout)) in parts.iter().zip(&layouts).enumerate() {
                let earlier = frame.cut.take();
                let set = part.eval(frame);
                if frame.cut.is_some() {
                    // A member built on a sample could not be total or surjective.
                    possible &= !needs_every_element(op)[at];
                    allowed = allowed.min(ENDLESS_BREADTH);
                }
                frame.cut = earlier.or(frame.cut);
                lists[at].extend(frame.heap.elements(layout, set?));
            }
            let mut space = Space { target: &target, allowed, chosen: Vec::new() };
            let [first, second] = &lists;
            let outcome = match op {
                _ if !possible => Err(Interrupted::Exhausted),
                Op::Relations(kind) => space.relations(frame, kind, first, second),
                Op::Sequences(kind) => space.sequences(frame, kind, first),
                _ => space
                    .subsets(frame, first, &|_, chosen| op == Op::PowerSet || !chosen.is_empty()),
            };
            match outcome {
                Err(Interrupted::Exhausted) => {
                    frame.cut.get_or_insert(target.span);
                    if possible { space.sample(frame, op, first, second) } else { Ok(()) }
                }
                Err(Interrupted::Halted(halt)) => Err(halt),
                Ok(()) => Ok(()),
            }
        })
    }
}

enum Interrupted {
    /// As many members were tried as are allowed.
    Exhausted,
    Halted(Halt),
}

impl From<Halt> for Interrupted {
    fn from(halt: Halt) -> Self {
        Interrupted::Halted(halt)
    }
}

/// A walk through a space of sets, which builds each member from the elements chosen so far.
struct Space<'t> {
    target: &'t Target,
    allowed: u64,
    chosen: Vec<Word>,
}

impl Space<'_> {
    fn emit(&mut self, frame: &mut Frame) -> Result<(), Interrupted> {
        self.allowed = self.allowed.checked_sub(1).ok_or(Interrupted::Exhausted)?;
        frame.charge(self.chosen.len().saturating_sub(FREE_ELEMENTS) as u64, self.target.span)?;
        Ok(self.run(frame)?)
    }

    fn run(&self, frame: &mut Frame) -> Result<(), Halt> {
        let top = frame.heap.top;
        let set = frame.heap.build_sorted(&self.target.layout, |_, out| out.extend(&self.chosen));
        let result = self.target.run(frame, set);
        frame.heap.top = top;
        result
    }

    /// Runs members beyond the first few, which are made of the least elements only. Where choices
    /// are sampled these are small, and the same each time; in a random frame, of any size.
    fn sample(
        &mut self,
        frame: &mut Frame,
        op: Op,
        first: &[Word],
        second: &[Word],
    ) -> Result<(), Halt> {
        let is_small = frame.random.is_none();
        if is_small && frame.breadth >= FULL_BREADTH {
            return Ok(());
        }
        let mut random = frame.random.as_mut().map_or(Rng::with_seed(0), Rng::fork);
        let [whole_first, whole_second] = needs_every_element(op);
        for round in 0..DRAWS * 4 {
            let mut pool = |all: &[Word], is_whole: bool| match all.len().checked_sub(POOL) {
                Some(last) if is_small && !is_whole => {
                    let mut places = match round % 4 {
                        0 => (last..all.len()).collect(),
                        1 => (random.usize(..=last)..).take(POOL).collect(),
                        _ => random.choose_multiple(0..all.len(), POOL),
                    };
                    places.sort_unstable();
                    places.into_iter().map(|at| all[at]).collect()
                }
                _ => all.to_vec(),
            };
            let (first, second) = (pool(first, whole_first), pool(second, whole_second));
            self.draw(frame, &mut random, op, [&first, &second])?;
        }
        Ok(())
    }

    /// Runs a random member, if the draw happens to be one.
    fn draw(
        &mut self,
        frame: &mut Frame,
        random: &mut Rng,
        op: Op,
        [first, second]: [&[Word]; 2],
    ) -> Result<(), Halt> {
        let density = random.f64() * (MAX_DRAWN_ELEMENTS / first.len() as f64).min(1.0);
        let positions: Vec<Word>;
        let (kind, keys, values) = match op {
            Op::Relations(kind) => (kind, first, second),
            Op::Sequences(SequenceKind { injective, surjective, .. }) => {
                let most = if frame.random.is_some() { 5 } else { 2 };
                let longest = if injective { first.len() } else { 1 << random.u32(2..=most) };
                positions = (1
                    ..=if surjective { longest } else { random.usize(1..=longest.max(1)) } as Word)
                    .collect();
                (
                    RelationKind { functional: true, total: true, injective, surjective },
                    &positions[..],
                    first,
                )
            }
            _ => {
                self.chosen = first.iter().copied().filter(|_| random.f64() < density).collect();
                return if self.chosen.is_empty() { Ok(()) } else { self.run(frame) };
            }
        };
        // A function is a member of the space of relations too.
        let (mut unused, mut taken) = (values.to_vec(), Vec::new());
        random.shuffle(&mut unused);
        for &key in keys {
            if kind.total || random.f64() < density {
                let fresh = (kind.injective || kind.surjective).then(|| unused.pop()).flatten();
                let Some(value) =
                    fresh.or(random.choice(values).copied().filter(|_| !kind.injective))
                else {
                    return Ok(());
                };
                taken.push(self.target.layout.element().join(&frame.heap.store, key, value));
            }
        }
        self.chosen = taken;
        if kind.surjective && !unused.is_empty() { Ok(()) } else { self.run(frame) }
    }

    /// Counts in binary, so that the first subsets are small.
    fn subsets(
        &mut self,
        frame: &mut Frame,
        elements: &[Word],
        fits: &dyn Fn(&Heap, &[Word]) -> bool,
    ) -> Result<(), Interrupted> {
        let count = 1_u64.checked_shl(elements.len() as u32).unwrap_or(u64::MAX);
        for bits in 0..count {
            frame.charge(4, self.target.span)?;
            self.chosen.clear();
            self.chosen.extend(Bits(bits as Word).map(|at| elements[at as usize]));
            if fits(&frame.heap, &self.chosen) {
                self.emit(frame)?;
            }
        }
        Ok(())
    }

    fn relations(
        &mut self,
        frame: &mut Frame,
        kind: RelationKind,
        keys: &[Word],
        values: &[Word],
    ) -> Result<(), Interrupted> {
        if kind.functional {
            return self.functions(frame, kind, keys, values);
        }
        let (pair, store) = (self.target.layout.element(), &frame.heap.store);
        let pairs = keys
            .iter()
            .flat_map(|&key| values.iter().map(move |&value| pair.join(store, key, value)));
        let pairs: Vec<_> = pairs.take(64).collect();
        self.subsets(frame, &pairs, &|heap, chosen| {
            let sides = || chosen.iter().map(|&element| pair.split(&heap.store, element));
            let uses = |value: &Word| sides().filter(|side| side.1 == *value).count();
            (!kind.total || keys.iter().all(|&key| sides().any(|side| side.0 == key)))
                && (!kind.surjective || values.iter().all(|value| uses(value) >= 1))
                && (!kind.injective || values.iter().all(|value| uses(value) <= 1))
        })
    }

    /// Backtracks without recursion, since there may be very many keys. A key's option is 0 for no
    /// value, and otherwise one more than the position of its value.
    fn functions(
        &mut self,
        frame: &mut Frame,
        kind: RelationKind,
        keys: &[Word],
        values: &[Word],
    ) -> Result<(), Interrupted> {
        let (mut uses, mut unused) = (vec![0_usize; values.len()], values.len());
        let (first, mut options) = (usize::from(kind.total), Vec::<usize>::new());
        let mut next = first;
        loop {
            let left = keys.len() - options.len();
            let hopeless = (kind.surjective && unused > left)
                || (kind.injective && kind.total && unused < left);
            if left == 0 && !hopeless {
                self.emit(frame)?;
            }
            let is_free = |&option: &usize| option == 0 || !kind.injective || uses[option - 1] == 0;
            let option = (next..=values.len()).take_while(|_| left > 0 && !hopeless).find(is_free);
            if let Some(option) = option {
                frame.charge(1, self.target.span)?;
                if let Some(at) = option.checked_sub(1) {
                    unused -= usize::from(uses[at] == 0);
                    uses[at] += 1;
                    let (pair, key) = (self.target.layout.element(), keys[options.len()]);
                    self.chosen.push(pair.join(&frame.heap.store, key, values[at]));
                }
                options.push(option);
                next = first;
                continue;
            }
            let Some(undone) = options.pop() else { return Ok(()) };
            if let Some(at) = undone.checked_sub(1) {
                uses[at] -= 1;
                unused += usize::from(uses[at] == 0);
                self.chosen.pop();
            }
            next = undone + 1;
        }
    }

    fn sequences(
        &mut self,
        frame: &mut Frame,
        kind: SequenceKind,
        items: &[Word],
    ) -> Result<(), Interrupted> {
        let SequenceKind { non_empty, injective, surjective } = kind;
        let endless = !injective && !items.is_empty();
        if endless {
            self.allowed = self.allowed.min(ENDLESS_BREADTH);
        }
        let kind = RelationKind { functional: true, total: true, injective, surjective };
        let shortest = if surjective { items.len() } else { 0 }.max(non_empty.into());
        (shortest..=if endless { usize::MAX } else { items.len() }).try_for_each(|length| {
            let positions: Vec<_> = (1..=length as Word).collect();
            self.relations(frame, kind, &positions, items)
        })
    }
}
