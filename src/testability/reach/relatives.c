/* Averages the outlooks of each kind of relative. A class without any of a kind stands in for them itself, so
 * that one file read alone gets ordinary values. */
#include "testability/reach/relatives.h"

#include <math.h>

#include "metrics/hierarchy.h"

typedef struct {
    double count, reach, setup, instance, least_reach, most_setup;
} Group;

struct Relatives {
    const SourceProject *project;
    const Outlook *outlooks;
    GHashTable *packages; /* Name to Group */
};

static void add_outlook(Group *group, const Outlook *outlook) {
    group->least_reach = group->count ? fmin(group->least_reach, outlook->reach) : outlook->reach;
    group->most_setup = fmax(group->most_setup, outlook->setup);
    group->count++;
    group->reach += outlook->reach;
    group->setup += outlook->setup;
    group->instance += outlook->instance;
}

static void add_relative(const Relatives *self, Group *group, const SourceClass *top,
                         const SourceClass *other) {
    if (other && other->origin == ORIGIN_SOURCE && other->top != top &&
        self->outlooks[other->top->id].is_known) {
        add_outlook(group, &self->outlooks[other->top->id]);
    }
}

Relatives *relatives_new(const SourceProject *project, const Outlook *outlooks) {
    Relatives *self = g_new(Relatives, 1);
    *self = (Relatives){project, outlooks, g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (unsigned id = 0; id < project->classes->len; id++) {
        gpointer package = (gpointer)((const SourceClass *)project->classes->pdata[id])->package;
        if (outlooks[id].is_known && !g_hash_table_contains(self->packages, package)) {
            g_hash_table_insert(self->packages, package, g_new0(Group, 1));
        }
        if (outlooks[id].is_known) {
            add_outlook(g_hash_table_lookup(self->packages, package), &outlooks[id]);
        }
    }
    return self;
}

void relatives_free(Relatives *self) {
    g_hash_table_unref(self->packages);
    g_free(self);
}

static void put_group(Profile *profile, const char *prefix, Group group, const Outlook *own) {
    if (!group.count) {
        add_outlook(&group, own);
    }
    profile_put(profile, prefix, "REACH", "Mean REACH of these relatives", group.reach / group.count);
    profile_put(profile, prefix, "REACH_GAP", "Their mean REACH less its own",
                group.reach / group.count - own->reach);
    profile_put(profile, prefix, "REACH_MIN", "Their least REACH", group.least_reach);
    profile_put(profile, prefix, "SETUP", "Their mean SETUP_COST", group.setup / group.count);
    profile_put(profile, prefix, "SETUP_MAX", "Their greatest SETUP_COST", group.most_setup);
    profile_put(profile, prefix, "INSTANCE", "Their mean INSTANCE_COST", group.instance / group.count);
}

void relatives_write(const Relatives *self, Profile *profile, const SourceClass *top) {
    Group ancestors = {0}, arguments = {0}, callees = {0};
    EACH_ANCESTOR (ancestor, top) {
        add_relative(self, &ancestors, top, ancestor);
    }
    SOURCE_EACH (method, top->methods) {
        for (unsigned i = 0; i < method->n_parameters; i++) {
            add_relative(self, &arguments, top, method->parameters[i].type.class);
        }
        CODE_EACH_NODE (code, method->body) {
            add_relative(self, &callees, top,
                         code_is_call(code) && code->method ? code->method->owner : NULL);
        }
    }
    const Group *package = g_hash_table_lookup(self->packages, top->package);
    const Outlook *own = &self->outlooks[top->id];
    put_group(profile, "ANCESTORS_", ancestors, own);
    put_group(profile, "ARGUMENTS_", arguments, own);
    put_group(profile, "CALLEES_", callees, own);
    put_group(profile, "PACKAGE_", package ? *package : (Group){0}, own);
}
