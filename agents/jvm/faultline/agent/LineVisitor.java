// The base of what inserts code into a method: it tells when an instruction is the first to run of its line,
// which is also so wherever a jump enters the line midway. Inserted code must add no jumps and no variables.
// Then the method's stack map frames stay valid, and no class has to be loaded to compute new ones.
package faultline.agent;

import java.util.HashMap;
import java.util.Map;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

abstract class LineVisitor extends MethodVisitor implements Opcodes {
    /** The line of the next instruction, or 0. */
    protected int line;

    private final Map<Label, Label> movedAllocations = new HashMap<>();
    private Label here; // the label of the next instruction, or null
    private boolean starts;
    private boolean isEntered;

    LineVisitor(MethodVisitor next) {
        super(ASM9, next);
    }

    /** Writes code to `mv`. `isStart` is false where the line is entered midway. */
    protected abstract void enterLine(boolean isStart);

    /** A subclass that writes code before an instruction calls this first. */
    protected final void beforeInstruction() {
        if ((starts || isEntered) && line > 0) {
            enterLine(starts);
        }
        starts = false;
        isEntered = false;
        here = null;
    }

    protected final void push(int value) {
        if (value <= Short.MAX_VALUE) {
            mv.visitIntInsn(SIPUSH, value);
        } else {
            mv.visitLdcInsn(value);
        }
    }

    @Override
    public void visitLabel(Label label) {
        here = label;
        super.visitLabel(label);
    }

    @Override
    public void visitLineNumber(int number, Label start) {
        line = number;
        starts = true;
        super.visitLineNumber(number, start);
    }

    @Override
    public void visitFrame(int kind, int localCount, Object[] locals, int stackCount, Object[] stack) {
        isEntered = true;
        super.visitFrame(kind, localCount, relabel(locals), stackCount, relabel(stack));
    }

    /** Frames name an object under construction by the offset of its NEW, which inserted code moves. */
    @Override
    public void visitTypeInsn(int opcode, String operand) {
        Label old = here;
        beforeInstruction();
        if (opcode == NEW && old != null) {
            Label moved = new Label();
            movedAllocations.put(old, moved);
            super.visitLabel(moved);
        }
        super.visitTypeInsn(opcode, operand);
    }

    @Override
    public void visitInsn(int opcode) {
        beforeInstruction();
        super.visitInsn(opcode);
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String field, String type) {
        beforeInstruction();
        super.visitFieldInsn(opcode, owner, field, type);
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String method, String type, boolean face) {
        beforeInstruction();
        super.visitMethodInsn(opcode, owner, method, type, face);
    }

    @Override
    public void visitJumpInsn(int opcode, Label target) {
        beforeInstruction();
        super.visitJumpInsn(opcode, target);
    }

    @Override
    public void visitIntInsn(int opcode, int operand) {
        beforeInstruction();
        super.visitIntInsn(opcode, operand);
    }

    @Override
    public void visitVarInsn(int opcode, int variable) {
        beforeInstruction();
        super.visitVarInsn(opcode, variable);
    }

    @Override
    public void visitInvokeDynamicInsn(String method, String type, Handle bootstrap, Object... values) {
        beforeInstruction();
        super.visitInvokeDynamicInsn(method, type, bootstrap, values);
    }

    @Override
    public void visitLdcInsn(Object value) {
        beforeInstruction();
        super.visitLdcInsn(value);
    }

    @Override
    public void visitIincInsn(int variable, int increment) {
        beforeInstruction();
        super.visitIincInsn(variable, increment);
    }

    @Override
    public void visitTableSwitchInsn(int low, int high, Label otherwise, Label... targets) {
        beforeInstruction();
        super.visitTableSwitchInsn(low, high, otherwise, targets);
    }

    @Override
    public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] targets) {
        beforeInstruction();
        super.visitLookupSwitchInsn(otherwise, keys, targets);
    }

    @Override
    public void visitMultiANewArrayInsn(String type, int dimensions) {
        beforeInstruction();
        super.visitMultiANewArrayInsn(type, dimensions);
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
