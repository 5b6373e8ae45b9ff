//! How tokens and costs are written.

use leptos::prelude::*;

use crate::texts::usage::usage;
use crate::wire::Spent;

pub fn tokens(spent: Spent) -> i64 {
    spent.input + spent.output
}

pub fn grouped(number: i64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

/// One turn often costs less than a hundredth.
pub fn cost(cost: f64) -> String {
    match cost {
        ..=0.0 => "–".into(),
        ..0.0001 => "<0.0001".into(),
        ..1.0 => format!("{cost:.4}"),
        _ => format!("{cost:.2}"),
    }
}

/// `heading` names the first column.
pub fn table(label: &'static str, heading: &'static str, rows: Vec<(AnyView, Spent)>) -> AnyView {
    let u = usage();
    let row = |(name, spent): (AnyView, Spent)| {
        let cells =
            [grouped(spent.input), grouped(spent.output), cost(spent.cost)].map(|figure| view! { <td>{figure}</td> });
        view! { <tr><th scope="row">{name}</th>{Vec::from(cells)}</tr> }
    };
    let headings = [heading, u.input, u.output, u.cost].map(|heading| view! { <th scope="col">{heading}</th> });
    view! {
        <table class="spending" aria-label=label>
            <thead><tr>{Vec::from(headings)}</tr></thead>
            <tbody>{rows.into_iter().map(row).collect_view()}</tbody>
        </table>
    }
    .into_any()
}

#[cfg(test)]
mod tests {
    use super::{cost, grouped};

    #[test]
    fn thousands_are_grouped() {
        assert_eq!([0, 999, 1000, 12_005_040].map(grouped), ["0", "999", "1,000", "12,005,040"]);
    }

    #[test]
    fn a_small_cost_never_reads_as_nothing() {
        assert_eq!([0.0, 0.00002, 0.0031, 12.5].map(cost), ["–", "<0.0001", "0.0031", "12.50"]);
    }
}
