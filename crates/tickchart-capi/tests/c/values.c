// Values of every type, one at a time and in bulk, and the slots that they lie in.
#include <math.h>

#include "check.h"

static void typed_values_come_back(tickchart_chart chart, tickchart_instance turret) {
    uint8_t flag;
    int32_t number;
    double real;
    uint64_t entity;
    tickchart_vec2 aim = {1, 2};
    tickchart_vec3 position = {3, 4, 5};
    OK(tickchart_set_input_bool(turret, var_of(chart, "powered"), 200));
    OK(tickchart_set_input_int(turret, var_of(chart, "grid[1][2]"), -9));
    OK(tickchart_set_input_float(turret, var_of(chart, "range"), 2.5));
    OK(tickchart_set_input_entity(turret, var_of(chart, "target"), UINT64_MAX));
    OK(tickchart_set_input_vec2(turret, var_of(chart, "aim"), &aim));
    OK(tickchart_set_input_vec3(turret, var_of(chart, "position"), &position));
    OK(tickchart_set_input_float(turret, var_of(chart, "aim.x"), 6));
    OK(tickchart_set_input_float(turret, var_of(chart, "position.y"), 8));
    OK(tickchart_tick(turret, 0));
    OK(tickchart_get_output_bool(turret, var_of(chart, "powered"), &flag));
    OK(tickchart_get_output_int(turret, var_of(chart, "grid[1][2]"), &number));
    OK(tickchart_get_output_float(turret, var_of(chart, "range"), &real));
    OK(tickchart_get_output_entity(turret, var_of(chart, "target"), &entity));
    OK(tickchart_get_output_vec2(turret, var_of(chart, "aim"), &aim));
    OK(tickchart_get_output_vec3(turret, var_of(chart, "position"), &position));
    CHECK(flag == 1 && number == -9 && real == 2.5 && entity == UINT64_MAX);
    CHECK(aim.x == 6 && aim.y == 2 && position.x == 3 && position.y == 8 && position.z == 5);
    CHECK(read_var(turret, "grid[0][2]").as_int == 0);

    OK(hit(turret, 30));
    OK(tickchart_tick(turret, 0));
    CHECK(read_var(turret, "health").as_int == 70 && read_var(turret, "hit.at").as_vec3.z == 7);
    OK(tickchart_reset(turret));
    CHECK(read_var(turret, "health").as_int == 100 && read_var(turret, "range").as_float == 2.5);
}

static void strings_are_copied(tickchart_chart chart, tickchart_instance turret) {
    tickchart_var greeting = var_of(chart, "greeting");
    char text[8] = "alpha";
    tickchart_value value = {.type = TICKCHART_TYPE_STRING, .data.as_string = text};
    size_t length;
    OK(tickchart_set_input(turret, var_of(chart, "callsign"), &value));
    OK(tickchart_get_output_string(turret, greeting, NULL, 0, &length));
    CHECK(length == 6);
    OK(tickchart_get_output_string(turret, greeting, text, 7, NULL));
    CHECK(same(text, "grüß") && same(read_var(turret, "callsign").as_string, "alpha"));
    FAILS(TICKCHART_BUFFER_TOO_SMALL, "needs 7", tickchart_get_output_string(turret, greeting, text, 6, &length));
    CHECK(length == 6 && same(text, "grü"));
    FAILS(TICKCHART_BUFFER_TOO_SMALL, "needs 7", tickchart_get_output_string(turret, greeting, text, 0, &length));
    CHECK(same(text, "grü"));
}

static void slots_are_reused_from_the_lowest(tickchart_chart chart, tickchart_instance crowd[4]) {
    tickchart_instance found;
    uint32_t slot, instances, slots;
    OK(tickchart_destroy(crowd[2]));
    OK(tickchart_destroy(crowd[1]));
    crowd[1] = create(chart);
    OK(tickchart_get_slot(crowd[1], &slot));
    OK(tickchart_get_instance_count(chart, &instances));
    OK(tickchart_get_slot_count(chart, &slots));
    CHECK(slot == 1 && instances == 3 && slots == (vacated_slots() ? vacated_slots() : 4));
    OK(tickchart_get_instance_at(chart, 3, &found));
    CHECK(found.id == crowd[3].id);
    OK(tickchart_get_instance_at(chart, 2, &found));
    CHECK(found.id == 0);
}

// Slot 2 is empty.
static void bulk_values_convert(tickchart_chart chart, const tickchart_instance crowd[4]) {
    tickchart_var ammo = var_of(chart, "ammo");
    const double given[4] = {-2.9, 1e30, 5, NAN};
    unsigned char unaligned[1 + sizeof given];
    memcpy(unaligned + 1, given, sizeof given);
    OK(tickchart_write_inputs(chart, ammo, 0, 4, TICKCHART_F64, unaligned + 1, sizeof *given));
    int32_t ints[4] = {1, 1, 1, 1};
    OK(tickchart_read_outputs(chart, ammo, 0, 4, TICKCHART_I32, ints, sizeof *ints));
    CHECK(ints[0] == -2 && ints[1] == INT32_MAX && ints[2] == 0 && ints[3] == 0);
    uint8_t bytes[4] = {7, 7, 7, 7};
    OK(tickchart_read_outputs(chart, ammo, 0, 2, TICKCHART_U8, bytes, 2));
    CHECK(bytes[0] == 0 && bytes[1] == 7 && bytes[2] == 255 && bytes[3] == 7);

    const float position[3] = {1, 2, 3};
    const uint64_t targets[2] = {11, UINT64_MAX - 1};
    OK(tickchart_write_inputs(chart, var_of(chart, "position"), 1, 3, TICKCHART_F32, position, 0));
    OK(tickchart_write_inputs(chart, var_of(chart, "target"), 0, 2, TICKCHART_U64, targets, sizeof *targets));
    CHECK(read_var(crowd[3], "position").as_vec3.z == 3 && read_var(crowd[0], "position").as_vec3.z == 0);
    CHECK(read_var(crowd[1], "target").as_entity == targets[1]);
}

int main(void) {
    tickchart_chart chart = load(CHARTS "turret.sctx");
    tickchart_instance crowd[4];
    for (int slot = 0; slot < 4; slot++) {
        crowd[slot] = create(chart);
    }
    typed_values_come_back(chart, crowd[0]);
    strings_are_copied(chart, crowd[0]);
    slots_are_reused_from_the_lowest(chart, crowd);
    bulk_values_convert(chart, crowd);
    OK(tickchart_unload(chart));
    return 0;
}
