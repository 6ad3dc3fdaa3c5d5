//! One self-contained page.

use maud::{DOCTYPE, html};

use super::Report;

pub(super) fn render(report: &Report<'_>) -> String {
    let text = anstream::adapter::strip_str(&super::text::render(report)).to_string();
    html! { (DOCTYPE) meta charset="utf-8"; title { "bucketproof" } pre { (text) } }.into_string()
}
