//! Pairs brackets, so that one that is missing spoils no more than its own declaration.

use super::{Kind, Token};
use crate::words;

pub fn pair(text: &str, tokens: &mut [Token]) {
    if pair_within(tokens, |_| false) {
        return;
    }
    tokens.iter_mut().for_each(|token| token.partner = None);
    pair_within(tokens, |rest| {
        words::starts_declaration(text, rest) && &text[rest[0].span.range()] != "var"
    });
}

/// No pair spans a line that `is_fresh_start` and is not indented. Says whether the last are closed.
fn pair_within(tokens: &mut [Token], is_fresh_start: impl Fn(&[Token]) -> bool) -> bool {
    let mut open: Vec<usize> = Vec::new();
    for index in 0..tokens.len() {
        let token = tokens[index];
        if token.kind.closer().is_some() {
            open.push(index);
        } else if token.kind.is_closer() {
            // A `}` also ends what was left open in its block.
            let is_inner = |opener: &mut usize| tokens[*opener].kind != Kind::OpenBrace;
            while token.kind == Kind::CloseBrace && open.pop_if(is_inner).is_some() {}
            if let Some(opener) = open.pop_if(|at| tokens[*at].kind.closer() == Some(token.kind)) {
                tokens[opener].partner = Some(index);
            }
        } else if token.starts_line
            && open.first().is_some_and(|&outermost| token.indent <= tokens[outermost].indent)
            && is_fresh_start(&tokens[index..])
        {
            open.clear();
        }
    }
    open.is_empty()
}
