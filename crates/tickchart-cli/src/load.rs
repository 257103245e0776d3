//! The options that commands share, and loading a chart by them.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use tickchart::{Chart, Compilation, LoadOptions, Program};
use tickchart_codegen::c::Tuning;

use crate::failure::{Failure, Outcome, cannot_write, complain};
use crate::native;

#[derive(Args, Clone)]
pub struct Compiling {
    /// Take this chart of a .sctx file [default: the first]
    #[arg(long, value_name = "NAME")]
    chart: Option<String>,
    /// Give a host constant; it is ignored if the chart does not use it
    #[arg(short = 'D', long = "define", value_name = "NAME=VALUE", value_parser = parse_define)]
    pub defines: Vec<(String, String)>,
    /// Read imports and headers only inside this folder and the chart's own; / allows any
    #[arg(long, value_name = "DIR", default_value = "/")]
    root: PathBuf,
    /// Make floats and clocks 32 bits wide
    #[arg(long)]
    single_precision: bool,
    /// The depth of the stack of a .fsm or .behavior file
    #[arg(long, value_name = "N", default_value_t = LoadOptions::default().stack_depth)]
    stack_depth: u32,
    /// The most steps that a statechart XML file makes in one tick
    #[arg(long, value_name = "N", default_value_t = LoadOptions::default().steps_per_tick)]
    steps_per_tick: u32,
}

#[derive(Args)]
pub struct Running {
    /// The delta time of a tick that states none [default: 1/60]
    #[arg(long, value_name = "SECONDS", value_parser = parse_delta_time, allow_negative_numbers = true)]
    #[arg(default_value_t = tickchart_trace::DEFAULT_DELTA_TIME, hide_default_value = true)]
    pub dt: f64,
    /// The executor; all give the same results
    #[arg(long, value_enum, default_value_t = Backend::Auto)]
    pub backend: Backend,
    /// Seed random()
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    #[arg(skip)]
    pub sleep: tickchart::Sleep,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Backend {
    /// The faster interpreter for the chart and the size of its crowd
    Auto,
    /// Up to 1,024 instances at a time
    Lanes,
    /// One instance at a time
    Scalar,
    /// Machine code, built with the system's C compiler
    Native,
}

fn parse_define(text: &str) -> Result<(String, String), String> {
    let parts = text.split_once('=').filter(|(name, _)| !name.is_empty());
    parts.map(|(name, value)| (name.to_owned(), value.to_owned())).ok_or_else(|| "write it as NAME=VALUE".to_owned())
}

/// A number, or a fraction such as `1/60`.
pub fn parse_delta_time(text: &str) -> Result<f64, String> {
    let (numerator, denominator) = text.split_once('/').unwrap_or((text, "1"));
    let seconds = numerator.parse::<f64>().ok().zip(denominator.parse::<f64>().ok()).map(|(a, b)| a / b);
    let is_valid = |seconds: &f64| seconds.is_finite() && *seconds >= 0.0;
    seconds.filter(is_valid).ok_or_else(|| "give a finite number of seconds, not negative, such as 0.02".to_owned())
}

/// A parser for the name of a file that must have this extension.
pub fn path_ending_in(wanted: &'static str) -> impl Fn(&str) -> Result<PathBuf, String> + Clone {
    move |text| {
        let fits = Path::new(text).extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted));
        if fits { Ok(text.into()) } else { Err(format!("its name must end in .{wanted}")) }
    }
}

impl Compiling {
    pub fn options(&self) -> LoadOptions {
        let mut options = LoadOptions::default();
        options.chart.clone_from(&self.chart);
        options.defines.clone_from(&self.defines);
        options.root = Some(self.root.clone());
        options.single_precision = self.single_precision;
        options.stack_depth = self.stack_depth;
        options.steps_per_tick = self.steps_per_tick;
        options
    }

    /// Compiles a chart and prints its errors and warnings. A program that it gives is valid.
    pub fn compile(&self, path: &Path) -> Outcome<Compilation> {
        let blame = |error| Failure::of_chart(path, error);
        let compilation = tickchart::compile_file(path, &self.options()).map_err(blame)?;
        let colour = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        for diagnostic in &compilation.diagnostics {
            complain(format_args!("{}\n", diagnostic.render(&compilation.sources, colour)));
        }
        compilation.program.as_ref().map_or(Ok(()), Program::validate).map_err(|error| blame(error.into()))?;
        Ok(compilation)
    }

    pub fn program(&self, path: &Path) -> Outcome<Program> {
        self.program_for(path, &[])
    }

    /// For a command that will write `outputs`. It refuses to replace a file that the chart is made from.
    pub fn program_for(&self, path: &Path, outputs: &[&Path]) -> Outcome<Program> {
        let Compilation { program, sources, .. } = self.compile(path)?;
        let program = program.ok_or(Failure::Reported(1))?;
        let inputs = || sources.paths().map(Path::new).chain([path]).flat_map(Path::canonicalize);
        match outputs.iter().find(|output| output.canonicalize().is_ok_and(|output| inputs().any(|it| it == output))) {
            Some(output) => Err(cannot_write(output, "it is one of the chart's source files")),
            None => Ok(program),
        }
    }

    pub fn chart(&self, path: &Path, running: &Running) -> Outcome<Chart> {
        self.tuned_chart(path, running, Tuning::BuildTime)
    }

    /// `tuning` is for the native backend.
    pub fn tuned_chart(&self, path: &Path, running: &Running, tuning: Tuning) -> Outcome<Chart> {
        let mut options = self.options();
        (options.seed, options.sleep) = (running.seed, running.sleep);
        options.backend = match running.backend {
            Backend::Auto => tickchart::Backend::Auto,
            Backend::Lanes => tickchart::Backend::Lanes,
            Backend::Scalar => tickchart::Backend::Scalar,
            Backend::Native => tickchart::Backend::Native,
        };
        let mut chart = Chart::from_program(self.program(path)?, &options)?;
        if options.backend == tickchart::Backend::Native {
            native::attach(&mut chart, tuning)?;
        }
        Ok(chart)
    }
}
