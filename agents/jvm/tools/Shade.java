// Packs the agent's classes and ASM into one jar, with ASM moved under the agent's package so that it cannot
// clash with a project's own copy. The jar is not compressed, which loads faster, and is reproducible.
//
// Usage: java Shade OUTPUT.jar CLASSES ASM.jar
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;

public final class Shade {
    private static final Remapper RELOCATION = new Remapper(Opcodes.ASM9) {
        @Override
        public String map(String name) {
            return name.replace("org/objectweb/asm/", "faultline/agent/asm/");
        }
    };

    private Shade() {}

    public static void main(String[] arguments) throws IOException {
        Path output = Path.of(arguments[0]);
        String manifest = "Manifest-Version: 1.0\nPremain-Class: faultline.agent.Agent\nBoot-Class-Path: " +
                          output.getFileName() + "\n";
        try (ZipOutputStream jar = new ZipOutputStream(Files.newOutputStream(output));
             FileSystem asm = FileSystems.newFileSystem(Path.of(arguments[2]), (ClassLoader)null)) {
            add(jar, "META-INF/MANIFEST.MF", manifest.getBytes(StandardCharsets.UTF_8));
            addClasses(jar, Path.of(arguments[1]));
            addClasses(jar, asm.getPath("/org"));
        }
    }

    private static void addClasses(ZipOutputStream jar, Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file :
                 files.filter(path -> path.toString().endsWith(".class")).sorted().toArray(Path[] ::new)) {
                ClassReader reader = new ClassReader(Files.readAllBytes(file));
                ClassWriter writer = new ClassWriter(0);
                reader.accept(new ClassRemapper(writer, RELOCATION), ClassReader.SKIP_DEBUG);
                add(jar, RELOCATION.map(reader.getClassName()) + ".class", writer.toByteArray());
            }
        }
    }

    private static void add(ZipOutputStream jar, String name, byte[] content) throws IOException {
        CRC32 checksum = new CRC32();
        checksum.update(content);
        ZipEntry entry = new ZipEntry(name);
        entry.setMethod(ZipEntry.STORED);
        entry.setSize(content.length);
        entry.setCrc(checksum.getValue());
        entry.setTimeLocal(LocalDateTime.of(2000, 1, 1, 0, 0));
        jar.putNextEntry(entry);
        jar.write(content);
    }
}
