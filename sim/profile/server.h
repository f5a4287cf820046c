/* Something that works off one cycle of its queue in each cycle: a scheduler, a pipe, a port, a slice, DRAM. */
#pragma once

#include "sim/base/types.h"

/* It keeps a backlog and no time at which it is free, so that work may come slightly out of order. */
typedef struct {
    f64 time, backlog;
} Server;

/* How long work that comes now must wait. */
ALWAYS_INLINE f64 server_wait(Server *server, f64 now) {
    f64 left = server->backlog - MAX(now - server->time, 0);
    server->time = MAX(server->time, now);
    return server->backlog = MAX(left, 0);
}

/* Likewise, and adds the work. */
ALWAYS_INLINE f64 server_take(Server *server, f64 now, f64 cycles) {
    f64 wait = server_wait(server, now);
    server->backlog += cycles;
    return wait;
}
