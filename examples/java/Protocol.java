import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Speaks bucketproof's adapter protocol on stdin and stdout. You need not edit this file. */
final class Protocol {
  private static final List<String> FIELDS =
      List.of("capacity", "refill_rate", "tokens", "elapsed", "request_count");
  private static final Pattern KEY_PARAMETER =
      Pattern.compile("\\((?:String )?(\\w+), (?:double )?cost\\)\\s*(->|\\{|throws)");

  /** The rate comes twice: a second, and (in traces) as whole tokens per whole seconds. */
  record Quota(double capacity, double refillRate, long refillTokens, long refillPeriodSeconds) {}

  /** The calls into a limiter. In an answer, only "allowed" is required. */
  interface Limiter {
    Map<String, Object> take(String key, double cost) throws Exception;

    /** Returns when it has the tokens. */
    default void acquire(String key, double cost) throws Exception {
      throw new Unsupported("the adapter has no acquire method");
    }

    default void retune(Quota quota) throws Exception {
      throw new Unsupported("the adapter has no retune method");
    }

    default Map<String, Object> step(double tokens, double elapsed, double cost) throws Exception {
      throw new Unsupported("the adapter has no step method");
    }
  }

  /** A limiter whose only call waits. */
  interface Blocking extends Limiter {
    @Override
    void acquire(String key, double cost) throws Exception;

    @Override
    default Map<String, Object> take(String key, double cost) throws Exception {
      throw new Unsupported("the adapter has no take method");
    }
  }

  /** Makes a new limiter. */
  interface Maker {
    Limiter make(Quota quota, FakeClock clock) throws Exception;
  }

  /** The fake clock. */
  static class FakeClock extends BucketproofClock {
    FakeClock(long nanos) {
      super(nanos);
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
    var hello = probe(suites, maker);
    hello.putAll(Map.of("protocol", 1, "name", name, "traits", traits));
    hello.put("redis_events", BucketproofClock.REDIS_EVENTS != null);
    replies.println(Json.write(hello));
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      Map<?, ?> request = (Map<?, ?>) Json.read(line);
      long id = whole(request, "id");
      BucketproofClock.tellRedis("case " + id + " " + epochNanos(request));
      try {
        var reply =
            new HashMap<String, Object>(
                switch ((String) request.get("kind")) {
                  case "step" -> step(request, maker);
                  case "acquire" -> Map.of("steps", acquire(request, maker));
                  default -> Map.of("steps", trace(request, maker));
                });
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

  /** Makes one limiter, to see which suites it can serve and whether it is the sample. */
  private static Map<String, Object> probe(List<String> offered, Maker maker) {
    var hello = new HashMap<String, Object>(Map.of("sample", false));
    var lacks = new ArrayList<>(List.of("queue"));
    var clock =
        new FakeClock(1_700_000_000_000_000_000L) {
          @Override
          long nanos() {
            var callers = Arrays.stream(new Throwable().getStackTrace());
            if (callers.anyMatch(it -> it.getClassName().equals("RateLimiter"))) {
              hello.put("sample", true);
            }
            return super.nanos();
          }
        };
    try {
      lacks.addAll(usesKey() ? List.of() : List.of("keys"));
      Limiter it = maker.make(new Quota(10, 10, 10, 1), clock);
      lacks.addAll(has(it, "take") ? List.of() : List.of("trace", "rewind", "keys", "race"));
      lacks.addAll(has(it, "take") && has(it, "retune") ? List.of() : List.of("retune"));
      lacks.addAll(has(it, "step") ? List.of() : List.of("step", "validation"));
      lacks.addAll(has(it, "acquire") ? List.of() : List.of("acquire"));
    } catch (Exception error) {
      // Each case will say what is wrong, or missing.
    }
    hello.put("suites", offered.stream().filter(suite -> !lacks.contains(suite)).toList());
    return hello;
  }

  private static boolean has(Limiter limiter, String name) {
    return Arrays.stream(limiter.getClass().getMethods())
        .anyMatch(
            method ->
                method.getName().equals(name)
                    && method.getDeclaringClass().getEnclosingClass() != Protocol.class);
  }

  /** False only if the adapter's code names the parameter before "cost" just to declare it. */
  private static boolean usesKey() throws IOException {
    Path file = Path.of("Adapter.java");
    String code = Files.exists(file) ? new String(Files.readAllBytes(file), UTF_8) : "";
    code = code.replaceAll("(?s:/\\*.*?\\*/)|(?m:^|\\s)//.*", "");
    var names = KEY_PARAMETER.matcher(code).results().map(found -> found.group(1)).toList();
    var words = Arrays.asList(KEY_PARAMETER.matcher(code).replaceAll(" ").split("\\W+"));
    return names.isEmpty() || names.stream().anyMatch(words::contains);
  }

  private static Map<String, Object> step(Map<?, ?> request, Maker maker) throws Exception {
    Map<?, ?> input = (Map<?, ?>) request.get("input");
    try {
      return maker
          .make(quota(input), new FakeClock(0))
          .step(number(input, "tokens"), number(input, "elapsed"), number(input, "request_count"));
    } catch (IllegalArgumentException error) {
      String field = String.valueOf(error.getMessage()).split(" ", 2)[0];
      if (!FIELDS.contains(field)) {
        throw error;
      }
      return Map.of("error", "invalid_input", "field", field);
    }
  }

  private static List<Map<String, Object>> trace(Map<?, ?> request, Maker maker) throws Exception {
    BucketproofRace.Case play =
        runner -> {
          var clock = new FakeClock(epochNanos(request));
          Limiter limiter = maker.make(quota(request), clock);
          var answers = new ArrayList<Map<String, Object>>();
          for (Map<?, ?> step : steps(request)) {
            clock.beginStep(answers.size(), epochNanos(request) + whole(step, "at_ns"), false);
            answers.add(answer(limiter, step, runner));
          }
          return answers;
        };
    boolean races = steps(request).stream().anyMatch(step -> step.containsKey("callers"));
    return races ? BucketproofRace.play(play) : play.play(null);
  }

  private static Map<String, Object> answer(
      Limiter limiter, Map<?, ?> step, BucketproofRace.Runner runner) throws Exception {
    String key = key(step);
    double cost = number(step, "request_count");
    if (step.containsKey("retune")) {
      limiter.retune(quota((Map<?, ?>) step.get("retune")));
      return Map.of();
    }
    if (step.containsKey("callers")) {
      var race = new BucketproofRace((int) whole(step, "callers"), () -> limiter.take(key, cost));
      return Map.of("admitted", race.admitted(runner));
    }
    return limiter.take(key, cost);
  }

  private static List<Object> acquire(Map<?, ?> request, Maker maker) throws Exception {
    var clock = new FakeClock(epochNanos(request));
    Quota quota = quota(request);
    Limiter limiter = maker.make(quota, clock);
    var answers = new ArrayList<Object>();
    for (Map<?, ?> step : steps(request)) {
      long began = Math.max(clock.nanos(), epochNanos(request) + whole(step, "at_ns"));
      clock.beginStep(answers.size(), began, true);
      try {
        limiter.acquire(key(step), number(step, "request_count"));
      } catch (BucketproofClock.TooManySleeps polls) {
        if (clock.nanos() - began > (2 * quota.capacity() / quota.refillRate() + 1) * 1e9) {
          throw new IllegalStateException("acquire is still waiting, long after it was due");
        }
        throw new Unsupported("it polls too often to play");
      }
      answers.add(Map.of("granted_ns", clock.nanos() - epochNanos(request)));
    }
    return answers;
  }

  @SuppressWarnings("unchecked")
  private static List<Map<?, ?>> steps(Map<?, ?> request) {
    return (List<Map<?, ?>>) request.get("steps");
  }

  private static String key(Map<?, ?> step) {
    return step.containsKey("key") ? (String) step.get("key") : "default";
  }

  private static long epochNanos(Map<?, ?> request) {
    return whole(request, "epoch_s") * 1_000_000_000;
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
