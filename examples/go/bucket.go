// A token bucket rate limiter, with a bucket per key. Copy it freely.

package main

import (
	"fmt"
	"math"
	"sync"
	"time"
)

const firstSweep = 1024

// Decision is the answer to one request.
type Decision struct {
	Allowed         bool
	TokensAvailable float64
	TokensRemaining float64
	TokensConsumed  float64
	Deficit         float64
	WaitSeconds     float64
	CanSatisfy      bool // false: no wait is long enough
}

// RateLimiter holds buckets that start full and gain refillRate tokens a second. It is safe for
// concurrent use. A bad number gives an error whose message starts with its name.
type RateLimiter struct {
	now func() time.Time

	mu         sync.Mutex
	capacity   float64
	refillRate float64
	latest     time.Time
	balances   map[string]balance
	untouched  balance
	sweepAt    int
}

type balance struct {
	tokens float64
	since  time.Time
}

// NewRateLimiter makes a limiter that reads the time from now. In production, pass time.Now.
func NewRateLimiter(capacity, refillRate float64, now func() time.Time) (*RateLimiter, error) {
	if err := checkQuota(capacity, refillRate); err != nil {
		return nil, err
	}
	start := now()
	return &RateLimiter{
		now:        now,
		capacity:   capacity,
		refillRate: refillRate,
		latest:     start,
		balances:   map[string]balance{},
		untouched:  balance{capacity, start},
		sweepAt:    firstSweep,
	}, nil
}

// Take takes tokens from the bucket of key: all of them, or none.
func (l *RateLimiter) Take(key string, requestCount float64) (Decision, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.readClock()
	stored, found := l.balances[key]
	if !found {
		stored = l.untouched
	}
	decision, err := l.spend(l.tokens(stored), requestCount)
	// A denial stores nothing, so polling cannot pile up rounding errors.
	if decision.Allowed {
		l.balances[key] = balance{decision.TokensRemaining, l.latest}
		if len(l.balances) >= l.sweepAt {
			l.forgetFullBuckets()
		}
	}
	return decision, err
}

// Retune changes the quota from now on. Balances are kept, up to the new capacity.
func (l *RateLimiter) Retune(capacity, refillRate float64) error {
	if err := checkQuota(capacity, refillRate); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.readClock()
	for key, stored := range l.balances {
		l.balances[key] = balance{l.tokens(stored), l.latest}
	}
	l.untouched = balance{l.tokens(l.untouched), l.latest}
	l.capacity, l.refillRate = capacity, refillRate
	return nil
}

// Decide decides on a balance that you store yourself, elapsed seconds old.
func (l *RateLimiter) Decide(tokens, elapsed, requestCount float64) (Decision, error) {
	if err := checkNotNegative("tokens", tokens); err != nil {
		return Decision{}, err
	}
	if err := checkNotNegative("elapsed", elapsed); err != nil {
		return Decision{}, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.spend(l.refilled(tokens, elapsed), requestCount)
}

func (l *RateLimiter) readClock() {
	// A clock that steps back must not earn the same seconds twice.
	if now := l.now(); now.After(l.latest) {
		l.latest = now
	}
}

func (l *RateLimiter) tokens(stored balance) float64 {
	return l.refilled(stored.tokens, l.latest.Sub(stored.since).Seconds())
}

func (l *RateLimiter) refilled(tokens, elapsed float64) float64 {
	return math.Min(l.capacity, tokens+elapsed*l.refillRate)
}

func (l *RateLimiter) spend(available, cost float64) (Decision, error) {
	if err := checkPositive("request_count", cost); err != nil {
		return Decision{}, err
	}
	decision := Decision{TokensAvailable: available, TokensRemaining: available}
	if available >= cost {
		decision.Allowed, decision.CanSatisfy = true, true
		decision.TokensRemaining, decision.TokensConsumed = available-cost, cost
		return decision, nil
	}
	decision.Deficit = cost - available
	if l.refillRate > 0 && cost <= l.capacity {
		decision.CanSatisfy = true
		decision.WaitSeconds = math.Min(decision.Deficit/l.refillRate, math.MaxFloat64)
	}
	return decision, nil
}

func (l *RateLimiter) forgetFullBuckets() {
	for key, stored := range l.balances {
		if l.tokens(stored) >= l.capacity {
			delete(l.balances, key)
		}
	}
	l.sweepAt = firstSweep + 2*len(l.balances)
}

func checkQuota(capacity, refillRate float64) error {
	if err := checkPositive("capacity", capacity); err != nil {
		return err
	}
	return checkNotNegative("refill_rate", refillRate)
}

func checkPositive(name string, value float64) error {
	if value > 0 && value <= math.MaxFloat64 {
		return nil
	}
	return fmt.Errorf("%s must be a finite number, above 0, not %v", name, value)
}

func checkNotNegative(name string, value float64) error {
	if value >= 0 && value <= math.MaxFloat64 {
		return nil
	}
	return fmt.Errorf("%s must be a finite number, 0 or more, not %v", name, value)
}
