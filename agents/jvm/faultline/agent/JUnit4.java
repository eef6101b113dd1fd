// Follows JUnit 4, and JUnit 3 tests that it runs. Under the JUnit Platform's vintage engine the events come
// from the platform; arguments and leaving tests out are still handled here.
package faultline.agent;

import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

final class JUnit4 implements Hooks.Framework {
    static final String NAME = "junit4";

    private final Session session;

    /** Those of the instance that was made last. JUnit 4.12 makes it before it announces the test. */
    private Map<String, String> instanceArguments;

    JUnit4(Session session) {
        this.session = session;
    }

    @Override
    public Object handle(Hook hook, Object self, Object[] arguments, Object result)
        throws ReflectiveOperationException {
        switch (hook) {
        case JUNIT4_CREATING:
            instanceArguments = argumentsOf(self);
            return null;
        case JUNIT4_INVOKING:
            return invoking(self, (Method)Reflect.call(self, "getMethod"), (Object[])arguments[1]);
        case JUNIT4_INVOKING_LEGACY:
            return session.isUnwanted() ? new IllegalStateException("left out by faultline") : null;
        case JUNIT4_GROUP_STARTED:
        case JUNIT4_GROUP_FINISHED:
            if (session.heeds(arguments[0])) {
                notified(hook, Reflect.call(self, "getDescription"), null);
            }
            return null;
        default:
            boolean failure = hook == Hook.JUNIT4_FAILED || hook == Hook.JUNIT4_ASSUMED;
            if (session.heeds(self)) {
                notified(hook, failure ? Reflect.call(arguments[0], "getDescription") : arguments[0],
                         failure ? (Throwable)Reflect.call(arguments[0], "getException") : null);
            }
            return null;
        }
    }

    private void notified(Hook hook, Object description, Throwable cause)
        throws ReflectiveOperationException {
        if (hook == Hook.JUNIT4_GROUP_STARTED) {
            session.openGroup(scope(description));
            return;
        }
        if (hook == Hook.JUNIT4_STARTED) {
            session.openTest(scope(description));
            return;
        }
        Scope open = session.find(description);
        Scope scope = open != null ? open : scope(description);
        if (hook == Hook.JUNIT4_FINISHED || hook == Hook.JUNIT4_GROUP_FINISHED) {
            session.close(scope);
            return;
        }
        if (hook == Hook.JUNIT4_FAILED) {
            scope.fail(cause);
        } else {
            scope.skipped = true;
        }
        if (open == null) {
            session.report(scope);
        }
    }

    private Scope scope(Object description) throws ReflectiveOperationException {
        String type = (String)Reflect.call(description, "getClassName");
        String method = (String)Reflect.call(description, "getMethodName");
        Scope scope =
            new Scope(description, type, filterOf(method), method == null ? type : type + "#" + method);
        scope.address = new ArrayList<>(Arrays.asList(NAME, method == null ? "" : method));
        scope.address.addAll(session.enclosingTypes());
        scope.address.add(type);
        return scope;
    }

    /** Build tools select the cases of a parameterized method, "add[0: 1+1]", only by a pattern. */
    static String filterOf(String method) {
        int bracket = method == null ? -1 : method.indexOf('[');
        return bracket < 0 ? method : method.substring(0, bracket) + "[*]";
    }

    /** Set-up methods come through here too, so a test that is left out runs none of its code. */
    private Throwable invoking(Object frameworkMethod, Method method, Object[] values)
        throws ReflectiveOperationException {
        if (session.isUnwanted()) {
            return Reflect.exception(frameworkMethod, "org.junit.internal.AssumptionViolatedException",
                                     "left out by faultline");
        }
        Scope test = session.current();
        if (test == null) {
            return null;
        }
        test.isInvoked |= String.valueOf(test.method).startsWith(method.getName());
        if (instanceArguments != null) {
            session.addArguments(test, instanceArguments);
            instanceArguments = null;
        } else if (!test.hasArguments && values != null && values.length > 0 &&
                   Reflect.annotation(method, "org.junit.experimental.theories.Theory") == null) {
            session.addArguments(test, Arguments.describe(method, values));
        }
        return null;
    }

    /** The arguments go either to the constructor or to fields. */
    private static Map<String, String> argumentsOf(Object runner) throws ReflectiveOperationException {
        Object[] values = (Object[])Reflect.field(runner, "parameters");
        Class<?> type = (Class<?>)Reflect.call(Reflect.call(runner, "getTestClass"), "getJavaClass");
        if (type.getConstructors()[0].getParameterCount() > 0) {
            return Arguments.describe(type.getConstructors()[0], values);
        }
        List<String> names = new ArrayList<>(Arrays.asList(new String[values.length]));
        for (Field field : type.getFields()) {
            Annotation marker = Reflect.annotation(field, "org.junit.runners.Parameterized$Parameter");
            int index =
                marker == null ? -1 : (Integer)marker.annotationType().getMethod("value").invoke(marker);
            if (index >= 0 && index < values.length) {
                names.set(index, field.getName());
            }
        }
        return Arguments.describe(names, values);
    }
}
