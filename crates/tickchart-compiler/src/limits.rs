//! Bounds on source text, far above real charts. Past one, the compiler refuses quickly.

/// Bytes in one file. A caller need never read more than one byte beyond this.
pub const FILE_BYTES: usize = 16 << 20;

/// Bytes in a chart's files together.
pub const TOTAL_BYTES: usize = 32 << 20;

/// Files that one chart imports or includes.
pub const FILES: usize = 1024;

/// States inside each other, counted through references; also blocks and brackets inside each other.
pub const NESTING: usize = 256;

/// Operators in a row in one expression, and transitions out of one state.
pub const CHAIN: usize = 2048;

/// States after references, inheritance and `for` regions are expanded.
pub const STATES: usize = 100_000;

/// Statements, operators and kilobytes of names that expanding and scheduling a chart may produce.
pub const WORK: usize = 4_000_000;

/// Errors reported for one chart, and likewise warnings.
pub const DIAGNOSTICS: usize = 100;
