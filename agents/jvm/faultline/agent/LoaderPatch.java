// Some class loaders do not ask their parent, or define a copy of whatever they are asked for, as those of
// PowerMock and OSGi do. Their classes could not reach the probe, so `loadClass` is made to begin with:
//
//   if (name is one of the probe's) return the class from the boot class path;
package faultline.agent;

import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

final class LoaderPatch extends ClassVisitor implements Opcodes {
    private boolean hasFrames;
    private boolean isPatched;

    private LoaderPatch(ClassVisitor next) {
        super(ASM9, next);
    }

    /**
     * Returns `code` itself unless it is a loader's. Its ancestors cannot be loaded here, so names must do.
     */
    static byte[] apply(byte[] code) {
        ClassReader reader = new ClassReader(code);
        String parent = reader.getSuperName();
        if (parent == null || !parent.endsWith("Loader")) {
            return code;
        }
        ClassWriter writer = new ClassWriter(reader, 0);
        LoaderPatch patch = new LoaderPatch(writer);
        reader.accept(patch, 0);
        return patch.isPatched ? writer.toByteArray() : code;
    }

    @Override
    public void visit(int version, int access, String name, String signature, String parent, String[] faces) {
        hasFrames = (version & 0xFFFF) >= V1_6;
        super.visit(version, access, name, signature, parent, faces);
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String type, String signature,
                                     String[] thrown) {
        MethodVisitor next = super.visitMethod(access, name, type, signature, thrown);
        if (!name.equals("loadClass") || (access & ACC_STATIC) != 0 ||
            !type.startsWith("(Ljava/lang/String;") || !type.endsWith(")Ljava/lang/Class;")) {
            return next;
        }
        isPatched = true;
        return new MethodVisitor(ASM9, next) {
            @Override
            public void visitCode() {
                super.visitCode();
                writeShortcut(mv);
            }

            @Override
            public void visitMaxs(int stack, int locals) {
                super.visitMaxs(Math.max(stack, 3), locals);
            }
        };
    }

    private void writeShortcut(MethodVisitor code) {
        Label other = new Label();
        code.visitVarInsn(ALOAD, 1);
        code.visitJumpInsn(IFNULL, other);
        code.visitVarInsn(ALOAD, 1);
        code.visitLdcInsn("faultline.agent.");
        code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/String", "startsWith", "(Ljava/lang/String;)Z", false);
        code.visitJumpInsn(IFEQ, other);
        code.visitVarInsn(ALOAD, 1);
        code.visitInsn(ICONST_0);
        code.visitInsn(ACONST_NULL);
        code.visitMethodInsn(INVOKESTATIC, "java/lang/Class", "forName",
                             "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;", false);
        code.visitInsn(ARETURN);
        code.visitLabel(other);
        if (hasFrames) {
            code.visitFrame(F_SAME, 0, null, 0, null);
        }
        code.visitInsn(NOP); // the method may begin with a frame of its own
    }
}
