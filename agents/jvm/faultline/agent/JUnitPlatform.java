// Follows the JUnit Platform: JUnit 5 and 6, and any other engine that runs on it.
package faultline.agent;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

final class JUnitPlatform implements Hooks.Framework {
    static final String NAME = "platform";

    /** In the id of a test whose class runs once for each row of arguments. */
    private static final String CLASS_CASE = "[class-template-invocation:#";

    private final Session session;
    private final Map<Class<?>, Map<String, String>> constructorArguments = new HashMap<>();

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
            invoking((Method)arguments[0], arguments[1], (Object[])arguments[2]);
            return null;
        case PLATFORM_CREATING:
            creating((Constructor<?>)arguments[0], (Object[])arguments[1]);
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

    private void creating(Constructor<?> constructor, Object[] values) {
        if (values != null && values.length > 0) {
            constructorArguments.put(constructor.getDeclaringClass(),
                                     Arguments.describe(constructor, values));
        }
    }

    /** Only the cases of a parameterized test: what others are given, such as a folder, is no input. */
    private void invoking(Method method, Object instance, Object[] values)
        throws ReflectiveOperationException {
        Scope test = session.current();
        if (test == null || test.isInvoked || test.address == null || !method.getName().equals(test.method)) {
            return;
        }
        test.isInvoked = true;
        Map<String, String> arguments = new LinkedHashMap<>();
        if (instance != null && test.address.get(1).contains(CLASS_CASE)) {
            arguments.putAll(constructorArguments.getOrDefault(instance.getClass(), arguments));
            arguments.putAll(fieldArguments(instance));
        }
        if (values != null && test.label.endsWith("]")) {
            arguments.putAll(Arguments.describe(method, values));
        }
        if (!test.hasArguments && !arguments.isEmpty()) {
            session.addArguments(test, arguments);
        }
    }

    private static Map<String, String> fieldArguments(Object instance) throws ReflectiveOperationException {
        List<String> names = new ArrayList<>();
        List<Object> values = new ArrayList<>();
        for (Class<?> type = instance.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (Reflect.annotation(field, "org.junit.jupiter.params.Parameter") != null) {
                    names.add(field.getName());
                    values.add(Reflect.field(instance, field.getName()));
                }
            }
        }
        return Arguments.describe(names, values.toArray());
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
        String id = Reflect.call(descriptor, "getUniqueId").toString();
        String label = type == null ? name : method == null && !isTest(descriptor) ? type : type + "#" + name;
        Scope scope = new Scope(descriptor, type, method, label + missingCase(id, name));
        scope.address = Arrays.asList(NAME, id);
        return scope;
    }

    /** Some versions of JUnit leave the number of a class's case out of the names of its tests. */
    private static String missingCase(String id, String name) {
        int mark = id.lastIndexOf(CLASS_CASE);
        String number =
            mark < 0 ? "" : "[" + id.substring(mark + CLASS_CASE.length(), id.indexOf(']', mark) + 1);
        return name.contains(number) ? "" : number;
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
