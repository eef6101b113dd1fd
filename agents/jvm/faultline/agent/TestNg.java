// Follows TestNG. It has no events around a class, and may interleave the methods of several, so what a
// class's set-up ran is kept by the class's name.
package faultline.agent;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;

final class TestNg implements Hooks.Framework {
    static final String NAME = "testng";

    private static final int FAILURE = 2;
    private static final int SKIP = 3;
    private static final int STARTED = 16;

    private final Session session;
    private final BitSet suiteSetUp = new BitSet();
    private final Map<String, BitSet> classSetUp = new HashMap<>();
    private final Map<String, Integer> cases = new HashMap<>();
    private final Set<Object> ended = Collections.newSetFromMap(new IdentityHashMap<>());
    private Object running; // the result of the test that began last

    TestNg(Session session) {
        this.session = session;
    }

    @Override
    public Object handle(Hook hook, Object self, Object[] arguments, Object result)
        throws ReflectiveOperationException {
        if (hook == Hook.TESTNG_PARALLEL) {
            return result == null ? null : Reflect.constant(result, "NONE");
        }
        if (hook == Hook.TESTNG_INVOKING) {
            return invoking((Method)arguments[0], (Object[])arguments[2]);
        }
        if (session.heeds(this)) {
            if (hook == Hook.TESTNG_CONFIGURED) {
                configured(arguments[0]);
            } else {
                notified(arguments[0]);
            }
        }
        return null;
    }

    private void notified(Object result) throws ReflectiveOperationException {
        int status = (Integer)Reflect.call(result, "getStatus");
        if (status != STARTED && !ended.add(result)) {
            return; // some versions tell their own listeners and the user's apart
        }
        Scope test = session.find(Thread.currentThread());
        if (test == null) {
            test = scope(result, true);
            running = result;
            session.openTest(test);
        }
        if (status == STARTED) {
            return;
        }
        test.skipped = status == SKIP;
        if (status == FAILURE) {
            test.fail((Throwable)Reflect.call(result, "getThrowable"));
        }
        session.close(test);
    }

    private void configured(Object result) throws ReflectiveOperationException {
        Object method = Reflect.call(result, "getMethod");
        if ((Integer)Reflect.call(result, "getStatus") == FAILURE && ended.add(result)) {
            Scope failed = scope(result, false);
            failed.fail((Throwable)Reflect.call(result, "getThrowable"));
            session.report(failed);
        } else if (Reflect.ask(method, "isBeforeClassConfiguration")) {
            setUpOf(typeOf(result)).or(session.takeBetween());
        } else if (Reflect.ask(method, "isBeforeSuiteConfiguration") ||
                   Reflect.ask(method, "isBeforeTestConfiguration") ||
                   Reflect.ask(method, "isBeforeGroupsConfiguration")) {
            suiteSetUp.or(session.takeBetween());
        } else if (!Reflect.ask(method, "isBeforeMethodConfiguration")) {
            session.takeBetween();
        }
    }

    private Throwable invoking(Method method, Object[] values) throws ReflectiveOperationException {
        Scope test = session.current();
        if (test == null || !method.getName().equals(test.method)) {
            return null;
        }
        test.isInvoked = true;
        if (!test.wanted && running != null && !isNeededByOthers(running)) {
            return new InvocationTargetException(
                Reflect.exception(running, "org.testng.SkipException", "left out by faultline"));
        }
        if (!test.hasArguments && values != null && values.length > 0) {
            session.addArguments(test, Arguments.describe(method, values));
        }
        return null;
    }

    /** TestNG skips the tests that depend on a skipped one. Dependencies are regular expressions. */
    private static boolean isNeededByOthers(Object result) throws ReflectiveOperationException {
        Object method = Reflect.call(result, "getMethod");
        String name = (String)Reflect.call(method, "getMethodName");
        String[] groups = (String[])Reflect.call(method, "getGroups");
        for (Object other :
             (Object[])Reflect.call(Reflect.call(result, "getTestContext"), "getAllTestMethods")) {
            for (String needed : (String[])Reflect.call(other, "getMethodsDependedUpon")) {
                if (needed.endsWith(name) || (typeOf(result) + "." + name).matches(needed)) {
                    return true;
                }
            }
            for (String needed : (String[])Reflect.call(other, "getGroupsDependedUpon")) {
                for (String group : groups) {
                    if (group.matches(needed)) {
                        return true;
                    }
                }
            }
        }
        return false;
    }

    /** A method runs once for each row of data, instance and invocation: those runs are numbered. */
    private Scope scope(Object result, boolean isTest) throws ReflectiveOperationException {
        String type = typeOf(result);
        String method = (String)Reflect.call(Reflect.call(result, "getMethod"), "getMethodName");
        String label = type + "#" + method;
        int index = cases.getOrDefault(label, 0);
        cases.put(label, index + 1);
        Object[] values = (Object[])Reflect.call(result, "getParameters");
        if (index > 0 || (isTest && values != null && values.length > 0)) {
            label += "[" + index + "]";
        }
        Scope scope =
            new Scope(isTest ? Thread.currentThread() : result, type, isTest ? method : null, label);
        scope.address = isTest ? Arrays.asList(NAME, method, type) : null;
        scope.hits.or(suiteSetUp);
        scope.hits.or(setUpOf(type));
        return scope;
    }

    private BitSet setUpOf(String type) {
        if (!classSetUp.containsKey(type)) {
            classSetUp.put(type, new BitSet());
        }
        return classSetUp.get(type);
    }

    private static String typeOf(Object result) throws ReflectiveOperationException {
        return (String)Reflect.call(Reflect.call(result, "getTestClass"), "getName");
    }
}
