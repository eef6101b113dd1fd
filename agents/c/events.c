/* Tells faultline who this process is: its command, its folder and the processes that started it. From that,
 * faultline works out which test of the project's own runner it belongs to, and how to start it again. */
#include "probe.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>

enum { MOST_ANCESTORS = 32, LONGEST_ANCESTOR = 4096 };

static char facts[1 << 18], listed[1 << 17];
static size_t facts_length;

size_t faultline_read_proc(pid_t pid, const char *name, char *buffer, size_t size) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    int file = open_file(path, O_RDONLY);
    long length = syscall(SYS_read, file, buffer, size - 1);
    close_file(file);
    length = length > 0 ? length : 0;
    buffer[length] = '\0';
    return (size_t)length;
}

int faultline_open_events(void) {
    return faultline_open(EVENTS_ENDING, O_WRONLY | O_APPEND);
}

/* One write keeps an event whole. */
void faultline_write_event(int file, Event event, const void *data, size_t size) {
    struct timespec now;
    syscall(SYS_clock_gettime, CLOCK_REALTIME, &now);
    event.time = now.tv_sec * 1000000LL + now.tv_nsec / 1000;
    event.size = (uint32_t)size;
    event.process = faultline_slice.process;
    syscall(SYS_writev, file, (struct iovec[]){{&event, sizeof event}, {(void *)data, size}}, 2);
}

void faultline_event(Event event, const void *data, size_t size) {
    int saved = errno, file = faultline_open_events();
    faultline_write_event(file, event, data, size);
    close_file(file);
    errno = saved;
}

static void add_fact(char letter, const char *text) {
    size_t size = strlen(text) + 1;
    if (size < sizeof facts - facts_length) {
        facts[facts_length] = letter;
        memcpy(facts + facts_length + 1, text, size);
        facts_length += size + 1;
    }
}

static void add_number(char letter, long long number) {
    char text[32];
    snprintf(text, sizeof text, "%lld", number);
    add_fact(letter, text);
}

/* Returns whether the list sets COUNTERS_VARIABLE. */
static bool add_list(char letter, pid_t pid, const char *name, size_t limit) {
    bool found = false;
    size_t size = faultline_read_proc(pid, name, listed, limit);
    for (const char *entry = listed; entry < listed + size; entry += strlen(entry) + 1) {
        add_fact(letter, entry);
        found |= strncmp(entry, COUNTERS_VARIABLE "=", sizeof COUNTERS_VARIABLE) == 0;
    }
    return found;
}

static void add_folder(pid_t pid) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/cwd", pid);
    long length = syscall(SYS_readlinkat, AT_FDCWD, path, listed, PATH_MAX);
    listed[length > 0 ? length : 0] = '\0';
    add_fact(FACT_FOLDER, listed);
}

static bool describe_stream(pid_t pid, int stream, struct stat *file) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", pid, stream);
    return syscall(SYS_newfstatat, AT_FDCWD, path, file, 0) == 0;
}

static void add_outputs(pid_t pid) {
    struct stat file;
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        if (describe_stream(pid, stream, &file) && S_ISREG(file.st_mode)) {
            char text[64];
            snprintf(text, sizeof text, "%llu %lld", (unsigned long long)file.st_ino,
                     (long long)file.st_size);
            add_fact(FACT_OUTPUT, text);
        }
    }
}

/* /proc/PID/stat reads "PID (NAME) STATE PARENT". */
static pid_t parent_of(pid_t pid) {
    char text[128];
    faultline_read_proc(pid, "stat", text, sizeof text);
    const char *name_end = strrchr(text, ')');
    return name_end && strlen(name_end) > strlen(") S ") ? (pid_t)strtol(name_end + strlen(") S "), NULL, 10)
                                                         : 0;
}

/* A process that was given an empty environment tells that of the nearest ancestor which has ours. */
static void add_ancestors(pid_t pid, pid_t host, bool lacks_settings) {
    for (int i = 0; i < MOST_ANCESTORS && pid > 1 && pid != host; i++, pid = parent_of(pid)) {
        add_number(FACT_ANCESTOR, pid);
        add_list(FACT_ARGUMENT, pid, "cmdline", LONGEST_ANCESTOR);
        add_folder(pid);
        if (lacks_settings) {
            lacks_settings = !add_list(FACT_SETTING, pid, "environ", sizeof listed);
        }
    }
}

static void mark_console(void) {
    int console = faultline_open(CONSOLE_ENDING, O_RDWR);
    if (console >= 0) {
        char mark[sizeof START_MARK + 16];
        snprintf(mark, sizeof mark, START_MARK "%016llx", (unsigned long long)faultline_slice.process);
        syscall(SYS_write, console, mark, sizeof mark - 1);
        close_file(console);
    }
}

void faultline_announce(void) {
    pid_t self = getpid(), parent = (pid_t)syscall(SYS_getppid), host = faultline_host();
    /* faultline knows the rest of a process that it started itself, and will not divide. */
    if (parent != host || !find_setting(environ, WHOLE_VARIABLE "=")) {
        add_list(FACT_ARGUMENT, self, "cmdline", sizeof listed);
        add_folder(self);
        bool is_set = add_list(FACT_SETTING, self, "environ", sizeof listed);
        struct stat input;
        if (describe_stream(self, STDIN_FILENO, &input) && !S_ISCHR(input.st_mode)) {
            S_ISREG(input.st_mode) ? add_number(FACT_INPUT, input.st_mtime) : add_fact(FACT_INPUT, "");
        }
        add_outputs(self);
        add_outputs(parent);
        add_ancestors(parent, host, !is_set);
    }
    faultline_event((Event){.kind = EVENT_START, .value = (uint64_t)self}, facts, facts_length);
    mark_console();
}
