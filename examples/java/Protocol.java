import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Speaks bucketproof's adapter protocol on stdin and stdout. You need not edit this file. */
final class Protocol {
  private static final List<String> FIELDS =
      List.of("capacity", "refill_rate", "tokens", "elapsed", "request_count");
  private static final String EVENTS = System.getenv("BUCKETPROOF_REDIS_EVENTS");
  private static final ExecutorService THREADS = Executors.newCachedThreadPool();

  /** The rate comes twice: a second, and (in traces) as whole tokens per whole seconds. */
  record Quota(double capacity, double refillRate, long refillTokens, long refillPeriodSeconds) {}

  /** The calls into a limiter. In an answer, only "allowed" is required. */
  interface Limiter {
    Map<String, Object> take(String key, double cost) throws Exception;

    default void retune(Quota quota) throws Exception {
      throw new UnsupportedOperationException("no retune method: take \"retune\" out of SUITES");
    }

    default Map<String, Object> step(double tokens, double elapsed, double cost) throws Exception {
      throw new UnsupportedOperationException(
          "no step method: take \"step\" and \"validation\" out of SUITES");
    }
  }

  /** Makes a new, full limiter. */
  interface Maker {
    Limiter make(Quota quota, FakeClock clock) throws Exception;
  }

  /** The fake time since 1970. {@code withZone} turns it into a java.time.Clock. */
  static final class FakeClock implements InstantSource {
    private volatile long nanos;

    long nanos() {
      return nanos;
    }

    @Override
    public Instant instant() {
      return Instant.ofEpochSecond(0, nanos);
    }
  }

  /** Throw this, with the reason, to skip a case that no trait rules out. */
  static final class Unsupported extends Exception {
    private static final long serialVersionUID = 1;

    Unsupported(String why) {
      super(why);
    }
  }

  private Protocol() {}

  /** Answers requests until the input ends. */
  static void serve(String name, List<String> suites, Map<String, Object> traits, Maker maker)
      throws IOException {
    var requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    var replies = new PrintWriter(System.out, true, UTF_8);
    System.setOut(System.err); // A print must not land among the replies.
    var hello = new HashMap<>(Map.of("protocol", 1, "name", name, "suites", suites));
    hello.put("redis_events", EVENTS != null);
    var whole = new HashMap<String, Object>(hello);
    whole.put("traits", traits);
    replies.println(Json.write(whole));
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      Map<?, ?> request = (Map<?, ?>) Json.read(line);
      long id = whole(request, "id");
      tellRedis("case " + id + " " + whole(request, "epoch_s") * 1_000_000_000);
      try {
        boolean isStep = "step".equals(request.get("kind"));
        var reply = new HashMap<>(isStep ? step(request, maker) : trace(request, maker));
        reply.put("id", id);
        replies.println(Json.write(reply));
      } catch (Unsupported why) {
        replies.println(Json.write(Map.of("id", id, "unsupported", why.getMessage())));
      } catch (Exception error) {
        error.printStackTrace();
        replies.println(Json.write(Map.of("id", id, "error", error.toString())));
      }
    }
    System.exit(0); // Idle threads would keep the process alive.
  }

  private static Map<String, Object> step(Map<?, ?> request, Maker maker) throws Exception {
    Map<?, ?> input = (Map<?, ?>) request.get("input");
    try {
      return maker
          .make(quota(input), new FakeClock())
          .step(number(input, "tokens"), number(input, "elapsed"), number(input, "request_count"));
    } catch (IllegalArgumentException error) {
      String field = String.valueOf(error.getMessage()).split(" ", 2)[0];
      if (!FIELDS.contains(field)) {
        throw error;
      }
      return Map.of("error", "invalid_input", "field", field);
    }
  }

  private static Map<String, Object> trace(Map<?, ?> request, Maker maker) throws Exception {
    long epochNanos = whole(request, "epoch_s") * 1_000_000_000;
    var clock = new FakeClock();
    clock.nanos = epochNanos;
    Limiter limiter = maker.make(quota(request), clock);
    var answers = new ArrayList<Map<String, Object>>();
    for (Object item : (List<?>) request.get("steps")) {
      Map<?, ?> step = (Map<?, ?>) item;
      clock.nanos = epochNanos + whole(step, "at_ns");
      tellRedis("step " + answers.size() + " " + clock.nanos);
      if (step.containsKey("retune")) {
        limiter.retune(quota((Map<?, ?>) step.get("retune")));
        answers.add(Map.of());
      } else if (step.containsKey("callers")) {
        answers.add(Map.of("admitted", race(limiter, step)));
      } else {
        answers.add(take(limiter, step));
      }
    }
    return Map.of("steps", answers);
  }

  private static Map<String, Object> take(Limiter limiter, Map<?, ?> step) throws Exception {
    String key = step.containsKey("key") ? (String) step.get("key") : "default";
    return limiter.take(key, number(step, "request_count"));
  }

  private static int race(Limiter limiter, Map<?, ?> step) throws Exception {
    int callers = (int) whole(step, "callers");
    var start = new CyclicBarrier(callers);
    Callable<Boolean> call =
        () -> {
          start.await();
          try {
            return (Boolean) take(limiter, step).get("allowed");
          } finally {
            tellRedis("done");
          }
        };
    tellRedis("race " + callers);
    int admitted = 0;
    for (Future<Boolean> allowed : THREADS.invokeAll(Collections.nCopies(callers, call))) {
      admitted += allowed.get() ? 1 : 0;
    }
    return admitted;
  }

  /** Under --with-redis, tells the private server what the case is doing. */
  private static void tellRedis(String event) throws IOException {
    if (EVENTS != null) {
      try (var events = new FileOutputStream(EVENTS, true)) {
        events.write((event + "\n").getBytes(UTF_8));
      }
    }
  }

  private static Quota quota(Map<?, ?> source) {
    return new Quota(
        number(source, "capacity"),
        number(source, "refill_rate"),
        whole(source, "refill_tokens"),
        whole(source, "refill_period_s"));
  }

  private static long whole(Map<?, ?> source, String field) {
    return (long) number(source, field);
  }

  /** Reads a JSON number, bare or in a string. Anything else is NaN, for the limiter to refuse. */
  private static double number(Map<?, ?> source, String field) {
    Object value = source.get(field);
    if (value instanceof String && Json.NUMBER.matcher(((String) value).strip()).matches()) {
      return Double.parseDouble(((String) value).strip());
    }
    return value instanceof Double ? (Double) value : Double.NaN;
  }
}
