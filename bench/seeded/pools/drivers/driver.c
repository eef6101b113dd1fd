/* The start of every program that is tested with a pool of inputs. Only its output decides a test. */
#include "driver.h"

#include <unistd.h>

int option(char **words, const char *name, int fallback) {
    size_t length = strlen(name);
    for (char **word = words + 1; *word; word++) {
        if (is(*word, name)) {
            return 1;
        }
        if (strncmp(*word, name, length) == 0 && (*word)[length] == '=') {
            return (int)strtol(*word + length + 1, NULL, 10);
        }
    }
    return fallback;
}

size_t read_text(char text[DRIVER_MOST_TEXT]) {
    size_t length = fread(text, 1, DRIVER_MOST_TEXT - 1, stdin);
    text[length] = 0;
    return length;
}

bool is(const char *word, const char *other) {
    return strcmp(word, other) == 0;
}

int main(void) {
    /* The stream stays untouched: a program may want wide characters from it. */
    char line[256] = "";
    for (size_t end = 0;
         end + 1 < sizeof line && read(STDIN_FILENO, line + end, 1) == 1 && line[end] != '\n';) {
        end++;
    }
    char *words[sizeof line] = {"program"};
    int count = 1;
    for (char *word = strtok(line, " \n"); word; word = strtok(NULL, " \n")) {
        words[count++] = word;
    }
    clearenv();
    int status = drive(count, words);
    fflush(stdout);
    dprintf(STDOUT_FILENO, "status %d\n", status);
    return 0;
}
