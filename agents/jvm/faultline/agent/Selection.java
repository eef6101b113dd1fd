// Gives each test its full name, and tells from the spool's `selection` file whether it is to run.
package faultline.agent;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.CRC32;

final class Selection {
    boolean isOrdered;
    boolean stopsAtFailure;
    boolean isOver; // it does, and a test has failed

    private final Path root;
    private final boolean only;
    private final int shard;
    private final int shards;
    private final Set<String> banned = new HashSet<>();
    private final Map<String, Integer> uses = new HashMap<>();
    private Set<String> listed = new LinkedHashSet<>();
    private String module = "";

    Selection(File file, String root) throws IOException {
        List<String[]> records = Records.read(file);
        String[] header = records.remove(0);
        this.root = new File(root).toPath();
        only = header[0].equals("only");
        shard = Integer.parseInt(header[1]);
        shards = Integer.parseInt(header[2]);
        for (String[] record : records) {
            listed.add(record[0]);
        }
    }

    /** The tests that are listed, in their order. */
    Set<String> names() {
        return listed;
    }

    void narrowTo(Set<String> names) {
        listed = names;
    }

    /** Tells whether a group is asked for as a test, because its set-up or tear-down has failed before. */
    boolean asksForGroup(String label) {
        return only && listed.contains(module + label) && !uses.containsKey(label);
    }

    /** Returns the name of the next test that its framework calls `label`: namesakes are numbered. */
    String nextName(String label) {
        Integer earlier = uses.get(label);
        return module + label + (earlier == null ? "" : " (" + (earlier + 1) + ")");
    }

    /** As nextName, and uses the name up. */
    String takeName(String label) {
        String name = nextName(label);
        uses.put(label, uses.getOrDefault(label, 0) + 1);
        return name;
    }

    /**
     * From now on, a test that has been seen before is the same test, run again. Two modules may hold tests
     * of one name, so names start with the module's folder: Surefire's `basedir`, or the working directory.
     */
    void beginRound() {
        uses.clear();
        Path folder = new File(System.getProperty("basedir", "")).toPath().toAbsolutePath().normalize();
        module = folder.startsWith(root) && !folder.equals(root) ? root.relativize(folder) + "/" : "";
    }

    /** Keeps the build tool from running a test again. */
    void ban(String name) {
        banned.add(name);
    }

    /** Tells whether a group has been reported as a failing test already: it may have ended the JVM. */
    boolean hasSettled(String label) {
        return banned.contains(module + label) || (!only && listed.contains(module + label));
    }

    boolean wants(String name) {
        if (isOver || banned.contains(name) || listed.contains(name.replace("\0", "\\0")) != only) {
            return false;
        }
        CRC32 checksum = new CRC32();
        checksum.update(name.getBytes(StandardCharsets.UTF_8));
        return checksum.getValue() % shards == shard;
    }
}
