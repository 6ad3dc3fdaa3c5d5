//! A chart as the page draws it. Every position is a share of its axis, from 0 to 1, so the page only scales to pixels.

use std::collections::HashSet;

use serde::Serialize;

use crate::core::{Exact, Number};

/// A chart is never wider than about this many distinguishable columns.
const COLUMNS: f32 = 400.0;

/// What a part of a chart stands for. It is the part's class in the style sheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Role {
    Balance,
    Forecast,
    Other,
    Capacity,
    Request,
    Waiting,
    Allowed,
    Denied,
}

/// A labelled place on an axis.
#[derive(Debug, Serialize)]
pub(super) struct Tick {
    pub at: f32,
    pub label: String,
}

impl Tick {
    pub fn of_time(at: f32, nanos: u64) -> Self {
        Self { at, label: format!("{} s", short(seconds(nanos))) }
    }
}

/// Points that are joined up, or drawn as dots if they are requests.
#[derive(Debug, Serialize)]
pub(super) struct Series {
    pub role: Role,
    pub label: String,
    pub points: Vec<[f32; 2]>,
}

/// A marked stretch of the x axis.
#[derive(Debug, Serialize)]
pub(super) struct Band {
    pub from: f32,
    pub to: f32,
    pub label: String,
}

#[derive(Debug, Default, Serialize)]
pub(super) struct Plot {
    /// What it shows, for those who cannot see it.
    pub description: String,
    pub x_label: String,
    pub y_label: String,
    /// Where ticks crowd each other, the earlier one is kept.
    pub x_ticks: Vec<Tick>,
    pub y_ticks: Vec<Tick>,
    pub lines: Vec<Series>,
    pub dots: Vec<Series>,
    pub band: Option<Band>,
}

impl Plot {
    /// Adds a line whose x never falls. Of the points in one column it keeps the first, lowest, highest and last.
    pub fn line(&mut self, role: Role, label: impl Into<String>, points: &[[f32; 2]]) {
        let columns = points.chunk_by(|left, right| (left[0] * COLUMNS) as u32 == (right[0] * COLUMNS) as u32);
        let outline = |column: &[[f32; 2]]| {
            let mut by_height: Vec<_> = (0..column.len()).collect();
            by_height.sort_by(|&left, &right| column[left][1].total_cmp(&column[right][1]));
            let mut kept = [0, by_height[0], by_height[column.len() - 1], column.len() - 1];
            kept.sort_unstable();
            kept.map(|index| column[index])
        };
        let mut points: Vec<_> = columns.flat_map(outline).collect();
        points.dedup();
        self.lines.push(Series { role, label: label.into(), points });
    }

    /// Adds dots, leaving out those that others would hide.
    pub fn dots(&mut self, role: Role, label: impl Into<String>, points: impl IntoIterator<Item = [f32; 2]>) {
        let mut taken = HashSet::new();
        let in_free_place = |&[x, y]: &[f32; 2]| taken.insert([(x * 120.0) as u32, (y * 30.0) as u32]);
        let points: Vec<_> = points.into_iter().filter(in_free_place).collect();
        if !points.is_empty() {
            self.dots.push(Series { role, label: label.into(), points });
        }
    }
}

/// An axis from 0 to this value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scale(f64);

impl Scale {
    pub fn up_to(top: f64) -> Self {
        Self(if top > 0.0 { top.min(f64::MAX) } else { 1.0 })
    }

    pub fn at(self, value: f64) -> f32 {
        (value / self.0).min(1.0) as f32
    }

    /// A handful of ticks at round values.
    pub fn ticks(self) -> Vec<Tick> {
        let exponent = (self.0.log10() - 0.7).floor();
        // Parsing, unlike a power of ten, stays exact down among the subnormals.
        let value = |digits: u32| format!("{digits}e{exponent}").parse().unwrap_or(f64::INFINITY);
        let step = [1, 2, 5].into_iter().find(|&step| value(7 * step) > self.0).unwrap_or(10);
        let mut values: Vec<f64> = (0..7).map(|index| value(index * step)).filter(|&value| value <= self.0).collect();
        values.dedup();
        values.into_iter().map(|value| Tick { at: self.at(value), label: short(value) }).collect()
    }
}

/// Up to this many moments, each gets room of its own.
pub(super) const FEW_MOMENTS: usize = 24;

/// The places of a few times that never fall. Those at one instant stand apart too, and the ends get a margin.
pub(super) fn spread(times_ns: &[u64]) -> Vec<f32> {
    let gaps = times_ns.iter().zip([&0].into_iter().chain(times_ns)).map(|(at, earlier)| seconds(at - earlier));
    stretch(&gaps.chain([0.0]).map(|gap| gap.max(f64::MIN_POSITIVE)).collect::<Vec<_>>()).0
}

pub(super) fn seconds(nanos: u64) -> f64 {
    Exact::from_nanos(nanos).down()
}

/// Where each of consecutive spans ends, and whether any was too short to see and had to be widened.
pub(super) fn stretch(spans: &[f64]) -> (Vec<f32>, bool) {
    let longest = Scale::up_to(spans.iter().copied().fold(0.0, f64::max));
    let too_short = |span: f64| span > 0.0 && longest.at(span) < 0.05;
    let width = |&span: &f64| if too_short(span) { 0.25 } else { longest.at(span) };
    let total = Scale::up_to(spans.iter().map(width).sum::<f32>().into());
    let ends = spans.iter().map(width).scan(0.0, |end, width| {
        *end += width;
        Some(total.at((*end).into()))
    });
    (ends.collect(), spans.iter().any(|&span| too_short(span)))
}

/// A number for a label: whole if it is short, else `~` and four digits.
pub(super) fn short(value: f64) -> String {
    let text = |value: f64| if value >= 1e9 { format!("{value:e}") } else { Number(value).to_string() };
    if text(value).len() <= 9 {
        return text(value);
    }
    let rounded = format!("{value:.3e}");
    format!("~{}", rounded.parse().ok().filter(|near: &f64| near.is_finite()).map_or(rounded, text))
}
