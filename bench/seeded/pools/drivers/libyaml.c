/* Prints the tokens or events of a YAML stream, or writes it again from its events or documents. */
#include "driver.h"
#include "yaml.h"

static void scan(yaml_parser_t *parser) {
    yaml_token_t token;
    while (yaml_parser_scan(parser, &token) && token.type != YAML_NO_TOKEN) {
        printf("%d at %zu:%zu", token.type, token.start_mark.line, token.start_mark.column);
        puts(token.type == YAML_SCALAR_TOKEN ? (char *)token.data.scalar.value : "");
        yaml_token_delete(&token);
    }
}

static void parse(yaml_parser_t *parser, yaml_emitter_t *emitter) {
    yaml_event_t event;
    while (yaml_parser_parse(parser, &event) && event.type != YAML_NO_EVENT) {
        if (!emitter) {
            printf("%d", event.type);
            if (event.type == YAML_SCALAR_EVENT) {
                printf(" %s %s", event.data.scalar.tag ? (char *)event.data.scalar.tag : "",
                       event.data.scalar.value);
            }
            printf("\n");
            yaml_event_delete(&event);
        } else if (!yaml_emitter_emit(emitter, &event)) {
            return;
        }
    }
}

static void load(yaml_parser_t *parser, yaml_emitter_t *emitter, int style) {
    yaml_document_t document;
    for (bool more = true; more && yaml_parser_load(parser, &document);) {
        more = yaml_document_get_root_node(&document);
        for (yaml_node_t *node = document.nodes.start; style && node < document.nodes.top; node++) {
            if (node->type == YAML_SCALAR_NODE) {
                node->data.scalar.style = style;
            }
        }
        more &= yaml_emitter_dump(emitter, &document);
    }
}

int drive(int count, char **words) {
    yaml_parser_t parser;
    yaml_emitter_t emitter;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_file(&parser, stdin);
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output_file(&emitter, stdout);
    yaml_emitter_set_canonical(&emitter, option(words, "canonical", 0));
    yaml_emitter_set_unicode(&emitter, option(words, "unicode", 0));
    yaml_emitter_set_indent(&emitter, option(words, "indent", 2));
    yaml_emitter_set_width(&emitter, option(words, "width", 80));
    yaml_emitter_set_break(&emitter, option(words, "break", YAML_ANY_BREAK));
    yaml_emitter_set_encoding(&emitter, option(words, "encoding", YAML_ANY_ENCODING));
    if (option(words, "scan", 0)) {
        scan(&parser);
    } else if (option(words, "load", 0)) {
        load(&parser, &emitter, option(words, "style", 0));
    } else {
        parse(&parser, option(words, "emit", 0) ? &emitter : NULL);
    }
    if (parser.error) {
        printf("%zu:%zu: %s\n", parser.problem_mark.line, parser.problem_mark.column, parser.problem);
    }
    int status = emitter.error;
    yaml_parser_delete(&parser);
    yaml_emitter_delete(&emitter);
    return status;
}
