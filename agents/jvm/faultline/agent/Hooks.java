// Where patched frameworks and instrumented classes enter the probe. A fault in here becomes a warning, and
// never changes the outcome of a test.
package faultline.agent;

import java.util.HashMap;
import java.util.Map;

public final class Hooks {
    static final String NAME = "faultline/agent/Hooks";

    /** The adapter of one test framework. It is called with the session locked. */
    interface Framework {
        /** Returns the method's new result, or for a hook at its entry null or what the method must throw. */
        Object handle(Hook hook, Object self, Object[] arguments, Object result)
            throws ReflectiveOperationException;
    }

    private static Session session;
    private static Spool spool;
    private static final Map<String, Framework> FRAMEWORKS =
        new HashMap<>(); // by how their hooks' names begin

    private Hooks() {}

    static void install(Session newSession, Spool newSpool) {
        session = newSession;
        spool = newSpool;
        forgetTests();
    }

    /** A test that is met again is then the same test, not another case of it. */
    static void forgetTests() {
        FRAMEWORKS.put("JUNIT4", new JUnit4(session));
        FRAMEWORKS.put("PLATFORM", new JUnitPlatform(session));
        FRAMEWORKS.put("TESTNG", new TestNg(session));
        FRAMEWORKS.put("SPRING", new Spring(session));
    }

    public static Object call(Object result, int index, Object self, Object[] arguments) throws Throwable {
        Hook hook = Hook.ALL[index];
        Framework framework = FRAMEWORKS.get(hook.name().substring(0, hook.name().indexOf('_')));
        if (hook.name().endsWith("_PARALLEL") && result != null &&
            !String.valueOf(result).matches("(?i)SAME_THREAD|NONE|FALSE")) {
            spool.write("own", 0, "parallel");
        }
        Object answer;
        try {
            synchronized (session) {
                answer = framework.handle(hook, self, arguments, result);
            }
        } catch (ReflectiveOperationException | RuntimeException | LinkageError problem) {
            spool.warn("cannot follow this version of the test framework (" + hook + "): " + problem);
            spool.flush();
            return result;
        }
        if (hook.place == Hook.Place.ENTRY && answer != null) {
            throw(Throwable) answer;
        }
        return answer;
    }

    public static void initializing(String type) {
        session.coverage().initializing(type);
    }

    public static void initialized(String type) {
        session.coverage().initialized(type);
    }

    /** Follows each line's mark where src/runners/last_lines.h has asked for that. */
    public static void reached(int id) {
        session.saveLines(id);
    }

    /** Runtime.halt runs no shutdown hooks. */
    public static void halting() {
        session.abandon();
    }
}
