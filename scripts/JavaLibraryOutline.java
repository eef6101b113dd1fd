// Prints the outline of the running JDK's public API, in the form that src/source/java/library.c reads:
//     java scripts/JavaLibraryOutline.java > src/source/java/library.txt
// An argument is a pattern of the classes to keep. fuzz/fuzz_java.c has one.
import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

final class JavaLibraryOutline {
    private final SortedSet<Class<?>> classes = new TreeSet<>(Comparator.comparing(Class::getName));
    private final Map<Class<?>, Integer> numbers = new HashMap<>();

    public static void main(String[] arguments) throws IOException, ClassNotFoundException {
        JavaLibraryOutline outline = new JavaLibraryOutline();
        outline.collect(arguments.length > 0 ? arguments[0] : ".*");
        System.out.println(outline.classes.size());
        outline.classes.forEach(type -> System.out.println(outline.describe(type)));
    }

    private void collect(String wanted) throws IOException, ClassNotFoundException {
        classes.addAll(List.of(boolean.class, byte.class, char.class, short.class, int.class, long.class,
                               float.class, double.class));
        List<String> names;
        try (Stream<Path> paths = Files.walk(Path.of(URI.create("jrt:/")))) {
            names = paths.map(path -> path.toString().replaceFirst("^/modules/[^/]+/", ""))
                        .filter(path -> path.matches("(java|javax|org/w3c|org/xml)/.*\\.class"))
                        .map(path -> path.replaceFirst("\\.class$", "").replace('/', '.'))
                        .filter(name -> name.matches(wanted))
                        .toList();
        }
        for (String name : names) {
            Class<?> type = Class.forName(name, false, ClassLoader.getSystemClassLoader());
            if (isVisible(type.getModifiers())) {
                add(type);
            }
        }
        classes.forEach(type -> numbers.put(type, numbers.size()));
    }

    private void add(Class<?> type) {
        if (type != null && classes.add(type)) {
            add(type.getSuperclass());
            add(type.getDeclaringClass());
            Arrays.stream(type.getInterfaces()).forEach(this::add);
        }
    }

    private static boolean isVisible(int modifiers) {
        return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
    }

    private static String flags(int modifiers) {
        return (Modifier.isPublic(modifiers) ? "" : "p") + (Modifier.isStatic(modifiers) ? "s" : "") +
            (Modifier.isAbstract(modifiers) ? "a" : "") + (Modifier.isFinal(modifiers) ? "f" : "");
    }

    private String describe(Class<?> type) {
        String kind = type.isPrimitive() ? "P" : type.isInterface() ? "I" : type.isEnum() ? "E" : "C";
        List<String> words = new ArrayList<>();
        words.add(kind + flags(type.getModifiers()) + ":" + type.getCanonicalName());
        if (type.getDeclaringClass() != null) {
            words.add("O:" + numbers.get(type.getDeclaringClass()));
        }
        if (type.getSuperclass() != null) {
            words.add("X:" + reference(type.getGenericSuperclass(), type));
        }
        if (type.getInterfaces().length > 0) {
            words.add("J:" + references(type.getGenericInterfaces(), type));
        }
        Stream.of(type.getDeclaredConstructors(), type.getDeclaredMethods(), type.getDeclaredFields())
            .<Member>flatMap(Arrays::stream)
            .filter(member -> isVisible(member.getModifiers()) && !member.isSynthetic())
            .map(this::describe)
            .filter(word -> !word.isEmpty())
            .sorted()
            .forEach(words::add);
        return String.join(" ", words);
    }

    private String describe(Member member) {
        String flags = flags(member.getModifiers());
        Class<?> owner = member.getDeclaringClass();
        if (member instanceof Field field) {
            boolean isConstant = Modifier.isStatic(field.getModifiers()) &&
                                 (field.getType().isPrimitive() || field.getType() == String.class);
            return isConstant
                ? ""
                : "F" + flags + ":" + field.getName() + ":" + reference(field.getGenericType(), owner);
        }
        Executable executable = (Executable)member;
        String head = flags + (executable.isVarArgs() ? "v" : "") + ":" + executable.getParameterCount();
        return member instanceof Method method
            ? "M" + head + method.getName() + ":" + reference(method.getGenericReturnType(), owner)
            : "N" + head;
    }

    private String references(Type[] types, Class<?> owner) {
        return Arrays.stream(types)
            .map(type -> reference(type, owner))
            .collect(Collectors.joining(",", "<", ">"));
    }

    private String reference(Type type, Class<?> owner) {
        if (type instanceof ParameterizedType generic) {
            return reference(generic.getRawType(), owner) +
                references(generic.getActualTypeArguments(), owner);
        } else if (type instanceof GenericArrayType array) {
            return reference(array.getGenericComponentType(), owner) + "[";
        } else if (type instanceof WildcardType wildcard) {
            return reference(wildcard.getUpperBounds()[0], owner);
        } else if (type instanceof TypeVariable<?> variable) {
            int place = Arrays.asList(owner.getTypeParameters()).indexOf(variable);
            return place < 0 ? "" : "#" + place;
        }
        Class<?> plain = (Class<?>)type;
        if (plain.isArray()) {
            return reference(plain.getComponentType(), owner) + "[";
        }
        return numbers.containsKey(plain) ? numbers.get(plain).toString() : "";
    }
}
