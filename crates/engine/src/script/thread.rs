//! Where the scenarios are, and how that is kept in one word of the state.

use smallvec::SmallVec;

use super::code::{Address, Script};
use crate::value::{Store, Word};

const ENDED: Address = u32::MAX as Address;

pub type Locals = SmallVec<[Word; 12]>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Thread {
    pub at: Address,
    /// Its own. A part sees those of its parent too.
    pub locals: Locals,
    /// The episode, or the parts, that it waits for.
    pub children: Vec<Thread>,
    /// It has taken a step. Kept only for parts that may take turns.
    pub has_begun: bool,
    /// A call has returned while it stood at this choice, so the choice is left to the test.
    pub has_rested: bool,
    /// It has taken the step at hand. Never kept.
    pub has_moved: bool,
}

impl Thread {
    pub fn new(at: Address, locals: Locals) -> Thread {
        Thread { at, locals, ..Thread::default() }
    }

    pub fn ended() -> Thread {
        Thread { at: ENDED, has_begun: true, ..Thread::default() }
    }

    pub fn has_ended(&self) -> bool {
        self.at == ENDED
    }

    fn write(&self, words: &mut Vec<Word>) {
        let flags = Word::from(self.has_begun) | Word::from(self.has_rested) << 1;
        words.push((self.at as Word) << 24 | (self.locals.len() as Word) << 2 | flags);
        words.extend(&self.locals);
        words.push(self.children.len() as Word);
        self.children.iter().for_each(|child| child.write(words));
    }

    fn read(words: &mut &[Word]) -> Thread {
        let (head, count) = (words[0], (words[0] >> 2) as usize & ((1 << 22) - 1));
        let (locals, children) = (Locals::from_slice(&words[1..=count]), words[count + 1]);
        *words = &words[count + 2..];
        Thread {
            at: (head >> 24) as Address,
            locals,
            children: (0..children).map(|_| Thread::read(words)).collect(),
            has_begun: head & 1 != 0,
            has_rested: head & 2 != 0,
            has_moved: false,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Control {
    /// Something has happened since the last return.
    pub is_open: bool,
    /// Each with the index of its owner, in order of that: the owner's own thread, and what it has
    /// left owing.
    pub roots: Vec<(usize, Thread)>,
}

impl Control {
    /// The word 0 stands for the start.
    pub fn read(script: &Script, store: &Store, word: Word) -> Control {
        let Some((&is_open, mut words)) = store.list(word).split_first() else {
            let owners = script.owners.iter().enumerate();
            let started = owners.filter(|(_, owner)| owner.starts_at_once);
            let roots = started.map(|(at, owner)| (at, Thread::new(owner.entry, Locals::new())));
            return Control { is_open: false, roots: roots.collect() };
        };
        let mut roots = Vec::new();
        while let Some(&owner) = words.split_off_first() {
            roots.push((owner as usize, Thread::read(&mut words)));
        }
        Control { is_open: is_open != 0, roots }
    }

    pub fn word(&self, script: &Script, store: &Store) -> Word {
        let is_idle = !self.is_open && self.roots.is_empty();
        if is_idle && !script.owners.iter().any(|owner| owner.starts_at_once) {
            return 0;
        }
        let mut words = vec![Word::from(self.is_open)];
        for (owner, thread) in &self.roots {
            words.push(*owner as Word);
            thread.write(&mut words);
        }
        store.intern_list(&words)
    }
}
