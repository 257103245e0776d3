// The C++ layer.
#include <string>
#include <vector>

#include "check.h"
#include "tickchart.hpp"

using tickchart::Chart;
using tickchart::Entity;
using tickchart::Instance;
using tickchart::InstanceView;

static_assert(!std::is_copy_constructible<Chart>::value && !std::is_copy_assignable<Instance>::value, "one owner");
static_assert(std::is_nothrow_move_constructible<Instance>::value, "vectors can move instances");
static_assert(!std::is_constructible<tickchart::Value, int *>::value, "a pointer is no bool");

static void owners_free_what_they_own() {
    Instance survivor;
    tickchart::ChartView view;
    {
        Chart chart = *Chart::load_file(CHARTS "turret.sctx");
        view = chart;
        std::vector<Instance> crowd;
        while (crowd.size() < 5) {
            crowd.push_back(*chart.create());
        }
        crowd.erase(crowd.begin());
        survivor = std::move(crowd[0]);
        const InstanceView released = crowd[1].release();
        crowd.clear();
        CHECK(*chart.instance_count() == 2 && *chart.slot_count() == 5 && *survivor.slot() == 1);
        CHECK(chart.instance_at(2)->handle().id == released.handle().id);
        CHECK(tickchart::ChartView::of(released)->handle().id == chart.handle().id);
    }
    CHECK(view.tick_all(0).code() == TICKCHART_INVALID_CHART && view.info() == nullptr);
    CHECK(survivor.tick(0).code() == TICKCHART_INVALID_INSTANCE);
}

static void failures_are_values() {
    const std::string text = "scchart Broken {";
    auto broken = Chart::load_memory("broken.sctx", text.data(), text.size());
    CHECK(!broken && broken.status().code() == TICKCHART_COMPILE_ERROR);
    CHECK(strstr(broken.status().message(), "broken.sctx:1:") && tickchart::last_diagnostics()[0].line == 1);
    CHECK(!broken->create() && !broken->find_var("x"));
}

static void values_and_events_are_typed() {
    tickchart::LoadOptions options;
    options.flags = TICKCHART_LOAD_TIME_IN_STATE;
    const Chart chart = *Chart::load_file(CHARTS "turret.sctx", options);
    const Instance turret = *chart.create();
    const auto var = [&](const char *name) { return *chart.find_var(name); };
    const std::string callsign(100, 'x');
    CHECK(turret.set(var("powered"), true) && turret.set(var("range"), 2.5F) && turret.set(var("target"), Entity(7)));
    CHECK(turret.set(var("callsign"), callsign.c_str()) && turret.set(var("aim"), tickchart_vec2{1, 2}));
    CHECK(turret.set(var("range"), 3).code() == TICKCHART_WRONG_TYPE);
    CHECK(chart.subscribe(TICKCHART_EVENT_EMITTED) && turret.start());
    CHECK(turret.send(*chart.find_signal("hit"), 25, tickchart_vec3{1, 2, 3}) && chart.tick_all(0.5));

    std::string text;
    CHECK(turret.get_string(var("callsign"), text) && text == callsign);
    CHECK(turret.get_string(var("greeting"), text) && text == "grüß");
    CHECK(*turret.get_int(var("health")) == 75 && *turret.get_bool(var("fired")) &&
          turret.get_vec2(var("aim"))->y == 2);
    CHECK(*turret.get_entity(var("target")) == Entity(7) && turret.get_vec3(var("hit.at"))->z == 3);
    CHECK(chart.events()->size() == 1);
    for (const tickchart_event &event : *chart.events()) {
        CHECK(same(chart.signal_info(event.subject)->name, "fired") && event.values[0].data.as_entity == 7);
    }
    std::vector<tickchart_state> states;
    CHECK(turret.active_states(states) && states.size() == 2 && *turret.time_in_state(states[0]) == 0.5);
    CHECK(turret.innermost_states(states) && same(chart.state_info(states.at(0))->name, "Firing"));

    struct {
        float ammo = 12.5F;
        std::int32_t health = 0;
    } actors[1];
    CHECK(chart.write_inputs(var("ammo"), 0, 1, &actors[0].ammo, sizeof actors[0]));
    CHECK(chart.read_outputs(var("health"), 0, 1, &actors[0].health, sizeof actors[0]));
    CHECK(actors[0].health == 75 && turret.get(var("ammo"))->data.as_int == 12);
    CHECK(turret.send(*chart.find_signal("scrap")) && turret.tick(0) && *turret.is_finished());
}

static void lambdas_bind_and_state_comes_back() {
    const Chart chart = *Chart::load_file(CHARTS "scout.sctx");
    const Instance scout = *chart.create();
    const tickchart_var target = *chart.find_var("target");
    int looks = 0;
    auto can_see = [&](tickchart_call &call) { call.result = tickchart::Value(++looks == 2); };
    const auto name_of = [](tickchart_call &call) { call.result = tickchart::Value("Ada"); };
    const auto nearest = [](tickchart_call &call) { call.result = tickchart::Value(Entity(call.user_value)); };
    CHECK(chart.bind("canSee", can_see) && chart.bind("nameOf", name_of) && chart.bind_input(target, nearest));
    CHECK(scout.set_user_value(4) && scout.start() && scout.tick(0) && chart.checkpoint(0));

    std::vector<std::uint8_t> save, one, all;
    const std::uint64_t before = *chart.checksum();
    CHECK(scout.save(save) && scout.snapshot(one) && chart.snapshot(all));
    const auto moves_on = [&] {
        looks = 1;
        return scout.tick(0) && *scout.is_active(*chart.find_state("Found")) && *chart.checksum() != before;
    };
    CHECK(moves_on() && chart.restore(0) && *chart.checksum() == before);
    CHECK(moves_on() && scout.restore(one) && *chart.checksum() == before);
    CHECK(moves_on() && chart.restore_snapshot(all) && *chart.checksum() == before);
    CHECK(moves_on() && scout.load_save(save) && *chart.checksum() == before);
    CHECK(scout.load_save(save, [](Entity) { return Entity(9); }) && *scout.get_entity(target) == Entity(9));
    CHECK(chart.reload_file(CHARTS "scout.sctx") && chart.unmapped()->empty());
}

int main() {
    owners_free_what_they_own();
    failures_are_values();
    values_and_events_are_typed();
    lambdas_bind_and_state_comes_back();
    return 0;
}
