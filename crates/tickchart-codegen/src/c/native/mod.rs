//! A native kernel: the tick of a block of 1,024 instances, on the runtime's own columns.
//!
//! The `.inc` file has the routines. The `.c` file includes it once for each instruction set.

mod cells;
mod masked;
mod prices;
mod vector;

use std::collections::BTreeSet;

use cells::{Cells, Width};
use masked::Masked;
use prices::KernelPrices;
use tickchart::native::{CostModel, INTERFACE, KernelPlan, Reporting, chart_fingerprint, library_fingerprint};
use tickchart::program::Type;
use tickchart::{Chart, InstructionSet};

use super::helpers::{ARITHMETIC, STRICT_FLOATS, defined, needed};
use super::scalar::real_type;
use crate::{Case, File, MARKER, Writer, emit};

const TYPES: &str = include_str!("types.inc");
const AVX2: &str = include_str!("avx2.inc");
const AVX512: &str = include_str!("avx512.inc");
const PORTABLE: &str = include_str!("portable.inc");
const VECTORS: &str = include_str!("vectors.inc");

/// What a kernel is built for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tuning {
    /// The fastest ticks. There is a second one for hosts that subscribe to no events.
    Speed,
    /// Half as much C to compile.
    BuildTime,
}

/// The compiler option that builds a kernel for one instruction set only, which the processor must then have.
pub fn option_for_only(set: InstructionSet) -> &'static str {
    match set {
        InstructionSet::Avx512 => "-DTICKCHART_KERNEL_ONLY=64",
        InstructionSet::Avx2 => "-DTICKCHART_KERNEL_ONLY=32",
        _ => "-DTICKCHART_KERNEL_ONLY=16",
    }
}

/// The source of a native kernel.
#[derive(Clone, Debug)]
pub struct KernelSource {
    /// The header, the `.c` file and what that includes.
    pub files: Vec<File>,
    /// The name of the `.c` file.
    pub unit: String,
    /// The function that returns the kernel.
    pub function: String,
}

/// The C functions of one tick that are still to be written.
struct Functions {
    prefix: &'static str,
    /// Each routine, and whether it is wanted for one lane.
    wanted: BTreeSet<(usize, bool)>,
}

impl Functions {
    fn name(&self, routine: usize, is_for_lane: bool) -> String {
        format!("{}_{}_{routine}", self.prefix, if is_for_lane { "lane" } else { "block" })
    }

    fn for_lane(&mut self, routine: usize) -> String {
        self.wanted.insert((routine, true));
        format!("NAME({})", self.name(routine, true))
    }

    fn for_block(&mut self, routine: usize) -> String {
        self.wanted.insert((routine, false));
        format!("NAME({})", self.name(routine, false))
    }
}

/// The C functions of a plan, and the name of the one to start with.
fn routines(plan: &KernelPlan, prefix: &'static str) -> (String, String) {
    let (cells, mut written) = (Cells(plan), Vec::new());
    let (costs, mut functions) =
        (CostModel::new(KernelPrices(cells), &plan.routines), Functions { prefix, wanted: BTreeSet::new() });
    functions.for_block(plan.tick.index());
    // A routine runs only those with lower ids, so none is asked for after its turn.
    while let Some((routine, is_for_lane)) = functions.wanted.pop_last() {
        let (name, body, mut out) =
            (functions.name(routine, is_for_lane), &plan.routines[routine], Writer::new("    "));
        let parameter = if is_for_lane { "size_t lane" } else { "const uint64_t *lanes" };
        out.block(format!("ROUTINE void NAME({name})(Run *run, {parameter}) {{"), "}", |out| {
            emit!(out, "LOCALS({}, {});", plan.row_words(true), plan.row_words(false));
            if is_for_lane {
                cells.lane_block(out, body, &mut |callee| functions.for_lane(callee));
            } else {
                out.line(Masked::routine(cells, &costs, &mut functions, body));
            }
        });
        written.push(out.finish());
    }
    written.reverse();
    (written.join("\n"), functions.name(plan.tick.index(), false))
}

/// Writes the kernel of `chart` as it was loaded. Its files and its function are named after `name`.
pub fn generate_kernel(chart: &Chart, name: &str, tuning: Tuning) -> tickchart::Result<KernelSource> {
    let stem = Case::Snake.apply(name);
    let (file, function) = (format!("{stem}_kernel"), format!("{stem}_native_kernel"));
    let banner = format!("/* {MARKER} c --native. Do not edit. */\n");
    let (mut code, mut starts, mut fingerprints, mut ticks) = (String::new(), String::new(), Vec::new(), Vec::new());
    let mut real_bits = Width::Narrow;
    for (reporting, prefix) in [(Reporting::Quiet, "quiet"), (Reporting::Full, "full")] {
        if reporting == Reporting::Quiet && tuning == Tuning::BuildTime {
            fingerprints.push("0".to_owned());
            ticks.push("NULL".to_owned());
            continue;
        }
        let plan = chart.native_plan(reporting)?;
        let (text, start) = routines(&plan, prefix);
        code += &format!("\n{text}");
        starts += &format!("TICK({prefix}_tick, {start})\n");
        fingerprints.push(format!("UINT64_C({:#x})", plan.fingerprint()));
        ticks.push(format!("{prefix}_tick"));
        real_bits = Cells(&plan).width(Type::Float);
    }

    let vectors = needed(VECTORS, &code);
    let instructions =
        format!("#if VECTOR_BYTES == 64\n{AVX512}#elif VECTOR_BYTES == 32\n{AVX2}#else\n{PORTABLE}#endif\n");
    let included = format!("{banner}\n{TYPES}\n{instructions}\n{}\n{code}", vectors.join("\n\n"));
    let types = ["Bits", "Ints", "Uints", "HalfInts", "Longs", "Reals", "Mask"];
    let names = types.into_iter().chain(AVX2.split("\n\n").chain(vectors).filter_map(defined));

    let mut out = Writer::new("    ");
    emit!(out, "{banner}#include \"{file}.h\"\n\n{STRICT_FLOATS}");
    out.line("\n#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n");
    emit!(out, "\ntypedef {} Real;\n#define RealBits {}", real_type(chart.program().precision), real_bits.names().1);
    emit!(out, "\n{INTERFACE}\n{}\n{}", include_str!("shared.inc"), needed(ARITHMETIC, &code).join("\n\n"));
    out.line("\n/* Each instruction set has these of its own. */\n#define INLINE ROUTINE inline");
    names.for_each(|name| emit!(out, "#define {name} NAME({name})"));
    emit!(out, "\n{}\n{starts}", include_str!("dispatch.inc").replace("@FILE@", &file));
    out.block(format!("\nconst struct tickchart_native_kernel *{function}(void) {{"), "}", |out| {
        out.block("static const Kernel kernel = {", "};", |out| {
            let (library, program) = (library_fingerprint(), chart_fingerprint(chart.program()));
            emit!(out, "KERNEL_MAGIC, UINT64_C({library:#x}), UINT64_C({program:#x}),");
            emit!(out, "{{{}}}, {{{}}},", fingerprints.join(", "), ticks.join(", "));
        });
        out.line("return (const struct tickchart_native_kernel *)&kernel;");
    });

    let header = include_str!("header.inc").replace("@GUARD@", &file.to_uppercase()).replace("@FUNCTION@", &function);
    let unit = format!("{file}.c");
    let files = vec![
        File { name: format!("{file}.h"), text: format!("{banner}{header}") },
        File { name: unit.clone(), text: out.finish() },
        File { name: format!("{file}.inc"), text: included },
    ];
    Ok(KernelSource { files, unit, function })
}
