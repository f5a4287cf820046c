#include "sim/engine/pool.h"

#include "sim/base/alloc.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>

struct Pool {
    pthread_mutex_t lock;
    pthread_cond_t posted, done;
    VEC(pthread_t) threads;
    PoolJob job;
    void *context;
    u32 next_index, count, unfinished;
    bool closing;
};

static void *serve(void *argument) {
    Pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        if (pool->next_index >= pool->count) {
            pthread_cond_wait(&pool->posted, &pool->lock);
            continue;
        }
        u32 index = pool->next_index++;
        pthread_mutex_unlock(&pool->lock);
        pool->job(pool->context, index);
        pthread_mutex_lock(&pool->lock);
        if (--pool->unfinished == 0)
            pthread_cond_signal(&pool->done);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

Pool *pool_create(void) {
    Pool *pool = NEW(Pool);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->posted, NULL);
    pthread_cond_init(&pool->done, NULL);
    return pool;
}

void pool_destroy(Pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->posted);
    pthread_mutex_unlock(&pool->lock);
    FOR_EACH(thread, &pool->threads)
        pthread_join(*thread, NULL);
    VEC_FREE(&pool->threads);
    pthread_mutex_destroy(&pool->lock);
    pthread_cond_destroy(&pool->posted);
    pthread_cond_destroy(&pool->done);
    free(pool);
}

/* The simulated program's signals are for its own threads. */
static void add_threads(Pool *pool, u32 wanted) {
    sigset_t all, callers;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    pthread_t thread;
    while (pool->threads.count < wanted && pthread_create(&thread, NULL, serve, pool) == 0)
        VEC_PUSH(&pool->threads, thread);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
}

void pool_start(Pool *pool, u32 count, PoolJob job, void *context) {
    if (pool->threads.count < count - 1)
        add_threads(pool, count - 1);
    pthread_mutex_lock(&pool->lock);
    pool->job = job;
    pool->context = context;
    pool->next_index = 1;
    pool->count = MIN(count, pool->threads.count + 1);
    pool->unfinished = pool->count - 1;
    pthread_cond_broadcast(&pool->posted);
    pthread_mutex_unlock(&pool->lock);
}

void pool_wait(Pool *pool) {
    pthread_mutex_lock(&pool->lock);
    while (pool->unfinished)
        pthread_cond_wait(&pool->done, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

u32 available_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (u32)CPU_COUNT(&cores) : 1;
}
