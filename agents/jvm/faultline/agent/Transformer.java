// Decides what happens to each class as it loads: a test framework's class gets its hooks, a class that was
// compiled into the project's folder gets probes, and any other is left alone.
package faultline.agent;

import java.io.File;
import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.net.URISyntaxException;
import java.net.URL;
import java.security.ProtectionDomain;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;

final class Transformer implements ClassFileTransformer {
    private static final String FOREIGN = "";

    private final String root;
    private final ProbeTable table;
    private final Spool spool;
    private final ClassProbes.Detail detail;
    private final Watches watches;
    private final Map<String, String> origins = new ConcurrentHashMap<>();

    Transformer(String root, ProbeTable table, Spool spool, boolean hasProbes, Watches watches) {
        this.root = root + "/";
        this.table = table;
        this.spool = spool;
        this.detail = hasProbes                                  ? ClassProbes.Detail.BRANCHES
                      : System.getenv("FAULTLINE_EAGER") != null ? ClassProbes.Detail.EAGER_LINES
                                                                 : ClassProbes.Detail.LOOPS;
        this.watches = watches;
    }

    @Override
    public byte[] transform(ClassLoader loader, String type, Class<?> redefined, ProtectionDomain domain,
                            byte[] code) {
        if (loader == null || type == null) {
            return null;
        }
        try {
            String origin = origin(type, domain);
            byte[] result = origin.equals(FOREIGN) ? code : addWatches(addProbes(code, origin), type, origin);
            result = LoaderPatch.apply(Hook.watches(type) ? HookInserter.insert(result) : result);
            return result == code ? null : result;
        } catch (IOException | RuntimeException problem) {
            spool.warn("no coverage of " + type.replace('/', '.') + ": " + problem);
            return null;
        }
    }

    /**
     * Returns the folder or jar of the project from which a class comes, relative to the root. A loader that
     * rewrites classes may not say where it found them: then the class path is asked.
     */
    private String origin(String type, ProtectionDomain domain) throws IOException {
        URL location =
            domain == null || domain.getCodeSource() == null ? null : domain.getCodeSource().getLocation();
        if (location == null || !(location.getPath().endsWith("/") || location.getPath().endsWith(".jar"))) {
            URL found = ClassLoader.getSystemResource(type + ".class");
            int depth = type.length() - type.replace("/", "").length();
            location = found == null ? location : folderAbove(found, depth);
        }
        if (location == null || !"file".equals(location.getProtocol())) {
            return FOREIGN;
        }
        String origin = origins.get(location.getPath());
        if (origin == null) {
            File file = fileOf(location).getCanonicalFile();
            String path = file + "/";
            origin = path.startsWith(root) && (file.isDirectory() || isBuiltJar(path))
                         ? "./" + path.substring(root.length())
                         : FOREIGN;
            origins.put(location.getPath(), origin);
        }
        return origin;
    }

    private static URL folderAbove(URL file, int depth) {
        File folder = "file".equals(file.getProtocol()) ? fileOf(file) : null;
        for (int i = 0; folder != null && i <= depth; i++) {
            folder = folder.getParentFile();
        }
        try {
            return folder == null ? null : folder.toURI().toURL();
        } catch (IOException malformed) {
            return null;
        }
    }

    /** Modules may hold files of one name, so the watch must lie in the module that built the class. */
    private byte[] addWatches(byte[] code, String type, String origin) {
        ClassSource source = table.sourceOf(type);
        if (source == null || watches.isEmpty()) {
            return code;
        }
        int build = Math.max(origin.lastIndexOf("/target/"), origin.lastIndexOf("/build/"));
        List<Watches.Watch> inModule =
            watches.in(source, root + (build > 1 ? origin.substring(2, build + 1) : ""));
        return ClassWatcher.insert(code, inModule);
    }

    /** Other jars under the root are libraries, in lib/ or in a local repository. */
    private static boolean isBuiltJar(String path) {
        return path.matches(".*/(target|build|build/libs|dist|out)/[^/]*/");
    }

    private static File fileOf(URL location) {
        try {
            return new File(location.toURI());
        } catch (URISyntaxException | IllegalArgumentException notEscaped) {
            return new File(location.getPath());
        }
    }

    /** A method that would pass the JVM's limit of 64 KB loses its branch probes, and then all of them. */
    private byte[] addProbes(byte[] code, String origin) {
        ClassReader reader = new ClassReader(code);
        Map<String, ClassProbes.Detail> reduced = new HashMap<>();
        while (true) {
            ClassWriter writer = new ClassWriter(reader, 0);
            try {
                synchronized (table) {
                    reader.accept(new ClassProbes(writer, table, origin, detail, reduced), 0);
                }
                return writer.toByteArray();
            } catch (MethodTooLargeException large) {
                String method = large.getMethodName() + large.getDescriptor();
                if (reduced.put(method, ClassProbes.Detail.LINES) != null) {
                    reduced.put(method, ClassProbes.Detail.NONE);
                    spool.warn("no coverage of " + large.getClassName().replace('/', '.') + "." +
                               large.getMethodName() + ": the method is too large for probes");
                }
            }
        }
    }
}
