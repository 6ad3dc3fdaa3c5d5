import com.google.common.util.concurrent.OnFakeClock;
import java.io.IOException;
import java.util.List;
import java.util.Map;

public final class Adapter {
  private static final Map<String, Object> TRAITS =
      Map.of(
          "starts", "empty",
          "lends", true,
          "whole_tokens", true,
          "max_tokens", Integer.MAX_VALUE,
          "max_rate", 10_000,
          "rate_tolerance", 0.01,
          "zero_rate", false,
          "clock_resolution_ns", 1000,
          "wait_resolution_ns", 1000);

  private Adapter() {}

  private static Protocol.Limiter newLimiter(Protocol.Quota quota, Protocol.FakeClock clock) {
    var limiter =
        OnFakeClock.create(
            quota.capacity(), quota.refillRate(), clock::nanoTime, clock::sleepNanos);
    return new Protocol.Limiter() {
      @Override
      public Map<String, Object> take(String key, double cost) {
        return Map.of("allowed", limiter.tryAcquire((int) cost));
      }

      @Override
      public void acquire(String key, double cost) {
        limiter.acquire((int) cost);
      }
    };
  }

  public static void main(String[] args) throws IOException {
    Protocol.serve("guava", List.of("trace", "race", "acquire"), TRAITS, Adapter::newLimiter);
  }
}
