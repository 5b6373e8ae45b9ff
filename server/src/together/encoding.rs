//! Reads the yrs data that callers send.
//!
//! yrs trusts its input: it reserves whatever size is claimed, recurses into nested values, and takes any structure.
//! So an update reaches it only once it has been walked here and found to hold plain text and nothing else.

use std::collections::HashSet;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use yrs::block::{
    BLOCK_ITEM_DELETED_REF_NUMBER as DELETED, BLOCK_ITEM_STRING_REF_NUMBER as STRING, BLOCK_SKIP_REF_NUMBER as SKIP,
    HAS_ORIGIN, HAS_RIGHT_ORIGIN,
};
use yrs::encoding::read::{Cursor, Read};
use yrs::updates::decoder::Decode;
use yrs::{ClientID, ID, StateVector, Update};

use crate::problem::{Problem, Result};

/// The name of a document's one root, which the editor also knows.
pub const ROOT: &str = "text";
pub const MAX_ENCODED_BYTES: usize = 2 << 20;
/// yrs does signed 32-bit arithmetic on clocks.
const MAX_CLOCK: u32 = 1 << 30;

pub fn to_base64(bytes: &[u8]) -> String {
    BASE64_STANDARD.encode(bytes)
}

pub fn malformed(cause: &str) -> Problem {
    Problem::invalid("bad_update", format!("This is not yrs v1 data for a plain text: {cause}."))
}

pub fn out_of_step() -> Problem {
    Problem::conflict("out_of_step", "This builds on edits that the server doesn't have. Sync, and send those too.")
}

pub fn state_vector(base64: &str) -> Result<StateVector> {
    let bytes = from_base64(base64)?;
    let (mut reader, mut vector) = (Reader(Cursor::new(&bytes)), StateVector::default());
    for _ in 0..reader.clock()? {
        let id = reader.id()?;
        vector.set_max(id.client, id.clock);
    }
    reader.end().map(|()| vector)
}

/// `known` is the state vector of the document that it is for.
pub fn update(base64: &str, known: &StateVector) -> Result<Update> {
    let bytes = from_base64(base64)?;
    let (mut reader, mut clients) = (Reader(Cursor::new(&bytes)), HashSet::new());
    for _ in 0..reader.clock()? {
        let (blocks, ID { client, mut clock }) = (reader.clock()?, reader.id()?);
        if blocks == 0 || !clients.insert(client) {
            return Err(malformed("a client has no blocks, or is listed twice"));
        }
        let mut reached = known.get(&client);
        for _ in 0..blocks {
            let (length, is_gap) = reader.block()?;
            if !is_gap && clock > reached {
                return Err(out_of_step());
            }
            clock = span_end(clock, length)?;
            reached = if is_gap { reached } else { reached.max(clock) };
        }
    }
    for _ in 0..reader.clock()? {
        reader.client()?;
        for _ in 0..reader.clock()? {
            span_end(reader.clock()?, reader.clock()?)?;
        }
    }
    reader.end()?;
    Update::decode_v1(&bytes).map_err(|error| malformed(&error.to_string()))
}

fn from_base64(base64: &str) -> Result<Vec<u8>> {
    if base64.len() > MAX_ENCODED_BYTES.div_ceil(3) * 4 {
        return Err(Problem::too_large(format!("The update is larger than {} MiB.", MAX_ENCODED_BYTES >> 20)));
    }
    BASE64_STANDARD.decode(base64).map_err(|_| malformed("it is not Base64"))
}

fn span_end(start: u32, length: u32) -> Result<u32> {
    Some(start + length).filter(|end| length > 0 && *end < MAX_CLOCK).ok_or_else(|| malformed("a length is wrong"))
}

struct Reader<'a>(Cursor<'a>);

impl Reader<'_> {
    /// Returns its length, and whether it only stands for a gap.
    fn block(&mut self) -> Result<(u32, bool)> {
        let info = self.byte()?;
        if info == SKIP {
            return Ok((self.clock()?, true));
        }
        let (origins, kind) = (info & (HAS_ORIGIN | HAS_RIGHT_ORIGIN), info & !(HAS_ORIGIN | HAS_RIGHT_ORIGIN));
        if kind != STRING && kind != DELETED {
            return Err(malformed("it holds something other than characters"));
        }
        for _ in 0..origins.count_ones() {
            self.id()?;
        }
        if origins == 0 && (self.byte()? != 1 || self.string()? != ROOT) {
            return Err(malformed("it writes to a root other than `text`"));
        }
        if kind == DELETED {
            return Ok((self.clock()?, false));
        }
        match self.string()? {
            // A browser's field would drop it, and then count differently from the document.
            text if text.contains('\r') => Err(malformed("it holds a carriage return")),
            text => Ok((text.encode_utf16().count() as u32, false)),
        }
    }

    fn id(&mut self) -> Result<ID> {
        Ok(ID::new(self.client()?, self.clock()?))
    }

    fn client(&mut self) -> Result<ClientID> {
        self.number(8, 1 << 53).map(ClientID::new)
    }

    fn clock(&mut self) -> Result<u32> {
        self.number(5, MAX_CLOCK.into()).map(|clock| clock as u32)
    }

    /// yrs lets a number that is too long wrap around.
    fn number(&mut self, most_bytes: u32, bound: u64) -> Result<u64> {
        let mut number = 0;
        for index in 0..most_bytes {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f) << (7 * index);
            match byte {
                _ if number >= bound => break,
                ..0x80 => return Ok(number),
                _ => {}
            }
        }
        Err(malformed("a number is too large"))
    }

    fn string(&mut self) -> Result<&str> {
        let length = self.clock()? as usize;
        let bytes = self.0.read_exact(length).map_err(|_| malformed("it ends too soon"))?;
        str::from_utf8(bytes).map_err(|_| malformed("it is not UTF-8"))
    }

    fn byte(&mut self) -> Result<u8> {
        self.0.read_u8().map_err(|_| malformed("it ends too soon"))
    }

    fn end(&self) -> Result<()> {
        if self.0.has_content() { Err(malformed("it goes on after its end")) } else { Ok(()) }
    }
}
