//! The `.tick` file: a fixed header, then the program as CBOR. `docs/tick-format.md` has the layout.

use crate::{InvalidProgram, Program, limits, upgrade};

/// Its first byte is no text, and a transfer that converts line ends changes its last three.
const MAGIC: [u8; 8] = *b"\x89TICK\r\n\n";

/// The part of [`MAGIC`] that survives such a transfer.
const SIGNATURE: &[u8] = b"\x89TICK";

/// The version of the `.tick` format that this library writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 3;

const HEADER_BYTES: usize = 24;

/// CBOR levels: five for a `Switch`, two for an operator, and a few around and below the code.
const NESTING: usize = 5 * limits::STATEMENT_DEPTH + 2 * limits::EXPRESSION_DEPTH + 8;

/// Why bytes are no usable `.tick` file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FormatError {
    /// They do not start as one.
    #[error("this is not a compiled chart; make one with `tickchart build`")]
    NotCompiled,
    /// A later Tickchart wrote them, in this format version.
    #[error(
        "this chart was compiled to format version {0}, and this Tickchart reads up to version {FORMAT_VERSION}; \
         update Tickchart or build the chart again"
    )]
    NewerVersion(u32),
    /// They end early.
    #[error("this compiled chart is cut short; copy or build it again")]
    Truncated,
    /// They are beyond [`limits::COMPILED_BYTES`].
    #[error("this compiled chart is larger than {} MiB", limits::COMPILED_BYTES >> 20)]
    TooLarge,
    /// They were changed after they were written.
    #[error("this compiled chart is damaged ({0}); copy or build it again")]
    Damaged(String),
    /// They hold a program that breaks a rule.
    #[error("this compiled chart is invalid ({0}); build it again")]
    Invalid(#[from] InvalidProgram),
}

/// Whether `bytes` start as a `.tick` file, and so are no source text.
pub fn is_compiled(bytes: &[u8]) -> bool {
    bytes.starts_with(SIGNATURE)
}

impl Program {
    /// The content of a `.tick` file. Equal programs give equal bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut body = Vec::new();
        let written = ciborium::into_writer(self, &mut body);
        debug_assert!(written.is_ok(), "plain data always encodes to a vector");
        let (version, length, checksum) = (FORMAT_VERSION, body.len() as u64, checksum_of(FORMAT_VERSION, &body));
        [&MAGIC[..], &version.to_le_bytes(), &length.to_le_bytes(), &checksum.to_le_bytes(), &body].concat()
    }

    /// Reads and [validates](Self::validate) the content of a `.tick` file, which need not be trusted.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FormatError> {
        let (version, mut body) = checked_body(bytes)?;
        let mut program: Self =
            ciborium::de::from_reader_with_recursion_limit(&mut body, NESTING).map_err(|error| {
                FormatError::Damaged(match error {
                    ciborium::de::Error::Io(_) => "its program ends early".to_owned(),
                    ciborium::de::Error::Syntax(offset) => format!("no CBOR at byte {}", HEADER_BYTES + offset),
                    ciborium::de::Error::Semantic(_, cause) => cause.chars().take(200).collect(),
                    ciborium::de::Error::RecursionLimitExceeded => "its program nests too deeply".to_owned(),
                })
            })?;
        if !body.is_empty() {
            return Err(damaged("its program ends before the file does"));
        }
        program.validate()?;
        if version < FORMAT_VERSION {
            upgrade::upgrade(&mut program, version);
            program.validate()?;
        }
        Ok(program)
    }
}

/// From version 3 on it starts from the version, so that a damaged number cannot pass for an older one.
fn checksum_of(version: u32, body: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(if version < 3 { 0 } else { version });
    hasher.update(body);
    hasher.finalize()
}

fn damaged(cause: &str) -> FormatError {
    FormatError::Damaged(cause.to_owned())
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], FormatError> {
    let (first, rest) = bytes.split_first_chunk().ok_or(FormatError::Truncated)?;
    *bytes = rest;
    Ok(*first)
}

/// The version and the body.
fn checked_body(mut bytes: &[u8]) -> Result<(u32, &[u8]), FormatError> {
    if !is_compiled(bytes) {
        return Err(FormatError::NotCompiled);
    }
    if bytes.len() > limits::COMPILED_BYTES {
        return Err(FormatError::TooLarge);
    }
    if take(&mut bytes)? != MAGIC {
        return Err(damaged("its line ends were converted; treat .tick files as binary"));
    }
    let version = u32::from_le_bytes(take(&mut bytes)?);
    match version {
        0 => return Err(damaged("its version is 0")),
        1..=FORMAT_VERSION => {}
        newer => return Err(FormatError::NewerVersion(newer)),
    }
    let length = u64::from_le_bytes(take(&mut bytes)?);
    let checksum = u32::from_le_bytes(take(&mut bytes)?);
    match (bytes.len() as u64).cmp(&length) {
        std::cmp::Ordering::Less => Err(FormatError::Truncated),
        std::cmp::Ordering::Greater => Err(damaged("it goes on past its stated length")),
        std::cmp::Ordering::Equal if checksum_of(version, bytes) != checksum => Err(damaged("its checksum is wrong")),
        std::cmp::Ordering::Equal => Ok((version, bytes)),
    }
}
