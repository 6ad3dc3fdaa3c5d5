package com.google.common.util.concurrent;

import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/** Guava's stopwatch and its size of burst can be set only from inside its package. */
public final class OnFakeClock {
  private OnFakeClock() {}

  public static RateLimiter create(
      double capacity, double rate, LongSupplier nanoTime, LongConsumer sleepNanos) {
    long start = nanoTime.getAsLong();
    var stopwatch =
        new RateLimiter.SleepingStopwatch() {
          @Override
          protected long readMicros() {
            return (nanoTime.getAsLong() - start) / 1000;
          }

          @Override
          protected void sleepMicrosUninterruptibly(long micros) {
            sleepNanos.accept(micros * 1000);
          }
        };
    var limiter = new SmoothRateLimiter.SmoothBursty(stopwatch, capacity / rate);
    limiter.setRate(rate);
    return limiter;
  }
}
