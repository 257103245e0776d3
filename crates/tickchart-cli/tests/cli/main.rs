//! The `tickchart` command as a user or a script sees it: exit status, standard output and standard error.

#![allow(clippy::unwrap_used, reason = "helpers of tests")]

mod build;
mod check;
mod check_saves;
mod completions;
mod draw;
mod examples;
mod fmt;
mod inspect;
mod limits;
mod lsp;
mod new;
mod run;
mod studio;
mod test;
mod verify;

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value as Json;
use tempfile::TempDir;

const LAMP: &str = "scchart Lamp {
  input signal press
  /** Seconds until it goes out. */
  @Param @Range 0, 60 input float burnTime = 2
  output bool lit
  initial state Off
  if press do lit = true go to On
  state On
  if after(burnTime) do lit = false; print(\"out\") go to Off
}
";

/// A working directory that holds `lamp.sctx`.
struct Folder(TempDir);

#[derive(Debug)]
struct Output {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap()).with("lamp.sctx", LAMP)
    }

    fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    fn read(&self, name: &str) -> Option<Vec<u8>> {
        std::fs::read(self.0.path().join(name)).ok()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tickchart"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, arguments: &str) -> Output {
        self.feed(arguments, "")
    }

    fn feed(&self, arguments: &str, input: &str) -> Output {
        let mut child = self.command(arguments).spawn().unwrap();
        // A command that fails early does not read it.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        Output::of(child.wait_with_output().unwrap())
    }
}

impl Output {
    /// The status is -1 after a signal.
    fn of(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// The standard output of a command that must have succeeded without a warning.
    #[track_caller]
    fn fine(self) -> String {
        assert_eq!((self.status, &*self.stderr), (0, ""));
        self.stdout
    }

    #[track_caller]
    fn fails(&self, status: i32, start: &str) {
        assert!(self.status == status && self.stderr.starts_with(start), "{self:#?}");
    }
}

fn json_lines(text: &str) -> Vec<Json> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn bad_usage_is_status_2() {
    let folder = Folder::new();
    for arguments in [
        "chekc lamp.sctx",
        "check",
        "check lamp.sctx -D SIGHT",
        "build lamp.sctx",
        "run lamp.sctx --dt -1",
        "run lamp.sctx --dt 1/0",
        "run lamp.sctx --ticks many",
        "run lamp.sctx --backend gpu",
        "bench lamp.sctx --instances 0",
    ] {
        folder.run(arguments).fails(2, "error: ");
    }
    assert_eq!(folder.run("").status, 2);
}

#[test]
fn every_command_blames_a_missing_file_or_a_broken_chart_alike() {
    let folder = Folder::new().with("broken.sctx", "scchart Broken {\n  initial state A\n  go to B\n}\n");
    for command in ["check", "run", "test", "bench", "describe", "dump", "build -o out.tick"] {
        folder.run(&format!("{command} missing.sctx")).fails(2, "error: cannot read missing.sctx: ");
        let output = folder.run(&format!("{command} broken.sctx"));
        output.fails(1, "broken.sctx:3:9: error[unknown-state]: ");
        assert_eq!(output.stdout, "");
    }
    assert_eq!(folder.read("out.tick"), None);
}

#[test]
fn help_and_version_go_to_standard_output() {
    let folder = Folder::new();
    assert!(folder.run("--help").fine().contains("Exit status:"));
    assert!(folder.run("run --help").fine().contains("--inputs <TRACE>"));
    assert_eq!(folder.run("--version").fine(), format!("tickchart {}\n", env!("CARGO_PKG_VERSION")));
}
