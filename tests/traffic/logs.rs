use bucketproof::internals::traffic::{Error, Log, LogOptions, Sizing, TimeUnit, Traffic, size};

pub fn read(text: &str, options: &LogOptions) -> Result<Sizing, Error> {
    size(Traffic::Log(Log::new(text.as_bytes(), options)?), &"2".parse().unwrap(), &[], u64::MAX)
}

/// Requests, tokens, duration, and the capacity needed at 2 tokens a second.
#[track_caller]
fn gist(text: &str, options: &LogOptions) -> (u64, f64, f64, f64) {
    let Sizing { least, traffic, .. } = read(text, options).unwrap_or_else(|error| panic!("{error}\n{text}"));
    (traffic.requests, traffic.tokens, traffic.duration_s, least.capacity)
}

/// A cost of 4 at 0 s, 1 at 0.5 s and 2.5 at 1 s.
const USUAL: (u64, f64, f64, f64) = (3, 7.5, 1.0, 5.5);

#[test]
fn one_log_in_many_spellings() {
    for text in [
        "time,cost\n0,4\n0.5,1\n1,2.5\n",
        "0,4\n0.5,1\n1,2.5",
        "time,cost\r0,4\r0.5,1\r1,2.5\r",
        "\u{feff}\"Cost\",\"Timestamp\"\r\n\"4\",\"0\"\r\n\r\n,\r\n 1 , 5e-1 \r\n2.5,1\r\n",
        "Requests, by time\nDate:;2025-01-31\n\nTime (s);Path;Weight\n0;/a,b;4\n0,5;\"x;\ny\";\n1;/;2,5\n",
        "My log\n-1\t4\n-0.5\t1\n0\t2.5\n",
        "# exported\nts|tokens\n1700000000.1|4\n1700000000.6|1\nts|tokens\n1700000001.1|2.5\n",
        "timestamp_ms,response_time,cost\n1700000000000,9,4\n1700000000500,9,1\n1700000001000,9,2.5\n",
        "time,cost\n2025-01-31T23:59:59.5Z,4\n2025-02-01 01:00:00+01:00,1\n2025-02-01 00:00:00.5 UTC,2.5\n",
        "2025-01-31 12:00:00,4\n2025-01-31 12:00:00.500,1\n2025-01-31t12:00:01,2.5\n",
        "time,cost\n1,2.5\n0.5,1\n0,4\n",
        "time,amount\n0,4\n0.5,1\n1,2.5\n",
        "time,user,cost\n0,ann,4\n0.5,ann,1\n1,ann,2.5\n",
        "date,time,cost\n2025-01-31,23:59:59.5,4\n2025-02-01,00:00:00,1\n2025-02-01,00:00:00.5,2.5\n",
        "date,ts,cost\n2025-01-31,1738324800,4\n2025-01-31,1738324800.5,1\n2025-01-31,1738324801,2.5\n",
        "seen;cost\n2025-01-31T12:00:00.0000000001Z;4\n2025-01-31T12:00:00,5Z;1\n2025-01-31T12:00:01.0000000001Z;2.5\n",
        "[31/Jan/2025:13:00:00 +0100],4\n31/Jan/2025:12:00:00.500 +0000,1\n31/Jan/2025:12:00:01 +0000,2.5\n",
        "[{\"time\":0,\"cost\":4},{\"time\":0.5},{\"time\":1,\"Cost\":2.5}]",
        "[\n  {\n    \"time\": 0,\n    \"cost\": 4\n  },\n  {\"time\": 0.5},\n  {\"time\": 1, \"cost\": 2.5}\n]\n",
        "{\"time\":0,\"cost\":4}\n\n{\"time\":\"0.5\",\"cost\":null}\r\n{\"cost\":\"2.5\",\"time\":1}",
        "\u{feff}{\"@timestamp\":\"2025-01-31T12:00:00.5Z\"}\n{\"@timestamp\":\"2025-01-31T12:00:00Z\",\"requestCount\":4}\n\
         {\"@timestamp\":\"2025-01-31T07:00:01-05:00\",\"requestCount\":2.5}\n",
    ] {
        assert_eq!(gist(text, &LogOptions::default()), USUAL, "{text}");
    }
}

#[test]
fn the_cost_is_optional() {
    for text in ["0\n0.5\n0.5", "seen\n0\n0,5\n0,5", "time,bytes\n0,9\n0.5,9\n0.5,9", "/a,0\n/b,0.5\n/c,0.5"] {
        assert_eq!(gist(text, &LogOptions::default()), (3, 3.0, 0.5, 2.0), "{text}");
    }
}

#[test]
fn flags_settle_what_the_log_leaves_open() {
    let columns = |time: &str, cost: &str| LogOptions {
        time_column: Some(time.to_owned()),
        cost_column: Some(cost.to_owned()),
        ..LogOptions::default()
    };
    assert_eq!(gist("time,seen,kb\n7,0,4\n7,0.5,1\n7,1,2.5", &columns("Seen", "kb")), USUAL);
    assert_eq!(gist("4,200,0\n1,200,0.5\n2.5,200,1", &columns("3", "1")), USUAL);
    assert_eq!(gist("{\"a\":0,\"b\":4}\n{\"a\":0.5}\n{\"a\":1,\"b\":2.5}", &columns("a", "b")), USUAL);
    assert_eq!(gist("time,cost\n0,4", &columns("time", "none")).1, 1.0);
    let microseconds = LogOptions { time_unit: Some(TimeUnit::Us), ..LogOptions::default() };
    assert_eq!(gist("0,4\n500000,1\n1000000,2.5", &microseconds), USUAL);
    let comma = LogOptions { decimal_comma: true, ..LogOptions::default() };
    assert_eq!(gist("0;4\n0,500;1\n1,000;2,500", &comma), USUAL);
    assert_eq!(gist("0,5\n1,5", &comma), (2, 2.0, 1.0, 1.0));
}

#[test]
fn times_keep_the_digits_that_a_double_would_lose() {
    assert_eq!(gist("1700000000.000000001\n1700000000.500000000", &LogOptions::default()).3, 1.000000002);
    assert_eq!(gist("{\"t\":1700000000.0000000001}\n{\"t\":1700000000.5}", &LogOptions::default()).3, 1.0000000002);
}

#[test]
fn costs_are_fractions_only_while_that_stays_cheap() {
    let tokens = |rows: String| gist(&format!("time,cost\n{rows}"), &LogOptions::default()).1;
    let thirds = format!("0,{}\n", 1.0 / 3.0).repeat(3);
    assert_eq!(tokens(thirds.clone()), 1.0);
    // Each pair adds up to 1, and together their denominators leave no room for a 3.
    let pairs = [(1, 997), (996, 997), (1, 991), (990, 991), (1, 983), (982, 983)];
    let rows = pairs.map(|(p, q)| format!("0,{}\n", f64::from(p) / f64::from(q))).concat();
    assert_eq!(tokens(rows + &thirds), 4f64.next_down());
}

#[test]
fn a_row_far_out_of_place_is_named() {
    let rows: String = (1..=100_001).map(|at| format!("{at}\n")).collect();
    assert_eq!(gist(&format!("{rows}1.25\n"), &LogOptions::default()).3, 1.5);
    let error = read(&format!("{rows}0\n"), &LogOptions::default()).unwrap_err().to_string();
    assert!(error.starts_with("line 100002: it is earlier than line 1,"), "{error}");
}

#[test]
fn a_long_log_may_have_its_newest_row_first() {
    let rows: String = (0..120_000).rev().map(|at| format!("{at}\n")).collect();
    assert_eq!(gist(&rows, &LogOptions::default()), (120_000, 120_000.0, 119_999.0, 1.0));
}

#[test]
fn a_cost_that_first_comes_late_in_json_is_read() {
    let rows: String = (0..500).map(|at| format!("{{\"time\":{at}}}\n")).collect();
    assert_eq!(gist(&format!("{rows}{{\"time\":500,\"cost\":9}}"), &LogOptions::default()).3, 9.0);
}

#[test]
fn access_logs_of_nginx_and_apache() {
    let common =
        |second| format!("::1 - frank [31/Jan/2025:12:00:0{second} +0100] \"GET /a\\\"b?c=1,2 HTTP/1.1\" 200 -");
    for (before, after) in [("", ""), ("", " \"-\" \"curl; 8|x\""), ("shop.example:443 ", " \"-\" \"a b\" \"-\"")] {
        let text = [0, 0, 2].map(|second| format!("{before}{}{after}\n", common(second))).concat();
        assert_eq!(gist(&text, &LogOptions::default()), (3, 3.0, 2.0, 2.0), "{text}");
    }
}

#[test]
fn an_endless_row_is_refused() {
    for start in ["time\n0\n\"", "{\"time\":0}\n\n"] {
        let endless = std::io::Read::chain(start.as_bytes(), std::io::repeat(b'1'));
        let error = Log::new(endless, &LogOptions::default()).err().unwrap();
        assert_eq!(error.to_string(), "line 3: the row is over the limit of 1 MiB");
    }
}

#[test]
fn what_could_be_misread_is_refused() {
    let messages = [
        "",
        "time,cost\n",
        "hello",
        "t\0i\0m\0e\0",
        "time\n1700000000000\n",
        "time\n1700000000000000000\n",
        "time;cost\n1,500;1\n",
        "time;cost\n1.234,5;1\n",
        "time,cost\n0,1\n0,5,1\n",
        "0,5\n1\n",
        "0,200,1\n",
        "seen,kb\n0,1\n",
        "time,cost\r\n\r\n0,1\r\nsoon,1\r\n",
        "time,cost\n0,1\n,1\n",
        "time,cost\n0,0\n",
        "time,cost\n#N/A,1\n1,1\n",
        "n/a,4\n1,1\n",
        "Export\n{\"time\":0}",
        "time\n01/02/2025 10:00\n",
        "time\n2025-02-30T10:00:00Z\n",
        "time\n2025-01-31T10:00:00Z\n2025-01-31T10:00:00\n",
        "time\n2025-01-31T10:00:00Z\n5\n",
        "time,path\n0,\"/a\n1,/b\n",
        "time\n0\n\u{1b}[2J\n",
        "[{\"time\":0},",
        "{\"status\":200}",
        "{\"time\":0}\n{\"cost\":1}",
        "{\"time\":0}\n{\"time\":",
        "{\"time\":0,\"cost\":true}",
    ]
    .map(|text| format!("{text:?}\n  {}\n", read(text, &LogOptions::default()).expect_err(text)));
    insta::assert_snapshot!(messages.concat());
}
