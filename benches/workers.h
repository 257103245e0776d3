// A job system like an engine's: threads that are awake when the work comes.
#ifndef WORKERS_H
#define WORKERS_H

#include <stdint.h>

enum { MOST_THREADS = 64 };

// `threads` counts the caller's.
void workers_start(uint32_t threads);
// Runs `job` once on each thread, with that thread's number, and waits.
void workers_run(void (*job)(void *context, uint32_t thread), void *context);
void workers_stop(void);

#endif
