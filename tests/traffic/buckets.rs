use bucketproof::Positive;
use bucketproof::internals::core::{Bucket, Exact, Rate};
use bucketproof::internals::traffic::{Options, Pattern, Shape, Tally, Traffic, rates_around, simulate, size};

use crate::{log, play};

const RATES: [&str; 7] = ["0", "0.3", "100/min", "7/3s", "1/h", "250", "0.12345678901234568"];

fn pattern(shape: Shape) -> Traffic<'static> {
    Traffic::Pattern(Pattern { shape, ..Pattern::default() })
}

fn counts(tally: &Tally) -> (u64, u64) {
    (tally.admitted, tally.denied)
}

/// Nanoseconds and costs, and the same as a log.
fn random_traffic(random: &mut fastrand::Rng) -> (Vec<(u64, f64)>, String) {
    let mut at_ns = 0;
    let request = |_| {
        let gaps = [0, 100_000_000, 600_000_000, random.u64(..5_000_000_000)];
        at_ns += random.choice(gaps).unwrap();
        let costs = [1.0, 2.0, 0.1, 1.0 / 3.0, random.f64() + 0.01];
        (at_ns, random.choice(costs).unwrap())
    };
    let requests: Vec<_> = (0..30).map(request).collect();
    let rows: Vec<_> = requests.iter().map(|(at_ns, cost)| format!("{at_ns},{cost}\n")).collect();
    (requests, format!("time_ns,cost\n{}", rows.concat()))
}

#[test]
fn the_size_is_exactly_the_least_that_admits_everything() {
    let mut random = fastrand::Rng::with_seed(1);
    let rates = RATES.map(|rate| rate.parse::<Rate>().unwrap());
    for _ in 0..60 {
        let (_, text) = random_traffic(&mut random);
        let sizing = size(log(&text), &rates[2], &rates, u64::MAX).unwrap();
        assert_eq!((&sizing.least, sizing.curve.len()), (&sizing.curve[2], rates.len()));
        for need in sizing.curve {
            assert_eq!(play(log(&text), need.capacity, &need.rate).token_bucket.denied, 0, "{need:?}\n{text}");
            assert_ne!(
                play(log(&text), need.capacity.next_down(), &need.rate).token_bucket.denied,
                0,
                "{need:?}\n{text}"
            );
        }
    }
}

#[test]
fn the_size_carries_over_when_whole_numbers_give_way() {
    for (last, capacity) in [("2,1.5", 6.5), ("2.0000000005,2", 6.9999999995), ("2,40000000000", 40_000_000_005.0)] {
        let least =
            size(log(&format!("time,cost\n0,4\n1,3\n{last}")), &"1".parse().unwrap(), &[], u64::MAX).unwrap().least;
        assert_eq!((least.capacity, least.busiest_from.line), (capacity, Some(2)), "{last}");
    }
}

#[test]
fn the_counts_and_waits_are_those_of_the_core() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..200 {
        let (requests, text) = random_traffic(&mut random);
        let mut bucket = Bucket::new(Exact::ratio(3, 2), Exact::ratio(100, 60));
        let take = |&(at_ns, cost): &(u64, f64)| {
            bucket.advance_to(at_ns);
            bucket.take(Positive::new(cost).unwrap())
        };
        let denials: Vec<_> = requests.iter().map(take).filter(|outcome| !outcome.allowed).collect();
        let waits: Vec<_> =
            denials.iter().filter(|denial| denial.can_satisfy).map(|denial| denial.wait_seconds).collect();
        let tally = play(log(&text), 1.5, "100/min").token_bucket;
        assert_eq!((tally.denied, tally.unsatisfiable), (denials.len() as u64, (denials.len() - waits.len()) as u64));
        assert_eq!(tally.longest_wait_s, waits.iter().copied().fold(0.0, f64::max));
        assert!((tally.mean_wait_s * waits.len() as f64 - waits.iter().sum::<f64>()).abs() < 1e-9);
    }
}

#[test]
fn steady_traffic_at_the_very_rate_needs_no_burst() {
    for (rate, requests) in [("3/s", 180), ("7/min", 7), ("100/min", 100)] {
        let simulation = play(pattern(Shape::Steady), 1.0, rate);
        assert_eq!([counts(&simulation.token_bucket), counts(&simulation.leaky_bucket)], [(requests, 0); 2]);
    }
}

#[test]
fn a_flood_gets_capacity_plus_rate_times_time() {
    let simulation = play(pattern(Shape::Flood), 10.0, "2");
    // The last request is at 59.95 s: 10 + 119.9 tokens.
    assert_eq!(counts(&simulation.token_bucket), (129, 1071));
    assert_eq!(counts(&simulation.leaky_bucket), (120, 1080));
}

#[test]
fn a_leaky_bucket_admits_one_request_of_each_burst() {
    let simulation = play(pattern(Shape::Bursts), 15.0, "2");
    assert_eq!(counts(&simulation.token_bucket), (90, 30));
    assert_eq!(counts(&simulation.leaky_bucket), (6, 114));
}

#[test]
fn a_leaky_bucket_waits_for_the_last_admitted_cost_to_drain() {
    let leaky = play(log("time,cost\n0,6\n1,1\n3,1\n3.4,9\n3.5,9"), 1.0, "2").leaky_bucket;
    assert_eq!((counts(&leaky), leaky.tokens_admitted, leaky.longest_wait_s), ((3, 2), 16.0, 2.0));
}

#[test]
fn an_obedient_client_gets_through_after_each_wait() {
    let simulation = play(pattern(Shape::Obedient), 10.0, "3");
    assert_eq!(counts(&simulation.token_bucket), (10 + 179, 180));
    assert_eq!(counts(&simulation.leaky_bucket), (180, 180));
    for (capacity, rate, admitted) in [(5.0, "0", 5), (0.5, "1", 0)] {
        let tally = play(pattern(Shape::Obedient), capacity, rate).token_bucket;
        assert_eq!((counts(&tally), tally.unsatisfiable), ((admitted, 1), 1), "it stops when no wait will do");
    }
}

#[test]
fn an_endless_pattern_is_refused_before_it_starts() {
    for shape in [Shape::Steady, Shape::Bursts, Shape::Flood, Shape::Obedient] {
        let pattern = Pattern { shape, duration: "1e9d".parse().unwrap(), ..Pattern::default() };
        let options = Options { max_requests: u64::MAX, series: false };
        let error = simulate(Traffic::Pattern(pattern), Positive::new(1.0).unwrap(), &"1".parse().unwrap(), options);
        assert!(error.unwrap_err().to_string().contains("over the limit"));
    }
}

#[test]
fn the_series_shows_each_corner_of_sparse_traffic() {
    let series = play(log("time,cost\n0,4\n10,1"), 5.0, "2").token_bucket.series;
    let corners: Vec<_> = series.iter().map(|point| (point.at_s, point.balance, point.admitted)).collect();
    assert_eq!(corners, [(0.0, 5.0, 0), (0.0, 1.0, 1), (2.0, 5.0, 1), (10.0, 5.0, 1), (10.0, 4.0, 2)]);
}

#[test]
fn the_series_is_bounded_and_keeps_a_spike() {
    let text: String = (0..20_000).map(|at| format!("{at};{}\n", if at == 12_345 { 9 } else { 1 })).collect();
    let series = play(log(&text), 10.0, "100").token_bucket.series;
    assert!(series.len() <= 1024 && series.is_sorted_by_key(|point| point.at_s));
    assert!(series.iter().any(|point| (point.at_s, point.balance) == (12_345.0, 1.0)));
    assert_eq!(series.last().unwrap().admitted, 20_000);
}

#[test]
fn rates_as_people_type_them() {
    for text in
        ["2", "2/s", "120/min", "120/m", "7200/H", "10/5s", "10/5", "1/500ms", " 120 per minute ", "172800 / day"]
    {
        assert_eq!(text.parse::<Rate>().unwrap().per_second(), 2.0, "{text}");
    }
    for text in ["", "-1", "NaN", "1/0s", "1/", "/s", "1/month", "1,5", "1/2/3"] {
        assert!(text.parse::<Rate>().is_err(), "{text}");
    }
    let around: Vec<_> = rates_around(&"100/min".parse().unwrap(), 5).iter().map(Rate::to_string).collect();
    assert_eq!(around, ["25/min", "50/min", "100/min", "200/min", "400/min"]);
}
