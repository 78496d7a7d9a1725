/* contain.exe PROGRAM ARGUMENT...: runs a Windows program, whose children cannot outlive it.
 *
 * When a Linux process that stands for a Windows program is killed, WSL ends that one program and
 * leaves its children. Here they all belong to a job object, which ends them when this closes it.
 */

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

enum { CANNOT_START = 127, LARGEST_LINUX_STATUS = 255 };

static _Noreturn void fail(void) {
    static const char message[] = "Windows cannot start the program. Has a scanner removed it?\n";
    DWORD written;
    WriteFile(GetStdHandle(STD_ERROR_HANDLE), message, sizeof message - 1, &written, NULL);
    ExitProcess(CANNOT_START);
}

/* What follows this program's own name, which is quoted if it has a space. */
static WCHAR *arguments_of(WCHAR *line) {
    for (BOOL quoted = FALSE; *line && (quoted || *line != ' '); line++)
        quoted ^= *line == '"';
    while (*line == ' ')
        line++;
    return line;
}

/* The entry point that every Windows program of ours is linked with. There is no C library, so
 * the structures are static, and zero without a call of memset. */
_Noreturn void rsabench_start(void) {
    static JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits;
    static STARTUPINFOW startup = {.cb = sizeof startup, .dwFlags = STARTF_USESTDHANDLES};
    static PROCESS_INFORMATION child;

    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    HANDLE job = CreateJobObjectW(NULL, NULL);
    if (!SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits) ||
        !AssignProcessToJobObject(job, GetCurrentProcess()))
        fail();

    startup.hStdInput = GetStdHandle(STD_INPUT_HANDLE);
    startup.hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE);
    startup.hStdError = GetStdHandle(STD_ERROR_HANDLE);
    if (!CreateProcessW(NULL, arguments_of(GetCommandLineW()), NULL, NULL, TRUE,
                        NORMAL_PRIORITY_CLASS, NULL, NULL, &startup, &child))
        fail();
    DWORD status = CANNOT_START;
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &status);
    /* Linux keeps the low byte alone, which is 0 for some of Windows' crashes. */
    ExitProcess(status > LARGEST_LINUX_STATUS ? LARGEST_LINUX_STATUS : status);
}
