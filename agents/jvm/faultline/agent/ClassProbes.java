// Picks the methods of a class that get probes. No field or method is added, so reflection, serialisation and
// mocking see the class as it was compiled.
package faultline.agent;

import java.util.Map;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

final class ClassProbes extends ClassVisitor {
    /** LOOPS records nothing, and only lets a test be stopped. */
    enum Detail { BRANCHES, LINES, EAGER_LINES, LOOPS, NONE }

    private final ProbeTable table;
    private final String origin;
    private final Detail usual;
    private final Map<String, Detail> reduced;
    private String type;
    private String parent;
    private boolean synthetic;
    private ClassSource source;

    /** `reduced` holds the methods, by name and descriptor, that get less than the usual detail. */
    ClassProbes(ClassVisitor next, ProbeTable table, String origin, Detail usual,
                Map<String, Detail> reduced) {
        super(Opcodes.ASM9, next);
        this.table = table;
        this.origin = origin;
        this.usual = usual;
        this.reduced = reduced;
    }

    @Override
    public void visit(int version, int access, String name, String signature, String base, String[] faces) {
        type = name;
        parent = base;
        synthetic = (access & Opcodes.ACC_SYNTHETIC) != 0;
        super.visit(version, access, name, signature, base, faces);
    }

    @Override
    public void visitSource(String file, String debug) {
        if (file != null && !synthetic) {
            source = new ClassSource(origin, type, parent, file, debug);
            table.addClass(source);
        }
        super.visitSource(file, debug);
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String descriptor, String signature,
                                     String[] exceptions) {
        MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
        Detail detail = reduced.getOrDefault(name + descriptor, usual);
        if (source == null || detail == Detail.NONE || isCompilerMade(access, name)) {
            return next;
        }
        return new MethodProbes(next, table, source, name, descriptor, detail);
    }

    /** Such methods claim the line of the class's declaration. */
    static boolean isCompilerMade(int access, String name) {
        boolean helper = name.startsWith("access$") || name.startsWith("$");
        return (access & Opcodes.ACC_SYNTHETIC) != 0 && (helper || (access & Opcodes.ACC_BRIDGE) != 0);
    }
}
