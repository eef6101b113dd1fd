// Writes the probes into one method. A line is marked before its first instruction, so that a line that
// throws counts, and again wherever a jump enters it midway. The probes add no jumps and no variables: the
// method's stack map frames stay valid, and no class has to be loaded to compute new ones.
package faultline.agent;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

final class MethodProbes extends MethodVisitor implements Opcodes {
    private static final String PROBES = "faultline/agent/Probes";
    private static final int EXTRA_STACK = 3;

    private final ProbeTable table;
    private final ProbeTable.Source source;
    private final String type;
    private final String name;
    private final String descriptor;
    private final boolean branches;
    private final Set<Label> passed = new HashSet<>();
    private final Map<Label, Label> movedAllocations = new HashMap<>();
    private Label here; // the label of the next instruction, or null
    private int line;
    private boolean due; // the line is to be marked before the next instruction
    private boolean entered;
    private int jumps;

    MethodProbes(MethodVisitor next, ProbeTable table, ProbeTable.Source source, String type, String name,
                 String descriptor, boolean branches) {
        super(ASM9, next);
        this.table = table;
        this.source = source;
        this.type = type;
        this.name = name;
        this.descriptor = descriptor;
        this.branches = branches;
    }

    @Override
    public void visitCode() {
        super.visitCode();
        tellInitializer("initializing");
    }

    @Override
    public void visitLabel(Label label) {
        passed.add(label);
        here = label;
        super.visitLabel(label);
    }

    @Override
    public void visitLineNumber(int number, Label start) {
        line = number;
        due = true;
        super.visitLineNumber(number, start);
    }

    @Override
    public void visitFrame(int kind, int localCount, Object[] locals, int stackCount, Object[] stack) {
        due = true;
        super.visitFrame(kind, localCount, relabel(locals), stackCount, relabel(stack));
    }

    /** Frames name an object under construction by the offset of its NEW, which a probe moves. */
    @Override
    public void visitTypeInsn(int opcode, String operand) {
        Label old = here;
        markLine();
        if (opcode == NEW && old != null) {
            Label moved = new Label();
            movedAllocations.put(old, moved);
            super.visitLabel(moved);
        }
        super.visitTypeInsn(opcode, operand);
    }

    @Override
    public void visitInsn(int opcode) {
        markLine();
        if (opcode == RETURN) {
            tellInitializer("initialized");
        }
        super.visitInsn(opcode);
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String field, String fieldType) {
        markLine();
        if (opcode == GETSTATIC && branches && !owner.equals(type) && !owner.startsWith("java/")) {
            mark(table.classProbe(owner));
        }
        super.visitFieldInsn(opcode, owner, field, fieldType);
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String method, String methodType, boolean face) {
        markLine();
        if (method.equals("halt") && owner.equals("java/lang/Runtime")) {
            super.visitMethodInsn(INVOKESTATIC, Hooks.NAME, "halting", "()V", false);
        }
        super.visitMethodInsn(opcode, owner, method, methodType, face);
    }

    @Override
    public void visitJumpInsn(int opcode, Label target) {
        markLine();
        if (passed.contains(target)) {
            super.visitMethodInsn(INVOKESTATIC, PROBES, "poll", "()V", false);
        }
        if (branches && line > 0 && opcode != GOTO && opcode != JSR) {
            markBranch(opcode);
        }
        super.visitJumpInsn(opcode, target);
    }

    @Override
    public void visitIntInsn(int opcode, int operand) {
        markLine();
        super.visitIntInsn(opcode, operand);
    }

    @Override
    public void visitVarInsn(int opcode, int variable) {
        markLine();
        super.visitVarInsn(opcode, variable);
    }

    @Override
    public void visitInvokeDynamicInsn(String method, String methodType, Handle bootstrap, Object... values) {
        markLine();
        super.visitInvokeDynamicInsn(method, methodType, bootstrap, values);
    }

    @Override
    public void visitLdcInsn(Object value) {
        markLine();
        super.visitLdcInsn(value);
    }

    @Override
    public void visitIincInsn(int variable, int increment) {
        markLine();
        super.visitIincInsn(variable, increment);
    }

    @Override
    public void visitTableSwitchInsn(int low, int high, Label otherwise, Label... targets) {
        markLine();
        super.visitTableSwitchInsn(low, high, otherwise, targets);
    }

    @Override
    public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] targets) {
        markLine();
        super.visitLookupSwitchInsn(otherwise, keys, targets);
    }

    @Override
    public void visitMultiANewArrayInsn(String arrayType, int dimensions) {
        markLine();
        super.visitMultiANewArrayInsn(arrayType, dimensions);
    }

    @Override
    public void visitMaxs(int stack, int locals) {
        table.declare(source, functionName(type, name));
        super.visitMaxs(stack + EXTRA_STACK, locals);
    }

    /** Returns "Outer.Inner.method"; a lambda goes by the method that holds it. */
    static String functionName(String type, String method) {
        int end = method.lastIndexOf('$');
        int start = "lambda$".length();
        String holder = method.startsWith("lambda$") && end > start ? method.substring(start, end) : method;
        return type.substring(type.lastIndexOf('/') + 1).replace('$', '.') + "." + holder;
    }

    private void markLine() {
        if (due && line > 0) {
            int id = table.line(source, line);
            mark(id);
            if (!entered) {
                table.addEntry(type, id);
                entered = true;
            }
        }
        due = false;
        here = null;
    }

    private void mark(int id) {
        super.visitFieldInsn(GETSTATIC, PROBES, "HITS", "[Z");
        push(id);
        super.visitInsn(ICONST_1);
        super.visitInsn(BASTORE);
    }

    private void markBranch(int opcode) {
        boolean references = opcode >= IF_ACMPEQ;
        if (opcode >= IF_ICMPEQ && opcode <= IF_ACMPNE) {
            super.visitInsn(DUP2);
        } else {
            super.visitInsn(DUP);
            super.visitInsn(references ? ACONST_NULL : ICONST_0);
        }
        push(table.branch(source, line, type + name + descriptor + jumps++));
        if (references) {
            super.visitMethodInsn(INVOKESTATIC, PROBES, "same", "(Ljava/lang/Object;Ljava/lang/Object;I)V",
                                  false);
        } else {
            // The opcodes come in pairs of opposites, EQ NE, LT GE, GT LE: first against zero, then of two.
            String[] relations = {"equal", "less", "greater"};
            super.visitMethodInsn(INVOKESTATIC, PROBES, relations[(opcode - IFEQ) / 2 % 3], "(III)V", false);
        }
    }

    private void push(int value) {
        if (value <= Short.MAX_VALUE) {
            super.visitIntInsn(SIPUSH, value);
        } else {
            super.visitLdcInsn(value);
        }
    }

    private void tellInitializer(String event) {
        if (name.equals("<clinit>")) {
            super.visitLdcInsn(type);
            super.visitMethodInsn(INVOKESTATIC, Hooks.NAME, event, "(Ljava/lang/String;)V", false);
        }
    }

    private Object[] relabel(Object[] types) {
        if (types == null || movedAllocations.isEmpty()) {
            return types;
        }
        Object[] result = types.clone();
        for (int i = 0; i < result.length; i++) {
            if (movedAllocations.containsKey(result[i])) {
                result[i] = movedAllocations.get(result[i]);
            }
        }
        return result;
    }
}
