// Checkpoints, snapshots, saves, hot reload and recording.
#include "check.h"

static const char BEFORE[] =
    "scchart Lamp { input signal dim, flip  input entity owner  input int watts  output int flips\n"
    "  initial state Off  if flip do flips++ go to On  state On }";
static const char AFTER[] = "scchart Lamp { input signal mend, flip  output int flips  input entity owner\n"
                            "  state Broken  initial state Off  if flip do flips += 10 go to Broken }";

static tickchart_chart load_lamp(const char *text) {
    tickchart_chart chart;
    OK(tickchart_load_memory("lamp.sctx", text, strlen(text), NULL, &chart));
    return chart;
}

static void flip(tickchart_instance lamp) {
    OK(tickchart_start(lamp));
    OK(tickchart_send(lamp, signal_of(chart_of(lamp), "flip"), NULL, 0));
    OK(tickchart_tick(lamp, 0));
}

static uint64_t checksum(tickchart_chart chart) {
    uint64_t sum;
    OK(tickchart_checksum(chart, &sum));
    return sum;
}

static void a_restore_revives_the_handles_of_its_moment(tickchart_chart chart) {
    tickchart_instance early = create(chart);
    OK(tickchart_checkpoint(chart, 3));
    uint64_t then = checksum(chart);
    flip(early);
    OK(tickchart_destroy(early));
    tickchart_instance late = create(chart);
    OK(tickchart_restore(chart, 3));
    CHECK(checksum(chart) == then && read_var(early, "flips").as_int == 0);
    FAILS(TICKCHART_INVALID_INSTANCE, "destroyed", tickchart_reset(late));
    OK(tickchart_drop_checkpoint(chart, 3));
    FAILS(TICKCHART_INVALID_SNAPSHOT, "no checkpoint 3", tickchart_restore(chart, 3));
}

static void snapshots_move_between_charts(tickchart_chart chart) {
    tickchart_chart same_lamp = load_lamp(BEFORE), other_lamp = load_lamp(AFTER);
    tickchart_instance lamp = create(chart), copy;
    unsigned char bytes[4096];
    size_t length, asked;
    uint64_t sums[2];
    flip(lamp);
    OK(tickchart_snapshot(chart, NULL, 0, &asked));
    FAILS(TICKCHART_BUFFER_TOO_SMALL, "needs", tickchart_snapshot(chart, bytes, asked - 1, &length));
    OK(tickchart_snapshot(chart, bytes, sizeof bytes, &length));
    CHECK(length == asked && tickchart_restore_snapshot(same_lamp, bytes, length - 1) == TICKCHART_INVALID_SNAPSHOT);
    CHECK(tickchart_restore_snapshot(other_lamp, bytes, length) == TICKCHART_INVALID_SNAPSHOT);
    OK(tickchart_restore_snapshot(same_lamp, bytes, length));
    OK(tickchart_get_instance_at(same_lamp, 0, &copy));
    CHECK(checksum(same_lamp) == checksum(chart) && is_in(copy, "On"));

    copy = create(same_lamp);
    OK(tickchart_snapshot_instance(lamp, bytes, sizeof bytes, &length));
    OK(tickchart_restore_instance(copy, bytes, length));
    OK(tickchart_instance_checksum(lamp, &sums[0]));
    OK(tickchart_instance_checksum(copy, &sums[1]));
    CHECK(sums[0] == sums[1] && is_in(copy, "On"));
    OK(tickchart_unload(same_lamp));
    OK(tickchart_unload(other_lamp));
}

static int was_unmapped(tickchart_chart chart, tickchart_unmapped_kind kind, const char *name) {
    const tickchart_unmapped *list;
    size_t count, found = 0;
    OK(tickchart_get_unmapped(chart, &list, &count));
    for (size_t index = 0; index < count; index++) {
        found += list[index].kind == kind && strstr(list[index].key, name) && strstr(list[index].message, name);
    }
    return found == 1;
}

static uint64_t shift(void *context, uint64_t entity) {
    return entity + *(uint64_t *)context;
}

static void a_save_loads_into_an_edited_chart(tickchart_chart chart) {
    tickchart_chart edited = load_lamp(AFTER);
    tickchart_instance lamp = create(chart), heir = create(edited);
    unsigned char bytes[4096];
    size_t length;
    uint64_t offset = 100;
    OK(tickchart_set_input_entity(lamp, var_of(chart, "owner"), 5));
    flip(lamp);
    OK(tickchart_save(lamp, bytes, sizeof bytes, &length));
    CHECK(tickchart_load_save(heir, bytes, length / 2, NULL, NULL) == TICKCHART_INVALID_SNAPSHOT);
    FAILS(TICKCHART_SAVE_DOES_NOT_FIT, "@Was \"On\"", tickchart_load_save(heir, bytes, length, shift, &offset));
    CHECK(was_unmapped(edited, TICKCHART_UNMAPPED_STATE, "On") && read_var(heir, "flips").as_int == 0);
    FAILS(TICKCHART_INVALID_ARGUMENT, "flags", tickchart_load_save_as(heir, bytes, length, 64, NULL, NULL));
    OK(tickchart_load_save_as(heir, bytes, length, TICKCHART_SAVE_LOSSY, shift, &offset));
    CHECK(read_var(heir, "owner").as_entity == 105 && read_var(heir, "flips").as_int == 1 && is_in(heir, "Off"));
    CHECK(was_unmapped(edited, TICKCHART_UNMAPPED_STATE, "On"));
    CHECK(was_unmapped(edited, TICKCHART_UNMAPPED_VARIABLE, "watts"));
    OK(tickchart_unload(edited));
}

static void ids_survive_a_reload_or_go_stale(tickchart_chart chart) {
    tickchart_instance lamp = create(chart);
    tickchart_var flips = var_of(chart, "flips"), watts = var_of(chart, "watts");
    tickchart_state off = state_of(chart, "Off"), on = state_of(chart, "On");
    tickchart_signal flip_id = signal_of(chart, "flip");
    const tickchart_state_info *info;
    const tickchart_chart_info *whole;
    const tickchart_diagnostic *errors;
    size_t count;
    OK(tickchart_get_state_info(chart, on, &info));
    const char *old_name = info->name;
    flip(lamp);
    FAILS(TICKCHART_COMPILE_ERROR, "lamp.sctx:1:", tickchart_reload_memory(chart, "lamp.sctx", AFTER, 20, NULL));
    OK(tickchart_last_diagnostics(&errors, &count));
    CHECK(count > 0 && is_in(lamp, "On"));

    OK(tickchart_reload_memory(chart, "lamp.sctx", AFTER, strlen(AFTER), NULL));
    CHECK(was_unmapped(chart, TICKCHART_UNMAPPED_STATE, "On") && is_in(lamp, "Off") && same(old_name, "On"));
    CHECK(var_of(chart, "flips") == flips && state_of(chart, "Off") == off && signal_of(chart, "flip") == flip_id);
    FAILS(TICKCHART_INVALID_ID, "reload", tickchart_force(lamp, on));
    FAILS(TICKCHART_INVALID_ID, "reload", tickchart_set_input_int(lamp, watts, 1));
    OK(tickchart_get_chart_info(chart, &whole));
    CHECK(whole->signal_count == 2 && whole->state_count == 2 && whole->states[1] == off);
    flip(lamp);
    CHECK(is_in(lamp, "Broken") && read_var(lamp, "flips").as_int == 11);
}

static void ids_follow_a_rename_and_not_a_change_of_type(tickchart_chart chart) {
    static const char renamed[] = "scchart Lamp { input signal dim(int level)  @Was \"flip\" input signal toggle\n"
                                  "  @Was \"flips\" output int count  input float watts  state Broken\n"
                                  "  state Working { @Was \"On\" initial state Lit }\n"
                                  "  initial state Off  if toggle do count++ go to Working }";
    tickchart_instance lamp = create(chart);
    tickchart_var flips = var_of(chart, "flips"), watts = var_of(chart, "watts");
    tickchart_state on = state_of(chart, "On"), active[2];
    tickchart_signal flip_id = signal_of(chart, "flip"), dim = signal_of(chart, "dim");
    const tickchart_state_info *info;
    const tickchart_event *events;
    size_t count;
    OK(tickchart_start(lamp));
    OK(tickchart_subscribe(chart, 0, &on, 1));
    OK(tickchart_reload_memory(chart, "lamp.sctx", renamed, strlen(renamed), NULL));
    CHECK(state_of(chart, "Working.Lit") == on && signal_of(chart, "toggle") == flip_id);
    CHECK(var_of(chart, "count") == flips);
    OK(tickchart_get_state_info(chart, on, &info));
    CHECK(same(info->name, "Lit") && info->parent == state_of(chart, "Working"));
    FAILS(TICKCHART_INVALID_ID, "reload removed or changed the signal `dim`", tickchart_send(lamp, dim, NULL, 0));
    FAILS(TICKCHART_INVALID_ID, "the variable `watts`", tickchart_set_input_float(lamp, watts, 1));

    OK(tickchart_send(lamp, flip_id, NULL, 0));
    OK(tickchart_tick(lamp, 0));
    OK(tickchart_get_events(chart, &events, &count));
    CHECK(count == 1 && events[0].subject == on && same(events[0].name, "Working.Lit"));
    OK(tickchart_get_active_states(lamp, active, 2, &count));
    CHECK(count == 2 && active[1] == on);

    OK(tickchart_reload_memory(chart, "lamp.sctx", BEFORE, strlen(BEFORE), NULL));
    CHECK(signal_of(chart, "flip") == flip_id && signal_of(chart, "dim") != dim);
    FAILS(TICKCHART_INVALID_ID, "stale", tickchart_send(lamp, dim, NULL, 0));
}

static void a_recording_is_a_file_of_lines(tickchart_chart chart) {
    tickchart_instance lamp = create(chart);
    char path[1024], text[8192] = "";
    snprintf(path, sizeof path, "%s/lamp.jsonl", getenv("TMPDIR"));
    FAILS(TICKCHART_IO_ERROR, "cannot write", tickchart_record(lamp, getenv("TMPDIR")));
    FAILS(TICKCHART_INVALID_ARGUMENT, "not being recorded", tickchart_stop_recording(lamp));
    OK(tickchart_record(lamp, path));
    FAILS(TICKCHART_INVALID_ARGUMENT, "already", tickchart_record(lamp, path));
    flip(lamp);
    OK(tickchart_stop_recording(lamp));
    FILE *file = fopen(path, "r");
    CHECK(file && fread(text, 1, sizeof text - 1, file) > 0 && fclose(file) == 0);
    CHECK(strstr(text, "\"start\":true") && strstr(text, "\"send\":[\"flip\"]") && strstr(text, "\"flips\":1"));

    OK(tickchart_record(lamp, path));
    OK(tickchart_reload_memory(chart, "lamp.sctx", AFTER, strlen(AFTER), NULL));
    FAILS(TICKCHART_IO_ERROR, "reloaded", tickchart_stop_recording(lamp));
}

int main(void) {
    void (*const tests[])(tickchart_chart) = {a_restore_revives_the_handles_of_its_moment,
                                              snapshots_move_between_charts,
                                              a_save_loads_into_an_edited_chart,
                                              ids_survive_a_reload_or_go_stale,
                                              ids_follow_a_rename_and_not_a_change_of_type,
                                              a_recording_is_a_file_of_lines};
    for (size_t index = 0; index < sizeof tests / sizeof *tests; index++) {
        tickchart_chart chart = load_lamp(BEFORE);
        tests[index](chart);
        OK(tickchart_unload(chart));
    }
    return 0;
}
