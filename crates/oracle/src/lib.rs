//! Judges observed events against a model.
