import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * A token bucket rate limiter, with a bucket per key. Copy it freely.
 *
 * <p>Buckets start full and gain {@code refillRate} tokens a second. Thread-safe. A bad number
 * throws an IllegalArgumentException whose message starts with its name.
 */
public final class RateLimiter {
  private static final int FIRST_SWEEP = 1024;

  /**
   * The answer to one request. If {@code canSatisfy} is false, no wait is long enough. The bucket
   * is full again after {@code resetSeconds}, which is null for never.
   */
  public record Decision(
      boolean allowed,
      double tokensAvailable,
      double tokensRemaining,
      double tokensConsumed,
      double deficit,
      double waitSeconds,
      boolean canSatisfy,
      Double resetSeconds) {}

  private record Balance(double tokens, long sinceNanos) {}

  private final LongSupplier nanoTime;
  private final Map<String, Balance> balances = new HashMap<>();
  private double capacity;
  private double refillRate;
  private long latestNanos;
  private Balance untouched;
  private int sweepAt = FIRST_SWEEP;

  /** Makes a limiter on the given clock. In production, pass {@code System::nanoTime}. */
  public RateLimiter(double capacity, double refillRate, LongSupplier nanoTime) {
    this.capacity = positive("capacity", capacity);
    this.refillRate = notNegative("refill_rate", refillRate);
    this.nanoTime = nanoTime;
    latestNanos = nanoTime.getAsLong();
    untouched = new Balance(capacity, latestNanos);
  }

  /** Takes tokens from the bucket of {@code key}: all of them, or none. */
  public synchronized Decision take(String key, double requestCount) {
    readClock();
    Decision decision = spend(tokens(balances.getOrDefault(key, untouched)), requestCount);
    // A denial stores nothing, so polling cannot pile up rounding errors.
    if (decision.allowed()) {
      store(key, decision.tokensRemaining());
    }
    return decision;
  }

  /** Spends ahead. The caller must sleep for the time returned, which earns the debt back. */
  public synchronized Duration reserve(String key, double requestCount) {
    readClock();
    Decision decision = spend(tokens(balances.getOrDefault(key, untouched)), requestCount);
    if (!decision.canSatisfy()) {
      throw new IllegalArgumentException("request_count can never be served: " + requestCount);
    }
    store(key, decision.tokensAvailable() - requestCount);
    return Duration.ofNanos((long) Math.ceil(decision.waitSeconds() * 1e9));
  }

  /** Changes the quota from now on. Balances are kept, up to the new capacity. */
  public synchronized void retune(double newCapacity, double newRefillRate) {
    positive("capacity", newCapacity);
    notNegative("refill_rate", newRefillRate);
    readClock();
    balances.replaceAll((key, balance) -> new Balance(tokens(balance), latestNanos));
    untouched = new Balance(tokens(untouched), latestNanos);
    capacity = newCapacity;
    refillRate = newRefillRate;
  }

  /** Decides on a balance that you store yourself, {@code elapsed} seconds old. */
  public synchronized Decision decide(double tokens, double elapsed, double requestCount) {
    double available = refilled(notNegative("tokens", tokens), notNegative("elapsed", elapsed));
    return spend(available, requestCount);
  }

  private void store(String key, double tokens) {
    balances.put(key, new Balance(tokens, latestNanos));
    if (balances.size() >= sweepAt) {
      forgetFullBuckets();
    }
  }

  private void readClock() {
    // A clock that steps back must not earn the same seconds twice. Subtract: nanoTime may wrap.
    long nowNanos = nanoTime.getAsLong();
    if (nowNanos - latestNanos > 0) {
      latestNanos = nowNanos;
    }
  }

  private double tokens(Balance balance) {
    return refilled(balance.tokens(), (latestNanos - balance.sinceNanos()) / 1e9);
  }

  private double refilled(double tokens, double elapsed) {
    return Math.min(capacity, tokens + elapsed * refillRate);
  }

  private Decision spend(double available, double requestCount) {
    double cost = positive("request_count", requestCount);
    if (available >= cost) {
      double left = available - cost;
      return new Decision(true, available, left, cost, 0, 0, true, timeToEarn(capacity - left));
    }
    double deficit = cost - available;
    boolean canSatisfy = refillRate > 0 && cost <= capacity;
    double wait = canSatisfy ? timeToEarn(deficit) : 0;
    Double reset = timeToEarn(capacity - available);
    return new Decision(false, available, available, 0, deficit, wait, canSatisfy, reset);
  }

  private Double timeToEarn(double tokens) {
    if (refillRate == 0) {
      return tokens > 0 ? null : Double.valueOf(0);
    }
    return Math.min(tokens / refillRate, Double.MAX_VALUE);
  }

  private void forgetFullBuckets() {
    balances.values().removeIf(balance -> tokens(balance) >= capacity);
    sweepAt = Math.max(FIRST_SWEEP, 2 * balances.size());
  }

  private static double positive(String name, double value) {
    if (Double.isFinite(value) && value > 0) {
      return value;
    }
    throw new IllegalArgumentException(name + " must be a finite number, above 0, not " + value);
  }

  private static double notNegative(String name, double value) {
    if (Double.isFinite(value) && value >= 0) {
      return value;
    }
    throw new IllegalArgumentException(name + " must be a finite number, 0 or more, not " + value);
  }
}
