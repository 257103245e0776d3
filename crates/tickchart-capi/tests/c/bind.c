// A chart calls the game during its tick.
#include "check.h"

typedef struct {
    tickchart_chart own;
    tickchart_instance turret;
    int calls;
} World;

static void can_see(void *context, tickchart_call *call) {
    World *world = context;
    world->calls++;
    CHECK(call->argument_count == 1 && call->result.type == TICKCHART_TYPE_BOOL && call->user_value == 5);
    call->result.data.as_bool = call->arguments[0].data.as_entity == 42;
    FAILS(TICKCHART_BUSY, "never waits", tickchart_destroy(call->instance));
    FAILS(TICKCHART_BUSY, "never waits", tickchart_unload(world->own));
    OK(tickchart_tick(world->turret, 0));
}

static void name_of(void *context, tickchart_call *call) {
    call->result.data.as_string = context;
}

static void tally(void *context, tickchart_call *call) {
    (void)context;
    CHECK(call->argument_count == 2 && call->result.type == TICKCHART_TYPE_NONE);
    call->arguments[1].data.as_int += 10 * call->arguments[0].data.as_int;
}

static void wrong_type(void *context, tickchart_call *call) {
    (void)context;
    call->result.type = TICKCHART_TYPE_INT;
}

int main(void) {
    tickchart_chart other = load(CHARTS "turret.sctx"), chart = load(CHARTS "scout.sctx");
    tickchart_instance scout = create(chart);
    World world = {chart, create(other), 0};
    char name[] = "Ada", not_text[] = "\xff";
    OK(tickchart_set_user_value(scout, 5));
    FAILS(TICKCHART_UNBOUND_FUNCTION, "`canSee`, `nameOf`", tickchart_tick(scout, 0));
    FAILS(TICKCHART_UNKNOWN_NAME, "did you mean `canSee`", tickchart_bind(chart, "cansee", can_see, &world));
    OK(tickchart_bind(chart, "canSee", wrong_type, NULL));
    OK(tickchart_bind(chart, "nameOf", name_of, name));
    OK(tickchart_bind(chart, "tally", tally, NULL));
    OK(tickchart_tick(scout, 0));
    FAILS(TICKCHART_WRONG_TYPE, "`canSee`", tickchart_tick(scout, 0));

    OK(tickchart_bind(chart, "canSee", can_see, &world));
    OK(tickchart_tick_all(chart, 0));
    CHECK(world.calls == 1 && is_in(scout, "Looking") && is_in(world.turret, "Alive"));
    OK(tickchart_set_input_entity(scout, var_of(chart, "target"), 42));
    OK(tickchart_tick_all(chart, 0));
    OK(tickchart_tick_all(chart, 0));
    CHECK(world.calls == 2 && is_in(scout, "Found") && same(read_var(scout, "seen").as_string, "Ada"));
    CHECK(read_var(scout, "counts[1]").as_int == 12);

    OK(tickchart_bind(chart, "nameOf", name_of, not_text));
    OK(tickchart_force(scout, state_of(chart, "Looking")));
    FAILS(TICKCHART_INVALID_UTF8, "`nameOf`", tickchart_tick(scout, 0));
    CHECK(is_in(scout, "Found"));
    OK(tickchart_unbind(chart, "nameOf"));
    FAILS(TICKCHART_UNBOUND_FUNCTION, "`nameOf`", tickchart_tick(scout, 0));
    OK(tickchart_unload(chart));
    OK(tickchart_unload(other));
    return 0;
}
