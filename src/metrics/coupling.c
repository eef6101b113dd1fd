/* Gathers what each class uses, from its signatures and its resolved code, and counts it both ways. */
#include "metrics/coupling.h"

#include <stdlib.h>

#include "metrics/hierarchy.h"
#include "source/language.h"

/* Something used: a class, a variable or a method; or a name on a class, for a method that is declared
 * nowhere. */
typedef struct {
    const void *thing;
    Name name;
} Use;

typedef enum {
    USES_CLASSES,
    USES_FOREIGN_METHODS,
    USES_FOREIGN_WORKERS,
    USES_FOREIGN_DATA,
    USES_CALLED, /* from here on, by the current method */
    USES_READ,
    USES_WRITTEN,
    USES_OWN_FIELDS,
    USE_SETS,
} UseSet;

typedef struct {
    const SourceProject *project;
    double (*totals)[CLASS_MEASURES];
    const SourceClass *class;
    GArray *sets[USE_SETS];
} Gatherer;

bool coupling_is_accessor(Name name) {
    return name && (name[0] == 'g' || name[0] == 's') && name[1] == 'e' && name[2] == 't' &&
           !g_ascii_islower(name[3]);
}

static void use(Gatherer *self, UseSet set, Use what) {
    GArray *uses = self->sets[set];
    const Use *latest = uses->len ? &g_array_index(uses, Use, uses->len - 1) : NULL;
    if (!latest || latest->thing != what.thing || latest->name != what.name) {
        g_array_append_val(uses, what);
    }
}

static int compare_uses(const void *left, const void *right) {
    const Use *a = left, *b = right;
    uintptr_t x = (uintptr_t)(a->thing != b->thing ? a->thing : a->name),
              y = (uintptr_t)(a->thing != b->thing ? b->thing : b->name);
    return (x > y) - (x < y);
}

/* Drops repeats, and returns how many are left. */
static unsigned distinct(Gatherer *self, UseSet set) {
    GArray *array = self->sets[set];
    if (array->len < 2) {
        return array->len;
    }
    Use *uses = &g_array_index(array, Use, 0);
    qsort(uses, array->len, sizeof *uses, compare_uses);
    unsigned count = 1;
    for (unsigned i = 1; i < array->len; i++) {
        if (compare_uses(&uses[i], &uses[count - 1]) != 0) {
            uses[count++] = uses[i];
        }
    }
    return g_array_set_size(array, count)->len;
}

static void empty_sets(Gatherer *self, UseSet from) {
    for (UseSet set = from; set < USE_SETS; set++) {
        g_array_set_size(self->sets[set], 0);
    }
}

/* Counts are whole numbers, so the order in which threads add them does not matter. */
static void add(Gatherer *self, const SourceClass *class, Measure measure, double amount) {
    if (class && class->origin == ORIGIN_SOURCE) {
#pragma omp atomic
        self->totals[class->id][measure] += amount;
    }
}

static void use_class(Gatherer *self, const SourceClass *class) {
    if (class && class != self->class && class->kind != CLASS_PRIMITIVE) {
        use(self, USES_CLASSES, (Use){class});
    }
}

static void use_type(Gatherer *self, const TypeUse *type) {
    if (!type->name || type->is_variable) {
        return;
    }
    use_class(self, type->class);
    for (unsigned i = 0; i < type->n_arguments; i++) {
        use_type(self, &type->arguments[i]);
    }
}

static bool is_foreign(const Gatherer *self, const SourceClass *class) {
    return class && class->origin == ORIGIN_SOURCE && class->top != self->class->top &&
           !hierarchy_is_a(self->class, class);
}

static void use_variable(Gatherer *self, const Code *code) {
    const SourceVariable *variable = code->variable;
    if (variable->kind == VARIABLE_LOCAL) {
        return;
    }
    if (!code->is_assigned) {
        use(self, USES_READ, (Use){variable});
    }
    if (variable->kind == VARIABLE_PARAMETER) {
        return;
    }
    if (code->is_assigned) {
        use(self, USES_WRITTEN, (Use){variable});
    }
    use_class(self, variable->owner);
    if (source_variable_is_constant(variable)) {
        return;
    }
    if (variable->owner == self->class) {
        use(self, USES_OWN_FIELDS, (Use){variable});
    } else if (is_foreign(self, variable->owner)) {
        use(self, USES_FOREIGN_DATA, (Use){variable});
    }
}

static void use_call(Gatherer *self, const Code *call) {
    const SourceClass *owner = call->method ? call->method->owner : call[1].type;
    Use callee = call->method ? (Use){call->method} : (Use){owner, call->name ? call->name : ""};
    add(self, self->class, MEASURE_NOMCALL, 1);
    use(self, USES_CALLED, callee);
    if (owner == self->class) {
        return;
    }
    use_class(self, owner);
    use(self, USES_FOREIGN_METHODS, callee);
    add(self, self->class, MEASURE_CALLSOUT, 1);
    add(self, owner, MEASURE_CALLSIN, 1);
    if (!coupling_is_accessor(call->name)) {
        if (call->name) {
            use(self, USES_FOREIGN_WORKERS, callee);
        }
    } else if (is_foreign(self, owner)) {
        use(self, USES_FOREIGN_DATA, callee);
    }
}

static void use_code(Gatherer *self, const Code *code) {
    if (code_is_call(code)) {
        use_call(self, code);
    } else if (code_variable(code)) {
        use_variable(self, code);
    } else if (code->is_class) {
        use_class(self, code->type);
    } else if (code->kind == CODE_TYPE) {
        use_type(self, code->written);
    } else if (code->kind == CODE_DECLARE) {
        use_type(self, &code->variable->type);
    }
}

/* Returns how many of its class's fields the method uses, if it is an instance method. */
static unsigned gather_method(Gatherer *self, const SourceMethod *method) {
    empty_sets(self, USES_CALLED);
    use_type(self, &method->result);
    for (unsigned i = 0; i < method->n_parameters; i++) {
        use_type(self, &method->parameters[i].type);
    }
    for (unsigned i = 0; i < method->n_thrown; i++) {
        use_type(self, &method->thrown[i]);
    }
    CODE_EACH_NODE (code, method->body) {
        use_code(self, code);
    }
    unsigned n_called = distinct(self, USES_CALLED);
    for (unsigned i = 0; i < n_called; i++) {
        Use callee = g_array_index(self->sets[USES_CALLED], Use, i);
        if (!callee.name) {
            add(self, ((const SourceMethod *)callee.thing)->owner, MEASURE_FANIN, 1);
        }
    }
    if (!source_method_is_declared(method)) {
        return 0;
    }
    add(self, self->class, MEASURE_FANIN, distinct(self, USES_READ));
    add(self, self->class, MEASURE_FANOUT,
        n_called + distinct(self, USES_WRITTEN) + (method->result.name != NULL));
    add(self, self->class, MEASURE_NMO, method->overrides || method->modifiers & MODIFIER_OVERRIDE);
    return distinct(self, USES_OWN_FIELDS);
}

static void gather_parent(Gatherer *self, const TypeUse *parent) {
    use_type(self, parent);
    add(self, self->class, MEASURE_NOPA, parent->class != NULL);
    add(self, parent->class, MEASURE_NOC, 1);
}

static void gather_inheritance(Gatherer *self) {
    const SourceClass *class = self->class, *above = class;
    gather_parent(self, &class->superclass);
    for (unsigned i = 0; i < class->n_interfaces; i++) {
        gather_parent(self, &class->interfaces[i]);
    }
    EACH_ANCESTOR (ancestor, class) {
        if (ancestor == class) {
            continue;
        }
        bool is_superclass = ancestor == above->superclass.class;
        add(self, class, is_superclass ? MEASURE_DITALL : MEASURE_NOII, 1);
        if (is_superclass) {
            add(self, class, MEASURE_DIT, above->origin == ORIGIN_SOURCE);
            add(self, class, MEASURE_NIM, hierarchy_count_inheritable(ancestor));
            above = ancestor;
        }
    }
    /* Above a class that is declared nowhere there is at least the root. */
    if (above->origin == ORIGIN_UNKNOWN && source_class_is_java(class)) {
        add(self, class, MEASURE_DITALL, 1);
        add(self, class, MEASURE_NIM, hierarchy_count_inheritable(self->project->root));
    }
}

static void gather_class(Gatherer *self) {
    const SourceClass *class = self->class;
    const char *string = java_language.literal_classes[LITERAL_STRING];
    unsigned n_methods = 0, n_fields = 0, field_uses = 0;
    empty_sets(self, 0);
    gather_inheritance(self);
    SOURCE_EACH (field, class->fields) {
        const SourceClass *type = field->type.class;
        bool is_plain = type && !field->type.dimensions &&
                        (type->kind == CLASS_PRIMITIVE || g_str_equal(type->qualified, string));
        use_type(self, &field->type);
        n_fields += !source_variable_is_constant(field);
        add(self, class, MEASURE_DAC, !is_plain && field->kind == VARIABLE_FIELD);
    }
    SOURCE_EACH (method, class->methods) {
        field_uses += gather_method(self, method);
        n_methods += source_method_is_declared(method);
    }
    if (n_fields && n_methods) {
        add(self, class, MEASURE_LOCM, 100 - 100.0 * field_uses / n_fields / n_methods);
    }
    add(self, class, MEASURE_RFC, n_methods + distinct(self, USES_FOREIGN_METHODS));
    add(self, class, MEASURE_CFNAMM, distinct(self, USES_FOREIGN_WORKERS));
    add(self, class, MEASURE_ATFD, distinct(self, USES_FOREIGN_DATA));
    add(self, class, MEASURE_CBO, distinct(self, USES_CLASSES));
    for (unsigned i = 0; i < self->sets[USES_CLASSES]->len; i++) {
        const SourceClass *used = g_array_index(self->sets[USES_CLASSES], Use, i).thing;
        add(self, class, MEASURE_DEPENDS, used->origin == ORIGIN_SOURCE);
        add(self, used, MEASURE_DEPENDSBY, 1);
    }
}

void coupling_measure(const SourceProject *project, double (*totals)[CLASS_MEASURES]) {
#pragma omp parallel if (project->files->len > 1)
    {
        Gatherer self = {project, totals};
        for (UseSet set = 0; set < USE_SETS; set++) {
            self.sets[set] = g_array_new(FALSE, FALSE, sizeof(Use));
        }
#pragma omp for schedule(dynamic, 16)
        for (unsigned i = 0; i < project->classes->len; i++) {
            self.class = project->classes->pdata[i];
            if (self.class->file->is_measured) {
                gather_class(&self);
            }
        }
        for (UseSet set = 0; set < USE_SETS; set++) {
            g_array_unref(self.sets[set]);
        }
    }
}
