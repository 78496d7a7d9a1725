#include "platform/posix/posix.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READ_END, WRITE_END, CANNOT_START = 127 };

/* A later child must not inherit these, or an earlier one would never see its input end. */
static bool open_pipe(int ends[2]) {
    return pipe(ends) == 0 && fcntl(ends[READ_END], F_SETFD, FD_CLOEXEC) == 0 &&
           fcntl(ends[WRITE_END], F_SETFD, FD_CLOEXEC) == 0;
}

bool platform_start(platform_child *child, const char *folder, char *const *words) {
    int input[2], output[2];
    if (!open_pipe(input) || !open_pipe(output))
        return false;
    signal(SIGPIPE, SIG_IGN); /* a child that has died is reported, not died with */
    pid_t process = fork();
    if (process == 0) {
        signal(SIGPIPE, SIG_DFL);
        if (dup2(input[READ_END], STDIN_FILENO) >= 0 &&
            dup2(output[WRITE_END], STDOUT_FILENO) >= 0 && chdir(folder) == 0)
            execvp(words[0], words);
        perror(words[0]);
        _exit(CANNOT_START);
    }
    close(input[READ_END]);
    close(output[WRITE_END]);
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/schedstat", (long)process);
    int schedule = open(path, O_RDONLY | O_CLOEXEC);
    *child = (platform_child){input[WRITE_END], output[READ_END], process, schedule};
    return process > 0;
}

/* A folder has two links of its own, and one for each folder in it. */
static bool has_one_thread(const platform_child *child) {
    char path[64];
    struct stat threads;
    snprintf(path, sizeof path, "/proc/%ld/task", (long)child->process);
    return stat(path, &threads) == 0 && threads.st_nlink == 3;
}

bool platform_child_schedule(const platform_child *child, platform_schedule *out) {
    char text[96] = "", *rest;
    if (child->schedule == PLATFORM_NO_FILE ||
        pread((int)child->schedule, text, sizeof text - 1, 0) <= 0)
        return false;
    out->running_ns = strtoull(text, &rest, 10);
    out->waiting_ns = strtoull(rest, &rest, 10);
    out->slices = strtoull(rest, NULL, 10);
    out->only_thread = has_one_thread(child);
    return out->running_ns > 0; /* a kernel that keeps no such figures prints zeros */
}

bool platform_finish(platform_child *child) {
    close((int)child->input);
    close((int)child->output);
    if (child->schedule != PLATFORM_NO_FILE)
        close((int)child->schedule);
    int status;
    while (waitpid((pid_t)child->process, &status, 0) < 0)
        if (errno != EINTR)
            return false;
    return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}
