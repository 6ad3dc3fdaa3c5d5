// Runs the exported bucketproof cases on a token bucket: `go test` in this folder.

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// ---- PLUG IN YOUR LIMITER: import it above, and change this section alone. ----

// The suites that your limiter can serve. Only "step" and "validation" call decide.
var suites = map[string]bool{
	"step": true, "validation": true, "trace": true,
	"rewind": true, "keys": true, "retune": true, "race": true, "acquire": true,
}

// A coarse limiter can ask for tags: "whole-tokens", "whole-seconds" or "unit-cost".
func supports(c testCase) bool {
	return suites[c.Suite] && !c.ExactOnly
}

type subject struct{ limiter *RateLimiter }

// newSubject makes a new, full bucket that reads the time from now.
func newSubject(q quota, now func() time.Time) (subject, error) {
	limiter, err := NewRateLimiter(q.Capacity, q.RefillRate, now)
	return subject{limiter}, err
}

func (s subject) take(key string, requestCount float64) outputs {
	return outputsOf(s.limiter.Take(key, requestCount))
}

// acquire returns once it is served. It waits with sleep, which moves the clock on.
func (s subject) acquire(requestCount float64, sleep func(time.Duration)) error {
	s.limiter.After = func(wait time.Duration) <-chan time.Time {
		sleep(wait)
		return time.After(0)
	}
	return s.limiter.Acquire(context.Background(), "", requestCount)
}

func (s subject) retune(q quota) error {
	return s.limiter.Retune(q.Capacity, q.RefillRate)
}

// decide gives the outputs for five inputs, or the "field" that is bad.
func decide(input map[string]float64) outputs {
	limiter, err := NewRateLimiter(input["capacity"], input["refill_rate"], time.Now)
	if err != nil {
		return outputsOf(Decision{}, err)
	}
	return outputsOf(limiter.Decide(input["tokens"], input["elapsed"], input["request_count"]))
}

// Only "allowed" is required; other outputs are compared when given. Numbers are float64.
func outputsOf(d Decision, err error) outputs {
	if err != nil {
		return outputs{"field": strings.Fields(err.Error())[0]}
	}
	return outputs{
		"allowed":          d.Allowed,
		"tokens_available": d.TokensAvailable,
		"tokens_remaining": d.TokensRemaining,
		"tokens_consumed":  d.TokensConsumed,
		"deficit":          d.Deficit,
		"wait_seconds":     d.WaitSeconds,
		"can_satisfy":      d.CanSatisfy,
	}
}

// ---- End of your section. ----

type outputs map[string]any

type quota struct {
	Capacity      float64
	RefillRate    float64 `json:"refill_rate"`
	RefillTokens  int64   `json:"refill_tokens"`
	RefillPeriodS int64   `json:"refill_period_s"`
}

type expectation struct {
	Expect outputs
	Tie    bool
}

type traceStep struct {
	AtNs         time.Duration `json:"at_ns"`
	RequestCount float64       `json:"request_count"`
	Key          string
	Callers      int
	Retune       *quota
	expectation
}

type testCase struct {
	ID, Suite, Why string
	Tags           []string
	ExactOnly      bool  `json:"exact_only"`
	EpochS         int64 `json:"epoch_s"`
	Tolerance      struct{ Tokens, Seconds float64 }
	Input          map[string]any
	Steps          []traceStep
	quota
	expectation
}

func TestBucketproof(t *testing.T) {
	generated, _ := filepath.Glob("generated.jsonl")
	groups := map[string]bool{}
	for _, name := range append([]string{"cases.jsonl"}, generated...) {
		for _, c := range readCases(t, name) {
			if supports(c) {
				groups[strings.Split(c.ID, "/")[0]] = true
			}
			t.Run(c.ID, c.run)
		}
	}
	ofCorpus, ofQuota := groups["full-bucket"] && groups["partial-refill"], groups["burst"] && groups["refill"]
	if !ofCorpus && !ofQuota && !groups["acquire"] {
		t.Error("a run that skips the main groups proves nothing")
	}
}

func readCases(t *testing.T, name string) (cases []testCase) {
	file, err := os.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for decoder := json.NewDecoder(file); decoder.More(); {
		var c testCase
		if err := decoder.Decode(&c); err != nil {
			t.Fatal(name, err)
		}
		cases = append(cases, c)
	}
	return cases
}

func (c testCase) run(t *testing.T) {
	if !supports(c) {
		t.Skip("left out by supports")
	}
	if c.Steps != nil {
		c.runTrace(t)
		return
	}
	input := map[string]float64{}
	for _, name := range []string{"capacity", "refill_rate", "tokens", "elapsed", "request_count"} {
		number, isNumber := c.Input[name].(float64)
		if !isNumber {
			t.Skip("Go's types rule this input out")
		}
		input[name] = number
	}
	c.compare(t, c.expectation, decide(input), fmt.Sprint(input))
}

func (c testCase) runTrace(t *testing.T) {
	epoch := time.Unix(c.EpochS, 0)
	now := epoch
	s, err := newSubject(c.quota, func() time.Time { return now })
	if err != nil {
		t.Fatal(err)
	}
	for index, step := range c.Steps {
		if at := epoch.Add(step.AtNs); c.Suite != "acquire" || at.After(now) {
			now = at
		}
		place := fmt.Sprintf("step %d, taking %v at %v s", index+1, step.RequestCount, step.AtNs.Seconds())
		if step.Retune != nil {
			if err := s.retune(*step.Retune); err != nil {
				t.Fatal(err)
			}
		} else if c.Suite == "acquire" {
			err := s.acquire(step.RequestCount, func(wait time.Duration) { now = now.Add(wait) })
			served, due := now.Sub(epoch).Seconds(), step.Expect["granted_ns"].(float64)/1e9
			if err != nil || math.Abs(served-due) > c.Tolerance.Seconds {
				t.Fatalf("%s: served at %v s, not %v s (error: %v)\n%s", place, served, due, err, c.Why)
			}
		} else if !c.compare(t, step.expectation, step.play(s), place) {
			return
		}
	}
}

func (step traceStep) play(s subject) outputs {
	if step.Callers == 0 {
		return s.take(step.Key, step.RequestCount)
	}
	var admitted atomic.Int64
	var done sync.WaitGroup
	start := make(chan struct{})
	for caller := 0; caller < step.Callers; caller++ {
		done.Add(1)
		go func() {
			defer done.Done()
			<-start
			if s.take(step.Key, step.RequestCount)["allowed"] == true {
				admitted.Add(1)
			}
		}()
	}
	close(start)
	done.Wait()
	return outputs{"admitted": float64(admitted.Load())}
}

// compare fails on a wrong answer. False: a tie went the other way, so the rest no longer applies.
func (c testCase) compare(t *testing.T, want expectation, got outputs, place string) bool {
	fail := func(name string) {
		t.Fatalf("%s: %s is %v, and must be %v\n%s", place, name, got[name], want.Expect[name], c.Why)
	}
	for _, verdict := range []string{"field", "allowed", "admitted"} {
		if expected, asked := want.Expect[verdict]; asked && got[verdict] != expected {
			if want.Tie && got[verdict] != nil {
				return false
			}
			fail(verdict)
		}
	}
	for name, expected := range want.Expect {
		if got[name] == nil || got[name] == expected {
			continue
		}
		tolerance := c.Tolerance.Tokens
		if name == "wait_seconds" {
			tolerance = c.Tolerance.Seconds
		}
		value, gotNumber := got[name].(float64)
		number, wantNumber := expected.(float64)
		if !(gotNumber && wantNumber && math.Abs(value-number) <= tolerance) {
			fail(name)
		}
	}
	return true
}
