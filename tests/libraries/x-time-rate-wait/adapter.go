package main

import (
	"time"
	_ "unsafe" // for linkname

	"golang.org/x/time/rate"
)

// WaitN reads the real clock, so the tests make a copy in which these two stand in for package time.

//go:linkname packageNow golang.org/x/time/rate.now
var packageNow func() time.Time

//go:linkname packageAfter golang.org/x/time/rate.after
var packageAfter func(time.Duration) <-chan time.Time

func newLimiter(quota Quota, now func() time.Time) (Limiter, error) {
	packageNow, packageAfter = now, Clock.After
	limiter := rate.NewLimiter(rate.Limit(quota.RefillRate), int(quota.Capacity))
	return Limiter{Acquire: func(ctx Context, _ string, cost float64) error {
		return limiter.WaitN(ctx, int(cost))
	}}, nil
}

func main() {
	serve(Hello{
		Name:   "x/time/rate",
		Suites: []string{"acquire", "queue"},
		Traits: Traits{"whole_tokens": true},
	}, newLimiter)
}
