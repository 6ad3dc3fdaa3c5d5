// A token bucket rate limiter, with a bucket per key. Copy it freely.

package main

import (
	"context"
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
	CanSatisfy      bool     // false: no wait is long enough
	ResetSeconds    *float64 // until the bucket is full; nil: never
}

// RateLimiter holds buckets that start full and gain refillRate tokens a second. It is safe for
// concurrent use. A bad number gives an error whose message starts with its name.
type RateLimiter struct {
	After func(time.Duration) <-chan time.Time // time.After, unless a test sets another
	now   func() time.Time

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
		After:      time.After,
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
	decision, err := l.spend(l.tokens(l.stored(key)), requestCount)
	// A denial stores nothing, so polling cannot pile up rounding errors.
	if decision.Allowed {
		l.store(key, decision.TokensRemaining)
	}
	return decision, err
}

// Acquire sleeps until it has the tokens, or ctx ends. Callers are served in order.
func (l *RateLimiter) Acquire(ctx context.Context, key string, requestCount float64) error {
	wait, refund, err := l.reserve(key, requestCount)
	if err != nil || wait == 0 {
		return err
	}
	select {
	case <-l.After(wait):
		return nil
	case <-ctx.Done():
		refund()
		return ctx.Err()
	}
}

// reserve spends ahead, and gives the time that it takes to earn the debt back.
func (l *RateLimiter) reserve(key string, cost float64) (wait time.Duration, refund func(), err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.readClock()
	before := l.stored(key)
	decision, err := l.spend(l.tokens(before), cost)
	if err != nil {
		return 0, nil, err
	}
	if !decision.CanSatisfy || decision.WaitSeconds*1e9 >= math.MaxInt64 {
		return 0, nil, fmt.Errorf("request_count of %v can never be served", cost)
	}
	reserved := l.store(key, decision.TokensAvailable-cost)
	return time.Duration(math.Ceil(decision.WaitSeconds * 1e9)), func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		// With others behind, a refund would give two callers the same slot.
		if l.balances[key] == reserved {
			l.balances[key] = before
		}
	}, nil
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

func (l *RateLimiter) stored(key string) balance {
	if stored, found := l.balances[key]; found {
		return stored
	}
	return l.untouched
}

func (l *RateLimiter) store(key string, tokens float64) balance {
	stored := balance{tokens, l.latest}
	l.balances[key] = stored
	if len(l.balances) >= l.sweepAt {
		l.forgetFullBuckets()
	}
	return stored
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
	} else {
		decision.Deficit = cost - available
		if wait := l.timeToEarn(decision.Deficit); wait != nil && cost <= l.capacity {
			decision.CanSatisfy, decision.WaitSeconds = true, *wait
		}
	}
	decision.ResetSeconds = l.timeToEarn(l.capacity - decision.TokensRemaining)
	return decision, nil
}

func (l *RateLimiter) timeToEarn(tokens float64) *float64 {
	seconds := 0.0
	if l.refillRate > 0 {
		seconds = math.Min(tokens/l.refillRate, math.MaxFloat64)
	} else if tokens > 0 {
		return nil
	}
	return &seconds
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
