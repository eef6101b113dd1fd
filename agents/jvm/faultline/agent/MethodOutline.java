// What must be known of a method before its code is visited, though a class file tells it afterwards: the
// first line, and the names of the variables. Places in the code are counted in labels, alike in each visit.
package faultline.agent;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

final class MethodOutline extends MethodVisitor {
    static final class Variable {
        String name;
        Type type;
        int slot;
        int start;
        int end;
    }

    int firstLine;
    private final List<Variable> variables = new ArrayList<>();
    private final Map<Label, Integer> labels = new HashMap<>();

    private MethodOutline() {
        super(Opcodes.ASM9);
    }

    /** Returns the outline of each method, by its name and descriptor. */
    static Map<String, MethodOutline> of(ClassReader reader) {
        Map<String, MethodOutline> outlines = new HashMap<>();
        reader.accept(new ClassVisitor(Opcodes.ASM9) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String generic,
                                             String[] thrown) {
                MethodOutline outline = new MethodOutline();
                outlines.put(name + type, outline);
                return outline;
            }
        }, 0);
        return outlines;
    }

    /** Returns the variable of that name which has a value after so many labels, or null. */
    Variable find(String name, int labelsPassed) {
        for (Variable variable : variables) {
            if (variable.name.equals(name) && variable.start < labelsPassed && labelsPassed <= variable.end) {
                return variable;
            }
        }
        return null;
    }

    /** Returns null where the class was compiled without names. */
    String parameterAt(int slot) {
        for (Variable variable : variables) {
            if (variable.slot == slot && variable.start == 0) {
                return variable.name;
            }
        }
        return null;
    }

    boolean hasNames() {
        return !variables.isEmpty();
    }

    @Override
    public void visitLabel(Label label) {
        labels.put(label, labels.size());
    }

    @Override
    public void visitLineNumber(int line, Label start) {
        firstLine = firstLine == 0 ? line : firstLine;
    }

    @Override
    public void visitLocalVariable(String name, String type, String generic, Label start, Label end,
                                   int slot) {
        Variable variable = new Variable();
        variable.name = name;
        variable.type = Type.getType(type);
        variable.slot = slot;
        variable.start = labels.getOrDefault(start, Integer.MAX_VALUE);
        variable.end = labels.getOrDefault(end, Integer.MAX_VALUE);
        variables.add(variable);
    }
}
