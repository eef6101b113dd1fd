/* A function for each way in which a test can end. A comment says how often its line runs: a number, or `many`.
 * `here` marks the line at which the test stops. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

volatile int sink, zero, yes = 1;
int *volatile nowhere;

void segfault(void) {
    if (yes) /* 1 */
        sink = 1; /* 1 */
    else
        sink = 2; /* 0 */
    sink = 3; /* 1 */
    sink = *nowhere; /* 1 here */
    sink = 4; /* 0 */
    if (yes) /* 0 */
        sink = 5; /* 0 */
    else
        sink = 6; /* 0 */
}

void segfault_in_loop(void) {
    int *places[] = {(int *)&sink, (int *)&sink, nowhere}; /* 1 */
    for (int i = 0; i < 5; i++) { /* 3 */
        *places[i] = i; /* 3 here */
        if (zero) /* 2 */
            sink = 1; /* 0 */
        sink = 2; /* 2 */
    }
    sink = 3; /* 0 */
}

void segfault_in_library(void) {
    sink = 1; /* 1 */
    sink = (int)strlen((char *)nowhere); /* 1 here */
    sink = 2; /* 0 */
    if (yes) /* 0 */
        sink = getpid(); /* 0 */
}

void wild_call(void) {
    void (*function)(void) = (void (*)(void))nowhere; /* 1 */
    function(); /* 1 here */
    sink = 1; /* 0 */
}

void trap(void) {
    sink = 1; /* 1 */
    if (yes) /* 1 */
        __builtin_trap(); /* 1 here */
    sink = 2; /* 0 */
}

void aborts(void) {
    if (yes) /* 1 */
        abort(); /* 1 here */
    sink = 1; /* 0 */
}

void overflows_stack(void) {
    if (zero) /* many */
        sink = 1; /* 0 */
    overflows_stack(); /* many */
    sink = 2; /* 0 */
    if (yes) /* 0 */
        sink = 3; /* 0 */
}

void exits(void) {
    void (*leave)(int) = exit; /* 1 */
    leave(3); /* 1 */
    sink = 1; /* 0 */
}

void exits_at_once(void) {
    void (*leave)(int) = _exit; /* 1 */
    leave(3); /* 1 */
    sink = 1; /* 0 */
}

void is_killed(void) {
    sink = 1; /* 1 */
    if (yes) /* 1 */
        raise(SIGKILL); /* 1 */
    sink = 2; /* 0 */
}

void executes(void) {
    sink = 1; /* 1 */
    execlp("false", "false", (char *)0); /* 1 */
    sink = 2; /* 0 */
}

void child_crashes(void) {
    int status;
    if (fork() == 0) { /* many */
        sink = 1; /* 1 */
        sink = *nowhere; /* 1 here */
        sink = 2; /* 0 */
    }
    wait(&status); /* 1 */
    if (status == 0) /* 1 */
        sink = 3; /* 0 */
    exit(1); /* 1 */
}

void hangs(void) {
    sink = 1; /* 1 */
    while (yes) { /* many */
        if (zero) /* many */
            sink = 2; /* 0 */
        else
            sink = 3; /* many */
    }
    sink = 4; /* 0 */
}

void child_hangs(void) {
    if (fork() == 0) { /* many */
        pause(); /* 1 here */
        sink = 1; /* 0 */
    }
    wait(0); /* 1 */
    sink = 2; /* 0 */
}

void *threads_count(void *is_worker) {
    pthread_t workers[3];
    for (int i = 0; i < 3 && !is_worker; i++) /* many */
        pthread_create(&workers[i], 0, threads_count, workers); /* 3 */
    for (int i = 0; i < 200000; i++) { /* many */
        if (zero) /* 800000 */
            sink = 1; /* 0 */
    }
    for (int i = 0; i < 3 && !is_worker; i++) /* many */
        pthread_join(workers[i], 0); /* 3 */
    return 0; /* 4 */
}

void *thread_crashes(void *is_worker) {
    pthread_t worker;
    if (is_worker) { /* 2 */
        while (!sink) /* many */
            sched_yield();
        *nowhere = 1; /* 1 here */
        sink = 2; /* 0 */
        return 0; /* 0 */
    }
    pthread_create(&worker, 0, thread_crashes, &worker); /* 1 */
    while (yes) /* many */
        sink = 1; /* many */
    sink = 3; /* 0 */
    return 0; /* 0 */
}

void overruns_heap(void) {
    char *bytes = malloc(4); /* 1 */
    bytes[3 + yes] = 1; /* 1 here */
    sink = 1; /* 0 */
    if (yes) /* 0 */
        free(bytes); /* 0 */
}

void overflows_integer(void) {
    int large = 2147483647; /* 1 */
    sink = large + yes; /* 1 here */
    sink = 1; /* 0 */
    if (yes) /* 0 */
        sink = 2; /* 0 */
}
