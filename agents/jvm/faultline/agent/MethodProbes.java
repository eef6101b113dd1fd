// Writes the probes into one method. A line is marked before its first instruction, so that a line that
// throws counts. Each loop also asks whether its test has run out of time.
package faultline.agent;

import java.util.HashSet;
import java.util.Set;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;

final class MethodProbes extends LineVisitor {
    private static final String PROBES = "faultline/agent/Probes";
    private static final int EXTRA_STACK = 3;

    private final ProbeTable table;
    private final ClassSource source;
    private final String name;
    private final String descriptor;
    private final ClassProbes.Detail detail;
    private final Set<Label> passed = new HashSet<>();
    private boolean entered;
    private int jumps;

    MethodProbes(MethodVisitor next, ProbeTable table, ClassSource source, String name, String descriptor,
                 ClassProbes.Detail detail) {
        super(next);
        this.table = table;
        this.source = source;
        this.name = name;
        this.descriptor = descriptor;
        this.detail = detail;
    }

    @Override
    public void visitCode() {
        super.visitCode();
        tellInitializer("initializing");
    }

    @Override
    public void visitLabel(Label label) {
        passed.add(label);
        super.visitLabel(label);
    }

    @Override
    public void visitInsn(int opcode) {
        beforeInstruction();
        if (opcode == RETURN) {
            tellInitializer("initialized");
        }
        super.visitInsn(opcode);
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String field, String fieldType) {
        beforeInstruction();
        if (opcode == GETSTATIC && detail == ClassProbes.Detail.BRANCHES && !owner.equals(source.type) &&
            !owner.startsWith("java/")) {
            mark(table.classProbe(owner));
        }
        super.visitFieldInsn(opcode, owner, field, fieldType);
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String method, String methodType, boolean face) {
        beforeInstruction();
        if (method.equals("halt") && owner.equals("java/lang/Runtime")) {
            mv.visitMethodInsn(INVOKESTATIC, Hooks.NAME, "halting", "()V", false);
        }
        super.visitMethodInsn(opcode, owner, method, methodType, face);
    }

    @Override
    public void visitJumpInsn(int opcode, Label target) {
        beforeInstruction();
        if (passed.contains(target)) {
            mv.visitMethodInsn(INVOKESTATIC, PROBES, "poll", "()V", false);
        }
        if (detail == ClassProbes.Detail.BRANCHES && line > 0 && opcode != GOTO && opcode != JSR) {
            markBranch(opcode);
        }
        super.visitJumpInsn(opcode, target);
    }

    @Override
    public void visitMaxs(int stack, int locals) {
        table.declare(source, name);
        super.visitMaxs(stack + EXTRA_STACK, locals);
    }

    @Override
    protected void enterLine(boolean isStart) {
        if (detail == ClassProbes.Detail.LOOPS) {
            return;
        }
        int id = table.line(source.place(line));
        mark(id);
        if (detail == ClassProbes.Detail.EAGER_LINES) {
            push(id);
            mv.visitMethodInsn(INVOKESTATIC, Hooks.NAME, "reached", "(I)V", false);
        }
        if (!entered) {
            table.addEntry(source.type, id);
            source.firstLines.putIfAbsent(name, line);
            entered = true;
        }
    }

    private void mark(int id) {
        mv.visitFieldInsn(GETSTATIC, PROBES, "HITS", "[Z");
        push(id);
        mv.visitInsn(ICONST_1);
        mv.visitInsn(BASTORE);
    }

    private void markBranch(int opcode) {
        boolean references = opcode >= IF_ACMPEQ;
        if (opcode >= IF_ICMPEQ && opcode <= IF_ACMPNE) {
            mv.visitInsn(DUP2);
        } else {
            mv.visitInsn(DUP);
            mv.visitInsn(references ? ACONST_NULL : ICONST_0);
        }
        push(table.branch(source.place(line), source.type + name + descriptor + jumps++));
        if (references) {
            mv.visitMethodInsn(INVOKESTATIC, PROBES, "same", "(Ljava/lang/Object;Ljava/lang/Object;I)V",
                               false);
        } else {
            // The opcodes come in pairs of opposites, EQ NE, LT GE, GT LE: first against zero, then of two.
            String[] relations = {"equal", "less", "greater"};
            mv.visitMethodInsn(INVOKESTATIC, PROBES, relations[(opcode - IFEQ) / 2 % 3], "(III)V", false);
        }
    }

    private void tellInitializer(String event) {
        if (name.equals("<clinit>") && detail != ClassProbes.Detail.LOOPS) {
            mv.visitLdcInsn(source.type);
            mv.visitMethodInsn(INVOKESTATIC, Hooks.NAME, event, "(Ljava/lang/String;)V", false);
        }
    }
}
