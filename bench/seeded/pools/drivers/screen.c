/* Preloaded into a program, this runs it on many inputs at the cost of a fork each. It reads the path of an
 * input from each line, and answers with a line "STATUS SIZE" and the output.
 */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_OUTPUT = 1 << 20, MOST_MEMORY = 64 << 20, MOST_MICROSECONDS = 30000 };

/* The limit is on processor time, so a busy machine makes nothing look like a hang. */
static void confine(const char *path, int output) {
    dup2(open(path, O_RDONLY), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){MOST_OUTPUT, MOST_OUTPUT});
    setrlimit(RLIMIT_DATA, &(struct rlimit){MOST_MEMORY, MOST_MEMORY});
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = MOST_MICROSECONDS}, NULL);
}

/* Only the children return, and go on to main. They find the standard streams unused. */
__attribute__((constructor)) static void serve(void) {
    static char text[MOST_OUTPUT];
    FILE *requests = fdopen(dup(STDIN_FILENO), "r");
    FILE *answers = fdopen(dup(STDOUT_FILENO), "w");
    for (char path[4096]; fgets(path, sizeof path, requests);) {
        path[strcspn(path, "\n")] = 0;
        int output = memfd_create("output", 0);
        if (fork() == 0) {
            confine(path, output);
            return;
        }
        int status = 0;
        wait(&status);
        ssize_t size = pread(output, text, sizeof text, 0);
        close(output);
        if (size < 0 || fprintf(answers, "%d %zd\n", status, size) < 0 ||
            fwrite(text, 1, (size_t)size, answers) != (size_t)size || fflush(answers) != 0) {
            _exit(1);
        }
    }
    _exit(0);
}
