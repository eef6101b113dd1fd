// Tells which source file and line a line number of a class stands for. Kotlin copies an inline function into
// its callers under numbers past the end of their file, and lists the true ones in a source map (JSR 45).
package faultline.agent;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

final class ClassSource {
    static final class Place {
        /** As src/runners/jvm/sources.h describes. */
        final String path;
        final int line;

        /** The class from which the line was inlined, or null. */
        final String inlinedFrom;

        Place(String path, int line, String inlinedFrom) {
            this.path = path;
            this.line = line;
            this.inlinedFrom = inlinedFrom;
        }
    }

    /** `count` lines, which start at `number` in the class, are those from `first` on. */
    private static final class Range {
        final int number;
        final int count;
        final Place first;

        Range(int number, int count, Place first) {
            this.number = number;
            this.count = count;
            this.first = first;
        }
    }

    final String type; // with slashes, as is `parent`
    final String parent;
    final String path;
    final Map<String, Integer> firstLines = new HashMap<>(); // by the name of a method
    private final List<Range> inlined = new ArrayList<>();

    /** A class file knows only its package and its file's name. `map` may be null. */
    ClassSource(String origin, String type, String parent, String file, String map) {
        this.type = type;
        this.parent = parent;
        this.path = origin + (isCopy() ? "!!" : "!") + packageOf(type) + file;
        if (map != null && map.contains("\n*S Kotlin\n")) {
            readMap(origin, map.split("\n"));
        }
    }

    Place place(int number) {
        for (Range range : inlined) {
            if (number >= range.number && number < range.number + range.count) {
                return new Place(range.first.path, range.first.line + number - range.number,
                                 range.first.inlinedFrom);
            }
        }
        return new Place(path, number, null);
    }

    /**
     * Returns "Outer.Inner.method"; a lambda goes by the method that holds it, and inlined code by its
     * class.
     */
    String functionAt(Place place, String method) {
        if (place.inlinedFrom != null) {
            return simpleName(place.inlinedFrom);
        }
        int end = method.lastIndexOf('$');
        int start = "lambda$".length();
        String holder = method.startsWith("lambda$") && end > start ? method.substring(start, end) : method;
        return simpleName(type) + "." + holder;
    }

    /** Files are "+ ID NAME" and a class on the next line. Lines are "LINE#ID,COUNT:NUMBER". */
    private void readMap(String origin, String[] lines) {
        Map<String, Place> files = new HashMap<>();
        for (int i = 0; i < lines.length && !lines[i].equals("*E") && !lines[i].equals("*S KotlinDebug");
             i++) {
            if (lines[i].startsWith("+ ")) {
                String[] words = lines[i].split(" ", 3);
                String holder = lines[++i];
                files.put(words[1], new Place(origin + "!!" + packageOf(holder) + words[2], 0, holder));
            } else if (lines[i].matches("\\d+#\\d+(,\\d+)?:\\d+")) {
                String[] parts = lines[i].split("[#,:]");
                Place file = files.get(parts[1]);
                int line = Integer.parseInt(parts[0]);
                int number = Integer.parseInt(parts[parts.length - 1]);
                if (file != null && (number > 1 || isCopy())) { // the class's own lines come first, from 1
                    inlined.add(new Range(number, parts.length == 4 ? Integer.parseInt(parts[2]) : 1,
                                          new Place(file.path, line, file.inlinedFrom)));
                }
            }
        }
    }

    /** An object or lambda within an inline function is copied into a class of each caller's. */
    private boolean isCopy() {
        return type.contains("$$inlined$");
    }

    private static String packageOf(String type) {
        return type.substring(0, type.lastIndexOf('/') + 1);
    }

    private static String simpleName(String type) {
        return type.substring(type.lastIndexOf('/') + 1).replace('$', '.');
    }
}
