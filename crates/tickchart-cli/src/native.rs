//! `--backend native`: builds a chart's kernel with the system's C compiler, and loads it.

use std::ffi::c_void;
use std::fmt::Display;
use std::path::Path;

use libloading::Library;
use tickchart::{Chart, InstructionSet, NativeKernel};
use tickchart_codegen::c::{Tuning, generate_kernel, option_for_only};

use crate::failure::{Failure, Outcome};

const TARGET: &str = env!("TICKCHART_TARGET");

fn cannot(action: &str, cause: impl Display) -> Failure {
    Failure::Usage(format!("the native backend cannot {action}: {cause}"))
}

fn compile(unit: &Path, library: &Path, tuning: Tuning) -> Outcome {
    let no_compiler = |cause: &dyn Display| cannot("run a C compiler; install GCC or Clang, or name one in CC", cause);
    let mut build = cc::Build::new();
    build.host(TARGET).target(TARGET).debug(false).warnings(false).cargo_metadata(false).cargo_warnings(false);
    match tuning {
        Tuning::Speed => build
            .opt_level(2)
            .flag(option_for_only(InstructionSet::supported().last().unwrap_or(InstructionSet::Portable))),
        Tuning::BuildTime => build.opt_level(0).flag(option_for_only(InstructionSet::Portable)),
    };
    let mut command = build.try_get_compiler().map_err(|error| no_compiler(&error))?.to_command();
    let output =
        command.arg("-shared").arg(unit).arg("-o").arg(library).output().map_err(|error| no_compiler(&error))?;
    if output.status.success() {
        Ok(())
    } else {
        Err(cannot("compile the kernel", String::from_utf8_lossy(&output.stderr)))
    }
}

#[expect(unsafe_code, reason = "this is the boundary to a kernel's C")]
fn load(library: &Path, function: &str) -> Outcome<NativeKernel> {
    let failed = |error: libloading::Error| cannot("load the kernel", error);
    // SAFETY: the library was just built from generated source, in which `function` has this type. It is leaked, so
    // its code stays loaded.
    unsafe {
        let library = Box::leak(Box::new(Library::new(library).map_err(failed)?));
        let kernel = library.get::<unsafe extern "C" fn() -> *const c_void>(function).map_err(failed)?;
        NativeKernel::from_raw(kernel()).map_err(|error| cannot("use the kernel", error))
    }
}

pub fn attach(chart: &mut Chart, tuning: Tuning) -> Outcome {
    let source = generate_kernel(chart, "chart", tuning)?;
    let unwritable = |error: std::io::Error| cannot("write to the temporary folder", error);
    let folder = tempfile::tempdir().map_err(unwritable)?;
    for file in &source.files {
        std::fs::write(folder.path().join(&file.name), &file.text).map_err(unwritable)?;
    }
    let library = folder.path().join(libloading::library_filename("kernel"));
    compile(&folder.path().join(&source.unit), &library, tuning)?;
    Ok(chart.attach_native_kernel(load(&library, &source.function)?)?)
}
