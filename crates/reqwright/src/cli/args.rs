//! The command line's grammar.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};
use reqwright::{Criterion, Limits, ModelOptions, SetSize};

const EXIT_CODES: &str = "Exit codes: 0 all holds; 1 a fault was found; 2 the input or set-up is unusable; \
                          3 no fault, but the answer is incomplete.";
const OUT: &str = "reqwright-out";

/// Finds faults in a model of your requirements, derives tests from it, and judges implementations.
#[derive(Parser)]
#[command(name = "reqwright", version, after_help = EXIT_CODES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Print one JSON document in place of text
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check the model, generate tests, run them, and report the evidence
    Test(Test),
    /// Check syntax, types and testability
    Check(Model),
    /// Search every state for broken invariants, deadlocks and undefined expressions
    Explore(Explore),
    /// Generate a suite, which `test --suite` runs later
    Generate(Generate),
    /// Hold a JSON Lines log against the model
    Judge(Judge),
    /// Step through the model by hand; commands come from the prompt or from standard input
    Animate(Animate),
    /// Act as an implementation over the protocol, correct or with a deviation
    Simulate(Simulate),
    /// Show how the model binds to an implementation, or write the interface for one
    Bind(Bind),
    /// Start a project from a small example
    Init(Init),
}

impl Command {
    pub fn model(&self) -> Option<&Model> {
        match self {
            Command::Test(Test { model, .. })
            | Command::Explore(Explore { model, .. })
            | Command::Generate(Generate { model, .. })
            | Command::Judge(Judge { model, .. })
            | Command::Animate(Animate { model, .. })
            | Command::Simulate(Simulate { model, .. })
            | Command::Bind(Bind { model, .. })
            | Command::Check(model) => Some(model),
            Command::Init(_) => None,
        }
    }
}

#[derive(Args)]
pub struct Model {
    /// A .req model, a B machine, or a folder with a reqwright.toml
    #[arg(value_name = "MODEL")]
    pub path: PathBuf,
    /// The size of one deferred set, or of all [default: 3]
    #[arg(long, value_name = "[SET=]N", help_heading = "Model")]
    set_size: Vec<SetSize>,
    /// The value of MAXINT [default: 2147483647]
    #[arg(long, value_name = "N", help_heading = "Model")]
    maxint: Option<i64>,
    /// The value of MININT [default: -2147483648]
    #[arg(long, value_name = "N", allow_negative_numbers = true, help_heading = "Model")]
    minint: Option<i64>,
    /// Use ProB's defaults and conventions
    #[arg(long, help_heading = "Model")]
    prob_defaults: bool,
}

impl Model {
    pub fn options(&self) -> ModelOptions {
        ModelOptions {
            max_int: self.maxint,
            min_int: self.minint,
            set_sizes: self.set_size.clone(),
            prob_defaults: self.prob_defaults,
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub struct Search {
    /// The most states to keep [default: 100000000 for explore, otherwise 1000000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    max_states: Option<u64>,
    /// The most time for each stage [default: 300 for explore, otherwise 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    max_time: Option<Duration>,
    /// The most memory for states [default: 4096 for explore, otherwise 256]
    #[arg(long, value_name = "MB")]
    max_memory: Option<usize>,
    /// How many threads explore [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Search {
    pub fn limits(&self, defaults: Limits) -> Limits {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        Limits {
            max_states: self.max_states.unwrap_or(defaults.max_states),
            max_time: self.max_time.unwrap_or(defaults.max_time),
            max_bytes: self.max_memory.map_or(defaults.max_bytes, |mb| mb.saturating_mul(1 << 20)),
            threads: self.threads.map_or_else(cores, usize::from),
            ..defaults
        }
    }

    /// The limits for finding tests, which need not see every state.
    pub fn for_tests(&self) -> Limits {
        self.limits(Limits {
            max_states: 1_000_000,
            max_time: Duration::from_secs(60),
            max_bytes: 256 << 20,
            ..Limits::default()
        })
    }
}

fn seconds(text: &str) -> Result<Duration, String> {
    const YEAR: f64 = 365.0 * 86_400.0;
    let seconds =
        text.strip_suffix('s').unwrap_or(text).parse().ok().filter(|&seconds: &f64| seconds > 0.0);
    seconds
        .map(|seconds| Duration::from_secs_f64(seconds.min(YEAR)))
        .ok_or("write a number of seconds above 0".to_owned())
}

#[derive(Args)]
pub struct Explore {
    #[command(flatten)]
    pub model: Model,
    /// Go on past the first finding
    #[arg(long)]
    pub keep_going: bool,
    #[command(flatten)]
    pub search: Search,
}

#[derive(Args)]
pub struct Generate {
    #[command(flatten)]
    pub model: Model,
    /// What to cover [default: the criteria that suit the model]
    #[arg(long, value_name = "CRITERIA", value_delimiter = ',')]
    pub cover: Vec<Criterion>,
    /// The folder for suite.json, or a file that ends in .json
    #[arg(long, value_name = "DIR", default_value = OUT)]
    pub out: PathBuf,
    #[command(flatten)]
    pub search: Search,
}

#[derive(Args)]
pub struct Test {
    #[command(flatten)]
    pub model: Model,
    /// python:FILE:CLASS or exec:COMMAND [default: the target in reqwright.toml]
    #[arg(long, value_name = "TARGET")]
    pub against: Option<String>,
    /// What the readable suite covers [default: the criteria that suit the model]
    #[arg(long, value_name = "CRITERIA", value_delimiter = ',')]
    pub cover: Vec<Criterion>,
    /// Run this stored suite in place of generating one
    #[arg(long, value_name = "FILE", conflicts_with = "cover")]
    pub suite: Option<PathBuf>,
    /// The folder for report.html and results.json
    #[arg(long, value_name = "DIR", default_value = OUT)]
    pub out: PathBuf,
    /// The seed of the random walks
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Start no test or walk after this many calls [default: the tests, and then 10000]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    pub max_calls: Option<u64>,
    /// How long one call may take
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = seconds, help_heading = "Limits")]
    pub timeout: Duration,
    #[command(flatten)]
    pub search: Search,
}

#[derive(Args)]
pub struct Judge {
    #[command(flatten)]
    pub model: Model,
    /// The log, or - for standard input
    #[arg(value_name = "FILE")]
    pub log: PathBuf,
}

#[derive(Args)]
pub struct Animate {
    #[command(flatten)]
    pub model: Model,
    /// The seed of `random`
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

#[derive(Args)]
pub struct Simulate {
    #[command(flatten)]
    pub model: Model,
    /// Make this deviation, or one that breaks this requirement
    #[arg(long, value_name = "ID")]
    pub deviate: Option<String>,
    /// List the deviations, or the one that --deviate chooses, and end
    #[arg(long)]
    pub list: bool,
    /// The seed of the choices that the model leaves to the implementation
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

#[derive(Args)]
pub struct Bind {
    #[command(flatten)]
    pub model: Model,
    /// python:FILE:CLASS or exec:COMMAND [default: the target in reqwright.toml]
    #[arg(long, value_name = "TARGET")]
    pub against: Option<String>,
    /// Print the Python interface for implementers, or write it to a file
    #[arg(long, value_name = "FILE", conflicts_with = "against")]
    pub interface: Option<Option<PathBuf>>,
    /// As for test: the target may take six times this to start
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = seconds)]
    pub timeout: Duration,
}

#[derive(Args)]
pub struct Init {
    /// The folder for the model, its implementation and reqwright.toml
    #[arg(value_name = "DIR", default_value = ".")]
    pub folder: PathBuf,
}
