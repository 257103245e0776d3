//! The `tickchart` command.

mod bench;
mod build;
mod check;
mod check_saves;
mod completions;
mod describe;
mod draw;
mod dump;
mod failure;
mod fmt;
mod generate;
mod linking;
mod load;
mod lsp;
mod native;
mod new;
mod replacement;
mod run;
mod saved_files;
mod searching;
mod stack;
mod studio;
mod table;
mod test;
mod verify;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

const EXAMPLES: &str = "\
Examples:
  tickchart new door.sctx
  tickchart check door.sctx
  tickchart run door.sctx --inputs door.jsonl
  tickchart test door.sctx
  tickchart build door.sctx -o door.tick

Exit status:
  0  fine
  1  the chart, the trace or the property is at fault
  2  bad usage, or a file cannot be read or written
  3  a property is undecided";

/// Checks, runs and compiles statecharts for games
#[derive(Parser)]
#[command(name = "tickchart", version, after_help = EXAMPLES)]
enum Command {
    New(new::New),
    Check(check::Check),
    Fmt(fmt::Fmt),
    CheckSaves(check_saves::CheckSaves),
    Run(run::Run),
    Test(test::Test),
    Verify(verify::Verify),
    Build(build::Build),
    Bench(bench::Bench),
    Gen(generate::Generate),
    Draw(draw::Draw),
    Studio(studio::Studio),
    Lsp(lsp::Lsp),
    Describe(describe::Describe),
    Dump(dump::Dump),
    Completions(completions::Completions),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::New(command) => command.execute(),
        Command::Check(command) => command.execute(),
        Command::Fmt(command) => command.execute(),
        Command::CheckSaves(command) => command.execute(),
        Command::Run(command) => command.execute(),
        Command::Test(command) => command.execute(),
        Command::Verify(command) => command.execute(),
        Command::Build(command) => command.execute(),
        Command::Bench(command) => command.execute(),
        Command::Gen(command) => command.execute(),
        Command::Draw(command) => command.execute(),
        Command::Studio(command) => command.execute(),
        Command::Lsp(command) => command.execute(),
        Command::Describe(command) => command.execute(),
        Command::Dump(command) => command.execute(),
        Command::Completions(command) => command.execute(Command::command()),
    };
    ExitCode::from(outcome.map_or_else(failure::Failure::report, |()| 0))
}
