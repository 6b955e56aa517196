//! A model that acts as an implementation.
