/* Divides a script or a Make recipe by the programs that it starts.
 *
 * Each start has a position in the script's output. If the script prints verdicts, a case is the starts that
 * came before each. Otherwise each start is a case, judged by how it ended and by what was printed after it,
 * such as a diff or Make's complaint. */
#include "runners/native/cases/divide.h"

#include "base/files.h"
#include "runners/native/cases/commands.h"
#include "runners/native/cases/output.h"
#include "runners/native/cases/pattern.h"
#include "runners/native/cases/script_output.h"

#include <string.h>
#include <sys/stat.h>

/* A script with fewer is likely to be one test in several steps. */
enum { FEWEST_STARTS = 4 };

#define MAKE_ERROR "(?m)^g?make(?:\\[\\d+\\])?: \\*\\*\\* (?:\\[(?:\\S+:\\d+: )?(.+?)\\]|No rule)"
#define BUILD_ERROR ":\\d+:\\d+: (fatal )?error: |undefined reference to|No rule to make target"

static Case *case_of_start(const ScriptOutput *self, unsigned index) {
    Start *start = script_start(self, index);
    g_autofree char *name = start_name(self->observer->build, start, self->whole->output);
    Case *part = case_new(name);
    case_add_start(part, start);
    case_describe_start(self->observer->build, part, self->whole->output);
    part->seconds = (double)(start->latest_time - start->time) / G_USEC_PER_SEC;
    part->offset = self->whole->offset + script_position(self, index);
    case_set_output(part, self->has_positions ? g_strndup(self->whole->output + script_position(self, index),
                                                          script_position(self, index + 1) -
                                                              MIN(script_position(self, index),
                                                                  script_position(self, index + 1)))
                                              : start_text(start, 0, start->pieces->len));
    const TracedProcess *process = start_process(start);
    g_autofree char *after = self->has_positions ? script_own_text(self, script_position(self, index),
                                                                   script_position(self, index + 1))
                                                 : g_strdup("");
    bool is_test = observer_is_test_program(self->observer, start);
    bool says_so = process->status > 0 && is_test &&
                   (start->command.arguments->len == 1 || output_blame(part->output) == BLAME_STRONG ||
                    pattern_matches(MAKE_ERROR, after));
    bool is_compared = process->status >= 0 && !process->sanitizer && !pattern_matches(BUILD_ERROR, after) &&
                       output_blame(after) == BLAME_STRONG;
    if (says_so || is_compared || (process->status < 0 && case_manner_of_failure(part) != VERDICT_FAILED) ||
        process->sanitizer) {
        part->verdict = VERDICT_FAILED;
        part->ground = GROUND_STATED;
    } else if (process->status > 0 ? is_test : is_test && output_blame(part->output) == BLAME_STRONG) {
        part->ground = GROUND_SUSPICION;
    }
    part->is_direct = is_test && !start->input && start->outputs->len == 0 && !is_compared;
    return part;
}

/* Without positions, a line gets the starts whose arguments it names, or else an equal share of them. */
static bool owns(const ScriptOutput *self, unsigned line, unsigned start, bool by_name) {
    const ScriptLine *lines = (const ScriptLine *)self->lines->data;
    if (self->has_positions) {
        return script_position(self, start) < lines[line].end &&
               (line == 0 || script_position(self, start) >= lines[line - 1].end);
    }
    return by_name ? start_is_named_by(lines[line].said.name, script_start(self, start))
                   : start / (self->whole->starts->len / self->lines->len) == line;
}

static GPtrArray *group_by_lines(const ScriptOutput *self, bool by_name) {
    g_autoptr(GPtrArray) parts = cases_new();
    unsigned count = self->whole->starts->len, next = 0, empty = 0;
    for (unsigned i = 0; i < self->lines->len; i++) {
        const ScriptLine *line = &g_array_index(self->lines, ScriptLine, i);
        Case *part = case_new(line->said.name), *before = i > 0 ? parts->pdata[i - 1] : NULL;
        for (unsigned k = next; k < count && (by_name || owns(self, i, k, false)); k++) {
            if (!by_name || owns(self, i, k, true)) {
                case_add_start(part, script_start(self, k));
                next = by_name ? 0 : k + 1;
            }
        }
        empty += part->starts->len == 0;
        size_t first = i > 0 ? line[-1].end : 0;
        /* What came before its first start, such as a compiler's command, is not the test's. */
        if (self->has_positions && part->starts->len > 0 && line->said.style == STYLE_LEADING) {
            first = MAX(first, script_position(self, next - part->starts->len));
        }
        bool repeats = before && before->verdict == VERDICT_FAILED && line->said.verdict == VERDICT_FAILED &&
                       part->starts->len == 0;
        if (!*part->name) {
            g_free(part->name);
            part->name = part->starts->len
                             ? start_name(self->observer->build, part->starts->pdata[0], self->whole->output)
                             : g_strdup_printf("%u", i + 1);
        }
        /* Several checks may follow one start. */
        for (unsigned k = 0; before && (repeats || line->said.style == STYLE_TAP) && part->starts->len == k &&
                             k < before->starts->len;
             k++) {
            case_add_start(part, before->starts->pdata[k]);
        }
        part->verdict = line->said.verdict;
        part->ground = GROUND_STATED;
        part->offset = self->whole->offset + first;
        size_t end = MAX(line->end, self->has_positions && i + 1 < self->lines->len
                                        ? MIN(script_position(self, next), line[1].end)
                                        : line->end);
        end = end > line->end && end == line[1].end ? line->end : end;
        case_set_output(part, g_strndup(self->whole->output + first, end - first));
        if (part->starts->len == 1) {
            const Start *start = part->starts->pdata[0];
            case_describe_start(self->observer->build, part, self->whole->output);
            part->is_direct =
                observer_is_test_program(self->observer, start) && !start->input && start->outputs->len == 0;
            /* A harness may have kept the program's words to itself. */
            g_autofree char *own =
                part->verdict == VERDICT_FAILED ? start_text(start, 0, start->pieces->len) : NULL;
            if (own && !strstr(part->output, own)) {
                case_set_output(part, g_strconcat(part->output, own, NULL));
            }
        }
        g_ptr_array_add(parts, part);
    }
    for (; self->has_positions && next < count; next++) {
        g_ptr_array_add(parts, case_of_start(self, next));
    }
    return self->has_positions || 2 * empty <= self->lines->len ? g_steal_pointer(&parts) : NULL;
}

/* Tells whether the start read something that was written during this run, perhaps by the start before it. */
static bool reads_earlier_output(const ScriptOutput *self, const Start *start, const Start *before) {
    int64_t began = script_start(self, 0)->time / G_USEC_PER_SEC;
    bool reads = start->input && (!*start->input || g_ascii_strtoll(start->input, NULL, 10) >= began);
    for (unsigned i = 1; i < start->command.arguments->len && !reads; i++) {
        const char *word = start->command.arguments->pdata[i];
        g_autofree char *path =
            g_canonicalize_filename(word, start->command.folder[0] == '/' ? start->command.folder : "/");
        g_autofree char *original = build_original_path(self->observer->build, path);
        struct stat file;
        reads = *word != '-' && !g_file_test(original, G_FILE_TEST_EXISTS) &&
                (stat(path, &file) == 0 ? S_ISREG(file.st_mode)
                                        : strpbrk(word, "./") && start_is_named_by(word, before));
    }
    return reads;
}

/* A test program that runs none of the project's code was made by a tool of the project, from a file of its
 * name. A tool that fails may have been given bad input by the start before it. */
static void add_earlier_starts(const ScriptOutput *self, GPtrArray *parts, unsigned index) {
    Case *part = parts->pdata[index];
    const Start *start = part->starts->pdata[0];
    if (!counters_program(self->observer->counters, start_process(start)) &&
        start->command.arguments->len > 0) {
        for (unsigned i = 0; i < index; i++) {
            Case *tool = parts->pdata[i];
            if (tool->starts->len > 0 && !tool->ground && !tool->is_direct &&
                start_is_named_by(start->command.arguments->pdata[0], tool->starts->pdata[0])) {
                g_ptr_array_extend(part->pieces, tool->pieces, NULL, NULL);
                g_ptr_array_set_size(tool->starts, 0);
                part->is_direct = false;
            }
        }
    }
    for (unsigned i = index; i > 0 && part->verdict == VERDICT_FAILED && !part->is_direct &&
                             reads_earlier_output(self, script_start(self, i), script_start(self, i - 1));
         i--) {
        Case *writer = parts->pdata[i - 1];
        if (writer->starts->len > 0) {
            case_add_start(part, script_start(self, i - 1));
        }
        /* Nothing but this failure has judged what it wrote, so it has not passed. */
        if (writer->ground == GROUND_NONE) {
            g_ptr_array_set_size(writer->starts, 0);
        }
    }
}

/* Make complains when a recipe ends. If none of its starts has failed by its own account, a comparison has,
 * and any of the tools since the last complaint may be at fault. */
static void blame_recipes(const ScriptOutput *self, GPtrArray *parts) {
    unsigned first = 0;
    bool is_explained = false;
    for (unsigned i = 0; i < parts->len && self->has_positions; i++) {
        Case *part = parts->pdata[i];
        is_explained |= part->ground != GROUND_NONE;
        if (!pattern_matches(MAKE_ERROR, part->output)) {
            continue;
        }
        if (!is_explained && !pattern_matches(BUILD_ERROR, part->output)) {
            part->verdict = VERDICT_FAILED;
            part->ground = GROUND_STATED;
            part->is_direct = false;
            for (unsigned k = first; k < i && start_process(script_start(self, i))->status <= 0; k++) {
                if (!((Case *)parts->pdata[k])->is_direct) {
                    case_add_start(part, script_start(self, k));
                }
            }
        }
        first = i + 1;
        is_explained = false;
    }
}

static GPtrArray *one_for_each_start(const ScriptOutput *self) {
    GPtrArray *parts = cases_new();
    for (unsigned i = 0; i < self->whole->starts->len; i++) {
        g_ptr_array_add(parts, case_of_start(self, i));
    }
    blame_recipes(self, parts);
    for (unsigned i = 0; i < parts->len; i++) {
        if (((Case *)parts->pdata[i])->starts->len == 1) {
            add_earlier_starts(self, parts, i);
        }
    }
    for (unsigned i = parts->len; i-- > 0;) {
        Case *part = parts->pdata[i];
        part->is_joined = part->starts->len > 1;
        if (part->starts->len == 0) {
            g_ptr_array_remove_index(parts, i);
        }
    }
    return parts;
}

/* A test that does not compile is a failure beside those that ran. */
static void add_build_error(const ScriptOutput *self, GPtrArray *parts) {
    g_autofree char *text =
        verdict_is_failure(self->whole->verdict) ? script_own_text(self, 0, self->length) : NULL;
    g_autofree char *rest = text ? pattern_find("(?m)^(.*(?:" BUILD_ERROR ")(?s:.*))", text) : NULL;
    g_autofree char *target = rest ? pattern_find(MAKE_ERROR, rest) : NULL;
    if (target) {
        Case *part = case_new(*target ? target : "make");
        part->verdict = VERDICT_FAILED;
        part->ground = GROUND_STATED;
        case_set_output(part, g_steal_pointer(&rest));
        g_ptr_array_add(parts, part);
    }
}

GPtrArray *divide_by_starts(const Observer *observer, const Case *whole, bool is_suite) {
    unsigned count = whole->starts->len;
    if (count < (is_suite ? 1 : 2)) {
        return NULL;
    }
    g_auto(ScriptOutput) script = script_read(observer, whole);
    const GArray *lines = script.lines;
    bool has_cases_within = false;
    for (unsigned i = 0; i < count; i++) {
        const Start *start = script_start(&script, i);
        has_cases_within |=
            start->pieces->len > 2 * FEWEST_STARTS && observer_is_test_program(observer, start);
    }
    bool has_pass = false;
    for (unsigned i = 0; i < lines->len; i++) {
        has_pass |= g_array_index(lines, ScriptLine, i).said.verdict == VERDICT_PASSED;
    }
    /* Lines that only failures print do not tell where the case began. */
    bool is_listed = (has_pass || lines->len == count) && lines->len >= (is_suite && count == 1 ? 1 : 2) &&
                     lines->len <= 8 * count;
    script.has_positions &= !(is_listed && script_is_out_of_order(&script));
    g_autoptr(GPtrArray) parts = is_listed ? group_by_lines(&script, !script.has_positions) : NULL;
    if (!parts && is_listed && count % lines->len == 0) {
        parts = group_by_lines(&script, false);
    }
    if (!parts && (is_suite || has_cases_within || count >= FEWEST_STARTS)) {
        parts = one_for_each_start(&script);
    }
    if (parts && is_suite) {
        add_build_error(&script, parts);
    }
    return parts && cases_agree_with(parts, whole) ? g_steal_pointer(&parts) : NULL;
}
