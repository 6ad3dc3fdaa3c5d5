//! The libraries, and what is known of each. `.ci/install` and `Cargo.toml` pin these versions.

use bucketproof::internals::app::init::Language;

use crate::third_party::{THROTTLED_PY, ThirdParty, UPSTASH_2_0_8, UPSTASH_2_2_3};

pub const GO_SOURCES: &str = "/usr/share/gocode/src";

pub struct Library {
    /// Also the folder of its adapter, if it has one.
    pub name: &'static str,
    pub release: &'static str,
    pub runs: Runs,
    /// Its design choices.
    pub design: &'static str,
    pub bugs: &'static [Bug],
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
    pub mend: &'static [(&'static str, &'static str)],
}

pub const LIBRARIES: &[Library] = &[
    Library {
        name: "governor",
        release: "governor 0.10.4 (crates.io)",
        runs: Runs::Governor,
        design: "It holds the rate as whole nanoseconds per token, so 300 million a second runs 11% fast. \
                 The time to fill must fit in 64 bits of them.",
        bugs: &[],
    },
    Library {
        name: "limiter",
        release: "limiter 4.1.0 (npm)",
        runs: Runs::Adapter { language: Language::Node, package: "limiter", source: "dist/cjs/TokenBucket.js" },
        design: "A bucket starts empty, and a rate of 0 means no limit. An oversize request leaves the balance stale.",
        bugs: &[],
    },
    Library {
        name: "token-bucket",
        release: "token-bucket 0.4.0 (PyPI)",
        runs: Runs::Adapter { language: Language::Python, package: "token_bucket", source: "storage.py" },
        design: "It takes no lock, and says that threads may race.",
        bugs: &[],
    },
    Library {
        name: "x-time-rate",
        release: "x/time/rate 0.3.0 (Go)",
        runs: Runs::Adapter { language: Language::Go, package: "golang.org/x/time/rate", source: "rate.go" },
        design: "It works in whole nanoseconds, and so admits up to 1 ns early.",
        bugs: &[
            Bug {
                case: "findings/frozen-balance",
                summary: "a frozen bucket loses its balance",
                cause: "At a rate of 0 it spends from the burst size instead of from the balance, which starts at 0. \
                    So the balance reads 0 while tokens are left, and the capacity shrinks for good.",
                fault: "zero-rate-spends-capacity",
                mend: &[("lim.limit == 0 {", "false {"), ("burst: b,", "burst: b, tokens: float64(b),")],
            },
            Bug {
                case: "findings/centuries-to-fill",
                summary: "a bucket that takes over 292 years to fill starts short",
                cause: "A `time.Duration` holds 292 years, and a new bucket starts with what that long would earn. \
                    A longer wait overflows and, on x86-64, lets the request in.",
                fault: "wait-overflows-64-bits",
                mend: &[
                    ("+ delta", "+ delta; if lim.last.IsZero() { tokens = float64(lim.burst) }"),
                    ("seconds := ", "if tokens/float64(limit) > 9.2e9 { return InfDuration }; seconds := "),
                ],
            },
        ],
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
            mend: &[("availableTokens >= tb.capacity {", "availableTokens >= tb.capacity { tb.latestTick = tick")],
        }],
    },
    Library {
        name: "throttled-py",
        release: "throttled-py 3.5.0 (PyPI), in memory",
        runs: Runs::Adapter {
            language: Language::Python,
            package: "throttled",
            source: "rate_limiter/token_bucket.py",
        },
        design: "Its clock and its waits are in whole seconds. It cannot say that a request will never pass.",
        bugs: &[Bug {
            case: "findings/part-tokens",
            summary: "part-tokens are dropped",
            cause: "It rounds each refill down to whole tokens, and moves its timestamp on all the same. At 100 a \
                    minute, a client that asks every second gets 60 a minute. \
                    Its one-second clock does not excuse that.",
            fault: "part-tokens-dropped",
            mend: &[
                ("(math.floor(time_elapsed * rate))", "time_elapsed * rate"),
                ("int(bucket.get(\"tokens\", capacity))", "bucket.get(\"tokens\", capacity)"),
                ("(capacity, tokens, reset_after,", "(capacity, int(tokens), reset_after,"),
            ],
        }],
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
                mend: &[("math.floor(time_elapsed * rate)", "time_elapsed * rate")],
            },
            Bug {
                case: "findings/no-lifetime",
                summary: "a bucket that fills fast limits nothing",
                cause: "The key lives for twice the time to fill, rounded down to seconds. For a bucket that fills \
                    in under half a second that is `EXPIRE 0`, which deletes it.",
                fault: "lifetime-rounds-to-zero",
                mend: &[("math.floor(2 * fill_time)", "math.ceil(2 * fill_time) + 1")],
            },
        ],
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
                    above 0 is denied, yet paid for, and leaves the bucket in debt. Version 2.2.3 does not do this.",
            fault: "denial-charged",
            mend: &[("tokens == 0 and", "tokens < incrementBy and")],
        }],
    },
    Library {
        name: "upstash-new",
        release: "@upstash/ratelimit 2.2.3 (npm), on Redis",
        runs: Runs::Redis(UPSTASH_2_2_3),
        design: "The same.",
        bugs: &[],
    },
];
