//! Bounds on source text. Past one, the rest of the text becomes a single token.

/// Statements and brackets inside each other in a `.behavior` file.
pub const NESTING: usize = 1024;

/// Braces, parentheses and square brackets that are open at once in a `.sctx` file.
pub const BRACKETS: usize = 2 * NESTING + 64;

/// Operators in one expression, counted through its brackets.
pub const CHAIN: usize = 2048;

/// Errors in one file.
pub const ERRORS: usize = 100;
