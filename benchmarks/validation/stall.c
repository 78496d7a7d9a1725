/* Preloaded into a program, it stalls it for 10 ms after every 90 ms of its own work. */
#include <signal.h>
#include <stddef.h>
#include <time.h>

static void stall(int signal_number) {
    (void)signal_number;
    nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
}

__attribute__((constructor)) static void start(void) {
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = stall, .sa_flags = SA_RESTART}, NULL);
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGPROF};
    struct timespec work = {.tv_nsec = 90000000};
    if (timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) == 0)
        timer_settime(timer, 0, &(struct itimerspec){work, work}, NULL);
}
