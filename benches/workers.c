#include "workers.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_t handles[MOST_THREADS];
static uint32_t thread_count = 1;
static void (*current_job)(void *context, uint32_t thread);
static void *current_context;
static atomic_uint rounds, busy;

static void *work(void *thread) {
    for (unsigned seen = 0;; seen++) {
        while (rounds == seen) {
        }
        if (!current_job) {
            return NULL;
        }
        current_job(current_context, (uint32_t)(uintptr_t)thread);
        busy--;
    }
}

void workers_start(uint32_t threads) {
    for (; thread_count < threads; thread_count++) {
        if (pthread_create(&handles[thread_count], NULL, work, (void *)(uintptr_t)thread_count) != 0) {
            fprintf(stderr, "cannot start a thread\n");
            exit(1);
        }
    }
}

void workers_run(void (*job)(void *context, uint32_t thread), void *context) {
    current_job = job;
    current_context = context;
    busy = thread_count - 1;
    rounds++;
    job(context, 0);
    while (busy != 0) {
    }
}

void workers_stop(void) {
    current_job = NULL;
    rounds++;
    for (; thread_count > 1; thread_count--) {
        pthread_join(handles[thread_count - 1], NULL);
    }
}
