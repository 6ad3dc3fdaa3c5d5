// The fake clock. You need not edit this file.

package main

import (
	"fmt"
	"log"
	"math"
	"os"
	"runtime"
	"sort"
	"sync"
	"sync/atomic"
	"time"
)

const timersPerStep = 1000

// Clock stands in for the functions of package time.
var Clock = &FakeClock{}

// FakeClock is the type of Clock.
type FakeClock struct {
	nowNs, latestNs int64
	step            int
	onRead          func()
	mu              sync.Mutex
	timers          []*FakeTimer // The soonest is first.
}

// FakeTimer stands in for time.Timer and time.Ticker.
type FakeTimer struct {
	C      chan time.Time
	dueNs  int64
	period time.Duration
	call   func()
}

// Now steps back in the rewind suite.
func (c *FakeClock) Now() time.Time {
	if c.onRead != nil {
		c.onRead()
	}
	return time.Unix(0, atomic.LoadInt64(&c.nowNs))
}

// Monotonic never steps back. Nor does time.Now, for code that only subtracts and compares times.
func (c *FakeClock) Monotonic() time.Time { return time.Unix(0, atomic.LoadInt64(&c.latestNs)) }

// Since is time.Since.
func (c *FakeClock) Since(t time.Time) time.Duration { return c.Now().Sub(t) }

// Sleep is time.Sleep, for Acquire and for background goroutines.
func (c *FakeClock) Sleep(d time.Duration) { <-c.After(d) }

// After is time.After.
func (c *FakeClock) After(d time.Duration) <-chan time.Time { return c.NewTimer(d).C }

// NewTimer is time.NewTimer.
func (c *FakeClock) NewTimer(d time.Duration) *FakeTimer { return startTimer(d, 0, nil) }

// NewTicker is time.NewTicker.
func (c *FakeClock) NewTicker(d time.Duration) *FakeTimer { return startTimer(d, d, nil) }

// AfterFunc is time.AfterFunc.
func (c *FakeClock) AfterFunc(d time.Duration, f func()) *FakeTimer { return startTimer(d, 0, f) }

func startTimer(d, period time.Duration, call func()) *FakeTimer {
	timer := &FakeTimer{C: make(chan time.Time, 1), period: period, call: call}
	timer.Reset(d)
	return timer
}

// Stop reports whether the timer was running.
func (t *FakeTimer) Stop() bool {
	Clock.mu.Lock()
	defer Clock.mu.Unlock()
	for i, timer := range Clock.timers {
		if timer == t {
			Clock.timers = append(Clock.timers[:i], Clock.timers[i+1:]...)
			return true
		}
	}
	return false
}

// Reset reports whether the timer was running.
func (t *FakeTimer) Reset(d time.Duration) bool {
	running := t.Stop()
	Clock.mu.Lock()
	defer Clock.mu.Unlock()
	if t.period > 0 {
		t.period = d
	}
	latestNs := atomic.LoadInt64(&Clock.latestNs)
	if t.dueNs = latestNs + int64(d); d <= 0 {
		t.dueNs = latestNs
	} else if t.dueNs < latestNs {
		t.dueNs = math.MaxInt64
	}
	at := sort.Search(len(Clock.timers), func(i int) bool { return Clock.timers[i].dueNs > t.dueNs })
	Clock.timers = append(Clock.timers, nil)
	copy(Clock.timers[at+1:], Clock.timers[at:])
	Clock.timers[at] = t
	return running
}

// begin starts a case. The goroutines of earlier limiters are never woken again.
func (c *FakeClock) begin(ns int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.timers = nil
	atomic.StoreInt64(&c.nowNs, ns)
	atomic.StoreInt64(&c.latestNs, ns)
}

func (c *FakeClock) set(ns int64) {
	atomic.StoreInt64(&c.nowNs, ns)
	if ns > c.latestNs {
		atomic.StoreInt64(&c.latestNs, ns)
	}
	if redisEvents != "" {
		tellRedis("step", c.step, ns)
	}
}

// advance sets the time, running timers on the way. After many, each runs just once more.
func (c *FakeClock) advance(toNs int64) {
	for fired := 0; ; fired++ {
		if fired == timersPerStep {
			c.set(toNs)
		}
		if fired == 100*timersPerStep || !c.runTimer(toNs) {
			break
		}
		yieldToOthers()
	}
	c.set(toNs)
}

// runTimer jumps to the next timer and fires it, if that is due by untilNs.
func (c *FakeClock) runTimer(untilNs int64) bool {
	c.mu.Lock()
	if len(c.timers) == 0 || c.timers[0].dueNs > untilNs {
		c.mu.Unlock()
		return false
	}
	timer, dueNs, period := c.timers[0], c.timers[0].dueNs, c.timers[0].period
	c.timers = c.timers[1:]
	c.mu.Unlock()
	if dueNs > c.latestNs {
		c.set(dueNs)
	}
	if period > 0 {
		timer.Reset(period)
	}
	if timer.call != nil {
		go timer.call()
	} else if len(timer.C) == 0 {
		timer.C <- c.Now()
	}
	return true
}

// yieldToOthers lets other goroutines run until they wait. It counts on a GOMAXPROCS of 1.
func yieldToOthers() {
	for i := 0; i < 5; i++ {
		runtime.Gosched()
	}
}

var redisEvents = os.Getenv("BUCKETPROOF_REDIS_EVENTS")

// tellRedis tells the private server of --with-redis what the case is doing.
func tellRedis(words ...interface{}) {
	if redisEvents == "" {
		return
	}
	events, err := os.OpenFile(redisEvents, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0600)
	if err != nil {
		log.Fatal(err)
	}
	defer events.Close()
	fmt.Fprintln(events, words...)
}
