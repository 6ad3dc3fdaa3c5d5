//! The libraries, and what is known of each. `.ci/install` and `Cargo.toml` pin these versions.

use bucketproof::internals::app::init::Language;

use crate::third_party::{THROTTLED_PY, ThirdParty, UPSTASH_2_0_8, UPSTASH_2_2_3};

pub const JARS: &str = "/usr/share/java";
pub const GO_SOURCES: &str = "/usr/share/gocode/src";

/// Replacements in a source file.
pub type Edits = &'static [(&'static str, &'static str)];

pub struct Library {
    /// Also the folder of its adapter, if it has one.
    pub name: &'static str,
    pub release: &'static str,
    pub runs: Runs,
    /// Its design choices.
    pub design: &'static str,
    pub bugs: &'static [Bug],
    /// What puts it on the fake clock, if only a change to its source can.
    pub rewiring: Edits,
    /// Bugs in its waiting path, each to be planted in a copy.
    pub planted: &'static [Edits],
}

pub enum Runs {
    Governor,
    /// `package` is its folder among the language's installed packages, and `source` the file there with its rule.
    Adapter {
        language: Language,
        package: &'static str,
        source: &'static str,
    },
    Redis(ThirdParty),
}

pub struct Bug {
    /// The id of the smallest case that shows it, in `findings/`.
    pub case: &'static str,
    pub summary: &'static str,
    pub cause: &'static str,
    /// The fault that it is an instance of.
    pub fault: &'static str,
    /// The replacements in the library's source that mend it.
    pub mend: Edits,
    /// Where it stands upstream.
    pub upstream: &'static str,
}

const PLAIN: Library =
    Library { name: "", release: "", runs: Runs::Governor, design: "", bugs: &[], rewiring: &[], planted: &[] };
const X_TIME_RATE: Runs =
    Runs::Adapter { language: Language::Go, package: "golang.org/x/time/rate", source: "rate.go" };
const NOT_FIXED: &str = "not fixed in 3.5.0, the newest release";

pub const LIBRARIES: &[Library] = &[
    Library {
        name: "governor",
        release: "governor 0.10.4 (crates.io)",
        runs: Runs::Governor,
        design: "It holds the rate as whole nanoseconds per token, so 300 million a second runs 11% fast. \
                 The time to fill must fit in 64 bits of them.",
        ..PLAIN
    },
    Library {
        name: "limiter",
        release: "limiter 4.1.0 (npm)",
        runs: Runs::Adapter { language: Language::Node, package: "limiter", source: "dist/cjs/TokenBucket.js" },
        design: "A rate of 0 means no limit. An oversize request leaves the balance stale. A waiter cannot be cancelled.",
        planted: &[
            &[("this.requests.run(async", "((unqueued) => unqueued())(async")],
            &[("1, this.getWaitTime(count))", "1, 2 * this.getWaitTime(count))")],
        ],
        ..PLAIN
    },
    Library {
        name: "token-bucket",
        release: "token-bucket 0.4.0 (PyPI)",
        runs: Runs::Adapter { language: Language::Python, package: "token_bucket", source: "storage.py" },
        design: "It takes no lock, and says that threads may race.",
        ..PLAIN
    },
    Library {
        name: "x-time-rate",
        release: "x/time/rate 0.3.0 (Go)",
        runs: X_TIME_RATE,
        design: "It works in whole nanoseconds, and so admits up to 1 ns early.",
        planted: &[&[("r.lim.tokens = tokens", "")]],
        bugs: &[
            Bug {
                case: "findings/frozen-balance",
                summary: "a frozen bucket loses its balance",
                cause: "At a rate of 0 it spends from the burst size instead of from the balance, which starts at 0. \
                    So the balance reads 0 while tokens are left, and the capacity shrinks for good.",
                fault: "zero-rate-spends-capacity",
                upstream: "fixed in 0.7.0",
                mend: &[("lim.limit == 0 {", "false {"), ("burst: b,", "burst: b, tokens: float64(b),")],
            },
            Bug {
                case: "findings/centuries-to-fill",
                summary: "a bucket that takes over 292 years to fill starts short",
                cause: "A `time.Duration` holds 292 years, and a new bucket starts with what that long would earn. \
                    A longer wait overflows and, on x86-64, lets the request in.",
                fault: "wait-overflows-64-bits",
                upstream: "fixed in 0.10.0",
                mend: &[
                    ("+ delta", "+ delta; if lim.last.IsZero() { tokens = float64(lim.burst) }"),
                    ("seconds := ", "if tokens/float64(limit) > 9.2e9 { return InfDuration }; seconds := "),
                ],
            },
        ],
        ..PLAIN
    },
    Library {
        name: "x-time-rate-wait",
        release: "x/time/rate 0.3.0 (Go), `Wait`",
        runs: X_TIME_RATE,
        design: "`Wait` reads the real clock, so it is checked in a copy whose clock and timer are replaced.",
        rewiring: &[
            ("time.Now()", "now()"),
            ("timer := time.NewTimer(d)", ""),
            ("timer.C, timer.Stop", "after(d), func() bool { return true }"),
            (
                "type Limit float64",
                "type Limit float64\nvar now func() time.Time\nvar after func(time.Duration) <-chan time.Time",
            ),
        ],
        planted: &[&[("\tr.Cancel()", "")], &[("newTimer(delay)", "newTimer(delay / 2)")]],
        ..PLAIN
    },
    Library {
        name: "guava",
        release: "Guava 31.1 (Java)",
        runs: Runs::Adapter {
            language: Language::Java,
            package: "guava.jar",
            source: "com/google/common/util/concurrent/RateLimiter.class",
        },
        design: "It starts empty, and lends: a request is served at once, and the next one waits for it. \
                 It cuts each wait to whole microseconds, so it runs fast: by up to 1% at 10,000 a second, and more above that.",
        // The sleep is `max(due - now, 0)`.
        planted: &[&[("\0\x03max", "\0\x03min")]],
        ..PLAIN
    },
    Library {
        name: "botocore",
        release: "botocore 1.45.11 (PyPI)",
        runs: Runs::Adapter { language: Language::Python, package: "botocore", source: "retries/bucket.py" },
        design: "It starts empty. It ties its capacity to its rate, which the adapter undoes.",
        planted: &[
            &[("while sleep_amount > 0:", "while False:")],
            &[(
                "            self._current_capacity -= amount\n            return True\n\n",
                "            return True\n\n",
            )],
        ],
        ..PLAIN
    },
    Library {
        name: "aiolimiter",
        release: "aiolimiter 1.3.0 (PyPI)",
        runs: Runs::Adapter { language: Language::Python, package: "aiolimiter", source: "leakybucket.py" },
        design: "Its smallest waiter goes first, so a large one can be starved, as its documentation warns.",
        planted: &[&[("_rate_per_sec * needed)", "_rate_per_sec * amount)")]],
        ..PLAIN
    },
    Library {
        name: "juju-ratelimit",
        release: "juju/ratelimit 1.0.1 (Go)",
        runs: Runs::Adapter { language: Language::Go, package: "github.com/juju/ratelimit", source: "ratelimit.go" },
        design: "Whole tokens arrive on a tick, at a rate that is within 1% of the one asked for. \
                 It refuses a tick of over 292 years.",
        bugs: &[Bug {
            case: "findings/burst-after-idle",
            summary: "a double burst after an idle time",
            cause: "While the bucket is full it does not note the time. The next call after a spend is credited \
                    with the whole idle time, so up to twice the capacity gets through at one instant.",
            fault: "timestamp-stalls-when-full",
            upstream: "fixed in 1.0.2",
            mend: &[("availableTokens >= tb.capacity {", "availableTokens >= tb.capacity { tb.latestTick = tick")],
        }],
        ..PLAIN
    },
    Library {
        name: "throttled-py",
        release: "throttled-py 3.5.0 (PyPI), in memory",
        runs: Runs::Adapter {
            language: Language::Python,
            package: "throttled",
            source: "rate_limiter/token_bucket.py",
        },
        design: "Its clock and its waits are in whole seconds. It cannot say that a request will never pass. \
                 By default it remembers 1,024 keys.",
        bugs: &[Bug {
            case: "findings/part-tokens",
            summary: "part-tokens are dropped",
            cause: "It rounds each refill down to whole tokens, and moves its timestamp on all the same. At 100 a \
                    minute, a client that asks every second gets 60 a minute. \
                    Its one-second clock does not excuse that.",
            fault: "part-tokens-dropped",
            upstream: NOT_FIXED,
            mend: &[
                ("(math.floor(time_elapsed * rate))", "time_elapsed * rate"),
                ("int(bucket.get(\"tokens\", capacity))", "bucket.get(\"tokens\", capacity)"),
                ("(capacity, tokens, reset_after,", "(capacity, int(tokens), reset_after,"),
            ],
        }],
        ..PLAIN
    },
    Library {
        name: "throttled-py-lua",
        release: "throttled-py 3.5.0 (PyPI), on Redis",
        runs: Runs::Redis(THROTTLED_PY),
        design: "It reads the server's clock in whole seconds.",
        bugs: &[
            Bug {
                case: "findings/part-tokens",
                summary: "part-tokens are dropped",
                cause: "The script rounds each refill down, as the in-memory store does.",
                fault: "part-tokens-dropped",
                upstream: NOT_FIXED,
                mend: &[("math.floor(time_elapsed * rate)", "time_elapsed * rate")],
            },
            Bug {
                case: "findings/no-lifetime",
                summary: "a bucket that fills fast limits nothing",
                cause: "The key lives for twice the time to fill, rounded down to seconds. For a bucket that fills \
                    in under half a second that is `EXPIRE 0`, which deletes it.",
                fault: "lifetime-rounds-to-zero",
                upstream: NOT_FIXED,
                mend: &[("math.floor(2 * fill_time)", "math.ceil(2 * fill_time) + 1")],
            },
        ],
        ..PLAIN
    },
    Library {
        name: "upstash-old",
        release: "@upstash/ratelimit 2.0.8 (npm), on Redis",
        runs: Runs::Redis(UPSTASH_2_0_8),
        design: "Tokens arrive once an interval, on the caller's millisecond clock. Its reset time is no wait.",
        bugs: &[Bug {
            case: "findings/denial-charged",
            summary: "a denied request is charged",
            cause: "The script holds back only at a balance of exactly 0. A request that costs more than a balance \
                    above 0 is denied, yet paid for, and leaves the bucket in debt.",
            fault: "denial-charged",
            upstream: "fixed in 2.2.0",
            mend: &[("tokens == 0 and", "tokens < incrementBy and")],
        }],
        ..PLAIN
    },
    Library {
        name: "upstash-new",
        release: "@upstash/ratelimit 2.2.3 (npm), on Redis",
        runs: Runs::Redis(UPSTASH_2_2_3),
        design: "The same.",
        ..PLAIN
    },
];
