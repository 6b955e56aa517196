//! Reads the .req notation.
#![allow(dead_code)]
mod ast; mod lexer; mod parser; mod table; mod words;
