/* The features that go beyond source metrics. Most are shares of a class's goals, so they mean the same for a
 * small class and a large one, and in any project. */
#include "testability/reach/profile.h"

#include <math.h>

#include "metrics/hierarchy.h"

void profile_put(Profile *self, const char *prefix, const char *name, const char *meaning, double value) {
    if (!self->columns) {
        *self->values++ = value;
        return;
    }
    g_autofree char *whole = g_strconcat(prefix, name, NULL);
    MetricColumn column = {g_intern_string(whole), "reachability", meaning, SCOPE_CLASS};
    g_array_append_val(self->columns, column);
}

static float hardship(const Cost *cost, Obstacle first, Obstacle end) {
    float total = 0;
    for (Obstacle obstacle = first; obstacle < end; obstacle++) {
        if (cost->amounts[obstacle] > 0) {
            total += obstacle_kind(obstacle)->weight * profile_saturate(obstacle, cost->amounts[obstacle]);
        }
    }
    return total;
}

/* `behind` has the amount of each obstacle before all the goals. */
static const char *main_topic(const double *behind) {
    const char *topic = NULL;
    double most = 0;
    for (Obstacle first = 0; first < OBSTACLES; first++) {
        const char *own = behind[first] > 0 ? obstacle_kind(first)->topic : NULL;
        double cost = 0;
        for (Obstacle other = first; own && other < OBSTACLES; other++) {
            cost += obstacle_kind(other)->topic == own ? behind[other] * obstacle_kind(other)->weight : 0;
        }
        topic = cost > most ? own : topic;
        most = fmax(most, cost);
    }
    return topic;
}

static const struct {
    const char *name;
    Obstacle first, end;
} families[] = {
    {"WORLD", 0, OBSTACLE_ALWAYS_THROWS},    {"CALLS", OBSTACLE_ALWAYS_THROWS, EFFECTS},
    {"VALUES", EFFECTS, OBSTACLE_CONDITION}, {"CONDITIONS", OBSTACLE_CONDITION, OBSTACLE_PRIVATE},
    {"ACCESS", OBSTACLE_PRIVATE, OBSTACLES},
};

enum { FAMILIES = G_N_ELEMENTS(families) };

static void put_goals(Profile *self, const GArray *goals) {
    static const struct {
        const char *name;
        float most;
    } bands[] = {{"FREE", 0.05F}, {"EASY", 0.3F}, {"FAIR", 0.7F}, {"HARD", 1.5F}, {"REMOTE", 3}};
    double count = 0, chance = 0, mean = 0, least = goals->len ? INFINITY : 0, greatest = 0;
    double behind[OBSTACLES] = {0}, passes[FAMILIES] = {0}, within[G_N_ELEMENTS(bands)] = {0};
    for (unsigned i = 0; i < goals->len; i++) {
        const Goal *goal = &g_array_index(goals, Goal, i);
        float total = 0;
        for (Obstacle obstacle = 0; obstacle < OBSTACLES; obstacle++) {
            behind[obstacle] += (float)goal->count * profile_saturate(obstacle, goal->cost.amounts[obstacle]);
        }
        for (size_t family = 0; family < FAMILIES; family++) {
            float part = hardship(&goal->cost, families[family].first, families[family].end);
            passes[family] += goal->count * (double)expf(-part);
            total += part;
        }
        for (size_t band = 0; band < G_N_ELEMENTS(bands); band++) {
            within[band] += total <= bands[band].most ? goal->count : 0;
        }
        count += goal->count;
        chance += goal->count * (double)expf(-total);
        mean += goal->count * (double)total;
        least = fmin(least, total);
        greatest = fmax(greatest, total);
    }
    self->limit = main_topic(behind);
    profile_put(self, "", "GOALS", "Outcomes of conditions, and methods without any", count);
    count = fmax(count, 1);
    self->outlook.reach = chance / count;
    profile_put(self, "", "REACH", "Mean rough chance to reach a goal", chance / count);
    profile_put(self, "", "COST_AVG", "Mean cost of the easiest way to a goal", mean / count);
    profile_put(self, "", "COST_MIN", "Cost of the easiest goal", least);
    profile_put(self, "", "COST_MAX", "Cost of the hardest goal", greatest);
    for (size_t family = 0; family < FAMILIES; family++) {
        profile_put(self, "REACH_", families[family].name,
                    "Mean rough chance to pass the obstacles of this family", passes[family] / count);
    }
    for (size_t band = 0; band < G_N_ELEMENTS(bands); band++) {
        profile_put(self, "SHARE_", bands[band].name, "Share of the goals that are at most this hard",
                    within[band] / count);
    }
    for (Obstacle obstacle = 0; obstacle < OBSTACLES; obstacle++) {
        profile_put(self, "BEHIND_", obstacle_kind(obstacle)->name,
                    "Mean amount of this obstacle on the way to a goal", behind[obstacle] / count);
    }
}

static void put_approach(Profile *self, const Approach *approach, const ClassFacts *facts) {
    profile_put(self, "", "SETUP_COST", "Cost of getting through its static initialisers",
                hardship(&approach->setup, 0, OBSTACLES));
    profile_put(self, "", "INSTANCE_COST", "Cost of the easiest way to an object of it",
                hardship(&approach->instance, 0, OBSTACLES));
    for (size_t family = 0; family < FAMILIES; family++) {
        profile_put(self, "INSTANCE_", families[family].name, "The part of that cost that is of this family",
                    hardship(&approach->instance, families[family].first, families[family].end));
    }
    profile_put(self, "", "EASE", "Rough chance to build it with real arguments", facts->ease);
    profile_put(self, "", "USERS", "Classes that call it", facts->n_users);
    profile_put(self, "", "SUBCLASSES", "Concrete subclasses that a test can name", facts->n_subclasses);
}

static void put_methods(Profile *self, const Survey *survey, const SourceClass *top) {
    double effects[EFFECTS] = {0}, count = 0, length = 0, longest = 0, callable = 0, statics = 0;
    double parameters = 0, plain = 0, library = 0, foreign = 0, abstract = 0, unease = 0, hardest = 0;
    for (unsigned id = top->id; id <= top->id + top->n_inner; id++) {
        const SourceClass *class = survey->project->classes->pdata[id];
        SOURCE_EACH (method, class->methods) {
            const MethodFacts *facts = &survey->methods[method->id];
            for (Obstacle effect = 0; effect < EFFECTS; effect++) {
                effects[effect] = fmax(effects[effect], facts->effects[effect]);
            }
            if (!method->body || method->kind == METHOD_INITIALISER) {
                continue;
            }
            count++;
            length += log1p((double)facts->length);
            longest = fmax(longest, log1p((double)facts->length));
            statics += (method->modifiers & MODIFIER_STATIC) != 0;
            if (method->modifiers & MODIFIER_PRIVATE || !class_is_accessible(class)) {
                continue;
            }
            callable++;
            for (unsigned i = 0; i < method->n_parameters; i++) {
                const SourceClass *type = method->parameters[i].type.class;
                bool is_source = type && type->origin == ORIGIN_SOURCE;
                parameters++;
                plain += !type || type->kind == CLASS_PRIMITIVE || g_str_equal(type->package, "java.lang");
                library += type && type->origin == ORIGIN_LIBRARY && *type->package &&
                           !g_str_equal(type->package, "java.lang");
                foreign += type && type->origin == ORIGIN_UNKNOWN;
                abstract += is_source && !class_is_concrete(type);
                unease += is_source ? 1 - survey->classes[type->id].ease : 0;
                hardest = fmax(hardest, is_source ? 1 - survey->classes[type->id].ease : 0);
            }
        }
    }
    count = fmax(count, 1);
    parameters = fmax(parameters, 1);
    for (Obstacle effect = 0; effect < EFFECTS; effect++) {
        profile_put(self, "USES_", obstacle_kind(effect)->name,
                    "Greatest amount of this effect in any method", effects[effect]);
    }
    profile_put(self, "", "RUNS_AVG", "Mean logarithm of the size of the code that a method can run",
                length / count);
    profile_put(self, "", "RUNS_MAX", "Greatest logarithm of the size of the code that a method can run",
                longest);
    profile_put(self, "", "CALLABLE", "Share of the methods that a test can call", callable / count);
    profile_put(self, "", "STATIC", "Share of the methods that are static", statics / count);
    profile_put(self, "", "TAKES_PLAIN", "Share of parameters that are primitives, strings and the like",
                plain / parameters);
    profile_put(self, "", "TAKES_LIBRARY", "Share of parameters of other types of the standard library",
                library / parameters);
    profile_put(self, "", "TAKES_FOREIGN", "Share of parameters of types without source",
                foreign / parameters);
    profile_put(self, "", "TAKES_ABSTRACT",
                "Share of parameters of the project's interfaces and abstract classes",
                abstract / parameters);
    profile_put(self, "", "TAKES_HARD_AVG", "Mean rough chance that an argument cannot be built",
                unease / parameters);
    profile_put(self, "", "TAKES_HARD_MAX", "Greatest rough chance that an argument cannot be built",
                hardest);
}

static bool inherits(const SourceClass *class, const char *qualified) {
    EACH_ANCESTOR (ancestor, class) {
        if (qualified ? g_str_equal(ancestor->qualified, qualified) : ancestor->origin == ORIGIN_UNKNOWN) {
            return true;
        }
    }
    return false;
}

static void put_kind(Profile *self, const SourceClass *top) {
    profile_put(self, "", "IS_ABSTRACT", "It is abstract, or an interface", !class_is_concrete(top));
    profile_put(self, "", "IS_PUBLIC", "It is public", (top->modifiers & MODIFIER_PUBLIC) != 0);
    profile_put(self, "", "IS_ENUM", "It is an enum", top->kind == CLASS_ENUM);
    profile_put(self, "", "IS_COMPONENT", "It is part of a user interface",
                inherits(top, "java.awt.Component"));
    profile_put(self, "", "IS_LISTENER", "It listens to events", inherits(top, "java.util.EventListener"));
    profile_put(self, "", "IS_EXCEPTION", "It can be thrown", inherits(top, "java.lang.Throwable"));
    profile_put(self, "", "IS_RUNNABLE", "It is a thread or a task", inherits(top, "java.lang.Runnable"));
    profile_put(self, "", "IS_FOREIGN", "It has an ancestor without source", inherits(top, NULL));
    profile_put(self, "", "INNER_CLASSES", "Classes inside it", top->n_inner);
}

/* Other ways to turn a goal's cost into a chance. The trees cannot work these out from the means. */
static void put_chances(Profile *self, const GArray *goals, float instance) {
    double count = 0, soft = 0, sharp = 0, strict = 0, sized = 0, built = 0;
    for (unsigned i = 0; i < goals->len; i++) {
        const Goal *goal = &g_array_index(goals, Goal, i);
        const Code *body = goal->method ? goal->method->body : NULL;
        float cost = hardship(&goal->cost, 0, OBSTACLES);
        count += goal->count;
        soft += goal->count * (double)expf(-cost / 2);
        sharp += goal->count * (double)expf(-cost * cost);
        strict += goal->count * (double)expf(-2 * cost);
        sized += goal->count * (double)expf(-cost - (body ? (float)body->size / 1000 : 0));
        built += goal->count * (double)expf(-fmaxf(cost - instance, 0));
    }
    count = fmax(count, 1);
    profile_put(self, "REACH_", "SOFT", "REACH with each cost halved", soft / count);
    profile_put(self, "REACH_", "SHARP", "REACH with each cost squared", sharp / count);
    profile_put(self, "REACH_", "STRICT", "REACH with each cost doubled", strict / count);
    profile_put(self, "REACH_", "SIZED", "REACH with a cost of 1 for each 1,000 nodes of a method",
                sized / count);
    profile_put(self, "REACH_", "BUILT", "REACH once an object of it is at hand", built / count);
}

static void put_places(Profile *self, const GArray *goals, const SourceClass *top) {
    static const char *const names[] = {"STATIC", "CONSTRUCTOR", "INNER", "PRIVATE", "OVERRIDE", "STRAIGHT"};
    double count = 0, within[G_N_ELEMENTS(names)] = {0};
    for (unsigned i = 0; i < goals->len; i++) {
        const Goal *goal = &g_array_index(goals, Goal, i);
        const SourceMethod *method = goal->method;
        bool is_alone =
            (i == 0 || goal[-1].method != method) && (i + 1 == goals->len || goal[1].method != method);
        const bool is_in[] = {method && method->modifiers & MODIFIER_STATIC,
                              !method || method->kind != METHOD_PLAIN,
                              method && method->owner != top,
                              method && method->modifiers & MODIFIER_PRIVATE,
                              method && method->overrides,
                              is_alone};
        count += goal->count;
        for (size_t k = 0; k < G_N_ELEMENTS(names); k++) {
            within[k] += is_in[k] ? goal->count : 0;
        }
    }
    for (size_t k = 0; k < G_N_ELEMENTS(names); k++) {
        profile_put(self, "IN_", names[k], "Share of the goals that are in methods of this kind",
                    within[k] / fmax(count, 1));
    }
}

void profile_write(Profile *self, const Walker *walker, const SourceClass *top, const Approach *approach) {
    put_goals(self, walker->goals);
    put_approach(self, approach, &walker->survey->classes[top->id]);
    put_methods(self, walker->survey, top);
    put_kind(self, top);
    self->outlook = (Outlook){true, self->outlook.reach, hardship(&approach->setup, 0, OBSTACLES),
                              hardship(&approach->instance, 0, OBSTACLES)};
    put_chances(self, walker->goals, (float)self->outlook.instance);
    put_places(self, walker->goals, top);
}
