/* Walks a class with a mark for each hazard. Marks flow with values into variables, results and the
 * parameters of private methods. The marks of a condition then guard the code that it selects, and the mark
 * of a call that needs the world guards all that follows it. The walk is repeated until nothing new is
 * marked. */
#include "testability/findings/branches.h"

#include "metrics/flow.h"
#include "testability/findings/known_calls.h"
#include "testability/findings/seams.h"

/* Each round takes a mark at least one call or field further against the order of the source. */
enum { MOST_ROUNDS = 8 };

typedef struct {
    Trace *trace;
    const SourceClass *top;
    GHashTable *variables; /* SourceVariable to Marks */
    GHashTable *starts;    /* a marked local variable to the first Code that can see its marks */
    const Code *body,
        *loop; /* of the method being walked, and the outermost loop around this point or NULL */
    MethodMarks *method;
    Marks guard;
    bool is_in_log;
    bool has_changed;
} Walk;

static Marks walk(Walk *self, const Code *code);

G_STATIC_ASSERT(sizeof(Marks) == sizeof(gpointer));

static Marks marks_in(GHashTable *table, gconstpointer key) {
    return GPOINTER_TO_SIZE(g_hash_table_lookup(table, key));
}

Trace *trace_new(void) {
    Trace *self = g_new0(Trace, 1);
    self->triggers = g_hash_table_new(NULL, NULL);
    self->branches = g_array_new(FALSE, FALSE, sizeof(Branches));
    self->methods = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return self;
}

void trace_free(Trace *self) {
    g_hash_table_unref(self->triggers);
    g_array_unref(self->branches);
    g_hash_table_unref(self->methods);
    g_free(self);
}

void trace_add_trigger(Trace *self, const Code *code, Marks marks) {
    g_hash_table_insert(self->triggers, (gpointer)code,
                        GSIZE_TO_POINTER(marks_in(self->triggers, code) | marks));
}

static void widen(Walk *self, Marks *marks, Marks more) {
    self->has_changed |= (more & ~*marks) != 0;
    *marks |= more;
}

static void mark_variable(Walk *self, const SourceVariable *variable, Marks more) {
    if (variable && more) {
        Marks marks = marks_in(self->variables, variable);
        widen(self, &marks, more);
        g_hash_table_insert(self->variables, (gpointer)variable, GSIZE_TO_POINTER(marks));
    }
}

/* What a local variable is given at `end` does not reach the code before it, unless a loop leads back. */
static void mark_from(Walk *self, const SourceVariable *variable, Marks more, const Code *end) {
    const Code *start = self->loop ? self->loop : end, *before = g_hash_table_lookup(self->starts, variable);
    if (more && variable && variable->kind <= VARIABLE_PARAMETER &&
        (!marks_in(self->variables, variable) || start < before)) {
        g_hash_table_insert(self->starts, (gpointer)variable, (gpointer)start);
    }
    mark_variable(self, variable, more);
}

static Marks read_variable(const Walk *self, const Code *code) {
    Marks marks = marks_in(self->variables, code->variable);
    const Code *start = marks ? g_hash_table_lookup(self->starts, code->variable) : NULL;
    return start && code < start && start <= code_next(self->body) ? 0 : marks;
}

static void add_branches(Walk *self, unsigned count, Marks tested) {
    g_array_append_vals(self->trace->branches, &(Branches){count, self->guard | tested, tested}, 1);
}

static Marks walk_from(Walk *self, const Code *first, const Code *parent) {
    Marks marks = 0;
    for (const Code *code = first; code < code_next(parent); code = code_next(code)) {
        marks |= walk(self, code);
    }
    return marks;
}

/* Walks code that runs only at times, under the further guard `tested`. */
static Marks walk_guarded(Walk *self, const Code *first, const Code *parent, Marks tested) {
    Marks before = self->guard;
    self->guard |= tested;
    Marks marks = walk_from(self, first, parent);
    self->guard = before;
    return marks;
}

static bool is_test(const Code *code) {
    return (code->kind == CODE_BINARY || code->kind == CODE_UNARY) && code->detail != OPERATOR_NONE &&
           code->detail <= OPERATOR_ORDER;
}

static Marks walk_condition(Walk *self, const Code *code) {
    if (code_is_logical(code)) {
        Marks tested = walk_condition(self, code + 1), before = self->guard;
        for (const Code *operand = code_next(code + 1); operand < code_next(code);
             operand = code_next(operand)) {
            self->guard |= tested;
            tested |= walk_condition(self, operand);
        }
        self->guard = before;
        return tested;
    }
    if (code->kind == CODE_UNARY && code->detail == OPERATOR_NOT) {
        return walk_condition(self, code + 1);
    }
    if (code->kind == CODE_EMPTY || code->kind == CODE_LITERAL) {
        return 0;
    }
    Marks tested = is_test(code) ? walk_from(self, code + 1, code) : walk(self, code);
    add_branches(self, 2, tested);
    return tested;
}

/* Where one arm leaves, what follows is reached through the other alone. */
static Marks walk_if(Walk *self, const Code *code) {
    Marks tested = walk_condition(self, code + 1), before = self->guard, after[2], value = tested;
    bool goes_on[2];
    for (unsigned i = 0; i < 2; i++) {
        const Code *arm = code_child(code, i + 1);
        self->guard = before | tested;
        value |= arm ? walk(self, arm) : 0;
        after[i] = self->guard;
        goes_on[i] = !arm || flow_can_complete(arm);
    }
    self->guard = goes_on[0] && goes_on[1] ? before | (after[0] & after[1] & ~tested) : after[goes_on[1]];
    return value;
}

static Marks walk_loop(Walk *self, const Code *loop) {
    const Code *condition = code_next(loop + 1);
    if (loop->detail != LOOP_EACH) {
        walk(self, loop + 1);
        Marks tested = walk_condition(self, condition);
        return walk_guarded(self, code_next(condition), loop, loop->detail == LOOP_DO ? 0 : tested);
    }
    Marks walked = walk(self, condition);
    CODE_EACH_NODE (target, loop + 1) {
        mark_variable(self, target->kind == CODE_DECLARE ? target->variable : code_variable(target), walked);
    }
    add_branches(self, 2, walked);
    return walked | walk_guarded(self, code_next(condition), loop, walked);
}

static Marks walk_switch(Walk *self, const Code *code) {
    Marks subject = walk(self, code + 1), value = subject;
    add_branches(self, 1, subject);
    for (const Code *item = code_next(code + 1); item < code_next(code); item = code_next(item)) {
        add_branches(self, flow_case_labels(item), subject);
        value |= walk_guarded(self, item + 1, item, subject);
    }
    return value;
}

/* A handler, and the code after it, are reached whether the body gets through or not. */
static void walk_try(Walk *self, const Code *code) {
    Marks before = self->guard;
    CODE_EACH_CHILD (part, code) {
        if (part->kind == CODE_CATCH) {
            self->guard = before;
            walk_guarded(self, part + 1, part, 0);
        } else {
            walk(self, part);
        }
    }
}

static void escape(Walk *self, Marks marks) {
    self->trace->escaped |= self->is_in_log ? 0 : marks;
}

static Marks set_off(Walk *self, const Code *code) {
    Marks marks = marks_in(self->trace->triggers, code);
    widen(self, &self->method->touched, marks);
    self->guard |= marks & self->trace->blocking;
    return marks;
}

/* Tells whether the result of a call depends on its arguments. A new object of the project mostly only keeps
 * them, and a given one answers as the test likes. */
static bool takes_after_arguments(const Code *call) {
    const SourceClass *owner = call[1].type;
    if (owner && owner->origin == ORIGIN_LIBRARY) {
        return !name_matches(call->name, "getLogger");
    }
    return call->kind == CODE_CALL && !value_is_given(call + 1) &&
           !name_matches(call->name, "getLog* logger");
}

static Marks walk_call(Walk *self, const Code *call) {
    const SourceMethod *callee = call->method;
    MethodMarks *own =
        callee && callee->owner->top == self->top ? g_hash_table_lookup(self->trace->methods, callee) : NULL;
    bool was_in_log = self->is_in_log;
    self->is_in_log |= call_is_logging(call);
    Marks marks = walk(self, call + 1), passed = 0;
    unsigned place = 0;
    for (const Code *argument = code_next(call + 1); argument < code_next(call);
         argument = code_next(argument)) {
        Marks value = walk(self, argument);
        if (own && callee->modifiers & MODIFIER_PRIVATE && place < callee->n_parameters) {
            if (value) {
                g_hash_table_remove(self->starts, &callee->parameters[place]);
            }
            mark_variable(self, &callee->parameters[place++], value);
        }
        passed |= value;
    }
    /* What the standard library computes from a value is still that value; anything else may keep it. */
    bool only_computes = callee && callee->owner->origin == ORIGIN_LIBRARY && callee->result.class &&
                         (callee->modifiers & MODIFIER_STATIC || call[1].kind == CODE_MEMBER);
    escape(self, only_computes ? 0 : passed);
    self->is_in_log = was_in_log;
    if (own && !seam_is_adapter(callee)) {
        own->callers &= own == self->method ? ~(Marks)0 : self->guard;
        widen(self, &self->method->touched, own->touched);
        self->guard |= call->kind == CODE_REFERENCE ? 0 : own->exit;
        marks |= own->result;
    }
    return marks | (takes_after_arguments(call) ? passed : 0) | set_off(self, call);
}

static Marks walk_assignment(Walk *self, const Code *code) {
    Marks value = walk_from(self, code_next(code + 1), code), before = walk(self, code + 1);
    CODE_EACH_NODE (target, code + 1) {
        const SourceVariable *variable = target->is_assigned ? code_variable(target) : NULL;
        bool is_local = variable && variable->kind <= VARIABLE_PARAMETER;
        /* Which value a local gets depends on the conditions around the assignment too. */
        mark_from(self, variable, value | (is_local ? self->guard & ~self->trace->blocking : 0),
                  code_next(code));
        escape(self, target->is_assigned && !is_local && target->kind != CODE_ELEMENTS ? value : 0);
    }
    return value | (code->detail == OPERATOR_NONE ? 0 : before);
}

static Marks walk(Walk *self, const Code *code) {
    Marks marks = 0;
    switch (code->kind) {
    case CODE_IF:
    case CODE_CHOICE:
        return walk_if(self, code);
    case CODE_LOOP:
        self->loop = self->loop ? self->loop : code;
        marks = walk_loop(self, code);
        self->loop = self->loop == code ? NULL : self->loop;
        return marks;
    case CODE_SWITCH:
        return walk_switch(self, code);
    case CODE_GUARD:
    case CODE_ASSERT:
        return walk_condition(self, code + 1);
    case CODE_TRY:
        walk_try(self, code);
        return 0;
    case CODE_LAMBDA:
        return walk_guarded(self, code + 1, code, 0);
    case CODE_RETURN:
        marks = walk_from(self, code + 1, code);
        escape(self, marks);
        widen(self, &self->method->result,
              code->size > 1 ? marks | (self->guard & ~self->trace->blocking) : 0);
        return marks;
    case CODE_DECLARE:
        mark_variable(self, code->variable, walk_from(self, code + 1, code));
        return 0;
    case CODE_ASSIGN:
        return walk_assignment(self, code);
    case CODE_NAME:
    case CODE_MEMBER:
        marks = walk_from(self, code + 1, code);
        return marks | read_variable(self, code) | set_off(self, code);
    default:
        return code_is_call(code) ? walk_call(self, code)
               : is_test(code)    ? walk_condition(self, code)
                                  : walk_from(self, code + 1, code);
    }
}

/* Returns what has been got past when the method ends. */
static Marks walk_method(Walk *self, const SourceMethod *method, Marks before) {
    GArray *branches = self->trace->branches;
    unsigned first = branches->len;
    self->method = g_hash_table_lookup(self->trace->methods, method);
    self->body = method->body;
    self->guard = before | self->method->entry;
    set_off(self, method->body);
    Marks value = walk(self, method->body);
    SOURCE_EACH (field, method->kind == METHOD_INITIALISER && value ? method->owner->fields : NULL) {
        mark_variable(self, field->initial == method->body ? field : NULL, value);
        escape(self, field->initial == method->body ? value : 0);
    }
    if (branches->len == first && method->kind != METHOD_INITIALISER) {
        g_array_append_vals(branches,
                            &(Branches){1, self->guard | self->method->result | self->method->touched}, 1);
    }
    widen(self, &self->method->exit, self->guard & self->trace->blocking & self->method->touched);
    return self->method->exit;
}

/* Walks the methods in the order in which a test runs them: it loads the class, builds an object, and calls
 * it. */
static void walk_class(Walk *self, const SourceClass *class) {
    Marks loaded = 0, prepared = class == self->top ? self->trace->initial : 0, built = ~(Marks)0;
    SOURCE_EACH (method, class->methods) {
        if (method->body && method->kind == METHOD_INITIALISER) {
            *(method->modifiers & MODIFIER_STATIC ? &loaded : &prepared) |= walk_method(self, method, 0);
        }
    }
    SOURCE_EACH (method, class->methods) {
        if (method->kind == METHOD_CONSTRUCTOR) {
            built &= method->body ? walk_method(self, method, loaded | prepared) : 0;
        }
    }
    built = prepared | (~built ? built : 0);
    SOURCE_EACH (method, class->methods) {
        if (method->body && method->kind == METHOD_PLAIN) {
            walk_method(self, method, loaded | (method->modifiers & MODIFIER_STATIC ? 0 : built));
        }
    }
}

/* A private method is guarded by what all its calls are. */
static void settle_entry(gpointer method, gpointer value, gpointer walk) {
    MethodMarks *marks = value;
    if (((const SourceMethod *)method)->modifiers & MODIFIER_PRIVATE && ~marks->callers) {
        widen(walk, &marks->entry, marks->callers);
    }
    marks->callers = ~(Marks)0;
}

void trace_run(Trace *self, const SourceProject *project, const SourceClass *top) {
    g_autoptr(GHashTable) variables = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) starts = g_hash_table_new(NULL, NULL);
    Walk walk = {self, top, variables, starts, .has_changed = true};
    for (unsigned id = top->id; id <= top->id + top->n_inner; id++) {
        SOURCE_EACH (method, ((const SourceClass *)project->classes->pdata[id])->methods) {
            g_hash_table_insert(self->methods, method,
                                g_memdup2(&(MethodMarks){.callers = ~(Marks)0}, sizeof(MethodMarks)));
        }
    }
    for (unsigned round = 0; walk.has_changed && round < MOST_ROUNDS; round++) {
        walk.has_changed = false;
        g_array_set_size(self->branches, 0);
        for (unsigned id = top->id; id <= top->id + top->n_inner; id++) {
            walk_class(&walk, project->classes->pdata[id]);
        }
        g_hash_table_foreach(self->methods, settle_entry, &walk);
    }
}
