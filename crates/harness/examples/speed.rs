//! Measures the harness alone: `cargo run --release -p reqwright-harness --example speed`.

use std::error::Error;
use std::fmt::Write;
use std::time::Instant;

use reqwright_harness::{BindingConfig, LogEntry, LogReader, Target, TargetOptions, TargetSpec};
use reqwright_model::{
    Call, Environment, FileId, Implementation, Model, OperationId, Sources, Value,
};

const MACHINE: &str =
    "MACHINE M OPERATIONS same <-- echo(item) = PRE item : INTEGER THEN same := item END END";
const POLLING: &str =
    "actor sensor(zone: 1..4) { request read() -> Int }\noperation poll(count: Int)";
const POLLER: &str = "class Poller:
    def __init__(self, sensors): self.sensors = sensors
    def poll(self, count):
        for _ in range(count): self.sensors[2].read()";
const CLASS: &str = "class Echo:\n    def echo(self, item):\n        return item\n";

fn main() -> Result<(), Box<dyn Error>> {
    let mut sources = Sources::default();
    let file = sources.add("M.mch", MACHINE);
    let (module, _) = reqwright_reader_b::read(&sources, file, &Default::default());
    let model = reqwright_model::check(&module).model.ok_or("the machine does not check")?;
    python(&model)?;
    call_outs()?;
    log(&model)
}

/// Prints the median rate of five rounds, each of which does `count` things.
fn measure(things: &str, count: u32, mut round: impl FnMut()) {
    let mut seconds = [(); 5].map(|()| {
        let started = Instant::now();
        round();
        started.elapsed().as_secs_f64()
    });
    seconds.sort_by(f64::total_cmp);
    println!("{:>10.0} {things} a second", f64::from(count) / seconds[2]);
}

fn python(model: &Model) -> Result<(), Box<dyn Error>> {
    const CALLS: u32 = 50_000;
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("echo.py"), CLASS)?;
    let spec = TargetSpec::parse("python:echo.py:Echo", folder.path())?;
    let mut target =
        Target::start(&spec, model, &[], &BindingConfig::default(), &TargetOptions::default())?;
    target.reset(&[], &mut reqwright_model::NoActors).map_err(|broken| broken.message)?;
    let call = Call { operation: OperationId(0), arguments: vec![Value::int(7)] };
    measure("Python calls", CALLS, || {
        assert!((0..CALLS).all(|_| target.call(&call, &mut reqwright_model::NoActors).is_ok()))
    });
    target.isolate(true);
    measure("isolated resets", 5, || {
        assert!((0..5).all(|_| target.reset(&[], &mut reqwright_model::NoActors).is_ok()))
    });
    Ok(())
}

/// Imports nothing, and answers 7.
struct Bare;

impl reqwright_reader_req::Loader for Bare {
    fn load(&mut self, _: &mut Sources, _: FileId, _: &str) -> Result<FileId, String> {
        Err("the model has one file".to_owned())
    }
}

impl Environment for Bare {
    fn answer(&mut self, _: &Call) -> Option<Vec<Value>> {
        Some(vec![Value::int(7)])
    }
}

fn call_outs() -> Result<(), Box<dyn Error>> {
    const REQUESTS: u32 = 20_000;
    let mut sources = Sources::default();
    let file = sources.add("M.req", POLLING);
    let (module, _) = reqwright_reader_req::read(&mut sources, file, &mut Bare);
    let model = reqwright_model::check(&module).model.ok_or("the model does not check")?;
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("poller.py"), POLLER)?;
    let spec = TargetSpec::parse("python:poller.py:Poller", folder.path())?;
    let mut target =
        Target::start(&spec, &model, &[], &BindingConfig::default(), &TargetOptions::default())?;
    target.reset(&[], &mut Bare).map_err(|broken| broken.message)?;
    let operation = model.operation_ids().find(|&id| model[id].is_by_test()).ok_or("no `poll`")?;
    let call = Call { operation, arguments: vec![Value::int(REQUESTS)] };
    measure("Python requests", REQUESTS, || assert!(target.call(&call, &mut Bare).is_ok()));
    Ok(())
}

fn log(model: &Model) -> Result<(), Box<dyn Error>> {
    const EVENTS: u32 = 1_000_000;
    let mut text = String::new();
    for item in 0..EVENTS {
        writeln!(text, r#"{{"event":"echo","item":{item},"result":{item}}}"#)?;
    }
    measure("log events", EVENTS, || {
        let mut log = LogReader::new(text.as_bytes(), model, &[], &BindingConfig::default());
        assert!(log.all(|line| matches!(line.entry, LogEntry::Event { .. })));
    });
    Ok(())
}
