import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Connects a limiter to bucketproof. This is the only file to edit. */
public final class Adapter {
  private static final String NAME = "java-sample";

  // Keep the suites that your limiter can take. Most take "trace" alone.
  private static final List<String> SUITES =
      List.of("step", "validation", "trace", "rewind", "keys", "retune", "race");

  // Its deliberate limits, such as Map.of("whole_tokens", true, "clock_resolution_ns", 1_000_000).
  private static final Map<String, Object> TRAITS = Map.of();

  private Adapter() {}

  /** Makes a new, full limiter that reads the time from {@code clock}. */
  private static Protocol.Limiter newLimiter(Protocol.Quota quota, Protocol.FakeClock clock) {
    // PLUG IN YOUR LIMITER HERE, in place of the rest of this method. For example:
    //
    //     var limiter = new MyLimiter(quota.capacity(), quota.refillRate(), clock::nanos);
    //     return (key, cost) -> Map.of("allowed", limiter.tryAcquire(cost));
    var limiter = new RateLimiter(quota.capacity(), quota.refillRate(), clock::nanos);
    return new Protocol.Limiter() {
      @Override
      public Map<String, Object> take(String key, double cost) {
        return answer(limiter.take(key, cost));
      }

      // Only for the retune suite.
      @Override
      public void retune(Protocol.Quota next) {
        limiter.retune(next.capacity(), next.refillRate());
      }

      // Only for the step and validation suites.
      @Override
      public Map<String, Object> step(double tokens, double elapsed, double cost) {
        return answer(limiter.decide(tokens, elapsed, cost));
      }

      private Map<String, Object> answer(RateLimiter.Decision decision) {
        return Map.of(
            "allowed", decision.allowed(),
            "tokens_available", decision.tokensAvailable(),
            "tokens_remaining", decision.tokensRemaining(),
            "tokens_consumed", decision.tokensConsumed(),
            "deficit", decision.deficit(),
            "wait_seconds", decision.waitSeconds(),
            "can_satisfy", decision.canSatisfy());
      }
    };
  }

  /** Answers requests until the input ends. */
  public static void main(String[] args) throws IOException {
    Protocol.serve(NAME, SUITES, TRAITS, Adapter::newLimiter);
  }
}
