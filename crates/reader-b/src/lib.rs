//! Reads classical B into the syntax tree.
