#include "frontend/cuda/host_threads.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The file holds "running", or a system call's number and arguments. A futex's fourth argument is its time limit. */
static bool is_blocked(long thread) {
    char path[64], text[256] = "";
    snprintf(path, sizeof path, "/proc/self/task/%ld/syscall", thread);
    FILE *file = fopen(path, "re");
    if (!file)
        return true; /* it has ended */
    char *at = fgets(text, sizeof text, file);
    fclose(file);
    if (!at || strtol(at, &at, 10) != SYS_futex)
        return false;
    unsigned long long argument = 0;
    for (int i = 0; i < 4; i++)
        argument = strtoull(at, &at, 16);
    return argument == 0;
}

bool other_threads_are_blocked(void) {
    DIR *threads = opendir("/proc/self/task");
    if (!threads)
        return false;
    bool blocked = true;
    for (const struct dirent *entry; blocked && (entry = readdir(threads));) {
        long thread = strtol(entry->d_name, NULL, 10);
        blocked = thread == 0 || thread == gettid() || is_blocked(thread);
    }
    closedir(threads);
    return blocked;
}
