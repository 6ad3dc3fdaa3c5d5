// Connects a limiter to bucketproof. This is the only file to edit.
package main

import "time"

var hello = Hello{
	Name: "go",
	// Those that your limiter has no function for are left out. So is "keys", if key is not used.
	Suites: []string{"step", "validation", "trace", "rewind", "keys", "retune", "race", "acquire", "queue"},
	// Its deliberate limits, such as {"whole_tokens": true, "clock_resolution_ns": 1000000}.
	Traits: Traits{},
}

// newLimiter makes a new limiter that reads the time from now. Clock has fake sleeps and timers.
func newLimiter(quota Quota, now func() time.Time) (Limiter, error) {
	// PLUG IN YOUR LIMITER HERE, in place of the rest of this function. For example:
	//
	//	limiter := mine.New(quota.Capacity, quota.RefillRate, now)
	//	return Limiter{Take: func(key string, cost float64) (Answer, error) {
	//		return Answer{Allowed: limiter.Allow(cost)}, nil
	//	}}, nil
	limiter, err := NewRateLimiter(quota.Capacity, quota.RefillRate, now)
	if err != nil {
		return Limiter{}, err
	}
	limiter.After = Clock.After
	answer := func(decision Decision, err error) (Answer, error) {
		return Answer{
			Allowed:         decision.Allowed,
			TokensAvailable: decision.TokensAvailable,
			TokensRemaining: decision.TokensRemaining,
			TokensConsumed:  decision.TokensConsumed,
			Deficit:         decision.Deficit,
			WaitSeconds:     decision.WaitSeconds,
			CanSatisfy:      decision.CanSatisfy,
			ResetSeconds:    decision.ResetSeconds,
		}, err
	}
	// Each of these may be left out.
	return Limiter{
		Take:    func(key string, cost float64) (Answer, error) { return answer(limiter.Take(key, cost)) },
		Acquire: func(ctx Context, key string, cost float64) error { return limiter.Acquire(ctx, key, cost) },
		Retune:  func(next Quota) error { return limiter.Retune(next.Capacity, next.RefillRate) },
		Step: func(tokens, elapsed, cost float64) (Answer, error) {
			return answer(limiter.Decide(tokens, elapsed, cost))
		},
	}, nil
}

func main() {
	serve(hello, newLimiter)
}
