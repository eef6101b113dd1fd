/* Tells the compression from a file's first bytes, and decodes it into a buffer from which lines or chunks
 * are handed out. */
#include "base/input.h"

#include "base/strings.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

/* Small enough to stay in the second-level cache between the decoder and the parser. */
enum { CHUNK = 128 << 10 };

struct Input {
    char *path;
    int descriptor;
    ZSTD_DStream *zstd;
    z_stream *gzip;
    bool inside_frame;
    ZSTD_inBuffer pending; /* the part of `raw` that is not yet decoded */
    char raw[CHUNK];
    char *text;
    size_t start, end, capacity;
    size_t line_number;
};

/* Fills `bytes` unless the file ends first. Returns the count, or -1. */
static ssize_t read_fully(Input *self, char *bytes, size_t size, GError **error) {
    size_t done = 0;
    while (done < size) {
        ssize_t count = read(self->descriptor, bytes + done, size - done);
        if (count == 0) {
            break;
        }
        if (count < 0 && errno != EINTR) {
            fail_errno(error, self->path, "read");
            return -1;
        }
        done += (size_t)MAX(count, 0);
    }
    return (ssize_t)done;
}

static bool read_raw(Input *self, GError **error) {
    ssize_t count = read_fully(self, self->raw, CHUNK, error);
    self->pending = (ZSTD_inBuffer){self->raw, (size_t)MAX(count, 0), 0};
    return count >= 0;
}

static bool opens_with(const Input *self, const char *magic) {
    return self->pending.size >= strlen(magic) && memcmp(self->raw, magic, strlen(magic)) == 0;
}

Input *input_open(const char *path, GError **error) {
    int descriptor = g_str_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        fail_errno(error, path, "open");
        return NULL;
    }
    g_autoptr(Input) self = g_new0(Input, 1);
    self->path = g_strdup(path);
    self->descriptor = descriptor;
    if (!read_raw(self, error)) {
        return NULL;
    }
    if (opens_with(self, "\x28\xb5\x2f\xfd")) {
        self->zstd = ZSTD_createDStream();
    } else if (opens_with(self, "\x1f\x8b")) {
        self->gzip = g_new0(z_stream, 1);
        inflateInit2(self->gzip, MAX_WBITS + 16);
    }
    return g_steal_pointer(&self);
}

void input_close(Input *self) {
    close(self->descriptor);
    ZSTD_freeDStream(self->zstd);
    if (self->gzip) {
        inflateEnd(self->gzip);
    }
    g_free(self->gzip);
    g_free(self->text);
    g_free(self->path);
    g_free(self);
}

/* Each decoder moves what it can from `pending` to `out`, and returns NULL or what is wrong. */
static const char *decode_zstd(Input *self, ZSTD_outBuffer *out) {
    size_t status = ZSTD_decompressStream(self->zstd, out, &self->pending);
    self->inside_frame = status != 0;
    return ZSTD_isError(status) ? ZSTD_getErrorName(status) : NULL;
}

static const char *decode_gzip(Input *self, ZSTD_outBuffer *out) {
    z_stream *stream = self->gzip;
    stream->next_in = (Bytef *)self->raw + self->pending.pos;
    stream->avail_in = (uInt)(self->pending.size - self->pending.pos);
    stream->next_out = out->dst;
    stream->avail_out = (uInt)out->size;
    int status = inflate(stream, Z_NO_FLUSH);
    self->pending.pos = self->pending.size - stream->avail_in;
    out->pos = out->size - stream->avail_out;
    self->inside_frame = status != Z_STREAM_END;
    if (status == Z_STREAM_END) {
        inflateReset(stream);
    }
    return status == Z_OK || status == Z_STREAM_END || status == Z_BUF_ERROR ? NULL : zError(status);
}

static const char *decode_plain(Input *self, ZSTD_outBuffer *out) {
    out->pos = self->pending.size;
    self->pending.pos = self->pending.size;
    memcpy(out->dst, self->raw, out->pos);
    return NULL;
}

/* Appends up to CHUNK bytes to the text. Returns false at the end of the file, or with `error` set. */
static bool fill(Input *self, GError **error) {
    size_t kept = self->end - self->start;
    if (self->start) {
        memmove(self->text, self->text + self->start, kept);
    }
    self->start = 0;
    self->end = kept;
    if (kept + CHUNK + 1 > self->capacity) {
        self->capacity = 2 * (kept + CHUNK);
        self->text = g_realloc(self->text, self->capacity);
    }
    ZSTD_outBuffer out = {self->text + kept, CHUNK, 0};
    while (out.pos == 0) {
        if (self->pending.pos == self->pending.size && !read_raw(self, error)) {
            return false;
        }
        bool exhausted = self->pending.size == 0;
        if (exhausted && !self->inside_frame) {
            return false;
        }
        const char *problem = (self->zstd   ? decode_zstd
                               : self->gzip ? decode_gzip
                                            : decode_plain)(self, &out);
        if (problem || (exhausted && out.pos == 0 && self->inside_frame)) {
            return fail_at(error, self->path, self->line_number + 1,
                           "the compressed data is %s (%s); copy or write the file again",
                           problem ? "damaged" : "truncated", problem ? problem : "it ends inside a block");
        }
    }
    self->end += out.pos;
    return true;
}

bool input_next_line(Input *self, Line *line, GError **error) {
    size_t searched = 0;
    char *ending = NULL;
    while (!ending) {
        size_t held = self->end - self->start;
        if (held > searched &&
            (ending = memchr(self->text + self->start + searched, '\n', held - searched))) {
            break;
        }
        if (held > INPUT_MAX_LINE) {
            return fail_at(error, self->path, self->line_number + 1, "the line is over the limit of %d MiB",
                           INPUT_MAX_LINE >> 20);
        }
        searched = held;
        GError *problem = NULL;
        if (!fill(self, &problem)) {
            if (problem) {
                g_propagate_error(error, problem);
            }
            if (problem || held == 0) {
                return false;
            }
            ending = self->text + self->end++;
        }
    }
    char *text = self->text + self->start;
    self->start = (size_t)(ending + 1 - self->text);
    ending -= ending > text && ending[-1] == '\r';
    *ending = '\0';
    if (self->line_number++ == 0) {
        text += bom_length(text, (size_t)(ending - text));
    }
    *line = (Line){text, (size_t)(ending - text), self->line_number};
    return true;
}

bool input_next_chunk(Input *self, const char **bytes, size_t *length, GError **error) {
    if (self->start == self->end && !fill(self, error)) {
        return false;
    }
    *bytes = self->text + self->start;
    *length = self->end - self->start;
    self->start = self->end;
    return true;
}

char *input_read_all(const char *path, size_t *length, GError **error) {
    g_autoptr(Input) self = input_open(path, error);
    if (!self) {
        return NULL;
    }
    GError *problem = NULL;
    while (self->end <= INPUT_MAX_WHOLE && fill(self, &problem)) {
    }
    if (problem) {
        g_propagate_error(error, problem);
        return NULL;
    }
    if (self->end > INPUT_MAX_WHOLE) {
        fail_at(error, path, 0, "the file is over the limit of %d MiB", INPUT_MAX_WHOLE >> 20);
        return NULL;
    }
    self->text[self->end] = '\0';
    if (length) {
        *length = self->end;
    }
    return g_realloc(g_steal_pointer(&self->text), self->end + 1);
}

char *input_find(const char *folder, const char *name) {
    static const char *const endings[] = {"", ".zst", ".gz"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_autofree char *file = g_strconcat(name, endings[i], NULL);
        g_autofree char *path = g_build_filename(folder, file, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_DIR)) {
            return g_steal_pointer(&path);
        }
    }
    return NULL;
}
