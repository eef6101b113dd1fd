/* Java as a Language: reads a file's package and imports, tells tests and generated code, and hands on. */
#include "source/java/java.h"

#include <string.h>

#include "source/language.h"

static void *reader_new(Names *names) {
    JavaReader *self = g_new0(JavaReader, 1);
    self->names = names;
    self->parser = java_parser_new(names);
    self->prepared = g_string_new(NULL);
    self->scratch = g_string_new(NULL);
    self->code = g_array_new(FALSE, FALSE, sizeof(Code));
    return self;
}

static void reader_free(void *reader) {
    JavaReader *self = reader;
    java_parser_free(self->parser);
    g_string_free(self->prepared, TRUE);
    g_string_free(self->scratch, TRUE);
    g_array_unref(self->code);
    g_free(self);
}

/* Imports the packages of a module. One that is not listed is taken to hold a package of its own name. */
static void import_module(JavaReader *self, const char *module, GArray *imports) {
    static const struct {
        const char *module, *packages;
    } known[] = {
        {"java.base java.se",
         "java.io java.util java.util.function java.util.stream java.util.regex java.util.random "
         "java.util.zip "
         "java.util.jar java.util.concurrent java.util.concurrent.atomic java.util.concurrent.locks "
         "java.time "
         "java.time.format java.time.temporal java.math java.text java.net java.nio java.nio.file "
         "java.nio.file.attribute java.nio.charset java.nio.channels java.security java.lang.reflect "
         "java.lang.invoke java.lang.ref java.lang.annotation javax.crypto javax.net.ssl"},
        {"java.desktop java.se", "java.awt java.awt.event java.awt.image javax.swing java.beans"},
        {"java.sql java.se", "java.sql javax.sql"},
        {"java.logging java.se", "java.util.logging"},
    };
    g_string_truncate(self->scratch, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        if (words_hold(known[i].module, module)) {
            g_string_append_printf(self->scratch, "%s%s", self->scratch->len ? " " : "", known[i].packages);
        }
    }
    g_auto(GStrv) packages = g_strsplit(self->scratch->len ? self->scratch->str : module, " ", -1);
    for (char **package = packages; *package; package++) {
        g_array_append_vals(imports,
                            &(SourceImport){names_intern(self->names, *package), .is_wildcard = true}, 1);
    }
}

/* A compact source file has a method outside any class. A lost brace can look the same. */
static bool is_compact(const JavaTree *tree) {
    return syntax_find(tree->root, JAVA_METHOD) &&
           (!tree->error_line || !syntax_find(tree->root, JAVA_CLASS)) &&
           !syntax_find(tree->root, JAVA_ERROR);
}

static void read_header(JavaReader *self) {
    SourceFile *file = self->file;
    g_autoptr(GArray) imports = g_array_new(FALSE, FALSE, sizeof(SourceImport));
    g_autoptr(GArray) from_modules = g_array_new(FALSE, FALSE, sizeof(SourceImport));
    self->header_end = self->tree.root;
    SYNTAX_EACH_CHILD (node, self->tree.root) {
        if (node->kind == JAVA_PACKAGE) {
            file->package = java_read_name(self, node);
        } else if (node->kind == JAVA_IMPORT) {
            SourceImport import = {java_read_name(self, node), node->line, syntax_find_token(node, "static"),
                                   syntax_find(node, JAVA_ASTERISK)};
            if (g_str_has_prefix(import.name, JAVA_MODULE_STAND_IN)) {
                import_module(self, import.name + strlen(JAVA_MODULE_STAND_IN), from_modules);
            } else {
                g_array_append_val(imports, import);
            }
        } else if (node->kind >= JAVA_CLASS && node->kind <= JAVA_ANNOTATION_TYPE) {
            break;
        } else {
            continue;
        }
        self->header_end = node + node->size;
    }
    SourceImport implied = {names_intern(self->names, "java.lang"), .is_wildcard = true};
    g_array_append_val(imports, implied);
    if (is_compact(&self->tree)) {
        import_module(self, "java.base", from_modules);
    }
    /* They come last, since any other import hides them. */
    g_array_append_vals(imports, from_modules->data, from_modules->len);
    file->imports = arena_copy(&file->arena, imports->data, imports->len * sizeof implied);
    file->n_imports = imports->len;
}

/* Tests that lie among the product's sources are named like tests and use a test framework. */
static bool is_test(const SourceFile *file) {
    static const char *const frameworks[] = {"org.junit", "junit.framework", "org.testng"};
    const char *name = file->classes ? file->classes->name : "";
    if (!strstr(name, "Test") && !g_str_has_suffix(name, "IT")) {
        return false;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(frameworks); i++) {
        for (unsigned j = 0; j < file->n_imports; j++) {
            if (g_str_has_prefix(file->imports[j].name, frameworks[i])) {
                return true;
            }
        }
    }
    return false;
}

static void read_file(void *reader, SourceFile *file, const char *text, size_t length) {
    JavaReader *self = reader;
    bool says_generated = java_prepare(text, length, self->prepared);
    self->file = file;
    self->tree = java_parser_parse(self->parser, self->prepared->str, self->prepared->len);
    self->class_link = &file->classes;
    if (self->tree.error_line) {
        file->problem = "syntax error";
        file->problem_line = self->tree.error_line;
    }
    file->lines = self->tree.lines_up_to[self->tree.n_lines];
    read_header(self);
    const Syntax *root = self->tree.root, *end = root + root->size;
    if (is_compact(&self->tree) && self->header_end < end) {
        java_read_compact_class(self, MAX(self->header_end, root + 1), end);
    } else {
        java_read_members(self, root + 1, end);
    }
    if (!file->problem && !file->classes &&
        (syntax_find(root, JAVA_LOCALS) || syntax_find(root, JAVA_EXPRESSION_STATEMENT))) {
        file->problem = "holds code, but neither a class nor a method";
    }
    if (says_generated || (file->classes && file->classes->modifiers & MODIFIER_GENERATED)) {
        file->role = SOURCE_ROLE_GENERATED;
    } else if (is_test(file)) {
        file->role = SOURCE_ROLE_TEST;
    }
}

const Language java_language = {
    .extension = ".java",
    .root_class = "java.lang.Object",
    .enum_class = "java.lang.Enum",
    .record_class = "java.lang.Record",
    .type_class = "java.lang.Class",
    .iterable_class = "java.lang.Iterable",
    .literal_classes = {[LITERAL_BOOLEAN] = "boolean",
                        [LITERAL_CHARACTER] = "char",
                        [LITERAL_INTEGER] = "int",
                        [LITERAL_REAL] = "double",
                        [LITERAL_STRING] = "java.lang.String"},
    .reader_new = reader_new,
    .reader_free = reader_free,
    .read = read_file,
    .load_library = java_load_library,
};
