// Asks a test framework to run some tests. Their results come through the hooks, as under a build tool, and
// the hooks leave out what a framework's own means of selection cannot.
package faultline.agent;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

final class Starter {
    // The fields of a record `test`. Classes follow from the outermost suite to the test's own.
    private static final int FRAMEWORK = 2;
    private static final int ID = 3;
    private static final int CLASSES = 4;

    private final ClassLoader loader;

    Starter(ClassLoader loader) {
        this.loader = loader;
    }

    /** The tests are all of one framework. */
    void start(List<String[]> tests) throws ReflectiveOperationException {
        String framework = tests.get(0)[FRAMEWORK];
        if (framework.equals(JUnitPlatform.NAME)) {
            startPlatform(tests);
        } else if (framework.equals(JUnit4.NAME)) {
            startJUnit4(tests);
        } else {
            startTestNg(tests);
        }
    }

    private void startPlatform(List<String[]> tests) throws ReflectiveOperationException {
        Set<Object> selectors = new LinkedHashSet<>();
        Class<?> factory = type("org.junit.platform.engine.discovery.DiscoverySelectors");
        for (String[] test : tests) {
            selectors.add(factory.getMethod("selectUniqueId", String.class).invoke(null, test[ID]));
        }
        Class<?> builders = type("org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder");
        Object builder = builders.getMethod("request").invoke(null);
        builders.getMethod("selectors", List.class).invoke(builder, new ArrayList<>(selectors));
        Object request = builders.getMethod("build").invoke(builder);
        Object launcher =
            type("org.junit.platform.launcher.core.LauncherFactory").getMethod("create").invoke(null);
        Object listeners = Array.newInstance(type("org.junit.platform.launcher.TestExecutionListener"), 0);
        type("org.junit.platform.launcher.Launcher")
            .getMethod("execute", type("org.junit.platform.launcher.LauncherDiscoveryRequest"),
                       listeners.getClass())
            .invoke(launcher, request, listeners);
    }

    private void startJUnit4(List<String[]> tests) throws ReflectiveOperationException {
        Class<?> requests = type("org.junit.runner.Request");
        Class<?> core = type("org.junit.runner.JUnitCore");
        for (Map.Entry<Class<?>, List<String[]>> group : byClass(tests).entrySet()) {
            String[] first = group.getValue().get(0);
            boolean isLone = group.getValue().size() == 1 && !first[ID].isEmpty() &&
                             first[first.length - 1].equals(group.getKey().getName());
            Object request = isLone ? requests.getMethod("method", Class.class, String.class)
                                          .invoke(null, group.getKey(), first[ID])
                                    : requests.getMethod("aClass", Class.class).invoke(null, group.getKey());
            core.getMethod("run", requests).invoke(core.getConstructor().newInstance(), request);
        }
    }

    private void startTestNg(List<String[]> tests) throws ReflectiveOperationException {
        Class<?> runners = type("org.testng.TestNG");
        Object runner = runners.getConstructor(boolean.class).newInstance(false); // no reports
        Object classes = byClass(tests).keySet().toArray(new Class<?>[ 0 ]);
        runners.getMethod("setTestClasses", Class[].class).invoke(runner, classes);
        runners.getMethod("run").invoke(runner);
    }

    /** Groups tests by their outermost class. A suite that the build tool made has none. */
    private Map<Class<?>, List<String[]>> byClass(List<String[]> tests) {
        Map<Class<?>, List<String[]>> groups = new LinkedHashMap<>();
        for (String[] test : tests) {
            for (int i = CLASSES; i < test.length; i++) {
                try {
                    groups.computeIfAbsent(type(test[i]), absent -> new ArrayList<>()).add(test);
                    break;
                } catch (ClassNotFoundException absent) {
                    continue;
                }
            }
        }
        return groups;
    }

    private Class<?> type(String name) throws ClassNotFoundException {
        return Class.forName(name, false, loader);
    }
}
