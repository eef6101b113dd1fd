import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import javax.tools.ToolProvider;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/**
 * Tries faulty versions of classes in one warm JVM, for the miner.
 *
 * <p>A request is a line of words: a source file or "-", an empty folder to compile it into, and test
 * classes. The answer is a line "CLASS#METHOD MESSAGE" for each failure, and then the number of tests that
 * ran. A trial that hangs ends the process.
 */
public final class Trials {
    private static final int TRIAL_SECONDS = 120;

    private Trials() {}

    public static void main(String[] arguments) throws Exception {
        PrintStream answers = System.out;
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        System.setErr(System.out);
        var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        try {
            for (String line = requests.readLine(); line != null; line = requests.readLine()) {
                List<String> words = List.of(line.split(" "));
                var trial = new FutureTask<>(() -> compiles(words) ? run(words, answers) : 0L);
                new Thread(trial).start();
                answers.println(trial.get(TRIAL_SECONDS, TimeUnit.SECONDS));
            }
        } finally {
            Runtime.getRuntime().halt(0);
        }
    }

    private static boolean compiles(List<String> words) {
        String path = "target/classes:" + System.getProperty("java.class.path");
        String[] options = {"-proc:none", "-encoding", "UTF-8",      "-cp",
                            path,         "-d",        words.get(1), words.get(0)};
        return "-".equals(words.get(0)) ||
            ToolProvider.getSystemJavaCompiler().run(null, null, null, options) == 0;
    }

    private static long run(List<String> words, PrintStream answers) throws Exception {
        List<URL> path = new ArrayList<>();
        for (String folder : List.of(words.get(1), "target/classes", "target/test-classes")) {
            path.add(Path.of(folder).toUri().toURL());
        }
        try (var loader = new URLClassLoader(path.toArray(new URL[0]))) {
            Thread.currentThread().setContextClassLoader(loader);
            var request = LauncherDiscoveryRequestBuilder.request();
            for (String name : words.subList(2, words.size())) {
                request.selectors(selectClass(loader.loadClass(name)));
            }
            var listener = new SummaryGeneratingListener();
            LauncherFactory.create().execute(request.build(), listener);
            for (var failure : listener.getSummary().getFailures()) {
                var test = failure.getTestIdentifier();
                String name = test.getSource().orElse(null) instanceof MethodSource method
                                  ? method.getClassName() + "#" + method.getMethodName()
                                  : test.getLegacyReportingName().replaceAll("\\s", "_");
                answers.println(name + " " + failure.getException().getClass().getName());
            }
            return listener.getSummary().getTestsStartedCount();
        }
    }
}
