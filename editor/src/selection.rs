//! A selection that stays with its characters while the text around them changes.

use std::fmt;

use yrs::{ClientID, ID};

/// A character by its yrs id. `None` is an end of the text.
pub type Anchor = Option<ID>;

/// Each end lies before its anchor. It travels as `client.clock-client.clock`, which holds none of the text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Selection {
    pub tail: Anchor,
    /// The end that has the caret.
    pub head: Anchor,
}

impl Selection {
    pub fn parse(written: &str) -> Option<Self> {
        let anchor = |written: &str| match written.split_once('.') {
            None => written.is_empty().then_some(None),
            Some((client, clock)) => {
                let client = client.parse().ok().filter(|client| *client < 1 << 53)?;
                Some(Some(ID::new(ClientID::new(client), clock.parse().ok()?)))
            }
        };
        let (tail, head) = written.split_once('-')?;
        Some(Self { tail: anchor(tail)?, head: anchor(head)? })
    }
}

impl fmt::Display for Selection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let anchor = |anchor: Anchor| anchor.map(|id| format!("{}.{}", id.client.get(), id.clock)).unwrap_or_default();
        write!(formatter, "{}-{}", anchor(self.tail), anchor(self.head))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_was_written_can_be_read() {
        for written in ["-", "7.0-", "7.3-9007199254740991.12"] {
            assert_eq!(Selection::parse(written).unwrap().to_string(), written);
        }
        for written in ["", "7-7", "1.2-3.4-5", "9007199254740992.1-", "1.99999999999-"] {
            assert_eq!(Selection::parse(written), None);
        }
    }
}
