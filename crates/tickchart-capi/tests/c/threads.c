// Eight threads that load, create, tick, reload and unload at once, on charts of their own and on each other's.
#include <pthread.h>

#include "check.h"

enum { THREADS = 8, SHARED = 3, ROUNDS = 12, CROWD = 10 };

static const char *const VERSIONS[] = {
    "scchart Counter { output int n  initial state A { during do n++ } }",
    "scchart Counter { output string word = \"new\"  output int n  during do n++  initial state B  state A }",
};

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static tickchart_chart table[SHARED];

static tickchart_chart load_counter(void) {
    tickchart_chart chart;
    OK(tickchart_load_memory("counter.sctx", VERSIONS[0], strlen(VERSIONS[0]), NULL, &chart));
    return chart;
}

static tickchart_status reload(tickchart_chart chart, int version) {
    return tickchart_reload_memory(chart, "counter.sctx", VERSIONS[version], strlen(VERSIONS[version]), NULL);
}

// Gives a shared chart, and puts `replacement` in its place unless that is NULL.
static tickchart_chart look_up(int index, const tickchart_chart *replacement) {
    pthread_mutex_lock(&table_lock);
    tickchart_chart chart = table[index % SHARED];
    if (replacement) {
        table[index % SHARED] = *replacement;
    }
    pthread_mutex_unlock(&table_lock);
    return chart;
}

static int worked_or_was_unloaded(tickchart_status status) {
    return status == TICKCHART_OK || status == TICKCHART_INVALID_CHART || status == TICKCHART_INVALID_INSTANCE;
}

static void meddle(int turn) {
    tickchart_chart shared = look_up(turn, NULL);
    for (int i = 0; i < CROWD; i++) {
        tickchart_instance instance;
        CHECK(worked_or_was_unloaded(tickchart_create(shared, &instance)));
        CHECK(worked_or_was_unloaded(tickchart_tick_all(shared, 0.1)));
        CHECK(worked_or_was_unloaded(i % 2 ? tickchart_destroy(instance) : tickchart_tick(instance, 0.1)));
    }
    if (turn % 4 == 0) {
        tickchart_chart fresh = load_counter();
        OK(tickchart_unload(look_up(turn, &fresh)));
    } else {
        CHECK(worked_or_was_unloaded(reload(shared, turn % 2)));
    }
}

static void *work(void *number) {
    tickchart_chart own = load_counter();
    tickchart_instance counter = create(own);
    OK(tickchart_tick(counter, 0.1));
    for (int round = 1; round <= ROUNDS; round++) {
        meddle(*(int *)number + round);
        OK(reload(own, 0));
        OK(tickchart_tick_all(own, 0.1));
        CHECK(read_var(counter, "n").as_int == round);
    }
    OK(tickchart_unload(own));
    CHECK(tickchart_tick(counter, 0.1) == TICKCHART_INVALID_INSTANCE);
    return NULL;
}

int main(void) {
    pthread_t threads[THREADS];
    int numbers[THREADS];
    for (int i = 0; i < SHARED; i++) {
        table[i] = load_counter();
    }
    for (int i = 0; i < THREADS; i++) {
        numbers[i] = i;
        CHECK(pthread_create(&threads[i], NULL, work, &numbers[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++) {
        CHECK(pthread_join(threads[i], NULL) == 0);
    }
    for (int i = 0; i < SHARED; i++) {
        OK(tickchart_unload(table[i]));
    }
    return 0;
}
