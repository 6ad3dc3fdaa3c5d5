// Speaks bucketproof's adapter protocol on stdin and stdout. You need not edit this file.
// It has no `any` and no generics, so that it builds inside a module of any age.

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"os"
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
}

// Limiter holds the calls into a limiter. Only Take is required.
type Limiter struct {
	Take   func(key string, cost float64) (Answer, error)
	Retune func(quota Quota) error
	Step   func(tokens, elapsed, cost float64) (Answer, error)
}

// Unsupported is the error, with the reason, that skips a case which no trait rules out.
type Unsupported string

func (why Unsupported) Error() string { return string(why) }

type limiterMaker func(quota Quota, now func() time.Time) (Limiter, error)

type request struct {
	Quota
	ID     uint64
	Kind   string
	Input  map[string]json.RawMessage
	EpochS int64 `json:"epoch_s"`
	Steps  []struct {
		AtNs         int64   `json:"at_ns"`
		RequestCount float64 `json:"request_count"`
		Key          string
		Retune       *Quota
		Callers      int
	}
}

type reply struct {
	ID uint64 `json:"id"`
	*Answer
	Steps       []interface{} `json:"steps,omitempty"`
	Error       string        `json:"error,omitempty"`
	Field       string        `json:"field,omitempty"`
	Unsupported Unsupported   `json:"unsupported,omitempty"`
}

var redisEvents = os.Getenv("BUCKETPROOF_REDIS_EVENTS")

// tellRedis tells the private server of --with-redis what the case is doing.
func tellRedis(words ...interface{}) {
	if redisEvents == "" {
		return
	}
	events, err := os.OpenFile(redisEvents, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		log.Fatal(err)
	}
	defer events.Close()
	fmt.Fprintln(events, words...)
}

// serve answers requests until the input ends.
func serve(hello Hello, newLimiter limiterMaker) {
	requests, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	os.Stdout = os.Stderr // A print must not land among the replies.
	err := replies.Encode(map[string]interface{}{
		"protocol": 1, "name": hello.Name, "suites": hello.Suites, "traits": hello.Traits,
		"redis_events": redisEvents != "",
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
	defer func() {
		if cause := recover(); cause != nil {
			debug.PrintStack()
			result.Error = fmt.Sprint("panic: ", cause)
		}
	}()
	tellRedis("case", r.ID, r.EpochS*1e9)
	var err error
	if r.Kind == "step" {
		result.Answer, err = r.step(newLimiter)
	} else {
		result.Steps, err = r.trace(newLimiter)
	}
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

func (r request) step(newLimiter limiterMaker) (*Answer, error) {
	quota := Quota{Capacity: r.number("capacity"), RefillRate: r.number("refill_rate")}
	limiter, err := newLimiter(quota, func() time.Time { return time.Unix(0, 0) })
	if err != nil {
		return nil, err
	}
	if limiter.Step == nil {
		return nil, errors.New(`no Step function: take "step" and "validation" out of Suites`)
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

func (r request) trace(newLimiter limiterMaker) ([]interface{}, error) {
	now := time.Unix(r.EpochS, 0)
	limiter, err := newLimiter(r.Quota, func() time.Time { return now })
	answers := make([]interface{}, len(r.Steps))
	for i := 0; i < len(r.Steps) && err == nil; i++ {
		step := r.Steps[i]
		now = time.Unix(r.EpochS, step.AtNs)
		tellRedis("step", i, now.UnixNano())
		if step.Key == "" {
			step.Key = "default"
		}
		take := func() (Answer, error) { return limiter.Take(step.Key, step.RequestCount) }
		switch {
		case step.Retune != nil && limiter.Retune == nil:
			err = errors.New(`no Retune function: take "retune" out of Suites`)
		case step.Retune != nil:
			answers[i], err = struct{}{}, limiter.Retune(*step.Retune)
		case step.Callers > 0:
			answers[i], err = race(step.Callers, take)
		default:
			answers[i], err = take()
		}
	}
	return answers, err
}

func race(callers int, take func() (Answer, error)) (map[string]int, error) {
	type outcome struct {
		allowed bool
		err     error
	}
	tellRedis("race", callers)
	start, outcomes := make(chan struct{}), make(chan outcome, callers)
	for i := 0; i < callers; i++ {
		go func() {
			<-start
			answer, err := take()
			tellRedis("done")
			outcomes <- outcome{answer.Allowed, err}
		}()
	}
	close(start)
	admitted := 0
	var err error
	for i := 0; i < callers; i++ {
		if caller := <-outcomes; caller.err != nil {
			err = caller.err
		} else if caller.allowed {
			admitted++
		}
	}
	return map[string]int{"admitted": admitted}, err
}
