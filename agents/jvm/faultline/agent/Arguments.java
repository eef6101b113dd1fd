// Words the arguments of a parameterized test. Only plain values are shown: the toString of any other object
// is the project's code, which could change the test's state, loop or throw.
package faultline.agent;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Type;

final class Arguments {
    private static final int LONGEST_VALUE = 1000;
    private static final String[] PRINTABLE = {"java.time.",       "java.math.",   "java.util.UUID",
                                               "java.util.Locale", "java.io.File", "java.net.URI",
                                               "sun.nio.cs.",      "sun.nio.fs."};

    private static final Map<Class<?>, Map<String, MethodOutline>> OUTLINES = new WeakHashMap<>();

    private Arguments() {}

    /** Returns the plain ones among `values` by name. `receiver` takes them, and may be null. */
    static Map<String, String> describe(Executable receiver, Object[] values) {
        List<String> names = new ArrayList<>();
        if (receiver != null && receiver.getParameterCount() == values.length) {
            names = parameterNames(receiver);
        }
        return describe(names, values);
    }

    static Map<String, String> describe(List<String> names, Object[] values) {
        Map<String, String> described = new LinkedHashMap<>();
        for (int i = 0; i < values.length; i++) {
            String text = show(values[i], 0);
            if (text != null) {
                String name = i < names.size() && names.get(i) != null ? names.get(i) : "arg" + i;
                described.put(name, text);
            }
        }
        return described;
    }

    private static String show(Object value, int depth) {
        if (value == null || value instanceof Boolean) {
            return String.valueOf(value);
        }
        if (value instanceof String || value instanceof Character) {
            String text = value.toString();
            text = text.substring(0, Math.min(text.length(), LONGEST_VALUE));
            return "'" + Records.escape(text).replace("'", "\\'") + "'";
        }
        if (value instanceof Enum) {
            return ((Enum<?>)value).name();
        }
        if (value instanceof Class) {
            return ((Class<?>)value).getName();
        }
        String type = value.getClass().getName();
        if (value.getClass().isArray() || (value instanceof Collection && type.startsWith("java.util."))) {
            return depth > 2 ? null : showAll(value, depth);
        }
        for (String prefix : PRINTABLE) {
            if (type.startsWith(prefix) && !(value instanceof AutoCloseable)) {
                return value.toString();
            }
        }
        return value instanceof Number && type.startsWith("java.") ? value.toString() : null;
    }

    private static String showAll(Object items, int depth) {
        Object array = items instanceof Collection ? ((Collection<?>)items).toArray() : items;
        StringBuilder text = new StringBuilder("[");
        for (int i = 0; i < Array.getLength(array) && text.length() < LONGEST_VALUE; i++) {
            Object item = Array.get(array, i);
            String shown = show(item, depth + 1);
            text.append(i > 0 ? ", " : "").append(shown != null ? shown : item.getClass().getSimpleName());
        }
        return text.append(']').toString();
    }

    /** Few projects compile with -parameters, but Maven and Gradle keep the names of local variables. */
    private static List<String> parameterNames(Executable receiver) {
        String method = receiver instanceof Method
                            ? receiver.getName() + Type.getMethodDescriptor((Method)receiver)
                            : "<init>" + Type.getConstructorDescriptor((Constructor<?>)receiver);
        MethodOutline outline = outlines(receiver.getDeclaringClass()).get(method);
        List<String> names = new ArrayList<>();
        int slot = Modifier.isStatic(receiver.getModifiers()) ? 0 : 1;
        for (Class<?> parameter : receiver.getParameterTypes()) {
            names.add(outline == null ? null : outline.parameterAt(slot));
            slot += Type.getType(parameter).getSize();
        }
        return names;
    }

    private static Map<String, MethodOutline> outlines(Class<?> type) {
        Map<String, MethodOutline> outlines = OUTLINES.get(type);
        if (outlines == null) {
            try (InputStream code = type.getResourceAsStream("/" + Type.getInternalName(type) + ".class")) {
                outlines = MethodOutline.of(new ClassReader(code));
            } catch (IOException noClassFile) {
                outlines = Collections.emptyMap();
            }
            OUTLINES.put(type, outlines);
        }
        return outlines;
    }
}
