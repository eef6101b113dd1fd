#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
    void (*ending)(void *) = (void (*)(void *))dlsym(RTLD_DEFAULT, argv[argc - 1]);
    ending(0);
    return puts("returned") < 0;
}
