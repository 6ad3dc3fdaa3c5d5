//! `audit` on random logs, beside limiters that are known to be right and a check that tries every stretch.

use bucketproof::internals::core::Nanos;
use bucketproof::internals::traffic::{Audit, AuditOptions, Violation};
use fastrand::Rng;

use crate::audit::judge;

#[derive(Clone, Copy)]
struct Row {
    ms: i64,
    key: u8,
    cost: i64,
    allowed: bool,
}

/// Tokens are counted in thousandths, so that a rate is so many a millisecond.
struct Scene {
    capacity: i64,
    rate: i64,
    unit_ms: i64,
    jitter_ms: i64,
    rows: Vec<Row>,
}

impl Scene {
    /// The log of a correct limiter, which has run for a while before it begins.
    fn correct(random: &mut Rng, requests: usize) -> Self {
        let (capacity, rate) = (random.i64(1..8) * 1000, *random.choice(&[0, 1, 2, 3, 20]).unwrap());
        let unit_ms = *random.choice(&[1, 10, 100, 250, 1000]).unwrap();
        let (jitter_ms, to_nearest) = (*random.choice(&[0, 0, 30, 700]).unwrap(), random.bool());
        let (mut now, dearest, keys) = (random.i64(5000..9000), random.i64(1..4), random.u8(1..3));
        let mut buckets = [(0, capacity); 2];
        let mut rows = Vec::new();
        for _ in 0..requests + 10 {
            let longest_gap = *random.choice(&[1, 1, 50, 400, 400, 4000]).unwrap();
            now += random.i64(0..longest_gap);
            let (key, cost) = (random.u8(..keys), random.i64(1..=dearest) * 1000);
            let (updated, balance) = &mut buckets[usize::from(key)];
            (*balance, *updated) = (capacity.min(*balance + (now - *updated) * rate), now);
            let allowed = *balance >= cost;
            *balance -= cost * i64::from(allowed);
            let read = now + jitter_ms * random.i64(-1..=1) + i64::from(to_nearest) * unit_ms / 2;
            rows.push(Row { ms: read / unit_ms * unit_ms, key, cost, allowed });
        }
        rows.drain(..10);
        random.shuffle(&mut rows);
        rows.sort_by_key(|row| row.ms);
        Self { capacity, rate, unit_ms, jitter_ms, rows }
    }

    fn audit(&self, state_unit: bool) -> Audit {
        let line = |row: &Row| format!("{:.3},k{},{},{}\n", row.ms as f64 / 1e3, row.key, row.cost / 1000, row.allowed);
        let text = "time,key,cost,allowed\n".to_owned() + &self.rows.iter().map(line).collect::<String>();
        let nanos = |ms: i64| Nanos(ms as u64 * 1_000_000);
        let (jitter, resolution) = (Some(nanos(self.jitter_ms)), state_unit.then(|| nanos(self.unit_ms)));
        let options = AuditOptions { jitter, resolution, ..AuditOptions::default() };
        judge(&text, self.capacity as f64 / 1e3, &self.rate.to_string(), &options).unwrap()
    }

    fn window(&self) -> i64 {
        self.unit_ms + 2 * self.jitter_ms
    }

    fn admitted(rows: &[Row], key: u8, when: impl Fn(i64) -> bool) -> i64 {
        rows.iter().filter(|row| row.key == key && row.allowed && when(row.ms)).map(|row| row.cost).sum()
    }

    /// Whether some stretch of these rows admits more than it can. `tick` is the limiter's own error in milliseconds.
    fn over_admits(&self, rows: &[Row], tick: i64) -> bool {
        let stretches = rows.iter().flat_map(|first| rows.iter().map(move |last| (first, last)));
        stretches.filter(|(first, last)| first.ms <= last.ms).any(|(first, last)| {
            let refill = self.rate * (last.ms - first.ms + self.window() + tick);
            let all = Self::admitted(rows, first.key, |ms| (first.ms..=last.ms).contains(&ms));
            let later = Self::admitted(rows, first.key, |ms| (first.ms + self.window()..=last.ms).contains(&ms));
            let follows_denial = !first.allowed && later > first.cost + refill;
            all > self.capacity + refill || follows_denial || (first.allowed && first.cost > self.capacity)
        })
    }

    /// Whether the denial is wrong at each time in its window, with the bucket empty as the rows begin.
    fn is_wrong(&self, rows: &[Row], denial: &Row, tick: i64) -> bool {
        let instants = rows.iter().map(|row| row.ms).filter(|ms| (denial.ms..denial.ms + self.window()).contains(ms));
        let least_balance = |now: i64| {
            let (mut balance, mut updated) = (0, rows[0].ms + self.window());
            let spending = rows.iter().filter(|row| row.key == denial.key && row.allowed && row.ms <= now);
            let (early, late): (Vec<&Row>, _) = spending.partition(|row| row.ms + self.window() <= now);
            for row in early {
                balance =
                    (self.capacity.min(balance + self.rate * (row.ms + self.window() - updated)) - row.cost).max(0);
                updated = row.ms + self.window();
            }
            let refilled = self.capacity.min(balance + self.rate * (now - updated - tick));
            refilled - late.iter().map(|row| row.cost).sum::<i64>()
        };
        !denial.allowed && instants.map(least_balance).all(|balance| balance >= denial.cost)
    }
}

#[test]
fn a_correct_limiters_log_always_passes() {
    let mut random = Rng::with_seed(4);
    for round in 0..3000 {
        let scene = Scene::correct(&mut random, 80);
        let audit = scene.audit(round % 2 == 0);
        assert!(audit.passed, "round {round}: {audit:?}");
    }
}

#[test]
fn each_provable_violation_is_found_and_its_stretch_proves_it() {
    let (mut random, mut found) = (Rng::with_seed(5), [0; 2]);
    for round in 0..1500 {
        let mut scene = Scene::correct(&mut random, 30);
        for _ in 0..random.u8(1..4) {
            scene.rows[random.usize(..30)].allowed ^= true;
        }
        let (audit, rows) = (scene.audit(true), &scene.rows[..]);
        // The audit allows a limiter's clock a millisecond: it must find what holds with three, and nothing that fails with none.
        let wrong_denials = |tick| rows.iter().filter(|row| scene.is_wrong(rows, row, tick)).count() as u64;
        assert!((wrong_denials(3)..=wrong_denials(0)).contains(&audit.wrong_denials), "round {round}: {audit:?}");
        assert!(!audit.passed || !scene.over_admits(rows, 3), "round {round}: {audit:?}");
        for finding in &audit.findings {
            let place = |line: u64| line as usize - 2;
            let (from, wrong, to) =
                (place(finding.proof.from_line), place(finding.proof.line), place(finding.proof.to_line));
            let stretch = &rows[from..=to];
            if finding.kind == Violation::WrongDenial {
                assert!(scene.is_wrong(stretch, &rows[wrong], 0), "round {round}: {finding:?}");
            } else if !finding.proof.from_denial {
                let of_key: Vec<_> =
                    stretch.iter().filter(|row| row.key == rows[to].key && row.allowed).copied().collect();
                assert!(
                    scene.over_admits(&of_key, 0) && !scene.over_admits(&of_key[1..], 3),
                    "round {round}: {finding:?}"
                );
            } else {
                assert!(
                    !rows[from].allowed && Some(finding.proof.tokens) > finding.proof.most_tokens.map(|most| most.0)
                );
            }
            found[finding.kind as usize] += 1;
        }
    }
    assert!(found.iter().all(|&count| count > 100), "{found:?}");
}
