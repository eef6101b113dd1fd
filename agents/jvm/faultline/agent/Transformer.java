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
    private final Map<String, String> origins = new ConcurrentHashMap<>();

    Transformer(String root, ProbeTable table, Spool spool) {
        this.root = root + "/";
        this.table = table;
        this.spool = spool;
    }

    @Override
    public byte[] transform(ClassLoader loader, String type, Class<?> redefined, ProtectionDomain domain,
                            byte[] code) {
        if (loader == null || type == null) {
            return null;
        }
        try {
            String origin = origin(domain);
            byte[] probed = origin.equals(FOREIGN) ? null : addProbes(code, origin);
            return Hook.watches(type) ? HookInserter.insert(probed == null ? code : probed) : probed;
        } catch (IOException | RuntimeException problem) {
            spool.warn("no coverage of " + type.replace('/', '.') + ": " + problem);
            return null;
        }
    }

    /** Returns the folder or jar of the project from which a class comes, relative to the root. */
    private String origin(ProtectionDomain domain) throws IOException {
        URL location =
            domain == null || domain.getCodeSource() == null ? null : domain.getCodeSource().getLocation();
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
                    reader.accept(new ClassProbes(writer, table, origin, reduced), 0);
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
