//! Word: the body, and then what stands around it.

use super::package::Package;
use super::paragraphs::{self, Marks};
use crate::Error;
use crate::output::Output;
use crate::wording::count;

const EXTRAS: [(&str, &str); 6] = [
    ("diagramData", "## Diagram"),
    ("footnotes", "## Footnotes"),
    ("endnotes", "## Endnotes"),
    ("comments", "## Comments"),
    ("header", "## Page header"),
    ("footer", "## Page footer"),
];

pub fn read(package: &mut Package<'_>, body: &str, out: &mut Output) -> Result<String, Error> {
    let links = package.links(body)?;
    let marks = match links.iter().find(|link| link.role == "styles") {
        Some(styles) => paragraphs::marks(package, &styles.part)?,
        None => Marks::new(),
    };
    let mut any = paragraphs::write(package, body, &marks, None, out)?;
    for (role, heading) in EXTRAS {
        for link in links.iter().filter(|link| link.role == role) {
            any |= paragraphs::write(package, &link.part, &Marks::new(), Some(heading), out)?;
        }
    }
    Ok(if any { format!("Word document, {}", count(out.lines(), "line")) } else { "Word document with no text".into() })
}
