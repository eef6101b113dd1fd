// Writes records in the format of src/runners/probe.h. The file is made on the first flush, so that a JVM
// that runs no tests, such as the build tool's own, leaves nothing.
package faultline.agent;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.Set;

final class Spool {
    private final StringBuilder pending = new StringBuilder();
    private final Set<String> warnings = new HashSet<>();
    private File folder;
    private String stem;
    private OutputStream file;

    synchronized void moveTo(File newFolder) throws IOException {
        if (file != null) {
            file.close();
        }
        file = null;
        folder = newFolder;
    }

    synchronized void write(String kind, Object... fields) {
        Records.append(pending, kind, fields);
    }

    synchronized void warn(String text) {
        if (warnings.add(text)) {
            write("warn", text);
        }
    }

    /** If the spool cannot be written, the JVM ends: a run with tests missing would mislead. */
    synchronized void flush() {
        try {
            if (file == null) {
                String process = processId();
                stem = folder + "/jvm-" + process + "-" + System.nanoTime();
                file = new FileOutputStream(stem + ".probe");
                pending.insert(0, "process\t" + process + "\n");
            }
            file.write(pending.toString().getBytes(StandardCharsets.UTF_8));
            pending.setLength(0);
        } catch (IOException problem) {
            System.err.println("faultline: cannot record the tests: " + problem);
            Runtime.getRuntime().halt(2);
        }
    }

    /** Leaves a note beside the spool file of why the process is about to end within a test. */
    synchronized void explainDeath(String cause) {
        try (OutputStream note = new FileOutputStream(stem + ".death")) {
            note.write(cause.getBytes(StandardCharsets.UTF_8));
        } catch (IOException problem) {
            warn(cause);
        }
    }

    static String processId() {
        try {
            Class<?> handle = Class.forName("java.lang.ProcessHandle");
            return handle.getMethod("pid").invoke(handle.getMethod("current").invoke(null)).toString();
        } catch (ReflectiveOperationException java8) {
            return ManagementFactory.getRuntimeMXBean().getName().split("@")[0];
        }
    }
}
