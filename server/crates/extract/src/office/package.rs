//! An Office file's parts and the links between them. XML is read as a stream, and no entity of its own is expanded.

use std::io::BufReader;

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use zip::ZipArchive;

use crate::error::damaged;
use crate::source::Source;
use crate::{Error, Kind, plain};

pub struct Package<'a> {
    zip: ZipArchive<&'a mut dyn Source>,
}

pub struct Link {
    pub id: String,
    /// The last word of its type, such as `slide` or `footnotes`.
    pub role: String,
    pub part: String,
}

/// Elements go by their names without a prefix.
pub enum Node<'a> {
    Open(&'a str, &'a BytesStart<'a>),
    Text(&'a str),
    Close(&'a str),
}

impl<'a> Package<'a> {
    pub fn open(source: &'a mut dyn Source) -> Result<Self, Error> {
        Ok(Self { zip: ZipArchive::new(source)? })
    }

    pub fn into_zip(self) -> ZipArchive<&'a mut dyn Source> {
        self.zip
    }

    pub fn unpacked_bytes(&self) -> u64 {
        self.zip.decompressed_size().and_then(|bytes| bytes.try_into().ok()).unwrap_or(u64::MAX)
    }

    /// `None` for any other zip.
    pub fn main_part(&mut self) -> Option<(Kind, String)> {
        let part = self.links("").ok()?.into_iter().find(|link| link.role == "officeDocument")?.part;
        let kind = match part.strip_suffix(".xml")?.split_once('/')?.0 {
            "word" => Kind::Document,
            "xl" => Kind::Sheet,
            "ppt" => Kind::Slides,
            _ => return None,
        };
        Some((kind, part))
    }

    pub fn links(&mut self, part: &str) -> Result<Vec<Link>, Error> {
        let (folder, name) = part.rsplit_once('/').unwrap_or(("", part));
        let list = resolve(folder, &format!("_rels/{name}.rels"));
        let mut links = Vec::new();
        if self.zip.index_for_name(&list).is_some() {
            self.walk(&list, &mut |node| {
                if let Node::Open("Relationship", element) = node {
                    let value = |name| attribute(element, name).unwrap_or_default();
                    let role = value("Type").rsplit('/').next().unwrap_or_default().to_owned();
                    links.push(Link { id: value("Id"), role, part: resolve(folder, &value("Target")) });
                }
                Ok(())
            })?;
        }
        Ok(links)
    }

    pub fn walk(&mut self, part: &str, visit: &mut dyn FnMut(Node<'_>) -> Result<(), Error>) -> Result<(), Error> {
        let mut reader = Reader::from_reader(BufReader::new(plain::decode(self.zip.by_name(part)?)));
        reader.config_mut().expand_empty_elements = true;
        let (mut buffer, mut depth) = (Vec::new(), 0_usize);
        loop {
            buffer.clear();
            match reader.read_event_into(&mut buffer).map_err(damaged)? {
                Event::Start(element) => {
                    depth += 1;
                    visit(Node::Open(element.local_name().as_ref(), &element))?;
                }
                Event::End(element) => {
                    depth -= 1;
                    visit(Node::Close(element.local_name().as_ref()))?;
                }
                Event::Text(text) => visit(Node::Text(&text))?,
                Event::CData(text) => visit(Node::Text(&text))?,
                Event::GeneralRef(entity) => match entity.resolve_char_ref().map_err(damaged)? {
                    Some(letter) => visit(Node::Text(letter.encode_utf8(&mut [0; 4])))?,
                    None => visit(Node::Text(resolve_xml_entity(&entity).ok_or(Error::Damaged)?))?,
                },
                Event::Eof => return if depth == 0 { Ok(()) } else { Err(Error::Damaged) },
                _ => {}
            }
        }
    }
}

/// An attribute by its name: `id` finds `w:id` too, and `:id` only one with a prefix.
pub fn attribute(element: &BytesStart<'_>, name: &str) -> Option<String> {
    let found = element.attributes().flatten().find(|attribute| {
        attribute.key.local_name().as_ref() == name || name.starts_with(':') && attribute.key.as_ref().ends_with(name)
    })?;
    Some(found.normalized_value(XmlVersion::Explicit1_0).ok()?.into_owned())
}

fn resolve(folder: &str, target: &str) -> String {
    let start = if target.starts_with('/') { "" } else { folder };
    let mut path = Vec::new();
    for step in start.split('/').chain(target.split('/')) {
        match step {
            "" | "." => {}
            ".." => drop(path.pop()),
            _ => path.push(step),
        }
    }
    path.join("/")
}
