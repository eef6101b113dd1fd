// Keeps javac warm, so that an edited file is compiled in a small part of a second. Each call names a folder.
// The file `request` there has one record: the folder with the earlier classes, the folder for new ones, the
// number of options, the options and the sources. The file `reply` then has these:
//
//   class   PATH       was written, below the folder
//   changed NAME       a class or member that other sources may now be compiled differently against
//   end     PROBLEMS   last; empty if it compiled
package faultline.agent;

import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

public final class Compiler {
    private final JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    private final StandardJavaFileManager files =
        javac.getStandardFileManager(null, null, null); // keeps jars open

    private Compiler() {}

    public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
        Compiler compiler = new Compiler();
        Server.serve(folder -> {
            String reply = compiler.answer(Records.read(new File(folder, "request")).get(0));
            Files.write(new File(folder, "reply").toPath(), reply.getBytes(StandardCharsets.UTF_8));
        });
    }

    private String answer(String[] request) throws IOException {
        int firstSource = 3 + Integer.parseInt(request[2]);
        List<String> options = new ArrayList<>(Arrays.asList(request).subList(3, firstSource));
        options.addAll(Arrays.asList("-d", request[1]));
        List<String> written = new ArrayList<>();
        StringWriter problems = new StringWriter();
        boolean compiled;
        try {
            String[] sources = Arrays.copyOfRange(request, firstSource, request.length);
            compiled = javac
                           .getTask(problems, noting(written), null, options, null,
                                    files.getJavaFileObjects(sources))
                           .call();
        } catch (RuntimeException crash) {
            problems.write(crash.toString());
            compiled = false;
        }
        StringBuilder reply = new StringBuilder();
        for (String path : written) {
            Records.append(reply, "class", path);
            Set<String> before = outline(new File(request[0], path));
            Set<String> after = outline(new File(request[1], path));
            Set<String> either = new HashSet<>(before);
            either.addAll(after);
            for (String member : either) {
                if (!before.isEmpty() && before.contains(member) != after.contains(member)) {
                    Records.append(reply, "changed", member.substring(0, member.indexOf(' ')));
                }
            }
        }
        Records.append(reply, "end", compiled ? "" : problems + "\n");
        return reply.toString();
    }

    private JavaFileManager noting(List<String> written) {
        return new ForwardingJavaFileManager<JavaFileManager>(files) {
            @Override
            public JavaFileObject getJavaFileForOutput(Location place, String name, JavaFileObject.Kind kind,
                                                       FileObject source) throws IOException {
                written.add(name.replace('.', '/') + kind.extension);
                return super.getJavaFileForOutput(place, name, kind, source);
            }
        };
    }

    /** What other classes are compiled against. Each entry opens with the name that their sources use. */
    private static Set<String> outline(File file) throws IOException {
        Set<String> outline = new HashSet<>();
        if (file.isFile() && file.getName().endsWith(".class")) {
            new ClassReader(Files.readAllBytes(file.toPath()))
                .accept(new Outliner(outline), ClassReader.SKIP_CODE);
        }
        return outline;
    }

    private static final class Outliner extends ClassVisitor {
        private final Set<String> outline;
        private String simpleName;

        Outliner(Set<String> outline) {
            super(Opcodes.ASM9);
            this.outline = outline;
        }

        @Override
        public void visit(int version, int access, String name, String generic, String parent,
                          String[] faces) {
            simpleName = name.substring(Math.max(name.lastIndexOf('/'), name.lastIndexOf('$')) + 1);
            add(access, simpleName, generic, parent, Arrays.toString(faces));
        }

        @Override
        public FieldVisitor visitField(int access, String name, String type, String generic,
                                       Object constant) {
            add(access, name, type, generic, constant);
            return null;
        }

        /**
         * A constructor is called by its class's name, and an abstract method binds each heir of that class.
         */
        @Override
        public MethodVisitor visitMethod(int access, String name, String type, String generic,
                                         String[] thrown) {
            if (name.equals("<init>") || (access & Opcodes.ACC_ABSTRACT) != 0) {
                add(access, simpleName, name, type, generic, Arrays.toString(thrown));
            }
            if (!name.startsWith("<")) {
                add(access, name, type, generic, Arrays.toString(thrown));
            }
            return null;
        }

        private void add(int access, String name, Object... details) {
            boolean isAnonymous = simpleName.isEmpty() || Character.isDigit(simpleName.charAt(0));
            if ((access & (Opcodes.ACC_PRIVATE | Opcodes.ACC_SYNTHETIC)) == 0 && !isAnonymous) {
                outline.add(name + " " + access + Arrays.toString(details));
            }
        }
    }
}
