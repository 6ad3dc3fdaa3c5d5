import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;

/** One call for each caller, which any thread may make. You need not edit this file. */
final class BucketproofRace {
  private static final ExecutorService THREADS = Executors.newCachedThreadPool();
  private static int played;

  /** A way to get a race's calls made. */
  interface Runner {
    void run(BucketproofRace race) throws Exception;
  }

  /** Plays a case on a new limiter. */
  interface Case {
    List<Map<String, Object>> play(Runner runner) throws Exception;
  }

  private final Callable<Map<String, Object>> take;
  private final AtomicInteger unclaimed;
  private final AtomicInteger unfinished;
  private final AtomicInteger admitted = new AtomicInteger();
  private volatile Throwable failure;

  BucketproofRace(int callers, Callable<Map<String, Object>> take) {
    this.take = take;
    unclaimed = new AtomicInteger(callers);
    unfinished = new AtomicInteger(callers);
  }

  /**
   * Plays a case with its callers in turn, and then over and over with them at once. It gives the
   * first answers that differ: one race seldom hits a gap of a few nanoseconds.
   */
  static List<Map<String, Object>> play(Case racing) throws Exception {
    if (BucketproofClock.REDIS_EVENTS != null) { // bucketproof orders the commands itself.
      return racing.play(BucketproofRace::threadEach);
    }
    var inTurn = racing.play(BucketproofRace::callAll);
    var answers = racing.play(BucketproofRace::threadEach);
    var current = new AtomicReference<>(new BucketproofRace(0, null));
    var helpers = new ArrayList<Future<?>>();
    try {
      for (int i = 0; i < 4; i++) {
        // One spins on another core. The others nap, and so break in on a busy core when they wake.
        boolean naps = i > 0 || Runtime.getRuntime().availableProcessors() == 1;
        helpers.add(THREADS.submit(() -> help(current, naps)));
      }
      long end = System.nanoTime() + 2_000_000_000 / (++played + 4); // Less each time, for fuzzing.
      int leaky = Thread.activeCount() + 100; // A limiter may start a thread of its own.
      while (answers.equals(inTurn) && System.nanoTime() < end && Thread.activeCount() < leaky) {
        answers =
            racing.play(
                race -> {
                  current.set(race);
                  race.callAll();
                });
      }
      return answers;
    } finally {
      current.set(null);
      for (Future<?> helper : helpers) {
        helper.get();
      }
    }
  }

  /** Runs the race, and counts the callers that got through. */
  int admitted(Runner runner) throws Exception {
    BucketproofClock.tellRedis("race " + unclaimed);
    runner.run(this);
    while (unfinished.get() > 0) {
      Thread.yield();
    }
    if (failure != null) {
      throw failure instanceof Exception error ? error : new ExecutionException(failure);
    }
    return admitted.get();
  }

  private static void help(AtomicReference<BucketproofRace> current, boolean naps) {
    for (var race = current.get(); race != null; race = current.get()) {
      race.callAll();
      LockSupport.parkNanos(naps ? 20_000 : 0);
    }
  }

  private void threadEach() throws InterruptedException {
    var start = new CyclicBarrier(unclaimed.get());
    Callable<Boolean> caller = () -> start.await() >= 0 && callOnce();
    THREADS.invokeAll(Collections.nCopies(unclaimed.get(), caller));
  }

  private void callAll() {
    while (callOnce()) {
      continue;
    }
  }

  private boolean callOnce() {
    if (unclaimed.get() <= 0 || unclaimed.decrementAndGet() < 0) {
      return false;
    }
    try {
      admitted.addAndGet((Boolean) take.call().get("allowed") ? 1 : 0);
    } catch (Exception | Error error) {
      failure = error;
    } finally {
      BucketproofClock.tellRedis("done");
      unfinished.decrementAndGet();
    }
    return true;
  }
}
