// Writes calls to Visits into one method: at its start, before each watched line, at each return, and in a
// handler around all of it. The code passes only variables and `this`; Values follows the fields from there.
package faultline.agent;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

final class MethodWatcher extends LineVisitor {
    private static final String VISITS = "faultline/agent/Visits";
    private static final int EXTRA_STACK = 6;

    /** By Type's sorts, from void to double. */
    private static final String[] BOXES = {null,      "Boolean", "Character", "Byte",  "Short",
                                           "Integer", "Float",   "Long",      "Double"};

    private final ClassWatcher owner;
    private final Watches.Watch watch; // null where the method is not itself watched
    private final MethodOutline outline;
    private final boolean isStatic;
    private final Type signature;
    private final Map<String, MethodOutline.Variable> parameters = new HashMap<>();
    private final Label body = new Label();
    private boolean isConstructed; // `this` may be used; in a constructor, only once it has called another
    private int allocations;       // objects that are made meanwhile, and await their own constructors
    private int labels;

    MethodWatcher(MethodVisitor next, ClassWatcher owner, Watches.Watch watch, MethodOutline outline,
                  int access, String name, String descriptor) {
        super(next);
        this.owner = owner;
        this.watch = watch;
        this.outline = outline;
        this.isStatic = (access & ACC_STATIC) != 0;
        this.signature = Type.getMethodType(descriptor);
        this.isConstructed = !name.equals("<init>");
    }

    @Override
    public void visitCode() {
        super.visitCode();
        if (watch != null) {
            findParameters();
            observe("call", watch, watch.firstLine, watch.parameters, parameters);
        }
        if (isConstructed) {
            mv.visitLabel(body);
        }
    }

    @Override
    public void visitLabel(Label label) {
        labels++;
        super.visitLabel(label);
    }

    @Override
    protected void enterLine(boolean isStart) {
        for (Watches.Watch each : owner.watches) {
            List<String> names = isStart ? each.lines.get(line) : null;
            if (names != null) {
                observe("line", each, line, names, outline.hasNames() ? null : parameters);
            }
        }
    }

    @Override
    public void visitTypeInsn(int opcode, String operand) {
        super.visitTypeInsn(opcode, operand);
        allocations += opcode == NEW ? 1 : 0;
    }

    @Override
    public void visitMethodInsn(int opcode, String type, String method, String descriptor, boolean face) {
        super.visitMethodInsn(opcode, type, method, descriptor, face);
        if (!isConstructed && method.equals("<init>") && allocations-- == 0) {
            isConstructed = true;
            mv.visitLabel(body);
        }
    }

    @Override
    public void visitInsn(int opcode) {
        beforeInstruction();
        if (watch != null && opcode == RETURN) {
            observe("return", watch, line, Collections.<String>emptyList(), null);
        } else if (watch != null && opcode >= IRETURN && opcode <= ARETURN) {
            mv.visitInsn(signature.getReturnType().getSize() == 2 ? DUP2 : DUP);
            box(signature.getReturnType());
            observeTop("return", line);
        }
        super.visitInsn(opcode);
    }

    /** The handler is listed last, so that the method's own come first. */
    @Override
    public void visitMaxs(int stack, int locals) {
        if (watch != null && isConstructed) {
            Label handler = new Label();
            mv.visitLabel(handler);
            mv.visitTryCatchBlock(body, handler, handler, null);
            if (owner.version >= V1_6) {
                mv.visitFrame(F_FULL, 0, new Object[0], 1, new Object[] {"java/lang/Throwable"});
            }
            mv.visitInsn(DUP);
            observeTop("throw", watch.firstLine);
            mv.visitInsn(ATHROW);
        }
        super.visitMaxs(stack + EXTRA_STACK, locals);
    }

    /** The compiler puts parameters of its own first, as in the constructor of an enum or an inner class. */
    private void findParameters() {
        Type[] types = signature.getArgumentTypes();
        int hidden = types.length - watch.parameters.size();
        for (int i = 0, slot = isStatic ? 0 : 1; hidden >= 0 && i < types.length;
             slot += types[i++].getSize()) {
            MethodOutline.Variable variable = new MethodOutline.Variable();
            variable.type = types[i];
            variable.slot = slot;
            parameters.put(outline.hasNames() ? outline.parameterAt(slot)
                           : i >= hidden      ? watch.parameters.get(i - hidden)
                                              : null,
                           variable);
        }
    }

    /** `known` holds the variables, or is null where the outline does. */
    private void observe(String event, Watches.Watch of, int at, List<String> names,
                         Map<String, MethodOutline.Variable> known) {
        List<String> chains = new ArrayList<>();
        push(names.size());
        mv.visitTypeInsn(ANEWARRAY, "java/lang/Object");
        for (String name : names) {
            int dot = (name + ".").indexOf('.');
            String head = name.substring(0, dot);
            MethodOutline.Variable variable = head.equals("this") ? null
                                              : known != null     ? known.get(head)
                                                                  : outline.find(head, labels);
            mv.visitInsn(DUP);
            push(chains.size());
            if (variable != null) {
                mv.visitVarInsn(variable.type.getOpcode(ILOAD), variable.slot);
                box(variable.type);
                chains.add(name.substring(dot));
            } else {
                // Without the names of variables, a bare name could be one that hides a field.
                boolean isField = head.equals("this") || (outline.hasNames() && known == null);
                chains.add(loadHolder() && isField ? head.equals("this") ? name.substring(dot) : "." + name
                                                   : null);
            }
            mv.visitInsn(AASTORE);
        }
        push(Visits.addSite(event, of.number, at, names, chains, owner.type));
        mv.visitMethodInsn(INVOKESTATIC, VISITS, "visit", "([Ljava/lang/Object;I)V", false);
    }

    /** Pushes what holds the fields that a bare name may stand for. Returns false if that had to be null. */
    private boolean loadHolder() {
        if (!isStatic && isConstructed) {
            mv.visitVarInsn(ALOAD, 0);
        } else if (owner.version >= V1_5) {
            mv.visitLdcInsn(Type.getObjectType(owner.type));
        } else {
            mv.visitInsn(ACONST_NULL);
            return false;
        }
        return true;
    }

    private void observeTop(String event, int at) {
        push(Visits.addSite(event, watch.number, at, Collections.singletonList(event),
                            Collections.singletonList(""), owner.type));
        mv.visitMethodInsn(INVOKESTATIC, VISITS, "visitOne", "(Ljava/lang/Object;I)V", false);
    }

    private void box(Type type) {
        if (type.getSort() < Type.ARRAY) {
            String box = "java/lang/" + BOXES[type.getSort()];
            mv.visitMethodInsn(INVOKESTATIC, box, "valueOf", "(" + type.getDescriptor() + ")L" + box + ";",
                               false);
        }
    }
}
