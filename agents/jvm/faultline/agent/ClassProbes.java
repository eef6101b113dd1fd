// Picks the methods of a class that get probes. No field or method is added, so reflection, serialisation and
// mocking see the class as it was compiled.
package faultline.agent;

import java.util.Map;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

final class ClassProbes extends ClassVisitor {
    enum Detail { BRANCHES, LINES, NONE }

    private final ProbeTable table;
    private final String origin;
    private final Map<String, Detail> reduced;
    private String type;
    private boolean synthetic;
    private ProbeTable.Source source;

    /** `reduced` holds the methods, by name and descriptor, that get less than the full detail. */
    ClassProbes(ClassVisitor next, ProbeTable table, String origin, Map<String, Detail> reduced) {
        super(Opcodes.ASM9, next);
        this.table = table;
        this.origin = origin;
        this.reduced = reduced;
    }

    @Override
    public void visit(int version, int access, String name, String signature, String parent, String[] faces) {
        type = name;
        synthetic = (access & Opcodes.ACC_SYNTHETIC) != 0;
        super.visit(version, access, name, signature, parent, faces);
    }

    /** A class file knows only its package and its file's name; faultline finds the file from these. */
    @Override
    public void visitSource(String file, String debug) {
        if (file != null && !synthetic) {
            source = table.source(type, origin + "!" + type.substring(0, type.lastIndexOf('/') + 1) + file);
        }
        super.visitSource(file, debug);
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String descriptor, String signature,
                                     String[] exceptions) {
        MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
        Detail detail = reduced.getOrDefault(name + descriptor, Detail.BRANCHES);
        if (source == null || detail == Detail.NONE || isCompilerMade(access, name)) {
            return next;
        }
        return new MethodProbes(next, table, source, type, name, descriptor, detail == Detail.BRANCHES);
    }

    /** Such methods claim the line of the class's declaration. */
    private static boolean isCompilerMade(int access, String name) {
        boolean helper = name.startsWith("access$") || name.startsWith("$");
        return (access & Opcodes.ACC_SYNTHETIC) != 0 && (helper || (access & Opcodes.ACC_BRIDGE) != 0);
    }
}
