#include "platform/windows/windows_layer.h"

static char *put_repeated(char *to, char letter, size_t times) {
    return (char *)memset(to, letter, times) + times;
}

/* The inverse of take_argument in startup.c. Writes at most twice the word's length and 3. */
static char *put_quoted(char *to, const char *word) {
    *to++ = '"';
    for (size_t slashes = 0;; word++) {
        if (*word == '"' || !*word)
            to = put_repeated(to, '\\', slashes + (*word == '"'));
        if (!*word)
            break;
        slashes = *word == '\\' ? slashes + 1 : 0;
        *to++ = *word;
    }
    *to++ = '"';
    *to++ = ' ';
    return to;
}

static win_char *command_line(char *const *words) {
    size_t bytes = 1;
    for (char *const *word = words; *word; word++, bytes += 3)
        for (const char *letter = *word; *letter; letter++)
            bytes += 2;
    char *line = platform_allocate(bytes), *end = line;
    for (char *const *word = words; *word; word++)
        end = put_quoted(end, *word);
    win_char *wide = to_utf16(line);
    platform_free(line);
    return wide;
}

/* Only the child's own ends are inherited, or an earlier child would never see its input end. */
static bool hand_down(win_handle handle) {
    return SetHandleInformation(handle, WIN_HANDLE_FLAG_INHERIT, WIN_HANDLE_FLAG_INHERIT);
}

/* Windows ends the members of this job, and what they started, however this program ends. */
static void tie_to_our_life(win_handle process) {
    static win_handle job;
    if (!job) {
        win_job_limits limits = {.flags = WIN_JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE};
        job = CreateJobObjectW(NULL, NULL);
        SetInformationJobObject(job, WIN_JobObjectExtendedLimitInformation, &limits, sizeof limits);
    }
    AssignProcessToJobObject(job, process);
}

bool platform_start(platform_child *child, const char *folder, char *const *words) {
    win_startup startup = {
        .size = sizeof startup,
        .flags = WIN_STARTF_USESTDHANDLES,
        .error = (win_handle)platform_standard(PLATFORM_ERROR),
    };
    win_handle input, output;
    if (!CreatePipe(&startup.input, &input, NULL, 0) || !hand_down(startup.input) ||
        !CreatePipe(&output, &startup.output, NULL, 0) || !hand_down(startup.output))
        return false;
    hand_down(startup.error);
    win_char *line = command_line(words), *place = to_utf16(folder);
    win_started started = {0};
    bool runs = CreateProcessW(NULL, line, NULL, NULL, true, WIN_CREATE_SUSPENDED, NULL, place,
                               &startup, &started);
    platform_free(line);
    platform_free(place);
    CloseHandle(startup.input);
    CloseHandle(startup.output);
    if (runs) {
        tie_to_our_life(started.process);
        never_throttle(started.process); /* as a pinned rsabench does for itself */
        ResumeThread(started.thread);
        CloseHandle(started.thread);
    }
    *child = (platform_child){(platform_file)input, (platform_file)output,
                              (intptr_t)started.process, PLATFORM_NO_FILE};
    return runs;
}

bool platform_child_schedule(const platform_child *child, platform_schedule *out) {
    (void)child;
    (void)out;
    return false;
}

platform_ending platform_finish(platform_child *child, uint32_t seconds) {
    win_handle process = (win_handle)child->process;
    platform_close(child->input);
    platform_ending ending = {PLATFORM_STILL_RUNNING, 0};
    if (WaitForSingleObject(process, 1000 * seconds) == WIN_WAIT_OBJECT_0 &&
        GetExitCodeProcess(process, &ending.number))
        ending.how = PLATFORM_EXITED;
    platform_close(child->output); /* only now: it may still be writing the end of its last line */
    CloseHandle(process);
    return ending;
}
