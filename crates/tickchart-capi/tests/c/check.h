// What the C and C++ tests share. They run in the repository's root.
#ifndef CHECK_H
#define CHECK_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tickchart.h"

#define CHARTS "crates/tickchart-capi/tests/charts/"

static inline void check(int holds, const char *condition, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: failed: %s\nlast error: %s\n", file, line, condition, tickchart_last_error());
        exit(1);
    }
}

static inline int same(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

#define CHECK(condition) check(!!(condition), #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == TICKCHART_OK)
#define FAILS(status, words, call) CHECK((call) == (status) && strstr(tickchart_last_error(), words))

static inline tickchart_chart load(const char *path) {
    tickchart_chart chart;
    OK(tickchart_load_file(path, NULL, &chart));
    return chart;
}

// The slots that each chart has had before a test's first instance. The tests run with several such numbers.
static inline uint32_t vacated_slots(void) {
    const char *slots = getenv("VACATED_SLOTS");
    return slots ? (uint32_t)atoi(slots) : 0;
}

static inline tickchart_instance create(tickchart_chart chart) {
    tickchart_instance instance;
    uint32_t slots;
    if (vacated_slots() > 0 && tickchart_get_slot_count(chart, &slots) == TICKCHART_OK && slots == 0) {
        for (; slots < vacated_slots(); slots++) {
            OK(tickchart_create(chart, &instance));
        }
        while (slots > 0) {
            OK(tickchart_get_instance_at(chart, --slots, &instance));
            OK(tickchart_destroy(instance));
        }
    }
    OK(tickchart_create(chart, &instance));
    return instance;
}

static inline tickchart_var var_of(tickchart_chart chart, const char *name) {
    tickchart_var var;
    OK(tickchart_find_var(chart, name, &var));
    return var;
}

static inline tickchart_state state_of(tickchart_chart chart, const char *name) {
    tickchart_state state;
    OK(tickchart_find_state(chart, name, &state));
    return state;
}

static inline tickchart_signal signal_of(tickchart_chart chart, const char *name) {
    tickchart_signal signal;
    OK(tickchart_find_signal(chart, name, &signal));
    return signal;
}

static inline tickchart_chart chart_of(tickchart_instance instance) {
    tickchart_chart chart;
    OK(tickchart_get_chart(instance, &chart));
    return chart;
}

static inline tickchart_data read_var(tickchart_instance instance, const char *name) {
    tickchart_value value;
    OK(tickchart_get_output(instance, var_of(chart_of(instance), name), &value));
    return value.data;
}

static inline int is_in(tickchart_instance instance, const char *state) {
    uint8_t is_active;
    OK(tickchart_is_active(instance, state_of(chart_of(instance), state), &is_active));
    return is_active;
}

static inline void power(tickchart_instance turret, uint8_t is_powered) {
    OK(tickchart_set_input_bool(turret, var_of(chart_of(turret), "powered"), is_powered));
}

static inline tickchart_status hit(tickchart_instance turret, int32_t damage) {
    tickchart_value payload[2];
    memset(payload, 0, sizeof payload);
    payload[0].type = TICKCHART_TYPE_INT;
    payload[0].data.as_int = damage;
    payload[1].type = TICKCHART_TYPE_VEC3;
    payload[1].data.as_vec3.z = 7;
    return tickchart_send(turret, signal_of(chart_of(turret), "hit"), payload, 2);
}

#endif
