/* Pairs each finding with the one that it was before the change; those left over are new.
 *
 * Lines shift, and code is renamed and moved, so findings are paired by what they are about, in passes from
 * the closest match to the loosest. The last passes look in other classes: a finding that has left one class
 * and appears in another has only moved. */
#include "testability/comparison.h"

typedef enum { SAME_FILE_AND_LINE, SAME_LINE, SAME_METHOD, SAME_CLASS, MOVED_LINE, MOVED, PASSES } Pass;

/* A finding from before the change. */
typedef struct {
    const Rating *rating;
    const Reason *reason;
} Earlier;

typedef struct {
    GHashTable *paired;  /* a Reason of today to its Earlier */
    GHashTable *claimed; /* the earlier Reasons that are paired */
    GHashTable *classes; /* the qualified name of each earlier class to its Rating */
} Pairs;

static char *key_of(Pass pass, const Rating *rating, const Reason *reason) {
    bool by_line = pass <= SAME_LINE || pass == MOVED_LINE;
    return g_strdup_printf(
        "%s\n%s\n%s\n%s\n%u", reason->subject, pass < MOVED_LINE ? rating->class->qualified : "",
        pass == SAME_FILE_AND_LINE ? rating->class->file->path : "",
        (pass == SAME_FILE_AND_LINE || pass == SAME_METHOD) && reason->method ? reason->method : "",
        by_line ? reason->fingerprint : 0);
}

static void free_queue(gpointer queue) {
    g_queue_free_full(queue, g_free);
}

/* Returns a table from each key to a queue of the Earlier that have it and are not yet paired. */
static GHashTable *index_unclaimed(const Pairs *self, Pass pass, const GArray *earlier) {
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_queue);
    for (unsigned i = 0; i < earlier->len; i++) {
        const Rating *rating = &g_array_index(earlier, Rating, i);
        for (unsigned k = 0; k < rating->reason_count; k++) {
            Earlier entry = {rating, &rating->reasons[k]};
            g_autofree char *key = key_of(pass, rating, entry.reason);
            if (g_hash_table_contains(self->claimed, entry.reason)) {
                continue;
            }
            if (!g_hash_table_contains(index, key)) {
                g_hash_table_insert(index, g_strdup(key), g_queue_new());
            }
            g_queue_push_tail(g_hash_table_lookup(index, key), g_memdup2(&entry, sizeof entry));
        }
    }
    return index;
}

static void pair_up(Pairs *self, Pass pass, const GArray *ratings, const GArray *earlier) {
    g_autoptr(GHashTable) index = index_unclaimed(self, pass, earlier);
    for (unsigned i = 0; i < ratings->len; i++) {
        const Rating *rating = &g_array_index(ratings, Rating, i);
        /* A class that was there before may take over a line, but a like finding elsewhere excuses nothing.
         */
        bool takes_part = pass != MOVED || !g_hash_table_contains(self->classes, rating->class->qualified);
        for (unsigned k = 0; takes_part && k < rating->reason_count; k++) {
            Reason *reason = &rating->reasons[k];
            g_autofree char *key = key_of(pass, rating, reason);
            GQueue *queue =
                g_hash_table_contains(self->paired, reason) ? NULL : g_hash_table_lookup(index, key);
            Earlier *match = queue ? g_queue_pop_head(queue) : NULL;
            if (match) {
                g_hash_table_insert(self->paired, reason, match);
                g_hash_table_add(self->claimed, (gpointer)match->reason);
            }
        }
    }
}

/* Splitting a method gives its static variable one more finding, and changes nothing for a test. */
static bool had_same_state(const Rating *before, const Reason *reason) {
    for (unsigned k = 0; before && g_str_equal(reason->topic, "static-state") && k < before->reason_count;
         k++) {
        if (g_str_equal(before->reasons[k].subject, reason->subject)) {
            return true;
        }
    }
    return false;
}

static bool is_worse(const Pairs *self, const Rating *rating, const Reason *reason) {
    const Earlier *match = g_hash_table_lookup(self->paired, reason);
    const Rating *before =
        match ? match->rating : g_hash_table_lookup(self->classes, rating->class->qualified);
    if (!match && !had_same_state(before, reason)) {
        return true;
    }
    return rating->decided > before->decided && reason->decided > (match ? match->reason->decided : 0);
}

static void keep_worse_reasons(const Pairs *self, Rating *rating) {
    unsigned kept = 0;
    for (unsigned k = 0; k < rating->reason_count; k++) {
        if (is_worse(self, rating, &rating->reasons[k])) {
            rating->reasons[kept++] = rating->reasons[k];
        } else {
            reason_clear(&rating->reasons[k]);
        }
    }
    rating->reason_count = kept;
}

void ratings_keep_harder(GArray *ratings, const GArray *earlier) {
    g_autoptr(GHashTable) paired = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) claimed = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) classes = g_hash_table_new(g_str_hash, g_str_equal);
    Pairs self = {paired, claimed, classes};
    for (unsigned i = 0; i < earlier->len; i++) {
        Rating *rating = &g_array_index(earlier, Rating, i);
        g_hash_table_insert(classes, (gpointer)rating->class->qualified, rating);
    }
    for (Pass pass = 0; pass < PASSES; pass++) {
        pair_up(&self, pass, ratings, earlier);
    }
    for (unsigned i = ratings->len; i-- > 0;) {
        keep_worse_reasons(&self, &g_array_index(ratings, Rating, i));
        if (!g_array_index(ratings, Rating, i).reason_count) {
            g_array_remove_index(ratings, i);
        }
    }
}
