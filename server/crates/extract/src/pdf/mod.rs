//! PDF, a page at a time. hayro runs each page's instructions and knows fonts and their character maps.

mod lines;

use hayro_interpret::hayro_syntax::{DecryptionError, LoadPdfError, Pdf};
use hayro_interpret::kurbo::{Affine, Rect};
use hayro_interpret::{Context, InterpreterCache, InterpreterSettings, interpret_page};

use self::lines::Lines;
use crate::Error;
use crate::output::Output;
use crate::source::{Source, all_bytes};
use crate::wording::{count, grouped};

/// How far from its end a whole file has its end mark.
const TAIL_BYTES: usize = 2048;

pub fn read(source: &mut dyn Source, out: &mut Output) -> Result<String, Error> {
    let bytes = all_bytes(source)?;
    let whole = memchr::memmem::find(&bytes[bytes.len().saturating_sub(TAIL_BYTES)..], b"%%EOF").is_some();
    let pdf = Pdf::new(bytes).map_err(|error| match error {
        LoadPdfError::Decryption(DecryptionError::InvalidEncryption) | LoadPdfError::Invalid => Error::Damaged,
        LoadPdfError::Decryption(_) => Error::Encrypted,
    })?;
    let (cache, settings) = (InterpreterCache::new(), InterpreterSettings::default());
    let before = out.bytes();
    let (mut blank, mut unmapped) = (0, false);
    for (index, page) in pdf.pages().iter().enumerate() {
        if out.is_cut() {
            break;
        }
        let (width, height) = page.base_dimensions();
        let bounds = Rect::new(0.0, 0.0, width.into(), height.into());
        let mut lines = Lines::default();
        interpret_page(
            page,
            &mut Context::new(Affine::IDENTITY, bounds, &cache, pdf.xref(), settings.clone()),
            &mut lines,
        );
        out.heading(&format!("## Page {}", index + 1))?;
        unmapped |= lines.is_unmapped();
        match lines.text().trim() {
            "" => blank += 1,
            text => out.line(text)?,
        }
    }

    let total = pdf.pages().len() as u64;
    if blank == total {
        if !whole || total == 0 {
            return Err(Error::Damaged);
        }
        out.keep(before);
    }
    let pages = count(total, "page");
    let cause = if unmapped { "its fonts name no characters" } else { "scanned?" };
    let about = match blank {
        0 => format!("PDF, {pages}"),
        _ if blank == total => format!("PDF, {pages} with no text ({cause})"),
        _ => format!("PDF, {pages}, {} with no text ({cause})", grouped(blank)),
    };
    Ok(if whole { about } else { about + "; the file ends early, so text may be missing" })
}
