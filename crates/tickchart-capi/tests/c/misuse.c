// Each misuse gives its own status and a message.
#include <math.h>

#include "check.h"

static void statuses_keep_their_numbers(void) {
    const tickchart_status in_order[] = {TICKCHART_OK,
                                         TICKCHART_NULL_POINTER,
                                         TICKCHART_INVALID_CHART,
                                         TICKCHART_INVALID_INSTANCE,
                                         TICKCHART_INVALID_ID,
                                         TICKCHART_INVALID_ARGUMENT,
                                         TICKCHART_INVALID_UTF8,
                                         TICKCHART_UNKNOWN_NAME,
                                         TICKCHART_WRONG_TYPE,
                                         TICKCHART_NOT_AN_INPUT,
                                         TICKCHART_OUT_OF_RANGE,
                                         TICKCHART_STRING_TOO_LONG,
                                         TICKCHART_BUFFER_TOO_SMALL,
                                         TICKCHART_BUSY,
                                         TICKCHART_IO_ERROR,
                                         TICKCHART_COMPILE_ERROR,
                                         TICKCHART_INVALID_PROGRAM,
                                         TICKCHART_UNSUPPORTED,
                                         TICKCHART_UNBOUND_FUNCTION,
                                         TICKCHART_INVALID_SNAPSHOT,
                                         TICKCHART_OUT_OF_MEMORY,
                                         TICKCHART_INTERNAL_ERROR};
    for (size_t number = 0; number < sizeof in_order / sizeof *in_order; number++) {
        CHECK(in_order[number] == (tickchart_status)number);
    }
    CHECK(tickchart_abi_version() == TICKCHART_ABI_VERSION);
    CHECK(same(tickchart_last_error(), ""));
}

static void handles_are_checked(void) {
    tickchart_chart chart = load(CHARTS "turret.sctx");
    tickchart_instance first = create(chart), out = first;
    FAILS(TICKCHART_INVALID_CHART, "it is 0", tickchart_create((tickchart_chart){0}, &out));
    CHECK(out.id == 0);
    FAILS(TICKCHART_INVALID_INSTANCE, "it is 0", tickchart_tick(out, 0));
    FAILS(TICKCHART_INVALID_CHART, "an instance", tickchart_unload((tickchart_chart){first.id}));
    FAILS(TICKCHART_INVALID_INSTANCE, "a chart", tickchart_destroy((tickchart_instance){chart.id}));

    OK(tickchart_destroy(first));
    tickchart_instance second = create(chart);
    FAILS(TICKCHART_INVALID_INSTANCE, "destroyed", tickchart_destroy(first));
    OK(tickchart_unload(chart));
    FAILS(TICKCHART_INVALID_CHART, "unloaded", tickchart_unload(chart));

    // The next chart takes the place of the last, and its instances the same slots.
    tickchart_chart next = load(CHARTS "turret.sctx");
    tickchart_instance third = create(next);
    FAILS(TICKCHART_INVALID_CHART, "unloaded", tickchart_tick_all(chart, 0));
    FAILS(TICKCHART_INVALID_INSTANCE, "unloaded", tickchart_reset(first));
    FAILS(TICKCHART_INVALID_INSTANCE, "unloaded", tickchart_reset(second));
    OK(tickchart_reset(third));
    OK(tickchart_unload(next));
}

static void null_pointers_are_named(tickchart_chart chart, tickchart_instance turret) {
    tickchart_var var, ammo = var_of(chart, "ammo"), callsign = var_of(chart, "callsign");
    const tickchart_event *events;
    char text[8];
    FAILS(TICKCHART_NULL_POINTER, "`path`", tickchart_load_file(NULL, NULL, &(tickchart_chart){0}));
    FAILS(TICKCHART_NULL_POINTER, "`out`", tickchart_load_file(CHARTS "turret.sctx", NULL, NULL));
    FAILS(TICKCHART_NULL_POINTER, "`data`", tickchart_load_memory("a.sctx", NULL, 1, NULL, &(tickchart_chart){0}));
    FAILS(TICKCHART_NULL_POINTER, "`out`", tickchart_create(chart, NULL));
    FAILS(TICKCHART_NULL_POINTER, "`name`", tickchart_find_var(chart, NULL, &var));
    FAILS(TICKCHART_NULL_POINTER, "`out`", tickchart_get_output_int(turret, ammo, NULL));
    FAILS(TICKCHART_NULL_POINTER, "`value`", tickchart_set_input(turret, ammo, NULL));
    FAILS(TICKCHART_NULL_POINTER, "`value`", tickchart_set_input_string(turret, callsign, NULL));
    FAILS(TICKCHART_NULL_POINTER, "`buffer`", tickchart_get_output_string(turret, callsign, NULL, sizeof text, NULL));
    FAILS(TICKCHART_NULL_POINTER, "`length`", tickchart_get_output_string(turret, callsign, NULL, 0, NULL));
    FAILS(TICKCHART_NULL_POINTER, "`data`", tickchart_write_inputs(chart, ammo, 0, 1, TICKCHART_I32, NULL, 4));
    FAILS(TICKCHART_NULL_POINTER, "`data`", tickchart_read_outputs(chart, ammo, 0, 1, TICKCHART_I32, NULL, 4));
    FAILS(TICKCHART_NULL_POINTER, "`payload`", tickchart_send(turret, signal_of(chart, "hit"), NULL, 2));
    FAILS(TICKCHART_NULL_POINTER, "`count`", tickchart_get_events(chart, &events, NULL));
    FAILS(TICKCHART_NULL_POINTER, "`function`", tickchart_bind(chart, "shake", NULL, NULL));

    uint32_t count;
    OK(tickchart_get_instance_count(chart, &count));
    CHECK(count == 2);
}

static void names_and_types_are_checked(tickchart_chart chart, tickchart_instance turret) {
    tickchart_var var, ammo = var_of(chart, "ammo"), callsign = var_of(chart, "callsign");
    tickchart_value untyped = {0};
    uint8_t flag;
    char long_text[300] = {0};
    memset(long_text, 'x', sizeof long_text - 1);
    FAILS(TICKCHART_UNKNOWN_NAME, "did you mean `ammo`", tickchart_find_var(chart, "amno", &var));
    FAILS(TICKCHART_INVALID_UTF8, "from byte 1", tickchart_find_var(chart, "a\xff", &var));
    FAILS(TICKCHART_INVALID_UTF8, "`value`", tickchart_set_input_string(turret, callsign, "\xc3"));
    FAILS(TICKCHART_STRING_TOO_LONG, "299 bytes", tickchart_set_input_string(turret, callsign, long_text));
    FAILS(TICKCHART_INVALID_ID, "variable", tickchart_set_input_int(turret, 0, 1));
    FAILS(TICKCHART_INVALID_ID, "variable", tickchart_set_input_int(turret, UINT32_MAX, 1));
    FAILS(TICKCHART_INVALID_ID, "state", tickchart_is_active(turret, 0, &flag));
    FAILS(TICKCHART_INVALID_ID, "signal", tickchart_send(turret, 99, NULL, 0));
    FAILS(TICKCHART_WRONG_TYPE, "`ammo`", tickchart_set_input_float(turret, ammo, 1));
    FAILS(TICKCHART_WRONG_TYPE, "tickchart_get_output_int", tickchart_get_output_bool(turret, ammo, &flag));
    FAILS(TICKCHART_WRONG_TYPE, "array", tickchart_set_input_int(turret, var_of(chart, "grid"), 1));
    FAILS(TICKCHART_WRONG_TYPE, "carries 2", tickchart_send(turret, signal_of(chart, "hit"), NULL, 0));
    FAILS(TICKCHART_INVALID_ARGUMENT, "`type`", tickchart_set_input(turret, ammo, &untyped));
    FAILS(TICKCHART_NOT_AN_INPUT, "`health`", tickchart_set_input_int(turret, var_of(chart, "health"), 1));
    FAILS(TICKCHART_NOT_AN_INPUT, "`fired`", tickchart_send(turret, signal_of(chart, "fired"), NULL, 0));
    FAILS(TICKCHART_OUT_OF_RANGE, "from 1 to 50", tickchart_set_input_float(turret, var_of(chart, "range"), 51));
    FAILS(TICKCHART_OUT_OF_RANGE, "grid[2][3]", tickchart_find_var(chart, "grid[2][0]", &var));
    FAILS(TICKCHART_INVALID_ARGUMENT, "delta time", tickchart_tick(turret, -1));
    FAILS(TICKCHART_INVALID_ARGUMENT, "delta time", tickchart_tick_all(chart, NAN));
    FAILS(TICKCHART_INVALID_ARGUMENT, "`kinds`", tickchart_subscribe(chart, 1U << 31, NULL, 0));
}

static void spans_are_checked(tickchart_chart chart) {
    tickchart_var ammo = var_of(chart, "ammo");
    tickchart_instance instance;
    int32_t data[2] = {0};
    FAILS(TICKCHART_OUT_OF_RANGE, "beyond", tickchart_write_inputs(chart, ammo, 1, 2, TICKCHART_I32, data, 4));
    FAILS(TICKCHART_OUT_OF_RANGE, "beyond", tickchart_read_outputs(chart, ammo, UINT32_MAX, 2, TICKCHART_I32, data, 4));
    FAILS(TICKCHART_OUT_OF_RANGE, "beyond", tickchart_get_instance_at(chart, 2, &instance));
    FAILS(TICKCHART_INVALID_ARGUMENT, "apart",
          tickchart_write_inputs(chart, ammo, 0, 2, TICKCHART_I32, data, SIZE_MAX));
    FAILS(TICKCHART_INVALID_ARGUMENT, "apart",
          tickchart_read_outputs(chart, ammo, 0, 2, TICKCHART_U8, data, SIZE_MAX - 3));
    FAILS(TICKCHART_INVALID_ARGUMENT, "overlap", tickchart_read_outputs(chart, ammo, 0, 2, TICKCHART_I32, data, 0));
    FAILS(TICKCHART_INVALID_ARGUMENT, "`element`", tickchart_read_outputs(chart, ammo, 0, 2, 0, data, 4));
    FAILS(TICKCHART_WRONG_TYPE, "string",
          tickchart_read_outputs(chart, var_of(chart, "greeting"), 0, 2, TICKCHART_U8, data, 4));
    OK(tickchart_write_inputs(chart, ammo, 2, 0, TICKCHART_I32, NULL, 4));
}

int main(void) {
    statuses_keep_their_numbers();
    handles_are_checked();
    tickchart_chart chart = load(CHARTS "turret.sctx");
    tickchart_instance turret = create(chart);
    create(chart);
    null_pointers_are_named(chart, turret);
    names_and_types_are_checked(chart, turret);
    spans_are_checked(chart);
    OK(tickchart_unload(chart));
    return 0;
}
