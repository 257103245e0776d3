//! The connection to a game's listener.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpStream};
use std::time::Duration;

use tickchart::debugger::protocol::{MESSAGE_BYTES, Message, UPGRADE, WISH_BYTES, Wish, read_frame, write_frame};

use crate::{Error, Result};

const PATIENCE: Duration = Duration::from_secs(10);
const RESPONSE_BYTES: usize = 8192;

/// The half that speaks. Dropping it ends the connection.
pub struct Sender(TcpStream);

/// The half that listens.
pub struct Receiver {
    socket: TcpStream,
    input: Vec<u8>,
}

/// The port and the token. No address leads anywhere but to loopback.
fn parse(address: &str) -> Option<(u16, &str)> {
    let address = address.trim();
    let (host, rest) = address.strip_prefix("http://").unwrap_or(address).split_once(':')?;
    let (port, token) = rest.trim_end_matches('/').split_once('/')?;
    let is_valid = matches!(host, "127.0.0.1" | "localhost") && token.bytes().all(|byte| byte.is_ascii_alphanumeric());
    Some((port.parse().ok().filter(|_| is_valid)?, token))
}

pub fn connect(address: &str) -> Result<(Sender, Receiver)> {
    let (port, token) = parse(address).ok_or_else(|| {
        Error::Refused("give the address that the game printed, such as http://127.0.0.1:4000/0123abcd".to_owned())
    })?;
    let greet = || {
        let mut socket = TcpStream::connect_timeout(&(Ipv4Addr::LOCALHOST, port).into(), PATIENCE)?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(PATIENCE))?;
        socket.set_write_timeout(Some(PATIENCE))?;
        let request = format!(
            "GET /{token} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nConnection: upgrade\r\nUpgrade: {UPGRADE}\r\n\r\n"
        );
        socket.write_all(request.as_bytes())?;
        let mut receiver = Receiver { socket: socket.try_clone()?, input: Vec::new() };
        receiver.read_response()?;
        // A game may sit in a native debugger for any time.
        socket.set_read_timeout(None)?;
        receiver.socket.set_read_timeout(None)?;
        Ok((Sender(socket), receiver))
    };
    greet().map_err(|source| Error::Io { action: format!("attach to the game on port {port}"), source })
}

impl Sender {
    pub fn wish(&mut self, wish: &Wish) -> io::Result<()> {
        let mut frame = Vec::new();
        write_frame(&mut frame, wish, WISH_BYTES)?;
        self.0.write_all(&frame)
    }
}

impl Drop for Sender {
    fn drop(&mut self) {
        let _ = self.0.shutdown(Shutdown::Both);
    }
}

impl Receiver {
    fn read_more(&mut self) -> io::Result<()> {
        let mut chunk = [0; 16 << 10];
        match self.socket.read(&mut chunk) {
            Ok(0) => return Err(io::Error::new(io::ErrorKind::UnexpectedEof, "it closed the connection")),
            Ok(length) => self.input.extend(&chunk[..length]),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn read_response(&mut self) -> io::Result<()> {
        loop {
            let mut headers = [httparse::EMPTY_HEADER; 32];
            let mut response = httparse::Response::new(&mut headers);
            match (response.parse(&self.input), response.code) {
                (Ok(httparse::Status::Complete(length)), Some(101)) => {
                    self.input.drain(..length);
                    return Ok(());
                }
                (Ok(httparse::Status::Complete(length)), Some(403 | 426)) => {
                    while self.input.len() < RESPONSE_BYTES && self.read_more().is_ok() {}
                    let reason = String::from_utf8_lossy(&self.input[length..]).replace(char::is_control, " ");
                    return Err(io::Error::other(reason.chars().take(200).collect::<String>()));
                }
                (Ok(httparse::Status::Partial), _) if self.input.len() < RESPONSE_BYTES => self.read_more()?,
                _ => return Err(io::Error::other("what listens there is not Tickchart's debugger")),
            }
        }
    }

    /// Waits for at least one message.
    pub fn receive(&mut self) -> io::Result<Vec<Message>> {
        loop {
            let (mut rest, mut messages) = (&self.input[..], Vec::new());
            while let Some(message) = read_frame(&mut rest, MESSAGE_BYTES)? {
                messages.push(message);
            }
            if !messages.is_empty() {
                self.input = rest.to_vec();
                return Ok(messages);
            }
            self.read_more()?;
        }
    }
}
