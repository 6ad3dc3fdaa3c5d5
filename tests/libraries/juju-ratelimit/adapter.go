package main

import (
	"math"
	"time"

	"github.com/juju/ratelimit"
)

type clock func() time.Time

func (c clock) Now() time.Time      { return c() }
func (c clock) Sleep(time.Duration) {}

func newLimiter(quota Quota, now func() time.Time) (Limiter, error) {
	if 1e9/quota.RefillRate > math.MaxInt64 {
		return Limiter{}, Unsupported("the time per token does not fit in a time.Duration")
	}
	bucket := ratelimit.NewBucketWithRateAndClock(quota.RefillRate, int64(quota.Capacity), clock(now))
	// The balance is not reported: asking for it changes the bucket.
	return Limiter{Take: func(_ string, cost float64) (Answer, error) {
		_, allowed := bucket.TakeMaxDuration(int64(cost), 0)
		return Answer{Allowed: allowed}, nil
	}}, nil
}

func main() {
	serve(Hello{
		Name:   "juju/ratelimit",
		Suites: []string{"trace", "race"},
		Traits: Traits{"whole_tokens": true, "zero_rate": false, "refill": "ticked", "rate_tolerance": 0.01},
	}, newLimiter)
}
