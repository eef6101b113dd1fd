/* Each patch comes with just what was seen: which tests pass with it, and whether the whole suite was run. */
#include "report/patches.h"

#include <string.h>

#include "base/words.h"
#include "report/json.h"
#include "report/text.h"

static void print_verified(const Output *out, const Suggestions *found, const Patch *patch) {
    if (patch->all_pass) {
        text_print(out, STYLE_GREEN, "the whole suite passes (%u test%s)\n", patch->mended + patch->kept,
                   plural(patch->mended + patch->kept));
        return;
    }
    text_print(out, STYLE_YELLOW, "mends %u of %u failing test%s", patch->mended, found->failing,
               plural(found->failing));
    if (!patch->ran_suite) {
        text_print(out, STYLE_PLAIN,
                   " and keeps %u that run this line passing; the whole suite was not run\n", patch->kept);
    } else if (patch->unjudged) {
        text_print(out, STYLE_PLAIN,
                   "; %u other%s could not be judged, failing in confinement even without it\n",
                   patch->unjudged, plural(patch->unjudged));
    } else {
        text_print(out, STYLE_PLAIN, " and breaks none of the %u that pass\n", patch->kept);
    }
}

static void print_diff(const Output *out, const GString *diff) {
    g_auto(GStrv) lines = g_strsplit(diff->str, "\n", -1);
    for (int i = 0; lines[i] && lines[i + 1]; i++) {
        char mark = *lines[i];
        Style style = i < 3 ? STYLE_DIM : mark == '-' ? STYLE_RED : mark == '+' ? STYLE_GREEN : STYLE_PLAIN;
        text_print(out, style, "%.*s", (int)strlen(lines[i]) - g_str_has_suffix(lines[i], "\r"), lines[i]);
        text_print(out, STYLE_PLAIN, "\n");
    }
}

static void print_text(const Output *out, const Suggestions *found, size_t count) {
    if (found->failing == 0) {
        text_print(out, STYLE_PLAIN, "No test fails in the last run: there is nothing to mend.\n");
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const Patch *patch = &g_array_index(found->patches, Patch, i);
        text_print(out, STYLE_BOLD, "Patch %zu", i + 1);
        text_print(out, STYLE_PLAIN, " at ");
        text_print(out, STYLE_PLACE, "%s:%u", patch->file, patch->line);
        text_print(out, STYLE_PLAIN, ": ");
        print_verified(out, found, patch);
        print_diff(out, patch->diff);
        text_print(out, STYLE_PLAIN, "\n");
    }
    if (found->tried == 0 && !found->is_cut_short) {
        text_print(
            out, STYLE_PLAIN,
            "No change could be tried: no failing test both runs the project's code and fails on its own.\n");
        return;
    }
    text_print(out, STYLE_PLAIN, "Tried %u change%s at %u line%s in %.1f s. ", found->tried,
               plural(found->tried), found->lines, plural(found->lines), found->seconds);
    if (count) {
        text_print(out, STYLE_PLAIN,
                   "No file was edited.\nA patch is a lead: about half of those that pass the tests are not "
                   "the right fix.\n");
    } else {
        text_print(out, STYLE_PLAIN, "None mends a failing test without breaking another.\n%s",
                   found->is_cut_short ? "Less likely changes are left; a larger --budget tries them.\n"
                                       : "The fix is probably larger than one small change.\n");
    }
}

void report_patches(const Output *out, const Suggestions *found) {
    size_t count = output_limit(out, found->patches->len, found->patches->len);
    if (out->format == FORMAT_TEXT) {
        print_text(out, found, count);
        return;
    }
    json_print(out->file,
               json_pack("{s:o, s:i, s:i, s:i, s:i, s:f}", "patches", suggestions_json(found, count),
                         "failing", found->failing, "passing", found->passing, "planned", found->planned,
                         "tried", found->tried, "seconds", found->seconds));
}

void report_patch_hint(const Output *out, const Diagnosis *diagnosis) {
    const Spectrum *spectrum = diagnosis->evidence.spectrum;
    g_autoptr(json_t) patches = patches_stored(spectrum);
    const char *file;
    int line, all_pass;
    if (json_unpack(json_array_get(patches, 0), "{s:s, s:i, s:b}", "file", &file, "line", &line, "all_pass",
                    &all_pass) == 0) {
        text_print(out, STYLE_PLAIN, "\n'faultline suggest' found a change at %s:%d that %s.\n", file, line,
                   all_pass ? "makes all tests pass" : "mends a failing test");
        return;
    }
    for (guint i = 0; i < diagnosis->bugs->len && !spectrum_note(spectrum, PATCHES_NOTE); i++) {
        const ProbableBug *bug = &g_array_index(diagnosis->bugs, ProbableBug, i);
        /* Only a run that faultline made has commands to rerun its tests. */
        if (bug->confidence != CONFIDENCE_STRONG && !bug->cause &&
            spectrum->tests[g_array_index(bug->tests, uint32_t, 0)].rerun) {
            text_print(out, STYLE_DIM,
                       "\nFor more evidence, 'faultline suggest' looks for a small change that makes the "
                       "tests pass.\n");
            return;
        }
    }
}

void report_mutations(const Output *out, const SyntaxTree *tree) {
    for (uint32_t line = 1; line <= tree->root->last_line; line++) {
        g_autoptr(GArray) mutations = mutations_of_line(tree, line, NULL);
        for (guint i = 0; i < mutations->len; i++) {
            const Mutation *one = &g_array_index(mutations, Mutation, i);
            g_autoptr(json_t) row = json_pack(
                "{s:s, s:i, s:f, s:i, s:i, s:o}", "kind", mutation_kind_name(one->kind), "line", line,
                "weight", one->weight, "start", one->start, "end", one->end, "text", json_text(one->text));
            json_dumpf(row, out->file, JSON_REAL_PRECISION(3));
            fputc('\n', out->file);
        }
    }
}
