//! Compiles a model to a transition system and explores it.
