//! How Telegram reads its HTML.

use super::Shown;
use super::books::{No, require};

fn broken(why: &str) -> No {
    No::Malformed(400, format!("can't parse entities: {why}"))
}

fn unescape(html: &str) -> Result<String, No> {
    let mut pieces = html.split('&');
    let mut text = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let known = [("amp;", '&'), ("lt;", '<'), ("gt;", '>'), ("quot;", '"')];
        let (name, sign) = known.into_iter().find(|(name, _)| piece.starts_with(name)).ok_or(broken("a bare &"))?;
        text.push(sign);
        text += &piece[name.len()..];
    }
    if html.contains('>') { Err(broken("a bare >")) } else { Ok(text) }
}

pub fn read(html: &str) -> Result<Shown, No> {
    let mut pieces = html.split('<');
    let mut look = Shown { text: unescape(pieces.next().unwrap())?, ..Shown::default() };
    let (mut open, mut entities) = (Vec::<(&str, usize)>::new(), 0);
    for piece in pieces {
        let (tag, after) = piece.split_once('>').ok_or(broken("Unclosed start tag"))?;
        let (name, attributes) = tag.split_once(' ').unwrap_or((tag, ""));
        if let Some(name) = name.strip_prefix('/') {
            let (_, start) = open.pop().filter(|open| open.0 == name).ok_or(broken("Unmatched end tag"))?;
            match name {
                "b" => look.bold.push(look.text[start..].into()),
                "pre" => look.code_blocks.push(look.text[start..].into()),
                _ => {}
            }
        } else {
            let inside = |name| open.iter().any(|open| open.0 == name);
            let allowed = match name {
                _ if inside("code") => false,
                "code" => open.iter().all(|open| ["pre", "blockquote"].contains(&open.0)),
                "pre" | "blockquote" => open.is_empty(),
                "b" | "i" | "u" | "s" | "a" => !inside("pre"),
                _ => false,
            };
            if !allowed {
                return Err(broken(&format!("Unsupported start tag \"{name}\"")));
            }
            if name == "a" {
                let url = attributes.strip_prefix("href=\"").and_then(|rest| rest.strip_suffix('"'));
                let url = url.filter(|url| !url.contains('"')).ok_or(broken("href"))?;
                require(!url.starts_with("tg:"), 400, "a link mentions someone")?;
                look.links.push(unescape(url)?);
            }
            open.push((name, look.text.len()));
            entities += 1;
        }
        look.text += &unescape(after)?;
    }
    require(entities <= 100, 400, "entities after the 100th would be dropped")?;
    if open.is_empty() { Ok(look) } else { Err(broken("Can't find end tag corresponding to start tag")) }
}
