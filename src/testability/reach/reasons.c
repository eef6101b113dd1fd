/* Shares out each goal's chance to be missed among the obstacles before it, and words the worst place of each
 * topic. */
#include "testability/reach/reasons.h"

#include <string.h>

#include "testability/reach/profile.h"

/* A topic that costs less than this share of the goals is not worth a line. */
#define LEAST_LOSS 0.01F

static int compare_losses(gconstpointer left, gconstpointer right) {
    float a = ((const Reason *)left)->loss, b = ((const Reason *)right)->loss;
    return (a < b) - (a > b);
}

/* Fills `blamed`, by site, with its obstacle and the goals lost to it. Returns the number of goals. */
static float blame_sites(const GArray *goals, Reason *blamed) {
    float count = 0;
    for (unsigned i = 0; i < goals->len; i++) {
        const Goal *goal = &g_array_index(goals, Goal, i);
        float lost = (float)goal->count * (1 - profile_chance(&goal->cost));
        count += (float)goal->count;
        for (Obstacle obstacle = 0; lost > 0 && obstacle < OBSTACLES; obstacle++) {
            Reason *reason = &blamed[goal->cost.sites[obstacle]];
            if (goal->cost.sites[obstacle] && obstacle_kind(obstacle)->topic) {
                reason->obstacle = obstacle;
                reason->loss +=
                    lost * goal->cost.amounts[obstacle] * obstacle_kind(obstacle)->weight / goal->cost.total;
            }
        }
    }
    return count;
}

GArray *reasons_find(const Walker *walker) {
    g_autoptr(GArray) sites = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Reason)), walker->sites->len);
    float n_goals = blame_sites(walker->goals, &g_array_index(sites, Reason, 0));
    for (unsigned i = 0; i < sites->len; i++) {
        g_array_index(sites, Reason, i).site = g_array_index(walker->sites, Site, i);
    }
    for (unsigned i = sites->len; i-- > 0;) {
        if (g_array_index(sites, Reason, i).loss <= 0) {
            g_array_remove_index_fast(sites, i);
        }
    }
    g_array_sort(sites, compare_losses);
    GArray *reasons = g_array_new(FALSE, FALSE, sizeof(Reason));
    for (unsigned i = 0; i < sites->len; i++) {
        Reason site = g_array_index(sites, Reason, i);
        site.loss /= n_goals;
        unsigned j = 0;
        while (j < reasons->len &&
               !g_str_equal(reason_topic(&g_array_index(reasons, Reason, j)), reason_topic(&site))) {
            j++;
        }
        if (j < reasons->len) {
            g_array_index(reasons, Reason, j).loss += site.loss;
        } else {
            g_array_append_val(reasons, site);
        }
    }
    g_array_sort(reasons, compare_losses);
    while (reasons->len && g_array_index(reasons, Reason, reasons->len - 1).loss < LEAST_LOSS) {
        g_array_set_size(reasons, reasons->len - 1);
    }
    return reasons;
}

/* How well a node names the expression that it is in: a call best, then a field or parameter, then a local.
 */
static int naming_rank(const Code *code) {
    if (code_is_call(code) || code->kind == CODE_TYPE) {
        return 3;
    }
    if ((code->kind != CODE_NAME && code->kind != CODE_MEMBER) || !code->name) {
        return 0;
    }
    return code->variable && code->variable->kind == VARIABLE_LOCAL ? 1 : 2;
}

static const char *type_name(const Code *code) {
    return code && code->type ? code->type->name : "a class";
}

/* Writes the call or variable that stands for an expression, without arguments. */
static void append_subject(GString *text, const Code *expression) {
    const Code *code = expression;
    for (const Code *part = code; part < code_next(expression) && !naming_rank(expression); part++) {
        code = naming_rank(part) > naming_rank(code) ? part : code;
    }
    if (!naming_rank(code)) {
        g_string_append(text, "a value");
    } else if (code->kind == CODE_TYPE) {
        g_string_append(text, type_name(code));
    } else if (code->kind == CODE_DELEGATE) {
        g_string_append(text, code[1].kind == CODE_SUPER ? "super()" : "this()");
    } else if (!code->name) {
        g_string_append_printf(text, "new %s()", type_name(code + 1));
    } else if (code->kind == CODE_NAME) {
        /* A bare name such as `in` would read as part of the sentence. */
        g_string_append_printf(text, "'%s'", code->name);
    } else {
        if (code->size > 1 && naming_rank(code + 1) && code[1].name) {
            g_string_append_printf(text, "%s%s.", code[1].name, code_is_call(code + 1) ? "()" : "");
        }
        g_string_append_printf(text, "%s%s", code->name, code_is_call(code) ? "()" : "");
    }
}

static void append_place(GString *text, const SourceMethod *method) {
    if (!method || (method->kind == METHOD_INITIALISER && !(method->modifiers & MODIFIER_STATIC))) {
        g_string_append(text, "when it is built");
    } else if (method->kind == METHOD_INITIALISER) {
        g_string_append(text, "when the class loads");
    } else if (method->kind == METHOD_PLAIN) {
        g_string_append_printf(text, "in %s()", method->name);
    } else if (method->owner->outer) {
        g_string_append_printf(text, "in the constructor of %s", method->owner->name);
    } else {
        g_string_append(text, "in its constructor");
    }
}

char *reason_describe(const Reason *self) {
    const Site *site = &self->site;
    const char *phrase = obstacle_kind(self->obstacle)->phrase;
    const SourceClass *parent = site->class->superclass.class;
    GString *text = g_string_new(NULL);
    for (const char *at = phrase; *at; at++) {
        if (*at == '%' && site->code) {
            append_subject(text, site->code);
        } else if (*at == '%') {
            g_string_append_printf(text, "its superclass %s", parent ? parent->name : "");
        } else if (*at == '@') {
            g_string_append(text, type_name(site->code));
        } else if (*at == '^') {
            append_place(text, site->method);
        } else {
            g_string_append_c(text, *at);
        }
    }
    if (site->method && !strchr(phrase, '^')) {
        append_place(g_string_append_c(text, ' '), site->method);
    }
    return g_string_free(text, FALSE);
}
