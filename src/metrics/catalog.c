/* The one table that defines every metric. Columns, `metrics --list` and docs/metrics-reference.md come from
 * it. */
#include "metrics/catalog.h"

#include "source/language.h"

enum {
    IN_CLASS = 1 << SCOPE_CLASS,
    IN_GROUPS = 1 << SCOPE_PACKAGE | 1 << SCOPE_PROJECT,
    IN_ALL = IN_CLASS | IN_GROUPS
};

typedef struct {
    const char *name;
    const char *attribute;
    unsigned scopes;
    const char *meaning;
} Definition;

#define METRIC(name, attribute, scopes, meaning) [MEASURE_##name] = {#name, attribute, scopes, meaning}
#define LEXICAL(name, count, meaning) [MEASURE_TOKENS + TOKEN_##count] = {#name, "lexicon", IN_CLASS, meaning}

static const Definition definitions[CLASS_MEASURES] = {
    METRIC(LOC, "size", IN_ALL, "Lines of code, without blank lines and comments"),
    METRIC(LOCD, "size", IN_ALL, "Lines that declare something"),
    METRIC(LOCE, "size", IN_ALL, "Lines with executable code"),
    METRIC(NOST, "size", IN_ALL, "Statements"),
    METRIC(NOSTD, "size", IN_ALL, "Declarations of classes, fields, methods and local variables"),
    METRIC(NOSTE, "size", IN_ALL, "Executable statements"),
    METRIC(CC, "complexity", IN_ALL,
           "Cyclomatic complexity: 1 plus each if, loop, case, guard, catch and ?:"),
    METRIC(CCS, "complexity", IN_ALL, "Strict cyclomatic complexity: each && and || counts too"),
    METRIC(CCM, "complexity", IN_ALL, "Modified cyclomatic complexity: a switch counts once"),
    METRIC(CCE, "complexity", IN_ALL,
           "Essential complexity: what is left without the structures that have one exit"),
    METRIC(NESTING, "complexity", IN_ALL, "Depth of nested control structures"),
    METRIC(PATH, "complexity", IN_CLASS, "Acyclic paths, up to 999,999,999 a method"),
    METRIC(KNOTS, "complexity", IN_CLASS, "Pairs of jumps that cross"),
    METRIC(NOP, "size", IN_CLASS, "Parameters"),
    METRIC(NOSM, "size", IN_ALL, "Static methods"),
    METRIC(NOSA, "size", IN_ALL, "Static fields"),
    METRIC(NOIM, "size", IN_ALL, "Instance methods and constructors"),
    METRIC(NOIA, "size", IN_ALL, "Instance fields"),
    METRIC(NOM, "size", IN_ALL, "Methods and constructors"),
    METRIC(NOMNAMM, "size", IN_ALL, "Methods and constructors other than accessors and mutators"),
    METRIC(NOCON, "size", IN_ALL, "Constructors"),
    METRIC(NODM, "visibility", IN_ALL, "Methods and constructors with default visibility"),
    METRIC(NOPM, "visibility", IN_ALL, "Private methods and constructors"),
    METRIC(NOPRM, "visibility", IN_ALL, "Protected methods and constructors"),
    METRIC(NOPLM, "visibility", IN_ALL, "Public methods and constructors"),
    METRIC(NOAMM, "visibility", IN_ALL, "Accessors and mutators: methods named getX or setX"),
    METRIC(NOCS, "size", IN_GROUPS, "Classes of any kind, inner ones included"),
    METRIC(NOFL, "size", IN_GROUPS, "Files"),
    METRIC(NOI, "inheritance", IN_GROUPS, "Interfaces"),
    METRIC(NOAC, "inheritance", IN_GROUPS, "Abstract classes"),
    METRIC(LOCM, "cohesion", IN_CLASS,
           "Lack of cohesion: 100 less the mean percentage of methods that use each field, constants aside"),
    METRIC(CBO, "coupling", IN_CLASS,
           "Coupling between objects: other classes that it uses, those of libraries included"),
    METRIC(RFC, "coupling", IN_CLASS,
           "Response for a class: its methods, and the distinct methods of other classes that it calls"),
    METRIC(FANIN, "coupling", IN_CLASS,
           "Inputs, summed over its methods: callers, parameters and fields read"),
    METRIC(FANOUT, "coupling", IN_CLASS,
           "Outputs, summed over its methods: methods called, fields set and a result"),
    METRIC(CALLSIN, "coupling", IN_CLASS, "Calls to it from other classes"),
    METRIC(CALLSOUT, "coupling", IN_CLASS, "Calls from it to other classes"),
    METRIC(DEPENDS, "coupling", IN_CLASS, "Classes of the project that it uses or inherits from directly"),
    METRIC(DEPENDSBY, "coupling", IN_CLASS, "Classes of the project that depend on it"),
    METRIC(
        ATFD, "coupling", IN_CLASS,
        "Access to foreign data: distinct variable fields and accessors of unrelated classes of the project"),
    METRIC(CFNAMM, "coupling", IN_CLASS,
           "Distinct methods of other classes that it calls, without accessors, mutators and constructors"),
    METRIC(DAC, "coupling", IN_CLASS,
           "Data abstraction coupling: fields that are neither primitives nor strings"),
    METRIC(NOMCALL, "coupling", IN_CLASS, "Calls of methods and constructors"),
    METRIC(DIT, "inheritance", IN_CLASS,
           "Depth of inheritance: its superclasses in the project, and the first outside it"),
    METRIC(DITALL, "inheritance", IN_CLASS,
           "Depth of inheritance, with the superclasses in the standard library"),
    METRIC(NOC, "inheritance", IN_CLASS, "Children: classes that extend or implement it directly"),
    METRIC(NOPA, "inheritance", IN_CLASS, "Parents: its superclass and direct interfaces"),
    METRIC(NIM, "inheritance", IN_CLASS, "Inherited methods: those of its superclasses, private ones aside"),
    METRIC(NMO, "inheritance", IN_CLASS, "Methods that override or implement another"),
    METRIC(NOII, "inheritance", IN_CLASS, "Interfaces that it implements, directly or not"),
    LEXICAL(NOTK, ALL, "Tokens"),
    LEXICAL(NOTKU, ALL_UNIQUE, "Distinct tokens"),
    LEXICAL(NOID, IDENTIFIERS, "Identifiers"),
    LEXICAL(NOIDU, IDENTIFIERS_UNIQUE, "Distinct identifiers"),
    LEXICAL(NOKW, KEYWORDS, "Keywords"),
    LEXICAL(NOKWU, KEYWORDS_UNIQUE, "Distinct keywords"),
    LEXICAL(NOOP, OPERATORS, "Operators other than assignments"),
    LEXICAL(NOOPU, OPERATORS_UNIQUE, "Distinct operators other than assignments"),
    LEXICAL(NOASS, ASSIGNMENTS, "Assignments and initialisations"),
    LEXICAL(NOSC, SEMICOLONS, "Semicolons"),
    LEXICAL(NODOT, DOTS, "Dots"),
    LEXICAL(NOREPR, RETURNS_AND_PRINTS, "Returns, and calls of print, println, printf and write"),
    LEXICAL(NOCJST, CONDITIONALS, "Conditional jumps: if, for, while, switch, assert and ?:"),
    LEXICAL(NOUJST, JUMPS, "Unconditional jumps: break and continue"),
    LEXICAL(NOEXST, EXCEPTIONS, "Exception keywords: try, catch, finally, throw and throws"),
    LEXICAL(NONEW, NEWS, "Uses of new"),
    LEXICAL(NOSUPER, SUPERS, "Uses of super"),
};

static void add_column(GArray *columns, MetricColumn column) {
    static const char *const prefixes[] = {"", "CS", "PK", "PJ"};
    static const char *const suffixes[] = {"", "_MIN", "_MAX", "_AVG", "_SD", "_LOG"};
    static const char *const statistics[] = {NULL, "least", "greatest", "mean", "standard deviation", NULL};
    static const char *const wholes[] = {"", "", " in the package", " in the project"};
    const Definition *definition = &definitions[column.measure];
    const char *parts = column.scope != SCOPE_CLASS ? "top-level classes"
                        : column.without_accessors  ? "methods other than accessors and mutators"
                                                    : "methods";
    g_autofree char *name =
        g_strconcat(prefixes[column.scope], definition->name, column.without_accessors ? "_NAMM" : "",
                    suffixes[column.statistic], NULL);
    g_autoptr(GString) meaning = g_string_new(definition->meaning);
    if (statistics[column.statistic]) {
        g_string_append_printf(meaning, "; %s over the %s%s", statistics[column.statistic], parts,
                               wholes[column.scope]);
    } else if (column.without_accessors) {
        g_string_append_printf(meaning, "; total over the %s", parts);
    } else if (column.scope > SCOPE_CLASS ||
               (column.scope == SCOPE_CLASS && column.measure < METHOD_MEASURES)) {
        g_string_append_printf(meaning, "; total%s", wholes[column.scope]);
    }
    g_string_append(meaning, column.statistic == STATISTIC_LOG ? ", as log10(1 + total)" : "");
    column.name = g_intern_string(name);
    column.meaning = g_intern_string(meaning->str);
    column.attribute = definition->attribute;
    g_array_append_val(columns, column);
}

GArray *metrics_class_columns(void) {
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(MetricColumn));
    for (MetricScope scope = SCOPE_CLASS; scope <= SCOPE_PROJECT; scope++) {
        for (Measure measure = 0; measure < CLASS_MEASURES; measure++) {
            unsigned variants = measure >= METHOD_MEASURES ? 1
                                : scope == SCOPE_CLASS     ? 2 * STATISTICS
                                                           : STATISTICS;
            for (unsigned i = 0; i < variants && definitions[measure].scopes & 1U << scope; i++) {
                add_column(columns, (MetricColumn){.scope = scope,
                                                   .measure = measure,
                                                   .statistic = i % STATISTICS,
                                                   .without_accessors = i >= STATISTICS});
            }
        }
    }
    return columns;
}

GArray *metrics_method_columns(void) {
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(MetricColumn));
    for (Measure measure = 0; measure < METHOD_MEASURES; measure++) {
        add_column(columns, (MetricColumn){.scope = SCOPE_METHOD, .measure = measure});
    }
    return columns;
}

bool metric_applies(const MetricColumn *column, const SourceClass *class) {
    static const bool is_core[CLASS_MEASURES] = {
        [MEASURE_LOC] = true,     [MEASURE_NOST] = true,    [MEASURE_CC] = true,
        [MEASURE_CCS] = true,     [MEASURE_CCM] = true,     [MEASURE_CCE] = true,
        [MEASURE_NESTING] = true, [MEASURE_PATH] = true,    [MEASURE_NOP] = true,
        [MEASURE_NOSM] = true,    [MEASURE_NOSA] = true,    [MEASURE_NOIM] = true,
        [MEASURE_NOIA] = true,    [MEASURE_NOM] = true,     [MEASURE_NOCON] = true,
        [MEASURE_NOPM] = true,    [MEASURE_NOPLM] = true,   [MEASURE_LOCM] = true,
        [MEASURE_CBO] = true,     [MEASURE_DEPENDS] = true, [MEASURE_DEPENDSBY] = true,
        [MEASURE_NOMCALL] = true, [MEASURE_DIT] = true,     [MEASURE_NOC] = true,
    };
    return source_class_is_java(class) ||
           (is_core[column->measure] && column->scope <= SCOPE_CLASS && !column->without_accessors);
}
