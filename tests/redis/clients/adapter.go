// Limiters on redigo. DESIGN is "watch" or "plain", and OPTIONS the size of the pool.
package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"time"

	"github.com/gomodule/redigo/redis"
)

func take(conn redis.Conn, quota Quota, key string, cost float64) (bool, error) {
	defer conn.Close()
	for {
		if os.Getenv("DESIGN") == "watch" {
			conn.Send("WATCH", key)
		}
		now, err := redis.Int64s(conn.Do("TIME"))
		if err != nil {
			return false, err
		}
		nowUs := now[0]*1e6 + now[1]
		tokens, atUs := quota.Capacity, nowUs
		if stored, err := redis.String(conn.Do("GET", key)); err == nil {
			fmt.Sscan(stored, &tokens, &atUs)
		}
		tokens = math.Min(quota.Capacity, tokens+float64(nowUs-atUs)/1e6*quota.RefillRate)
		if tokens < cost {
			return false, nil
		}
		conn.Send("MULTI")
		conn.Send("SET", key, fmt.Sprint(tokens-cost, " ", nowUs))
		conn.Send("EXPIRE", key, int64(math.Min(quota.Capacity/quota.RefillRate+2, 1e12)))
		if _, err := redis.Values(conn.Do("EXEC")); !errors.Is(err, redis.ErrNil) {
			return true, err
		}
	}
}

func main() {
	size, _ := strconv.Atoi(os.Getenv("OPTIONS"))
	dial := func() (redis.Conn, error) { return redis.DialURL(os.Getenv("BUCKETPROOF_REDIS_URL")) }
	pool := &redis.Pool{Dial: dial, MaxActive: size, MaxIdle: size, Wait: true}
	hello := Hello{Name: "redigo", Suites: []string{"trace", "keys", "race"}, Traits: Traits{}}
	serve(hello, func(quota Quota, _ func() time.Time) (Limiter, error) {
		return Limiter{Take: func(key string, cost float64) (Answer, error) {
			allowed, err := take(pool.Get(), quota, key, cost)
			return Answer{Allowed: allowed}, err
		}}, nil
	})
}
