/* Divides a start by the verdicts that it prints. A case is what ran from the end of the last one up to its
 * own line. Where a line also opens each case, what ran before the first is set-up, and counts for all of
 * them. */
#include "runners/native/cases/divide.h"

#include "runners/native/cases/output.h"
#include "runners/native/cases/pattern.h"

#include <string.h>

typedef struct {
    const Observer *observer;
    Start *start;
    GPtrArray *cases;
    unsigned first;      /* the piece with which the next case begins */
    unsigned set_up_end; /* the pieces before it count for every case */
    char *opened;        /* the name on the line that opened the next case, or NULL */
    const Entry *called; /* the latest test function to begin within the next case, or NULL */
    unsigned scope;      /* the first piece of the test function that is running, or 0 */
    unsigned scope_depth;
    const Entry *scope_function;
    unsigned passes, idle; /* idle: the cases in which nothing ran */
    VerdictStyle style;    /* the first that is a framework's or TAP, after which no other counts */
} Reader;

static VerdictLine last_line_of(const Start *start, unsigned index) {
    /* The start of the line may have been printed before a call. */
    unsigned first = index;
    for (; first > 0 && index - first < 64; first--) {
        const Piece *earlier = start->pieces->pdata[first - 1];
        if (earlier->text->len > 0 && earlier->text->str[earlier->text->len - 1] == '\n') {
            break;
        }
    }
    g_autofree char *text = g_strchomp(start_text(start, first, index + 1));
    const char *newline = strrchr(text, '\n');
    return output_verdict(newline ? newline + 1 : text);
}

static void follow_call(Reader *self, const Piece *piece, unsigned index) {
    if (piece->end.depth <= self->scope_depth && self->scope_function) {
        self->scope_function = NULL;
        self->scope = 0;
    }
    const Entry *entry = piece->end.kind == EVENT_ENTER
                             ? counters_entry(self->observer->counters, piece->process, piece->end.value)
                             : NULL;
    if (!observer_is_test_code(self->observer, entry)) {
        return;
    }
    g_autofree char *name = readable_name(entry->symbol);
    bool is_frameworks = self->start->picks_cases || self->style == STYLE_UNITY;
    if (g_strcmp0(name, self->opened) == 0 || symbol_framework(entry->symbol) ||
        (!self->opened && is_named_like_test(name)) ||
        (!self->opened && !self->scope_function && is_frameworks &&
         !pattern_matches("(?i)^(main$|unity|run_test|set_?up|tear_?down)", name))) {
        self->called = entry;
        if (!self->scope_function) {
            self->scope_function = entry;
            self->scope = index + 1;
            self->scope_depth = piece->end.depth;
        }
    }
}

static char *name_of(const Reader *self, const char *printed) {
    const Entry *function = self->called ? self->called : self->scope_function;
    return self->opened ? g_strdup(self->opened)
           : *printed   ? pattern_replace(" Could not run test: .*", printed, "") /* cmocka's words */
           : function   ? readable_name(function->symbol)
                        : g_strdup_printf("%u", self->cases->len + 1);
}

static Case *add_case(Reader *self, VerdictLine said, unsigned end) {
    g_autofree char *name = name_of(self, said.name);
    Case *part = case_new(name);
    part->verdict = said.verdict;
    part->ground = GROUND_STATED;
    g_ptr_array_add(part->starts, self->start);
    case_add_pieces(part, self->start, 0, self->set_up_end);
    case_add_pieces(part, self->start, self->first, end);
    const Piece *before = self->start->pieces->pdata[self->first ? self->first - 1 : 0],
                *last = self->start->pieces->pdata[end - 1];
    part->seconds = (double)MAX(last->end.time - before->end.time, 0) / G_USEC_PER_SEC;
    const Entry *function = self->called ? self->called : self->scope_function;
    part->file = function ? g_strdup(function->path) : NULL;
    part->line = function ? function->line : 0;

    bool stands_alone =
        self->opened || self->start->picks_cases || said.style == STYLE_UNITY || self->style == STYLE_UNITY;
    if (stands_alone) {
        part->title = g_strdup(name);
        part->number = self->start->picks_cases ? self->cases->len + 1 : 0;
        part->framework =
            !part->number && self->opened && strchr(name, '.') ? FRAMEWORK_GOOGLETEST : FRAMEWORK_NONE;
    }
    if (said.verdict == VERDICT_FAILED) {
        /* What explains a failure may follow its line. */
        g_autofree char *own = start_text(self->start, self->first, end);
        g_autofree char *next = start_text(self->start, end, MIN(end + 8, self->start->pieces->len));
        g_autofree char *notes = pattern_find("^(((#|[ \\t]+(?!(not )?ok |.*(?i:pass))\\S).*\\n)*)", next);
        case_set_output(part, g_strconcat(own, notes, NULL));
        if (!stands_alone) {
            case_add_context(self->observer, part, MIN(self->scope, self->first), self->first);
        }
    }
    bool has_run = false;
    for (unsigned i = self->first; i < end; i++) {
        const Piece *piece = self->start->pieces->pdata[i];
        has_run |= piece->counts->len > 0 || piece->is_last;
    }
    self->idle += !has_run;
    self->passes += said.verdict != VERDICT_FAILED;
    self->style = !self->style && said.style < STYLE_LEADING ? said.style : self->style;
    self->first = end;
    self->called = NULL;
    g_clear_pointer(&self->opened, g_free);
    g_ptr_array_add(self->cases, part);
    return part;
}

static void read_line(Reader *self, unsigned index) {
    VerdictLine said = last_line_of(self->start, index);
    g_autofree char *name = said.name;
    if (said.style == STYLE_OPENING) {
        if (self->cases->len == 0 && !self->opened) {
            self->first = self->set_up_end = index + 1;
        }
        g_free(self->opened);
        self->opened = g_strdup(name);
        self->called = NULL;
    } else if (said.style == STYLE_BRACKETS) {
        if (self->opened && g_str_has_prefix(name, self->opened)) {
            add_case(self, said, index + 1);
        }
    } else if (said.style != STYLE_NONE && !self->opened &&
               (self->style ? said.style == self->style
                            : !self->start->picks_cases || said.style < STYLE_LEADING)) {
        add_case(self, said, index + 1);
    }
}

/* The process may have died in a case that never got to print its verdict. */
static void add_unfinished_case(Reader *self) {
    const TracedProcess *process = start_process(self->start);
    bool has_died = process->signal || process->sanitizer || process->status < 0;
    if (self->opened || (process->status != 0 && self->scope_function && (has_died || self->called))) {
        Case *last = self->cases->len ? self->cases->pdata[self->cases->len - 1] : NULL;
        /* A failed check that ends the process has told of itself already. */
        if (self->opened || self->called || !last || last->verdict != VERDICT_FAILED) {
            add_case(self, (VerdictLine){STYLE_NONE, VERDICT_FAILED, ""}, self->start->pieces->len);
        }
    } else if (has_died && self->cases->len > 0 &&
               ((Case *)self->cases->pdata[self->cases->len - 1])->verdict != VERDICT_FAILED &&
               !process->sanitizer) {
        g_autofree char *text = start_text(self->start, self->first, self->start->pieces->len);
        g_autofree char *label = pattern_find("(?:^|\\n)\\W*(\\w[^\\n]{0,80}?)[ .:]*\\z", text);
        add_case(self, (VerdictLine){STYLE_NONE, VERDICT_FAILED, label ? label : ""},
                 self->start->pieces->len);
    }
}

GPtrArray *divide_by_lines(const Observer *observer, const Case *whole) {
    g_autoptr(GPtrArray) cases = cases_new();
    Reader reader = {observer, whole->starts->pdata[0], cases};
    for (unsigned i = 0; i < reader.start->pieces->len; i++) {
        const Piece *piece = reader.start->pieces->pdata[i];
        if (piece->end.kind == EVENT_PRINT) {
            read_line(&reader, i);
        } else if (piece->end.kind == EVENT_ENTER || piece->end.kind == EVENT_LEAVE) {
            follow_call(&reader, piece, i);
        }
    }
    if (cases->len > 0 || reader.opened) {
        add_unfinished_case(&reader);
    }
    /* A last bare "OK" or "FAIL" is about the whole program, and verdicts may all be printed at the end. */
    const Case *last = cases->len > 1 ? cases->pdata[cases->len - 1] : NULL,
               *first = last ? cases->pdata[0] : NULL;
    if (last && !reader.style && g_ascii_isdigit(*last->name) && !g_ascii_isdigit(*first->name) &&
        case_manner_of_failure(last) == VERDICT_FAILED) {
        g_ptr_array_set_size(cases, (int)cases->len - 1);
    }
    bool is_sound = cases->len > 1 ? reader.style || reader.passes > 0
                                   : cases->len > 0 && ((Case *)cases->pdata[0])->title;
    return is_sound && (reader.set_up_end || 4 * reader.idle <= 3 * cases->len) ? g_steal_pointer(&cases)
                                                                                : NULL;
}
