//! A user's folder, and short ways to drive what is in it.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use reqwright_harness::{BindingConfig, Codec, SetupError, Target, TargetOptions, TargetSpec};
use reqwright_model::syntax::Module;
use reqwright_model::{
    Breakdown, Call, Diagnostic, FileId, Implementation, Members, Model, Sources,
};
use serde_json::json;

use crate::script::Script;

pub const STACK: &str = "
MACHINE Stack
SETS OUTCOME = {OK, Full, Empty}
CONSTANTS capacity
PROPERTIES capacity : 1..3
VARIABLES items
INVARIANT items : seq(INTEGER)
INITIALISATION items := []
OPERATIONS
    outcome <-- push(item) = PRE item : INTEGER THEN outcome := OK || items := items <- item END;
    outcome, item <-- pop = BEGIN outcome := OK || item := last(items) || items := front(items) END;
    count <-- size = count := card(items)
END";

/// A machine with one state variable, `total`, a few sets and these operations.
pub fn machine(operations: &str) -> String {
    format!(
        "MACHINE M SETS OUTCOME = {{OK, NotFound, Busy}}; COLOUR = {{Red, DarkGreen}}; ID
         VARIABLES total INVARIANT total : INTEGER INITIALISATION total := 0
         OPERATIONS {operations} END"
    )
}

/// The first fenced block in that language on a page of the docs.
pub fn documented(page: &str, language: &str) -> String {
    documented_blocks(page, language).remove(0)
}

pub fn documented_blocks(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(format!("{}/../../docs/{page}", env!("CARGO_MANIFEST_DIR")));
    let text = text.unwrap();
    let fence = format!("```{language}\n");
    text.split(&fence).skip(1).map(|rest| rest.split_once("```").unwrap().0.to_owned()).collect()
}

struct NoFiles;

impl reqwright_reader_req::Loader for NoFiles {
    fn load(&mut self, _: &mut Sources, _: FileId, _: &str) -> Result<FileId, String> {
        Err("these models have one file".to_owned())
    }
}

pub struct Project {
    pub model: Model,
    pub sizes: Vec<u32>,
    pub config: BindingConfig,
    pub options: TargetOptions,
    folder: tempfile::TempDir,
}

impl Project {
    pub fn new(machine: &str) -> Self {
        let mut sources = Sources::default();
        let file = sources.add("M.mch", machine);
        Self::checked(reqwright_reader_b::read(&sources, file, &Default::default()))
    }

    pub fn req(text: &str) -> Self {
        let mut sources = Sources::default();
        let file = sources.add("M.req", text);
        Self::checked(reqwright_reader_req::read(&mut sources, file, &mut NoFiles))
    }

    fn checked((module, diagnostics): (Module, Vec<Diagnostic>)) -> Self {
        assert!(diagnostics.iter().all(|d| !d.is_error()), "{diagnostics:?}");
        let checked = reqwright_model::check(&module);
        let model = checked.model.unwrap_or_else(|| panic!("{:?}", checked.diagnostics));
        let sizes = model.carriers.iter().map(|carrier| match &carrier.members {
            Members::Named(names) => names.len() as u32,
            Members::Deferred { .. } => 2,
        });
        // Long enough for a busy machine. Tests of hanging set their own.
        let patience = Duration::from_secs(120);
        Self {
            sizes: sizes.collect(),
            model,
            config: BindingConfig::default(),
            options: TargetOptions { call_timeout: patience, start_timeout: patience },
            folder: tempfile::tempdir().unwrap(),
        }
    }

    pub fn configured(self, bindings: &str) -> Self {
        Self { config: toml::from_str(bindings).unwrap(), ..self }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// Binds a target, and does not reset it.
    pub fn load(&self, target: &str) -> Result<Driven<'_>, SetupError> {
        let spec = TargetSpec::parse(target, self.folder.path())?;
        let target = Target::start(&spec, &self.model, &self.sizes, &self.config, &self.options)?;
        let (model, codec) = (&self.model, Codec::new(&self.model, &self.sizes));
        let script = Script { model, codec, answers: Default::default(), heard: Vec::new() };
        Ok(Driven { project: self, target, script })
    }

    pub fn start(&self, target: &str) -> Result<Driven<'_>, SetupError> {
        let mut driven = self.load(target)?;
        driven.reset().unwrap();
        Ok(driven)
    }

    /// Starts the class `It`.
    pub fn python(&self, source: &str) -> Driven<'_> {
        self.write("it.py", source);
        self.start("python:it.py:It").unwrap()
    }

    pub fn refusal(&self, target: &str) -> SetupError {
        let error = self.start(target).err().expect("the target should be refused");
        assert!(!error.message.contains('\n'), "{error}");
        error
    }

    pub fn python_refusal(&self, source: &str) -> String {
        self.write("it.py", source);
        self.refusal("python:it.py:It").message
    }
}

pub struct Driven<'p> {
    project: &'p Project,
    pub target: Target<'p>,
    pub script: Script<'p>,
}

impl Driven<'_> {
    /// Gives 2 to each settable variable.
    pub fn reset(&mut self) -> Result<(), Breakdown> {
        let two = reqwright_model::Value::int(2);
        let given: Vec<_> = self.target.settable().iter().map(|&id| (id, two.clone())).collect();
        self.target.reset(&given, &mut self.script)
    }

    /// Makes a call such as `push(1)`, whose arguments are JSON, and shows its results.
    pub fn try_call(&mut self, text: &str) -> Result<String, Breakdown> {
        let model = &self.project.model;
        let (name, arguments) = text.strip_suffix(')').unwrap().split_once('(').unwrap();
        let operation = model.operation_ids().find(|&id| model[id].name == name).unwrap();
        let json: serde_json::Value = serde_json::from_str(&format!("[{arguments}]")).unwrap();
        let codec = Codec::new(model, &self.project.sizes);
        let parameters = model[operation].parameters.iter().enumerate();
        let arguments = parameters.map(|(at, &id)| codec.decode(&json[at], &model[id].ty).unwrap());
        let results = self
            .target
            .call(&Call { operation, arguments: arguments.collect() }, &mut self.script)?;
        Ok(model.show_results(operation, &results))
    }

    #[track_caller]
    pub fn call(&mut self, text: &str) -> String {
        self.try_call(text).unwrap()
    }

    /// Makes a call, for which the actors have these answers, and gives what they were asked.
    #[track_caller]
    pub fn play(&mut self, text: &str, answers: &[&'static str]) -> Vec<String> {
        self.script.answers.extend(answers);
        self.call(text);
        std::mem::take(&mut self.script.heard)
    }

    pub fn row(&self, operation: &str) -> String {
        let row = self.target.bindings().iter().find(|row| row.operation == operation).unwrap();
        format!("{}: {}", row.method, row.reason)
    }

    /// Makes a call that must break down, and resets the target.
    #[track_caller]
    pub fn broken(&mut self, text: &str) -> Breakdown {
        let breakdown = self.try_call(text).unwrap_err();
        assert!(!breakdown.message.contains('\n'), "{breakdown:?}");
        self.reset().unwrap();
        breakdown
    }

    /// Passes Python source to an operation that evaluates it.
    pub fn evaluate(&mut self, operation: &str, source: &str) -> Result<String, Breakdown> {
        self.try_call(&format!("{operation}({})", json!(source))).inspect_err(|_| {
            self.reset().unwrap();
        })
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in: {text}");
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(60), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// An orphan that has been killed stays a zombie until the system reaps it.
pub fn is_running(pid: &str) -> bool {
    let state = match fs::read_to_string(format!("/proc/{pid}/stat")) {
        Ok(stat) => stat.rsplit_once(") ").unwrap().1.to_owned(),
        Err(_) if cfg!(target_os = "linux") => return false,
        Err(_) => {
            let output = Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap();
            String::from_utf8(output.stdout).unwrap()
        }
    };
    !state.trim().is_empty() && !state.trim().starts_with(['Z', 'X'])
}
