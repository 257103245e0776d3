//! Builds generated C with the compiler that `TICKCHART_TEST_CC` names, or else `cc`, with warnings as errors.

use std::ffi::c_void;
use std::process::Command;

use libloading::Library;
use tempfile::TempDir;
use tickchart::{Chart, InstructionSet, NativeKernel};
use tickchart_codegen::File;
use tickchart_codegen::c::{Tuning, generate_kernel, option_for_only};

/// Writes `files` to a new folder and runs the compiler there.
pub fn build(files: &[File], arguments: &[&str]) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|file| std::fs::write(folder.path().join(&file.name), &file.text).unwrap());
    let mut command = Command::new(std::env::var_os("TICKCHART_TEST_CC").unwrap_or("cc".into()));
    command.args(["-std=c99", "-Wall", "-Wextra", "-Werror"]).args(arguments).current_dir(folder.path());
    let output = command.output().unwrap();
    assert!(output.status.success(), "in {:?}:\n{}", folder.keep(), String::from_utf8_lossy(&output.stderr));
    folder
}

/// Generates and loads a native kernel for `chart`. It is not optimised, so that it builds quickly.
pub fn build_kernel(chart: &Chart, tuning: Tuning, set: InstructionSet) -> NativeKernel {
    build_kernel_with(chart, tuning, set, "-O0")
}

/// Slower to build, but only an optimised kernel has the loops for full blocks.
pub fn build_optimised_kernel(chart: &Chart, set: InstructionSet) -> NativeKernel {
    build_kernel_with(chart, Tuning::Speed, set, "-Og")
}

#[expect(unsafe_code, reason = "this is the boundary to a kernel's C")]
fn build_kernel_with(chart: &Chart, tuning: Tuning, set: InstructionSet, level: &str) -> NativeKernel {
    let source = generate_kernel(chart, "random", tuning).unwrap();
    let folder = build(&source.files, &[level, option_for_only(set), "-shared", "-fPIC", &source.unit, "-o", "kernel"]);
    // SAFETY: the library is the generated kernel, and it is never unloaded.
    unsafe {
        let library = Box::leak(Box::new(Library::new(folder.path().join("kernel")).unwrap()));
        let kernel = library.get::<unsafe extern "C" fn() -> *const c_void>(&source.function).unwrap();
        NativeKernel::from_raw(kernel()).unwrap()
    }
}
