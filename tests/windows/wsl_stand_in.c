/* A stand-in for wsl.exe. Like the real one it only relays: wsl_service.py starts the process.
 *
 * It sends a count and UTF-16 text for a secret and for each argument, then its input. It gets
 * frames of a stream's number, a count and that many bytes. Stream 0 ends the talk, with the exit
 * status as its count. */

#define WIN32_LEAN_AND_MEAN
#include <winsock2.h>

#include <shellapi.h>

static SOCKET service;

static void receive(void *to, int count) {
    if (count && recv(service, to, count, MSG_WAITALL) != count)
        ExitProcess((UINT)-1);
}

static void send_text(const WCHAR *text) {
    int bytes = 2 * lstrlenW(text);
    send(service, (const char *)&bytes, sizeof bytes, 0);
    send(service, (const char *)text, bytes, 0);
}

static DWORD WINAPI relay_input(void *unused) {
    static char bytes[1 << 16];
    for (DWORD count; ReadFile(GetStdHandle(STD_INPUT_HANDLE), bytes, sizeof bytes, &count, NULL) &&
                      count && send(service, bytes, (int)count, 0) > 0;)
        (void)unused;
    return (DWORD)shutdown(service, SD_SEND);
}

_Noreturn void start(void) {
    static WSADATA library;
    static WCHAR address_text[64], secret[64];
    static struct sockaddr_in address;
    static char bytes[1 << 16];
    int size = sizeof address;
    WSAStartup(MAKEWORD(2, 2), &library);
    GetEnvironmentVariableW(L"WSL_STAND_IN_ADDRESS", address_text, 64);
    GetEnvironmentVariableW(L"WSL_STAND_IN_SECRET", secret, 64);
    service = socket(AF_INET, SOCK_STREAM, 0);
    if (WSAStringToAddressW(address_text, AF_INET, NULL, (struct sockaddr *)&address, &size) ||
        connect(service, (struct sockaddr *)&address, size))
        ExitProcess((UINT)-1);
    send_text(secret);
    int count;
    WCHAR **arguments = CommandLineToArgvW(GetCommandLineW(), &count);
    send(service, (const char *)&count, sizeof count, 0);
    for (int i = 0; i < count; i++)
        send_text(arguments[i]);
    CreateThread(NULL, 0, relay_input, NULL, 0, NULL);
    for (;;) {
        DWORD frame[2], written;
        receive(frame, sizeof frame);
        if (frame[0] == 0)
            ExitProcess(frame[1]);
        receive(bytes, (int)frame[1]);
        HANDLE stream = GetStdHandle(frame[0] == 1 ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
        WriteFile(stream, bytes, frame[1], &written, NULL);
    }
}
