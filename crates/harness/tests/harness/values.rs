//! What Python code receives, and what it may return.

use reqwright_model::BreakdownKind::{Exception, WrongType};

use crate::project::{Project, assert_has, machine};

const TYPES: &str = "
from __future__ import annotations
import asyncio, collections, dataclasses, enum, itertools
from typing import Literal, NamedTuple, Optional
class Colour(enum.Enum):
    RED = 1
    DARK_GREEN = 2
class Paint(enum.Enum):
    A = 'red'
class Level(enum.IntEnum):
    HIGH = 3
@dataclasses.dataclass(frozen=True)
class Point:
    x: int
    colour: Colour
class Span(NamedTuple):
    low: int
    high: int
class Plain:
    def __init__(self, **fields):
        vars(self).update(fields, myself=self)
    @property
    def broken(self):
        raise ValueError
class NotFoundError(Exception): pass
class Missing(NotFoundError): pass
class Busy(Missing): pass
def fail(error):
    raise error
async def later(value):
    await asyncio.sleep(0)
    return value
async def stream():
    yield 1
    yield 2
";

/// Checks what each Python expression means as the results that `body` assigns.
fn returns(results: &str, body: &str, cases: &[(&str, Result<&str, &str>)]) {
    let operation = format!("{results} get(code) = PRE code : STRING THEN {body} END");
    let project = Project::new(&machine(&operation));
    let source = format!("{TYPES}\nclass It:\n    def get(self, code): return eval(code)");
    let mut it = project.python(&source);
    for (code, expected) in cases {
        match (it.evaluate("get", code), expected) {
            (Ok(shown), Ok(expected)) => assert_eq!(shown, *expected, "{code}"),
            (Err(broken), Err(expected)) => {
                let kind = if expected.starts_with("threw") { Exception } else { WrongType };
                assert_eq!(broken.kind, kind, "{code}: {broken:?}");
                assert_has(&broken.message, expected);
            }
            (found, _) => panic!("{code} gave {found:?}"),
        }
    }
}

#[test]
fn integers_are_strict_and_exact() {
    let huge = format!("1{}", "0".repeat(5000));
    let cases = [
        ("10 ** 5000", Ok(huge.as_str())),
        ("Level.HIGH", Ok("3")),
        ("later(4)", Ok("4")),
        ("True", Err("at `r`, expected an integer, found `true`")),
        ("1.0", Err("found `1.0`")),
        ("float('nan')", Err("found the float `nan`")),
        ("Colour.RED", Err("found the enum member `\"RED\"`")),
        ("None", Err("found `null`")),
        ("Plain()", Err("found an object of type `Plain`")),
        ("'\\ud800'", Err("expected an integer")),
        ("fail(ValueError('a\\nb\\ud800'))", Err("threw `ValueError: a b")),
    ];
    returns("r <--", "r := 1", &cases);
}

#[test]
fn sequences_need_an_order() {
    let cases = [
        ("collections.deque([2, 1, 2])", Ok("[2, 1, 2]")),
        ("(n for n in (2, 1))", Ok("[2, 1]")),
        ("{2: 0, 1: 0}.keys()", Ok("[2, 1]")),
        ("stream()", Ok("[1, 2]")),
        ("{1, 2}", Err("expected a sequence, found the set")),
        ("b'ab'", Err("found the bytes")),
        ("itertools.count()", Err("found more than 1000000 items")),
    ];
    returns("r <--", "r := [1]", &cases);
}

#[test]
fn sets_functions_and_records() {
    let cases = [
        ("{Colour.DARK_GREEN, Paint.A}", Ok("{Red, DarkGreen}")),
        ("['red', 'Red']", Err("each element of a set once")),
        ("{}", Err("expected a set")),
    ];
    returns("r <--", "r := {Red}", &cases);
    let cases = [("{1: 2}", Ok("{(1 |-> 2)}")), ("{'1': 2}", Err("expected an integer"))];
    returns("r <--", "r :: INTEGER +-> INTEGER", &cases);
    let shown = Ok("rec(colour: Red, x: 1)");
    let cases = [
        ("Point(1, Colour.RED)", shown),
        ("Plain(x=1, colour='Red')", shown),
        ("dict(x=1, colour='Red')", shown),
        ("('Red', 1)", Err("expected a record with `colour`, `x`")),
    ];
    returns("r <--", "r := rec(x: 1, colour: Red)", &cases);
}

#[test]
fn several_results_go_by_name_or_by_order() {
    let shown = Ok("high = 2, low = 1");
    let cases = [
        ("(2, 1)", shown),
        ("Span(low=1, high=2)", shown),
        ("dict(LOW=1, high=2)", shown),
        ("collections.namedtuple('T', 'a b')(2, 1)", shown),
        ("collections.namedtuple('T', 'low b')(2, 1)", Err("a field `high`")),
        ("(1, 2, 3)", Err("one value for each of `high`, `low`")),
        ("{1, 2}", Err("found the set")),
    ];
    returns("high, low <--", "high := 1 || low := 1", &cases);
}

#[test]
fn outcomes_are_returned_raised_or_implied() {
    let normal = Ok("outcome = OK, item = 5");
    let cases = [
        ("5", normal),
        ("(5,)", normal),
        ("(None, 5)", normal),
        ("dict(item=5)", normal),
        ("('busy', 5)", Ok("outcome = Busy, item = 5")),
        ("fail(Missing())", Ok("outcome = NotFound")),
        ("fail(Busy())", Ok("outcome = Busy")),
        ("dict(status='Busy', item=5)", Err("expected")),
        ("('Broken', 5)", Err("at `outcome`, expected a member")),
        ("None", Err("at `item`, expected an integer, found `null`")),
        ("fail(KeyError(3))", Err("threw `KeyError: 3`")),
    ];
    returns("outcome, item <--", "outcome := OK || item := 1", &cases);
    let cases = [("dict(outcome='Busy', x=1)", Err("expected")), ("False", Err("expected"))];
    returns("outcome, item <--", "outcome := OK || item := rec(x: 1)", &cases);
    returns("r <--", "r := OK", &[("None", Ok("OK")), ("False", Err("found `false`"))]);
    returns("r <--", "r := Red", &[("None", Err("found `null`"))]);
}

#[test]
fn an_operation_with_no_results_ignores_the_return() {
    let cases = [
        ("itertools.count()", Ok("")),
        ("Plain()", Ok("")),
        ("later(0) and asyncio.wait_for(asyncio.sleep(9), 0)", Err("threw `TimeoutError`")),
        ("fail(Busy())", Err("threw `Busy`")),
    ];
    returns("", "total := 1", &cases);
}

#[test]
fn arguments_are_what_python_expects() {
    let point = "struct(x: INTEGER, colour: COLOUR)";
    let red_point = r#"{"x": 1, "colour": "Red"}"#;
    let cases = [
        ("COLOUR", "object", r#""Red""#, "'Red'"),
        ("ID", "str", r#""ID2""#, "'ID2'"),
        ("COLOUR", "Optional[Colour]", r#""DarkGreen""#, "Colour.DARK_GREEN"),
        ("COLOUR", "Paint", r#""Red""#, "Paint.A"),
        ("COLOUR", "Literal['red']", r#""Red""#, "'red'"),
        ("COLOUR", "Unknown", r#""Red""#, "'Red'"),
        ("POW(COLOUR)", "set[Colour]", r#"["Red"]"#, "{Colour.RED}"),
        ("POW(INTEGER)", "list[int]", "[1]", "[1]"),
        ("POW(POW(INTEGER))", "object", "[[1]]", "{frozenset({1})}"),
        ("POW(seq(INTEGER))", "object", "[[2, 1]]", "{(2, 1)}"),
        ("seq(INTEGER)", "object", "[2, 1]", "[2, 1]"),
        ("seq(INTEGER)", "tuple[int, ...]", "[2, 1]", "(2, 1)"),
        ("INTEGER +-> BOOL", "object", "[[5, true]]", "{5: True}"),
        ("STRING +-> COLOUR", "dict[str, Colour]", r#"[["$set", "Red"]]"#, "{'$set': Colour.RED}"),
        ("INTEGER * INTEGER", "Span", "[1, 2]", "Span(1, 2)"),
        ("INTEGER * INTEGER * BOOL", "object", "[1, 2, true]", "((1, 2), True)"),
        ("INTEGER * INTEGER * BOOL", "tuple[int, int, bool]", "[1, 2, true]", "(1, 2, True)"),
        (point, "object", red_point, "dict(colour='Red', x=1)"),
        (point, "Point", red_point, "Point(1, Colour.RED)"),
    ];
    let (mut operations, mut source) = (Vec::new(), format!("{TYPES}\nclass It:\n"));
    for (at, (ty, annotation, _, expected)) in cases.iter().enumerate() {
        operations.push(format!("op{at}(v) = PRE v : {ty} THEN skip END"));
        source += &format!(
            "    def op{at}(self, v: {annotation}): assert repr(v) == repr({expected}), v\n"
        );
    }
    let project = Project::new(&machine(&operations.join(";")));
    let mut it = project.python(&source);
    for (at, (_, _, json, _)) in cases.iter().enumerate() {
        it.call(&format!("op{at}({json})"));
    }
}
