//! Tokens by day, as bars. The drawing stretches to the page, so its labels are outside it.

use leptos::prelude::*;

use super::figures::{grouped, tokens};
use crate::markdown::escape;
use crate::texts::usage::usage;
use crate::texts::{fill, memory};
use crate::wire::SpentOn;

const HEIGHT: i64 = 160;
/// The width of a day, of which its bar takes all but a unit on each side.
const DAY: usize = 10;

pub fn chart(days: &[SpentOn]) -> AnyView {
    let (u, busiest) = (usage(), days.iter().max_by_key(|day| tokens(day.spent)));
    let (Some(busiest), Some(first), Some(last)) = (busiest, days.first(), days.last()) else { return ().into_any() };
    let most = tokens(busiest.spent).max(1);
    // Rounded up, so that a quiet day still shows.
    let height = |tokens: i64| (tokens * HEIGHT + most - 1) / most;
    let in_words = |count| fill(memory().tokens, &grouped(count));
    let bar = |(index, day): (usize, &SpentOn)| {
        let rect = |class, top: i64, bottom: i64| {
            let (x, y, width, height) = (index * DAY + 1, HEIGHT - top, DAY - 2, top - bottom);
            format!(r#"<rect class="{class}" x="{x}" y="{y}" width="{width}" height="{height}"></rect>"#)
        };
        let (read, all) = (height(day.spent.input), height(tokens(day.spent)));
        let title = escape(&format!("{}: {}", day.name, in_words(tokens(day.spent))));
        format!("<g><title>{title}</title>{}{}</g>", rect("tokens-in", read, 0), rect("tokens-out", all, read))
    };
    let bars: String = days.iter().enumerate().filter(|(_, day)| tokens(day.spent) > 0).map(bar).collect();
    let summary = fill(&fill(u.chart_summary, &busiest.name), &grouped(most));
    view! {
        <figure class="usage-chart">
            <p class="hint" aria-hidden="true">
                <span>{in_words(most)}</span><span class="tokens-in">{u.input}</span><span class="tokens-out">{u.output}</span>
            </p>
            <svg role="img" aria-label=summary viewBox=format!("0 0 {} {HEIGHT}", days.len() * DAY) preserveAspectRatio="none" inner_html=bars></svg>
            <p class="hint" aria-hidden="true"><span>{first.name.clone()}</span><span>{last.name.clone()}</span></p>
        </figure>
    }
    .into_any()
}
