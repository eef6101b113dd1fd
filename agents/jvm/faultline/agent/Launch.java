// Notes how the build tool started this JVM and how each test is found, so that faultline can run tests again
// without the build tool. src/runners/jvm/launches.h describes the file.
package faultline.agent;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.jar.JarFile;

final class Launch {
    private final File folder;
    private final Properties atStart = (Properties)System.getProperties().clone();
    private OutputStream file;
    private boolean isBroken;

    Launch(File folder) {
        this.folder = folder;
    }

    /** Call it before the first test's code runs. Without the note, reruns are only slower. */
    void begin() {
        if (file != null || isBroken) {
            return;
        }
        try {
            StringBuilder text = new StringBuilder();
            Records.append(text, "java", System.getProperty("java.home") + "/bin/java");
            Records.append(text, "version", System.getProperty("java.version"));
            Records.append(text, "folder", new File("").getAbsolutePath());
            for (String entry : classPath()) {
                Records.append(text, "path", new File(entry).getCanonicalPath());
            }
            describeSettings(text);
            file = new FileOutputStream(new File(folder, System.nanoTime() + "-" + Spool.processId()));
            write(text);
        } catch (IOException | RuntimeException | LinkageError unknown) {
            isBroken = true;
        }
    }

    void add(Scope test) {
        if (file != null && test.address != null) {
            List<String> fields = new ArrayList<>(test.address);
            fields.add(0, test.name);
            StringBuilder text = new StringBuilder();
            Records.append(text, "test", fields.toArray());
            write(text);
        }
    }

    private void write(StringBuilder text) {
        try {
            file.write(text.toString().getBytes(StandardCharsets.UTF_8));
        } catch (IOException full) {
            isBroken = true;
        }
    }

    /** Surefire starts with one jar, whose manifest holds the class path and its own launcher of tests. */
    private Set<String> classPath() throws IOException {
        Set<String> entries = new LinkedHashSet<>();
        for (String name : new String[] {"surefire.test.class.path", "jdk.module.path", "java.class.path"}) {
            entries.addAll(Arrays.asList(System.getProperty(name, "").split(File.pathSeparator)));
        }
        String first = atStart.getProperty("java.class.path", "");
        if (new File(first).getName().startsWith("surefirebooter")) {
            try (JarFile jar = new JarFile(first)) {
                for (String link : jar.getManifest().getMainAttributes().getValue("Class-Path").split(" ")) {
                    entries.add(new File(new File(first).toURI().resolve(URI.create(link))).getPath());
                }
            }
        } else {
            entries.addAll(Arrays.asList(first.split(File.pathSeparator)));
        }
        entries.remove("");
        return entries;
    }

    /** Of the properties and the environment, only what the build tool has added. */
    private void describeSettings(StringBuilder text) throws IOException {
        for (String option : ManagementFactory.getRuntimeMXBean().getInputArguments()) {
            Records.append(text, "option", option);
        }
        for (String name : System.getProperties().stringPropertyNames()) {
            String value = System.getProperty(name, "");
            if (!value.equals(atStart.get(name)) && !name.endsWith("class.path")) {
                Records.append(text, "option", "-D" + name + "=" + value);
            }
        }
        byte[] own = Files.readAllBytes(Paths.get("/proc", System.getenv("FAULTLINE_PROCESS"), "environ"));
        Set<String> inherited =
            new HashSet<>(Arrays.asList(new String(own, StandardCharsets.UTF_8).split("\0")));
        for (Map.Entry<String, String> variable : System.getenv().entrySet()) {
            String setting = variable.getKey() + "=" + variable.getValue();
            if (!inherited.contains(setting) && !setting.startsWith("FAULTLINE_")) {
                Records.append(text, "variable", setting);
            }
        }
    }
}
