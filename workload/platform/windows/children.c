#include "platform/windows/windows_layer.h"

#define FOR_EVER UINT32_MAX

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
    bool runs = CreateProcessW(NULL, line, NULL, NULL, true, 0, NULL, place, &startup, &started);
    platform_free(line);
    platform_free(place);
    CloseHandle(startup.input);
    CloseHandle(startup.output);
    if (runs)
        CloseHandle(started.thread);
    *child = (platform_child){(platform_file)input, (platform_file)output,
                              (intptr_t)started.process, PLATFORM_NO_FILE};
    return runs;
}

bool platform_child_schedule(const platform_child *child, platform_schedule *out) {
    (void)child;
    (void)out;
    return false;
}

bool platform_finish(platform_child *child) {
    win_handle process = (win_handle)child->process;
    platform_close(child->input);
    platform_close(child->output);
    WaitForSingleObject(process, FOR_EVER);
    uint32_t status;
    bool succeeded = GetExitCodeProcess(process, &status) && status == 0;
    CloseHandle(process);
    return succeeded;
}
