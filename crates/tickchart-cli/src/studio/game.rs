//! The connection to a game's debugger.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpStream};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tickchart::debugger::protocol::{
    Hello, HelloReply, MESSAGE_BYTES, Message, REQUEST_BYTES, read_frame, write_frame,
};

const TIMEOUT: Duration = Duration::from_secs(10);

/// The half that writes. Dropping it ends the connection.
pub struct Sender(TcpStream);

/// The half that reads.
pub struct Receiver {
    socket: TcpStream,
    input: Vec<u8>,
}

/// The port and the token. An address of another machine is refused.
fn parse(address: &str) -> Option<(u16, &str)> {
    let address = address.trim();
    let (host, rest) = address.strip_prefix("http://").unwrap_or(address).split_once(':')?;
    let (port, token) = rest.trim_end_matches('/').split_once('/')?;
    let is_valid = matches!(host, "127.0.0.1" | "localhost") && token.bytes().all(|byte| byte.is_ascii_alphanumeric());
    Some((port.parse().ok().filter(|_| is_valid)?, token))
}

pub fn connect(address: &str) -> Result<(Sender, Receiver), String> {
    let (port, token) =
        parse(address).ok_or("give the address that the game printed, such as http://127.0.0.1:4000/0123abcd")?;
    handshake(port, token).map_err(|error| format!("cannot attach to the game on port {port}: {error}"))
}

fn handshake(port: u16, token: &str) -> io::Result<(Sender, Receiver)> {
    let socket = TcpStream::connect_timeout(&(Ipv4Addr::LOCALHOST, port).into(), TIMEOUT)?;
    socket.set_nodelay(true)?;
    socket.set_read_timeout(Some(TIMEOUT))?;
    socket.set_write_timeout(Some(TIMEOUT))?;
    let mut receiver = Receiver { socket: socket.try_clone()?, input: Vec::new() };
    let mut sender = Sender(socket);
    sender.send(&Hello::new(token))?;
    let reply: HelloReply = receiver.next_frame(REQUEST_BYTES).map_err(|error| {
        io::Error::other(format!("what listens there does not answer as this version of Tickchart does ({error})"))
    })?;
    reply.map_err(|reason| io::Error::other(reason.replace(char::is_control, " ")))?;
    // A game that is stopped in a native debugger may be silent for any time.
    receiver.socket.set_read_timeout(None)?;
    Ok((sender, receiver))
}

impl Sender {
    pub fn send(&mut self, content: &impl Serialize) -> io::Result<()> {
        let mut frame = Vec::new();
        write_frame(&mut frame, content, REQUEST_BYTES)?;
        self.0.write_all(&frame)
    }
}

impl Drop for Sender {
    fn drop(&mut self) {
        let _ = self.0.shutdown(Shutdown::Both);
    }
}

impl Receiver {
    /// Waits for a message, and gives it with those that have arrived behind it.
    pub fn receive(&mut self) -> io::Result<Vec<Message>> {
        let mut messages = vec![self.next_frame(MESSAGE_BYTES)?];
        let mut rest = &self.input[..];
        while let Some(message) = read_frame(&mut rest, MESSAGE_BYTES)? {
            messages.push(message);
        }
        self.input = rest.to_vec();
        Ok(messages)
    }

    fn next_frame<T: DeserializeOwned>(&mut self, limit: usize) -> io::Result<T> {
        let mut chunk = [0; 16 << 10];
        loop {
            let mut rest = &self.input[..];
            if let Some(content) = read_frame(&mut rest, limit)? {
                self.input = rest.to_vec();
                return Ok(content);
            }
            match self.socket.read(&mut chunk) {
                Ok(0) => return Err(io::Error::new(io::ErrorKind::UnexpectedEof, "it closed the connection")),
                Ok(length) => self.input.extend(&chunk[..length]),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
    }
}
