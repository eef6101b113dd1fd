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
            if (goal->cost.sites[obstacle]) {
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

static bool has_name(const Code *code) {
    return code_is_call(code) || code->kind == CODE_TYPE ||
           ((code->kind == CODE_NAME || code->kind == CODE_MEMBER) && code->name);
}

/* Writes the first call or variable of an expression, without arguments. */
static void append_subject(GString *text, const Code *expression) {
    const Code *code = expression;
    while (code < code_next(expression) && !has_name(code)) {
        code++;
    }
    if (code == code_next(expression)) {
        g_string_append(text, "a value");
    } else if (code->kind == CODE_TYPE) {
        g_string_append(text, code->type ? code->type->name : "a type");
    } else if (code->kind == CODE_DELEGATE || !code->name) {
        g_string_append_printf(text, code->kind == CODE_DELEGATE ? "the constructor of %s" : "new %s()",
                               code[1].type ? code[1].type->name : "");
    } else {
        if (code->size > 1 && (code[1].kind == CODE_NAME || code[1].kind == CODE_MEMBER) && code[1].name) {
            g_string_append_printf(text, "%s.", code[1].name);
        }
        g_string_append_printf(text, "%s%s", code->name, code_is_call(code) ? "()" : "");
    }
}

static void append_place(GString *text, const SourceMethod *method) {
    if (method->kind == METHOD_CONSTRUCTOR && !method->owner->outer) {
        g_string_append(text, " in its constructor");
    } else if (method->kind == METHOD_CONSTRUCTOR) {
        g_string_append_printf(text, " in the constructor of %s", method->owner->name);
    } else if (method->kind == METHOD_INITIALISER) {
        g_string_append(text,
                        method->modifiers & MODIFIER_STATIC ? " when the class loads" : " when it is built");
    } else {
        g_string_append_printf(text, " in %s()", method->name);
    }
}

char *reason_describe(const Reason *self) {
    const char *phrase = obstacle_kind(self->obstacle)->phrase, *gap = strchr(phrase, '%');
    const SourceClass *parent = self->site.class->superclass.class;
    GString *text = g_string_new_len(phrase, gap ? gap - phrase : -1);
    if (gap && self->site.code) {
        append_subject(text, self->site.code);
    } else if (gap) {
        g_string_append_printf(text, "its superclass %s", parent ? parent->name : "");
    }
    g_string_append(text, gap ? gap + 1 : "");
    if (self->site.method && (self->site.code || !gap)) {
        append_place(text, self->site.method);
    }
    return g_string_free(text, FALSE);
}
