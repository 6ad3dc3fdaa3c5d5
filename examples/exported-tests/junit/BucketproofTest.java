import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Runs the exported bucketproof cases on a token bucket, with JUnit 5 on Java 17 or later. */
class BucketproofTest {
  // ---- PLUG IN YOUR LIMITER: import it above, and change this section alone. ----

  /** The folder that holds cases.jsonl, from where the tests are run. */
  private static final Path FOLDER = Path.of(System.getProperty("bucketproof.dir", "."));

  /** The suites that your limiter can serve. Only "step" and "validation" call decide. */
  private static final Set<String> SUITES =
      Set.of("step", "validation", "trace", "rewind", "keys", "retune", "race", "acquire");

  /** A coarse limiter can ask for tags: "whole-tokens", "whole-seconds" or "unit-cost". */
  private static boolean supports(Map<?, ?> testCase) {
    return SUITES.contains(testCase.get("suite")) && testCase.get("exact_only").equals(false);
  }

  /** A new, full bucket that reads the time from {@code nanoTime}. */
  private static final class Subject {
    private final RateLimiter limiter;

    Subject(Map<?, ?> quota, LongSupplier nanoTime) {
      limiter = new RateLimiter(number(quota, "capacity"), number(quota, "refill_rate"), nanoTime);
    }

    Map<String, ?> take(String key, double requestCount) {
      return outputs(limiter.take(key, requestCount));
    }

    /** Returns once it is served. It waits with {@code sleepNanos}, which moves the clock on. */
    void acquire(double requestCount, LongConsumer sleepNanos) {
      sleepNanos.accept(limiter.reserve("", requestCount).toNanos());
    }

    void retune(Map<?, ?> quota) {
      limiter.retune(number(quota, "capacity"), number(quota, "refill_rate"));
    }
  }

  /** The outputs for five inputs, or the "field" that is bad. */
  private static Map<String, ?> decide(Map<?, ?> input) {
    try {
      var limiter = new Subject(input, System::nanoTime).limiter;
      double cost = number(input, "request_count");
      return outputs(limiter.decide(number(input, "tokens"), number(input, "elapsed"), cost));
    } catch (IllegalArgumentException error) {
      return Map.of("field", error.getMessage().split(" ")[0]);
    }
  }

  /** Only "allowed" is required; other outputs are compared when given. */
  private static Map<String, ?> outputs(RateLimiter.Decision decision) {
    return Map.of(
        "allowed", decision.allowed(),
        "tokens_available", decision.tokensAvailable(),
        "tokens_remaining", decision.tokensRemaining(),
        "tokens_consumed", decision.tokensConsumed(),
        "deficit", decision.deficit(),
        "wait_seconds", decision.waitSeconds(),
        "can_satisfy", decision.canSatisfy());
  }

  // ---- End of your section. ----

  @Test
  void theMainGroupsRun() throws IOException {
    var ids = cases().filter(each -> supports(each)).map(each -> (String) each.get("id"));
    var groups = ids.map(id -> id.split("/")[0]).toList();
    boolean runs = groups.containsAll(List.of("full-bucket", "partial-refill"))
        || groups.containsAll(List.of("burst", "refill"))
        || groups.contains("acquire");
    assertTrue(runs, "a run that skips the main groups proves nothing");
  }

  @TestFactory
  Stream<DynamicTest> bucketproof() throws IOException {
    return DynamicTest.stream(cases(), each -> (String) each.get("id"), BucketproofTest::run);
  }

  private static Stream<Map<?, ?>> cases() throws IOException {
    Path file = FOLDER.resolve("cases.jsonl").toAbsolutePath();
    assertTrue(Files.exists(file), file + " is missing; set FOLDER or -Dbucketproof.dir");
    var lines = new ArrayList<>(Files.readAllLines(file));
    if (Files.exists(FOLDER.resolve("generated.jsonl"))) {
      lines.addAll(Files.readAllLines(FOLDER.resolve("generated.jsonl")));
    }
    return lines.stream().map(line -> (Map<?, ?>) Json.read(line));
  }

  private static void run(Map<?, ?> testCase) throws Exception {
    assumeTrue(supports(testCase), "left out by supports");
    if (testCase.get("steps") instanceof List<?> steps) {
      runTrace(testCase, steps);
      return;
    }
    Map<?, ?> input = testCase.get("input") instanceof Map<?, ?> given ? given : Map.of();
    var fields = Stream.of("capacity", "refill_rate", "tokens", "elapsed", "request_count");
    boolean numbers = fields.allMatch(field -> input.get(field) instanceof Number);
    assumeTrue(numbers, "Java's types rule this input out");
    compare(testCase, testCase, decide(input), input.toString());
  }

  private static void runTrace(Map<?, ?> testCase, List<?> steps) throws Exception {
    long epochNanos = (long) number(testCase, "epoch_s") * 1_000_000_000L;
    var now = new AtomicLong(epochNanos);
    var subject = new Subject(testCase, now::get);
    for (int index = 0; index < steps.size(); index++) {
      var step = (Map<?, ?>) steps.get(index);
      long atNanos = epochNanos + (long) number(step, "at_ns");
      if (testCase.get("suite").equals("acquire")) {
        now.accumulateAndGet(atNanos, Math::max);
        subject.acquire(number(step, "request_count"), now::addAndGet);
        double served = (now.get() - epochNanos) / 1e9;
        double due = number((Map<?, ?>) step.get("expect"), "granted_ns") / 1e9;
        double tolerance = number((Map<?, ?>) testCase.get("tolerance"), "seconds");
        assertTrue(Math.abs(served - due) <= tolerance, "%s, step %s: served at %s s, not %s s%n%s"
            .formatted(testCase.get("id"), index + 1, served, due, testCase.get("why")));
        continue;
      }
      now.set(atNanos);
      if (step.get("retune") instanceof Map<?, ?> quota) {
        subject.retune(quota);
        continue;
      }
      String place = "step %s, taking %s at %s s"
          .formatted(index + 1, step.get("request_count"), number(step, "at_ns") / 1e9);
      if (!compare(testCase, step, play(subject, step), place)) {
        return;
      }
    }
  }

  private static Map<String, ?> play(Subject subject, Map<?, ?> step) throws Exception {
    String key = step.get("key") instanceof String given ? given : "";
    Callable<Map<String, ?>> take = () -> subject.take(key, number(step, "request_count"));
    if (!(step.get("callers") instanceof Number callers)) {
      return take.call();
    }
    var pool = Executors.newFixedThreadPool(callers.intValue());
    var calls = pool.invokeAll(Collections.nCopies(callers.intValue(), take));
    pool.shutdown();
    double admitted = 0;
    for (var call : calls) {
      admitted += call.get().get("allowed").equals(true) ? 1 : 0;
    }
    return Map.of("admitted", admitted);
  }

  /** Fails on a wrong answer. False: a tie went the other way, so the rest no longer applies. */
  private static boolean compare(Map<?, ?> testCase, Map<?, ?> step, Map<?, ?> got, String place) {
    var expect = (Map<?, ?>) step.get("expect");
    String verdict =
        Stream.of("allowed", "admitted").filter(expect::containsKey).findFirst().orElse("field");
    Object decided = got.get(verdict);
    if (step.containsKey("tie") && decided != null && !decided.equals(expect.get(verdict))) {
      return false;
    }
    expect.forEach((name, expected) -> {
      Object value = got.get(name);
      boolean right = expected.equals(value) || value == null && !name.equals(verdict);
      if (!right && !name.equals(verdict) && value instanceof Number given) {
        String unit = name.equals("wait_seconds") ? "seconds" : "tokens";
        double tolerance = number((Map<?, ?>) testCase.get("tolerance"), unit);
        right = Math.abs(given.doubleValue() - number(expect, name)) <= tolerance;
      }
      assertTrue(right, () -> "%s, %s: %s is %s, and must be %s%n%s"
          .formatted(testCase.get("id"), place, name, value, expected, testCase.get("why")));
    });
    return true;
  }

  private static double number(Map<?, ?> object, Object key) {
    return ((Number) object.get(key)).doubleValue();
  }
}
