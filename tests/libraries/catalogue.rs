//! The libraries, and what is known of each. `.ci/install` and `Cargo.toml` pin these versions.

use bucketproof::init::Language;

pub const GO_SOURCES: &str = "/usr/share/gocode/src";

pub struct Library {
    /// Also the folder of its adapter.
    pub name: &'static str,
    pub release: &'static str,
    pub runs: Runs,
    /// Its design choices.
    pub design: &'static str,
    pub bugs: &'static [Bug],
}

pub enum Runs {
    Governor,
    /// `package` is its folder among the language's installed packages.
    Adapter {
        language: Language,
        package: &'static str,
    },
}

pub struct Bug {
    /// The id of the smallest case that shows it, in `findings/`.
    pub case: &'static str,
    pub summary: &'static str,
    pub cause: &'static str,
    /// The fault that the report must name, where the catalogue has a model of it.
    pub diagnosis: Option<&'static str>,
    /// A file of the package, and the replacements in it that mend the bug.
    pub mend: (&'static str, &'static [(&'static str, &'static str)]),
}

pub const LIBRARIES: &[Library] = &[
    Library {
        name: "governor",
        release: "governor 0.10.4 (crates.io)",
        runs: Runs::Governor,
        design: "It holds the rate as whole nanoseconds per token, so 300 million a second runs 11% fast. The time to fill must fit in 64 bits of them.",
        bugs: &[],
    },
    Library {
        name: "limiter",
        release: "limiter 4.1.0 (npm)",
        runs: Runs::Adapter { language: Language::Node, package: "limiter" },
        design: "A bucket starts empty, and a rate of 0 means no limit. An oversize request leaves the balance stale.",
        bugs: &[],
    },
    Library {
        name: "token-bucket",
        release: "token-bucket 0.4.0 (PyPI)",
        runs: Runs::Adapter { language: Language::Python, package: "token_bucket" },
        design: "It takes no lock, and says that threads may race.",
        bugs: &[],
    },
    Library {
        name: "x-time-rate",
        release: "x/time/rate 0.3.0 (Go)",
        runs: Runs::Adapter { language: Language::Go, package: "golang.org/x/time/rate" },
        design: "It works in whole nanoseconds, and so admits up to 1 ns early.",
        bugs: &[
            Bug {
                case: "findings/frozen-balance",
                summary: "a frozen bucket loses its balance",
                cause: "At a rate of 0 it spends from the burst size instead of from the balance, which starts at 0. \
                    So the balance reads 0 while tokens are left, and the capacity shrinks for good.",
                diagnosis: None,
                mend: ("rate.go", &[("lim.limit == 0 {", "false {"), ("burst: b,", "burst: b, tokens: float64(b),")]),
            },
            Bug {
                case: "findings/endless-wait",
                summary: "a wait of over 292 years counts as none",
                cause: "The wait overflows 64 bits of nanoseconds and, on x86-64, turns negative, so the request is let in.",
                diagnosis: None,
                mend: (
                    "rate.go",
                    &[(
                        "seconds := tokens /",
                        "if tokens/float64(limit) > 9.2e9 { return InfDuration }\nseconds := tokens /",
                    )],
                ),
            },
        ],
    },
    Library {
        name: "juju-ratelimit",
        release: "juju/ratelimit 1.0.1 (Go)",
        runs: Runs::Adapter { language: Language::Go, package: "github.com/juju/ratelimit" },
        design: "Whole tokens arrive on a tick, at a rate that is within 1% of the one asked for. It refuses a tick of over 292 years.",
        bugs: &[Bug {
            case: "findings/burst-after-idle",
            summary: "a double burst after an idle time",
            cause: "While the bucket is full it does not note the time. The next call after a spend is credited \
                    with the whole idle time, so up to twice the capacity gets through at one instant.",
            diagnosis: None,
            mend: (
                "ratelimit.go",
                &[("availableTokens >= tb.capacity {", "availableTokens >= tb.capacity { tb.latestTick = tick")],
            ),
        }],
    },
    Library {
        name: "throttled-py",
        release: "throttled-py 3.5.0 (PyPI)",
        runs: Runs::Adapter { language: Language::Python, package: "throttled" },
        design: "Its clock and its waits are in whole seconds. It cannot say that a request will never pass.",
        bugs: &[Bug {
            case: "findings/part-tokens",
            summary: "part-tokens are dropped",
            cause: "It rounds each refill down to whole tokens, and moves its timestamp on all the same. At 100 a \
                    minute, a client that asks every second gets 60 a minute. Its one-second clock does not excuse that.",
            diagnosis: None,
            mend: (
                "rate_limiter/token_bucket.py",
                &[
                    ("(math.floor(time_elapsed * rate))", "time_elapsed * rate"),
                    ("int(bucket.get(\"tokens\", capacity))", "bucket.get(\"tokens\", capacity)"),
                    ("(capacity, tokens, reset_after,", "(capacity, int(tokens), reset_after,"),
                ],
            ),
        }],
    },
];
