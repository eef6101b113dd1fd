// Numbers the probes, and declares them in the spool. A class that is loaded again gets the same numbers.
// Besides lines and branches, each class has a probe that other classes mark when they read its static
// fields.
package faultline.agent;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

final class ProbeTable {
    /** The probes of one source file. */
    private static final class Source {
        final Map<Integer, Integer> lines = new HashMap<>();
        final Map<Integer, Integer> waysOut = new HashMap<>();
        final Map<String, Integer> branches = new HashMap<>();
    }

    private final Spool spool;
    private final Map<String, Source> sources = new HashMap<>();
    private final Map<String, ClassSource> sourceOfClass = new HashMap<>();
    private final Map<String, Integer> classProbes = new HashMap<>();
    private final Map<String, List<Integer>> linesOfClass = new HashMap<>();
    private final BitSet declared = new BitSet();
    private final List<ClassSource.Place> newLines = new ArrayList<>();
    private final StringBuilder newBranches = new StringBuilder();
    private volatile int count;

    ProbeTable(Spool spool) {
        this.spool = spool;
    }

    int count() {
        return count;
    }

    synchronized void addClass(ClassSource source) {
        sourceOfClass.put(source.type, source);
    }

    /** `type` is named with slashes. Returns null for a class that is not the project's. */
    synchronized ClassSource sourceOf(String type) {
        return sourceOfClass.get(type);
    }

    /**
     * Returns the first line of the project's class whose file `text` names last, or null. A framework that
     * fails on a class before any of its code runs, as on an annotation, can only name it.
     */
    synchronized ClassSource.Place placeNamedIn(String text) {
        ClassSource named = null;
        int last = -1;
        for (ClassSource source :
             text.contains(".class") ? sourceOfClass.values() : Collections.<ClassSource>emptyList()) {
            int at = text.lastIndexOf("/" + source.type + ".class");
            named = at > last && !source.firstLines.isEmpty() ? source : named;
            last = Math.max(last, at);
        }
        return named == null ? null : named.place(Collections.min(named.firstLines.values()));
    }

    synchronized int line(ClassSource.Place place) {
        if (!sources.containsKey(place.path)) {
            sources.put(place.path, new Source());
        }
        Map<Integer, Integer> lines = sources.get(place.path).lines;
        Integer id = lines.get(place.line);
        if (id == null) {
            id = allocate(1);
            lines.put(place.line, id);
            declared.set(id);
            newLines.add(place);
        }
        return id;
    }

    /** Returns the first of the two probes of a jump; `site` tells it from the file's other jumps. */
    synchronized int branch(ClassSource.Place place, String site) {
        int lineId = line(place);
        Source source = sources.get(place.path);
        Integer id = source.branches.get(site);
        if (id == null) {
            int ordinal = source.waysOut.getOrDefault(place.line, 0);
            id = allocate(2);
            source.branches.put(site, id);
            source.waysOut.put(place.line, ordinal + 2);
            declared.set(id, id + 2);
            for (int way = 0; way < 2; way++) {
                newBranches.append(id + way).append(':').append(lineId).append(':').append(ordinal + way);
                newBranches.append(' ');
            }
        }
        return id;
    }

    synchronized int classProbe(String type) {
        Integer id = classProbes.get(type);
        if (id == null) {
            id = allocate(1);
            classProbes.put(type, id);
        }
        return id;
    }

    /** Declares the lines and branches that are new since the last call, as those of `method`. */
    synchronized void declare(ClassSource source, String method) {
        StringBuilder list = new StringBuilder();
        for (int i = 0; i < newLines.size(); i++) {
            ClassSource.Place place = newLines.get(i);
            list.append(line(place)).append(':').append(place.line).append(' ');
            if (i + 1 == newLines.size() || !newLines.get(i + 1).path.equals(place.path)) {
                spool.write("lines", place.path, source.functionAt(place, method), list.toString().trim());
                list.setLength(0);
            }
        }
        newLines.clear();
        if (newBranches.length() > 0) {
            spool.write("branches", newBranches.substring(0, newBranches.length() - 1));
            newBranches.setLength(0);
        }
    }

    /** Notes the probe that a method of `type` marks first. */
    synchronized void addEntry(String type, int id) {
        if (!linesOfClass.containsKey(type)) {
            linesOfClass.put(type, new ArrayList<Integer>());
        }
        linesOfClass.get(type).add(id);
    }

    /** Returns the probes of which one is marked whenever `type` is used. */
    synchronized int[] signsOfUse(String type) {
        List<Integer> entries = linesOfClass.getOrDefault(type, new ArrayList<Integer>());
        int[] ids = new int[entries.size() + 1];
        ids[0] = classProbe(type);
        for (int i = 0; i < entries.size(); i++) {
            ids[i + 1] = entries.get(i);
        }
        return ids;
    }

    /** Clears the probes that are neither lines nor branches. */
    synchronized void keepDeclared(BitSet hits) {
        hits.and(declared);
    }

    private int allocate(int probes) {
        if (count + probes > Probes.CAPACITY) {
            throw new IllegalStateException("more than " + Probes.CAPACITY +
                                            " lines and branches in one JVM");
        }
        count += probes;
        return count - probes;
    }
}
