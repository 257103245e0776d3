// A crowd is fed from structs, and its tick is split into jobs.
#include "check.h"

enum { SCOUTS = 2500 };

typedef struct {
    uint64_t target;
    int32_t count;
    int32_t untouched;
} Actor;

static Actor actors[SCOUTS + 1];

static void can_see(void *context, tickchart_call *call) {
    const tickchart_chart *chart = context;
    call->result.data.as_bool = call->arguments[0].data.as_entity % 2;
    if (call->arguments[0].data.as_entity == SCOUTS - 1) {
        FAILS(TICKCHART_BUSY, "", tickchart_destroy(call->instance));
        FAILS(TICKCHART_BUSY, "never waits", tickchart_end_tick(*chart));
        FAILS(TICKCHART_BUSY, "never waits", tickchart_run_job(*chart, 0));
    }
}

static void name_of(void *context, tickchart_call *call) {
    call->result.data.as_string = context;
}

static void tally(void *context, tickchart_call *call) {
    (void)context;
    call->arguments[1].data.as_int += 10;
}

static void check_counts(int32_t of_odd) {
    for (int slot = 0; slot < SCOUTS; slot++) {
        CHECK(actors[slot].count == (slot % 2 ? of_odd : 2) && actors[slot].untouched == -1);
    }
    CHECK(actors[SCOUTS].count == 0);
}

int main(void) {
    tickchart_chart chart = load(CHARTS "scout.sctx");
    tickchart_instance last = {0};
    tickchart_field fields[] = {
        {var_of(chart, "target"), TICKCHART_FIELD_INPUT, TICKCHART_U64, offsetof(Actor, target)},
        {var_of(chart, "counts[1]"), 0, TICKCHART_I32, offsetof(Actor, count)},
    };
    char name[] = "Ada";
    uint32_t jobs;
    for (int slot = 0; slot < SCOUTS; slot++) {
        last = create(chart);
        actors[slot] = (Actor){(uint64_t)slot, 0, -1};
    }
    FAILS(TICKCHART_INVALID_ARGUMENT, "direction", tickchart_bind_fields(chart, fields, 2, sizeof(Actor)));
    fields[1].direction = TICKCHART_FIELD_CHANGED_OUTPUT;
    OK(tickchart_bind_fields(chart, fields, 2, sizeof(Actor)));
    FAILS(TICKCHART_UNBOUND_FUNCTION, "canSee", tickchart_begin_tick(chart, 0, 8, &jobs));
    OK(tickchart_bind_thread_safe(chart, "canSee", can_see, &chart));
    OK(tickchart_bind_thread_safe(chart, "nameOf", name_of, name));
    OK(tickchart_bind_thread_safe(chart, "tally", tally, NULL));
    FAILS(TICKCHART_NULL_POINTER, "structs", tickchart_tick_fields(chart, 0, NULL, SCOUTS));
    FAILS(TICKCHART_INVALID_ARGUMENT, "too few", tickchart_tick_fields(chart, 0, actors, SCOUTS - 1));
    OK(tickchart_tick_fields(chart, 0, actors, SCOUTS + 1));
    check_counts(2);

    FAILS(TICKCHART_INVALID_ARGUMENT, "in no tick", tickchart_run_job(chart, 0));
    FAILS(TICKCHART_INVALID_ARGUMENT, "in no tick", tickchart_end_tick(chart));
    OK(tickchart_begin_tick(chart, 0, 8, &jobs));
    CHECK(jobs == 3);
    FAILS(TICKCHART_BUSY, "tickchart_end_tick", tickchart_reset(last));
    FAILS(TICKCHART_BUSY, "tickchart_end_tick", tickchart_unload(chart));
    FAILS(TICKCHART_BUSY, "tickchart_end_tick", tickchart_begin_tick(chart, 0, 8, &jobs));
    FAILS(TICKCHART_OUT_OF_RANGE, "job 3", tickchart_run_job(chart, 3));
    OK(tickchart_run_job(chart, 2));
    OK(tickchart_end_tick(chart));
    OK(tickchart_read_fields(chart, actors, SCOUTS));
    check_counts(12);

    OK(tickchart_bind(chart, "tally", tally, NULL));
    OK(tickchart_begin_tick(chart, 0, 8, &jobs));
    CHECK(jobs == 0);
    OK(tickchart_end_tick(chart));
    OK(tickchart_unload(chart));
    FAILS(TICKCHART_INVALID_CHART, "unloaded", tickchart_run_job(chart, 0));
    FAILS(TICKCHART_INVALID_CHART, "unloaded", tickchart_end_tick(chart));
    return 0;
}
