// Runs tests without the build tool, by the addresses that the recorded run gave them (Launch.java).
//
//   Direct TESTS            runs the selection once, on the JVM's own class path
//   Direct TESTS PATH...    serves, and runs the selection of each spool that it is sent
//
// A server keeps the libraries loaded and compiled. It loads the project's classes, from each PATH, anew for
// each request, so that edits are seen and static fields start afresh.
package faultline.agent;

import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TimeZone;

public final class Direct {
    private final List<String[]> tests;
    private final Map<String, Integer> positions = new HashMap<>();

    private Direct(File list) throws IOException {
        tests = Records.read(list);
        for (int i = tests.size() - 1; i >= 0; i--) {
            positions.put(tests.get(i)[1], i);
        }
    }

    public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
        Direct direct = new Direct(new File(arguments[0]));
        if (arguments.length == 1) {
            direct.run(new File(System.getenv("FAULTLINE_SPOOL")), ClassLoader.getSystemClassLoader());
        } else {
            direct.serve(arguments);
        }
        System.exit(0); // whatever threads the tests have left
    }

    private void serve(String[] arguments) throws IOException, ReflectiveOperationException {
        URL[] path = new URL[arguments.length - 1];
        for (int i = 0; i < path.length; i++) {
            path[i] = new File(arguments[i + 1]).toURI().toURL();
        }
        Server.serve(spool -> {
            try (URLClassLoader loader = new ProjectLoader(path)) {
                runAndRestore(spool, loader);
            }
        });
    }

    /** Build tools put the project before its libraries, so its resources hide theirs. */
    private static final class ProjectLoader extends URLClassLoader {
        ProjectLoader(URL[] path) {
            super(path, ClassLoader.getSystemClassLoader());
        }

        @Override
        public URL getResource(String name) {
            URL own = findResource(name);
            return own != null ? own : super.getResource(name);
        }
    }

    /** Undoes what tests commonly leave behind in the Java library. */
    private void runAndRestore(File spool, ClassLoader loader) throws IOException {
        Properties properties = (Properties)System.getProperties().clone();
        Locale locale = Locale.getDefault();
        TimeZone zone = TimeZone.getDefault();
        PrintStream out = System.out;
        PrintStream err = System.err;
        run(spool, loader);
        System.setProperties(properties);
        Locale.setDefault(locale);
        TimeZone.setDefault(zone);
        System.setOut(out);
        System.setErr(err);
        Thread.interrupted();
    }

    /** A framework runs its tests in its own order, so each step back in that order needs another call. */
    private void run(File spool, ClassLoader loader) throws IOException {
        Thread.currentThread().setContextClassLoader(loader);
        Selection selection = Agent.follow(spool);
        List<Integer> order = new ArrayList<>();
        for (String name : selection.names()) {
            if (positions.containsKey(name)) {
                order.add(positions.get(name));
            }
        }
        if (!selection.isOrdered) {
            order.sort(null);
        }
        for (int start = 0, end = 1; start < order.size() && !selection.isOver; start = end++) {
            String framework = tests.get(order.get(start))[2];
            while (end < order.size() && order.get(end) > order.get(end - 1) &&
                   tests.get(order.get(end))[2].equals(framework)) {
                end++;
            }
            runBatch(order.subList(start, end), selection, loader);
        }
    }

    private void runBatch(List<Integer> batch, Selection selection, ClassLoader loader) {
        Set<String> names = new HashSet<>();
        List<String[]> addresses = new ArrayList<>();
        for (int position : batch) {
            String name = tests.get(position)[1];
            names.add(name);
            // Namesakes are numbered as they come, so the earlier ones must be met, if not run.
            int mark = name.endsWith(")") ? name.lastIndexOf(" (") : -1;
            for (int i = 0; mark > 0 && i < position; i++) {
                if (tests.get(i)[1].startsWith(name.substring(0, mark))) {
                    addresses.add(tests.get(i));
                }
            }
            addresses.add(tests.get(position));
        }
        selection.narrowTo(names);
        Hooks.forgetTests();
        try {
            new Starter(loader).start(addresses);
        } catch (ReflectiveOperationException | LinkageError problem) {
            problem.printStackTrace(); // faultline misses the tests, and turns to the build tool
        }
    }
}
