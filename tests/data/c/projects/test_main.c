int act(const char *verb, const char *object);

int main(int argc, char **argv) {
    int status = act("exit", "0");
    for (int i = 1; i + 1 < argc && !status; i += 2) status = act(argv[i], argv[i + 1]);
    return status;
}
