//! PowerPoint: each slide in the order shown, with its speaker notes.

use super::package::{Node, Package, attribute};
use super::paragraphs::{self, Marks};
use crate::Error;
use crate::output::Output;
use crate::wording::count;

const EXTRAS: [(&str, &str); 2] = [("diagramData", "### Diagram"), ("notesSlide", "### Speaker notes")];

pub fn read(package: &mut Package<'_>, presentation: &str, out: &mut Output) -> Result<String, Error> {
    let links = package.links(presentation)?;
    let mut slides = Vec::new();
    package.walk(presentation, &mut |node| {
        // Sections name the slides again, with no link.
        if let Node::Open("sldId", element) = node
            && let Some(id) = attribute(element, ":id")
        {
            slides.push(&links.iter().find(|link| link.id == id).ok_or(Error::Damaged)?.part);
        }
        Ok(())
    })?;
    let mut any = false;
    for (index, slide) in slides.iter().enumerate() {
        out.heading(&format!("## Slide {}", index + 1))?;
        any |= paragraphs::write(package, slide, &Marks::new(), None, out)?;
        let links = package.links(slide)?;
        for (role, heading) in EXTRAS {
            for link in links.iter().filter(|link| link.role == role) {
                any |= paragraphs::write(package, &link.part, &Marks::new(), Some(heading), out)?;
            }
        }
    }
    Ok(format!("PowerPoint, {}{}", count(slides.len() as u64, "slide"), if any { "" } else { " with no text" }))
}
