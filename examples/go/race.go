// Makes races show. You need not edit this file.

package main

import (
	"reflect"
	"runtime"
	"sync/atomic"
	"time"
)

// raceStep is one call for each caller, which any goroutine may make.
type raceStep struct {
	unclaimed, unfinished, admitted int32
	take                            func() (Answer, error)
	failures                        chan error
}

func (r *raceStep) callOnce() bool {
	if atomic.LoadInt32(&r.unclaimed) <= 0 || atomic.AddInt32(&r.unclaimed, -1) < 0 {
		return false
	}
	var answer Answer
	if err := recovering(func() (err error) { answer, err = r.take(); return }); err != nil {
		select {
		case r.failures <- err:
		default:
		}
	} else if answer.Allowed {
		atomic.AddInt32(&r.admitted, 1)
	}
	tellRedis("done")
	atomic.AddInt32(&r.unfinished, -1)
	return true
}

func (r *raceStep) callAll() {
	for r.callOnce() {
	}
}

func (r *raceStep) goroutineEach() {
	start, done, callers := make(chan struct{}), make(chan bool), int(r.unclaimed)
	for i := 0; i < callers; i++ {
		go func() { <-start; done <- r.callOnce() }()
	}
	close(start)
	for i := 0; i < callers; i++ {
		<-done
	}
}

func runRace(callers int, take func() (Answer, error), run func(*raceStep)) (interface{}, error) {
	tellRedis("race", callers)
	step := &raceStep{int32(callers), int32(callers), 0, take, make(chan error, 1)}
	run(step)
	for atomic.LoadInt32(&step.unfinished) > 0 {
		time.Sleep(time.Microsecond)
	}
	if len(step.failures) > 0 {
		return nil, <-step.failures
	}
	return struct {
		Admitted int32 `json:"admitted"`
	}{step.admitted}, nil
}

var racesPlayed time.Duration

// playRaces plays a case with its callers in turn, and then over and over with them at once.
// It gives the first answers that differ: one race seldom hits a gap of a few nanoseconds.
func playRaces(play func(run func(*raceStep)) ([]interface{}, error)) ([]interface{}, error) {
	if redisEvents != "" { // bucketproof orders the commands itself.
		return play((*raceStep).goroutineEach)
	}
	inTurn, err := play((*raceStep).callAll)
	if err != nil {
		return nil, err
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	answers, err := play((*raceStep).goroutineEach)

	var current atomic.Value
	var stopped int32
	current.Store(&raceStep{})
	defer atomic.StoreInt32(&stopped, 1)
	for i := 0; i < 4; i++ {
		// One spins on another core. The others nap, and so break in on a busy core when they wake.
		go func(naps bool) {
			for atomic.LoadInt32(&stopped) == 0 {
				current.Load().(*raceStep).callAll()
				if naps {
					time.Sleep(20 * time.Microsecond)
				}
			}
		}(i > 0 || runtime.NumCPU() == 1)
	}
	racesPlayed++
	budget := 2 * time.Second / (racesPlayed + 4) // Less each time, to keep fuzzing fast.
	if runtime.NumCPU() == 1 {
		budget *= 5 // A nap in Go lasts a millisecond, so there are few chances to break in.
	}
	end := time.Now().Add(budget)
	leaky := runtime.NumGoroutine() + 100 // A limiter may start a goroutine of its own.
	for err == nil && reflect.DeepEqual(answers, inTurn) && time.Now().Before(end) && runtime.NumGoroutine() < leaky {
		answers, err = play(func(step *raceStep) { current.Store(step); step.callAll() })
	}
	return answers, err
}
