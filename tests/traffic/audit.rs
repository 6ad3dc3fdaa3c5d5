//! `audit`, on logs whose verdict is plain.

use bucketproof::Positive;
use bucketproof::internals::traffic::{Audit, AuditOptions, Choice, Error, LogOptions, OtherStatuses, audit};

pub fn judge(text: &str, capacity: f64, rate: &str, options: &AuditOptions) -> Result<Audit, Error> {
    let reading = LogOptions { key_column: text.contains(",key,").then(|| "key".to_owned()), ..LogOptions::default() };
    audit(text.as_bytes(), Positive::new(capacity).unwrap(), &rate.parse().unwrap(), &reading, options)
}

/// Over-admissions and wrong denials, at a capacity of 2 and a token every 10 s.
fn violations(text: &str, options: &AuditOptions) -> Result<(u64, u64), Option<Choice>> {
    let audit = judge(text, 2.0, "6/min", options).map_err(|error| error.doubt.map(|doubt| doubt.choice))?;
    Ok((audit.over_admissions, audit.wrong_denials))
}

#[test]
fn decisions_in_many_spellings() {
    for (name, yes, no) in [
        ("allowed", "true", "FALSE"),
        ("decision", "Allow", "deny"),
        ("status", "304.0", "429"),
        ("rate_limited", "0", "1"),
    ] {
        let text = format!("time,{name}\n0,{yes}\n0,{yes}\n0,{yes}\n60,{no}");
        assert_eq!(violations(&text, &AuditOptions::default()), Ok((1, 1)), "{text}");
    }
    assert_eq!(violations("time,allowed\n0,maybe", &AuditOptions::default()), Err(None));
    assert_eq!(violations("time,allowed,status\n0,1,200", &AuditOptions::default()), Err(Some(Choice::DecisionColumn)));
}

#[test]
fn an_opening_denial_is_fine_unless_a_burst_follows() {
    let after_denial = |rows| violations(&format!("time,allowed\n0,no\n{rows}"), &AuditOptions::default());
    assert_eq!(after_denial("2,yes\n"), Ok((0, 0)));
    assert_eq!(after_denial("2,yes\n2,yes"), Ok((1, 0)));
}

#[test]
fn error_statuses_stop_the_run_only_where_they_matter() {
    let with = |rows: &str, other_statuses| {
        violations(&format!("time,status\n{rows}"), &AuditOptions { other_statuses, ..AuditOptions::default() })
    };
    let (may_be_over, may_have_drained) = ("0,200\n0,401\n0,200", "0,200\n60,500\n60,500\n62,429");
    assert_eq!(with(may_be_over, None), Err(Some(Choice::OtherStatuses)));
    assert_eq!(with(may_be_over, Some(OtherStatuses::Admitted)), Ok((1, 0)));
    assert_eq!(with(may_be_over, Some(OtherStatuses::Unknown)), Ok((0, 0)));
    assert_eq!(with(may_have_drained, None), Ok((0, 0)));
    assert_eq!(with(may_have_drained, Some(OtherStatuses::Skipped)), Ok((0, 1)));
    assert_eq!(with("0,401", None), Err(Some(Choice::OtherStatuses)));
}

#[test]
fn times_cut_to_the_minute_are_no_violation() {
    let text = format!("time,allowed\n{}", "2025-01-31 12:00,yes\n".repeat(7));
    assert_eq!(violations(&text, &AuditOptions::default()), Ok((0, 0)));
}

/// nginx's own sums, in thousandths of a request, for a client that polls every 70 ms for two hours.
#[test]
fn what_nginx_rounds_away_is_no_violation() {
    for per_minute in [1, 100] {
        let (mut excess, mut last, mut text) = (0i64, 0, "msec,status\n".to_owned());
        for now in (0..7_200_000).step_by(70) {
            let next = (excess - per_minute * 1000 / 60 * (now - last) / 1000 + 1000).max(0);
            if next <= 19_000 {
                (excess, last) = (next, now);
            }
            text += &format!("{}.{:03},{}\n", now / 1000, now % 1000, if next <= 19_000 { 200 } else { 429 });
        }
        let options = AuditOptions { nginx: true, ..AuditOptions::default() };
        assert!(judge(&text, 20.0, &format!("{per_minute}/min"), &options).unwrap().passed);
    }
}

#[test]
fn a_failure_gives_a_quota_that_the_log_fits() {
    let (mut balance, mut text) = (30.0f64, "time,allowed\n".to_owned());
    for step in 0..3000 {
        // A rest of a minute, now and then, fills the bucket.
        balance = (balance + 2.5 * if step % 1000 == 0 { 60.0 } else { 0.031 }).min(30.0);
        text += &format!("{:.3},{}\n", f64::from(step) * 0.031 + f64::from(step / 1000) * 59.969, balance >= 1.0);
        balance -= f64::from(balance >= 1.0);
    }
    for (capacity, rate) in
        [(20.0, "150/min"), (40.0, "150/min"), (30.0, "100/min"), (30.0, "200/min"), (20.0, "200/min")]
    {
        let audit = judge(&text, capacity, rate, &AuditOptions::default()).unwrap();
        let fits: Vec<_> = audit.fits.iter().map(|fit| (fit.capacity.get(), fit.rate.as_str())).collect();
        assert_eq!((audit.passed, fits), (false, vec![(30.0, "150/min")]), "{capacity} at {rate}");
    }
}

#[test]
fn a_key_that_was_forgotten_is_still_judged() {
    let others: String = (0..30_000).map(|at| format!("{},k{at},yes\n", 1 + at / 10)).collect();
    let text =
        format!("time,key,allowed\n{}{others}3001,old,no\n3001,k29999,yes\n3001,k29999,yes", "0,old,yes\n".repeat(3));
    let audit = judge(&text, 2.0, "6/min", &AuditOptions::default()).unwrap();
    let found: Vec<_> =
        audit.findings.iter().map(|found| (found.key.as_deref().unwrap(), found.proof.tokens)).collect();
    assert_eq!(found, [("old", 3.0), ("old", 0.0), ("k29999", 3.0)]);
}
