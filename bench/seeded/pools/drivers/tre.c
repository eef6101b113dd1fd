/* Matches the pattern on the first line against each later line, and prints where the groups matched. */
#include "tre.h"
#include "driver.h"

enum { GROUPS = 10 };

static void match(const regex_t *pattern, const char *line, char **words) {
    regmatch_t groups[GROUPS] = {{0}};
    size_t wanted = option(words, "nosub", 0) || pattern->re_nsub >= GROUPS ? 0 : pattern->re_nsub + 1;
    int flags = option(words, "notbol", 0) * REG_NOTBOL | option(words, "noteol", 0) * REG_NOTEOL |
                option(words, "backtrack", 0) * REG_BACKTRACKING_MATCHER;
    int status;
    if (option(words, "cost", 0)) {
        regaparams_t limits;
        tre_regaparams_default(&limits);
        limits.max_cost = option(words, "cost", 0);
        regamatch_t found = {wanted, groups};
        status = tre_regaexec(pattern, line, &found, limits, flags);
        printf("%d %d %d %d ", found.cost, found.num_ins, found.num_del, found.num_subst);
    } else if (option(words, "length", 0)) {
        status = tre_regnexec(pattern, line, strlen(line) / 2, wanted, groups, flags);
    } else {
        status = tre_regexec(pattern, line, wanted, groups, flags);
    }
    for (size_t i = 0; status == REG_OK && i < wanted; i++) {
        printf("%d-%d ", groups[i].rm_so, groups[i].rm_eo);
    }
    printf("%d\n", status);
}

int drive(int count, char **words) {
    static char text[DRIVER_MOST_TEXT];
    read_text(text);
    char *line = strtok(text, "\n");
    int flags = !option(words, "basic", 0) * REG_EXTENDED | option(words, "icase", 0) * REG_ICASE |
                option(words, "newline", 0) * REG_NEWLINE | option(words, "nosub", 0) * REG_NOSUB |
                option(words, "literal", 0) * REG_LITERAL | option(words, "ungreedy", 0) * REG_UNGREEDY |
                option(words, "right", 0) * REG_RIGHT_ASSOC;
    regex_t pattern;
    int status = tre_regcomp(&pattern, line ? line : "", flags);
    if (status != REG_OK) {
        return status;
    }
    while ((line = strtok(NULL, "\n"))) {
        for (char *end = strchr(line, '/'); end; end = strchr(end, '/')) {
            *end = '\n';
        }
        match(&pattern, line, words);
    }
    tre_regfree(&pattern);
    return 0;
}
