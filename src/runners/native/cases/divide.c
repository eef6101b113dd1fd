/* Chooses among the ways of dividing a test, and keeps a failure that no part explains. */
#include "runners/native/cases/divide.h"

#include "runners/native/cases/output.h"
#include "runners/native/cases/pattern.h"

#include <string.h>

char *start_text(const Start *start, unsigned first, unsigned end) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = first; i < end; i++) {
        const Piece *piece = start->pieces->pdata[i];
        g_string_append_len(text, piece->text->str, (gssize)piece->text->len);
    }
    return output_plain(text->str, text->len);
}

unsigned count_source_lines(const Observer *observer, const GPtrArray *pieces) {
    g_autoptr(TestRecord) record = test_record_new("");
    counters_read(observer->counters, pieces, record);
    Catalog *catalog = observer->build->catalog;
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&catalog->lock);
    unsigned count = 0;
    for (unsigned i = 0; i < record->lines->len; i++) {
        const StoredLine *line =
            &g_array_index(catalog->lines, StoredLine, g_array_index(record->lines, Hit, i).id);
        count += ((const CatalogFile *)catalog->files->pdata[line->file])->role == ROLE_SOURCE;
    }
    return count;
}

/* A check that ran a third of what its whole scope has run is taken to stand alone, as a row of a table does.
 * A crash never is: what it trips over may have been made at any time before.
 */
void case_add_context(const Observer *observer, Case *failure, unsigned scope, unsigned first) {
    enum { SHARE = 3 };
    const Start *start = failure->starts->pdata[0];
    g_autoptr(Case) all = case_copy(failure);
    case_add_pieces(all, start, scope, first);
    if (case_manner_of_failure(failure) == VERDICT_CRASHED) {
        case_add_pieces(failure, start, scope, first);
        return;
    }
    unsigned total = scope < first ? count_source_lines(observer, all->pieces) : 0;
    for (unsigned step = 1; first > scope && SHARE * count_source_lines(observer, failure->pieces) < total;
         step *= 2) {
        unsigned earlier = first - MIN(step, first - scope);
        case_add_pieces(failure, start, earlier, first);
        first = earlier;
    }
}

/* What runs after the first report of a failure cannot be its cause. A weak word may be noise, so there the
 * last one counts. */
static void drop_what_followed_failure(Case *failure) {
    unsigned end = 0;
    Blame found = BLAME_NONE;
    for (unsigned i = 0; i < failure->pieces->len && found != BLAME_STRONG; i++) {
        const Piece *piece = failure->pieces->pdata[i];
        g_autofree char *text =
            piece->end.kind == EVENT_PRINT ? output_plain(piece->text->str, piece->text->len) : NULL;
        Blame blame = text ? output_blame(text) : BLAME_NONE;
        end = blame ? i + 1 : end;
        found = MAX(found, blame);
    }
    if (found == BLAME_STRONG || (found && start_process(failure->starts->pdata[0])->status > 0)) {
        g_ptr_array_set_size(failure->pieces, (int)end);
    }
}

static Case *undivided(const Observer *observer, const Case *whole) {
    Case *self = case_copy(whole);
    if (verdict_is_failure(self->verdict) && self->starts->len == 1 &&
        case_manner_of_failure(self) == VERDICT_FAILED && self->verdict != VERDICT_TIMED_OUT &&
        observer_is_test_program(observer, self->starts->pdata[0])) {
        drop_what_followed_failure(self);
    }
    return self;
}

static void name_within(const Case *whole, GPtrArray *parts) {
    cases_make_names_unique(parts);
    for (unsigned i = 0; i < parts->len; i++) {
        Case *part = parts->pdata[i];
        g_autofree char *name = part->name;
        part->name =
            g_str_equal(name, whole->name) ? g_strdup(name) : g_strconcat(whole->name, ": ", name, NULL);
        part->command = part->command ? part->command : g_strdup(whole->command);
        part->input = part->input ? part->input : g_strdup(whole->input);
    }
}

/* A runner that starts the program once for each case has named the case itself. */
static bool is_named_already(const Case *whole, const GPtrArray *parts) {
    const Start *start = whole->starts->pdata[0];
    const Case *part = parts->pdata[0];
    return parts->len == 1 && part->title && start->command.arguments->len > 1;
}

/* A test's output has what the probe cannot see, such as the words of `assert` and of a sanitizer. */
static void share_output(const Case *whole, GPtrArray *parts) {
    for (unsigned i = 0; i < parts->len; i++) {
        Case *part = parts->pdata[i];
        const Piece *last = part->pieces->len ? part->pieces->pdata[part->pieces->len - 1] : NULL;
        bool has_died = last && last->is_last && case_manner_of_failure(part) != VERDICT_FAILED;
        g_autofree char *last_words =
            has_died
                ? pattern_find("(?ms)^([^\\n]*(: Assertion |Sanitizer|: runtime error: |terminate called).*)",
                               whole->output)
                : NULL;
        if (last_words && verdict_is_failure(part->verdict)) {
            case_set_output(part, g_strconcat(part->output, "\n", last_words, NULL));
        }
        if (last && last->is_last && verdict_is_failure(part->verdict) &&
            whole->verdict == VERDICT_TIMED_OUT) {
            part->verdict = VERDICT_TIMED_OUT;
        }
    }
}

static bool has_fault(const Start *start) {
    const TracedProcess *process = start_process(start);
    return process->sanitizer || is_fault(process->signal);
}

/* A function that fails without having run any of the project's code only checks what the others did. */
static bool fails_idly(const Observer *observer, const GPtrArray *parts) {
    bool is_idle = false;
    for (unsigned i = 0; i < parts->len; i++) {
        const Case *part = parts->pdata[i];
        if (verdict_is_failure(part->verdict)) {
            if (part->title || part->number || count_source_lines(observer, part->pieces) > 0) {
                return false;
            }
            is_idle = true;
        }
    }
    return is_idle;
}

/* A verdict for each suite says less than a call for each case. But where there are very many lines, several
 * to a call, they are the checks of the cases. */
static bool prefers_calls(const GPtrArray *by_calls, const GPtrArray *by_lines) {
    enum { MOST_CHECKS = 1000, FEWEST_CALLS = 20, CHECKS_PER_CALL = 4 };
    return by_calls->len > 2 * by_lines->len || ((Case *)by_calls->pdata[0])->title ||
           (by_lines->len > MOST_CHECKS && by_calls->len >= FEWEST_CALLS &&
            by_lines->len >= CHECKS_PER_CALL * by_calls->len);
}

/* What ran outside every case of a passing test must count for one, or --affected would not see it. */
static void adopt_stray_pieces(const Start *start, GPtrArray *parts) {
    g_autoptr(GHashTable) owned = g_hash_table_new(NULL, NULL);
    Case *last = NULL;
    for (unsigned i = 0; i < parts->len; i++) {
        Case *part = parts->pdata[i];
        last = part->verdict == VERDICT_PASSED ? part : last;
        for (unsigned k = 0; k < part->pieces->len; k++) {
            g_hash_table_add(owned, part->pieces->pdata[k]);
        }
    }
    for (unsigned i = 0; last && i < start->pieces->len; i++) {
        if (!g_hash_table_contains(owned, start->pieces->pdata[i])) {
            g_ptr_array_add(last->pieces, start->pieces->pdata[i]);
        }
    }
}

static GPtrArray *divide_start(const Observer *observer, const Case *whole) {
    g_autoptr(GPtrArray) by_lines = divide_by_lines(observer, whole);
    bool is_frameworks = by_lines && ((Case *)by_lines->pdata[0])->title;
    g_autoptr(GPtrArray) by_calls = is_frameworks ? NULL : divide_by_calls(observer, whole);
    bool uses_lines = by_lines && !(by_calls && prefers_calls(by_calls, by_lines));
    g_autoptr(GPtrArray) parts = uses_lines ? g_steal_pointer(&by_lines) : g_steal_pointer(&by_calls);
    if (!parts) {
        return NULL;
    }
    if (is_named_already(whole, parts)) {
        Case *part = parts->pdata[0], *same = case_copy(whole);
        same->file = g_strdup(part->file);
        same->line = part->line;
        same->title = g_strdup(part->title);
        same->framework = part->framework;
        g_ptr_array_extend(same->parameters, part->parameters, (GCopyFunc)(void (*)(void))g_strdup, NULL);
        g_ptr_array_set_size(parts, 0);
        g_ptr_array_add(parts, same);
        return g_steal_pointer(&parts);
    }
    bool is_explained = cases_agree_with(parts, whole);
    /* Cases that said nothing cannot be taken to have passed, unless a failure would have ended the process.
     */
    if (!uses_lines && (is_explained ? fails_idly(observer, parts) : !has_fault(whole->starts->pdata[0]))) {
        return NULL;
    }
    if (whole->verdict == VERDICT_PASSED) {
        adopt_stray_pieces(whole->starts->pdata[0], parts);
    }
    share_output(whole, parts);
    name_within(whole, parts);
    if (!is_explained) {
        g_ptr_array_add(parts, undivided(observer, whole));
    }
    return g_steal_pointer(&parts);
}

static void divide_into(const Observer *observer, const Case *whole, bool may_be_script, GPtrArray *cases) {
    g_autoptr(GPtrArray) parts = may_be_script && !whole->is_joined && whole->verdict != VERDICT_SKIPPED
                                     ? divide_by_starts(observer, whole, false)
                                     : NULL;
    if (parts) {
        name_within(whole, parts);
        for (unsigned i = 0; i < parts->len; i++) {
            divide_into(observer, parts->pdata[i], false, cases);
        }
        return;
    }
    GPtrArray *inner =
        whole->starts->len == 1 && whole->verdict != VERDICT_SKIPPED ? divide_start(observer, whole) : NULL;
    inner ? g_ptr_array_extend_and_steal(cases, inner) : g_ptr_array_add(cases, undivided(observer, whole));
}

GPtrArray *divide_test(const Observer *observer, const Case *test) {
    GPtrArray *cases = cases_new();
    divide_into(observer, test, true, cases);
    return cases;
}
