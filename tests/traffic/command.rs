use crate::support::{Ran, run};

const LOG: &str = "time,cost
2025-01-31T12:00:00Z,4
2025-01-31T12:00:00.5Z,1
2025-01-31T12:00:01Z,3
2025-01-31T12:00:30Z,2
";

const DECISIONS: &str = "time,tenant,status
2025-01-31T12:00:00.120Z,acme,200
2025-01-31T12:00:00.310Z,acme,200
2025-01-31T12:00:00.480Z,zeta,200
2025-01-31T12:00:00.520Z,acme,200
2025-01-31T12:00:00.770Z,acme,429
2025-01-31T12:00:09.250Z,zeta,200
";

fn bucketproof(args: &str) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("requests.csv"), LOG).unwrap();
    std::fs::write(folder.path().join("gateway.csv"), DECISIONS).unwrap();
    run(folder.path(), args.split(' '))
}

#[test]
fn simulate_a_log() {
    insta::assert_snapshot!(bucketproof("simulate --capacity 3 --rate 100/min requests.csv").transcript());
}

#[test]
fn simulate_a_pattern() {
    let ran = bucketproof("simulate --capacity 20 --rate 100/min --pattern bursts --burst 30 --every 15s");
    insta::assert_snapshot!(ran.transcript());
}

#[test]
fn size_a_log() {
    insta::assert_snapshot!(bucketproof("size --rate 100/min requests.csv").transcript());
}

#[test]
fn a_log_of_many_clients() {
    let transcripts = [
        "audit --capacity 2 --rate 30/min gateway.csv",
        "audit --capacity 2 --rate 30/min --key-column tenant gateway.csv",
        "audit --capacity 2 --rate 30/min --key-column tenant --format json gateway.csv",
        "audit --capacity 3 --rate 30/min --key-column tenant --decision-column status --jitter 0 gateway.csv",
        "audit --capacity 9 --rate 20/s --key-column tenant --jitter 5ms gateway.csv",
        "size --rate 30/min --key-column tenant gateway.csv",
        "simulate --capacity 2 --rate 30/min --key-column tenant gateway.csv",
    ];
    insta::assert_snapshot!(
        transcripts.map(|args| format!("$ {args}\n{}\n\n", bucketproof(args).transcript())).concat()
    );
}

#[test]
fn json() {
    let simulation = bucketproof("simulate --capacity 5 --rate 1 --format json requests.csv").exits(0);
    let sizing = bucketproof("size --rate 1 --range 0..120/min --steps 2 --format json requests.csv").exits(0);
    insta::assert_snapshot!(simulation.stdout + &sizing.stdout);
}

#[test]
fn flags_that_make_no_sense_are_refused() {
    for (args, cause) in [
        ("size --rate 1/month requests.csv", "is no rate"),
        ("size --rate 1 --pattern obedient", "nothing to size"),
        ("size --rate 1 --pattern steady requests.csv", "cannot be used with"),
        ("size --rate 1 --pattern steady --decimal-comma", "cannot be used with"),
        ("size --rate 1 --pattern steady --burst 5", "for the bursts pattern"),
        ("size --rate 0 --pattern steady", "--arrivals"),
        ("size --rate 1 --duration 5", "--pattern"),
        ("size --rate 1 --cost-column kb requests.csv", "its columns are time, cost"),
        ("simulate --capacity -1 --rate 1 requests.csv", "must be above 0"),
        ("simulate --capacity 1 --rate 1", "no requests"),
    ] {
        let ran = bucketproof(args).exits(2);
        assert!(ran.stderr.contains(cause), "{args}: {}", ran.stderr);
    }
}
