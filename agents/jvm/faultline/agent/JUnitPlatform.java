// Follows the JUnit Platform: JUnit 5 and 6, and any other engine that runs on it.
package faultline.agent;

import java.lang.reflect.Method;
import java.util.Collection;
import java.util.Optional;

final class JUnitPlatform implements Hooks.Framework {
    private final Session session;

    JUnitPlatform(Session session) {
        this.session = session;
    }

    @Override
    public Object handle(Hook hook, Object self, Object[] arguments, Object result)
        throws ReflectiveOperationException {
        switch (hook) {
        case PLATFORM_PARALLEL:
            return Reflect.constant(result, "SAME_THREAD");
        case PLATFORM_PREPARING:
            session.finishSetUp();
            return null;
        case PLATFORM_SKIP_CHECKED:
            return skipIfUnwanted(self, result);
        case PLATFORM_INVOKING:
            invoking((Method)arguments[0], (Object[])arguments[2]);
            return null;
        default:
            if (session.heeds(self)) {
                notified(hook, arguments);
            }
            return null;
        }
    }

    private void notified(Hook hook, Object[] arguments) throws ReflectiveOperationException {
        Object descriptor = arguments[0];
        if (hook == Hook.PLATFORM_SKIPPED) {
            skipped(descriptor);
        } else if (hook == Hook.PLATFORM_FINISHED) {
            finished(session.find(descriptor), arguments[1]);
        } else if (isTest(descriptor)) {
            session.openTest(scope(descriptor));
        } else {
            if (parent(descriptor) == null) {
                session.takeBetween(); // the discovery of all tests
            }
            session.openGroup(scope(descriptor));
        }
    }

    private void skipped(Object descriptor) throws ReflectiveOperationException {
        Collection<?> children = (Collection<?>)Reflect.call(descriptor, "getChildren");
        for (Object child : children) {
            skipped(child);
        }
        if (children.isEmpty()) {
            Scope test = scope(descriptor);
            test.skipped = true;
            session.report(test);
        }
    }

    private void finished(Scope scope, Object result) throws ReflectiveOperationException {
        if (scope == null) {
            return;
        }
        String status = Reflect.call(result, "getStatus").toString();
        scope.skipped = status.equals("ABORTED");
        if (status.equals("FAILED")) {
            scope.fail((Throwable)optional(result, "getThrowable"));
        }
        session.close(scope);
    }

    private Object skipIfUnwanted(Object task, Object verdict) throws ReflectiveOperationException {
        Object descriptor = Reflect.field(task, "testDescriptor");
        String label = scope(descriptor).label;
        if (isTest(descriptor) ? session.wants(label) : session.wantsGroup(label)) {
            return verdict;
        }
        return verdict.getClass().getMethod("skip", String.class).invoke(null, "left out by faultline");
    }

    /** Only the cases of a parameterized test: what others are given, such as a folder, is no input. */
    private void invoking(Method method, Object[] values) {
        Scope test = session.current();
        if (test != null && !test.hasArguments && values != null && values.length > 0 &&
            method.getName().equals(test.method) && test.label.endsWith("]")) {
            session.addArguments(test, Arguments.describe(method, values));
        }
    }

    private static boolean isTest(Object descriptor) throws ReflectiveOperationException {
        return Reflect.ask(descriptor, "isTest") &&
            ((Collection<?>)Reflect.call(descriptor, "getChildren")).isEmpty() && parent(descriptor) != null;
    }

    /**
     * Names a test "Class#method(types)[case]". Display names would not do: they change with the arguments.
     */
    private static Scope scope(Object descriptor) throws ReflectiveOperationException {
        String type = null;
        String method = null;
        for (Object node = descriptor; node != null; node = parent(node)) {
            Object source = optional(node, "getSource");
            String kind = source == null ? "" : source.getClass().getSimpleName();
            if (kind.equals("MethodSource") && type == null) {
                method = (String)Reflect.call(source, "getMethodName");
            } else if (kind.equals("ClassSource")) {
                type = outer((String)Reflect.call(source, "getClassName"), type);
            }
        }
        String name = ((String)Reflect.call(descriptor, "getLegacyReportingName")).replace("()", "");
        if (type == null) {
            return new Scope(descriptor, null, null, name);
        }
        if (method == null && !isTest(descriptor)) {
            return new Scope(descriptor, type, null, type);
        }
        return new Scope(descriptor, type, method, type + "#" + name);
    }

    /** A nested class may be inherited, and then it runs once within each heir. A suite adds nothing. */
    private static String outer(String enclosing, String inner) {
        if (inner == null) {
            return enclosing;
        }
        int dollar = inner.indexOf('$');
        try {
            ClassLoader loader = Thread.currentThread().getContextClassLoader();
            boolean inherits = dollar > 0 && !inner.startsWith(enclosing + "$") &&
                               Class.forName(inner.substring(0, dollar), false, loader)
                                   .isAssignableFrom(Class.forName(enclosing, false, loader));
            return inherits ? enclosing + inner.substring(dollar) : inner;
        } catch (ClassNotFoundException unknown) {
            return inner;
        }
    }

    private static Object parent(Object descriptor) throws ReflectiveOperationException {
        return optional(descriptor, "getParent");
    }

    private static Object optional(Object target, String getter) throws ReflectiveOperationException {
        return ((Optional<?>)Reflect.call(target, getter)).orElse(null);
    }
}
