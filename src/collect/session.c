/* The runner is opened late, so that a resumed run can fill the catalog first. */
#include "collect/session.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/files.h"

static Places places_in(char *home, char *last) {
    return (Places){
        .home = home,
        .draft = g_build_filename(home, "unfinished", NULL),
        .last = last,
        .workspace = g_build_filename(home, "work", NULL),
        .scratches = g_build_filename(home, "scratch", NULL),
        .log = g_build_filename(home, "log", NULL),
    };
}

Places places_of(const RunOptions *options) {
    g_autofree char *store = g_build_filename(options->root, STORE_NAME, NULL);
    g_autofree char *shard = g_strdup_printf("%u-of-%u", options->shard.index + 1, options->shard.count);
    return options->is_shard ? places_in(g_strconcat(store, "/shard-", shard, NULL),
                                         g_build_filename(store, "shards", shard, NULL))
                             : places_in(g_strdup(store), g_build_filename(store, "last", NULL));
}

void places_clear(Places *self) {
    g_free(self->home);
    g_free(self->draft);
    g_free(self->last);
    g_free(self->workspace);
    g_free(self->scratches);
    g_free(self->log);
}

/* The store may be a link to a folder in which the user has a `scratch` of their own. */
static void remove_scratches(const Places *places) {
    g_autoptr(GDir) folder = g_dir_open(places->scratches, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        if (g_regex_match_simple("^\\d+-[0-9a-f]{8}$", name, 0, 0)) {
            g_autofree char *path = g_build_filename(places->scratches, name, NULL);
            remove_tree(path, NULL);
        }
    }
    rmdir(places->scratches);
}

static bool set_up_job(Session *self, const RunOptions *options, Feedback *feedback, GError **error) {
    const Places *places = &self->places;
    remove_scratches(places);
    unlink(places->log);
    if (!make_folder(places->workspace, error)) {
        return false;
    }
    /* The store may be a link to another disk, and compilers report true paths. */
    g_autofree char *workspace = realpath(places->workspace, NULL);
    self->job = (RunJob){
        .options = options,
        .catalog =
            catalog_new(options->root, (const char **)options->include, (const char **)options->exclude),
        .feedback = feedback,
        .workspace = g_strdup(workspace ? workspace : places->workspace),
        /* A name of its own: tests that outlived a killed run may still be writing to that run's scratch. */
        .scratch = g_strdup_printf("%s/%d-%08x", places->scratches, getpid(), g_random_int()),
        .log = places->log,
        .forgiven = &self->forgiven,
    };
    return make_folder(self->job.scratch, error);
}

Session *session_open(const RunOptions *options, Feedback *feedback, GError **error) {
    g_autoptr(Session) self = g_new(Session, 1);
    *self = (Session){runner_find(options->runner, options, error), .places = places_of(options)};
    bool ok = self->runner && (self->store = store_open(options->root, error)) &&
              store_hold(self->store, self->places.home, feedback, error) &&
              set_up_job(self, options, feedback, error);
    return ok ? g_steal_pointer(&self) : NULL;
}

Session *session_open_in(const RunOptions *options, const char *home, Feedback *feedback, GError **error) {
    g_autoptr(Session) self = g_new(Session, 1);
    *self =
        (Session){runner_find(options->runner, options, error), .places = places_in(g_strdup(home), NULL)};
    return self->runner && set_up_job(self, options, feedback, error) ? g_steal_pointer(&self) : NULL;
}

void session_close(Session *self) {
    if (self->state) {
        self->runner->close(self->state);
    }
    if (self->job.catalog) {
        remove_scratches(&self->places);
        catalog_free(self->job.catalog);
    }
    g_free((char *)self->job.workspace);
    g_free((char *)self->job.scratch);
    g_clear_pointer(&self->store, store_close);
    places_clear(&self->places);
    g_free(self);
}

bool session_run(Session *self, const TestSelection *tests, const Variant *variant, TestSink *sink,
                 GError **error) {
    self->state = self->state ? self->state : self->runner->open(&self->job, error);
    return self->state && self->runner->run(self->state, tests, variant, sink, error);
}

typedef struct {
    TestSink sink;
    GMutex lock;
    GHashTable *records;
} Gatherer;

static bool gather(TestSink *sink, TestRecord *record, GError **error G_GNUC_UNUSED) {
    Gatherer *self = (Gatherer *)sink;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&self->lock);
    if (!g_hash_table_contains(self->records, record->name)) {
        TestRecord *kept = test_record_take(record);
        g_hash_table_insert(self->records, kept->name, kept);
    }
    return true;
}

GHashTable *session_try(Session *self, const TestSelection *tests, const Variant *variant, GError **error) {
    g_assert(variant);
    g_autoptr(GHashTable) records =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)test_record_free);
    Gatherer gatherer = {{gather}, .records = records};
    g_mutex_init(&gatherer.lock);
    bool ok = session_run(self, tests, variant, &gatherer.sink, error);
    g_mutex_clear(&gatherer.lock);
    /* A test or a build that lacked space would say nothing true of the variant. */
    if (disk_is_full(self->job.workspace)) {
        g_clear_error(error);
        ok = fail_at(error, self->job.workspace, 0, "the disk is full; make room, and run again");
    }
    return ok ? g_steal_pointer(&records) : NULL;
}
