// Finds the methods of a class that are watched, or hold a watched line, and has MethodWatcher rewrite them.
package faultline.agent;

import java.util.List;
import java.util.Map;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

final class ClassWatcher extends ClassVisitor implements Opcodes {
    final List<Watches.Watch> watches;
    String type;
    int version;
    private final Map<String, MethodOutline> outlines;

    private ClassWatcher(ClassVisitor next, List<Watches.Watch> watches,
                         Map<String, MethodOutline> outlines) {
        super(ASM9, next);
        this.watches = watches;
        this.outlines = outlines;
    }

    static byte[] insert(byte[] code, List<Watches.Watch> watches) {
        if (watches.isEmpty()) {
            return code;
        }
        ClassReader reader = new ClassReader(code);
        ClassWriter writer = new ClassWriter(reader, 0);
        reader.accept(new ClassWatcher(writer, watches, MethodOutline.of(reader)), 0);
        return writer.toByteArray();
    }

    @Override
    public void visit(int newVersion, int access, String name, String signature, String parent,
                      String[] faces) {
        version = newVersion & 0xFFFF;
        type = name;
        super.visit(newVersion, access, name, signature, parent, faces);
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String descriptor, String generic,
                                     String[] thrown) {
        MethodVisitor next = super.visitMethod(access, name, descriptor, generic, thrown);
        MethodOutline outline = outlines.get(name + descriptor);
        if (ClassProbes.isCompilerMade(access, name)) {
            return next;
        }
        String spelt = name.equals("<init>")
                           ? type.substring(Math.max(type.lastIndexOf('/'), type.lastIndexOf('$')) + 1)
                           : name;
        Watches.Watch innermost = null;
        for (Watches.Watch watch : watches) {
            if (watch.name.equals(spelt) && watch.firstLine <= outline.firstLine &&
                outline.firstLine <= watch.lastLine &&
                (innermost == null || watch.firstLine > innermost.firstLine)) {
                innermost = watch;
            }
        }
        return new MethodWatcher(next, this, innermost, outline, access, name, descriptor);
    }
}
