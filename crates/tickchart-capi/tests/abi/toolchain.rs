//! Builds the library, and C and C++ programs against it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value as Json;
use tempfile::TempDir;

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// Runs a command in the repository's root, where it must succeed, and returns its standard output.
#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let output = command.current_dir(root()).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let (program, arguments) = (command.get_program(), command.get_args().collect::<Vec<_>>());
    assert!(output.status.success(), "{program:?} {arguments:?}: {}\n{stdout}{stderr}", output.status);
    stdout
}

/// Cargo builds no `cdylib` for a test, so the test has to ask for it.
static LIBRARIES: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    let mut build = Command::new(env!("CARGO"));
    build.args(["build", "--package", env!("CARGO_PKG_NAME"), "--message-format=json-render-diagnostics"]);
    build.args((!cfg!(debug_assertions)).then_some("--release"));
    let messages = succeed(&mut build);
    let mut messages = messages.lines().map(|line| serde_json::from_str::<Json>(line).unwrap());
    let artifact = messages.find(|message| message["target"]["kind"][0] == "cdylib").unwrap();
    serde_json::from_value(artifact["filenames"].clone()).unwrap()
});

fn library(extension: &str) -> &'static Path {
    LIBRARIES.iter().find(|path| path.extension().is_some_and(|end| end == extension)).unwrap()
}

pub fn shared_library() -> &'static Path {
    library(std::env::consts::DLL_EXTENSION)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    C99,
    Cpp(&'static str),
}

/// The system's compiler, with warnings as errors.
pub fn compiler(language: Language) -> Command {
    static HOST: LazyLock<String> = LazyLock::new(|| succeed(Command::new("rustc").args(["--print", "host-tuple"])));
    let mut build = cc::Build::new();
    build.host(HOST.trim()).target(HOST.trim()).opt_level(1).debug(true).cargo_metadata(false);
    let mut command = build.cpp(language != Language::C99).get_compiler().to_command();
    match language {
        Language::C99 => command.args(["-std=c99", "-Wstrict-prototypes"]),
        Language::Cpp(standard) => command.args([&format!("-std={standard}"), "-fno-exceptions", "-fno-rtti"]),
    };
    command.args(["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror", "-Iinclude"]);
    command
}

/// A program that is linked with the library.
pub struct Host(TempDir);

impl Host {
    /// `source` is relative to the repository's root.
    pub fn build(language: Language, source: &str) -> Self {
        let folder = shared_library().parent().unwrap();
        Self::link(compiler(language).arg(source).arg(shared_library()).arg(format!("-Wl,-rpath,{}", folder.display())))
    }

    pub fn build_static(source: &str) -> Self {
        Self::link(compiler(Language::C99).arg(source).arg(library("a")).arg("-ldl"))
    }

    /// It opens the library itself, at the path `LIBRARY`.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    pub fn build_unlinked(source: &str) -> Self {
        Self::link(compiler(Language::C99).arg(source).arg(format!("-DLIBRARY={:?}", shared_library())).arg("-ldl"))
    }

    fn link(compile: &mut Command) -> Self {
        let host = Self(TempDir::new().unwrap());
        succeed(compile.args(["-pthread", "-lm", "-o"]).arg(host.path()));
        host
    }

    fn path(&self) -> PathBuf {
        self.0.path().join("host")
    }

    /// Runs it to a successful end, with `TMPDIR` a folder of its own, and returns what it printed.
    #[track_caller]
    pub fn run(&self) -> String {
        succeed(Command::new(self.path()).env("TMPDIR", self.0.path()))
    }

    /// Like [`run`](Self::run), on charts that have had a crowd of this size.
    #[track_caller]
    pub fn run_after_crowd(&self, size: u32) -> String {
        succeed(Command::new(self.path()).env("TMPDIR", self.0.path()).env("VACATED_SLOTS", size.to_string()))
    }

    #[track_caller]
    pub fn run_under_valgrind(&self) -> String {
        let mut valgrind = Command::new("valgrind");
        valgrind.args(["--quiet", "--error-exitcode=99", "--leak-check=full", "--errors-for-leak-kinds=definite"]);
        succeed(valgrind.arg(self.path()).env("TMPDIR", self.0.path()))
    }
}
