import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.OutputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/**
 * Compiles this folder in memory and starts Adapter: {@code java -cp YOUR_CLASSES Run.java}.
 *
 * <p>From Java 22 on, {@code java Adapter.java} does the same. You need not edit this file.
 */
public final class Run extends ClassLoader {
  private final Map<String, ByteArrayOutputStream> classes = new HashMap<>();

  private Run() {}

  /** Exits with status 1 if the sources do not compile. */
  public static void main(String[] args) throws ReflectiveOperationException {
    var run = new Run();
    if (!run.compile(new File(".").listFiles((folder, name) -> name.endsWith(".java")))) {
      System.exit(1);
    }
    run.loadClass("Adapter").getMethod("main", String[].class).invoke(null, (Object) args);
  }

  private boolean compile(File[] sources) {
    var compiler = ToolProvider.getSystemJavaCompiler();
    var disk = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8);
    var memory =
        new ForwardingJavaFileManager<>(disk) {
          @Override
          public JavaFileObject getJavaFileForOutput(
              Location location, String name, JavaFileObject.Kind kind, FileObject source) {
            return output(name);
          }
        };
    return compiler
        .getTask(null, memory, null, List.of("-proc:none"), null, disk.getJavaFileObjects(sources))
        .call();
  }

  private JavaFileObject output(String name) {
    return new SimpleJavaFileObject(URI.create("memory:/" + name), JavaFileObject.Kind.CLASS) {
      @Override
      public OutputStream openOutputStream() {
        return classes.computeIfAbsent(name, absent -> new ByteArrayOutputStream());
      }
    };
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    if (!classes.containsKey(name)) {
      throw new ClassNotFoundException(name);
    }
    byte[] code = classes.get(name).toByteArray();
    return defineClass(name, code, 0, code.length);
  }
}
