// Plays the acquire and queue suites. You need not edit this file.

package main

import (
	"context"
	"errors"
	"math"
	"regexp"
	"runtime"
	"sort"
	"time"
)

const timersPerWait = 20000

var (
	errPolls = Unsupported("it polls too often to play")
	// In a dump of all goroutines: any other that can run, or a caller that is in the system's hands.
	stillBusy  = regexp.MustCompile(`\ngoroutine \d+ \[runn|\[(syscall|IO wait|GC |sleep).*(\n.+)*\nmain\.\(\*waitingCall`)
	goroutines = make([]byte, 1<<20)
)

// waitingCall is one call of Acquire.
type waitingCall struct {
	GrantedNs *int64 `json:"granted_ns,omitempty"`
	cancel    func()
	done      chan struct{}
	err       error
}

func (w *waitingCall) start(limiter Limiter, step requestStep, epochNs int64) {
	ctx, cancel := context.WithCancel(context.Background())
	w.cancel, w.done = cancel, make(chan struct{})
	go func() {
		defer close(w.done)
		if err := recovering(func() error { return limiter.Acquire(ctx, step.key(), step.RequestCount) }); err == nil {
			grantedNs := Clock.Now().UnixNano() - epochNs
			w.GrantedNs = &grantedNs
		} else if ctx.Err() == nil {
			w.err = err
		}
	}()
}

func (w *waitingCall) ended() bool {
	select {
	case <-w.done:
		return true
	default:
		return false
	}
}

// settleCalls returns when every call has ended, or waits for a timer or another goroutine.
func settleCalls() error {
	for giveUp := time.Now().Add(5 * time.Second); time.Now().Before(giveUp); time.Sleep(50 * time.Microsecond) {
		yieldToOthers()
		size := runtime.Stack(goroutines, true)
		for ; size == len(goroutines); size = runtime.Stack(goroutines, true) {
			goroutines = make([]byte, 2*size)
		}
		if !stillBusy.Match(goroutines[:size]) {
			return nil
		}
	}
	return errors.New("Acquire spins, or sleeps on the real clock: give it Clock.Sleep or Clock.After")
}

// runTimers jumps from timer to timer, up to untilNs or until done.
func runTimers(untilNs int64, done func() bool) error {
	for fired := 0; fired < timersPerWait; fired++ {
		if yieldToOthers(); done() {
			return nil
		}
		if err := settleCalls(); err != nil || done() || !Clock.runTimer(untilNs) {
			return err
		}
	}
	return errPolls
}

func (r request) acquire(limiter Limiter) ([]interface{}, error) {
	var answers []interface{}
	for i, step := range r.Steps {
		beganNs := r.epochNs() + step.AtNs
		if beganNs < Clock.nowNs {
			beganNs = Clock.nowNs
		}
		Clock.step = i
		Clock.advance(beganNs)
		call := &waitingCall{}
		call.start(limiter, step, r.epochNs())
		defer call.cancel()
		err := runTimers(math.MaxInt64, call.ended)
		switch {
		case err == errPolls && float64(Clock.nowNs-beganNs) > (2*r.Capacity/r.RefillRate+1)*1e9:
			return nil, errors.New("Acquire is still waiting, long after it was due")
		case err != nil:
			return nil, err
		case !call.ended():
			return nil, errors.New("Acquire is waiting, and has set no timer on Clock to wake it")
		case call.err != nil:
			return nil, call.err
		}
		answers = append(answers, call)
	}
	return answers, nil
}

func (r request) queue(limiter Limiter) ([]interface{}, error) {
	type event struct {
		atNs int64
		run  func()
	}
	var events []event
	calls := make([]waitingCall, len(r.Steps))
	for i, step := range r.Steps {
		call, step := &calls[i], step
		events = append(events, event{step.AtNs, func() { call.start(limiter, step, r.epochNs()) }})
		if step.CancelNs != nil {
			if ignoresParameter(limiter.Acquire, 0) {
				return nil, Unsupported("Acquire ignores its context, so it cannot be cancelled")
			}
			events = append(events, event{*step.CancelNs, func() { call.cancel() }})
		}
	}
	sort.SliceStable(events, func(i, j int) bool { return events[i].atNs < events[j].atNs })
	for _, next := range append(events, event{r.UntilNs, func() {}}) {
		if err := runTimers(r.epochNs()+next.atNs, func() bool { return false }); err != nil {
			return nil, err
		}
		Clock.set(r.epochNs() + next.atNs)
		next.run()
	}
	answers := make([]interface{}, len(calls))
	for i := range calls {
		defer calls[i].cancel()
		if answers[i] = (waitingCall{}); calls[i].ended() {
			if answers[i] = calls[i]; calls[i].err != nil {
				return nil, calls[i].err
			}
		}
	}
	return answers, nil
}
