/* Reviews a project, and words the findings of each class. */
#include "testability/ratings.h"

#include <math.h>

#include "testability/findings/wording.h"

/* A class without goals, such as a plain interface, has nothing to cover. */
static bool has_code(const SourceProject *project, const SourceClass *top) {
    for (unsigned id = top->id; id <= top->id + top->n_inner; id++) {
        const SourceClass *class = project->classes->pdata[id];
        if (!source_class_is_interface(class)) {
            return true;
        }
        SOURCE_EACH (method, class->methods) {
            if (method->body && method->kind != METHOD_INITIALISER) {
                return true;
            }
        }
    }
    return false;
}

bool class_is_rated(const SourceProject *project, const SourceClass *class) {
    return !class->outer && class->file->is_measured && has_code(project, class);
}

void reason_clear(Reason *self) {
    g_free(self->subject);
    g_free(self->text);
}

static void rating_clear(void *data) {
    Rating *self = data;
    for (unsigned i = 0; i < self->reason_count; i++) {
        reason_clear(&self->reasons[i]);
    }
    g_free(self->reasons);
}

static unsigned fingerprint_of(Place place) {
    unsigned hash = 0;
    CODE_EACH_NODE (code, place.code ? place.method->body : NULL) {
        if (code->line == place.code->line && code->name) {
            hash = 31 * hash + g_str_hash(code->name);
        }
    }
    return hash;
}

static Reason reason_of(const Finding *finding) {
    const SourceMethod *method = finding->use.shown.method;
    return (Reason){.topic = finding_topic(finding),
                    .subject = finding_subject(finding),
                    .text = finding_describe(finding),
                    .remedy = finding_remedy(finding),
                    .method = method && method->kind != METHOD_INITIALISER ? method->name : NULL,
                    .line = finding->line,
                    .branches = finding->branches,
                    .decided = finding->decided,
                    .fingerprint = fingerprint_of(finding->use.shown)};
}

GArray *ratings_find(SourceProject *project) {
    g_autoptr(Review) review = review_new(project);
    GArray *ratings = g_array_new(false, false, sizeof(Rating));
    g_array_set_clear_func(ratings, rating_clear);
    for (unsigned id = 0; id < project->classes->len; id++) {
        const SourceClass *class = project->classes->pdata[id];
        const ClassReview *own = &review->classes[id];
        unsigned count = class_review_count(own);
        if (!class_is_rated(project, class) || (class->kind == CLASS_MODULE && !count)) {
            continue;
        }
        Rating rating = {class,     g_new(Reason, count), count,        own->branches,
                         own->held, own->decided,         .actual = NAN};
        for (unsigned i = 0; i < count; i++) {
            rating.reasons[i] = reason_of(class_review_at(own, i));
        }
        g_array_append_val(ratings, rating);
    }
    return ratings;
}
