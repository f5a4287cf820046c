#include "tools/gpusim/process.h"

#include "frontend/file.h"
#include "frontend/path.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { INTERRUPTIONS_BEFORE_KILL = 3, EXIT_NOT_STARTED = 127 };

static const int caught_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ};
static volatile sig_atomic_t child, last_interruption, interruptions, pipe_closed;

static void on_signal(int number, siginfo_t *info, void *context __attribute__((unused))) {
    pipe_closed |= number == SIGPIPE;
    if (number == SIGPIPE || number == SIGXFSZ)
        return;
    last_interruption = number;
    bool insists = ++interruptions >= INTERRUPTIONS_BEFORE_KILL;
    bool reached_child = info->si_code == SI_KERNEL && number != SIGHUP; /* a terminal's keys signal the whole group */
    if (child && (insists || !reached_child))
        kill(child, insists ? SIGKILL : number);
}

/* A signal that the caller ignores, as nohup does, stays ignored. */
static void set_signal_actions(const struct sigaction *action) {
    for (size_t i = 0; i < COUNT_OF(caught_signals); i++) {
        struct sigaction old;
        if (sigaction(caught_signals[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(caught_signals[i], action, NULL);
    }
}

void signals_catch(void) {
    set_signal_actions(&(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART});
    signal(SIGCHLD, SIG_DFL); /* were it ignored, children would leave no status */
}

int interruption(void) {
    return last_interruption;
}

int interruption_count(void) {
    return interruptions;
}

bool output_pipe_closed(void) {
    return pipe_closed;
}

void signals_pass_on(void) {
    if (last_interruption) {
        signal(last_interruption, SIG_DFL);
        raise(last_interruption);
    }
}

GsStatus process_call(int (*body)(void *context), void *context, Ending *ending, GsError *err) {
    fflush(NULL);
    pid_t id = fork();
    if (id < 0)
        return file_fail(err, "start", "a process");
    if (id == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        set_signal_actions(&(struct sigaction){.sa_handler = SIG_DFL});
        signals_pass_on();
        exit(body(context));
    }
    child = id;
    if (last_interruption)
        kill(id, last_interruption);
    int status = 0;
    while (waitpid(id, &status, 0) < 0 && errno == EINTR)
        continue;
    child = 0;
    *ending =
        WIFSIGNALED(status) ? (Ending){128 + WTERMSIG(status), WTERMSIG(status)} : (Ending){WEXITSTATUS(status), 0};
    return GS_OK;
}

typedef struct {
    const Invocation *invocation;
    int failure_pipe[2]; /* carries errno if the program does not start */
} Start;

static int execute(void *context) {
    const Start *start = context;
    const Invocation *invocation = start->invocation;
    if (invocation->environment)
        FOR_EACH(setting, invocation->environment)
            putenv(*setting);
    if (invocation->output_to_stderr)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    execv(invocation->executable, invocation->arguments->items);
    int failure = errno;
    _exit(write(start->failure_pipe[1], &failure, sizeof failure) < 0 ? EXIT_FAILURE : EXIT_NOT_STARTED);
}

GsStatus process_run(const Invocation *invocation, Ending *ending, GsError *err) {
    Start start = {.invocation = invocation};
    if (pipe2(start.failure_pipe, O_CLOEXEC | O_NONBLOCK) != 0)
        return file_fail(err, "start", invocation->executable);
    GsStatus status = process_call(execute, &start, ending, err);
    int failure;
    if (read(start.failure_pipe[0], &failure, sizeof failure) == sizeof failure) {
        errno = failure;
        status = file_fail(err, "start", invocation->executable);
    }
    close(start.failure_pipe[0]);
    close(start.failure_pipe[1]);
    return status;
}

char *find_in_path(const char *name) {
    const char *variable = getenv("PATH");
    char *folders = must_strdup(variable ? variable : ""), *rest = folders, *found = NULL;
    for (char *folder; !found && (folder = strsep(&rest, ":"));) {
        char *candidate = path_join(folder, name);
        if (folder[0] && access(candidate, X_OK) == 0 && !path_is_folder(candidate))
            found = candidate;
        else
            free(candidate);
    }
    free(folders);
    return found;
}
