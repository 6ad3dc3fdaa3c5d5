//! Each row about requests, as its label reads.

use std::collections::HashMap;

use bucketproof::Suite;
use bucketproof::internals::core::NonNegative;
use bucketproof::internals::corpus::Case;
use dashu_ratio::RBig;

use super::Cell;
use super::model::{Event, events, number};

pub fn cells_of(case: &Case) -> Vec<Cell> {
    let (events, mut cells) = (events(case), Vec::new());
    if case.suite.waits() {
        let rows = (0..events.len()).flat_map(|index| waiting(&events[index], events.get(index + 1), case.suite));
        return rows.map(|row| ["Waiting", row, case.suite.name()]).collect();
    }
    let (grid, column) =
        if case.suite == Suite::Step { ("Single steps", "Single steps") } else { ("Steps of traces", "Traces") };
    for request in events.iter().filter(|event| event.retune.is_none()) {
        cells.extend(numbers(request).map(|row| ["Awkward numbers", row, column]));
        cells.extend((!case.is_exact_only()).then(|| [grid, bucket(request), size(request)]));
    }
    let mut histories: HashMap<_, Vec<_>> = HashMap::new();
    for (index, event) in events.iter().enumerate().filter(|_| !case.is_exact_only()) {
        let history = histories.entry(event.key).or_default();
        cells.extend(
            sequences(event, history, events[..index].last()).into_iter().map(|row| ["Sequences", row, "Traces"]),
        );
        history.push(event);
    }
    cells
}

fn that_hold<const N: usize>(rows: [(&'static str, bool); N]) -> impl Iterator<Item = &'static str> {
    rows.into_iter().filter(|(_, holds)| *holds).map(|(label, _)| label)
}

fn bucket(Event { capacity, rate, tokens, elapsed, .. }: &Event<'_>) -> &'static str {
    let (frozen, uncapped) = (rate.is_zero(), tokens + elapsed * rate);
    let rows = [
        ("Frozen above capacity", frozen && tokens > capacity),
        ("Frozen and full", frozen && tokens == capacity),
        ("Frozen and empty", frozen && tokens.is_zero()),
        ("Frozen and part full", frozen),
        ("Starts above capacity", tokens > capacity),
        ("Full already", tokens == capacity),
        ("Empty, and no time passes", uncapped.is_zero()),
        ("Part full, and no time passes", elapsed.is_zero()),
        ("Refills past capacity", uncapped > *capacity),
        ("Refills to exactly capacity", uncapped == *capacity),
        ("Refills part way from empty", tokens.is_zero()),
    ];
    that_hold(rows).next().unwrap_or("Refills part way from part full")
}

fn size(Event { capacity, cost, available, .. }: &Event<'_>) -> &'static str {
    let columns = [
        ("Above capacity", cost > capacity),
        ("Below the balance", cost < available),
        ("Exactly the balance", cost == available),
        ("Above it, exactly capacity", cost == capacity),
    ];
    that_hold(columns).next().unwrap_or("Above it, below capacity")
}

fn numbers(event: &Event<'_>) -> impl Iterator<Item = &'static str> {
    let Event { capacity, rate, tokens, elapsed, cost, available, .. } = event;
    let (earned, wait) = (elapsed * rate, event.wait().unwrap_or_default());
    let (whole, double) = (RBig::from as fn(u64) -> RBig, |value: &RBig| value.to_f64().value());
    let is_within = |value: &RBig, limit: RBig| !value.is_zero() && *value < limit;
    let thousandth = |value: &RBig| value / whole(1000);
    let overflows = |value: &RBig| double(value) > 1e308 && *value > number(NonNegative::new(f64::MAX).unwrap());
    let is_subnormal = |value: &RBig| !value.is_zero() && double(value) < f64::MIN_POSITIVE;
    let mut other_factors = rate.denominator().clone();
    for prime in [2u8, 5] {
        while &other_factors % prime == 0 {
            other_factors /= prime;
        }
    }
    that_hold([
        ("A fractional cost", !cost.is_int()),
        ("A fractional capacity", !capacity.is_int()),
        ("A capacity below 1", *capacity < RBig::ONE),
        ("A capacity above 2^32", *capacity > whole(4_294_967_296)),
        ("A capacity above 2^53", *capacity > whole(9_007_199_254_740_992)),
        ("A rate that no decimal holds, such as 1/60", !other_factors.is_one()),
        ("A rate of one an hour or less", !rate.is_zero() && rate * whole(3600) <= RBig::ONE),
        ("A rate above one a millisecond", thousandth(rate) > RBig::ONE),
        ("Less than one token earned", is_within(&earned, RBig::ONE)),
        ("Denied by a thousandth of the cost or less", cost > available && cost - available <= thousandth(cost)),
        (
            "Allowed by a thousandth of the balance or less",
            cost < available && available - cost <= thousandth(available),
        ),
        (
            "A tie that plain doubles deny",
            cost == available && double(tokens) + double(elapsed) * double(rate) < double(cost),
        ),
        ("Less than a millisecond passes", is_within(elapsed, thousandth(&RBig::ONE))),
        ("More than 2^32 milliseconds pass", *elapsed > thousandth(&whole(4_294_967_296))),
        ("A wait below a millisecond", is_within(&wait, thousandth(&RBig::ONE))),
        ("A wait of a day or more", wait >= whole(24 * 3600)),
        ("A refill or wait beyond the largest double", overflows(&earned) || overflows(&wait)),
        ("A subnormal cost or wait", is_subnormal(cost) || is_subnormal(&wait)),
    ])
}

/// `history` is the earlier steps of its key, and `preceding` the step before it.
fn sequences(now: &Event<'_>, history: &[&Event<'_>], preceding: Option<&Event<'_>>) -> Vec<&'static str> {
    let is_take = |event: &Event<'_>| event.callers.is_none() && event.retune.is_none();
    let is_denied = |event: &Event<'_>| is_take(event) && !event.is_covered();
    let is_behind = |event: &Event<'_>| event.at < event.latest;
    let (passes, last) = (is_take(now) && now.is_covered(), history.last().copied());
    let denial = last.filter(|last| is_denied(last));
    let retried =
        denial.filter(|denial| is_take(now) && denial.cost == now.cost && &now.at - &denial.at == now.elapsed);
    let retry = retried.and_then(|denial| Some((&now.at - &denial.at, denial.wait()?)));
    let retries = |how: fn(&RBig, &RBig) -> bool| retry.as_ref().is_some_and(|(since, wait)| how(since, wait));
    let retuned = |how: fn(&Event<'_>, &RBig, &RBig) -> bool| {
        last.is_some_and(|old| old.retune.as_ref().is_some_and(|(capacity, rate)| how(old, capacity, rate)))
    };
    let is_hopeless = |event: &&Event<'_>| is_denied(event) && (event.rate.is_zero() || event.cost > event.capacity);
    let rows = that_hold([
        ("A retry after exactly the wait", retries(|since, wait| since == wait)),
        ("A retry before the wait is over", retries(|since, wait| *since > RBig::ZERO && since < wait)),
        ("A retry at the same instant", retries(|since, _| since.is_zero())),
        (
            "A smaller request passes right after a denial",
            passes && denial.is_some_and(|it| it.at == now.at && now.cost < it.cost),
        ),
        ("A request passes after one that never can", passes && history.iter().any(is_hopeless)),
        ("Allowed while the clock is behind", is_behind(now) && passes),
        ("Denied while the clock is behind", is_behind(now) && is_denied(now)),
        ("The clock moves on but is still behind", is_behind(now) && last.is_some_and(|last| last.at < now.at)),
        ("The clock catches up and passes", now.at > now.latest && history.iter().any(|event| is_behind(event))),
        (
            "One key passes right after another is denied",
            passes && preceding.is_some_and(|it| is_denied(it) && it.key != now.key),
        ),
        ("Capacity is raised", retuned(|old, capacity, _| *capacity > old.capacity)),
        ("Capacity is cut below the balance", retuned(|old, capacity, _| *capacity < old.available)),
        ("The rate is raised", retuned(|old, _, rate| *rate > old.rate)),
        ("The rate is lowered", retuned(|old, _, rate| *rate < old.rate)),
        ("The bucket is frozen", retuned(|old, _, rate| rate.is_zero() && !old.rate.is_zero())),
        ("The bucket is thawed", retuned(|old, _, rate| !rate.is_zero() && old.rate.is_zero())),
        ("A race that no caller wins", now.callers.is_some() && now.winners() == 0),
        ("A race that some callers win", now.callers.is_some_and(|callers| (1..callers).contains(&now.winners()))),
        ("A race that every caller wins", now.callers.is_some_and(|callers| callers == now.winners())),
    ]);
    rows.collect()
}

fn waiting(now: &Event<'_>, next: Option<&Event<'_>>, suite: Suite) -> Vec<&'static str> {
    let (is_served, is_queue) = (now.served_at.is_some(), suite == Suite::Queue);
    let (sleeps, leaves) = (is_served && !now.is_covered(), now.served_at.as_ref().or(now.cancel_at.as_ref()).unwrap());
    let behind = next.filter(|next| is_queue && next.at < *leaves);
    let rows = that_hold([
        ("Served at once", now.served_at.as_ref() == Some(&now.at)),
        ("Sleeps from an empty bucket", sleeps && now.available.is_zero()),
        ("Sleeps with part of its cost there", sleeps && !now.available.is_zero()),
        ("Sleeps for a request of the whole capacity", sleeps && now.cost == now.capacity),
        ("The bucket fills up again after a sleep", sleeps && next.is_some_and(|next| next.available == next.capacity)),
        ("Arrives later, while another waits", behind.is_some_and(|next| next.at > now.at)),
        ("Waits behind a larger request", behind.is_some_and(|next| next.cost < now.cost)),
        ("Cancelled at the head of the queue", !is_served && now.latest <= *leaves),
        ("Cancelled before its turn", !is_served && now.latest > *leaves),
        ("Cancelled with a caller behind it", !is_served && behind.is_some()),
        ("Cancelled after it was served", is_served && now.cancel_at.is_some()),
    ]);
    rows.collect()
}
