// Writes calls to Hooks.call into the framework methods that the Hook table lists.
package faultline.agent;

import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

final class HookInserter extends ClassVisitor implements Opcodes {
    private final String type;

    private HookInserter(ClassVisitor next, String type) {
        super(ASM9, next);
        this.type = type;
    }

    static byte[] insert(byte[] code) {
        ClassReader reader = new ClassReader(code);
        ClassWriter writer = new ClassWriter(reader, 0);
        reader.accept(new HookInserter(writer, reader.getClassName()), 0);
        return writer.toByteArray();
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String descriptor, String signature,
                                     String[] exceptions) {
        MethodVisitor method = super.visitMethod(access, name, descriptor, signature, exceptions);
        for (Hook hook : Hook.ALL) {
            if (hook.matches(type, name + descriptor) &&
                !(hook.name().contains("_PARALLEL") && System.getenv("FAULTLINE_PARALLEL") != null)) {
                method = new Patch(method, hook, (access & ACC_STATIC) != 0, Type.getMethodType(descriptor));
            }
        }
        return method;
    }

    private static final class Patch extends MethodVisitor {
        private static final int EXTRA_STACK = 7;

        private final Hook hook;
        private final boolean isStatic;
        private final Type method;

        Patch(MethodVisitor next, Hook hook, boolean isStatic, Type method) {
            super(ASM9, next);
            this.hook = hook;
            this.isStatic = isStatic;
            this.method = method;
        }

        @Override
        public void visitCode() {
            super.visitCode();
            if (hook.place == Hook.Place.ENTRY) {
                callForEffect();
            }
        }

        @Override
        public void visitInsn(int opcode) {
            if (hook.place == Hook.Place.EXIT && opcode == RETURN) {
                callForEffect();
            } else if (hook.place == Hook.Place.RESULT && opcode == ARETURN) {
                call();
                super.visitTypeInsn(CHECKCAST, method.getReturnType().getInternalName());
            } else if (hook.place == Hook.Place.DISABLE && opcode == IRETURN) {
                super.visitInsn(POP);
                super.visitInsn(ICONST_0);
            }
            super.visitInsn(opcode);
        }

        /** A disabled setter drops its value. */
        @Override
        public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
            if (hook.place == Hook.Place.DISABLE && opcode == PUTFIELD) {
                super.visitInsn(POP2);
            } else {
                super.visitFieldInsn(opcode, owner, name, descriptor);
            }
        }

        @Override
        public void visitMaxs(int stack, int locals) {
            super.visitMaxs(stack + EXTRA_STACK, locals);
        }

        private void callForEffect() {
            super.visitInsn(ACONST_NULL);
            call();
            super.visitInsn(POP);
        }

        /** Replaces the object on top of the stack with what Hooks.call returns for it. */
        private void call() {
            Type[] parameters = method.getArgumentTypes();
            super.visitIntInsn(BIPUSH, hook.ordinal());
            if (isStatic) {
                super.visitInsn(ACONST_NULL);
            } else {
                super.visitVarInsn(ALOAD, 0);
            }
            super.visitIntInsn(BIPUSH, parameters.length);
            super.visitTypeInsn(ANEWARRAY, "java/lang/Object");
            for (int i = 0, slot = isStatic ? 0 : 1; i < parameters.length;
                 slot += parameters[i++].getSize()) {
                if (parameters[i].getSort() >= Type.ARRAY) {
                    super.visitInsn(DUP);
                    super.visitIntInsn(BIPUSH, i);
                    super.visitVarInsn(ALOAD, slot);
                    super.visitInsn(AASTORE);
                }
            }
            super.visitMethodInsn(
                INVOKESTATIC, Hooks.NAME, "call",
                "(Ljava/lang/Object;ILjava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;", false);
        }
    }
}
