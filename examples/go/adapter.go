// Connects a limiter to bucketproof. This is the only file to edit.
package main

import "time"

var hello = Hello{
	Name: "go-sample",
	// Keep the suites that your limiter can take. Most take "trace" alone.
	Suites: []string{"step", "validation", "trace", "rewind", "keys", "retune", "race"},
	// Its deliberate limits, such as {"whole_tokens": true, "clock_resolution_ns": 1000000}.
	Traits: Traits{},
}

// newLimiter makes a new, full limiter that reads the time from now.
func newLimiter(quota Quota, now func() time.Time) (Limiter, error) {
	// PLUG IN YOUR LIMITER HERE, in place of the rest of this function. For example:
	//
	//	limiter := mine.New(quota.Capacity, quota.RefillRate, now)
	//	return Limiter{Take: func(key string, cost float64) (Answer, error) {
	//		return Answer{Allowed: limiter.Allow(cost)}, nil
	//	}}, nil
	limiter, err := NewRateLimiter(quota.Capacity, quota.RefillRate, now)
	answer := func(decision Decision, err error) (Answer, error) {
		return Answer{
			Allowed:         decision.Allowed,
			TokensAvailable: decision.TokensAvailable,
			TokensRemaining: decision.TokensRemaining,
			TokensConsumed:  decision.TokensConsumed,
			Deficit:         decision.Deficit,
			WaitSeconds:     decision.WaitSeconds,
			CanSatisfy:      decision.CanSatisfy,
		}, err
	}
	return Limiter{
		Take: func(key string, cost float64) (Answer, error) { return answer(limiter.Take(key, cost)) },
		// Only for the retune suite.
		Retune: func(next Quota) error { return limiter.Retune(next.Capacity, next.RefillRate) },
		// Only for the step and validation suites.
		Step: func(tokens, elapsed, cost float64) (Answer, error) {
			return answer(limiter.Decide(tokens, elapsed, cost))
		},
	}, err
}

func main() {
	serve(hello, newLimiter)
}
