//! Loading and unloading.

use std::ffi::{c_char, c_void};
use std::mem::{MaybeUninit, offset_of};

use tickchart::{Backend, LoadOptions};

use crate::diagnostics;
use crate::handles::tickchart_chart;
use crate::pointers::{array, produce, text};
use crate::registry::FreeCell;
use crate::source::{Files, Source, tickchart_read_fn};
use crate::status::{Failure, Outcome, TICKCHART_INVALID_ARGUMENT, TICKCHART_UNSUPPORTED, guard, tickchart_status};

/// The executor for a chart's ticks. All give the same results.
pub type tickchart_backend = i32;

/// The faster one for the chart and the size of its crowd.
pub const TICKCHART_BACKEND_AUTO: tickchart_backend = 0;
/// Many instances at a time, under masks.
pub const TICKCHART_BACKEND_LANES: tickchart_backend = 1;
/// One instance at a time.
pub const TICKCHART_BACKEND_SCALAR: tickchart_backend = 2;
/// The attached native kernel, however few instances there are. Without one it is `TICKCHART_BACKEND_LANES`.
pub const TICKCHART_BACKEND_NATIVE: tickchart_backend = 3;

/// Makes floats and clocks 32 bits wide, as `@SinglePrecision` does.
pub const TICKCHART_LOAD_SINGLE_PRECISION: u32 = 1;
/// Keeps the time for `tickchart_get_time_in_state`.
pub const TICKCHART_LOAD_TIME_IN_STATE: u32 = 2;

/// A host constant: what a chart's backtick name stands for.
#[repr(C)]
pub struct tickchart_define {
    pub name: *const c_char,
    /// A C literal, such as `12`, `0.5` or `"idle"`.
    pub value: *const c_char,
}

/// How to load a chart. Zero it, set `size`, then set what differs: a field of 0 means the default.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tickchart_load_options {
    /// `sizeof(tickchart_load_options)`.
    pub size: u32,
    /// `TICKCHART_LOAD_` bits.
    pub flags: u32,
    /// Seeds `random()`, together with the order in which instances are created.
    pub seed: u64,
    pub backend: tickchart_backend,
    /// The bytes of the longest string that an instance can hold. Default 256, at most 1 MiB.
    pub string_capacity: u32,
    /// The work in loops that one instance may do in one tick. A light pass takes one unit, and a heavy one more.
    /// Default 100,000.
    pub loop_fuel: u32,
    /// The events that one instance may report in one tick. Their values may take 256 bytes for each, or 1 MiB if
    /// that is more. Default 4,096.
    pub event_limit: u32,
    /// The depth of the stack of a `.fsm` or `.behavior` file. Default 16, at most 1,024.
    pub stack_depth: u32,
    /// The most steps that a statechart XML file makes in one tick. Default 1, at most 32.
    pub steps_per_tick: u32,
    pub defines: *const tickchart_define,
    pub define_count: usize,
    /// Supplies files in place of the file system. It is asked only for paths in the main file's folder or in `root`.
    pub read_file: tickchart_read_fn,
    /// Supplies the names of a folder's files, one to a line, for imports with a wildcard. It needs `read_file`.
    pub list_folder: tickchart_read_fn,
    /// Passed to both.
    pub context: *mut c_void,
    /// Must be NULL.
    pub reserved: *mut c_void,
    /// A folder in which imports and headers may lie, beside that of the main file. "/" allows any path. By default
    /// there is none, so that a mod cannot read the player's files. With `read_file`, spell it like the chart's path.
    pub root: *const c_char,
    /// If `read_file` reads from the disk: where the main file's folder is there. Links that lead outside are then
    /// refused, as they are without `read_file`.
    pub disk_folder: *const c_char,
}

/// The size of the first version of the options.
const SMALLEST_OPTIONS: usize = offset_of!(tickchart_load_options, root);

/// No version of the options will be larger, so a size beyond it was never set.
const LARGEST_OPTIONS: usize = 4096;

impl tickchart_load_options {
    /// # Safety
    /// `options` is null, or points to as many bytes as its first field says.
    pub(crate) unsafe fn read(options: *const Self) -> Outcome<Self> {
        if options.is_null() {
            return Ok(Self::default());
        }
        // SAFETY: every version starts with its size.
        let size = unsafe { options.cast::<u32>().read_unaligned() } as usize;
        if size != SMALLEST_OPTIONS && !(size_of::<Self>()..=LARGEST_OPTIONS).contains(&size) {
            let message = format_args!("the options' `size` is {size}; set it to sizeof(tickchart_load_options)");
            return Err(Failure::new(TICKCHART_INVALID_ARGUMENT, message));
        }
        // SAFETY: the caller vouches for `size` bytes.
        let bytes = unsafe { array("options", options.cast::<u8>(), size) }?;
        let (mut known, (own, later)) = (Self::default(), bytes.split_at(size.min(size_of::<Self>())));
        // SAFETY: these are whole fields of the same struct, and no more than `known` has.
        unsafe { (&raw mut known).cast::<u8>().copy_from_nonoverlapping(own.as_ptr(), own.len()) };
        let flags = TICKCHART_LOAD_SINGLE_PRECISION | TICKCHART_LOAD_TIME_IN_STATE;
        if known.flags & !flags != 0 || !known.reserved.is_null() || later.iter().any(|byte| *byte != 0) {
            let message = "the options set something that this library does not know; zero them first, or update it";
            return Err(Failure::new(TICKCHART_UNSUPPORTED, message));
        }
        Ok(known)
    }

    /// # Safety
    /// `disk_folder` is null, or a C string that lasts for `'a`.
    pub(crate) unsafe fn files<'a>(&self) -> Outcome<Option<Files<'a>>> {
        // SAFETY: the caller vouches for it.
        let disk_folder = unsafe { optional_text("disk_folder", self.disk_folder) }?;
        let files = Files { read: self.read_file, list: self.list_folder, context: self.context, disk_folder };
        Ok(self.read_file.is_some().then_some(files))
    }

    /// # Safety
    /// `defines` points to `define_count` pairs of C strings, and `root` is null or a C string.
    pub(crate) unsafe fn to_rust(self) -> Outcome<LoadOptions> {
        let mut options = LoadOptions::default();
        options.backend = match self.backend {
            TICKCHART_BACKEND_AUTO => Backend::Auto,
            TICKCHART_BACKEND_LANES => Backend::Lanes,
            TICKCHART_BACKEND_SCALAR => Backend::Scalar,
            TICKCHART_BACKEND_NATIVE => Backend::Native,
            other => return Err(Failure::unknown_constant("backend", other)),
        };
        options.single_precision = self.flags & TICKCHART_LOAD_SINGLE_PRECISION != 0;
        options.time_in_state = self.flags & TICKCHART_LOAD_TIME_IN_STATE != 0;
        options.seed = self.seed;
        let or_default = |given: u32, default: u32| if given == 0 { default } else { given };
        options.string_capacity = or_default(self.string_capacity, options.string_capacity);
        options.loop_fuel = or_default(self.loop_fuel, options.loop_fuel);
        options.event_limit = or_default(self.event_limit, options.event_limit);
        options.stack_depth = or_default(self.stack_depth, options.stack_depth);
        options.steps_per_tick = or_default(self.steps_per_tick, options.steps_per_tick);
        // SAFETY: the caller vouches for the array and the strings.
        unsafe {
            options.root = optional_text("root", self.root)?.map(Into::into);
            for define in array("defines", self.defines, self.define_count)? {
                options.defines.push((text("name", define.name)?.to_owned(), text("value", define.value)?.to_owned()));
            }
        }
        Ok(options)
    }
}

/// # Safety
/// As for [`text`], unless `pointer` is null.
unsafe fn optional_text<'a>(name: &str, pointer: *const c_char) -> Outcome<Option<&'a str>> {
    // SAFETY: the caller vouches for it.
    (!pointer.is_null()).then(|| unsafe { text(name, pointer) }).transpose()
}

/// # Safety
/// `options` follows the header's rules.
unsafe fn load(source: Source<'_>, options: *const tickchart_load_options) -> Outcome<tickchart_chart> {
    // SAFETY: the caller vouches for it.
    let given = unsafe { tickchart_load_options::read(options) }?;
    // SAFETY: likewise.
    let (mut options, files) = unsafe { (given.to_rust()?, given.files()?) };
    let free_cell = FreeCell::claim()?;
    options.first_generation = free_cell.first_generation;
    Ok(free_cell.fill(source.load(files, &options)?))
}

/// Loads a source file with its imports, or a compiled `.tick` file. `options` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickchart_load_file(
    path: *const c_char,
    options: *const tickchart_load_options,
    out: Option<&mut MaybeUninit<tickchart_chart>>,
) -> tickchart_status {
    diagnostics::clear();
    // SAFETY: the host keeps the header's rules for pointers.
    produce(out, || unsafe { load(Source::file(path)?, options) })
}

/// Loads source text or a compiled chart. `name` appears in messages; its extension tells the format of source
/// text, and imports are relative to it. They come only from `read_file` in `options`, which may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickchart_load_memory(
    name: *const c_char,
    data: *const c_void,
    size: usize,
    options: *const tickchart_load_options,
    out: Option<&mut MaybeUninit<tickchart_chart>>,
) -> tickchart_status {
    diagnostics::clear();
    // SAFETY: the host keeps the header's rules for pointers.
    produce(out, || unsafe { load(Source::memory(name, data, size)?, options) })
}

/// Frees a chart and its instances, without running any actions.
#[unsafe(no_mangle)]
pub extern "C" fn tickchart_unload(chart: tickchart_chart) -> tickchart_status {
    guard(|| chart.unload())
}
