package main

import (
	"time"

	"golang.org/x/time/rate"
)

func newLimiter(quota Quota, now func() time.Time) (Limiter, error) {
	limiter := rate.NewLimiter(rate.Limit(quota.RefillRate), int(quota.Capacity))
	return Limiter{
		Take: func(_ string, cost float64) (Answer, error) {
			answer := Answer{Allowed: limiter.AllowN(now(), int(cost))}
			answer.TokensRemaining = limiter.TokensAt(now())
			if !answer.Allowed {
				// The wait is learnt by reserving the tokens and handing them back.
				reservation := limiter.ReserveN(now(), int(cost))
				wait := reservation.DelayFrom(now())
				reservation.CancelAt(now())
				answer.CanSatisfy = reservation.OK() && limiter.Limit() > 0
				if wait != rate.InfDuration {
					answer.WaitSeconds = wait.Seconds()
				}
			}
			return answer, nil
		},
		Acquire: func(ctx Context, _ string, cost float64) error {
			reservation := limiter.ReserveN(now(), int(cost))
			select {
			case <-Clock.After(reservation.DelayFrom(now())):
				return nil
			case <-ctx.Done():
				reservation.CancelAt(now())
				return ctx.Err()
			}
		},
		Retune: func(next Quota) error {
			limiter.SetLimitAt(now(), rate.Limit(next.RefillRate))
			limiter.SetBurstAt(now(), int(next.Capacity))
			return nil
		},
	}, nil
}

func main() {
	serve(Hello{
		Name:   "x/time/rate",
		Suites: []string{"trace", "retune", "acquire", "queue"},
		Traits: Traits{"whole_tokens": true},
	}, newLimiter)
}
