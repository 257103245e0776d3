// The array of what happened, and the control that a host has over an instance.
#include "check.h"

static const tickchart_event *events;
static size_t count;

// Reads the chart's events, and checks their names, each with a `;` after it.
static int happened(tickchart_chart chart, const char *expected) {
    char names[1024] = "";
    size_t length = 0;
    OK(tickchart_get_events(chart, &events, &count));
    for (size_t index = 0; index < count && length < sizeof names; index++) {
        length += (size_t)snprintf(names + length, sizeof names - length, "%s;", events[index].name);
    }
    fprintf(stderr, "events: %s\n", names);
    return same(names, expected);
}

static void events_come_by_slot_and_outlive_their_instance(tickchart_chart chart) {
    tickchart_instance first = create(chart), second = create(chart);
    OK(tickchart_set_user_value(second, 77));
    OK(tickchart_set_input_string(second, var_of(chart, "callsign"), "bang"));
    OK(tickchart_subscribe(chart, TICKCHART_EVENT_ALL & ~TICKCHART_EVENT_CHANGED, NULL, 0));
    OK(tickchart_tick_all(chart, 0));
    CHECK(happened(chart, "Alive;Alive.Idle;Alive;Alive.Idle;"));
    CHECK(events[1].instance.id == first.id && events[2].instance.id == second.id && events[2].user_value == 77);
    CHECK(events[0].kind == TICKCHART_EVENT_ENTERED && events[0].subject == state_of(chart, "Alive"));

    power(second, 1);
    OK(tickchart_tick_all(chart, 0));
    OK(tickchart_destroy(second));
    CHECK(happened(chart, "Alive.Idle;Idle -> Firing;Alive.Firing;shake;fired;"));
    OK(tickchart_force(first, state_of(chart, "Wreck")));
    OK(tickchart_destroy(first));
    CHECK(events[0].kind == TICKCHART_EVENT_EXITED && events[1].kind == TICKCHART_EVENT_TRANSITION);
    CHECK(events[3].kind == TICKCHART_EVENT_CALL && events[3].value_count == 2);
    CHECK(events[3].values[0].data.as_float == 10 && events[3].values[1].data.as_int == 1);
    CHECK(events[4].kind == TICKCHART_EVENT_EMITTED && events[4].subject == signal_of(chart, "fired"));
    CHECK(events[4].values[0].type == TICKCHART_TYPE_ENTITY && same(events[4].values[1].data.as_string, "bang"));
}

static void a_host_hears_only_what_it_asked_for(tickchart_chart chart) {
    tickchart_instance turret = create(chart);
    tickchart_state firing = state_of(chart, "Alive.Firing");
    OK(tickchart_subscribe(chart, TICKCHART_EVENT_CHANGED, &firing, 1));
    OK(tickchart_reserve_events(chart, 64));
    OK(tickchart_tick(turret, 0));
    power(turret, 1);
    OK(tickchart_tick(turret, 0));
    CHECK(happened(chart, "Alive.Firing;mood;"));
    CHECK(events[1].kind == TICKCHART_EVENT_CHANGED && events[1].subject == var_of(chart, "mood"));
    CHECK(events[1].values[0].data.as_int == 1);
}

static void faults_are_always_reported(tickchart_chart chart) {
    tickchart_instance turret = create(chart);
    const tickchart_fault_info *fault;
    OK(tickchart_tick(turret, 0));
    OK(hit(turret, 0));
    OK(tickchart_tick(turret, 0));
    OK(tickchart_get_events(chart, &events, &count));
    CHECK(count == 1 && events[0].kind == TICKCHART_EVENT_FAULT && strstr(events[0].name, "turret.sctx:28:"));
    OK(tickchart_get_fault_info(chart, events[0].subject, &fault));
    CHECK(fault->kind == TICKCHART_FAULT_DIVISION_BY_ZERO && fault->location.line == 28);
}

static tickchart_phase phase_of(tickchart_instance instance) {
    tickchart_phase phase;
    OK(tickchart_get_phase(instance, &phase));
    return phase;
}

static void start_and_stop_run_actions(tickchart_chart chart) {
    tickchart_instance turret = create(chart);
    tickchart_state active[2];
    size_t length;
    OK(tickchart_subscribe(chart, TICKCHART_EVENT_EXITED, NULL, 0));
    OK(hit(turret, 5));
    CHECK(phase_of(turret) == TICKCHART_PHASE_RESET);
    OK(tickchart_start(turret));
    CHECK(phase_of(turret) == TICKCHART_PHASE_RUNNING && read_var(turret, "health").as_int == 100);
    OK(tickchart_tick(turret, 0));
    CHECK(read_var(turret, "health").as_int == 95);

    OK(tickchart_force(turret, state_of(chart, "Alive.Firing")));
    FAILS(TICKCHART_BUFFER_TOO_SMALL, "needs 2", tickchart_get_active_states(turret, active, 1, &length));
    OK(tickchart_get_active_states(turret, active, 2, &length));
    CHECK(length == 2 && active[0] == state_of(chart, "Alive") && read_var(turret, "mood").as_int == 1);
    OK(tickchart_get_innermost_states(turret, active, 2, &length));
    CHECK(length == 1 && active[0] == state_of(chart, "Alive.Firing"));

    OK(tickchart_stop(turret));
    OK(tickchart_collect_events(chart));
    CHECK(happened(chart, "Alive.Idle;Alive.Firing;Alive;"));
    CHECK(phase_of(turret) == TICKCHART_PHASE_STOPPED && read_var(turret, "mood").as_int == 0);
}

static void a_chart_can_finish(tickchart_chart chart) {
    tickchart_instance turret = create(chart);
    uint8_t is_finished;
    OK(tickchart_start(turret));
    OK(tickchart_send(turret, signal_of(chart, "scrap"), NULL, 0));
    OK(tickchart_tick(turret, 0));
    OK(tickchart_is_finished(turret, &is_finished));
    CHECK(is_finished && phase_of(turret) == TICKCHART_PHASE_FINISHED && is_in(turret, "Wreck"));
}

static void each_instance_has_its_own_time(tickchart_chart chart) {
    tickchart_instance slow = create(chart), paused = create(chart);
    uint8_t is_paused;
    double scale, time;
    OK(tickchart_tick_all(chart, 1));
    OK(tickchart_set_time_scale(slow, 0.25));
    OK(tickchart_set_paused(paused, 1));
    OK(tickchart_tick_all(chart, 2));
    OK(tickchart_get_time_scale(slow, &scale));
    OK(tickchart_is_paused(paused, &is_paused));
    OK(tickchart_get_time_in_state(slow, state_of(chart, "Alive"), &time));
    CHECK(scale == 0.25 && is_paused && time == 0.5);
    CHECK(read_var(slow, "age").as_float == 0.5 && read_var(paused, "age").as_float == 0);
}

int main(void) {
    void (*const tests[])(tickchart_chart) = {events_come_by_slot_and_outlive_their_instance,
                                              a_host_hears_only_what_it_asked_for,
                                              faults_are_always_reported,
                                              start_and_stop_run_actions,
                                              a_chart_can_finish,
                                              each_instance_has_its_own_time};
    tickchart_load_options options = {.size = sizeof options, .flags = TICKCHART_LOAD_TIME_IN_STATE};
    for (options.backend = TICKCHART_BACKEND_AUTO; options.backend <= TICKCHART_BACKEND_SCALAR; options.backend++) {
        for (size_t index = 0; index < sizeof tests / sizeof *tests; index++) {
            tickchart_chart chart;
            OK(tickchart_load_file(CHARTS "turret.sctx", &options, &chart));
            tests[index](chart);
            OK(tickchart_unload(chart));
        }
    }
    return 0;
}
