// Reaches into the test frameworks, whose classes the boot class loader cannot link against.
package faultline.agent;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;

final class Reflect {
    private static final Map<Class<?>, Map<String, Method>> METHODS = new HashMap<>();

    private Reflect() {}

    /** Calls a public method that takes no arguments. */
    static Object call(Object target, String name) throws ReflectiveOperationException {
        Map<String, Method> methods = METHODS.get(target.getClass());
        if (methods == null) {
            methods = new HashMap<>();
            METHODS.put(target.getClass(), methods);
        }
        Method method = methods.get(name);
        if (method == null) {
            method = reachable(target.getClass(), name);
            if (method == null) {
                throw new NoSuchMethodException(target.getClass().getName() + "." + name);
            }
            methods.put(name, method);
        }
        return method.invoke(target);
    }

    static boolean ask(Object target, String name) throws ReflectiveOperationException {
        return (Boolean)call(target, name);
    }

    /** Reads a field of any visibility. */
    static Object field(Object target, String name) throws ReflectiveOperationException {
        for (Class<?> type = target.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (field.getName().equals(name)) {
                    field.setAccessible(true);
                    return field.get(target);
                }
            }
        }
        throw new NoSuchFieldException(name);
    }

    /** Returns null where `element` has no annotation of that class. */
    static Annotation annotation(AnnotatedElement element, String type) {
        for (Annotation annotation : element.getAnnotations()) {
            if (annotation.annotationType().getName().equals(type)) {
                return annotation;
            }
        }
        return null;
    }

    /** Returns the constant `name` of the enum to which `sibling` belongs. */
    static Object constant(Object sibling, String name) throws ReflectiveOperationException {
        return ((Enum<?>)sibling).getDeclaringClass().getField(name).get(null);
    }

    /** Makes an exception of a class that the loader of `neighbour` knows. */
    static Throwable exception(Object neighbour, String type, String message)
        throws ReflectiveOperationException {
        Class<?> found = Class.forName(type, true, neighbour.getClass().getClassLoader());
        return (Throwable)found.getConstructor(String.class).newInstance(message);
    }

    /** On the module path only exported types can be called, so interfaces are tried first. */
    private static Method reachable(Class<?> type, String name) {
        for (Class<?> face : type.getInterfaces()) {
            Method method = reachable(face, name);
            if (method != null) {
                return method;
            }
        }
        Method inherited = type.getSuperclass() == null ? null : reachable(type.getSuperclass(), name);
        try {
            return inherited != null ? inherited : type.getMethod(name);
        } catch (NoSuchMethodException absent) {
            return null;
        }
    }
}
