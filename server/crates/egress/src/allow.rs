use std::net::IpAddr;
use std::num::NonZeroU16;

use ipnet::IpNet;
use url::Host;

use crate::Error;

/// An admin's exceptions, each for one port or for all.
#[derive(Clone)]
pub(crate) struct AllowList(Vec<(Place, Option<u16>)>);

#[derive(Clone)]
enum Place {
    Name(String),
    Range(IpNet),
}

impl AllowList {
    pub fn parse(entries: &[String]) -> Result<Self, Error> {
        let entries = entries.iter().map(|entry| entry.trim()).filter(|entry| !entry.is_empty());
        let parsed = entries.map(|entry| parse_entry(entry).ok_or_else(|| Error::BadEntry(entry.into())));
        parsed.collect::<Result<_, _>>().map(Self)
    }

    pub fn has_name(&self, name: &str, port: u16) -> bool {
        self.at(port).any(|place| matches!(place, Place::Name(listed) if listed == name.trim_end_matches('.')))
    }

    pub fn has_address(&self, address: IpAddr, port: u16) -> bool {
        self.at(port).any(|place| matches!(place, Place::Range(range) if range.contains(&address.to_canonical())))
    }

    fn at(&self, port: u16) -> impl Iterator<Item = &Place> {
        self.0.iter().filter(move |(_, listed)| listed.is_none_or(|listed| listed == port)).map(|(place, _)| place)
    }
}

fn parse_entry(entry: &str) -> Option<(Place, Option<u16>)> {
    if let Some(place) = parse_place(entry) {
        return Some((place, None));
    }
    let (place, port) = entry.rsplit_once(':')?;
    Some((parse_place(place)?, Some(port.parse::<NonZeroU16>().ok()?.get())))
}

fn parse_place(text: &str) -> Option<Place> {
    let bare = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
    if let Ok(range) = bare.parse().or_else(|_| bare.parse().map(|address: IpAddr| address.to_canonical().into())) {
        return Some(Place::Range(range));
    }
    // Other spellings of an address, such as `10.1` or `8080`, are more likely slips than meant.
    let Host::Domain(name) = Host::parse(text).ok()? else { return None };
    let name = name.trim_end_matches('.');
    let is_label = |label: &str| !label.is_empty() && label.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    name.split('.').all(is_label).then(|| Place::Name(name.into()))
}
