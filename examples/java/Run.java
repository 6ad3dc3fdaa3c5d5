import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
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
public final class Run extends URLClassLoader {
  private static final Map<String, ByteArrayOutputStream> CLASSES = new HashMap<>();

  private final Predicate<String> defines;

  private Run(ClassLoader parent, Predicate<String> defines) {
    super(new URL[0], parent);
    this.defines = defines;
  }

  /** Exits with status 1 if the sources do not compile. */
  public static void main(String[] args) throws IOException, ReflectiveOperationException {
    if (!compile(new File(".").listFiles((folder, name) -> name.endsWith(".java")))) {
      System.exit(1);
    }
    // A file here that declares one of your packages joins it, and so reaches what is hidden there.
    var yours = new Run(getPlatformClassLoader(), name -> name.contains("."));
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
      yours.addURL(new File(entry).toURI().toURL());
    }
    Thread.currentThread().setContextClassLoader(yours);
    // The other files are kept apart, and so hide no class of yours from your code.
    var adapter = new Run(yours, name -> !name.contains("."));
    adapter.loadClass("Adapter").getMethod("main", String[].class).invoke(null, (Object) args);
  }

  private static boolean compile(File[] sources) {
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

  private static JavaFileObject output(String name) {
    return new SimpleJavaFileObject(URI.create("memory:/" + name), JavaFileObject.Kind.CLASS) {
      @Override
      public OutputStream openOutputStream() {
        return CLASSES.computeIfAbsent(name, absent -> new ByteArrayOutputStream());
      }
    };
  }

  @Override
  protected synchronized Class<?> loadClass(String name, boolean resolve)
      throws ClassNotFoundException {
    if (!CLASSES.containsKey(name) || !defines.test(name)) {
      return super.loadClass(name, resolve);
    }
    Class<?> loaded = findLoadedClass(name);
    byte[] code = CLASSES.get(name).toByteArray();
    return loaded != null ? loaded : defineClass(name, code, 0, code.length);
  }
}
