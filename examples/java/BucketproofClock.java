import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.Delayed;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * The fake time since 1970. {@code withZone} turns it into a java.time.Clock. You need not edit
 * this file.
 */
class BucketproofClock implements InstantSource {
  static final String REDIS_EVENTS = System.getenv("BUCKETPROOF_REDIS_EVENTS");
  private static final int TIMERS_PER_STEP = 1000;
  private static final int SLEEPS_PER_WAIT = 1_000_000;

  /** A wait went on for more sleeps than can be played. No limiter should catch this. */
  static final class TooManySleeps extends Error {
    private static final long serialVersionUID = 1;
  }

  private final Queue<Timer<?>> timers = new PriorityBlockingQueue<>();
  private volatile long nanos;
  private volatile long latestNanos;
  private Thread waiter;
  private int sleeps;
  private int step;

  BucketproofClock(long nanos) {
    this.nanos = nanos;
    latestNanos = nanos;
  }

  /** Steps back in the rewind suite. */
  long nanos() {
    return nanos;
  }

  /** Steps back in the rewind suite. */
  @Override
  public Instant instant() {
    return Instant.ofEpochSecond(0, nanos());
  }

  /** Stands in for System.nanoTime, and never steps back. */
  long nanoTime() {
    return latestNanos;
  }

  /** Moves the clock on, inside acquire. Anywhere else it sleeps in real time. */
  void sleepNanos(long duration) {
    if (Thread.currentThread() != waiter) {
      LockSupport.parkNanos(duration);
    } else if (++sleeps > SLEEPS_PER_WAIT) {
      throw new TooManySleeps();
    } else {
      advance(after(duration));
    }
  }

  /** Runs what is scheduled on it when the fake clock gets there. */
  ScheduledExecutorService scheduler() {
    return new ScheduledThreadPoolExecutor(0) {
      @Override
      public <T> ScheduledFuture<T> schedule(Callable<T> task, long delay, TimeUnit unit) {
        return new Timer<>(task, 0).start(unit.toNanos(delay));
      }

      @Override
      public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
        return schedule(Executors.callable(task), delay, unit);
      }

      @Override
      public ScheduledFuture<?> scheduleAtFixedRate(
          Runnable task, long delay, long period, TimeUnit unit) {
        return new Timer<>(Executors.callable(task), unit.toNanos(period))
            .start(unit.toNanos(delay));
      }

      @Override
      public ScheduledFuture<?> scheduleWithFixedDelay(
          Runnable task, long delay, long period, TimeUnit unit) {
        return scheduleAtFixedRate(task, delay, period, unit);
      }
    };
  }

  /** Sets the time for a step. If the step may wait, this thread's sleeps are fake. */
  final void beginStep(int index, long atNanos, boolean mayWait) {
    step = index;
    sleeps = 0;
    waiter = mayWait ? Thread.currentThread() : null;
    advance(atNanos);
  }

  /** Sets the time, running timers on the way. After many, each runs just once more. */
  private void advance(long toNanos) {
    for (int fired = 0; fired < 100 * TIMERS_PER_STEP; fired++) {
      if (timers.isEmpty() || timers.peek().dueNanos > toNanos) {
        break;
      }
      Timer<?> timer = timers.remove();
      set(fired < TIMERS_PER_STEP ? timer.dueNanos : toNanos);
      timer.fire();
    }
    set(toNanos);
  }

  private void set(long toNanos) {
    nanos = toNanos;
    latestNanos = Math.max(latestNanos, toNanos);
    if (REDIS_EVENTS != null) {
      tellRedis("step " + step + " " + toNanos);
    }
  }

  private long after(long duration) {
    return latestNanos + Math.max(0, Math.min(duration, Long.MAX_VALUE - latestNanos));
  }

  /** Under --with-redis, tells the private server what the case is doing. */
  static void tellRedis(String event) {
    if (REDIS_EVENTS != null) {
      try (var events = new FileOutputStream(REDIS_EVENTS, true)) {
        events.write((event + "\n").getBytes(UTF_8));
      } catch (IOException error) {
        throw new UncheckedIOException(error);
      }
    }
  }

  private final class Timer<T> extends FutureTask<T> implements ScheduledFuture<T> {
    private final long period;
    private long dueNanos;

    Timer(Callable<T> task, long period) {
      super(task);
      this.period = period;
    }

    Timer<T> start(long delay) {
      dueNanos = after(delay);
      timers.add(this);
      return this;
    }

    void fire() {
      if (period == 0) {
        run();
      } else if (runAndReset()) {
        start(period);
      }
    }

    @Override
    public long getDelay(TimeUnit unit) {
      return unit.convert(dueNanos - latestNanos, NANOSECONDS);
    }

    @Override
    public int compareTo(Delayed other) {
      return Long.compare(dueNanos, ((Timer<?>) other).dueNanos);
    }
  }
}
