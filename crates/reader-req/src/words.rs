//! The notation's words, and advice for those who bring the habits of another language.

use crate::lexer::{Kind, Token};

/// The only words that cannot be names.
pub const RESERVED: [&str; 10] =
    ["and", "or", "not", "implies", "in", "is", "if", "else", "true", "false"];

/// Words that go on with what an expression or a step has started.
pub const CONNECTIVES: [&str; 11] = [
    "where",
    "when",
    "at",
    "within",
    "until",
    "before",
    "for",
    "fails",
    "div",
    "mod",
    "interleaved",
];

pub const DECLARATIONS: [&str; 21] = [
    "model",
    "import",
    "requirement",
    "requirements",
    "goal",
    "enum",
    "record",
    "type",
    "opaque",
    "const",
    "given",
    "var",
    "invariant",
    "fn",
    "operation",
    "query",
    "event",
    "internal",
    "actor",
    "timer",
    "scenario",
];

/// Declarations that this version recognises, and no more.
pub const UNSUPPORTED: [&str; 7] =
    ["metric", "softgoal", "expect", "entity", "relationship", "flows", "states"];

pub const STATEMENTS: [&str; 19] = [
    "let",
    "var",
    "if",
    "match",
    "while",
    "for",
    "break",
    "return",
    "requires",
    "fails",
    "check",
    "ensures",
    "choose",
    "either",
    "optional",
    "repeat",
    "parallel",
    "never",
    "eventually",
];

/// The types that take others in `<` and `>`.
pub const GENERICS: [&str; 4] = ["Option", "Set", "Seq", "Map"];

/// Whether the tokens start with a declaration's keyword that can be no name.
pub fn starts_declaration(text: &str, tokens: &[Token]) -> bool {
    let [first, second, ..] = tokens else { return false };
    let (keyword, next) = (&text[first.span.range()], &text[second.span.range()]);
    (DECLARATIONS.contains(&keyword) || UNSUPPORTED.contains(&keyword))
        && matches!(second.kind, Kind::Word | Kind::String)
        && !second.starts_line
        && !RESERVED.contains(&next)
        && !CONNECTIVES.contains(&next)
}

/// For a symbol or a word at which the parser is stuck.
pub fn token_advice(source: &str) -> Option<&'static str> {
    Some(match source {
        "&&" | "∧" => "write `and`",
        "||" | "∨" => "write `or`",
        "!" | "¬" | "~" => "write `not`",
        "&" => "write `and`, or `intersection(a, b)` for sets",
        "|" => "write `or`, or `+` to join sets",
        "%" | "%=" => "the remainder is `a mod b`",
        "^" => "a power is `x ** n`",
        "===" => "write `==`",
        "!==" | "<>" | "≠" => "write `!=`",
        "/=" => "write `!=` to compare, or `x = x / y` to divide",
        "≤" => "write `<=`",
        "≥" => "write `>=`",
        "−" | "–" | "—" => "write a plain `-`",
        "×" => "write `*`",
        "→" => "write `->`",
        "…" => "write `..`",
        "==>" | "=>" | "⇒" => "an implication is `P implies Q`",
        "<=>" => "write `==`",
        ":=" => "write `=`",
        "::" => "write `.`, as in `Reading.Failed`",
        "++" => "write `x += 1`",
        "..=" => "write `..`, which includes both ends",
        "?" => "a choice of values is `if P { a } else { b }`, and a type may be `Option<T>`",
        "@" => "the id follows `@` with no space, as in `@PAY`",
        "“" | "”" | "„" | "‘" | "’" | "`" => "write straight quotes: `\"`",
        "\\" => "a line goes on after an operator or a comma, and inside `(` and `[`",
        "then" | "do" => "a block is written in braces, as in `if P { … }`",
        "elif" | "elsif" | "elseif" => "write `else if`",
        "xor" => "write `!=`",
        "forall" | "every" => "write `all x in S: P`",
        "exists" | "any" => "write `some x in S: P`",
        _ => return None,
    })
}

/// For a word that starts no declaration.
pub fn declaration_advice(word: &str) -> Option<&'static str> {
    Some(match word {
        "def" | "function" | "func" | "fun" => {
            "write `fn` for a function, or `operation` for what the test calls"
        }
        "include" | "use" | "from" => "write `import \"file.req\"`",
        "struct" | "class" | "interface" => "write `record`",
        "let" => "write `const` for a fixed value, or `var` for state",
        "module" | "machine" | "package" => "write `model`",
        "MACHINE" => "this looks like B: give the file the extension `.mch`",
        "request" | "signal" => "it belongs in the braces of an `actor`",
        "pub" | "export" | "public" => "every declaration is visible everywhere",
        _ => return None,
    })
}

/// For a word that starts no statement.
pub fn statement_advice(word: &str) -> Option<&'static str> {
    Some(match word {
        "assert" => "write `check P`",
        "throw" | "raise" => "write `fails E when P`",
        "switch" | "case" => "write `match x { pattern => … }`",
        "loop" => "write `while true`, or `repeat` in a scenario",
        "const" | "val" => "a local name is declared with `let`",
        "pass" | "skip" => "a block that does nothing is `{ }`",
        "continue" => "put the rest of the loop's body under an `if`",
        _ => return token_advice(word),
    })
}

/// For a name that the model does not declare.
pub fn name_advice(name: &str) -> Option<&'static str> {
    Some(match name {
        "True" | "TRUE" => "write `true`",
        "False" | "FALSE" => "write `false`",
        "null" | "nil" | "undefined" | "none" => "write `None`",
        "int" | "integer" | "Integer" | "i32" | "i64" | "long" => "write `Int`",
        "u8" | "u32" | "u64" | "usize" | "nat" | "Nat" => "write a range, such as `0..`",
        "number" | "Number" => "write `Int`, `Decimal(2)` or `Real`",
        "float" | "Float" | "double" | "f32" | "f64" => "write `Real` or `Decimal(2)`",
        "str" | "string" | "Str" => "write `String`",
        "bool" | "boolean" | "Boolean" => "write `Bool`",
        "List" | "list" | "Vec" | "Array" => "write `Seq<T>`",
        "Dict" | "dict" | "HashMap" | "BTreeMap" | "Record" => "write `Map<K, V>`",
        "HashSet" | "BTreeSet" => "write `Set<T>`",
        "Optional" | "Maybe" => "write `Option<T>`",
        "self" | "this" => "a variable is written by its name alone",
        "all" | "forall" => "write `all x in S: P`",
        "any" | "some" | "exists" => "write `some x in S: P`",
        "range" => "write `a..b`, which includes both ends",
        "append" | "push" => "write `xs += [x]`",
        "add" | "insert" => "write `s += {x}`, or `m[key] = value`",
        "remove" | "delete" | "discard" => "write `s -= {x}`",
        "contains" | "includes" | "has" | "contains_key" => "write `x in xs`",
        _ => return None,
    })
}
