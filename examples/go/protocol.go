// Speaks bucketproof's adapter protocol on stdin and stdout. You need not edit this file.
// It has no `any` and no generics, so that it builds inside a module of any age.

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"time"
)

// Hello tells bucketproof what to send.
type Hello struct {
	Name   string
	Suites []string
	Traits Traits
}

// Traits are a limiter's deliberate limits, by name.
type Traits map[string]interface{}

// Quota gives the rate twice: a second, and (in traces) as whole tokens per whole seconds.
type Quota struct {
	Capacity      float64 `json:"capacity"`
	RefillRate    float64 `json:"refill_rate"`
	RefillTokens  int64   `json:"refill_tokens"`
	RefillPeriodS int64   `json:"refill_period_s"`
}

// Answer is what a limiter said. Only Allowed is required; the others are graded when set.
type Answer struct {
	Allowed         bool        `json:"allowed"`
	TokensAvailable interface{} `json:"tokens_available,omitempty"`
	TokensRemaining interface{} `json:"tokens_remaining,omitempty"`
	TokensConsumed  interface{} `json:"tokens_consumed,omitempty"`
	Deficit         interface{} `json:"deficit,omitempty"`
	WaitSeconds     interface{} `json:"wait_seconds,omitempty"`
	CanSatisfy      interface{} `json:"can_satisfy,omitempty"`
	ResetSeconds    interface{} `json:"reset_seconds,omitempty"`
}

// Context saves the adapter an import.
type Context = context.Context

// Limiter holds the calls into a limiter. Acquire returns when it has the tokens.
type Limiter struct {
	Take    func(key string, cost float64) (Answer, error)
	Retune  func(quota Quota) error
	Step    func(tokens, elapsed, cost float64) (Answer, error)
	Acquire func(ctx Context, key string, cost float64) error
}

// Unsupported is the error, with the reason, that skips a case which no trait rules out.
type Unsupported string

func (why Unsupported) Error() string { return string(why) }

type limiterMaker func(quota Quota, now func() time.Time) (Limiter, error)

type request struct {
	Quota
	ID      uint64
	Kind    string
	Input   map[string]json.RawMessage
	EpochS  int64 `json:"epoch_s"`
	UntilNs int64 `json:"until_ns"`
	Steps   []requestStep
}

func (r request) epochNs() int64 { return r.EpochS * 1e9 }

func (r request) hasKeys() bool {
	for _, step := range r.Steps {
		if step.Key != "" {
			return true
		}
	}
	return false
}

type requestStep struct {
	AtNs         int64   `json:"at_ns"`
	RequestCount float64 `json:"request_count"`
	CancelNs     *int64  `json:"cancel_ns"`
	Key          string
	Retune       *Quota
	Callers      int
}

func (s requestStep) key() string {
	if s.Key == "" {
		return "default"
	}
	return s.Key
}

type reply struct {
	ID uint64 `json:"id"`
	*Answer
	Steps       []interface{} `json:"steps,omitempty"`
	Error       string        `json:"error,omitempty"`
	Field       string        `json:"field,omitempty"`
	Unsupported Unsupported   `json:"unsupported,omitempty"`
}

// serve answers requests until the input ends.
func serve(hello Hello, newLimiter limiterMaker) {
	requests, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	os.Stdout = os.Stderr // A print must not land among the replies.
	runtime.GOMAXPROCS(1) // So that yielding lets a woken goroutine finish its work. Races raise it.
	suites, sample := probeLimiter(hello.Suites, newLimiter)
	err := replies.Encode(map[string]interface{}{
		"protocol": 1, "name": hello.Name, "suites": suites, "traits": hello.Traits,
		"redis_events": redisEvents != "", "sample": sample,
	})
	for err == nil {
		var next request
		if err = requests.Decode(&next); err != nil {
			break
		}
		if err = replies.Encode(next.run(newLimiter)); err != nil { // JSON has no NaN or infinity.
			err = replies.Encode(reply{ID: next.ID, Error: err.Error()})
		}
	}
	if err != io.EOF {
		log.Fatal(err)
	}
}

func (r request) run(newLimiter limiterMaker) (result reply) {
	result.ID = r.ID
	tellRedis("case", r.ID, r.epochNs())
	err := recovering(func() (err error) {
		if r.Kind == "step" {
			result.Answer, err = r.step(newLimiter)
		} else {
			result.Steps, err = r.steps(newLimiter)
		}
		return err
	})
	if why, skip := err.(Unsupported); skip {
		return reply{ID: r.ID, Unsupported: why}
	}
	if err != nil {
		result = reply{ID: r.ID, Error: err.Error()}
		for _, field := range []string{"capacity", "refill_rate", "tokens", "elapsed", "request_count"} {
			if r.Kind == "step" && strings.HasPrefix(err.Error(), field+" ") {
				result.Error, result.Field = "invalid_input", field
			}
		}
	}
	return result
}

func recovering(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			debug.PrintStack()
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return call()
}

func (r request) step(newLimiter limiterMaker) (*Answer, error) {
	quota := Quota{Capacity: r.number("capacity"), RefillRate: r.number("refill_rate")}
	Clock.begin(0)
	limiter, err := newLimiter(quota, Clock.Now)
	if err != nil {
		return nil, err
	}
	if limiter.Step == nil {
		return nil, Unsupported("the adapter has no Step function")
	}
	answer, err := limiter.Step(r.number("tokens"), r.number("elapsed"), r.number("request_count"))
	return &answer, err
}

// number reads a JSON number, bare or in a string. Anything else is NaN, for the limiter to refuse.
func (r request) number(field string) float64 {
	text := string(r.Input[field])
	_ = json.Unmarshal(r.Input[field], &text)
	number := math.NaN()
	_ = json.Unmarshal([]byte(text), &number)
	return number
}

func (r request) steps(newLimiter limiterMaker) ([]interface{}, error) {
	play := func(runRaces func(*raceStep)) ([]interface{}, error) {
		Clock.begin(r.epochNs())
		before := runtime.NumGoroutine()
		limiter, err := newLimiter(r.Quota, Clock.Now)
		if runtime.NumGoroutine() > before {
			yieldToOthers()
		}
		switch {
		case err != nil:
			return nil, err
		case r.Kind == "trace":
			return r.trace(limiter, runRaces)
		case limiter.Acquire == nil:
			return nil, Unsupported("the adapter has no Acquire function")
		case r.Kind == "queue":
			return r.queue(limiter)
		}
		return r.acquire(limiter)
	}
	for _, step := range r.Steps {
		if step.Callers > 0 {
			return playRaces(play)
		}
	}
	return play(nil)
}

func (r request) trace(limiter Limiter, runRaces func(*raceStep)) (answers []interface{}, err error) {
	if limiter.Take == nil {
		return nil, Unsupported("the adapter has no Take function")
	}
	if r.hasKeys() && ignoresParameter(limiter.Take, 0) {
		return nil, Unsupported("Take does not use its key")
	}
	answers = make([]interface{}, len(r.Steps))
	for i := 0; i < len(r.Steps) && err == nil; i++ {
		step, before := &r.Steps[i], runtime.NumGoroutine()
		Clock.step = i
		Clock.advance(r.epochNs() + step.AtNs)
		switch {
		case step.Retune != nil && limiter.Retune == nil:
			err = Unsupported("the adapter has no Retune function")
		case step.Retune != nil:
			answers[i], err = struct{}{}, limiter.Retune(*step.Retune)
		case step.Callers > 0:
			take := func() (Answer, error) { return limiter.Take(step.key(), step.RequestCount) }
			answers[i], err = runRace(step.Callers, take, runRaces)
		default:
			answers[i], err = limiter.Take(step.key(), step.RequestCount)
		}
		if runtime.NumGoroutine() > before {
			yieldToOthers()
		}
	}
	return answers, err
}
