//! The ready test files. Once written they are the user's, so the manifest does not list them.

macro_rules! example {
    ($path:literal) => {
        include_str!(concat!("../../../examples/", $path))
    };
}

/// A test framework that has a ready test file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Framework {
    /// Python, with pytest
    Pytest,
    /// Node's own test runner
    Node,
    /// Go's own test runner
    Go,
    /// Java, with JUnit 5
    Junit,
}

impl Framework {
    pub fn test_file(self) -> &'static str {
        match self {
            Self::Pytest => "test_bucketproof.py",
            Self::Node => "bucketproof.test.mjs",
            Self::Go => "bucketproof_test.go",
            Self::Junit => "BucketproofTest.java",
        }
    }

    /// Its text, with the import of the sample bucket pointed at the copy beside it.
    pub(super) fn test(self) -> String {
        match self {
            Self::Pytest => {
                example!("exported-tests/pytest/test_bucketproof.py").replace("examples.python.bucket", "sample_bucket")
            }
            Self::Node => example!("exported-tests/node/bucketproof.test.mjs")
                .replace("../../node/bucket.mjs", "./sample-bucket.mjs"),
            Self::Go => example!("exported-tests/go/bucketproof_test.go").to_owned(),
            Self::Junit => example!("exported-tests/junit/BucketproofTest.java").to_owned(),
        }
    }

    /// The files that the test needs until a limiter is plugged in, named so that they hide no module of the user's.
    pub(super) fn companions(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Pytest => &[("sample_bucket.py", example!("python/bucket.py"))],
            Self::Node => &[("sample-bucket.mjs", example!("node/bucket.mjs"))],
            Self::Go => &[("sample_bucket_test.go", example!("go/bucket.go"))],
            Self::Junit => {
                &[("RateLimiter.java", example!("java/RateLimiter.java")), ("Json.java", example!("java/Json.java"))]
            }
        }
    }
}
