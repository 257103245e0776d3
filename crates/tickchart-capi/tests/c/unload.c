// An editor opens the library, uses it and closes it, again and again. No thread stays, and nothing stays mapped.
#include <dirent.h>
#include <dlfcn.h>
#include <poll.h>
#include <pthread.h>

#include "check.h"

#ifndef LIBRARY
#define LIBRARY "libtickchart.so"
#endif

// Looks up a function with the type that the header gives it.
#define FIND(library, name)                                                                                            \
    __typeof__ (&tickchart_##name)(name);                                                                              \
    *(void **)&(name) = dlsym(library, "tickchart_" #name);                                                            \
    CHECK(name)

// The checks print this, and the library is not linked.
const char *tickchart_last_error(void) {
    return "unknown";
}

static int thread_count(void) {
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;
    CHECK(tasks);
    for (const struct dirent *task; (task = readdir(tasks)) != NULL;) {
        count += task->d_name[0] != '.';
    }
    closedir(tasks);
    return count;
}

// The system lists a thread for a moment after it was joined.
static int settles_at(int threads) {
    for (int wait = 0; wait < 500 && thread_count() != threads; wait++) {
        poll(NULL, 0, 10);
    }
    return thread_count() == threads;
}

static void *use(void *library) {
    FIND(library, load_file);
    FIND(library, tick_all);
    FIND(library, unload);
    FIND(library, debugger_start);
    FIND(library, debugger_stop);
    char address[TICKCHART_DEBUGGER_ADDRESS_CAPACITY];
    tickchart_chart chart;
    OK(load_file(CHARTS "turret.sctx", NULL, &chart));
    OK(tick_all(chart, 0.1));
    CHECK(settles_at(2));
    OK(debugger_start(0, address, sizeof address, NULL));
    CHECK(settles_at(3));
    OK(debugger_stop());
    OK(unload(chart));
    CHECK(tick_all(chart, 0.1) == TICKCHART_INVALID_CHART);
    return NULL;
}

int main(void) {
    for (int round = 0; round < 3; round++) {
        void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
        pthread_t worker;
        CHECK(library);
        CHECK(pthread_create(&worker, NULL, use, library) == 0 && pthread_join(worker, NULL) == 0);
        CHECK(dlclose(library) == 0);
        CHECK(settles_at(1));
        CHECK(!dlopen(LIBRARY, RTLD_NOW | RTLD_NOLOAD));
    }
    return 0;
}
