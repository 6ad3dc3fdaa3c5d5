import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Just enough JSON to need no library. It reads what bucketproof writes, which is well formed. */
final class Json {
  static final Pattern NUMBER = Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?([eE][+-]?\\d+)?");

  private final String text;
  private int at;

  private Json(String text) {
    this.text = text;
  }

  /** Returns a Map, List, String, Double, Boolean or null. */
  static Object read(String text) {
    return new Json(text).value();
  }

  /** Takes a Map, List, String, Number, Boolean or null. */
  static String write(Object value) {
    var out = new StringBuilder();
    append(out, value);
    return out.toString();
  }

  private Object value() {
    if (skip('{')) {
      var members = new LinkedHashMap<Object, Object>();
      while (!skip('}')) {
        Object key = value();
        skip(':');
        members.put(key, value());
        skip(',');
      }
      return members;
    }
    if (skip('[')) {
      var items = new ArrayList<Object>();
      while (!skip(']')) {
        items.add(value());
        skip(',');
      }
      return items;
    }
    return skip('"') ? string() : word();
  }

  private boolean skip(char expected) {
    while (text.charAt(at) <= ' ') {
      at++;
    }
    boolean found = text.charAt(at) == expected;
    at += found ? 1 : 0;
    return found;
  }

  private String string() {
    var out = new StringBuilder();
    for (char next = text.charAt(at++); next != '"'; next = text.charAt(at++)) {
      if (next != '\\') {
        out.append(next);
      } else if (text.charAt(at) == 'u') {
        out.append((char) Integer.parseInt(text, at + 1, at + 5, 16));
        at += 5;
      } else {
        out.append("\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(text.charAt(at++))));
      }
    }
    return out.toString();
  }

  private Object word() {
    int start = at;
    while (at < text.length() && ",]} \t\r\n".indexOf(text.charAt(at)) < 0) {
      at++;
    }
    String word = text.substring(start, at);
    return switch (word) {
      case "null" -> null;
      case "true", "false" -> Boolean.valueOf(word);
      default -> Double.valueOf(word);
    };
  }

  private static void append(StringBuilder out, Object value) {
    String comma = "";
    if (value instanceof Map) {
      out.append('{');
      for (Map.Entry<?, ?> member : ((Map<?, ?>) value).entrySet()) {
        append(out.append(comma), member.getKey());
        append(out.append(':'), member.getValue());
        comma = ",";
      }
      out.append('}');
    } else if (value instanceof List) {
      out.append('[');
      for (Object item : (List<?>) value) {
        append(out.append(comma), item);
        comma = ",";
      }
      out.append(']');
    } else if (value instanceof Number && !Double.isFinite(((Number) value).doubleValue())) {
      throw new ArithmeticException("the limiter gave " + value);
    } else if (value == null || value instanceof Number || value instanceof Boolean) {
      out.append(value);
    } else {
      appendString(out, value.toString());
    }
  }

  private static void appendString(StringBuilder out, String value) {
    out.append('"');
    for (char next : value.toCharArray()) {
      if (next < ' ' || next == '"' || next == '\\') {
        out.append(String.format("\\u%04x", (int) next));
      } else {
        out.append(next);
      }
    }
    out.append('"');
  }
}
