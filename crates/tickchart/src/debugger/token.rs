//! The secret in an address, which keeps other users of the machine and web pages out.

use std::io;

use subtle::ConstantTimeEq;

/// 128 random bits in hexadecimal.
#[cfg(not(target_family = "wasm"))]
pub fn new_token() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(format!("no random numbers for a token: {error}")))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// WebAssembly has no sockets to listen on, so it needs no token.
#[cfg(target_family = "wasm")]
pub fn new_token() -> io::Result<String> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Takes the same time wherever the two differ, so that timing does not give the token away.
pub fn is_same_token(given: &str, token: &str) -> bool {
    given.as_bytes().ct_eq(token.as_bytes()).into()
}
