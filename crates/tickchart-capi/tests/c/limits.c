// Both sides of the limits that docs/limits.md gives for a running chart, within 2 GiB and a minute of CPU time.
#include <sys/resource.h>

#include "check.h"

static tickchart_status load_text(const char *text, tickchart_load_options options, tickchart_chart *chart) {
    options.size = sizeof options;
    return tickchart_load_memory("limit.sctx", text, strlen(text), &options, chart);
}

static void instances_of_one_chart(void) {
    tickchart_chart chart;
    tickchart_instance instance;
    OK(load_text("scchart Empty {}", (tickchart_load_options){0}, &chart));
    for (int i = 0; i < 16777216; i++) {
        instance = create(chart);
    }
    CHECK(tickchart_create(chart, &(tickchart_instance){0}) == TICKCHART_OUT_OF_MEMORY);
    OK(tickchart_destroy(instance));
    OK(tickchart_tick(create(chart), 0));
    OK(tickchart_unload(chart));
}

static void charts_loaded_at_once(void) {
    static tickchart_chart charts[16384];
    const char text[] = "[STATE_0]\nSTATE = A";
    for (int i = 0; i < 16384; i++) {
        OK(tickchart_load_memory("a.fsm", text, strlen(text), NULL, &charts[i]));
    }
    FAILS(TICKCHART_OUT_OF_MEMORY, "at most 16384 charts",
          tickchart_load_memory("a.fsm", text, strlen(text), NULL, &(tickchart_chart){0}));
    for (int i = 0; i < 16384; i++) {
        OK(tickchart_unload(charts[i]));
    }
    OK(tickchart_unload(load(CHARTS "scout.sctx")));
}

static void bytes_in_a_string(uint32_t option, size_t capacity) {
    static char text[1048576 + 2];
    tickchart_chart chart;
    OK(load_text("scchart C { input string name }", (tickchart_load_options){.string_capacity = option}, &chart));
    tickchart_instance instance = create(chart);
    memset(text, 'a', capacity + 1);
    CHECK(tickchart_set_input_string(instance, var_of(chart, "name"), text) == TICKCHART_STRING_TOO_LONG);
    OK(tickchart_set_input_string(instance, var_of(chart, "name"), text + 1));
    OK(tickchart_tick(instance, 0));
    CHECK(same(read_var(instance, "name").as_string, text + 1));
    OK(tickchart_unload(chart));
}

// Ticks a chart whose input `count` says how much to do, and gives the kind of its last event, or 0.
static tickchart_event_kind last_event(const char *text, int32_t count) {
    tickchart_chart chart;
    const tickchart_event *events;
    size_t length;
    OK(load_text(text, (tickchart_load_options){0}, &chart));
    tickchart_instance instance = create(chart);
    OK(tickchart_set_input_int(instance, var_of(chart, "count"), count));
    OK(tickchart_tick(instance, 0));
    OK(tickchart_get_events(chart, &events, &length));
    tickchart_event_kind kind = length ? events[length - 1].kind : 0;
    OK(tickchart_unload(chart));
    return kind;
}

#define LOOP(body)                                                                                                     \
    "scchart C { input int count  output int n  extern void ping()"                                                    \
    "  method work() { while (n < count) { n++; " body " } }  entry do work() }"

int main(void) {
    tickchart_chart chart;
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){2U << 30, 2U << 30}) == 0);
    CHECK(setrlimit(RLIMIT_CPU, &(struct rlimit){60, 60}) == 0);
    instances_of_one_chart();
    charts_loaded_at_once();

    bytes_in_a_string(0, 256);
    bytes_in_a_string(1048576, 1048576);
    FAILS(TICKCHART_INVALID_ARGUMENT, "more than 1 MiB",
          load_text("scchart C {}", (tickchart_load_options){.string_capacity = 1048577}, &chart));

    // Leaving the loop takes a pass too.
    CHECK(last_event(LOOP(""), 100000 - 1) == 0);
    CHECK(last_event(LOOP(""), 100000) == TICKCHART_EVENT_FAULT);
    CHECK(last_event(LOOP("ping()"), 4096) == TICKCHART_EVENT_CALL);
    CHECK(last_event(LOOP("ping()"), 4097) == TICKCHART_EVENT_OVERFLOW);
    return 0;
}
