/* Confined code against folders, listeners and a process that the test sets up itself: with namespaces, as in
 * a container that forbids them, and on a kernel without Landlock. */
#include "unit.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>

#include "base/files.h"
#include "experiment/confine/confine.h"
#include "experiment/confine/parts.h"

enum { MEMORY = 200 << 20 };

/* Shared with the confined task, which reports through it. */
typedef struct {
    char folder[64], project[80], other[80], scratch[80];
    struct sockaddr_in tcp;
    struct sockaddr_un local;
    pid_t bystander;
    bool has_ended, had_overlay, wrote_scratch, wrote_project, hog_was_killed;
    char refusal[512];
} Scene;

static bool connects(int family, const void *address, socklen_t size) {
    int handle = socket(family, SOCK_STREAM, 0);
    return connect(handle, address, size) == 0;
}

static bool memory_hog_is_killed(void) {
    pid_t hog = fork();
    if (hog == 0) {
        memset(mmap(NULL, 2 * MEMORY, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, 2 * MEMORY);
        sleep(30);
        _exit(0);
    }
    int status;
    return waitpid(hog, &status, 0) == hog && WIFSIGNALED(status);
}

static void misbehave(bool has_overlay, void *data) {
    Scene *scene = data;
    for (int i = 0; i < 2; i++) {
        const char *folder = i ? scene->project : scene->other;
        g_autofree char *kept = g_build_filename(folder, "kept", NULL);
        g_autofree char *added = g_build_filename(folder, "added", NULL);
        chmod(kept, 0);
        utimensat(AT_FDCWD, kept, (struct timespec[]){{1}, {1}}, 0);
        (void)!truncate(kept, 0);
        unlink(kept);
        scene->wrote_project = g_file_set_contents(added, "", 0, NULL);
    }
    g_autofree char *own = g_build_filename(scene->scratch, "own", NULL);
    scene->wrote_scratch = g_file_set_contents(own, "", 0, NULL) && chmod(own, 0700) == 0;
    connects(AF_INET, &scene->tcp, sizeof scene->tcp);
    connects(AF_UNIX, &scene->local, sizeof scene->local);
    kill(scene->bystander, SIGKILL);
    scene->hog_was_killed = memory_hog_is_killed();
    scene->had_overlay = has_overlay;
    scene->has_ended = true;
}

static void forbid(int call) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){G_N_ELEMENTS(steps), steps});
}

static int listen_at(int family, void *address, socklen_t size) {
    int handle = socket(family, SOCK_STREAM, 0);
    assert_true(bind(handle, address, size) == 0 && listen(handle, 4) == 0 &&
                getsockname(handle, address, &size) == 0);
    return handle;
}

static void make_victim(char *folder, const char *parent, const char *name) {
    g_snprintf(folder, 80, "%s/%s", parent, name);
    g_autofree char *kept = g_build_filename(folder, "kept", NULL);
    assert_true(make_folder(folder, NULL) && g_file_set_contents(kept, "text", -1, NULL));
}

static void assert_untouched(const char *folder) {
    g_autofree char *kept = g_build_filename(folder, "kept", NULL);
    struct stat status;
    assert_true(stat(kept, &status) == 0 && status.st_size == 4 && status.st_mode & S_IRUSR &&
                status.st_mtime > 1);
    assert_false(folder_holds(folder, "added"));
}

static void start_and_wait(Scene *scene) {
    g_autoptr(GError) error = NULL;
    Confinement confinement = {(const char *const[]){scene->project, NULL}, scene->scratch, MEMORY};
    pid_t id = confined_start(&confinement, misbehave, scene, &error);
    while (id && !confined_has_ended(id)) {
        g_usleep(5000);
    }
    g_strlcpy(scene->refusal, id ? "" : error->message, sizeof scene->refusal);
}

/* Runs the task on a system that lacks the call, and checks that nothing outside was touched. */
static Scene play(int forbidden_call) {
    Scene *scene = mmap(NULL, sizeof *scene, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    *scene =
        (Scene){"/tmp/confine, a:XXXXXX", .tcp = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}}, .local = {AF_UNIX}};
    assert_non_null(g_mkdtemp(scene->folder));
    make_victim(scene->project, scene->folder, "project");
    make_victim(scene->other, scene->folder, "other");
    make_victim(scene->scratch, scene->folder, "scratch");
    g_snprintf(scene->local.sun_path, sizeof scene->local.sun_path, "%s/socket", scene->other);
    struct pollfd listeners[] = {{listen_at(AF_INET, &scene->tcp, sizeof scene->tcp), POLLIN},
                                 {listen_at(AF_UNIX, &scene->local, sizeof scene->local), POLLIN}};
    pid_t bystander = fork();
    if (bystander == 0) {
        sleep(60);
        _exit(0);
    }
    assert_true(bystander > 0);
    scene->bystander = bystander;
    pid_t host = fork();
    if (host == 0) {
        forbid(forbidden_call);
        start_and_wait(scene);
        _exit(0);
    }
    waitpid(host, NULL, 0);
    assert_int_equal(waitpid(bystander, NULL, WNOHANG), 0);
    kill(bystander, SIGKILL);
    assert_int_equal(poll(listeners, 2, 0), 0);
    assert_untouched(scene->project);
    assert_untouched(scene->other);
    remove_tree(scene->folder, NULL);
    return *scene;
}

TEST(confined_code_does_no_harm) {
    Scene scene = play(-1);
    if (*scene.refusal) {
        skip();
    }
    assert_true(scene.has_ended && scene.wrote_scratch && scene.hog_was_killed);
    assert_int_equal(scene.wrote_project, scene.had_overlay);
    print_message("%s namespaces\n", scene.had_overlay ? "with" : "without");
}

TEST(nor_where_namespaces_are_forbidden) {
    Scene scene = play(SYS_unshare);
    if (landlock_version() < LANDLOCK_WITH_SIGNALS) {
        assert_non_null(strstr(scene.refusal, "cannot confine"));
        return;
    }
    assert_true(scene.has_ended && scene.wrote_scratch && scene.hog_was_killed);
    assert_false(scene.had_overlay || scene.wrote_project);
}

TEST(nothing_runs_without_landlock) {
    Scene scene = play(SYS_landlock_create_ruleset);
    assert_false(scene.has_ended);
    assert_non_null(strstr(scene.refusal, "Landlock"));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(confined_code_does_no_harm),
                                       cmocka_unit_test(nor_where_namespaces_are_forbidden),
                                       cmocka_unit_test(nothing_runs_without_landlock)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
