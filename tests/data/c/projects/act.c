#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Returns an exit status. */
int act(const char *verb, const char *object) {
    if (!strcmp(verb, "say")) return puts(object) < 0;
    if (!strcmp(verb, "show")) return puts(getenv(object)) < 0;
    if (!strcmp(verb, "exit")) return atoi(object);
    if (!strcmp(verb, "sleep")) return usleep(1000 * atoi(object));
    if (!strcmp(verb, "make")) return open(object, O_CREAT | O_EXCL, 0600) < 0;
    if (!strcmp(verb, "need")) return access(object, F_OK) != 0;
    if (!strcmp(verb, "drop")) return unlink(object) != 0;
    abort();
}
