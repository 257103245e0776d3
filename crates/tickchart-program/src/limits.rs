//! Bounds on a valid program. They let every later pass recurse and allocate without a check of its own.

/// Statements nested in one routine. A front end moves deeper code into routines of its own.
pub const STATEMENT_DEPTH: usize = 32;

/// Levels of one expression. A front end moves deeper parts into temporaries.
pub const EXPRESSION_DEPTH: usize = 32;

/// Elements of one array.
pub const ARRAY_LENGTH: u32 = 65_536;

/// Values in all registers together, each array element counted.
pub const CELLS: usize = 1 << 20;

/// Values that one host call or signal carries, each vector component and array element counted.
pub const ARGUMENTS: usize = 1024;

/// Statements on the longest path through a routine and those that it runs, with each loop counted once.
pub const PATH_LENGTH: u64 = 1 << 26;

/// Dimensions of one variable.
pub const DIMENSIONS: usize = 32;

/// Bytes in a `.tick` file. A caller need never read more than one byte beyond this.
pub const COMPILED_BYTES: usize = 256 << 20;
