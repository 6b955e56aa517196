//! The types that only `.req` has, and refusals, to and from Python.

use crate::project::{Project, assert_has};

const TYPES: &str = "
enum Reading { Level(Int), Between(low: Int, high: Int), Failed }
enum Zone { North, South }
record Line { sku: String, zone: Zone }
opaque type OrderId";

const PRELUDE: &str = "
import dataclasses, enum, typing, uuid
from datetime import *
from decimal import Decimal
from fractions import Fraction
from typing import Optional
class Zone(enum.Enum):
    NORTH = 1
class Line:
    def __init__(self, sku, zone): self.sku, self.zone = sku, zone
    def __repr__(self): return f'Line({self.sku}, {self.zone})'
@dataclasses.dataclass
class Level: percent: int
class Between(typing.NamedTuple):
    high: int
    low: int
class Failed: pass
class LockedError(Exception): pass
class Jammed(LockedError): pass
def fail(error): raise error
";

/// Checks what each Python expression means as the results of an operation.
fn returns(signature: &str, cases: &[(&str, Result<&str, &str>)]) {
    let project = Project::req(&format!("{TYPES}\noperation get(code: String) {signature}"));
    let mut it =
        project.python(&format!("{PRELUDE}\nclass It:\n def get(self, code): return eval(code)"));
    for (code, expected) in cases {
        match (it.evaluate("get", code), expected) {
            (Ok(shown), Ok(expected)) => assert_eq!(shown, *expected, "{code}"),
            (Err(broken), Err(expected)) => assert_has(&broken.message, expected),
            (found, _) => panic!("{code} gave {found:?}"),
        }
    }
}

#[test]
fn numbers_and_times_are_exact() {
    let cases = [
        ("Decimal('1.500')", Ok("1.50")),
        ("0.1", Ok("0.10")),
        ("3", Ok("3.00")),
        ("0.1 + 0.2", Err("fits `Decimal(2)`, found `0.30000000000000004`")),
        ("Decimal('NaN')", Err("found the Decimal")),
        ("True", Err("found `true`")),
    ];
    returns("-> Decimal(2)", &cases);
    returns("-> Real", &[("Fraction(1, 3)", Ok("1/3")), ("1e-7", Ok("1/10000000"))]);
    returns("-> Int", &[("Decimal(1)", Err("found the decimal"))]);
    let cases = [
        ("(timedelta(minutes=2), datetime(1970, 1, 2))", Ok("(2min, 1d)")),
        ("[0.25, datetime.fromtimestamp(5, timezone.utc)]", Ok("(250ms, 5s)")),
        ("(0.0005, 0)", Err("in whole milliseconds")),
        ("(0, timedelta(0))", Err("expected a date")),
    ];
    returns("-> (Duration, Instant)", &cases);
}

#[test]
fn a_variant_may_be_written_in_several_ways() {
    let cases = [
        ("[Level(4), Between(2, 1), Failed()]", Ok("[Level(4), Between(low: 1, high: 2), Failed]")),
        ("[4, (1, 2), None, 'failed']", Ok("[Level(4), Between(low: 1, high: 2), Failed, Failed]")),
        ("[Level('4')]", Err("expected an integer")),
        ("[Line('a', 'North')]", Err("expected one member of `Reading`")),
    ];
    returns("-> Seq<Reading>", &cases);
    returns("-> Option<Int>", &[("None", Ok("None")), ("0", Ok("Some(0)"))]);
}

#[test]
fn a_refusal_is_raised_or_named() {
    let cases = [
        ("None", Ok("ok")),
        ("object()", Ok("ok")),
        ("'locked'", Ok("fails Locked")),
        ("fail(Jammed())", Ok("fails Locked")),
        ("fail(KeyError())", Err("threw `KeyError`")),
    ];
    returns("{ fails Locked when code == \"\" }", &cases);
    let cases = [("1", Ok("1")), ("'Locked'", Ok("fails Locked")), ("None", Err("an integer"))];
    returns("-> Int { fails Locked when code == \"\" }", &cases);
    returns("-> String { fails Locked when code == \"\" }", &[("'Locked'", Ok("\"Locked\""))]);
}

#[test]
fn arguments_are_what_python_expects() {
    let cases = [
        ("Decimal(2)", "", "1.5", "Decimal('1.50')"),
        ("Decimal(2)", ": float", "1.5", "1.5"),
        ("Decimal(2)", ": int", "20", "20"),
        ("Real", "", "2", "2.0"),
        ("Real", ": Fraction", r#""1/3""#, "Fraction(1, 3)"),
        ("Duration", "", "90", "timedelta(seconds=90)"),
        ("Duration", ": int", "90", "90"),
        ("Instant", "", "60", "datetime(1970, 1, 1, 0, 1, tzinfo=timezone.utc)"),
        ("Option<Zone>", ": Optional[str]", r#""North""#, "'North'"),
        ("(Option<Zone>, Option<Int>)", "", r#"["North", null]"#, "(Zone.NORTH, None)"),
        ("Line", "", r#"{"sku": "a", "zone": "North"}"#, "Line('a', Zone.NORTH)"),
        ("Seq<Reading>", "", r#"[{"Level": 4}, {"Between": [1, 2]}]"#, "[Level(4), Between(2, 1)]"),
    ];
    let (mut model, mut source) = (TYPES.to_owned(), format!("{PRELUDE}\nclass It:\n"));
    for (at, (ty, annotation, _, expected)) in cases.iter().enumerate() {
        model += &format!("\noperation op{at}(v: {ty})");
        source +=
            &format!(" def op{at}(self, v{annotation}): assert repr(v) == repr({expected}), v\n");
    }
    let project = Project::req(&model);
    let mut it = project.python(&source);
    for (at, (_, _, json, _)) in cases.iter().enumerate() {
        it.call(&format!("op{at}({json})"));
    }
}

#[test]
fn opaque_values_are_the_implementations_own() {
    let project =
        Project::req("opaque type Id\noperation make() -> Id\noperation knows(id: Id) -> Bool");
    for invention in
        ["len(self.ids) + 7", "uuid.uuid4()", "str(uuid.uuid4())", "f'o{len(self.ids)}'"]
    {
        let mut it = project.python(&format!(
            "
import uuid
class It:
    def __init__(self): self.ids = []
    def make(self):
        self.ids.append({invention})
        return self.ids[-1]
    def knows(self, id):
        assert type(id) is type(self.ids[0])
        return id in self.ids"
        ));
        for _ in 0..2 {
            assert_eq!(it.call("make()"), "Id1");
            assert_eq!(
                [r#"knows("Id1")"#, r#"knows("Id2")"#].map(|c| it.call(c)),
                ["true", "false"]
            );
            assert_eq!(it.call("make()"), "Id2");
            assert_eq!(it.call(r#"knows("Id2")"#), "true");
            assert_eq!(it.call("make()"), "", "a value too many is not seen");
            it.reset().unwrap();
        }
    }
}
