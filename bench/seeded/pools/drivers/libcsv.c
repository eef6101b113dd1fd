/* Parses the text in pieces, and prints each field and the end of each row. */
#include "csv.h"
#include "driver.h"

static void field(void *text, size_t length, void *words) {
    char quoted[256];
    if (!text) {
        printf("null");
    } else if (option(words, "write", 0)) {
        csv_fwrite(stdout, text, length);
    } else if (option(words, "rewrite", 0)) {
        csv_fwrite2(stdout, text, length, '\'');
    } else if (option(words, "room", 0)) {
        size_t room = option(words, "room", 0);
        size_t needed = option(words, "quote", 0) ? csv_write2(quoted, room, text, length, '\'')
                                                  : csv_write(quoted, room, text, length);
        printf("%zu %.*s", needed, (int)(needed < room ? needed : room), quoted);
    } else if (option(words, "terminated", 0)) {
        printf("[%s]", (char *)text);
    } else {
        printf("[%.*s]", (int)length, (char *)text);
    }
}

static void row(int end, void *words) {
    printf(" %d\n", end);
}

static int is_underscore(unsigned char c) {
    return c == '_';
}

static int is_slash(unsigned char c) {
    return c == '/';
}

int drive(int count, char **words) {
    static char text[DRIVER_MOST_TEXT];
    size_t length = read_text(text);
    struct csv_parser parser;
    csv_init(&parser, option(words, "strict", 0) * (CSV_STRICT | CSV_STRICT_FINI) |
                          option(words, "newlines", 0) * CSV_REPALL_NL |
                          option(words, "terminated", 0) * CSV_APPEND_NULL);
    if (option(words, "nulls", 0)) {
        csv_set_opts(&parser, csv_get_opts(&parser) | CSV_EMPTY_IS_NULL);
    }
    if (option(words, "delimiter", 0)) {
        csv_set_delim(&parser, option(words, "delimiter", 0));
    }
    if (option(words, "quote", 0)) {
        csv_set_quote(&parser, '\'');
    }
    if (option(words, "underscores", 0)) {
        csv_set_space_func(&parser, is_underscore);
    }
    if (option(words, "slashes", 0)) {
        csv_set_term_func(&parser, is_slash);
    }
    if (option(words, "block", 0)) {
        csv_set_blk_size(&parser, option(words, "block", 0));
    }
    size_t piece = option(words, "piece", DRIVER_MOST_TEXT);
    for (size_t start = 0; start < length; start += piece) {
        size_t size = length - start < piece ? length - start : piece;
        size_t parsed = csv_parse(&parser, text + start, size, field, row, words);
        if (parsed != size) {
            printf("%zu: %s\n", start + parsed, csv_strerror(csv_error(&parser)));
            break;
        }
    }
    int status = csv_fini(&parser, field, row, words);
    if (option(words, "block", 0)) {
        printf("%zu bytes\n", csv_get_buffer_size(&parser));
    }
    csv_free(&parser);
    return status;
}
