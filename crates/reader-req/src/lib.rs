//! Reads the .req notation.
