// Words a value as src/runners/watch.h asks, without running any of the project's code: fields are read by
// reflection, and only those classes of the Java library that hold their own data are asked for their size.
package faultline.agent;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

final class Values {
    private static final int LONGEST_TEXT = 80;
    private static final Object UNKNOWN = new Object();

    /** Views and wrappers are not among them: these would pass the question on to the project's class. */
    private static final String[] SELF_CONTAINED = {"ArrayList",
                                                    "LinkedList",
                                                    "ArrayDeque",
                                                    "Vector",
                                                    "Stack",
                                                    "PriorityQueue",
                                                    "HashMap",
                                                    "HashSet",
                                                    "LinkedHashMap",
                                                    "LinkedHashSet",
                                                    "TreeMap",
                                                    "Hashtable",
                                                    "Properties",
                                                    "IdentityHashMap",
                                                    "EnumMap",
                                                    "RegularEnumSet",
                                                    "Arrays$ArrayList",
                                                    "concurrent.ConcurrentHashMap",
                                                    "concurrent.CopyOnWriteArrayList"};

    private static final Map<Class<?>, Map<String, Field>> FIELDS = new HashMap<>();

    private Values() {}

    /** Follows `chain` from `start`, in code of the class `type`. Returns null where that is not possible. */
    static String describe(Object start, String chain, String type) {
        Object value = start;
        String[] names = chain.split("\\.");
        try {
            for (int i = 1; i < names.length && value != UNKNOWN; i++) {
                value = member(value, names[i], i == 1 ? type : null);
            }
        } catch (IllegalAccessException | RuntimeException | LinkageError closed) {
            return null;
        }
        return value == UNKNOWN ? null : describe(value);
    }

    /** What tells a new kind of visit from another of the same: the letter, and a type, sign or emptiness. */
    static String patternOf(String value) {
        boolean isWhole = "nbeo".indexOf(value.charAt(0)) >= 0;
        return isWhole ? value : value.substring(0, value.charAt(1) == '-' || value.charAt(1) == '0' ? 2 : 1);
    }

    /** To read a static field is to initialise its class, so only the running class, `type`, may be asked. */
    private static Object member(Object holder, String name, String type) throws IllegalAccessException {
        if (holder == null || holder.getClass().isArray()) {
            return holder != null && name.equals("length") ? (Object)Array.getLength(holder) : UNKNOWN;
        }
        boolean isClass = holder instanceof Class && ((Class<?>)holder).getName().equals(type);
        Class<?> start = isClass ? (Class<?>)holder : holder.getClass();
        for (Class<?> each = start; each != null; each = each.getSuperclass()) {
            start =
                each.getName().equals(type) ? each : start; // an heir's field may hide the one that is meant
        }
        for (Class<?> each = start; each != null; each = each.getSuperclass()) {
            Map<String, Field> fields = fieldsOf(each);
            Field field = fields.getOrDefault(name, fields.get("val$" + name)); // a captured variable
            if (field != null) {
                return isClass && !Modifier.isStatic(field.getModifiers()) ? UNKNOWN : read(field, holder);
            }
        }
        Field outer = isClass || type == null ? null : fieldsOf(start).get("this$0");
        return outer == null ? UNKNOWN : member(read(outer, holder), name, outer.getType().getName());
    }

    /** The library's own fields are closed, and older versions of Java warn of an attempt to open them. */
    private static Object read(Field field, Object holder) throws IllegalAccessException {
        if (field.getDeclaringClass().getClassLoader() != null) {
            field.setAccessible(true);
        }
        return field.get(holder);
    }

    private static Map<String, Field> fieldsOf(Class<?> type) {
        Map<String, Field> fields = FIELDS.get(type);
        if (fields == null) {
            fields = new HashMap<>();
            FIELDS.put(type, fields);
            for (Field field : type.getDeclaredFields()) {
                fields.put(field.getName(), field);
            }
        }
        return fields;
    }

    private static String describe(Object value) {
        if (value == null || value instanceof Boolean) {
            return value == null ? "n" : (Boolean)value ? "b1" : "b0";
        }
        Class<?> type = value.getClass();
        if (type == String.class || type == Character.class || type == StringBuilder.class ||
            type == StringBuffer.class || type == char[].class) {
            String text = type == char[].class ? new String((char[])value) : value.toString();
            return "s" + text.length() + ":" + text.substring(0, Math.min(text.length(), LONGEST_TEXT));
        }
        if (type == Integer.class || type == Long.class || type == Short.class || type == Byte.class ||
            type == BigInteger.class) {
            return "i" + value;
        }
        if (type == Double.class || type == Float.class || type == BigDecimal.class) {
            return "f" + value.toString().replace("Infinity", "inf").replace("NaN", "nan");
        }
        if (type == byte[].class) {
            byte[] bytes = (byte[])value;
            return "y" + bytes.length + ":" +
                new String(bytes, 0, Math.min(bytes.length, LONGEST_TEXT), StandardCharsets.ISO_8859_1);
        }
        if (value instanceof Enum) {
            return "e" + ((Enum<?>)value).name();
        }
        int size = sizeOf(value);
        String name = type.getTypeName();
        name =
            name.contains("$$") ? name.substring(0, name.indexOf("$$")) : name; // a lambda's has its address
        return (size < 0 ? "o" : "c" + size + ":") + name.substring(name.lastIndexOf('.') + 1);
    }

    /** Returns -1 for what has none, or must not be asked. */
    private static int sizeOf(Object value) {
        if (value.getClass().isArray()) {
            return Array.getLength(value);
        }
        String name = value.getClass().getName();
        boolean isSafe = name.startsWith("java.util.ImmutableCollections$") ||
                         name.startsWith("java.util.Collections$Empty") ||
                         name.startsWith("java.util.Collections$Singleton");
        for (int i = 0; name.startsWith("java.util.") && i < SELF_CONTAINED.length; i++) {
            isSafe |= name.equals("java.util." + SELF_CONTAINED[i]);
        }
        return !isSafe                ? -1
        : value instanceof Collection ? ((Collection<?>)value).size()
        : value instanceof Map        ? ((Map<?, ?>)value).size()
                                      : -1;
    }
}
