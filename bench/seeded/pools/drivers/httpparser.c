/* Parses HTTP messages in pieces, or an address, and prints the parts. */
#include "driver.h"
#include "http_parser.h"

static int part(http_parser *parser, const char *text, size_t length) {
    printf("[%.*s]", (int)length, text);
    return 0;
}

static int body(http_parser *parser, const char *text, size_t length) {
    printf("body %d ", http_body_is_final(parser));
    return part(parser, text, length);
}

static int head(http_parser *parser) {
    if (parser->type == HTTP_REQUEST) {
        printf("%s", http_method_str(parser->method));
    } else {
        printf("%d", parser->status_code);
    }
    printf(" %d.%d upgrade %d\n", parser->http_major, parser->http_minor, parser->upgrade);
    return option(parser->data, "skip", 0);
}

static int chunk(http_parser *parser) {
    printf("chunk %llu\n", (unsigned long long)parser->content_length);
    return 0;
}

static int end(http_parser *parser) {
    printf("end, alive %d\n", http_should_keep_alive(parser));
    if (option(parser->data, "pause", 0)) {
        http_parser_pause(parser, 1);
    }
    return 0;
}

static int address(const char *text, size_t length, bool tunnel) {
    struct http_parser_url url;
    http_parser_url_init(&url);
    int status = http_parser_parse_url(text, length, tunnel, &url);
    for (int i = 0; status == 0 && i < UF_MAX; i++) {
        if (url.field_set & 1 << i) {
            printf("%d %.*s %d\n", i, url.field_data[i].len, text + url.field_data[i].off, url.port);
        }
    }
    return status;
}

int drive(int count, char **words) {
    static char text[DRIVER_MOST_TEXT];
    size_t length = read_text(text);
    if (option(words, "address", 0)) {
        return address(text, length, option(words, "tunnel", 0));
    }
    http_parser_settings settings = {NULL, part, part, part, part, head, body, end, chunk, NULL};
    http_parser parser = {.data = words};
    int type = option(words, "response", 0) ? HTTP_RESPONSE : HTTP_REQUEST;
    http_parser_init(&parser, option(words, "either", 0) ? HTTP_BOTH : type);
    parser.lenient_http_headers = option(words, "lenient", 0);
    if (option(words, "limit", 0)) {
        http_parser_set_max_header_size(option(words, "limit", 0));
    }
    size_t piece = option(words, "piece", DRIVER_MOST_TEXT), start = 0;
    while (start < length && !parser.http_errno) {
        size_t size = length - start < piece ? length - start : piece;
        size_t parsed = http_parser_execute(&parser, &settings, text + start, size);
        start += parsed;
        if (parser.http_errno == HPE_PAUSED) {
            http_parser_pause(&parser, 0);
        } else if (parsed != size) {
            break;
        }
    }
    http_parser_execute(&parser, &settings, NULL, 0);
    printf("%zu %s\n", start, http_errno_name(parser.http_errno));
    return 0;
}
