import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Connects a limiter to bucketproof. This is the only file to edit. */
public final class Adapter {
  private static final String NAME = "java";

  // Those that your limiter has no method for are left out. So is "keys", if key is not used.
  private static final List<String> SUITES =
      List.of("step", "validation", "trace", "rewind", "keys", "retune", "race", "acquire");

  // Its deliberate limits, such as Map.of("whole_tokens", true, "clock_resolution_ns", 1_000_000).
  private static final Map<String, Object> TRAITS = Map.of();

  private Adapter() {}

  /** Makes a new limiter that reads the time from, and sleeps on, {@code clock}. */
  private static Protocol.Limiter newLimiter(Protocol.Quota quota, Protocol.FakeClock clock)
      throws Exception {
    // PLUG IN YOUR LIMITER HERE, in place of the rest of this method. For example:
    //
    //     var limiter = new MyLimiter(quota.capacity(), quota.refillRate(), clock::nanos);
    //     return (key, cost) -> Map.of("allowed", limiter.tryAcquire(cost));
    var limiter = new RateLimiter(quota.capacity(), quota.refillRate(), clock::nanos);
    return new Protocol.Limiter() {
      // Each method but this one may be left out. For acquire alone, see Protocol.Blocking.
      @Override
      public Map<String, Object> take(String key, double cost) {
        return answer(limiter.take(key, cost));
      }

      @Override
      public void acquire(String key, double cost) {
        clock.sleepNanos(limiter.reserve(key, cost).toNanos());
      }

      @Override
      public void retune(Protocol.Quota next) {
        limiter.retune(next.capacity(), next.refillRate());
      }

      @Override
      public Map<String, Object> step(double tokens, double elapsed, double cost) {
        return answer(limiter.decide(tokens, elapsed, cost));
      }

      private Map<String, Object> answer(RateLimiter.Decision decision) {
        var answer = new java.util.HashMap<String, Object>();
        answer.put("allowed", decision.allowed());
        answer.put("tokens_available", decision.tokensAvailable());
        answer.put("tokens_remaining", decision.tokensRemaining());
        answer.put("tokens_consumed", decision.tokensConsumed());
        answer.put("deficit", decision.deficit());
        answer.put("wait_seconds", decision.waitSeconds());
        answer.put("can_satisfy", decision.canSatisfy());
        answer.put("reset_seconds", decision.resetSeconds());
        return answer;
      }
    };
  }

  /** Answers requests until the input ends. */
  public static void main(String[] args) throws IOException {
    Protocol.serve(NAME, SUITES, TRAITS, Adapter::newLimiter);
  }
}
