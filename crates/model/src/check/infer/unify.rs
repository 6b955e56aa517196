//! Types that may hold unknowns, and their unification. A unification that fails changes nothing.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use crate::{CarrierId, Form, Type, Union, Variant};

/// A handle on a [`Term`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ty(usize);

impl Ty {
    pub const BOOL: Ty = Ty(0);
    pub const INT: Ty = Ty(1);
    pub const STRING: Ty = Ty(2);
    pub const REAL: Ty = Ty(3);
    pub const DURATION: Ty = Ty(4);
    pub const INSTANT: Ty = Ty(5);
}

pub type Fields = Rc<[(String, Ty)]>;

#[derive(Clone, Debug)]
pub enum Term {
    Unknown,
    /// A type with no parts.
    Atom(Type),
    Pair(Ty, Ty),
    Set(Ty),
    /// Fields are in order of name, and the parts of a tuple in order of number.
    Record(Fields),
    /// This and a map become sets of pairs, but do not mix with them.
    Sequence(Ty),
    Map(Ty, Ty),
    /// Its name, and its variants.
    Union(Rc<str>, Rc<[(String, Fields)]>),
}

impl Term {
    fn push_parts(&self, stack: &mut Vec<Ty>) {
        match self {
            Term::Unknown | Term::Atom(_) => {}
            Term::Pair(left, right) | Term::Map(left, right) => stack.extend([left, right]),
            Term::Set(element) | Term::Sequence(element) => stack.push(*element),
            Term::Union(_, variants) => {
                stack.extend(variants.iter().flat_map(|it| &*it.1).map(|field| field.1))
            }
            Term::Record(fields) => stack.extend(fields.iter().map(|field| field.1)),
        }
    }
}

pub const MOST_PARTS: usize = 10_000;

pub struct Types {
    terms: Vec<Term>,
    /// A union-find forest. Only the terms of its roots count.
    parents: Vec<Ty>,
    /// The former parents of the handles changed by the unification in progress.
    trail: Vec<(Ty, Ty)>,
    /// The unknowns that unifications have bound since [`Types::take_bound`].
    bound: Vec<Ty>,
}

impl Types {
    pub fn new() -> Self {
        let mut types =
            Self { terms: Vec::new(), parents: Vec::new(), trail: Vec::new(), bound: Vec::new() };
        for atom in [Type::Bool, Type::Int, Type::String, Type::Real, Type::Duration, Type::Instant]
        {
            types.add(Term::Atom(atom));
        }
        types
    }

    pub fn add(&mut self, term: Term) -> Ty {
        let ty = Ty(self.terms.len());
        self.terms.push(term);
        self.parents.push(ty);
        ty
    }

    pub fn unknown(&mut self) -> Ty {
        self.add(Term::Unknown)
    }

    pub fn carrier(&mut self, carrier: CarrierId) -> Ty {
        self.add(Term::Atom(Type::Carrier(carrier)))
    }

    pub fn set(&mut self, element: Ty) -> Ty {
        self.add(Term::Set(element))
    }

    pub fn decimal(&mut self, places: u8) -> Ty {
        self.add(Term::Atom(Type::Decimal(places)))
    }

    pub fn tuple(&mut self, parts: impl IntoIterator<Item = Ty>) -> Ty {
        let fields = parts.into_iter().enumerate().map(|(at, ty)| (at.to_string(), ty));
        self.add(Term::Record(fields.collect()))
    }

    /// It resolves to [`Type::option`].
    pub fn option(&mut self, payload: Ty) -> Ty {
        let some: Fields = Rc::new([("0".to_owned(), payload)]);
        let variants = [("None".to_owned(), Fields::default()), ("Some".to_owned(), some)];
        self.add(Term::Union("Option".into(), Rc::new(variants)))
    }

    /// The `T` of an `Option<T>`.
    pub fn optional(&self, ty: Ty) -> Option<Ty> {
        match self.term(ty) {
            Term::Union(name, variants) if &**name == "Option" => Some(variants[1].1[0].1),
            _ => None,
        }
    }

    pub fn atom(&self, ty: Ty) -> Option<&Type> {
        match self.term(ty) {
            Term::Atom(atom) => Some(atom),
            _ => None,
        }
    }

    /// What `for` goes through.
    pub fn item(&self, collection: Ty) -> Option<Ty> {
        match *self.term(collection) {
            Term::Set(item) | Term::Sequence(item) | Term::Map(item, _) => Some(item),
            Term::Atom(Type::String) => Some(Ty::STRING),
            _ => None,
        }
    }

    pub fn are_one(&self, one: Ty, other: Ty) -> bool {
        self.root(one) == self.root(other)
    }

    pub fn term(&self, ty: Ty) -> &Term {
        &self.terms[self.root(ty).0]
    }

    pub fn is_unknown(&self, ty: Ty) -> bool {
        matches!(self.term(ty), Term::Unknown)
    }

    /// The unknowns within these types, each once.
    pub fn unknowns(&self, types: impl IntoIterator<Item = Ty>) -> Vec<Ty> {
        let mut stack: Vec<_> = types.into_iter().collect();
        let mut seen = HashSet::new();
        let mut found = Vec::new();
        while let Some(ty) = stack.pop().map(|ty| self.root(ty)) {
            match &self.terms[ty.0] {
                Term::Atom(_) => {}
                _ if !seen.insert(ty) => {}
                Term::Unknown => found.push(ty),
                term => term.push_parts(&mut stack),
            }
        }
        found
    }

    /// Whether the type, written out, has more than [`MOST_PARTS`] parts. A few equations can
    /// double a type each, and later stages walk types as trees.
    pub fn is_too_large(&self, ty: Ty) -> bool {
        let mut stack = vec![ty];
        for _ in 0..=MOST_PARTS {
            let Some(ty) = stack.pop() else { return false };
            self.term(ty).push_parts(&mut stack);
        }
        true
    }

    /// Makes the two types equal, if they can be.
    pub fn unify(&mut self, one: Ty, other: Ty) -> bool {
        let unified = self.merge(one, other);
        if unified {
            let changed = self.trail.drain(..).filter(|(ty, former)| ty == former);
            let unknowns = changed.filter(|(ty, _)| matches!(self.terms[ty.0], Term::Unknown));
            self.bound.extend(unknowns.map(|(ty, _)| ty));
        }
        self.undo();
        unified
    }

    /// How many of the pairs, from the first on, could be made equal together. Changes nothing.
    pub fn count_unifiable(&mut self, pairs: impl IntoIterator<Item = (Ty, Ty)>) -> usize {
        let count = pairs.into_iter().take_while(|&(one, other)| self.merge(one, other)).count();
        self.undo();
        count
    }

    pub fn take_bound(&mut self) -> Vec<Ty> {
        std::mem::take(&mut self.bound)
    }

    fn undo(&mut self) {
        while let Some((ty, former)) = self.trail.pop() {
            self.parents[ty.0] = former;
        }
    }

    fn root(&self, mut ty: Ty) -> Ty {
        while self.parents[ty.0] != ty {
            ty = self.parents[ty.0];
        }
        ty
    }

    fn link(&mut self, ty: Ty, parent: Ty) -> Ty {
        let former = std::mem::replace(&mut self.parents[ty.0], parent);
        self.trail.push((ty, former));
        former
    }

    /// Finds the root, and shortens the path to it.
    fn compress(&mut self, mut ty: Ty) -> Ty {
        let root = self.root(ty);
        while self.parents[ty.0] != root {
            ty = self.link(ty, root);
        }
        root
    }

    fn merge(&mut self, one: Ty, other: Ty) -> bool {
        let (one, other) = (self.compress(one), self.compress(other));
        // The older stays the root, which keeps paths short.
        let (old, new) = (one.min(other), one.max(other));
        if old == new {
            return true;
        }
        let equal = match (self.terms[old.0].clone(), self.terms[new.0].clone()) {
            (_, Term::Unknown) => return self.bind(new, old),
            (Term::Unknown, _) => return self.bind(old, new),
            (Term::Atom(a), Term::Atom(b)) => a == b,
            (Term::Pair(a, b), Term::Pair(c, d)) | (Term::Map(a, b), Term::Map(c, d)) => {
                self.merge(a, c) && self.merge(b, d)
            }
            (Term::Set(a), Term::Set(b)) | (Term::Sequence(a), Term::Sequence(b)) => {
                self.merge(a, b)
            }
            (Term::Record(a), Term::Record(b)) => self.merge_fields(&a, &b),
            (Term::Union(a_name, a), Term::Union(b_name, b)) => {
                a_name == b_name && a.iter().zip(&*b).all(|(a, b)| self.merge_fields(&a.1, &b.1))
            }
            _ => false,
        };
        if equal {
            self.link(new, old);
        }
        equal
    }

    fn merge_fields(&mut self, one: &Fields, other: &Fields) -> bool {
        one.len() == other.len()
            && one.iter().zip(&**other).all(|(a, b)| a.0 == b.0 && self.merge(a.1, b.1))
    }

    fn bind(&mut self, unknown: Ty, ty: Ty) -> bool {
        let simple = matches!(self.term(ty), Term::Unknown | Term::Atom(_));
        let finite = simple || !self.unknowns([ty]).contains(&unknown);
        if finite {
            self.link(unknown, ty);
        }
        finite
    }
}

/// Turns handles into types. Handles that were unified share one allocation.
pub struct Resolver {
    for_unknown: Type,
    resolved: HashMap<Ty, Type>,
}

impl Resolver {
    pub fn new(for_unknown: Type) -> Self {
        Self { for_unknown, resolved: HashMap::new() }
    }

    pub fn resolve(&mut self, types: &Types, ty: Ty) -> Type {
        let root = types.root(ty);
        if let Some(known) = self.resolved.get(&root) {
            return known.clone();
        }
        let mut part = |ty: &Ty| self.resolve(types, *ty);
        let resolved = match types.term(root) {
            Term::Unknown => return self.for_unknown.clone(),
            Term::Atom(atom) => return atom.clone(),
            Term::Pair(left, right) => Type::pair(part(left), part(right)),
            Term::Set(element) => Type::set(part(element)),
            Term::Sequence(item) => {
                Type::Set(Arc::new(Type::pair(Type::Int, part(item))), Form::Sequence)
            }
            Term::Map(key, value) => {
                Type::Set(Arc::new(Type::pair(part(key), part(value))), Form::Function)
            }
            Term::Union(name, variants) => {
                let variant = |(name, fields): &(String, Fields)| Variant {
                    name: name.clone(),
                    fields: fields.iter().map(|(name, ty)| (name.clone(), part(ty))).collect(),
                };
                let variants = variants.iter().map(variant).collect();
                Type::Union(Arc::new(Union { name: name.to_string(), variants }))
            }
            Term::Record(fields) => {
                Type::Record(fields.iter().map(|(name, ty)| (name.clone(), part(ty))).collect())
            }
        };
        self.resolved.insert(root, resolved.clone());
        resolved
    }
}
