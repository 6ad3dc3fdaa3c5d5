//! A run of any length, as a line of bounded size.

use serde::Serialize;

use crate::core::number;

const SLICES: f64 = 256.0;
const NARROWEST_SLICE_S: f64 = 1e-9;

/// A corner of the plot of one bucket.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Point {
    /// Seconds since the first request.
    #[serde(serialize_with = "number")]
    pub at_s: f64,
    /// The tokens held.
    #[serde(serialize_with = "number")]
    pub balance: f64,
    pub admitted: u64,
    pub denied: u64,
}

/// Of each slice of time it keeps the first, lowest, highest and last point, so that thinning hides no spike. Slices
/// double in width as time goes on.
pub(super) struct Series {
    points: Vec<Point>,
    /// The first denial of each slice, which need not be one of its corners.
    denials: Vec<Point>,
    slice_s: f64,
}

impl Series {
    pub fn new() -> Self {
        Self { points: Vec::new(), denials: Vec::new(), slice_s: NARROWEST_SLICE_S }
    }

    pub fn last(&self) -> Option<Point> {
        self.points.last().copied()
    }

    pub fn push(&mut self, point: Point) {
        if point.denied > self.last().map_or(0, |last| last.denied) {
            self.denials.push(point);
        }
        self.points.push(point);
        if self.points.len() as f64 > 16.0 * SLICES {
            self.thin();
        }
    }

    /// The line, and the denials.
    pub fn finish(mut self) -> (Vec<Point>, Vec<Point>) {
        self.thin();
        (self.points, self.denials)
    }

    fn thin(&mut self) {
        while self.last().is_some_and(|last| last.at_s / self.slice_s >= SLICES) {
            self.slice_s *= 2.0;
        }
        let slice = |point: &Point| (point.at_s / self.slice_s) as u64;
        self.denials.dedup_by_key(|denial| slice(denial));
        let corners = self.points.chunk_by(|a, b| slice(a) == slice(b)).flat_map(|points| {
            let by_balance = |&a: &usize, &b: &usize| points[a].balance.total_cmp(&points[b].balance);
            let (lowest, highest) = ((0..points.len()).min_by(by_balance), (0..points.len()).max_by(by_balance));
            let mut kept = [0, lowest.unwrap_or(0), highest.unwrap_or(0), points.len() - 1];
            kept.sort_unstable();
            kept.map(|index| points[index])
        });
        self.points = corners.collect();
        self.points.dedup();
    }
}
