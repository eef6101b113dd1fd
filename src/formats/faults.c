/* Reads a list of known faults, and finds each location among a spectrum's elements. */
#include "formats/faults.h"

#include <string.h>

#include "base/words.h"
#include "formats/loose_rows.h"
#include "table/csv.h"

static void known_fault_clear(void *pointer) {
    KnownFault *fault = pointer;
    g_free(fault->name);
    g_array_unref(fault->elements);
}

static void add_location(GArray *faults, GHashTable *by_name, const char *name, uint32_t element) {
    GArray *elements = g_hash_table_lookup(by_name, name);
    if (!elements) {
        KnownFault fault = {g_strdup(name), g_array_new(false, false, sizeof(uint32_t))};
        g_array_append_val(faults, fault);
        g_hash_table_insert(by_name, fault.name, fault.elements);
        elements = fault.elements;
    }
    for (guint i = 0; i < elements->len; i++) {
        if (g_array_index(elements, uint32_t, i) == element) {
            return;
        }
    }
    g_array_append_val(elements, element);
}

/* For files that are no CSV table: with no header, or with a Java signature's commas unquoted. */
static Sheet *read_two_cells(const char *path, GError **error) {
    g_autofree char *text = NULL;
    g_autoptr(GArray) rows = loose_rows_read(path, "fault", &text, error);
    g_autoptr(Sheet) sheet = rows ? sheet_new(path, (const char *const[]){"fault", "location"}, 2) : NULL;
    for (guint i = 0; rows && i < rows->len; i++) {
        const Line *row = &g_array_index(rows, Line, i);
        char *name = row->text + strspn(row->text, " " LOOSE_SEPARATORS);
        char *closing_quote = *name == '"' ? strchr(name + 1, '"') : NULL;
        char *cut = strpbrk(closing_quote ? closing_quote : name, LOOSE_SEPARATORS);
        if (!cut) {
            fail_at(error, path, row->number, "the row has one cell; it should read FAULT,LOCATION");
            return NULL;
        }
        *cut = '\0';
        sheet_add_row(sheet, (const char *const[]){loose_cell(name), loose_cell(cut + 1)}, row->number);
    }
    return g_steal_pointer(&sheet);
}

static Sheet *read_sheet(const char *path, GError **error) {
    g_autoptr(Sheet) table = csv_read(path, "location", NULL);
    bool has_columns = table && sheet_find(table, "fault") >= 0 && sheet_find(table, "location") >= 0;
    return has_columns ? g_steal_pointer(&table) : read_two_cells(path, error);
}

GArray *faults_read(const char *path, const Spectrum *spectrum, Feedback *feedback, GError **error) {
    g_autoptr(Sheet) sheet = read_sheet(path, error);
    if (!sheet) {
        return NULL;
    }
    g_autoptr(GArray) faults = g_array_new(false, false, sizeof(KnownFault));
    g_array_set_clear_func(faults, known_fault_clear);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) places = spectrum_index_places(spectrum);
    size_t unknown = 0;
    Line first_unknown = {"", 0, 1};
    for (size_t row = 0; row < sheet_rows(sheet); row++) {
        const char *location = sheet_cell(sheet, row, (size_t)sheet_find(sheet, "location"));
        uint32_t element = spectrum_find_element(spectrum, location);
        element = element != NO_INDEX ? element : GPOINTER_TO_UINT(g_hash_table_lookup(places, location)) - 1;
        if (element != NO_INDEX) {
            add_location(faults, by_name, sheet_cell(sheet, row, (size_t)sheet_find(sheet, "fault")),
                         element);
        } else if (unknown++ == 0) {
            first_unknown = (Line){(char *)location, 0, sheet_line(sheet, row)};
        }
    }
    if (faults->len == 0) {
        fail_at(error, path, first_unknown.number,
                "no location is an element of the run; write rows such as bug1,%s",
                spectrum->element_count ? spectrum->elements[0].name : "src/a.c:12");
        return NULL;
    }
    if (unknown) {
        feedback_warn(feedback, "%s:%zu: left out %zu location%s that the run lacks, the first being '%s'",
                      path, first_unknown.number, unknown, plural(unknown), first_unknown.text);
    }
    return g_steal_pointer(&faults);
}

void faults_keep_reached(GArray *faults, const Tally *tallies) {
    for (guint f = faults->len; f-- > 0;) {
        GArray *elements = g_array_index(faults, KnownFault, f).elements;
        for (guint i = elements->len; i-- > 0;) {
            if (tallies[g_array_index(elements, uint32_t, i)].failed == 0) {
                g_array_remove_index(elements, i);
            }
        }
        if (elements->len == 0) {
            g_array_remove_index(faults, f);
        }
    }
}
